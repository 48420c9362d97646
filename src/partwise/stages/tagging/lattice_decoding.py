"""Decoding for the models that give each token a short list of labels."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from partwise.data.labels import TokenLabels
from partwise.data.table import Column
from partwise.data.values import Label
from partwise.runtime.arrays import Floats, Ints, offsets_of
from partwise.stages.tagging.decoding import Adder, Decoder, Rankings, with_unseen
from partwise.stages.tagging.factored_model import FactoredModel, known_of
from partwise.stages.tagging.inputs import Extractor, Sequences
from partwise.stages.tagging.rewriter import Rewriter
from partwise.structures.chain.lattice import Lattice
from partwise.structures.space import check_k_best

# A lattice, its scores, and each candidate's class.
Candidates = tuple[Lattice, Floats, Ints]


class LatticeDecoder(Decoder):
    """`find` gives the candidates of a run of sentences. It is told if only the best counts."""

    def __init__(
        self,
        classes: Sequence[Label],
        find: Callable[[slice, bool], Candidates],
        given: Sequences,
        n_jobs: int | None,
    ) -> None:
        super().__init__(given, n_jobs)
        self.classes, self._find = classes, find

    def best(self) -> Ints:
        def of_run(run: slice) -> Ints:
            lattice, scores, classes = self._find(run, True)
            return classes[lattice.best_path(scores)]

        return np.concatenate([np.zeros(0, np.int64), *self._map(of_run)])

    def marginals(self, temperature: float) -> Iterator[tuple[Ints, Ints, Floats]]:
        def of_run(run: slice) -> tuple[Ints, Ints, Floats]:
            lattice, scores, classes = self._find(run, False)
            found = lattice.marginals(scores / np.float32(temperature))[1]
            return lattice.starts, classes, found[: len(classes)]

        return self._map(of_run)

    def k_best(self, k: int, temperature: float) -> Rankings:
        def of_run(run: slice) -> Rankings:
            (lattice, scores, classes), offsets = self._find(run, False), self._given.offsets[run]
            most = int(np.diff(lattice.starts).max(initial=0))
            check_k_best(k, most * most, int(np.diff(offsets).max()), "pairs of labels")
            scores = scores / np.float32(temperature)
            return [
                [(classes[path], p) for path, p in lattice.k_best_paths(scores, k, *bounds)]
                for bounds in pairwise((offsets - offsets[0]).tolist())
            ]

        return list(chain(*self._map(of_run)))


def factored_decoder(
    model: FactoredModel,
    classes: Sequence[Label],
    given: Sequences,
    extract: Extractor,
    pins: TokenLabels | None = None,
    n_jobs: int | None = 1,
    adder: Adder | None = None,
) -> Decoder:
    everything = with_unseen(classes, pins)
    added = adder and adder(everything)
    model = model.extended([[]] * (len(everything) - len(classes)))
    known = known_of(pins or TokenLabels.unknown(given.size), everything, len(classes))

    def find(run: slice, for_best: bool) -> Candidates:
        offsets = given.offsets[run]
        tokens = slice(offsets[0], offsets[-1])
        of_run = known._replace(codes=known.codes[tokens])
        return model.lattice(
            extract(run), offsets - offsets[0], of_run, added and added(tokens), for_best
        )

    return LatticeDecoder(everything, find, given, n_jobs)


def rewriting_decoder(
    model: Rewriter,
    tags: Column,
    given: Sequences,
    extract: Extractor,
    pins: TokenLabels | None = None,
    n_jobs: int | None = 1,
) -> Decoder:
    """Its classes are all that the words of this input may become."""
    results = model.results(given.table.columns.get("form", tags), tags)
    classes = with_unseen(results.texts.values, pins)
    pinned = pins.single(classes) if pins else None

    def find(run: slice, for_best: bool) -> Candidates:
        tokens = slice(*given.offsets[run][[0, -1]])
        lattice, scores, found = model.lattice(results, extract(run), tokens)
        if pinned is None:
            return lattice, scores, found
        # A pinned token keeps one candidate, which takes the pin's label.
        pins = np.repeat(pinned[tokens], np.diff(lattice.starts))
        kept = pins < 0
        kept[lattice.starts[:-1]] = True
        lattice = Lattice(offsets_of(kept)[lattice.starts])
        return lattice, scores[kept], np.where(pins < 0, found, pins)[kept]

    return LatticeDecoder(classes, find, given, n_jobs)

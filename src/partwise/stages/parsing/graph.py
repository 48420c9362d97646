"""The graph-based parser: a tree is scored by its parts, and the best one is searched for."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from partwise.data.model_file import require, require_strings, require_temperature
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.features.arcs import ArcFeatures, Shares
from partwise.linear.model import SMALLEST_TABLE, table_from_arrays, table_to_arrays
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Bools, Floats, Ints, runs
from partwise.stages.parsing.disputes import settle_disputes
from partwise.stages.parsing.guides import Guides
from partwise.stages.parsing.inputs import Roles, upos_of
from partwise.stages.parsing.pins import completed
from partwise.stages.parsing.prior import Prior
from partwise.stages.parsing.pruner import FixedScores, all_arcs, arc_costs, best_heads, nearness
from partwise.stages.parsing.valence import Valence
from partwise.structures.space import total
from partwise.structures.tree.parts import TreeParts
from partwise.structures.tree.space import TreeSpace, tree_space

if TYPE_CHECKING:
    from partwise.neural.network import Mix

Result = TypeVar("Result")

_BATCH, _QUICK_BATCH = 2000, 4000


@dataclass(frozen=True)
class Design:
    """All of a graph-based parser but its weights. A word keeps `most_heads` candidates at most,
    whose pruning scores are within `margin` of the best. `min_risk` decodes by marginals.

    With `trusts_guides`, the best tree has every head on which the guides agree.
    """

    templates: list[str]
    pruning_templates: list[str]
    order: int
    projective: bool
    min_risk: bool
    most_heads: int
    margin: float
    trusts_guides: bool = False

    @property
    def has_marginals(self) -> bool:
        return self.projective or self.order == 1


class Analysis(NamedTuple):
    """A sentence's trees, and the scores of their parts. It starts at the token `first`."""

    space: TreeSpace
    scores: Floats
    first: int

    def best(self, min_risk: bool) -> Ints:
        if not min_risk:
            return self.space.heads(self.space.best(self.scores))
        marginals = self.space.marginals(self.scores)[1]
        return self.space.min_risk(np.where(self.scores > -np.inf, marginals, self.scores))

    def confidences(self, heads: Ints, temperature: float) -> Floats:
        marginals = self.space.marginals(self.scores / np.float32(temperature))[1]
        return marginals[self.space.listed(heads)[: len(heads)]]

    def k_best(self, k: int, temperature: float) -> list[tuple[Ints, float]]:
        space, scores = self.space, self.scores.astype(np.float64) / temperature
        log_z, found = space.marginals(scores)[0], space.k_best(scores, k)
        return [(space.heads(tree), float(np.exp(total(scores, tree) - log_z))) for tree in found]


@dataclass(frozen=True)
class GraphParser:
    """A part's score sums its features' `weights`, the `prior` and the `valence` model. A `mix`
    adds a network's scores of the arcs, in pruning too.

    The `temperature` divides the scores for the probabilities that users see. It changes no tree.
    """

    design: Design
    pruner: Floats = field(default_factory=lambda: np.zeros(SMALLEST_TABLE, np.float32))
    weights: Floats = field(default_factory=lambda: np.zeros(SMALLEST_TABLE, np.float32))
    guides: Guides = field(default_factory=Guides)
    prior: Prior | None = None
    valence: Valence | None = None
    temperature: float = 1.0
    mix: "Mix | None" = None

    @property
    def templates(self) -> list[str]:
        return [*self.design.templates, *self.design.pruning_templates, *self.guides.templates]

    def parse(self, table: Table, roles: Roles, keep: bool, n_jobs: int | None) -> Ints:
        guides = self.guides.parse(table, roles, keep, n_jobs)
        search = self._quick_search if self._is_quick else self._full_search
        return search(table, roles, keep, n_jobs, guides)

    def parse_with_confidences(
        self, table: Table, roles: Roles, keep: bool, n_jobs: int | None
    ) -> tuple[Ints, Floats]:
        """The trees of `parse`, with each head's probability, which always takes a full search."""
        guides = self.guides.parse(table, roles, keep, n_jobs)
        found = self._quick_search(table, roles, keep, n_jobs, guides) if self._is_quick else None

        def both(analysis: Analysis) -> tuple[Ints, Floats]:
            if found is None:
                heads = analysis.best(self.design.min_risk)
            else:
                heads = found[analysis.first :][: len(analysis.space.parts.numbers) - 1]
            return heads, analysis.confidences(heads, self.temperature)

        nothing = (np.zeros(0, np.int64), np.zeros(0, np.float32))
        heads, probabilities = zip(
            nothing, *self._map(both, table, roles, keep, n_jobs, guides), strict=True
        )
        return np.concatenate(heads), np.concatenate(probabilities)

    def k_best(
        self, table: Table, roles: Roles, keep: bool, k: int, n_jobs: int | None
    ) -> list[list[tuple[Ints, float]]]:
        return list(
            self._map(lambda each: each.k_best(k, self.temperature), table, roles, keep, n_jobs)
        )

    def analyses(self, table: Table, roles: Roles, n_jobs: int | None) -> list[Analysis]:
        return list(self._map(lambda each: each, table, roles, False, n_jobs))

    def require(self, method: str, user: str) -> None:
        require_of_trees(self.design.order, self.design.projective, method, user)

    def fixed_scores(self, table: Table, roles: Roles, pruning: bool) -> FixedScores | None:
        """The scores of the prior and the valence model. Pruning uses `nearness` in place of the
        valence model.
        """
        models = [each for each in (self.prior, None if pruning else self.valence) if each]
        coded = [(model, model.codes(table.columns[roles["tag"]])) for model in models]

        def scores(start: int, parts: TreeParts) -> Floats:
            summed = nearness(parts) if pruning else np.zeros(parts.size, np.float32)
            for model, codes in coded:
                summed += model.scores(codes[start : start + len(parts.numbers) - 1], parts)
            return summed

        return scores if self.prior or self.valence else None

    def candidates(
        self,
        shares: Shares,
        start: int,
        stop: int,
        fixed: FixedScores | None,
        first: int = 0,
        arcs: Floats | None = None,
    ) -> Bools:
        """A sentence's shortlist. The shares start at the token `first` of the table."""
        parts = all_arcs(stop - start)
        scores = shares.sites(start, parts, len(self.pruner)).score(self.pruner)
        if fixed:
            scores += fixed(first + start, parts)
        self._mix_in(scores, parts, arcs)
        allowed = best_heads(parts.numbers, scores, self.design.most_heads, self.design.margin)
        if len(shares.guides):
            allowed[shares.guides[:, start:stop], np.arange(1, stop - start + 1)] = True
        return allowed

    @property
    def _is_quick(self) -> bool:
        """With a network the search is full, since it is more accurate than the guides."""
        return self.design.trusts_guides and not self.mix

    def _full_search(
        self, table: Table, roles: Roles, keep: bool, n_jobs: int | None, guides: Ints
    ) -> Ints:
        best = partial(Analysis.best, min_risk=self.design.min_risk)
        found = self._map(best, table, roles, keep, n_jobs, guides)
        return np.concatenate([np.zeros(0, np.int64), *found])

    def _quick_search(
        self, table: Table, roles: Roles, keep: bool, n_jobs: int | None, guides: Ints
    ) -> Ints:
        """Both guides have the pins, so those are never in dispute."""
        rich = ArcFeatures(self.design.templates, table, roles, guides)
        plain = ArcFeatures(self.design.pruning_templates, table, roles, guides)

        def of_batch(run: slice) -> tuple[Ints, Bools]:
            offsets = table.offsets[run]
            models = plain.shares(offsets), self.pruner, rich.shares(offsets), self.weights
            return settle_disputes(*models, self.design.order, offsets - offsets[0])

        found = progress.mapped(
            "Parsing", of_batch, list(runs(table.offsets, _QUICK_BATCH)), n_jobs
        )
        nothing = (np.zeros(0, np.int64), np.zeros(0, np.bool_))
        heads, failed = map(np.concatenate, zip(nothing, *found, strict=True))
        if failed.any():
            tokens, again = table.per_token(failed), table.take(np.flatnonzero(failed))
            heads[tokens] = self._full_search(again, roles, keep, n_jobs, guides[:, tokens])
        return np.asarray(heads)

    def _map(
        self,
        function: Callable[[Analysis], Result],
        table: Table,
        roles: Roles,
        keep: bool,
        n_jobs: int | None,
        guides: Ints | None = None,
    ) -> Iterator[Result]:
        """Apply a function to each sentence. With `keep`, its trees have the table's heads."""
        design = self.design
        guides = self.guides.parse(table, roles, keep, n_jobs) if guides is None else guides
        rich = ArcFeatures(design.templates, table, roles, guides)
        plain = ArcFeatures(design.pruning_templates, table, roles, guides)
        pins = heads_of(table) if keep else None
        fixed, fixed_pruning = (self.fixed_scores(table, roles, each) for each in (False, True))

        neural = self.mix and self.mix.network.arc_scores(table, upos_of(table, roles), n_jobs)

        def of_batch(run: slice) -> list[Result]:
            offsets, results = table.offsets[run], []
            shares, pruning_shares = rich.shares(offsets), plain.shares(offsets)
            first = int(offsets[0])
            for number, (start, stop) in enumerate(pairwise((offsets - first).tolist()), run.start):
                arcs = neural[number] if neural else None
                allowed = self.candidates(pruning_shares, start, stop, fixed_pruning, first, arcs)
                pinned = None if pins is None else pins[first:][start:stop]
                space = self._space(allowed, pinned)
                scores = shares.sites(start, space.parts, len(self.weights)).score(self.weights)
                if fixed:
                    scores += fixed(first + start, space.parts)
                self._mix_in(scores, space.parts, arcs)
                if pinned is not None:
                    scores[arc_costs(space.parts, pinned) > 0] = -np.inf
                results.append(function(Analysis(space, scores, first + start)))
            return results

        work = list(runs(table.offsets, _BATCH))
        return chain.from_iterable(progress.mapped("Parsing", of_batch, work, n_jobs))

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        guides, arrays = self.guides.export()
        arrays |= table_to_arrays(self.pruner, "pruner") | table_to_arrays(self.weights, "arcs")
        tags, of_valence = self.valence.export() if self.valence else (None, {})
        others = {"guides": guides, "prior": self.prior and self.prior.export(), "valence": tags}
        return vars(self.design) | others | {"temperature": self.temperature}, arrays | of_valence

    @staticmethod
    def restore(fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> "GraphParser":
        design = Design(**{f.name: fitted[f.name] for f in fields(Design) if f.name in fitted})
        for templates in (design.templates, design.pruning_templates):
            require_strings(templates, "templates")
        require(design.order in (1, 2) and isinstance(design.margin, float), "order")
        require({type(design.projective), type(design.min_risk)} == {bool}, "decoding")
        require(design.projective or design.order == 1 or not design.min_risk, "decoding")
        require(isinstance(design.most_heads, int) and 0 < design.most_heads < 10**4, "pruning")
        pruner, weights = (table_from_arrays(arrays, name) for name in ("pruner", "arcs"))
        guides = Guides.restore(fitted["guides"], arrays)
        require(not design.trusts_guides or len(guides.parsers) == 2, "guides")
        prior = Prior(**fitted["prior"]) if fitted["prior"] else None
        valence = Valence.restore(fitted["valence"], arrays) if fitted["valence"] else None
        require(not valence or (design.order == 2 and design.projective), "order")
        temperature = require_temperature(fitted["temperature"])
        return GraphParser(design, pruner, weights, guides, prior, valence, temperature)

    def _mix_in(self, scores: Floats, parts: TreeParts, arcs: Floats | None) -> None:
        if self.mix and arcs is not None:
            scores *= self.mix.linear
            scores[: len(parts.heads)] += self.mix.neural * arcs[parts.heads, parts.dependents]

    def _space(self, allowed: Bools, pins: Ints | None) -> TreeSpace:
        projective, order = self.design.projective, self.design.order
        if pins is not None and (pins != NO_HEAD).any():
            tree, projective = completed(pins, projective)
            allowed[tree, np.arange(1, len(tree) + 1)] = True
            # Pins that cross need non-projective search, which is exact on arcs alone.
            order = order if projective == self.design.projective else 1
        return tree_space(TreeParts.of(allowed, order), projective)


def require_of_trees(order: int, projective: bool, method: str, user: str) -> None:
    """Refuse, before any work, what this kind of tree cannot give."""
    tree_space(TreeParts.of(np.ones((2, 2), np.bool_), order), projective).require(method, user)

"""From documents to a row of features for each node."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from partwise.data.model_file import require, require_strings
from partwise.data.nodes import Nodes
from partwise.features.attributes import LARGEST_VALUE
from partwise.features.latent import Latent
from partwise.features.ngrams import CLAUSE_ENDS, NEGATIONS, Occurrences, Vocabulary
from partwise.neural.encoder import Encoder
from partwise.runtime.arrays import Array, Floats, Ints, batches
from partwise.runtime.errors import PartwiseError

# A bias; and among its siblings, a node is first, last, or in one of three stretches between.
_PLACES, PLACE_SCALE = 6, 0.2
# The features of a node with children are scaled up, since it has one label to learn from where its
# sentences have many.
PARENT_SCALE = 3.0
# A text is long from this many sentences on.
_LONG_TEXT = 20
# The characters whose n-grams are in memory at once.
_BATCH = 500_000


@dataclass(frozen=True)
class NodeFeatures:
    """Columns are places, dense values, latent features and n-grams. Dense values are standardised
    by `centres` and `spreads`, whose first rows are for parents and second for leaves.
    """

    negations: Sequence[str]
    clause_ends: Sequence[str]
    vocabulary: Vocabulary
    latent: Latent
    vector_size: int
    centres: Floats
    spreads: Floats
    reads_speakers: bool
    reads_html: bool

    @property
    def columns(self) -> int:
        return int(self.latent_columns.stop) + len(self.vocabulary.keys)

    @property
    def latent_columns(self) -> slice:
        return slice(first := _PLACES + len(self.centres[0]), first + self.latent.width)

    @staticmethod
    def fit(sample: Nodes, labelled: Nodes, encoded: Floats | None, seed: int) -> "NodeFeatures":
        """N-grams and latent features come from the `sample`, which needs no labels. `encoded` has
        an encoder's vectors for the leaves of the `labelled` documents.
        """
        found, holds = (
            Occurrences.of(_with_speakers(sample), NEGATIONS, CLAUSE_ENDS),
            _holds(sample),
        )
        documents = np.searchsorted(sample.offsets, np.flatnonzero(sample.is_leaf), "right") - 1
        vocabulary, holds = Vocabulary.of(found, documents), holds[sample.roots]
        rows = vocabulary.matrix(found, holds, _endings(holds))
        # Punctuation would spend the first components on how texts are typed.
        latent = Latent.fit(rows, seed, vocabulary.are_plain(found))
        vectors = (node["vector"] for node in labelled.items if node.get("vector") is not None)
        size = len(first) if hasattr(first := next(vectors, ()), "__len__") else 1
        dense = _dense(labelled, _holds(labelled), size, encoded)
        given = [np.ma.masked_invalid(dense[labelled.is_leaf == kind]) for kind in (False, True)]
        centres = np.array([kind.mean(axis=0).filled(0) for kind in given], np.float32)
        spreads = np.array([kind.std(axis=0).filled(0) for kind in given], np.float32)
        spreads[spreads <= 1e-6 * np.abs(centres)] = np.inf  # A constant says nothing.
        # The user's vector, and the encoder's, each come to a length of about 1.
        spreads[:, :size] *= np.sqrt(size)
        spreads[:, size:] *= np.sqrt(dense.shape[1] - size)
        return NodeFeatures(
            NEGATIONS, CLAUSE_ENDS, vocabulary, latent, size, centres, spreads, True, True
        )

    def texts(self, nodes: Nodes) -> list[str]:
        return _with_speakers(nodes) if self.reads_speakers else nodes.texts

    def matrix(self, nodes: Nodes, encoded: Floats | None, roots: bool = False) -> sparse.csr_array:
        """A row for each node, or with `roots`, for each document."""
        found = Occurrences.of(self.texts(nodes), self.negations, self.clause_ends)
        rows = nodes.roots if roots else np.arange(len(nodes.items))
        holds, kind = _holds(nodes), nodes.is_leaf[rows].astype(np.int64)
        dense, holds = _dense(nodes, holds, self.vector_size, encoded)[rows], holds[rows]
        standard = np.nan_to_num((dense - self.centres[kind]) / self.spreads[kind])
        ngrams = self.vocabulary.matrix(found, holds, _endings(holds))
        filled = standard.clip(-LARGEST_VALUE, LARGEST_VALUE), self.latent.vectors(ngrams)
        blocks = [*(sparse.csr_array(each) for each in filled), ngrams]
        for block in blocks:
            block.data *= np.repeat(np.where(kind, 1, PARENT_SCALE), np.diff(block.indptr))
        places = np.eye(_PLACES, dtype=np.float32)[_places(nodes.parents)[rows]] * PLACE_SCALE
        return sparse.hstack([sparse.csr_array(places), *blocks], "csr", np.float32)

    def export(self) -> tuple[dict[str, Any], dict[str, Array]]:
        keys, scales, unknown, counts_repeats = self.vocabulary
        values = {
            "negations": list(self.negations),
            "clause_ends": list(self.clause_ends),
            "unknown_scale": unknown,
            "counts_repeats": counts_repeats,
            "vector_size": self.vector_size,
            "reads_speakers": self.reads_speakers,
            "reads_html": self.reads_html,
        }
        arrays: dict[str, Array] = {
            "ngrams": keys,
            "scales": scales,
            "centres": self.centres,
            "spreads": self.spreads,
        }
        return values, self.latent.to_arrays() | arrays

    @staticmethod
    def restore(fitted: Mapping[str, Any], arrays: Mapping[str, Array]) -> "NodeFeatures":
        keys, size = np.array(arrays["ngrams"]), int(fitted["vector_size"])
        scales, centres, spreads = (
            arrays[name].astype(np.float32) for name in ("scales", "centres", "spreads")
        )
        require(keys.dtype == np.uint64 and keys.shape == scales.shape == (keys.size,), "n-grams")
        require(centres.shape == spreads.shape == (2, centres.size // 2), "vectors")
        require(0 <= size <= centres.shape[1] and np.isfinite(centres).all(), "vectors")
        require((spreads > 0).all() and ((scales > 0) & (scales < 100)).all(), "scales")
        lists = [require_strings(fitted[name], name) for name in ("negations", "clause_ends")]
        require(0 <= (unknown := float(fitted["unknown_scale"])) < 100, "scales")
        vocabulary = Vocabulary(keys, scales, unknown, bool(fitted["counts_repeats"]))
        latent = Latent.from_arrays(arrays, len(keys))
        speakers, html = bool(fitted["reads_speakers"]), bool(fitted["reads_html"])
        return NodeFeatures(
            lists[0], lists[1], vocabulary, latent, size, centres, spreads, speakers, html
        )


def batches_of(nodes: Nodes) -> Iterator[Ints]:
    return batches(np.arange(len(nodes.documents)), nodes.sizes, _BATCH)


def encoded_by(encoder: Encoder | None, nodes: Nodes, n_jobs: int | None) -> Floats | None:
    return encoder.vectors(nodes.texts, n_jobs) if encoder else None


def _with_speakers(nodes: Nodes) -> list[str]:
    """Each leaf's text after its speaker, so a heading mistaken for a speaker is still read."""
    return [
        f"{leaf['speaker']}: {text}" if leaf.get("speaker") else text
        for leaf, text in zip(nodes.leaves, nodes.texts, strict=True)
    ]


def _holds(nodes: Nodes) -> sparse.csr_array:
    """`holds[node, leaf]` is 1 for the leaves under a node, or the leaf that it is."""
    above = np.flatnonzero(nodes.is_leaf)
    leaves, pairs = np.arange(len(above)), []
    shape = (len(nodes.items), len(above))
    while len(above):
        pairs.append(np.stack([above, leaves]))
        above, leaves = (each[nodes.parents[above] >= 0] for each in (nodes.parents[above], leaves))
    rows, columns = np.hstack(pairs).astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def _endings(holds: sparse.csr_array) -> sparse.csr_array:
    """Like `holds`, for the last third of each long text, which is where it comes to a verdict."""
    nodes, leaves = holds.nonzero()
    counts = np.diff(holds.indptr)[nodes]
    remaining = holds.indptr[nodes + 1] - np.arange(len(nodes))
    late = (counts >= _LONG_TEXT) & (3 * remaining <= counts)
    return sparse.csr_array((holds.data[late], (nodes[late], leaves[late])), holds.shape)


def _places(parents: Ints) -> Ints:
    order = np.argsort(parents, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.searchsorted(parents[order], parents[order])
    count = np.bincount(parents + 1)[parents + 1]
    return np.select([parents < 0, rank == 0, rank == count - 1], [0, 1, 2], 3 + 3 * rank // count)


def _dense(nodes: Nodes, holds: sparse.csr_array, size: int, encoded: Floats | None) -> Floats:
    """Each node's own vector, or the mean of its leaves', or NaN; then the encoder's likewise."""
    vectors = np.full((len(nodes.items), size), np.nan, np.float32)
    for number, node in enumerate(nodes.items if size else []):
        if node.get("vector") is not None:
            vectors[number] = _vector(node["vector"], size, nodes, number)
    has = np.asarray(~np.isnan(vectors[:, :1]).all(axis=1))
    counts = holds @ has[nodes.is_leaf].astype(np.float32)
    lacking = np.flatnonzero(~has & (counts > 0))
    vectors[lacking] = (
        holds[lacking] @ np.nan_to_num(vectors[nodes.is_leaf]) / counts[lacking, None]
    )
    if size and (empty := np.isnan(vectors).all(axis=1)).any():
        bare = np.logical_and.reduceat(empty, nodes.offsets[:-1])
        if bare.any():
            place = nodes.documents[bare.argmax()].place
            raise PartwiseError(f'{place}: there is no "vector"; every document needs one or more')
    if encoded is None:
        return vectors
    return np.hstack([vectors, holds @ encoded / holds.sum(axis=1)[:, None]])


def _vector(given: Any, size: int, nodes: Nodes, node: int) -> Array:
    try:
        vector = np.asarray(given)
    except ValueError:  # Its rows are ragged.
        vector = np.zeros(0)
    if (
        vector.shape == (size,)
        and vector.dtype.kind in "biuf"
        and (abs(vector) <= LARGEST_VALUE).all()
    ):
        return vector
    raise PartwiseError(
        f'{nodes.place(node)}: every "vector" must be a list of {size} finite numbers, at most '
        f"{LARGEST_VALUE:g} in size; got {given!r:.60}"
    )

"""Latent semantic analysis: a few dimensions in which texts with related words lie close.

The dimensions are found without labels, so a classifier with few labelled texts can generalise to
words that occur only in unlabelled ones.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from partwise.data.model_file import require
from partwise.runtime.arrays import Array, Bools, Floats, Ints
from partwise.runtime.threads import serial_blas

# Broad distinctions, such as a topic, lie in the first components and finer ones later.
SIZES = (10, 20, 50)
_MOST_COLUMNS, _TEXTS_PER_COMPONENT, _SPARE_COMPONENTS, _POWER_STEPS = 30_000, 5, 10, 4


class Latent(NamedTuple):
    """`projection[i]` is the vector of the feature `columns[i]`, to half precision."""

    columns: Ints
    projection: Floats

    @staticmethod
    def none() -> "Latent":
        return Latent(np.zeros(0, np.int64), np.zeros((0, 0), np.float32))

    @staticmethod
    def fit(rows: sparse.csr_array, seed: int, is_eligible: Bools | bool = True) -> "Latent":
        """Fit to the commonest features of some texts, using presence rather than counts."""
        frequencies = np.bincount(rows.indices, minlength=rows.shape[1]) * is_eligible
        columns = np.sort(np.argsort(-frequencies, kind="stable")[:_MOST_COLUMNS])
        columns = columns[frequencies[columns] > 1]
        count = min(SIZES[-1], rows.shape[0] // _TEXTS_PER_COMPONENT, len(columns))
        if count < 3:
            return Latent.none()
        idf = 1 + np.log((rows.shape[0] + 1) / (frequencies[columns] + 1), dtype=np.float32)
        weighted = _presence(rows, columns) @ sparse.diags_array(idf)
        axes = right_singular_vectors(sparse_unit_rows(weighted), count, seed)
        # The first component is only the mean of all texts.
        projection = (idf[:, None] * axes[:, 1:]).astype(np.float16)
        return Latent(columns, projection.astype(np.float32))

    @property
    def ends(self) -> list[int]:
        """How many components each block has."""
        return sorted({min(size - 1, self.projection.shape[1]) for size in SIZES} - {0})

    @property
    def width(self) -> int:
        return sum(self.ends)

    def components(self, rows: sparse.csr_array) -> Floats:
        return np.asarray(_presence(rows, self.columns) @ self.projection)

    def vectors(self, rows: sparse.csr_array) -> Floats:
        """A unit vector for each row, from equally long blocks of its first components."""
        components = self.components(rows)
        blocks = [unit_rows(components[:, :end]) for end in self.ends]
        return unit_rows(np.hstack([components[:, :0], *blocks]))

    def to_arrays(self) -> dict[str, Array]:
        return {
            "latent.columns": self.columns.astype(np.int32),
            "latent.projection": self.projection.astype(np.float16),
        }

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array], features: int) -> "Latent":
        columns, projection = arrays["latent.columns"], arrays["latent.projection"]
        require(projection.dtype == np.float16 and np.isfinite(projection).all(), "projection")
        require(projection.ndim == 2 and columns.shape == projection.shape[:1], "projection")
        require(columns.dtype == np.int32 and ((columns >= 0) & (columns < features)).all(), "keys")
        return Latent(columns.astype(np.int64), projection.astype(np.float32))


def unit_rows(rows: Array) -> Array:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))


def sparse_unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(rows.power(2).sum(axis=1)) + 1e-9
    return sparse.csr_array(sparse.diags_array(1 / lengths) @ rows)


def _presence(rows: sparse.csr_array, columns: Ints) -> sparse.csr_array:
    present = sparse.csr_array(rows[:, columns].astype(np.float32))
    present.data[:] = 1
    return present


def right_singular_vectors(matrix: sparse.csr_array, count: int, seed: int) -> Floats:
    """The first `count`, by randomized power iteration (Halko, Martinsson and Tropp 2011).

    SciPy's `svds` takes several times as long, for a precision that gains nothing here.
    """
    shape = (matrix.shape[1], count + _SPARE_COMPONENTS)
    sketch = np.random.default_rng(seed).standard_normal(shape, np.float32)
    with serial_blas():
        for _ in range(_POWER_STEPS + 1):
            sketch = matrix.T @ linalg.qr(matrix @ sketch, mode="economic")[0]
        return np.asarray(linalg.svd(sketch, full_matrices=False)[0][:, :count])

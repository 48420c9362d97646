"""Features as the rows of dense or sparse matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partwise.features.attributes import LARGEST_VALUE, VALUE_RULE, Attributes, valued
from partwise.runtime.errors import PartwiseError
from partwise.runtime.hashing import hash_text


def matrix_attributes(matrices: Sequence[Any], bias: float = 1.0) -> Attributes:
    """Each row is an item, and gets a bias feature. All matrices must be equally wide."""
    from scipy import sparse

    if any(map(sparse.issparse, matrices)):
        stacked = sparse.vstack(list(map(sparse.csr_array, matrices)), "csr", np.float64)
    else:
        stacked = sparse.csr_array(np.concatenate(matrices, dtype=np.float64))
    rows = sparse.hstack([sparse.csr_array(np.full((stacked.shape[0], 1), bias)), stacked], "csr")
    rows.sum_duplicates()
    used, codes = np.unique(rows.indices, return_inverse=True)
    keys = hash_text(map(str, used.tolist()))[codes]
    return valued(rows.indptr.astype(np.int64), keys, rows.data)


def feature_matrix(given: Any, name: str) -> Any:
    """A dense or sparse matrix of finite numbers."""
    from scipy import sparse

    try:
        is_sparse = sparse.issparse(given)
        matrix = sparse.csr_array(given, dtype=np.float64) if is_sparse else np.asarray(given, "f8")
    except (TypeError, ValueError):
        raise PartwiseError(f"{name} must be a matrix of numbers") from None
    if matrix.shape == (0,):
        return np.zeros((0, 0))
    if matrix.ndim != 2:
        raise PartwiseError(
            f"{name} must be a matrix with one row for each item; got the shape {matrix.shape}"
        )
    values = np.asarray(matrix.data if is_sparse else matrix)
    if (faulty := ~(np.abs(values) <= LARGEST_VALUE)).any():
        raise PartwiseError(f"{name} hold {values[faulty][0]}; {VALUE_RULE}")
    return matrix

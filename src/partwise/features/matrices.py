"""Features as the rows of dense or sparse matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from partwise.features.attributes import Attributes, valued
from partwise.runtime.hashing import hash_text


def matrix_attributes(matrices: Sequence[Any], bias: float = 1.0) -> Attributes:
    """One item a row, after a bias. The matrices have the same number of columns."""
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

"""Where PyTorch computes."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

_lock = Lock()
# For each thread inside `serial`, the number of threads that the user's program had set.
_saved_counts: list[int] = []


@contextmanager
def serial() -> Iterator[None]:
    """Run PyTorch on one thread. Our own threads take whole batches or models instead, so that
    results do not depend on the number of threads.
    """
    with _lock:
        current = torch.get_num_threads()
        _saved_counts.append(_saved_counts[0] if _saved_counts else current)
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            torch.set_num_threads(_saved_counts.pop())

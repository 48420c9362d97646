"""Where PyTorch computes."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

_lock = Lock()
# For each thread inside `serial`, the number of threads that the user's program had set.
_users: list[int] = []


@contextmanager
def serial() -> Iterator[None]:
    """Our threads take whole batches or models, so that sums do not depend on their number."""
    with _lock:
        own = torch.get_num_threads()
        _users.append(_users[0] if _users else own)
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            torch.set_num_threads(_users.pop())

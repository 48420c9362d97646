"""What `random_state` means, wherever it is an option."""

import numpy as np

from partwise.runtime.errors import check_count


def seed_of(random_state: int | None) -> int:
    """The seed to use. None gives a fresh random one."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**62))
    check_count("random_state", random_state, 0)
    return int(random_state)

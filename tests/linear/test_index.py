import numpy as np

from partwise.linear.index import FeatureIndex, find, slots_for


def test_it_numbers_keys_as_a_dict_would():
    random = np.random.default_rng(0)
    pool = random.integers(0, 2**64, 3000, np.uint64)
    pool[:2] = 0, 2**64 - 1
    index, expected = FeatureIndex(), {}
    for size in (0, 1, 7, 500, 3000):
        keys = random.choice(pool, size)
        assert index.add(keys).tolist() == [expected.setdefault(k, len(expected)) for k in keys]
    rows = np.empty(len(pool), np.int32)
    find(slots_for(index.keys), pool, rows)
    assert rows.tolist() == [expected.get(key, -1) for key in pool]

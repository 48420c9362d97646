import numpy as np

from partwise.runtime import vectors
from partwise.runtime.jit import kernel


def arithmetic(source, target):
    vectors.prefetch(source, 3)
    scaled = vectors.multiply(vectors.load(source, 3), vectors.splat(2.0))
    vectors.store(target, 1, vectors.add(scaled, vectors.load(source, 0)))


def test_instructions_and_their_plain_twins_agree_with_numpy():
    source = np.arange(11, dtype=np.float32)
    for function in (arithmetic, kernel(arithmetic)):
        target = np.zeros(10, np.float32)
        function(source, target)
        assert target.tolist() == [0, *(2 * source[3:] + source[:8]), 0]

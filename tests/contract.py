"""What every structure must do. A test class inherits `Contract` and describes its structure."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from partwise import PartwiseError

KINDS = ("plain", "tied", "huge", "offset", "masked")


def scores_of(shapes, kind, seed):
    random = np.random.default_rng(seed)
    draw = {
        "plain": lambda shape: random.normal(0, 2, shape),
        "tied": lambda shape: random.integers(0, 2, shape).astype(float),
        "huge": lambda shape: random.normal(0, 1e6, shape),
        "offset": lambda shape: random.normal(1e6, 1, shape),
        "masked": lambda shape: np.where(
            random.random(shape) < 0.25, -np.inf, random.random(shape)
        ),
    }
    return [draw[kind](shape) for shape in shapes]


class Contract:
    sizes = (1, 2, 3, 4, 5)
    offers = ("k_best", "marginals", "sample")

    def make(self, *scores):
        raise NotImplementedError

    def shapes(self, size):
        """The shape of each array of scores."""
        raise NotImplementedError

    def structures(self, size):
        """Every structure as a tuple, with its parts: a list of indices for each array."""
        raise NotImplementedError

    def count(self, size):
        """How many structures there are, by a formula."""
        raise NotImplementedError

    def totals(self, size, scores):
        found = {
            structure: sum(
                array[at] for array, own in zip(scores, parts, strict=True) for at in own
            )
            for structure, parts in self.structures(size).items()
        }
        return {structure: total for structure, total in found.items() if total > -np.inf}

    def check(self, method, verify, *arguments):
        """Hold a method against enumeration, on tiny inputs of every kind."""

        @settings(max_examples=120)
        @given(st.sampled_from(self.sizes), st.sampled_from(KINDS), st.integers(0, 10**6))
        def run(size, kind, seed):
            scores = scores_of(self.shapes(size), kind, seed)
            totals, call = self.totals(size, scores), getattr(self.make(*scores), method)
            if method not in ("best", *self.offers):
                with pytest.raises(PartwiseError, match="cannot give"):
                    call(*arguments)
            elif totals:
                verify(call(*arguments), totals, size)
            else:
                with pytest.raises(PartwiseError, match="leaves no"):
                    call(*arguments)

        run()

    def test_the_enumeration_has_the_known_size(self):
        assert [len(self.structures(n)) for n in self.sizes] == list(map(self.count, self.sizes))

    def test_best(self):
        def verify(best, totals, size):
            assert totals[tuple(best)] == pytest.approx(max(totals.values()), abs=1e-6)

        self.check("best", verify)

    @pytest.mark.parametrize("k", [1, 4, 10**9])
    def test_k_best(self, k):
        def verify(found, totals, size):
            scores = [score for _, score in found]
            assert len({tuple(structure) for structure, _ in found}) == len(found)
            assert scores == pytest.approx([totals[tuple(each)] for each, _ in found], abs=1e-6)
            assert scores == pytest.approx(sorted(totals.values(), reverse=True)[:k], abs=1e-6)

        self.check("k_best", verify, k)

    def test_marginals(self):
        def verify(found, totals, size):
            log_z = logsumexp(list(totals.values()))
            expected, parts = [np.zeros(s) for s in self.shapes(size)], self.structures(size)
            for structure, total in totals.items():
                for array, own in zip(expected, parts[structure], strict=True):
                    for at in own:
                        array[at] += np.exp(total - log_z)
            assert found.log_z == pytest.approx(log_z, abs=1e-6)
            arrays = [a for each in found[1:] for a in (each if type(each) is list else [each])]
            for ours, right in zip(arrays, expected, strict=False):
                np.testing.assert_allclose(ours, right, atol=1e-6)

        self.check("marginals", verify)

    def test_samples_are_allowed_structures(self):
        def verify(drawn, totals, size):
            assert all(totals[tuple(each)] > max(totals.values()) - 50 for each in drawn)

        self.check("sample", verify, 3, 0)

    def test_samples_follow_the_distribution(self):
        if "sample" not in self.offers:
            pytest.skip("this structure gives no samples")
        scores = [array / 2 for array in scores_of(self.shapes(3), "plain", 0)]
        totals, draws = self.totals(3, scores), 4000
        seen = Counter(map(tuple, self.make(*scores).sample(draws, 0).tolist()))
        chances = np.exp(list(totals.values()) - logsumexp(list(totals.values())))
        errors = np.array([seen[structure] / draws for structure in totals]) - chances
        assert (np.abs(errors) < 4.5 * np.sqrt(chances / draws) + 1e-3).all()

    def test_a_mask_that_leaves_nothing_is_an_error(self):
        with pytest.raises(PartwiseError, match="leaves no"):
            self.make(*(np.full(shape, -np.inf) for shape in self.shapes(3))).best()

    @pytest.mark.parametrize("value", [np.nan, np.inf])
    def test_a_score_that_is_no_number_is_refused(self, value):
        with pytest.raises(PartwiseError, match="-inf to forbid"):
            self.make(*(np.full(shape, value) for shape in self.shapes(2)))

"""Early stopping on dev data."""

from partwise.runtime import progress


class Patience:
    """Remembers the best iteration. A tie counts as a gain, so that a plateau is crossed."""

    def __init__(self, iterations: int) -> None:
        self._allowed = iterations
        self.scores: list[float] = []
        self.best_iteration = 0

    def is_best(self, score: float) -> bool:
        self.scores.append(score)
        progress.say(f"  iteration {len(self.scores)}: {score:.2%} on dev")
        if score >= max(self.scores):
            self.best_iteration = len(self.scores)
        return self.best_iteration == len(self.scores)

    @property
    def is_over(self) -> bool:
        return len(self.scores) - self.best_iteration >= self._allowed

"""Early stopping on dev data."""

from partwise.runtime import progress


class Patience:
    """Tracks the best dev score. A tie counts as an improvement, so training crosses plateaus."""

    def __init__(self, iterations: int, report: str = "") -> None:
        self._allowed, self._report = iterations, report or "{:.2%} on dev"
        self.scores: list[float] = []
        self.best_iteration = 0

    def is_best(self, score: float) -> bool:
        self.scores.append(score)
        progress.say(f"  iteration {len(self.scores)}: {self._report.format(score)}")
        if score >= max(self.scores):
            self.best_iteration = len(self.scores)
        return self.best_iteration == len(self.scores)

    @property
    def is_over(self) -> bool:
        return len(self.scores) - self.best_iteration >= self._allowed

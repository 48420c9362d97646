"""A parser without trees from the best of several starts, judged by held-out raw text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from partwise.data.trees import head_column
from partwise.runtime import progress
from partwise.runtime.arrays import Bools
from partwise.stages.parsing.inputs import Attacher
from partwise.training.options import DecisionLog
from partwise.training.parsing.data import Method, ParserData
from partwise.training.parsing.valence import MOST_TAGS, held_out_loss
from partwise.training.parsing.valence_batches import REACH
from partwise.training.restarts import best_start, held_out_input


@dataclass(frozen=True)
class Restarted(Method):
    """The model with valence is fitted to each start's trees, and the start wins whose model
    finds the held-out sentences likeliest. The learners' own objectives tell good trees from bad
    ones far worse.
    """

    starts: Sequence[Method]
    is_held_out: Bools
    decisions: DecisionLog

    @staticmethod
    def of(starts: Sequence[Method], data: ParserData, decisions: DecisionLog) -> Method:
        """Where starts cannot be judged, the first is taken."""
        first, raw = starts[0], starts[0].raw
        if len(starts) == 1:
            return first
        tags = raw.columns[data.roles["tag"]].compact()
        sentences = (each.tobytes() for each in np.split(tags.codes, raw.offsets[1:-1]))
        is_short = raw.lengths <= REACH
        is_held_out = held_out_input(sentences, 0) & is_short
        can_judge = is_held_out.any() and (is_short & ~is_held_out).any()
        if len(tags.values) > MOST_TAGS or not can_judge:
            return first
        decisions.take("restarts", len(starts), "there are no trees")
        return Restarted(first.learner, first.features, raw, starts, is_held_out, decisions)

    def train(self, data: ParserData) -> tuple[Attacher, int]:
        raw, held_out = (
            self.raw.take(np.flatnonzero(each)) for each in (~self.is_held_out, self.is_held_out)
        )
        short = raw.take(np.flatnonzero(raw.lengths <= REACH))

        def start(number: int, seed: int) -> tuple[tuple[Attacher, int], float]:
            own = data._replace(raw=raw, seed=seed)
            trained = replace(self.starts[number], raw=raw).train(own)
            heads = head_column(trained[0].parse(short, data.roles, False, data.n_jobs))
            trees = short.with_columns({"head": heads})
            return trained, held_out_loss(trees, held_out, data.roles["tag"])

        progress.say(f"Training by {self.learner} without trees, on {len(raw):,} sentences.")
        trained, losses = best_start(start, len(self.starts), data.seed, 1)
        reason = (
            f"held-out text costs {min(losses):.3f} nats a word, and {max(losses):.3f} at worst"
        )
        self.decisions.take("best start", int(np.argmin(losses)) + 1, reason)
        return trained

"""A parser's parameters, checked."""

import os
from dataclasses import dataclass
from pathlib import Path

from partwise.runtime.errors import PartwiseError, check_choice
from partwise.stages.parsing.baselines import BASELINES
from partwise.training.options import Options
from partwise.training.parsing.neighbourhoods import NEIGHBOURHOODS

GRAPH_LEARNERS = ("crf", "mira", "perceptron", "ssvm", "m3n")
STARTS = ("harmonic", "random", "uniform")
PRIORS = ("auto", "universal", "none")


@dataclass(frozen=True)
class ParserOptions(Options):
    learners = ("searn", *GRAPH_LEARNERS, "em", "contrastive", *BASELINES)

    order: int | None = None
    projective: bool | None = None
    features: str = "auto"
    prior: str | os.PathLike[str] = "auto"
    jackknife: bool | None = None
    init: str | None = None
    viterbi: bool | None = None
    neighborhood: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("features", self.features, ("auto", "paper", "rich"))
        is_file = isinstance(self.prior, str | os.PathLike) and Path(self.prior).exists()
        if self.prior not in PRIORS and not is_file:
            raise PartwiseError(
                f"prior must be {', '.join(PRIORS)} or a file of rules; got {self.prior!r}"
            )
        check_choice("init", self.init, (None, *STARTS))
        for name, value in self.given("viterbi", "projective", "jackknife").items():
            check_choice(name, value, (None, True, False))
        check_choice("neighborhood", self.neighborhood, (None, *NEIGHBOURHOODS))
        check_choice("order", self.order, (None, 1, 2))

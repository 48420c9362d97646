"""Which prior a parser gets, and for which word order."""

import os
import tomllib
from itertools import pairwise
from pathlib import Path

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.parsing.baselines import BASELINES
from partwise.estimators.parsing.inputs import TAG_COLUMNS, Roles, known_heads, share_among
from partwise.estimators.parsing.prior import Prior
from partwise.estimators.parsing.pruner import all_arcs
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError, warn
from partwise.runtime.files import read_lines
from partwise.structures.tree.space import tree_space

NAMES = ("auto", "universal", "none")

_BUILT_IN = [Path(__file__).parent / "priors" / f"{name}.toml" for name in ("ud", "penn")]
_LEAST_COVERAGE = 0.8
# Beyond this many known heads the trees say all that the rules do.
_MOST_HEADS = 5000
_FEWEST_HEADS_TO_JUDGE, _SENTENCES_TO_JUDGE, _LONGEST_TO_JUDGE = 25, 100, 100
# Trees with more of such unlikely heads follow another scheme, such as function words as heads.
_UNLIKELY, _MOST_UNLIKELY = 0.01, 0.2


def check_prior(option: object) -> None:
    if option not in NAMES and not (
        isinstance(option, str | os.PathLike) and Path(option).exists()
    ):
        raise PartwiseError(f"prior must be {', '.join(NAMES)} or a file of rules; got {option!r}")


def choose_prior(
    option: str | os.PathLike[str], learner: str, trees: Table, raw: Table, roles: Roles
) -> tuple[str, Prior] | None:
    """The prior and its name. `auto` gives one only to the learner auto, and only if it fits."""
    unasked = option == "auto"
    if option == "none" or (unasked and (learner != "auto" or known_heads(trees) > _MOST_HEADS)):
        return None
    if learner in BASELINES:
        warn(f"prior has no effect on the learner {learner}")
        return None
    text = Table.concatenate([trees, raw])
    tags = text.columns[roles["tag"]]
    priors = {path: _read(path) for path in (_BUILT_IN if option in NAMES else [Path(option)])}
    path = max(priors, key=lambda path: share_among(tags, priors[path].tags))
    prior = priors[path]
    if share_among(tags, prior.tags) < _LEAST_COVERAGE:
        if unasked:
            progress.say("The tags are neither UD's nor Penn's, so no prior is used.")
            return None
        if roles["tag"] not in TAG_COLUMNS:
            raise PartwiseError(f"{text.name}: a prior needs part-of-speech tags; tag it first")
        remedy = "use UD's or Penn's tags, a file of rules for yours, or the prior none"
        strangers = sorted(set(tags.compact().values) - set(prior.tags))[:3]
        raise PartwiseError(
            f"{text.name}: the prior {option} does not know tags such as {' '.join(strangers)}; "
            + (remedy if option in NAMES else "add them to its list of tags")
        )
    prior = Prior(prior.rules, prior.looks_head_final(text, tags))
    orders = [prior, Prior(prior.rules, not prior.head_final)]
    probabilities = np.array([_probabilities_of_known_heads(each, trees, roles) for each in orders])
    if probabilities.shape[1] >= _FEWEST_HEADS_TO_JUDGE:
        best = int(probabilities.sum(axis=1).argmax())
        prior = orders[best]
        doubt = 0.7 / probabilities.shape[1] ** 0.5  # Nearly two standard errors.
        if unasked and np.mean(probabilities[best] < _UNLIKELY) > _MOST_UNLIKELY + doubt:
            progress.say("These trees choose heads unlike the universal prior, so it is not used.")
            return None
    progress.say(
        f"Using the {'universal ' * (option in NAMES)}prior, for head-"
        f"{'final' if prior.head_final else 'initial'} order; --prior none turns it off. "
        f"Its rules are in {path}"
    )
    return "universal" if option in NAMES else path.name, prior


def _read(path: Path) -> Prior:
    text = "\n".join(read_lines(path, "utf-8")).removeprefix("\ufeff")
    try:
        return Prior(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, PartwiseError) as error:
        raise PartwiseError(f"{path}: {error}") from None


def _probabilities_of_known_heads(prior: Prior, trees: Table, roles: Roles) -> list[float]:
    trees = trees.take(np.flatnonzero(trees.lengths <= _LONGEST_TO_JUDGE)[:_SENTENCES_TO_JUDGE])
    codes, heads, probabilities = prior.codes(trees.columns[roles["tag"]]), heads_of(trees), []
    for start, stop in pairwise(trees.offsets.tolist()):
        parts, words = all_arcs(stop - start), np.flatnonzero(heads[start:stop] != NO_HEAD)
        marginals = tree_space(parts, True).marginals(prior.scores(codes[start:stop], parts))[1]
        probabilities += marginals[parts.numbers[heads[start + words], words + 1]].tolist()
    return probabilities

"""Which prior a parser gets, and for which word order."""

import tomllib
from itertools import pairwise
from pathlib import Path

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.runtime import progress
from partwise.runtime.errors import PartwiseError
from partwise.runtime.files import read_lines
from partwise.stages.parsing.baselines import BASELINES
from partwise.stages.parsing.inputs import TAG_COLUMNS, Roles, share_among
from partwise.stages.parsing.prior import Prior
from partwise.stages.parsing.pruner import all_arcs
from partwise.structures.tree.space import tree_space
from partwise.training import thresholds
from partwise.training.options import DecisionLog, warn_of_unread
from partwise.training.parsing.data import ParserData
from partwise.training.parsing.options import PRIORS, ParserOptions

_BUILT_IN = [Path(__file__).parent / "priors" / f"{name}.toml" for name in ("ud", "penn")]
_SENTENCES_TO_JUDGE, _LONGEST_TO_JUDGE = 100, 100


def choose_prior(
    options: ParserOptions, data: ParserData, decisions: DecisionLog
) -> tuple[str, Prior | None]:
    """The prior and its name. `auto` gives one only to the learner auto, and only if it fits."""

    def no_prior(reason: str) -> tuple[str, None]:
        return decisions.take("prior", "none", reason), None

    (trees, raw, roles), option = data[:3], options.prior
    unasked = option == "auto"
    if option == "none":
        return no_prior("it was asked for")
    if unasked and options.learner != "auto":
        return no_prior("only the learner auto gets one unasked")
    if unasked and data.heads > thresholds.HEADS_FOR_PRIOR:
        return no_prior(f"there are more than {thresholds.HEADS_FOR_PRIOR:,} known heads")
    if options.learner in BASELINES:
        warn_of_unread(["prior"], options.learner)
        return no_prior("a baseline has no scores")
    text = Table.concatenate([trees, raw])
    tags = text.columns[roles["tag"]]
    priors = {path: _read(path) for path in (_BUILT_IN if option in PRIORS else [Path(option)])}
    path = max(priors, key=lambda path: share_among(tags, priors[path].tags))
    prior = priors[path]
    if share_among(tags, prior.tags) < thresholds.PRIOR_COVERAGE:
        if unasked:
            progress.say("The tags are neither UD's nor Penn's, so no prior is used.")
            return no_prior("the tags are neither UD's nor Penn's")
        if roles["tag"] not in TAG_COLUMNS:
            raise PartwiseError(f"{text.name}: a prior needs part-of-speech tags; tag it first")
        remedy = "use UD's or Penn's tags, a file of rules for yours, or the prior none"
        unknown = sorted(set(tags.compact().values) - set(prior.tags))[:3]
        raise PartwiseError(
            f"{text.name}: the prior {option} does not know tags such as {' '.join(unknown)}; "
            + (remedy if option in PRIORS else "add them to its list of tags")
        )
    prior = Prior(prior.rules, prior.looks_head_final(text, tags))
    orders = [prior, Prior(prior.rules, not prior.head_final)]
    probabilities = np.array([_probabilities_of_known_heads(each, trees, roles) for each in orders])
    if probabilities.shape[1] >= thresholds.HEADS_TO_JUDGE_PRIOR:
        best = int(probabilities.sum(axis=1).argmax())
        prior = orders[best]
        margin = 0.7 / probabilities.shape[1] ** 0.5  # Nearly two standard errors.
        if (
            unasked
            and np.mean(probabilities[best] < thresholds.UNLIKELY_PROBABILITY)
            > thresholds.UNLIKELY_SHARE + margin
        ):
            progress.say("The universal prior is not used, since these trees disagree with it.")
            return no_prior("the trees choose heads unlike its rules")
    progress.say(
        f"Using the {'universal ' * (option in PRIORS)}prior, for head-"
        f"{'final' if prior.head_final else 'initial'} order. "
        f"Its rules are in {path}"
    )
    name = "universal" if option in PRIORS else path.name
    decisions.take(
        "prior",
        name,
        "trees are few, and its rules suit their tags" if unasked else "it was asked for",
    )
    judge = "trees" if probabilities.shape[1] >= thresholds.HEADS_TO_JUDGE_PRIOR else "adpositions"
    decisions.take("head-final", prior.head_final, f"judged by the word order of the {judge}")
    return name, prior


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

"""A parser's training data, made like the input that it will get from a tagger."""

from typing import cast

import numpy as np

from partwise.data.corpus import as_corpus
from partwise.data.running_text import cut_again
from partwise.data.table import Table
from partwise.runtime import checkpoints, progress, shards
from partwise.runtime.errors import PartwiseError
from partwise.stages.parsing.inputs import INPUT_COLUMNS, TAG_COLUMNS, are_among
from partwise.stages.parsing.long_sentences import within_limit
from partwise.stages.sequence import StageSequence
from partwise.stages.stage import Want
from partwise.stages.tagging.stage import TaggerStage
from partwise.training import thresholds
from partwise.training.options import DecisionLog
from partwise.training.parsing.data import choose_roles, known_heads
from partwise.training.parsing.options import ParserOptions
from partwise.training.tagging.fitter import fit_like
from partwise.training.tagging.held_out import jackknifed
from partwise.training.tagging.plan import TaggerOptions
from partwise.training.tagging.tagger import TaggerData, train_tagger


def as_tagged(
    options: ParserOptions,
    given: tuple[Table, Table, Table | None],
    tagging: StageSequence | None,
    decisions: DecisionLog,
) -> tuple[Table, Table, Table | None]:
    """The trees, raw text and dev data, each with only its words and the tagger's column."""
    trees, raw, dev = given
    tagging = tagging or _default_tagging(trees, raw, options.seed)
    tagger = cast(TaggerStage, tagging.stages[-1])
    if (column := tagger.target.checked(trees.take(np.arange(0)))) not in TAG_COLUMNS:
        raise PartwiseError(f"the tagger predicts {column.upper()}; a parser needs UPOS or XPOS")
    others, heads = set(INPUT_COLUMNS) - {"form", column}, known_heads(trees)

    def tagged(table: Table) -> Table:
        return tagging.predict(table.blanked([column]), Want())[0].blanked(others)

    reason = f"it needs {thresholds.HEADS_TO_JACKKNIFE:,} known heads, and there are {heads:,}"
    if not trees.has(column):
        trees = tagged(trees)
    elif not are_among(trees.columns[column], list(map(str, tagger.classes))):
        raise PartwiseError(
            f"{trees.name}: the tags in {column.upper()} are of another set than the tagger's; "
            "train the tagger on these trees, or set that column to _ to use the tagger's tags"
        )
    elif decisions.choose(
        "jackknife", options.jackknife, heads >= thresholds.HEADS_TO_JACKKNIFE, reason
    ):
        progress.say(
            "Tagging each fifth of the trees by a tagger that is trained on the others. "
            "Each tree then counts twice: with its own tags, and with those."
        )
        given_tags, fit = fit_like(tagger, trees, column, options.seed)
        trees = interleaved(trees, jackknifed(given_tags, fit))
    raw = within_limit(cut_again(raw, tagging.segmenter))
    return trees.blanked(others), tagged(raw), None if dev is None else tagged(dev)


def interleaved(trees: Table, retagged: Table) -> Table:
    """Predicted tags alone teach less than gold ones. Both together teach more than either."""
    both = Table.concatenate([trees, retagged])
    return both.take(np.arange(len(both)).reshape(2, -1).T.reshape(-1))


def _default_tagging(trees: Table, raw: Table, seed: int) -> StageSequence:
    if not any(map(trees.has, TAG_COLUMNS)):
        raise PartwiseError(f"{trees.name}: jackknifing needs trees with tags in UPOS or XPOS")
    options = TaggerOptions(column=choose_roles(trees)["tag"], seed=seed)
    with checkpoints.suspended(), shards.running(None):
        trained = train_tagger(options, TaggerData(as_corpus(trees), unlabeled=as_corpus(raw)))
    return StageSequence([trained.stage], trained.segmenter, None)

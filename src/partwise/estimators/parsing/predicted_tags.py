"""A parser's training data, made like the input that it will get from a tagger."""

from typing import Any

import numpy as np

from partwise.data.corpus import as_corpus, as_table
from partwise.data.table import Table
from partwise.estimators.parsing import inputs
from partwise.estimators.tagger import Tagger, check_tagger
from partwise.estimators.tagging.jackknife import jackknifed
from partwise.runtime import checkpoints, progress
from partwise.runtime.errors import PartwiseError

# With fewer, jackknifing doubles the time and gains nothing.
_FEWEST_HEADS = 5000


def as_tagged(
    trees: Table, raw: Table, dev: Table | None, tagger: Any, jackknife: bool | None, seed: int
) -> tuple[Table, Table, Table | None]:
    """Each with only its words and one column of tags: a tagger gives no lemmas or features."""
    tagger = _default_tagger(trees, raw, seed) if tagger is None else tagger
    check_tagger(tagger)
    tagger._check_fitted()
    if (column := tagger._target.checked(trees.take(np.arange(0)))) not in inputs.TAG_COLUMNS:
        raise PartwiseError(f"the tagger predicts {column.upper()}; a parser needs UPOS or XPOS")
    others = set(inputs.INPUT_COLUMNS) - {"form", column}

    def tagged(table: Table) -> Table:
        return as_table(tagger.predict(as_corpus(table.blanked([column])))).blanked(others)

    if not trees.has(column):
        trees = tagged(trees)
    elif not inputs.are_among(trees.columns[column], list(map(str, tagger.classes_))):
        raise PartwiseError(
            f"{trees.name}: the tags in {column.upper()} are of another set than the tagger's; "
            "train the tagger on these trees, or set that column to _ to use the tagger's tags"
        )
    elif jackknife or (jackknife is None and inputs.known_heads(trees) >= _FEWEST_HEADS):
        progress.say(
            "Tagging each fifth of the trees by a tagger that is trained on the others. "
            "Each tree then counts twice: with its own tags, and with those."
        )
        # Predicted tags alone teach less than gold ones. Both together teach more than either.
        both = Table.concatenate([trees, jackknifed(trees, column, tagger._reading, seed)])
        trees = both.take(np.arange(len(both)).reshape(2, -1).T.reshape(-1))
    return trees.blanked(others), tagged(raw), None if dev is None else tagged(dev)


def _default_tagger(trees: Table, raw: Table, seed: int) -> Tagger:
    if not any(map(trees.has, inputs.TAG_COLUMNS)):
        raise PartwiseError(f"{trees.name}: jackknifing needs trees with tags in UPOS or XPOS")
    tagger = Tagger(column=inputs.choose_roles(trees)["tag"], random_state=seed)
    with checkpoints.suspended():
        return tagger.fit(as_corpus(trees), unlabeled=as_corpus(raw))

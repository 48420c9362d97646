"""The same sentences, learned from with none, five or all of their trees."""

from collections.abc import Iterator

import numpy as np

from partwise.data.corpus import Corpus, as_table
from partwise.data.duplicates import held_out, texts_of
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.parser import Parser
from partwise.runtime.errors import PartwiseError

_FEWEST_TREES = 10


def hold_out(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    """Shuffle the sentences that have trees, and set a fifth aside, with all their copies."""
    table = as_table(corpus)
    trees = np.flatnonzero(table.per_sentence(heads_of(table) != NO_HEAD))
    if len(trees) < _FEWEST_TREES:
        raise PartwiseError(
            f"{table.name}: the demo needs at least {_FEWEST_TREES} sentences with trees, "
            f"and this has {len(trees)}"
        )
    order = np.random.default_rng(seed).permutation(trees)
    is_tested = held_out(texts_of(table.take(order)), np.arange(len(order)), len(order) // 5)
    if not is_tested.any():
        raise PartwiseError(f"{table.name}: the demo needs more different sentences than this has")
    return corpus[order[~is_tested].tolist()], corpus[order[is_tested].tolist()]


def compare_supervision(
    train: Corpus, seed: int, n_jobs: int | None
) -> Iterator[tuple[str, Parser]]:
    for name, count in (("no trees", 0), ("5 trees and raw text", 5), ("all trees", len(train))):
        # With all trees, auto would stack on two more parsers, and compile for much longer.
        learner = "crf" if count == len(train) else "auto"
        parser = Parser(learner=learner, random_state=seed, n_jobs=n_jobs)
        yield name, parser.fit(train[:count], unlabeled=train[count:])

"""The audit of heads and relations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from partwise.data.corpus import as_corpus
from partwise.data.duplicates import texts_of
from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.estimators.access import stage_of
from partwise.estimators.parser import Parser
from partwise.runtime import progress
from partwise.runtime.arrays import Array, Floats, Ints, spans
from partwise.search.decoding import predict
from partwise.stages.parsing.stage import ParserStage
from partwise.tools.auditing.context import TreeFacts
from partwise.tools.auditing.findings import Finding, disagreements, splits, with_unseen

# Longer sentences are passed over. In the others, no head is left out of the search for being poor.
_LONGEST, _MOST_HEADS, _MARGIN = 150, 25, 1000.0


def audit_trees(table: Table, seed: int, n_jobs: int | None) -> Iterator[Finding]:
    """Each relation is judged under its given head, so a wrong head does not hide it."""
    heads, cells = heads_of(table), table.columns["deprel"]
    relations = list(cells.take(cells.known()).compact().values)
    has_heads = (table.per_sentence(heads != NO_HEAD) > 0) & (table.lengths <= _LONGEST)
    of_heads = np.full((table.size, table.lengths[has_heads].max(initial=0) + 1), -np.inf, "f4")
    of_relations = np.zeros((table.size, max(len(relations), 1)), np.float32)
    for train, test in splits(texts_of(table), has_heads, table.name):
        progress.say(f"Judging {len(test):,} trees by a parser from the {len(train):,} others.")
        parser = Parser(prior="none", random_state=seed, n_jobs=n_jobs)
        with progress.hidden():
            stage: ParserStage = stage_of(parser.fit(as_corpus(table.take(train))))
        some, tokens = table.take(test), spans(table.offsets[test], table.lengths[test])
        of_heads[tokens] = _head_scores(stage, some, of_heads.shape[1], n_jobs)
        if stage.labeller.has_a_choice:
            known = [at for at, name in enumerate(stage.labeller.relations) if name in relations]
            columns = [relations.index(stage.labeller.relations[at]) for at in known]
            found = _relation_scores(stage, some, n_jobs)[:, known]
            of_relations[tokens] = with_unseen(found, columns, len(relations))
    of_heads[~table.per_token(has_heads)] = 0
    facts, width = TreeFacts(table), of_heads.shape[1]
    is_judged = table.per_token(has_heads) & (heads != NO_HEAD)
    # Where only one relation is allowed, as on a root, the labeller gives no scores.
    named = np.where(is_judged & (heads > 0), cells.indices_in(relations), -1)
    sentences, words = table.per_token(np.arange(len(table))), table.positions()
    judged: dict[str, tuple[Sequence[object], list[Array], Ints]] = {
        "head": (range(width), [of_heads, *facts.of_heads(width)], np.where(is_judged, heads, -1)),
        "deprel": (
            relations,
            [of_relations, *facts.of_relations(named, of_relations.shape[1])],
            named,
        ),
    }
    for column, (names, judges, given_choices) in judged.items():
        best, odds = disagreements(judges, given_choices)
        for at in np.flatnonzero(odds > 1).tolist():
            given, form = table.columns[column].at(at), table.columns["form"].at(at)
            place = int(sentences[at]), int(words[at]), column
            yield Finding(
                *place, given, str(names[best[at]]), float(odds[at]), form, table.place(at)
            )


def _head_scores(stage: ParserStage, table: Table, width: int, n_jobs: int | None) -> Floats:
    """`scores[token, head]` is the log of that arc's probability."""
    parser, scores = (
        stage.searcher("marginals", "an audit"),
        np.full((table.size, width), -np.inf, "f4"),
    )
    wide = replace(parser, design=replace(parser.design, most_heads=_MOST_HEADS, margin=_MARGIN))
    for space, of_parts, first in wide.analyses(table, stage.roles, n_jobs):
        parts, marginals = (
            space.parts,
            space.marginals(of_parts / np.float32(parser.temperature))[1],
        )
        size, arcs = len(parts.numbers), np.log(marginals[: len(parts.heads)] + np.float32(1e-9))
        scores[first : first + size - 1, :size] = arcs.min()
        scores[first + parts.dependents - 1, parts.heads] = arcs
    return scores


def _relation_scores(stage: ParserStage, table: Table, n_jobs: int | None) -> Floats:
    labeller = stage.labeller
    task = labeller.task(table, stage.roles, heads_of(table), np.full(table.size, -1))
    scores = np.zeros((table.size, len(labeller.relations)), np.float32)
    predict(task, labeller.policy, n_jobs=n_jobs, scores=scores)
    # A relation that the labeller forbids, such as a root's under a head, is merely very unlikely.
    least = np.where(scores > -np.inf, scores, 0).min(axis=1, keepdims=True)
    return np.asarray(np.maximum(scores, least - 3))

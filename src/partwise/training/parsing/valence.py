"""Training the model with valence: by counts, by EM, or by contrastive estimation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from partwise.data.table import Table
from partwise.data.trees import NO_HEAD, heads_of
from partwise.features.valence import DECISIONS, valence_sites, weight_shape
from partwise.learners.contrastive import Contrastive
from partwise.learners.em import Em, expected_counts
from partwise.learners.learner import Learner
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.runtime import progress
from partwise.runtime.arrays import Floats, Ints
from partwise.runtime.errors import PartwiseError, warn
from partwise.stages.parsing.graph import Design, GraphParser
from partwise.stages.parsing.inputs import TAG_COLUMNS, Attacher
from partwise.stages.parsing.prior import Prior
from partwise.stages.parsing.valence import Valence
from partwise.structures.labels import UNLABELLED
from partwise.structures.tree.alternatives import Alternatives
from partwise.structures.tree.parts import TreeParts
from partwise.structures.tree.space import tree_space
from partwise.training.options import DecisionLog
from partwise.training.parsing.data import Method, ParserData
from partwise.training.parsing.graph_examples import labelled_space
from partwise.training.parsing.neighbourhoods import neighbourhoods
from partwise.training.parsing.options import ParserOptions
from partwise.training.parsing.valence_batches import (
    REACH,
    equally_long,
    reachable_parts,
    within_reach,
)

# A neighbourhood costs the fourth power of its sentence's length.
_LONGEST_CONTRASTED, _FEWEST_CONTRASTED = 10, 100
MOST_TAGS, _SMOOTHING = 500, 0.1
# With a prior, EM drifts away from it after the first iterations.
_ITERATIONS, _ITERATIONS_WITH_PRIOR = 100, 5

# The fixed scores of a sentence's parts, given its number.
Offset = Callable[[int, TreeParts], Floats]


@dataclass(frozen=True)
class ValenceMethod(Method):
    """`trees` are those that it uses, and `neighborhood` is None for EM."""

    trees: Table
    prior: Prior | None
    start: str
    iterations: int
    viterbi: bool
    neighborhood: str | None

    @staticmethod
    def plan(
        options: ParserOptions, data: ParserData, prior: Prior | None, decisions: DecisionLog
    ) -> Method:
        name, trees, raw, column = options.learner, data.trees, data.raw, data.roles["tag"]
        if name == "contrastive":
            trees, raw = _short(trees, raw, decisions)
        table = Table.concatenate([trees, raw])
        if column not in TAG_COLUMNS or len(table.columns[column].compact().values) > MOST_TAGS:
            raise PartwiseError(
                f"{table.name}: the learner {name} needs part-of-speech tags, at most {MOST_TAGS}"
            )
        start, reason, passes, kind = "uniform", "it is the default", Contrastive.iterations, None
        if name == "contrastive":
            kind = decisions.choose("neighborhood", options.neighborhood, "trans1", reason)
        else:
            passes = _ITERATIONS_WITH_PRIOR if prior else _ITERATIONS
        if not (len(trees) or (prior and name == "em")):
            start, reason = "harmonic", "neither trees nor a prior guide the first pass"
        start, passes = (
            decisions.choose("start", options.init, start, reason),
            options.iterations or passes,
        )
        return ValenceMethod(
            name, "valence", raw, trees, prior, start, passes, bool(options.viterbi), kind
        )

    def train(self, data: ParserData) -> tuple[Attacher, int]:
        table, column, prior = (
            Table.concatenate([self.trees, self.raw]),
            data.roles["tag"],
            self.prior,
        )
        model = Valence.untrained(table.columns[column])
        codes = model.codes(table.columns[column])
        progress.say(
            f"Training the model with valence by {self.learner}, on {len(table):,} sentences."
        )
        learners: list[Learner] = [em_for(model, self.iterations, self.viterbi)]
        if self.neighborhood:
            # From the harmonic start, deletions lead astray until swaps have been learned.
            is_staged = (self.neighborhood, self.start) == ("delortrans1", "harmonic")
            learners = [
                Contrastive(
                    self.iterations,
                    neighbourhoods=neighbourhoods(kind, codes, table.offsets, model.count),
                )
                for kind in [*["trans1"] * is_staged, self.neighborhood]
            ]
        offset = None if self.neighborhood else prior_offset(prior, table, column)
        problem, dev_score = valence_problem(model, table, codes, offset), data.dev_score([])
        weights = first_weights(model, self.start, table, codes, data.seed, not self.neighborhood)
        for learner in learners:
            result, iterations = learner.train(
                problem,
                weights,
                data.seed,
                (lambda new: dev_score(valence_parser(model, new, prior))) if dev_score else None,
            )
            weights = result.weights
        return valence_parser(model, weights, prior), iterations


def held_out_loss(trees: Table, raw: Table, column: str) -> float:
    """The negative log likelihood for each word of raw text, under a model of the trees."""
    model = Valence.untrained(trees.columns[column])
    examples = _of_trees(model, trees, model.codes(trees.columns[column]), None)
    weights = estimate(model, expected_counts(examples, model.weights)[1])
    problem = valence_problem(model, raw, model.codes(raw.columns[column]), None)
    return -expected_counts(problem.joined(), weights)[0] / raw.size


def estimate(model: Valence, counts: Floats) -> Floats:
    """Log probabilities of each child, and of stopping, from smoothed counts."""
    table = np.maximum(counts.reshape(-1, model.count + DECISIONS), 0) + np.float32(_SMOOTHING)
    for choice in np.split(table, [model.count, model.count + 2], axis=1):
        choice /= choice.sum(axis=1, keepdims=True)
    return np.log(table).reshape(-1)


def em_for(model: Valence, iterations: int, viterbi: bool = False) -> Em:
    return Em(
        iterations,
        tolerance=1e-5,
        viterbi=viterbi,
        estimate=partial(estimate, model),
        log_prior=lambda weights: _SMOOTHING * float(weights.sum(dtype=np.float64)),
    )


def valence_parser(model: Valence, weights: Floats, prior: Prior | None = None) -> GraphParser:
    design = Design([], [], 2, True, True, 2 * REACH, 1000.0)
    return GraphParser(design, prior=prior, valence=replace(model, weights=weights))


def prior_offset(prior: Prior | None, table: Table, column: str) -> Offset | None:
    if prior is None:
        return None
    codes = np.split(prior.codes(table.columns[column]), table.offsets[1:-1])
    return lambda sentence, parts: prior.scores(codes[sentence], parts)


def first_weights(
    model: Valence, start: str, table: Table, codes: Ints, seed: int, generative: bool = True
) -> Floats:
    """Harmonic weights favour short arcs. A uniform generative model starts from any trees."""
    if start == "random":
        draws = np.random.default_rng(seed).random(len(model.weights), np.float32)
        return estimate(model, 100 * draws) if generative else draws - np.float32(0.5)
    if start == "harmonic":
        return estimate(model, _harmonic_counts(np.split(codes, table.offsets[1:-1]), model.count))
    if not generative:
        return model.weights.copy()
    return estimate(model, expected_counts(_of_trees(model, table, codes, None), model.weights)[1])


def _harmonic_counts(sentences: Sequence[Ints], tags: int) -> Floats:
    """As if each word chose its head alone, in inverse proportion to their distance."""
    counts = np.zeros(weight_shape(tags))
    for codes in sentences:
        words, length = np.arange(len(codes)), len(codes)
        np.add.at(counts[tags, 1], codes, 1 / length)
        probabilities = (words[:, None] != words) / np.maximum(abs(words[:, None] - words), 1)
        probabilities *= (1 - 1 / length) / np.maximum(probabilities.sum(axis=0), 1)
        for side, attachments in enumerate((np.tril(probabilities), np.triu(probabilities))):
            np.add.at(counts[:, side], (codes[:, None], codes), attachments)
            some = 1 - (1 - attachments).prod(axis=1)
            decisions = np.stack([1 - some, some, some, attachments.sum(axis=1) - some], axis=1)
            np.add.at(counts[:, side, tags:], codes, decisions)
    return counts.astype(np.float32).reshape(-1)


def valence_problem(model: Valence, table: Table, codes: Ints, offset: Offset | None) -> Problem:
    """Sentences without heads are joined in batches, which are quicker to sum over."""
    trees, lengths = _of_trees(model, table, codes, offset), table.lengths
    raw = np.flatnonzero(table.per_sentence(heads_of(table) != NO_HEAD) == 0)

    def of_raw(sentences: Ints, joined: bool) -> Example:
        parts = reachable_parts(length := int(lengths[sentences[0]]))
        words = codes[table.offsets[sentences, None] + np.arange(length)]
        each = [np.ones((len(sentences), 1), np.bool_)]
        return Example(
            Alternatives([parts], each) if joined else tree_space(parts, True),
            valence_sites(words, parts, model.count),
            UNLABELLED,
            offset=np.concatenate([offset(s, parts) for s in sentences]) if offset else None,
        )

    def examples(batches: Sequence[Ints], joined: bool) -> OnDemand:
        def make(at: int) -> Example:
            return trees[at] if at < len(trees) else of_raw(batches[at - len(trees)], joined)

        return OnDemand(len(trees) + len(batches), make)

    return Problem(
        examples(list(raw[:, None]), False),
        lambda: examples([raw[batch] for batch in equally_long(lengths[raw])], True),
    )


def _of_trees(model: Valence, table: Table, codes: Ints, offset: Offset | None) -> OnDemand:
    heads = heads_of(table)
    labelled = np.flatnonzero(table.per_sentence(heads != NO_HEAD)).tolist()

    def example(at: int) -> Example:
        words = slice(*table.offsets[labelled[at] : labelled[at] + 2])
        space, labels = labelled_space(within_reach(len(heads[words])), heads[words], 2, True)
        sites = valence_sites(codes[None, words], space.parts, model.count)
        return Example(space, sites, labels, offset=offset and offset(labelled[at], space.parts))

    return OnDemand(len(labelled), example)


def _short(trees: Table, raw: Table, decisions: DecisionLog) -> tuple[Table, Table]:
    lengths = (table := Table.concatenate([trees, raw])).lengths
    longest = min(max(_LONGEST_CONTRASTED, np.sort(lengths)[:_FEWEST_CONTRASTED][-1]), REACH)
    if lengths.min() > longest:
        raise PartwiseError(
            f"{table.name}: the learner contrastive needs sentences of at most {REACH} words"
        )
    decisions.take("longest sentence", longest, "a neighbourhood of a longer one costs too much")
    if lost := int((trees.lengths > longest).sum()):
        warn(f"the learner contrastive leaves out {lost:,} trees of more than {longest} words")
    trees, raw = (each.take(np.flatnonzero(each.lengths <= longest)) for each in (trees, raw))
    return trees, raw

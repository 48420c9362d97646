"""What a parser with a prior learns from raw text.

EM fits the model with valence to the text, under the prior. The parser's features then imitate the
marginals of the two together, sharpened, and so pick up what words and their contexts tell of them.
"""

from dataclasses import replace

import numpy as np

from partwise.estimators.parsing.graph import GraphParser
from partwise.estimators.parsing.graph_examples import tree_examples
from partwise.estimators.parsing.request import Request
from partwise.estimators.parsing.valence import Valence
from partwise.estimators.parsing.valence_training import prior_offset, valence_problem
from partwise.estimators.sampling import short_sentences
from partwise.learners.crf import OnlineCrf
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.structures.tree.space import TreeSpace

_MOST_WORDS = 8000
_EM_ITERATIONS, _VALENCE_SHARE, _SHARPNESS = 5, np.float32(0.2), np.float32(1.5)
IMITATION = OnlineCrf(iterations=2, rate=0.02)


def imitation_problem(parser: GraphParser, request: Request) -> Problem:
    raw = request.raw.take(short_sentences(request.raw.lengths, _MOST_WORDS))
    column = request.roles["tag"]
    model = Valence.untrained(raw.columns[column])
    codes = model.codes(raw.columns[column])
    problem = valence_problem(model, raw, codes, prior_offset(parser.prior, raw, column))
    weights = model.em(_EM_ITERATIONS).train(problem, model.estimate(model.weights), 0)[0].weights
    model, words = replace(model, weights=weights), np.split(codes, raw.offsets[1:-1])
    examples = tree_examples(parser, raw, request.roles, np.zeros((0, raw.size), np.int64))

    def teacher_marginals(number: int) -> Example:
        example: Example = examples[number]
        assert example.offset is not None
        assert isinstance(example.space, TreeSpace)
        scores = example.offset + _VALENCE_SHARE * model.scores(words[number], example.space.parts)
        return example._replace(teacher_marginals=example.space.marginals(_SHARPNESS * scores)[1])

    return Problem(OnDemand(len(raw), teacher_marginals))

"""What a parser with a prior learns from raw text.

EM fits the model with valence to the text, under the prior. The parser's features then imitate the
marginals of the two together, sharpened, and so pick up what words and their contexts tell of them.
"""

from dataclasses import replace

import numpy as np

from partwise.data.table import Table
from partwise.learners.crf import OnlineCrf
from partwise.learners.problem import Example, OnDemand, Problem
from partwise.stages.parsing.graph import GraphParser
from partwise.stages.parsing.inputs import Roles
from partwise.stages.parsing.valence import Valence
from partwise.structures.tree.space import TreeSpace
from partwise.training.parsing.graph_examples import tree_examples
from partwise.training.parsing.valence import em_for, estimate, prior_offset, valence_problem

_EM_ITERATIONS, _VALENCE_SHARE, _SHARPNESS = 5, np.float32(0.2), np.float32(1.5)
IMITATION = OnlineCrf(iterations=2, rate=0.02)


def imitation_problem(parser: GraphParser, raw: Table, roles: Roles) -> Problem:
    column = roles["tag"]
    model = Valence.untrained(raw.columns[column])
    codes = model.codes(raw.columns[column])
    problem = valence_problem(model, raw, codes, prior_offset(parser.prior, raw, column))
    weights = (
        em_for(model, _EM_ITERATIONS).train(problem, estimate(model, model.weights), 0)[0].weights
    )
    model, words = replace(model, weights=weights), np.split(codes, raw.offsets[1:-1])
    examples = tree_examples(parser, raw, roles, np.zeros((0, raw.size), np.int64))

    def with_teacher(number: int) -> Example:
        example: Example = examples[number]
        assert example.offset is not None
        assert isinstance(example.space, TreeSpace)
        scores = example.offset + _VALENCE_SHARE * model.scores(words[number], example.space.parts)
        return example._replace(teacher_marginals=example.space.marginals(_SHARPNESS * scores)[1])

    return Problem(OnDemand(len(raw), with_teacher))

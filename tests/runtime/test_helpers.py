import os
import warnings
from functools import partial
from itertools import count, repeat
from operator import call

import pytest

from partwise.runtime.helpers import helped_map


def test_helpers_join_in_keep_the_order_and_end_with_the_map():
    questions = (q for n in count() for q in (partial(abs, -n), os.getpid))
    results, others = helped_map(call, questions, 2), set()
    for number in count():
        assert next(results) == number
        others |= {next(results)} - {os.getpid()}
        if others:
            break
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(others.pop(), 0)


def test_what_a_helper_raises_or_warns_of_reaches_the_caller():
    def once_helped(question):
        seen = set()

        def questions():
            while len(seen) < 2:
                yield os.getpid
            yield from repeat(question, 6)

        for result in helped_map(call, questions(), 2):
            seen.add(result)

    with pytest.raises(ValueError, match="invalid literal"):
        once_helped(partial(int, "x"))
    with pytest.warns(UserWarning, match="a doubt") as doubts:
        once_helped(partial(warnings.warn, "a doubt"))
    assert len(doubts) == 6


def test_a_helper_that_fails_costs_only_time_and_is_reported(tmp_path):
    # The question fails in every process but this one, after leaving a mark.
    mark = tmp_path / "asked"
    program = f"import os; os.getpid() == {os.getpid()} or (open({str(mark)!r}, 'w'), 1 / 0)"

    def questions():
        while not mark.exists():
            yield partial(exec, program)

    with pytest.warns(UserWarning, match="helper process failed.* ZeroDivisionError"):
        assert set(helped_map(call, questions(), 2)) == {None}

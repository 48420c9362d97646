import threading

import pytest

from partwise.runtime.threads import meanwhile


def test_work_goes_on_while_the_caller_does():
    barrier = threading.Barrier(2, timeout=30)
    result = meanwhile(lambda: barrier.wait() + 10, 2)
    assert barrier.wait() + result() == 11


def test_with_one_job_the_work_is_done_once_when_it_is_asked_for():
    calls = []
    result = meanwhile(lambda: calls.append(threading.get_ident()) or 7, 1)
    assert not calls
    assert (result(), result(), calls) == (7, 7, [threading.get_ident()])


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_error_reaches_the_caller(n_jobs):
    with pytest.raises(ZeroDivisionError):
        meanwhile(lambda: 1 // 0, n_jobs)()

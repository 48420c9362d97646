"""Each trap of Numba that `runtime.jit` owns. Caching is tested on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import partwise
from partwise.runtime.jit import call_exactly, compiled_methods, kernel

CALLEE = "from partwise.runtime.jit import kernel\n@kernel\ndef value():\n    return {}\n"
CALLER = """
from partwise.callee import value
from partwise.runtime.jit import kernel
@kernel
def twice():
    return 2 * value()
@kernel
def first(pair):
    return pair[0]
"""
TWICE = "from partwise.caller import twice; print(twice(), sum(twice.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "partwise"
    shutil.copytree(Path(partwise.__file__).parent, copy, ignore=shutil.ignore_patterns("__py*"))
    (copy / "callee.py").write_text(CALLEE.format(1))
    (copy / "caller.py").write_text(CALLER)
    return copy


def python(package, code, **environment):
    inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    return subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=package.parent,
        env=inherited | environment,
        capture_output=True,
        text=True,
        check=True,
    )


def test_only_the_first_run_compiles_and_says_so(package):
    first, second = python(package, TWICE), python(package, TWICE)
    assert (first.stdout, first.stderr.count("Compiling")) == ("2 0\n", 1)
    assert (second.stdout, second.stderr) == ("2 1\n", "")


def test_a_changed_callee_in_another_file_is_not_stale(package):
    python(package, TWICE)
    (package / "callee.py").write_text(CALLEE.format(5))
    assert python(package, TWICE).stdout == "10 0\n"


def test_a_run_killed_between_index_and_code_leaves_nothing_stale(package):
    python(package, TWICE)
    old_code = {path: path.read_bytes() for path in package.glob("__pycache__/*.nbc")}
    assert old_code
    (package / "callee.py").write_text(CALLEE.format(5))
    python(package, TWICE)
    for path, content in old_code.items():
        path.write_bytes(content)
    assert python(package, TWICE).stdout == "10 0\n"


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("size", [0, 40])
def test_a_cache_that_was_cut_short_costs_one_recompile(package, suffix, size):
    python(package, TWICE)
    for path in package.glob(f"__pycache__/*.{suffix}"):
        path.write_bytes(path.read_bytes()[:size])
    assert [python(package, TWICE).stdout for _ in range(2)] == ["2 0\n", "2 1\n"]


@pytest.mark.parametrize(
    "change",
    [
        "del caching.FunctionCache",
        "del caching.IndexDataCacheFile",
        "del caching.CacheImpl.filename_base",
    ],
)
def test_it_runs_uncached_if_a_private_name_of_numba_is_gone(package, change):
    # A first compilation imports those of Numba's own modules that need the name.
    start = "import numba; from numba.core import caching; numba.njit(lambda: 0)()"
    code = f"{start}; {change}; {TWICE}"
    assert [python(package, code).stdout for _ in range(2)] == ["2 0\n"] * 2


def test_a_users_class_stays_out_of_the_cache(package):
    mine = package.parent / "mine.py"
    mine.write_text("from collections import namedtuple\nPair = namedtuple('Pair', 'a b')")
    use = "from partwise.caller import first; import mine; print(first(((mine.Pair(3, 4)), 1)))"
    assert python(package, use).stdout == "Pair(a=3, b=4)\n"
    mine.unlink()
    later = "from partwise.caller import first; print(first((7, 8)))"
    assert python(package, later).stdout == "7\n"


def test_it_runs_with_nowhere_to_cache(package):
    # Files where the folders should be stop even an administrator from writing.
    for folder in (package, package / "runtime"):
        (folder / "__pycache__").touch()
    nowhere = str(package / "callee.py" / "cache")
    for _ in range(2):
        done = python(package, TWICE, HOME=nowhere, XDG_CACHE_HOME=nowhere)
        assert (done.stdout, "cannot be kept" in done.stderr) == ("2 0\n", True)


@pytest.mark.parametrize("folder", [None, "cache"])
@pytest.mark.parametrize("writable", [(), ("UserWideCacheLocator",)])
def test_a_read_only_cache_is_used(package, folder, writable):
    # An administrator can write anywhere, so Numba's check of a folder is made to fail.
    refusing = f"""
from numba.core import caching
check = caching._CacheLocator.ensure_cache_path
def refuse(self):
    if type(self).__name__.lstrip("_") not in {writable}:
        raise PermissionError
    check(self)
caching._CacheLocator.ensure_cache_path = refuse
"""
    places = {"XDG_CACHE_HOME": str(package.parent / "home")}
    places |= {"NUMBA_CACHE_DIR": str(package.parent / folder)} if folder else {}
    python(package, TWICE, **places)
    again = python(package, refusing + TWICE, **places)
    assert (again.stdout, again.stderr) == ("2 1\n", "")


@kernel
def ask(thing):
    return thing.answer()


def define(factor):
    @compiled_methods
    class Thing(NamedTuple):
        value: int

        def answer(self):
            return self.value * factor

    return Thing


def test_a_redefined_class_runs_its_new_code():
    old, new = define(2), define(3)
    assert [call_exactly(ask, kind(5)) for kind in (old, new, old)] == [10, 15, 10]


class Reply(NamedTuple):
    answer: int


@kernel
def read_field(reply):
    return reply.answer


def test_a_method_does_not_hide_another_class_field():
    define(2)
    assert call_exactly(read_field, Reply(4)) == 4


@kernel
def count_masked(scores):
    count = 0
    for score in scores:
        count += np.isinf(score + 1.0) and score == -np.inf
    return count


def test_infinities_survive_the_fast_math_flags():
    assert count_masked(np.array([0.0, -np.inf, 3.0, -np.inf])) == 2

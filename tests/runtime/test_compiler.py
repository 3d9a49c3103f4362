"""The shortened compiler against Python itself, and processes that compile side by side."""

import ast
import os
import pickle
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

import basinet
from basinet.dynamics.trap_spaces.encoding_kernels import bit_can_be
from basinet.reporting import rehearsal
from basinet.runtime.compiler import Helper, Kernel


class Arrays(NamedTuple):
    table: np.ndarray
    flags: np.ndarray
    is_on: bool


def shifted(arrays, row, by):
    return arrays.table[row, -1] + by


def mingle(arrays, steps):
    """Negative places, narrowing stores, values that outlive a turn, and Numba's own routines."""
    table, before, now = arrays.table, 0, 1
    for step in range(steps):
        if step % 3 == 0:
            kept = shifted(arrays, step - 1, 1) + shifted(arrays, np.uint64(step), 2)
        table[-step, np.uint8(step % 2)] = kept + before + shifted(arrays, step, 3)
        before, now = now, before + now
        if arrays.is_on and not arrays.flags[step - 2]:
            arrays.flags[step] = table[step][0] & 2
    return table[1:].sum() + table[0].sum() + now


@pytest.mark.parametrize("layout", [np.array, np.asfortranarray, lambda table: table[::-1, ::2]])
def test_compiled_code_does_what_python_does(layout, monkeypatch):
    def run(function):
        table = layout(np.arange(-20, 28, dtype=np.int32).reshape(8, 6))
        arrays = Arrays(table, np.arange(8) % 3 == 0, True)
        return function(arrays, 7), table.tolist(), arrays.flags.tolist()

    expected = run(mingle)
    monkeypatch.setitem(globals(), "shifted", Helper(shifted, inline=False))
    assert run(Kernel(mingle)) == expected
    assert len(shifted.signatures) == 2  # One for each type, whatever the constants.


def test_a_kernel_is_sent_by_its_name():
    assert pickle.loads(pickle.dumps(bit_can_be)) is bit_can_be


@pytest.mark.slow
def test_of_two_processes_that_need_a_kernel_one_compiles_it(tmp_path):
    code = (
        "from basinet.dynamics.trap_spaces.encoding_kernels import bit_can_be as it;"
        "print(flush=True); input(); print([it(1, 1), len(it.stats.cache_hits)])"
    )
    options = {"env": {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}, "text": True}
    options |= dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    both = [subprocess.Popen([sys.executable, "-c", code], **options) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    printed = [ast.literal_eval(process.communicate()[0]) for process in both]
    assert sorted(printed) == [[8, 0], [8, 1]]


def test_the_rehearsal_calls_each_analysis_rightly(mammalian):
    for name, options in rehearsal.ANALYSES.items():
        assert getattr(basinet, name)(mammalian, jobs=1, **options).certainty != "partial"


@pytest.mark.parametrize(("jobs", "expected"), [(1, 0), (None, 2)])
def test_only_a_miss_starts_a_rehearsal_which_ends_with_the_report(jobs, expected, monkeypatch):
    started, start = [], subprocess.Popen

    def record(*words, **options):
        started.append(start(*words, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", record)
    monkeypatch.setattr(rehearsal, "usable_cores", lambda: 3)
    monkeypatch.setattr(rehearsal, "free_memory", lambda: 1 << 40)
    monkeypatch.setattr(rehearsal._Starter, "has_started", False)
    fresh = Kernel(lambda number: number + 1)
    fresh.enable_caching()
    monkeypatch.setattr(fresh._cache, "_enabled", False)
    with rehearsal.compiling_ahead(jobs):
        assert not started
        assert (fresh(1), fresh(1.5)) == (2, 2.5)
    assert [process.returncode is not None for process in started] == [True] * expected

"""The one way into PySAT."""

import os
import re
import subprocess
import sys
from itertools import combinations

import pytest
from pysat.solvers import Glucose4

import basinet
from basinet.solvers import sat
from basinet.solvers.sat import SatSolver

from support import ROOT

INTERRUPTED = """
import os, random, signal, subprocess, sys, threading, time
import basinet

threading.Thread(target=time.sleep, args=[600], daemon=True).start()
weights = {f"g{at}": 2 * random.Random(at).randrange(-(10**7), 10**7) for at in range(40)}
network = basinet.Network({"T": basinet.ThresholdRule({**weights, "tiny": 1}, 1)})
for _ in range(3):
    try:
        subprocess.Popen(f"sleep 1; kill -INT {os.getpid()}", shell=True)
        while True:
            basinet.info(network)
    except KeyboardInterrupt:
        print(signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, []), flush=True)
"""


def pigeons(holes):
    """Clauses that cannot hold, and are hard to refute."""
    places = [[bird * holes + hole + 1 for hole in range(holes)] for bird in range(holes + 1)]
    pairs = (pair for hole in zip(*places, strict=True) for pair in combinations(hole, 2))
    return places + [[-a, -b] for a, b in pairs]


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.slow
def test_ctrl_c_in_the_solver_can_be_repeated():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout.split()) == (0, [b"False"] * 3)


def test_no_other_module_calls_a_solver():
    importing = [
        path.name
        for path in (ROOT / "src").rglob("*.py")
        if re.search(r"pysat\.(solvers|card)|pysolvers", path.read_text("utf-8"))
    ]
    assert importing == ["sat.py"]


@pytest.mark.parametrize("circuits", [False, True])
def test_a_solver_gives_up_at_its_limit(circuits):
    assert SatSolver(pigeons(5), most_conflicts=3000, circuits=circuits).solve() is False
    solver = SatSolver(pigeons(12), most_conflicts=3000, circuits=circuits)
    assert solver.solve() is None
    assert 2000 < solver.conflicts < 30_000


@pytest.mark.slow
def test_nothing_rests_on_glucose_s_budget_where_that_is_misread(monkeypatch, mammalian):
    ring = basinet.Network({f"g{i}": f"g{(i + 1) % 24} & !g{(i + 5) % 24}" for i in range(24)})
    expected = [one.states for one in basinet.attractors(ring).attractors]
    monkeypatch.setattr(sat, "GLUCOSE_KEEPS_BUDGETS", False)
    monkeypatch.setattr(Glucose4, "conf_budget", None)
    assert SatSolver(pigeons(12), most_conflicts=3000).solve() is None
    assert [one.states for one in basinet.attractors(ring, method="sat").attractors] == expected
    sparsest = basinet.ensemble(mammalian.fix(CycD=0), size=5, sparsest=True).sparsest
    assert sparsest.proven

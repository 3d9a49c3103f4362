"""What the libraries would do by themselves, and basinet must not."""

import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import highspy
import numba
import numpy as np
import pytest
from numba.core.caching import FunctionCache

import basinet
from basinet.errors import missing_extra
from basinet.runtime.jit import kernel
from basinet.solvers import sat

from support import ROOT

KERNEL = """
from basinet.runtime.jit import kernel
from basinet.runtime.bits import ones
@kernel
def count(word):
    return ones(word)
"""


@pytest.fixture
def package(tmp_path):
    """A copy with one more kernel, which can be edited and has no cache yet."""
    copy = tmp_path / "basinet"
    shutil.copytree(
        Path(basinet.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    (copy / "dynamics" / "circuit" / "trial_kernels.py").write_text(KERNEL)
    return copy


def count_in(package, **environment):
    code = (
        "from basinet.dynamics.circuit.trial_kernels import *; import numpy;"
        "print(count(numpy.uint64(7)))"
    )
    variables = {**os.environ, "NUMBA_CACHE_DIR": "", "PYTHONPATH": package.parent, **environment}
    done = subprocess.run(
        [sys.executable, "-c", code], env=variables, capture_output=True, text=True
    )
    return done.stdout.strip(), done.stderr


@pytest.mark.slow
def test_the_cache_is_used_but_never_stale_and_survives_damage(package):
    assert "Compiling" in count_in(package)[1]
    assert count_in(package) == ("3", "")
    bits = package / "runtime" / "bits.py"
    bits.write_text(bits.read_text().replace("return int(np", "return 10 * int(np"))
    assert count_in(package)[0] == "30"
    kernels = package / "dynamics" / "circuit" / "core_kernels.py"
    kernels.write_text("# Only the files that a kernel imports are part of its cache's key.")
    assert count_in(package) == ("30", "")
    for index in package.rglob("*.nbi"):
        index.write_bytes(b"")
    assert count_in(package)[0] == "30"
    assert count_in(package) == ("30", "")


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's cache folder")
@pytest.mark.slow
def test_kernels_run_where_no_cache_can_be_written(package):
    (blocked := package / "dynamics/circuit/__pycache__").write_text(
        "A file, where a folder would go."
    )
    printed, notice = count_in(package, XDG_CACHE_HOME=str(blocked))
    assert printed == "3"
    assert "NUMBA_CACHE_DIR" in notice


def test_the_user_s_own_use_of_highs_changes_nothing(mammalian):
    theirs = highspy.Highs()
    theirs.silent()
    theirs.setOptionValue("threads", 2)
    theirs.minimize(theirs.addVariable())
    network = basinet.ensemble(mammalian, keep="E2F", size=1).to_dict()["networks"][0]
    assert None not in network["weights"]
    assert theirs.run() == highspy.HighsStatus.kOk


def test_a_rule_too_hard_for_the_solver_is_refused(monkeypatch):
    monkeypatch.setattr(sat, "MOST_CONFLICTS_PER_RULE", 2000)
    weights = {f"g{at}": 2 * random.Random(at).randrange(-(10**7), 10**7) for at in range(40)}
    network = basinet.Network({"T": basinet.ThresholdRule({**weights, "tiny": 1}, 1)})
    with pytest.raises(basinet.TooLargeError, match="41 regulators"):
        basinet.info(network)


def test_numba_still_honours_the_private_settings_that_kernels_use():
    def allocate():
        return np.zeros(3)

    usual = numba.njit(cache=True)(allocate)
    assert (usual().tolist(), type(usual._cache)) == ([0, 0, 0], FunctionCache)
    with pytest.raises(numba.NumbaError):  # With no reference counting, it cannot allocate.
        kernel(allocate)()
    assert {"load_overload", "_load_overload", "_index_key", "save_overload", "flush"} <= set(
        dir(FunctionCache)
    )


def test_numba_has_an_upper_bound():
    assert re.search(r'"numba>=[\d.]+,<[\d.]+"', (ROOT / "pyproject.toml").read_text())


@pytest.mark.parametrize("extra", ["cells", "cluster"])
def test_the_hint_installs_an_extra_s_package_for_this_python(extra):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    words = shlex.split(str(missing_extra("it", extra)).partition("with: ")[2], posix=False)
    assert sys.executable in [word.strip('"') for word in words]
    assert [words[-1].strip('"')] == project["optional-dependencies"][extra]

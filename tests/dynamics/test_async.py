import psutil
import pytest

import basinet
from basinet.dynamics.asynchronous import aeon

import oracles
from strategies import random_network
from support import CASES

pytestmark = pytest.mark.slow  # AEON runs in a subprocess.


@pytest.mark.parametrize("seed", range(20))
def test_attractors_equal_the_twin(seed):
    network, model = random_network(seed, 2 + seed % 4)
    found = basinet.attractors(network, schedule="async").attractors
    assert {frozenset(a.states) for a in found} == oracles.asynchronous_attractors(model)
    assert all(a.length == len(a.states) for a in found)


@pytest.mark.parametrize("model", ["mammalian", "mammalian-threshold"])
def test_the_cell_cycle(model):
    result = basinet.attractors(basinet.load(model), schedule="async")
    assert [(a.length, a.pattern) for a in result.attractors] == [
        (1, "0100010100"),
        (112, "10***0****"),
    ]
    assert "112" in str(result)
    assert type(result) is type(basinet.attractors(result.network))
    assert (str(result.scheme), result.method, result.attractor_count) == ("async", "aeon", 2)


def test_a_large_attractor_is_given_by_size_and_pattern():
    network = basinet.Network({"on": "1"} | {f"NF-kB{i}": f"!NF-kB{i}" for i in range(70)})
    (found,) = basinet.attractors(network, schedule="async").attractors
    assert (found.length, found.pattern, found.states) == (2**70, "1" + "*" * 70, None)


def test_limits_make_the_result_partial():
    cut = basinet.attractors(basinet.load(CASES / "many_inputs.bnet"), schedule="async", limit=5)
    assert (cut.certainty, len(cut.attractors), cut.at_least) == ("partial", 5, 2048)
    tangle = {
        f"g{i}": f"g{(7 * i + 1) % 151} ^ (g{(i * i + 3) % 151} & g{(31 * i) % 151})"
        for i in range(151)
    }
    before = psutil.Process().children()
    result = basinet.attractors(basinet.Network(tangle), schedule="async", timeout=0.5)
    assert (result.certainty, result.cut_by) == ("partial", "time")
    assert set(psutil.Process().children()) <= set(before)


def test_a_missing_extra_gives_the_line_that_installs_it(monkeypatch, mammalian):
    monkeypatch.setattr(aeon, "find_spec", lambda _: None)
    with pytest.raises(basinet.BasinetError, match=r'pip install "biodivine_aeon'):
        basinet.attractors(mammalian, schedule="async")

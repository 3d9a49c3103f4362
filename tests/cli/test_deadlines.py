"""Work that would go on for long stops, and says so. No test here reads a clock."""

import csv
import json
import sys

import pytest

import basinet
from basinet.cli import output
from basinet.dynamics.circuit.core import core_for_basins
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.sat import attractor_collector
from basinet.dynamics.sat.cnf import cnf_of
from basinet.model.update_scheme import read_schedule
from basinet.runtime.deadline import Deadline, OutOfTimeError
from basinet.schedules.census.sampled import pipeline
from basinet.schedules.random_schedules import draw_schedule
from basinet.views.serializer import Serializer

from support import CASES, reference

NO_TIME = 1e-9


def ring(genes):
    return basinet.Network({f"g{at}": f"g{(at + 1) % genes}" for at in range(genes)})


def tangle(genes):
    rules = {f"g{i}": f"g{(i + 1) % genes} & !g{(i + 5) % genes}" for i in range(genes)}
    return basinet.Network(rules)


@pytest.fixture(scope="module")
def chain():
    return basinet.Network({f"g{at}": f"g{max(at - 1, 0)}" for at in range(20_000)})


def test_a_long_chain_is_peeled_to_its_input(chain):
    core = core_for_basins(StepCircuit.of(chain, read_schedule(chain, "parallel")))
    assert (core.kept, core.depth) == ((19_999,), 19_999)


@pytest.mark.parametrize("command", ["attractors", "census", "orders", "screen", "thresholds"])
def test_a_huge_model_gives_a_partial_result_in_text_and_json(chain, command):
    for network in (chain, basinet.load(CASES / "dense_weights.csv")):
        result = getattr(basinet, command)(network, timeout=NO_TIME)
        assert str(result).startswith("Partial")
        assert "".join(Serializer().json(result)).endswith('"certainty": "partial"}\n')


def test_building_a_step_heeds_the_deadline(mammalian):
    with Deadline(0).in_force(), pytest.raises(OutOfTimeError):
        StepCircuit.of(mammalian, read_schedule(mammalian, "parallel"))


@pytest.mark.slow
def test_schedules_of_a_huge_model_are_drawn_but_not_counted():
    network = basinet.Network({"x": "!x"} | {f"g{at}": "x" for at in range(1500)})
    result = basinet.orders(network)
    assert (result.schedule_count, result.cycles[0].schedules) == (None, None)
    blocks = draw_schedule(network.free, 0, 0).blocks
    assert sorted(gene for block in blocks for gene in block) == sorted(network.free)
    assert len(blocks) / 1501 == pytest.approx(0.7213, abs=0.05)  # 1 / (2 ln 2)


def test_output_that_passes_the_deadline_ends_early_and_is_marked(run, write, monkeypatch):
    model = write("ring.bnet", "".join(f"g{at}, g{(at + 1) % 6}\n" for at in range(6)))
    assert run("attractors", model, "--timeout", 600, "--json")[0] == 0
    monkeypatch.setattr(output, "_SECONDS_TO_SHOW", -600)
    table, picture, page = (model.with_suffix(suffix) for suffix in (".csv", ".png", ".html"))
    status, printed, _ = run("attractors", model, "--timeout", 600, "--json", "-o", table)
    found = json.loads(printed)
    assert (status, found["certainty"], found["cut_lists"]) == (3, "partial", ["attractors"])
    assert (len(found["attractors"]), found["attractor_count"]) == (1, 14)
    assert [row["certainty"] for row in csv.DictReader(table.read_text().splitlines())] == [
        "partial"
    ]
    assert [run("attractors", model, "--timeout", 600, "-o", at)[0] for at in (picture, page)] == [
        3,
        3,
    ]
    assert not picture.exists()
    assert "not drawn, because time ran out" in page.read_text()


@pytest.mark.slow
def test_a_proof_stops_at_its_default_limit_unless_there_is_a_timeout(monkeypatch):
    monkeypatch.setattr(attractor_collector, "MOST_WORK", 0)
    cut = basinet.attractors(tangle(24), method="sat")
    assert (cut.certainty, cut.to_dict()["cut_by"]) == ("partial", "conflicts")
    assert cut.attractors
    assert "--timeout" in str(cut)
    assert basinet.attractors(tangle(24), method="sat", timeout=float("inf")).certainty == "exact"


def test_orders_stop_at_their_default_limit(monkeypatch):
    monkeypatch.setattr(sys.modules[basinet.orders.__module__], "MOST_WORK", 0)
    cut, whole = basinet.orders(ring(6)), basinet.orders(ring(6), timeout=600)
    assert (cut.certainty, cut.cut_by, whole.certainty) == ("partial", "work", "exact")
    assert cut.cycles == whole.cycles[:1]


@pytest.mark.slow
def test_a_sampled_census_stops_at_the_same_schedule_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(pipeline, "MOST_WORK_DRAWN", 0.05)
    monkeypatch.setattr(pipeline, "MOST_WORK_MOVED", 0)
    one, two = (basinet.census(tangle(24), jobs=jobs) for jobs in (1, 2))
    assert (one.certainty, one.cut_by) == ("partial", "work")
    assert 0 < one.samples < 1000
    assert one.to_dict() == two.to_dict()
    assert "default limit" in str(one)


@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
def test_the_orders_of_a_large_published_model_end(monkeypatch):
    monkeypatch.setattr(sys.modules[basinet.orders.__module__], "MOST_WORK", 0.3)
    result = basinet.orders(basinet.load(reference("data/collection/004.bnet")))
    assert (result.cut_by, bool(result.cycles)) == ("work", True)


@pytest.mark.parametrize("stage", [CircuitSimulator, cnf_of, core_for_basins, StepCircuit.reads])
def test_every_pass_over_a_large_circuit_heeds_the_deadline(stage):
    network = tangle(9000)
    step = StepCircuit.of(network, read_schedule(network, "parallel"))
    with Deadline(0).in_force(), pytest.raises(OutOfTimeError):
        stage(step)

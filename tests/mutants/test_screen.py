import json
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings

import basinet
from basinet import InputError, Network, TooLargeError
from basinet.cli.main import main
from basinet.dynamics import attractor_search
from basinet.model.intervention import Intervention
from basinet.mutants import cycle_solver, pipeline
from basinet.mutants.result import Agreement
from basinet.schedules.random_schedules import draw_schedule

import oracles
from strategies import networks, random_schedule
from support import titled


def basins_of(model, clamps, schedule):
    mutant = replace(model, fixed=model.fixed | clamps)
    blocks = [[gene for gene in block if gene not in clamps] for block in schedule]
    return oracles.basins(oracles.step_map(mutant, blocks))


def course(model, cycle, clamps):
    """Every way to go 120 steps along the cycle, as the genes that are not clamped see it."""
    projected = [
        "".join(v for g, v in model.values(s).items() if g not in clamps for v in str(v))
        for s in cycle
    ]
    return frozenset(tuple((projected * 200)[turn : turn + 120]) for turn in range(len(projected)))


def missing(model, cycles, others, clamps):
    courses = {course(model, other, clamps) for other in others}
    return [cycle for cycle in cycles if course(model, cycle, clamps) not in courses]


def holds(model, cycle, condition):
    met = [condition.items() <= model.values(state).items() for state in cycle]
    return "always" if all(met) else "sometimes" if any(met) else "never"


def states(attractors):
    return [attractor.states for attractor in attractors]


@settings(max_examples=25)
@given(networks(5, 3, 2, 1))
def test_a_screen_equals_the_twin(pair):
    network, model = pair
    rng = random.Random(network.digest)
    schedule, start = random_schedule(rng, model.free), rng.choice(model.states())
    condition = {
        gene: rng.randint(0, 1) for gene in rng.sample(model.genes, min(2, len(model.genes)))
    }
    options = {"schedule": schedule, "double": True, "phenotype": {"p": condition}, "start": start}
    result, wild = basinet.screen(network, **options), basins_of(model, {}, schedule)
    assert len(result.mutants) == 2 * len(model.free) ** 2
    assert result.certainty == "exact"
    for mutant in result.mutants:
        basins = basins_of(model, mutant.fix, schedule)
        assert {a.states: a.basin for a in mutant.attractors} == basins
        assert states(mutant.lost) == missing(model, wild, basins, mutant.fix)
        assert states(mutant.gained) == missing(model, basins, wild, mutant.fix)
        simulated = basinet.simulate(network, fix=mutant.fix, start=start, schedule=schedule)
        assert mutant.fate.states == simulated.attractor.states
        for outcome in (mutant, *mutant.by_inputs):
            setting = getattr(outcome, "inputs", {}).items()
            own = {c: size for c, size in basins.items() if setting <= model.values(c[0]).items()}
            assert states(outcome.attractors) == list(own)
            assert all(setting <= model.values(a.states[0]).items() for a in outcome.lost)
            for how in ("always", "sometimes", "never"):
                reaching = sum(size for c, size in own.items() if holds(model, c, condition) == how)
                assert getattr(outcome.phenotypes["p"], how) == reaching / sum(own.values())
    assert str(result)
    assert len(result.to_frame()) == sum(
        len(m.by_inputs) for m in (result.wild_type, *result.mutants)
    )


def test_without_counting_the_attractors_are_the_same_and_shares_are_covered(monkeypatch):
    network, phenotype = basinet.load("budding-yeast"), ["G1:Sic1=1,Cdh1=1", "stuck:SBF=1"]
    counted = basinet.screen(network, phenotype=phenotype)
    monkeypatch.setattr(cycle_solver, "_COUNTED_ANYWAY", 0)
    covered = []
    for seed in range(8):
        sampled = basinet.screen(network, phenotype=phenotype, samples=1000, seed=seed)
        assert sampled.certainty == "sampled"
        for truth, estimate in zip(counted.mutants, sampled.mutants, strict=True):
            assert (states(truth.lost), states(truth.gained)) == (
                states(estimate.lost),
                states(estimate.gained),
            )
            for name, reach in estimate.phenotypes.items():
                covered.append(
                    reach.shares[0].low <= truth.phenotypes[name].always <= reach.shares[0].high
                )
    assert sum(covered) / len(covered) > 0.92


def test_hard_mutants_are_finished_in_a_second_pass(monkeypatch, mammalian):
    expected = basinet.screen(mammalian)
    monkeypatch.setattr(cycle_solver, "_COUNTED_ANYWAY", 0)
    monkeypatch.setattr(pipeline, "FIRST_WORK", 0)
    monkeypatch.setattr(attractor_search, "_QUICKER_THAN_SAT", 0)
    result = basinet.screen(mammalian)
    assert result.certainty == "exact"
    assert [states(m.attractors) for m in result.mutants] == [
        states(m.attractors) for m in expected.mutants
    ]


def test_predictions_are_checked_under_other_schedules():
    switch = Network({"a": "!b & s", "b": "!a & s", "s": "1"})
    result = basinet.screen(switch, schedules=60, phenotype="A:a=1", start="111")
    together = sum(
        any({"a", "b"} <= set(block) for block in draw_schedule(switch.free, 0, n).blocks)
        for n in range(60)
    )
    assert 0 < together < 60
    assert result.wild_type.robustness["oscillates"] == (together, 60, 60)
    assert all(agreement.survives for agreement in result.mutant(s=0).robustness.values())
    assert not result.mutant(s=1).robustness["fate"].survives
    assert "Predictions, and whether they hold" in str(result)


@pytest.mark.parametrize(
    "content",
    [
        "Rb=0\nCycE=1,p27=0\n",
        'My mutants\n\n"Rb = 0";\n# a pair\nCycE=1 p27=0\nRb=0\n',
        "Mutant;Gene;Value\n;Rb;KO\nboth;p27;0\nboth;CycE;over-expression\n",
    ],
)
def test_mutants_from_a_file(write, capsys, content):
    assert main(["screen", "mammalian", "--mutants", str(write("m.csv", content)), "--json"]) == 0
    listed = [mutant["fix"] for mutant in json.loads(capsys.readouterr().out)["mutants"]]
    assert listed == [{"Rb": 0}, {"CycE": 1, "p27": 0}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phenotype": "Rb=1"}, "NAME:A=1"),
        ({"phenotype": ["x:Rb=1", "x:Rb=0"]}, "two phenotypes"),
        ({"phenotype": "x:rb=1"}, "Did you mean Rb"),
        ({"schedules": "some"}, "a number or all"),
        ({"schedule": "all"}, "schedules.* all"),
        ({"schedule": "async", "schedules": 3}, "deterministic"),
        ({"schedule": "async", "samples": 30}, "deterministic"),
        ({"schedule": "async", "runs": 30}, "needs a .start"),
        ({"start": "Rb=1", "runs": 30}, "needs a .start"),
        ({"arcs": True, "each_gene": True}, "in place of clamping"),
        ({"mutants": ["Rb:Cdc20=0"]}, "there is no arc"),
        ({"score": "Rb + p27"}, "not a score"),
        ({"score": "s:Rb * p27"}, "not a sum"),
        ({"score": "s:Rb -"}, "not a sum"),
        ({"score": "s:Rb - p28"}, "Did you mean p27"),
        ({"score": "s:Rb - Rb"}, "depends on no gene"),
        ({"score": "s:Rb", "phenotype": "s:Rb=1"}, "both called"),
        ({"mutants": ["Rb=0"], "double": True}, "neither"),
        ({"mutants": []}, "no mutant"),
        ({"schedules": 0}, "from 1"),
    ],
)
def test_bad_options_are_refused(mammalian, options, message):
    with pytest.raises(InputError, match=message):
        basinet.screen(mammalian, **options)


def test_too_many_settings_are_refused_and_no_time_gives_a_partial_result(mammalian):
    with pytest.raises(TooLargeError, match="Clamp inputs"):
        basinet.screen(Network({"out": " & ".join(f"in{i}" for i in range(30))}))
    result = basinet.screen(mammalian, timeout=1e-9)
    assert (result.certainty, len(result.unsolved)) == ("partial", 20)
    assert str(result).startswith("Partial")


def slow_counter(bits):
    """While A is on, the counter runs up to all ones. That takes up to 2**bits steps."""
    names = [f"c{at}" for at in range(bits)]
    carries = [" & ".join([f"!all({', '.join(names)})", *names[:at]]) for at in range(bits)]
    rules = {name: f"A & ({name} ^ ({carry}))" for name, carry in zip(names, carries, strict=True)}
    return basinet.Network({"A": "A & B", "B": "A & B", **rules})


def test_slow_states_are_not_dropped_from_a_sample(monkeypatch):
    monkeypatch.setattr(cycle_solver, "_COUNTED_ANYWAY", 0)
    network = slow_counter(16)
    (slow,) = (a for a in basinet.attractors(network, method="sat", samples=1000).attractors[1:])
    assert slow.share.low < 0.25 < slow.share.high
    found = basinet.screen(network, genes="B", phenotype="p:A=1", samples=64)
    always = found.wild_type.phenotypes["p"].shares[0]
    assert always.low < 0.25 < always.high


def test_a_prediction_that_some_schedule_left_open_does_not_survive():
    assert [Agreement(*counts).survives for counts in ((4, 4, 4), (3, 4, 4), (3, 3, 4))] == [
        True,
        False,
        None,
    ]


def test_a_cut_screen_does_not_report_the_unknown_as_no_effect(monkeypatch):
    monkeypatch.setattr(cycle_solver, "MOST_STATES", 6)
    text = str(basinet.screen(basinet.Network({g: "!" + g for g in "ABCD"}), genes="A"))
    assert "For 2, that is not known" in text
    assert "--fix or --inputs" in text


def test_an_input_clamped_to_its_own_value_has_no_effect_at_that_setting(mammalian):
    found = basinet.screen(mammalian)
    off, on = (titled(found, f"effect at CycD={level}") for level in (0, 1))
    names = [[row[0] for row in table.at_length().rows] for table in (off, on)]
    assert ["CycD=0" in one for one in names] == [False, True]
    assert ["CycD=1" in one for one in names] == [True, False]


def test_other_mutants_are_mentioned_only_if_there_are_any():
    network = Network({"A": "1", "B": "A"})
    assert "1 other mutant showed none." in str(basinet.screen(network, genes="A"))
    assert "showed none" not in str(basinet.screen(network, mutants=["A=0"]))


def test_a_mutant_is_an_intervention_that_can_be_a_key_or_be_given_as_fix(mammalian):
    mutant = basinet.screen(mammalian, mutants=["p27=0,Rb=0"]).mutants[0]
    assert {mutant.fix: 1}[Intervention({"p27": 0, "Rb": 0})] == 1
    assert (mutant.fix, str(mutant.fix)) == ({"Rb": 0, "p27": 0}, "Rb=0,p27=0")
    assert basinet.attractors(mammalian, fix=mutant.fix).attractors == mutant.attractors

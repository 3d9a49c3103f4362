"""Arc knockouts and critical arcs, against a twin whose rule is handed another level."""

import random
import shlex
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import basinet
from basinet import InputError, Network, check
from basinet.claims import critical_arcs
from basinet.cli.main import main
from basinet.model.arc_cuts import genes_read
from basinet.model.intervention import ArcCut, Intervention
from basinet.model.stored import ConditionalClamp, RuleMutant, Stored

from claim_twin import mutated, outcomes, random_claim
from oracles import basins, step_map
from strategies import multi_valued_networks, networks

MODELS = networks(2, 3, 3) | multi_valued_networks(2, 3)
RELAY = Network({"S": "S", "A": "S", "B": "S", "Out": "A & B | Out & S", "Aside": "A"})


def cut_twin(model, regulator, target, level):
    rule = model.rules[target]
    return replace(model, rules=model.rules | {target: lambda v: rule(v | {regulator: level})})


def arcs_of(network):
    return [(gene, target) for target in network.genes for gene in genes_read(network, target)]


def random_cut(network, seed):
    assume(arcs := arcs_of(network))
    rng = random.Random(seed)
    regulator, target = rng.choice(arcs)
    return regulator, target, rng.randint(0, network.max_level(regulator))


@given(MODELS, st.integers(0, 2**32))
def test_attractors_under_a_cut_are_the_twins(pair, seed):
    network, model = pair
    regulator, target, level = cut = random_cut(network, seed)
    assume(target not in network.fixed)
    found = basinet.attractors(network, cut={(regulator, target): level}).attractors
    twin = cut_twin(model, *cut)
    assert {one.states: one.basin for one in found} == basins(step_map(twin, [twin.free]))


@given(MODELS, st.integers(0, 2**32))
def test_verdicts_and_critical_arcs_are_the_twins(pair, seed):
    network, model = pair
    row, fix, start, condition = random_claim(network, seed)
    cells = dict(zip(("name", "fix", "start", "expect", "phenotype"), row, strict=True))
    model = mutated(model, fix)
    if seed % 2:
        cut = random_cut(network, seed)
        model, cells["cut"] = cut_twin(model, *cut), "{}:{}={}".format(*cut)
    (claim,) = check(network, [cells], jobs=1).claims

    def holds(twin, mode):
        return all(outcomes(twin, mode, claim.expect, condition, start))

    assert all(one.holds is holds(model, mode) for mode, one in claim.verdicts.items())
    assert claim.arcs_mode == next((m for m in ("async", "parallel") if holds(model, m)), None)
    if claim.arcs_mode:
        arcs = [(a, b) for a, b in arcs_of(network) if a != b or a not in network.inputs]
        needed = [arc for arc in arcs if not holds(cut_twin(model, *arc, 0), claim.arcs_mode)]
        assert sorted(claim.critical_arcs) == sorted(f"{a}:{b}=0" for a, b in needed)
        assert not claim.undecided_arcs


def test_a_claim_depends_on_the_arcs_of_its_pathway():
    result = check(RELAY, fix="S=1", expect="always", phenotype="Out")
    assert result.claims[0].critical_arcs == ("S:A=0", "S:B=0", "A:Out=0", "B:Out=0")
    assert "S:A, S:B, A:Out, B:Out" in str(result)
    bare = check(RELAY, fix="S=1", expect="always", phenotype="Out", verdicts_only=True)
    assert bare.claims[0].critical_arcs is None


def test_arcs_past_the_limit_are_undecided_and_not_harmless(monkeypatch):
    monkeypatch.setattr(critical_arcs, "_MOST_CUTS", 1)
    result = check(RELAY, fix="S=1", expect="always", phenotype="Out")
    assert result.claims[0].critical_arcs == ("S:A=0",)
    assert "S:B=0" in result.claims[0].undecided_arcs
    assert "arcs undecided" in str(result)


def test_a_replay_and_a_saved_table_keep_the_cut(mammalian, tmp_path, capsys):
    row = {"fix": "CycD=1", "cut": "E2F:CycA=0", "expect": "oscillates", "phenotype": "CycB"}
    result = check(mammalian, [row], cut="Rb:E2F=0")
    (claim,) = result.claims
    assert main(shlex.split(claim.replays["parallel"])[1:]) == 0
    assert "CycA reading E2F as 0" in capsys.readouterr().out
    result.save(tmp_path / "again.csv")
    assert check(mammalian, tmp_path / "again.csv", cut="Rb:E2F=0").claims == result.claims
    assert result.provenance["options"]["cut"] == {"Rb:E2F": 0}


def test_a_cut_into_a_clamped_gene_is_refused_and_left_out_of_replays(mammalian):
    with pytest.raises(InputError, match="Rb:E2F has no effect: E2F is clamped"):
        basinet.attractors(mammalian, fix="E2F=1", cut="Rb:E2F=0")
    claim = {"fix": "E2F=1", "expect": "never", "phenotype": "E2F"}
    replay = basinet.check(mammalian, [claim], cut="Rb:E2F=0").claims[0].replays["parallel"]
    assert main(shlex.split(replay)[1:]) == 0


def test_a_gene_that_a_cut_leaves_holding_its_level_is_not_clamped_as_an_input():
    latch = Network({"A": "A", "B": "A | B"})
    assert basinet.fixpoints(latch, inputs=0, cut="A:B=0").count == 2


def test_a_stored_mutant_cuts_its_arcs():
    cuts, never = (ArcCut("A", "Out", 0),), (ConditionalClamp("A", (0, 0), "S"),)
    mutants = {
        "deaf, fed": RuleMutant(Intervention(S=1), cuts, ()),
        "odd": RuleMutant(Intervention(), (), never),
    }
    network = RELAY.replace(stored=Stored(rule_mutants=mutants))
    assert basinet.fixpoints(network, fix="deaf, fed,Aside=0").count == 2
    with pytest.raises(InputError, match="only at times"):
        basinet.fixpoints(network, fix="odd")


def test_a_cut_changes_the_rates_of_its_target_alone(tmp_path):
    (tmp_path / "m.bnd").write_text(
        "node A { rate_up = 0; rate_down = 0; }\n"
        "node B { rate_up = C ? 0 : (A ? 9 : 1); rate_down = 0; }\n"
        "node C { rate_up = B ? 0 : (A ? 3 : 1); rate_down = 0; }\n"
    )
    (tmp_path / "m.cfg").write_text("A.istate = 1; B.istate = 0; C.istate = 0;\n")
    network = basinet.load(tmp_path / "m.bnd")
    assert basinet.fates(network).genes_on["B"].share == pytest.approx(0.75, abs=0.03)
    assert basinet.fates(network, cut="A:B=0").genes_on["B"].share == pytest.approx(0.25, abs=0.03)


def test_names_may_have_colons():
    network = Network({"A:B": '!"A:B"', "C": '"A:B"', "A": "A"})
    assert basinet.info(network, cut="A:B:C=1").network.cuts == (("A:B", "C", 1),)


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        ("Out:A=0", "there is no arc Out:A.*Its regulators are S"),
        ("A:Out", "A:B=0 makes the rule of B read A as 0"),
        ("A=0", "is not a cut arc"),
        ("A:Out=0..1", "is not a cut arc"),
        ("A:Out=2", "A can be 0 or 1"),
        ("A:out=0", "Did you mean Out"),
        ("A:Out=0,A:Out=1", "two levels"),
    ],
)
def test_a_bad_cut_is_refused(cut, message):
    with pytest.raises(InputError, match=message):
        basinet.attractors(RELAY, cut=cut)


def test_saved_claims_keep_the_clamps_and_cuts_of_their_run(tmp_path):
    relay = Network({"A": "S", "Out": "A & !T"})
    options = {"fix": "S=1", "cut": "T:Out=0"}
    check(relay, expect="always", phenotype="Out", **options).save(table := tmp_path / "c.csv")
    for again in ({}, options):
        assert check(relay, table, require="all", **again).passed
    with pytest.raises(InputError, match="cut already, at another level"):
        check(relay, table, cut="T:Out=1")


def test_critical_arcs_are_under_the_mode_that_was_asked_for():
    switch = Network({"A": "!B & S", "B": "!A"})
    asked = {"fix": "S=1", "expect": "possible", "phenotype": "A"}
    modes = [None, "parallel", "all", "(A)(B)"]
    found = [check(switch, schedule=one, **asked).claims[0] for one in modes]
    assert [one.arcs_mode for one in found] == ["async", *modes[1:]]
    assert all("S:A=0" in one.critical_arcs for one in found)

"""Joint proofs of many claims, against the twin that walks all schedules."""

import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basinet
from basinet.dynamics.diagrams.question import Answer
from basinet.dynamics.verdicts import decider, rounds
from basinet.model.networks import RewiredNetworks

from claim_twin import mutated, outcomes, random_condition
from strategies import multi_valued_networks, networks

KINDS = ("always", "never", "oscillates", "possible")


def only_jointly(patch):
    """Leave every claim to the joint proof, with so little work that a false one ends soon."""
    patch.setattr(decider.Decider, "answers", lambda *_: iter([Answer(None)]))
    patch.setattr(rounds, "LATER_WORK", (0.002,))


@settings(max_examples=40)
@given(networks(2, 3, 3) | multi_valued_networks(2, 3), st.integers(0, 2**32))
def test_what_is_proven_jointly_is_what_the_twin_finds(pair, seed):
    (network, model), rng = pair, random.Random(seed)
    fixes = [{}, {rng.choice(network.genes): 0}]
    asked = [
        (rng.choice(fixes), rng.choice(KINDS), *random_condition(rng, network)) for _ in "abcdef"
    ]
    rows = [("", fix, "", expect, text) for fix, expect, text, _ in asked]
    with pytest.MonkeyPatch.context() as patch:
        only_jointly(patch)
        found = basinet.check(network, rows, verdicts_only=True, jobs=1)
    for claim, (fix, expect, _, condition) in zip(found.claims, asked, strict=True):
        for mode, verdict in claim.verdicts.items():
            if verdict.holds is not None:
                each = outcomes(mutated(model, fix), mode, expect, condition, None)
                assert verdict.holds is all(each)


def test_each_claim_is_proven_under_its_own_clamps_and_cuts(mammalian, monkeypatch):
    only_jointly(monkeypatch)
    monkeypatch.setattr(rounds, "LATER_WORK", (0.05,))
    columns = ("fix", "cut", "expect", "phenotype")
    rows = [
        ("CycD=1", "", "oscillates", "CycB"),
        ("CycD=1", "", "never", "Rb"),
        ("CycD=1", "", "possible", "CycE"),
        ("CycD=1", "CycD:Rb=0", "never", "Rb"),
        ("CycD=1", "CycD:Rb=0", "never", "p27"),
    ]
    table = pd.DataFrame(rows, columns=columns)
    found = basinet.check(mammalian, table, verdicts_only=True).claims
    assert [one.verdicts["parallel"].holds for one in found] == [True, True, False, None, True]
    assert [one.verdicts["all"].holds for one in found] == [True, True, None, None, True]
    assert len(found[2].verdicts["parallel"].counterexample.states) == 7


def test_a_proof_about_one_network_is_not_taken_for_another(monkeypatch):
    only_jointly(monkeypatch)
    model = basinet.Network({"A": "!A", "B": "A", "Out": "A | B"})
    changes = [{"Out": basinet.LogicalRule(text)} for text in ("A | B", "A & B")]
    networks = RewiredNetworks(template=model, model=model, changes=changes, drawn="chain")
    rows = [("", {}, "", "always", "Out"), ("", {}, "", "never", "A & B")]
    found = basinet.check(networks, rows, schedule="parallel", verdicts_only=True).claims
    assert [one.network_counts["parallel"].holds for one in found] == [1, 2]

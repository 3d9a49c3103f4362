"""The tie rule of an ensemble, and the limits of what it calls mandatory."""

from itertools import product

import pytest

import basinet
from basinet import Network, ThresholdRule

import oracles


def mandatory(result):
    return {(edge.regulator, edge.target) for edge in result.edges if edge.mandatory}


def test_the_tie_rule_is_the_models_here_and_in_a_report():
    yeast = basinet.load("fission-yeast")
    result = basinet.ensemble(yeast, size=1000)
    assert (result.options["tie"], mandatory(result)) == ("keep", set())
    assert basinet.report(yeast).parts["ensemble"].to_dict() == result.to_dict()


def test_another_tie_rule_is_named_as_the_cause_of_self_loops():
    result = basinet.ensemble(basinet.load("fission-yeast"), size=5, tie="off")
    assert mandatory(result) == {(gene, gene) for gene in ("Ste9", "Rum1", "Wee1_Mik1", "Cdc25")}
    assert "force them all, so they hold under any updating" in result.page().finding
    assert "another tie rule for Ste9, Rum1, Wee1_Mik1, Cdc25" in result.page().finding


def test_genes_with_no_tie_rule_take_the_commonest_or_off():
    mixed = Network({"A": ThresholdRule({"B": 1}, 0, "keep"), "B": "A"})
    assert basinet.ensemble(mixed, size=1).to_dict()["ties"] == {"A": "keep", "B": "keep"}
    assert basinet.ensemble(Network({"A": "B", "B": "A"}), size=1).options["tie"] == "off"


@pytest.mark.parametrize("method", ["uniform", "bees"])
def test_each_gene_of_a_mixed_model_has_its_own_tie_rule(method):
    rules = {
        "A": ThresholdRule({}, 0, "keep"),
        "B": ThresholdRule({"B": 1}, 0, "off"),
        "C": ThresholdRule({"A": -1}, 0, "on"),
    }
    result = basinet.ensemble(Network(rules), size=10, method=method)
    assert ("B", "B") in mandatory(result)
    assert ("A", "A") not in mandatory(result)
    assert (result.size, result.membership.in_class) == (10, True)
    for network in result.networks():
        assert [rule.tie for rule in network.rules.values()] == ["keep", "off", "on"]
        found = [one.states for one in basinet.attractors(network).attractors]
        assert found == [("001",), ("011",), ("100",), ("110",)]


def test_rows_are_counted_under_each_genes_tie_rule():
    ties = {"A": "keep", "B": "on"}
    model = Network({"A": ThresholdRule({}, 0, "keep"), "B": ThresholdRule({"A": -1}, 0, "on")})
    result = basinet.ensemble(model, size=1, max_weight=1, max_threshold=1)
    for gene, tie in ties.items():
        rules = (
            oracles.threshold_rule(gene, {"A": a, "B": b}, threshold, tie)
            for a, b, threshold in product((-1, 0, 1), repeat=3)
        )
        fixed = [{"A": 0, "B": 1}, {"A": 1, "B": 0}]
        fitting = sum(all(rule(state) == state[gene] for state in fixed) for rule in rules)
        assert result.row_counts[gene] == fitting


@pytest.mark.slow
def test_the_mammalian_edges_are_claimed_for_one_schedule_and_class(mammalian):
    result = basinet.ensemble(mammalian, size=20)
    fields = result.to_dict()
    assert fields["model"] == {"in_class": False, "genes_outside": ["CycA"], "has_targets": True}
    assert {edge["by_fixed_points"] for edge in fields["edges"]} == {False}
    figures = [result.plot(name) for name in ("edges", "matrix")]
    captions = [
        " ".join(text.get_text() for text in figure.findobj(lambda part: hasattr(part, "get_text")))
        for figure in figures
    ]
    for text in (str(result), str(basinet.report(mammalian)), *captions):
        words = " ".join(text.split())
        assert "Under parallel updating, every threshold network" in words
        assert "at most 5 regulators a gene" in words
        assert "The fixed points alone force none" in words
        assert "The model itself is not in this class" in words
    assert not mandatory(basinet.ensemble(mammalian, size=20, schedule="sequential"))


def test_edges_that_hold_under_any_updating_are_named_apart():
    result = basinet.ensemble(Network({"A": "A", "B": "A & !B", "C": "C"}), size=5)
    assert ("B", "B") in mandatory(result)
    assert "force 1 of them under any updating: C on C." in result.page().finding


def test_a_model_without_the_listed_attractors_is_outside_the_class():
    model = Network({"A": "B", "B": "A"})
    assert basinet.ensemble(model, attractors=["00", "11"]).membership.in_class is False
    assert basinet.ensemble(model, attractors=["00", "11"], allow_extra=True).membership.in_class

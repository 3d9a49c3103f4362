import pytest

import basinet
from basinet.model.outputs import find_outputs, output_phenotypes


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"In": None, "A": "In", "B": "A", "C": "A | C"}, (["B", "C"], "ends")),
        ({"In": None, "A": "In & B & C", "B": "A", "C": "A & In"}, (["C", "B", "A"], "stand-ins")),
        ({"In": None}, ([], "stand-ins")),
    ],
)
def test_outputs_of_a_file_that_names_none(rules, expected):
    assert find_outputs(basinet.Network(rules)) == expected


def test_an_output_has_a_phenotype_for_each_level():
    network = basinet.Network({"A": "!A", "Out": {1: "A", 2: "A & Out"}})
    assert list(output_phenotypes(network)) == ["Out>=1", "Out>=2"]


def test_every_analysis_reads_a_maboss_model_by_what_is_not_internal(tmp_path):
    (tmp_path / "m.bnd").write_text("Node A {logic = A;} Node B {logic = A;} Node C {logic = B;}")
    (tmp_path / "m.cfg").write_text("A.is_internal = 1; C.is_internal = 1;")
    network = basinet.load(tmp_path / "m.bnd")
    assert list(basinet.fates(network, runs=10).phenotypes) == ["B"]
    assert list(basinet.screen(network).phenotypes) == ["B"]
    assert list(basinet.attractors(network).phenotypes) == ["B"]
    claims = basinet.check(network, verdicts_only=True).claims
    assert {claim.phenotype for claim in claims} - {None, ""} == {"B=1"}

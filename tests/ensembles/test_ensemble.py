import json

import pandas as pd
import pytest

import basinet
from basinet import InputError, Network, TooLargeError
from basinet.cli.main import main
from basinet.wiring.ensemble import mandatory_edges

import oracles

MANDATORY = {
    ("CycA", "E2F"),
    ("Cdc20", "CycA"),
    ("CycA", "Cdh1"),
    ("Cdc20", "Cdh1"),
    ("Cdc20", "CycB"),
}
ROWS = [8225966, 9426024, 803034, 1124017, 309547, 9426024, 3125597, 200743, 1282095, 610743]


def twin_attractors(network):
    rules = {
        gene: oracles.threshold_rule(
            gene, {g: int(w) for g, w in rule.weights}, float(rule.threshold), rule.tie
        )
        for gene, rule in network.rules.items()
    }
    return list(
        oracles.basins(oracles.step_map(oracles.Model(network.genes, rules, {}), [network.genes]))
    )


def states_of(network, **options):
    return [attractor.states for attractor in basinet.attractors(network, **options).attractors]


def proven(result):
    return {(edge.regulator, edge.target) for edge in result.edges if edge.mandatory}


def test_the_known_answers_for_the_mammalian_cell_cycle(mammalian):
    result = basinet.ensemble(mammalian, size=20_000, sparsest=True)
    assert list(result.row_counts.values()) == ROWS
    assert proven(result) == MANDATORY
    assert {edge.forced_by for edge in result.edges} == {None, "transitions"}
    assert all(edge.mandatory is not None for edge in result.edges)
    assert result.acceptance.share == pytest.approx(0.134, abs=0.004)
    assert result.edge("E2F", "CycE").frequency == pytest.approx(0.94, abs=0.01)
    assert result.edge("E2F", "CycE").baseline == pytest.approx(0.49, abs=0.005)
    assert (result.sparsest.edges, result.sparsest.proven) == (16, True)
    assert twin_attractors(result.sparsest_network()) == states_of(mammalian)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("mammalian", {}),
        ("mammalian", {"method": "bees"}),
        ("mammalian", {"max_regulators": 10, "max_weight": 2}),
        ("fission-yeast", {}),
        ("arabidopsis", {}),
    ],
)
@pytest.mark.slow
def test_every_network_has_exactly_the_attractors(model, options):
    network = basinet.load(model)
    result = basinet.ensemble(network, size=6, **options)
    assert [twin_attractors(one) for one in result.networks()] == [states_of(network)] * 6


def test_an_edge_in_every_sample_is_not_mandatory_without_a_proof(mammalian, monkeypatch):
    assert proven(basinet.ensemble(mammalian, size=1)) == MANDATORY
    monkeypatch.setattr(mandatory_edges, "_ROW_WORK", 0)
    monkeypatch.setattr(mandatory_edges, "_WORK_IN_ALL", 0)
    result = basinet.ensemble(mammalian, size=50)
    assert result.edge("Cdc20", "CycB").frequency == 1
    assert result.edge("Cdc20", "CycB").mandatory is None
    assert "no proof covers" in str(result)


@pytest.mark.slow
def test_the_bees_report_their_runs(mammalian):
    result = basinet.ensemble(mammalian, size=4, method="bees")
    bees = result.to_dict()["bees"]
    assert (bees["runs"] - bees["failures"], proven(result)) == (4, MANDATORY)
    for run in bees["history"]:
        iterations, fitness = zip(*run["fitness"], strict=True)
        assert (list(iterations), list(fitness)) == (sorted(iterations), sorted(fitness)[::-1])
        assert (fitness[-1] == 0) == run["solved"]


def test_bees_that_keep_failing_stop(mammalian):
    result = basinet.ensemble(mammalian, method="bees", maxi=2, patience=3)
    assert (result.certainty, result.bees.runs, result.size) == ("partial", 3, 0)
    assert str(result).startswith("Partial: the search gave up")
    assert result.exists


@pytest.mark.parametrize("options", [{"size": 3000}, {"size": 3, "method": "bees"}])
@pytest.mark.slow
def test_results_depend_on_the_seed_alone(mammalian, options):
    one, two = (basinet.ensemble(mammalian, jobs=jobs, **options) for jobs in (1, 2))
    assert one.to_dict() == two.to_dict()
    assert one.found[0] != basinet.ensemble(mammalian, seed=1, **options).found[0]


def test_time_running_out_keeps_what_was_found(mammalian):
    basinet.ensemble(mammalian, size=1)
    result = basinet.ensemble(mammalian, size=5_000_000, timeout=1)
    assert result.certainty == "partial"
    assert 0 < result.size < 5_000_000
    assert proven(result) == MANDATORY
    assert twin_attractors(next(result.networks())) == states_of(mammalian)
    nothing = basinet.ensemble(mammalian, timeout=1e-9)
    assert (nothing.exists, nothing.to_dict()["networks"]) == (None, [])
    assert str(nothing).startswith("Partial")


def test_a_gene_with_no_row_is_named_with_its_states():
    parity = Network({"a": None, "b": None, "x": "a ^ b ^ x"})
    result = basinet.ensemble(parity)
    assert (result.exists, result.certainty, list(result.conflicts)) == (False, "exact", ["x"])
    assert len(result.conflicts["x"].steps) == 4
    assert result.conflicts["x"].beyond_any_bounds
    assert basinet.ensemble(parity, keep="x").size == 100
    narrow = basinet.ensemble(basinet.load("mammalian"), max_regulators=1)
    assert not any(conflict.beyond_any_bounds for conflict in narrow.conflicts.values())
    assert "wider bounds" in str(narrow)


def test_a_kept_rule_that_contradicts_the_listed_states():
    result = basinet.ensemble(Network({"a": "b", "b": "a"}), attractors=["10"], keep="a")
    assert result.conflicts["a"].steps == (("10", "10"),)


@pytest.mark.parametrize(
    "content",
    [
        "attractor,A,B,C\nrest,0,0,0\ncycle,1,0,1\ncycle,0,1,1\n",
        "Phenotypes\n\nAttractor;step;C;A;B\nx;1;1;0;1\nx;3;1;0;1\nx;2;1;1;0\ny;1;off;FALSE;0\n",
        "attractor,A,B,C,Remarks\nrest,0.0,0,0,ok\nCycle,1,0,1,\ncycle.,0,1,1E+00,ok\n",
        "# states\n000\n101 011\n",
        "length,states,attractor_count,schedule,fix,genes\n"
        '1,[000],2,parallel,,"C,B,A"\n2,[110 101],2,parallel,,"C,B,A"\n',
        '{"genes": ["C","B","A"], "attractors": [{"states": ["000"]}, {"states": ["101","110"]}]}',
    ],
)
def test_attractors_from_a_file(write, content):
    model = Network({"A": "B", "B": "A", "C": "C"})
    result = basinet.ensemble(model, attractors=write("states.csv", content), size=3)
    assert [twin_attractors(one) for one in result.networks()] == [[("000",), ("011", "101")]] * 3


def test_saved_attractors_bring_their_schedule_and_clamps(mammalian, tmp_path):
    options = {"schedule": "(*)(CycE)", "fix": "CycD=1"}
    basinet.attractors(mammalian, **options).save(tmp_path / "a.json")
    from_file = basinet.ensemble(mammalian, attractors=tmp_path / "a.json")
    assert from_file.edges == basinet.ensemble(mammalian, **options).edges


def test_a_kept_input_needs_a_target_for_each_value(mammalian):
    result = basinet.ensemble(mammalian, attractors=["0100010100"], keep="CycD")
    assert (result.exists, list(result.conflicts)) == (False, ["CycD"])
    assert "--fix" in str(result)


def test_phenotypes_need_no_model(write):
    frame = pd.DataFrame({"A": [1, 0], "B": [0, 1], "C": [1, 1]}, index=["stem", "neuron"])
    by_rows = write("genes.csv", "gene,stem,neuron\nA,1,0\nB,0,1\nC,1,1\n")
    from_r = write("r.csv", '"","Attr1","Attr2"\n"A",1,0\n"B",0,1\n"C",1,1\n')
    for source in (frame, by_rows, from_r):
        result = basinet.ensemble(attractors=source, size=2)
        assert result.genes == ("A", "B", "C")
        assert twin_attractors(next(result.networks())) == [("011",), ("101",)]
        assert all(edge.written is None for edge in result.edges)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("A,B\n1,\n", "line 2: B is '', but must be 0 or 1"),
        ("gene,a,a,\x1b\nC,1,1,0\n", r"a, \\x1b could be"),
        ("A,A\n1,0\n", "A is listed twice"),
        ("phenotype,A,B\nx,1,0\nx,0,1\n", "could be fixed points or cycles"),
        ("step,A,B\n1,1,0\n2,0,1\n", "could be fixed points or cycles"),
        ("attractor,A,B\nx,1,0\ny,1,0\ny,0,1\n", "the state 10 in two places"),
        ("name,cycle,A,B\nosc,a,1,0\nrest,,0,0\n", "line 3: this row does not name its attractor"),
        ("Per,Tim,Cycle\n0,0,1\n1,1,1\n", "Cycle could be a gene or a label"),
        ("10\n01\n", "does not name the genes"),
        ('{"genes": ["A"]}', "is not what"),
    ],
)
def test_unclear_files_of_states_are_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        basinet.ensemble(attractors=write("states.csv", content))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "at least 1"),
        ({"method": "bee"}, "Did you mean bees"),
        ({"keep": "cycd"}, "Did you mean CycD"),
        ({"ns": 3}, "belongs to the bees algorithm"),
        ({"method": "bees", "ns": 3}, "but ns gives 3"),
        ({"max_weight": 0}, "at least 1"),
        ({"max_weight": 50}, "the limit is 126"),
        ({"attractors": ["0100010100"], "fix": "CycD=1"}, "CycD is clamped to 1"),
        ({"attractors": ["01"]}, "is not a state"),
    ],
)
def test_bad_options_are_refused(mammalian, options, message):
    with pytest.raises((InputError, TooLargeError), match=message):
        basinet.ensemble(mammalian, **options)


def test_the_folder_holds_models_with_the_attractors(mammalian, tmp_path, capsys):
    folder, schedule = tmp_path / "networks", "(*)(CycE)"
    arguments = ["mammalian", "-n", "3", "--keep", "CycA", "--fix", "CycD=1", "--sparsest"]
    assert (
        main(["ensemble", *arguments, "--schedule", schedule, "--networks", str(folder), "--json"])
        == 0
    )
    fields = json.loads(capsys.readouterr().out)
    assert fields["networks"][0]["weights"][mammalian.genes.index("CycA")] is None
    assert len(list(folder.iterdir())) == 4
    for file in folder.iterdir():
        found = states_of(basinet.load(file), schedule=schedule)
        assert found == states_of(mammalian, schedule=schedule, fix="CycD=1")


@pytest.mark.parametrize("options", [{"sparsest": True, "keep": "CycA"}, {"method": "bees"}])
def test_every_json_field_is_an_attribute(mammalian, options):
    result = basinet.ensemble(mammalian, size=2, **options)
    assert [name for name in result.to_dict() if not hasattr(result, name)] == []


def test_the_networks_are_a_sequence(mammalian):
    result = basinet.ensemble(mammalian, size=5, fix="CycD=1", keep="CycA")
    listed = list(result.networks())
    assert (len(result.found), result.found[-1], list(result.found[1:3])) == (
        5,
        listed[4],
        listed[1:3],
    )
    assert (listed[0].genes, listed[0].rules["CycA"]) == (mammalian.genes, mammalian.rules["CycA"])
    with pytest.raises(IndexError):
        result.found[5]

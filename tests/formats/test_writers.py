"""Each writer, read back by basinet and by the tool that it is for."""

import json
import random
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path
from xml.etree import ElementTree

import biodivine_aeon
import libsbml
import networkx as nx
import pygraphviz
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basinet
from basinet import InputError, Network
from basinet.cli.main import main

import oracles
from strategies import networks, random_network

AWKWARD = [
    *(
        "NF-kB",
        "NF_kB",
        "NF kB",
        "TNFα",
        "TNFalpha",
        "4EBP1",
        "Erk1/2",
        "Ca2+",
        "a+b",
        "a",
        "b",
        "A",
    ),
    *("1", "0.5", "true", "not", "all", "maj", "if", "NA", "T", "pi", "time", "_x", "日本", "cell"),
    *(
        "target",
        "threshold",
        "Tie",
        "rule",
        "note",
        "Total",
        "theta",
        "targets",
        "factors",
        "model",
    ),
    *(
        "#1",
        "-x",
        "@SUM",
        "'q",
        'say "hi"',
        "<b>&amp;",
        "back\\",
        "a;b",
        "x|y",
        "[red]",
        "%1",
        "a[1]",
    ),
]
awkward_names = st.permutations(AWKWARD)


def awkward(network, names):
    return network.renamed(dict(zip(network.genes, names, strict=False)))


def attractors(network):
    return [attractor.states for attractor in basinet.attractors(network).attractors]


@pytest.mark.parametrize("suffix", [".bnet", ".sbml", ".aeon", ".csv"])
@given(networks(5, 3, 1), awkward_names)
def test_a_round_trip_keeps_the_transition_table(suffix, pair, names):
    network, model = awkward(pair[0], names), pair[1]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        renamed = basinet.convert(network, Path(folder) / f"m{suffix}").renamed
        back = basinet.load(Path(folder) / f"m{suffix}")
    assert back.genes == tuple(renamed.get(gene, gene) for gene in network.genes)
    assert not (suffix == ".sbml" and renamed)
    for state, following in oracles.step_map(model, [model.free]).items():
        assert (
            basinet.simulate(back, start=state, substeps=True, steps=1).substeps[0][0] == following
        )


def samples():
    for seed in range(12):
        yield awkward(random_network(seed, 6)[0], random.Random(seed).sample(AWKWARD, 8))
    yield Network(dict.fromkeys(AWKWARD[:3]) | dict.fromkeys(AWKWARD[3:], "NF-kB"))
    yield basinet.load("mammalian-threshold")


def test_libsbml_finds_no_error(tmp_path):
    for network in samples():
        basinet.convert(network, tmp_path / "m.sbml")
        document = libsbml.readSBMLFromFile(str(tmp_path / "m.sbml"))
        document.checkConsistency()
        problems = map(document.getError, range(document.getNumErrors()))
        assert [p.getMessage() for p in problems if p.isError() or p.isFatal()] == []


@pytest.mark.parametrize("suffix", [".aeon", ".sbml", ".bnet"])
def test_aeon_reads_the_same_fixed_points(tmp_path, suffix):
    for network in samples():
        basinet.convert(network, path := tmp_path / f"m{suffix}")
        theirs = biodivine_aeon.BooleanNetwork.from_file(str(path))
        if suffix != ".aeon":  # AEON takes every regulator that is written to have an effect.
            theirs = theirs.infer_valid_graph()
        fixed = biodivine_aeon.FixedPoints.symbolic(biodivine_aeon.AsynchronousGraph(theirs))
        assert fixed.cardinality() == sum(len(states) == 1 for states in attractors(network))


BOOLNET = """
suppressMessages(library(BoolNet))
for (file in commandArgs(trailingOnly = TRUE)) {
  net <- if (endsWith(file, ".sbml")) loadSBML(file) else loadNetwork(file)
  for (start in readLines(paste0(file, ".states")))
    cat(stateTransition(net, as.integer(strsplit(start, "")[[1]])), "\\n", sep = "")
}
"""


@pytest.mark.parametrize("suffix", [".bnet", ".sbml"])
@pytest.mark.slow
def test_boolnet_reads_the_same_steps(tmp_path, suffix):
    needed = "library(BoolNet)" + "; library(XML)" * (suffix == ".sbml")
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", needed], capture_output=True).returncode
    ):
        pytest.skip("needs R with BoolNet")
    files, expected, rng = [], [], random.Random(0)
    plain = (random_network(seed, 6)[0] for seed in range(12))  # From SBML, it takes any name.
    for number, network in enumerate(samples() if suffix == ".bnet" else plain):
        basinet.convert(network, file := tmp_path / f"m{number}{suffix}")
        starts = ["".join(rng.choice("01") for _ in network.genes) for _ in range(10)]
        runs = [basinet.simulate(network, start=start, substeps=True) for start in starts]
        Path(f"{file}.states").write_text("".join(run.states[0] + "\n" for run in runs))
        files, expected = [*files, file], expected + [run.substeps[0][0] for run in runs]
    (tmp_path / "read.R").write_text(BOOLNET)
    assert (
        subprocess.check_output(["Rscript", tmp_path / "read.R", *files], text=True).split()
        == expected
    )


def test_graphs_have_the_written_arcs_and_their_names(tmp_path):
    for network in samples():
        arcs = {arc[:3] for arc in network.with_clamps_as_rules().arcs() if arc.written}
        basinet.convert(network, tmp_path / "m.graphml")
        graph = nx.read_graphml(tmp_path / "m.graphml")
        assert (tuple(graph), set(graph.edges(data="sign"))) == (network.genes, arcs)
        basinet.convert(network, tmp_path / "m.dot")
        drawn = pygraphviz.AGraph(tmp_path / "m.dot")
        svg = ElementTree.fromstring(drawn.draw(format="svg", prog="dot"))
        assert sorted(text.text for text in svg.iterfind(".//{*}text")) == sorted(network.genes)
        names = dict(zip(drawn.nodes(), network.genes, strict=True))
        assert {(names[e[0]], names[e[1]], int(e.attr["sign"])) for e in drawn.edges()} == arcs


def test_the_command_says_what_it_renamed_and_never_replaces_its_input(write, capsys):
    model = write("m.bnet", "TNFα, NF-kB\nNF-kB, !NF_kB\nNF_kB, 1\n")
    assert main(["convert", str(model), str(model.with_suffix(".aeon")), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["renamed"] == {
        "TNFα": "TNFalpha",
        "NF-kB": "NF_kB_2",
    }
    with pytest.raises(InputError, match="a file that was read"):
        basinet.convert(basinet.load(model), model)
    with pytest.raises(InputError, match=r"must end in \.bnet"):
        basinet.convert(basinet.load(model), model.with_suffix(".ginml"))


def test_a_failed_conversion_leaves_the_old_file(write):
    old, wide = write("m.bnet", "a, b\n"), f"maj({','.join(f'g{i}' for i in range(25))})"
    with pytest.raises(basinet.TooLargeError, match="25 regulators"):
        basinet.convert(Network({"x": wide}), old)
    assert [(path, path.read_text()) for path in old.parent.iterdir()] == [(old, "a, b\n")]


@given(networks(4, 3), networks(4, 3))
def test_against_finds_a_differing_state_exactly_when_there_is_one(one, other):
    (network, model), genes = one, one[0].genes
    rules = {gene: network.rules.get(gene) for gene in genes}
    twins = dict(model.rules)
    if set(other[0].rule_of("g0").regulators) <= set(genes) and "g0" not in other[0].fixed:
        rules["g0"] = other[0].rule_of("g0")
        twins["g0"] = lambda values: other[1].rules["g0"](dict.fromkeys(other[1].genes, 0) | values)
    maps = [
        oracles.step_map(m, [m.free]) for m in (model, oracles.Model(genes, twins, model.fixed))
    ]
    found = basinet.info(network, against=Network(rules)).against
    assert found.same == (maps[0] == maps[1])
    if not found.same:
        assert found.successors == (maps[0][found.state], maps[1][found.state])
        assert found.successors[0] != found.successors[1]


def test_against_names_genes_that_only_one_model_has():
    result = basinet.info(Network({"v_A": "b", "c": "1"}), against=Network({"a": "b & d"}))
    assert (result.against.only_here, result.against.only_there) == (("c",), ("d",))
    assert (result.against.respelled, result.against.differing) == ({"a": "v_A"}, ("v_A",))
    assert "different dynamics" in str(result)

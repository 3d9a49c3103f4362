import random
from itertools import product

import pytest

import basinet
from basinet import InputError, Network
from basinet.formats.load import load_each
from basinet.model.rules.algebra import Bits
from basinet.options import MODEL_READING

from support import reference

pytestmark = pytest.mark.filterwarnings("ignore::basinet.ModelWarning")

MEANT = Network({"Kin": "Lig & !Pase", "Pase": "Kin"})
CNET = (
    ".v 3\n# 1 = Kin\n.l 2 Pase\n# 2 = P\n# 3 = Lig\n.n 1 2 3 2\n10 1\n.n 2 1 1\n1 1\n.n 3 1 3\n1 1"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.txt", "Kin = Lig AND NOT Pase\r\n# a comment\r\nPase = (Kin)"),
        ("m.txt", "Kin\t=\tLig AND NOT Pase\nPase\t=\tKin"),
        ("m.txt", "Gene\tRule\nKin\t( Lig and not Pase )\nPase\t( Kin )\n"),
        ("m.txt", "Kin\tLig and not Pase\nPase\tKin\n"),
        ("m.tsv", "Gene\tRule\nKin\tLig and not Pase\nPase\tKin\n"),
        ("m.csv", "targets,factors\nKin,all(Lig, !Pase)\nPase,Kin # feedback\n"),
        ("m.csv", '"","targets","factors"\n"1","Kin","Lig & !Pase"\n"2","Pase","Kin"\n'),
        ("m.csv", "My model;;\n;;\nTargets;Factors;Notes\nKin;Lig & !Pase;see, too\nPase;Kin;\n"),
        ("m.csv", "targets,factors,probabilities\nKin,Lig & !Pase,1\nPase,Kin,1\n"),
        ("m.csv", "Kin, Lig & !Pase\nPase, Kin\n"),
        ("m.tsv", "Rule\tGene\nLig & !Pase\tKin\nKin\tPase\n"),
        ("RULES", "targets, factors\nKin, Lig & !Pase\nPase, Kin\n"),
        ("m.rules", "Kin* = Lig and not Pase\nPase* = Kin\n"),
        ("m.dat", "node Kin { logic = Lig & !Pase; }\nnode Pase { logic = Kin; }\nnode Lig {}"),
        ("m.cnet", CNET),
        ("m.txt", CNET + "\n.e end of file\n"),
    ],
)
def test_one_model_in_every_form(write, name, content):
    assert basinet.info(MEANT, against=write(name, content)).against.same


@pytest.mark.parametrize(
    ("name", "content", "format", "rule"),
    [
        ("m.txt", "A = True\nB = 0\n", "cellcollective", "True"),
        ("m.txt", "A\tB\nB\tA\n", "boolode", "B"),
        ("m.dat", "A, B\nB, A\n", "bnet", "B"),
    ],
)
def test_ambiguous_content_needs_the_format(write, name, content, format, rule):
    with pytest.raises(InputError, match=f"`format` .?{format}"):
        basinet.load(path := write(name, content))
    network = basinet.load(path, format=format)
    assert str(network.rules["A"]) == rule
    assert network.origin == (name, "--format", format)


def test_the_format_overrides_the_extension(write):
    network = basinet.load(write("m.csv", "A\t1\tB\n"), format="sif", rule="or")
    assert str(network.rules["B"]) == "A"
    with pytest.raises(InputError, match="`format` cannot be 'bent'"):
        basinet.load("mammalian", format="bent")


def test_of_two_models_the_format_serves_the_one_that_needs_it(write):
    paths = write("m.aeon", "B -> A\n$A: B"), write("m.dat", "A, B")
    first, second = load_each(paths, **dict.fromkeys(MODEL_READING) | {"format": "bnet"})
    assert first == second


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.txt", "A = B\nB = C = 1\n", "line 2: expected 'gene = rule'"),
        ("m.txt", "A = B\nB = Random\n", "line 2: expected 'gene = rule'"),
        ("m.txt", "A = B\nA = NOT B\n", "lines 1 and 2"),
        ("m.txt", "A' = NOT A\n", "or a next value"),
        ("m.txt", "Gene\tRule\nA\t\n", "line 2"),
        ("m.csv", "targets,factors\n2-Sep,A\n", "is a date"),
        ("m.csv", "targets,factors,probabilities\nA,B,0.5\n", "probabilistic"),
        ("m.csv", "targets,factors,note\nA,maj(B,C,D),x\n", "more cells"),
        ("m.cnet", ".v 2\n.n 1 0\n", "no table for node 2"),
        ("m.cnet", ".v 1\n.n 1 1 2\n", "line 2: there is no node 2"),
        ("m.cnet", ".v 1\n.n 1 2 1\n", "2 regulators are announced"),
        ("m.cnet", ".v 1\n.n 1 0\n.n 1 0\n", "lines 2 and 3"),
        ("m.cnet", ".v 1\n.n 1 1 1\n11 1\n", "line 3: expected 1 of"),
        ("m.cnet", ".v 1\n.n 1 1 1\n- 1\n1 0\n", "both 0 and 1"),
        ("m.cnet", ".v 1\n.n 1 1 1\n1 0\n", "only states that give 0"),
        ("m.cnet", ".v 2\n.l 1 A\n.l 2 A\n.n 1 0\n.n 2 0", "two nodes are called A"),
        ("m.cnet", ".v 999999999\n", "1 to 100,000 nodes"),
        ("m.cnet", ".v 1\n.n 1 0\n" + "1\n" * 16_385, "limit of 16,384 rows"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals(write, name, content, message):
    with pytest.raises(InputError, match=message):
        basinet.load(write(name, content))


def test_random_truth_tables(write):
    rng = random.Random(0)
    for _ in range(40):
        order = rng.sample([1, 2, 3], rng.randint(0, 3))
        table = {"".join(row): rng.randint(0, 1) for row in product("01", repeat=len(order))}
        rows = "".join(f"{row} {value}\n" for row, value in table.items())
        head = f".v 3\n.n 2 0\n.n 3 0\n.n 1 {len(order)} {' '.join(map(str, order))}\n"
        rule = basinet.load(write("m.cnet", head + rows)).rules["x1"]
        for row, value in table.items():
            state = {f"x{number}": int(bit) for number, bit in zip(order, row, strict=True)}
            assert rule.evaluate(Bits(), state, 0) == value


def test_starting_values_of_booleannet_are_a_stored_start(write):
    text = "A = B = True\nC = Random\nB = False\nIdle = True\nA* = B\nB* = C\n"
    network = basinet.load(write("m.txt", text))
    assert network.stored.starts == {"initial": {"A": (1,), "B": (0,), "C": (0, 1)}}


def test_published_files(mammalian):
    folder = reference("data/rules")
    networks = {file.name: basinet.load(file) for file in folder.iterdir()}
    assert basinet.info(mammalian, against=networks["mammalian.cnet"]).against.same
    for name, count in {"thelper.cnet": 3, "thaliana.cnet.txt": 10}.items():  # As the files say.
        assert list(basinet.attractors(networks[name]).found.cycles.lengths()) == [1] * count

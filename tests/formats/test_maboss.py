import random
from itertools import product

import pytest

import basinet
from basinet import InputError, ModelWarning, Network
from basinet.formats.models.maboss_syntax import Words, formula_text
from basinet.model.rates import value_of
from basinet.model.rules.algebra import Bits

from support import reference

NODES = """
/* A switch
   with a stress */
Node Kin { logic = Lig AND NOT Pase; rate_up = @logic ? $fast : 0; rate_down = @logic ? 0 : 1/4; }
node Pase { description = "off; slowly"; logic = Kin; rate_down = Lig ? 0 : @slow; slow = !Kin; }
node Lig {}  // an input
"""
CONFIG = """
$half = 5; $fast = 2 * $half;
[Kin, Pase].istate = 1 [0, 0], 3 [1, 0];
Lig.istate = TRUE; Pase.is_internal = 1; Kin.refstate = 0;
max_time = 12.5; discrete_time = 0;
"""


@pytest.fixture
def maboss(write):
    def read(nodes, config=""):
        write("m.cfg", config)
        return basinet.load(write("m.bnd", nodes))

    return read


def states_of(genes):
    return (dict(zip(genes, bits, strict=True)) for bits in product((0, 1), repeat=len(genes)))


def following(network, gene, state):
    return network.rule_of(gene).evaluate(Bits(), state, state[gene])


def test_rates_and_not_logic_give_the_rules(maboss):
    meant = Network({"Kin": "Lig & !Pase", "Pase": "Kin | Pase & Lig", "Lig": None})
    network = maboss(NODES, CONFIG)
    assert basinet.info(network, against=meant).against.same
    assert network.inputs == ("Lig",)
    assert str(network.rules["Kin"]) == "Lig & !Pase"


def test_what_is_stored(maboss):
    network = maboss(NODES, CONFIG)
    rates = network.stored.rates
    assert rates.of("Kin", {"Kin": 0, "Pase": 0, "Lig": 1}) == 10
    assert rates.of("Kin", {"Kin": 1, "Pase": 1, "Lig": 1}) == 0.25
    assert rates.start == ((("Kin", "Pase"), {(0, 0): 0.25, (1, 0): 0.75}), (("Lig",), {(1,): 1}))
    assert (rates.max_time, rates.internal, rates.references) == (12.5, ("Pase",), {"Kin": 0})
    assert not network.stored.starts  # No set of states stands for these weights.
    assert [path.name for path in network.sources] == ["m.bnd", "m.cfg"]
    text = " ".join(str(basinet.info(network)).split())
    for words in ("the rates", "jointly for [Kin, Pase]", "max_time 12.5", "internal nodes (Pase)"):
        assert words in text


def test_a_plain_distribution_is_a_stored_start(maboss):
    network = maboss("node A{} node B{} node C{}", "A.istate = 1; [B].istate = .5[0], .5[1];")
    assert network.stored.starts == {"initial": {"A": (1,)}}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 | 1 ^ 1", 0),
        ("1 or 0 and 0", 1),
        ("!0 * 3", 3),
        ("8 - 2 - 1", 5),
        ("8 / -2 / 2", -2),
        ("2 - -1 * 3", 5),
        ("1 + 1 == 2 && 1 < 2", 1),
        ("0 ? 1 : 0 ? 2 : 3", 3),
        ("1 ? 0 ? 4 : 5 : 6", 5),
        ("0 ? 1 / 0 : 1e+2", 100),
        ("log(8, 2) + log(exp(1)) + exp(3, 2)", 12),
    ],
)
def test_arithmetic_is_that_of_maboss(text, value):
    formula = Words(text, "").formula()
    assert value_of(formula, {}) == pytest.approx(value)
    assert Words(formula_text(formula), "").formula() == formula


def random_rate(choose, depth):
    """The same formula for MaBoSS and for Python."""
    if not depth:
        return (choose(["A", "B", "C", "A", "B", "0", "2", "0.5"]),) * 2
    (a, x), (b, y), (c, z) = (random_rate(choose, choose(range(depth))) for _ in range(3))
    return choose(
        [
            *((f"({a} {sign} {b})", f"({x} {sign} {y})") for sign in ("+", "*", ">", "==")),
            (f"({a} AND !{b})", f"bool({x} and not {y})"),
            (f"({a} || {b})", f"bool({x} or {y})"),
            (f"({a} XOR {b})", f"(bool({x}) != bool({y}))"),
            (f"({a} ? {b} : {c})", f"({y} if {x} else {z})"),
        ]
    )


@pytest.mark.parametrize("tabulated", [0, 12])
def test_random_rates_against_every_state(maboss, monkeypatch, tabulated):
    monkeypatch.setattr("basinet.formats.models.rate_logic._MOST_TABULATED", tabulated)
    choose, seen = random.Random(tabulated).choice, set()
    for _ in range(120):
        (up, rises), (down, falls), (logic, _) = (random_rate(choose, 3) for _ in range(3))
        node = f"node A {{ logic = {logic}; rate_up = {up}; rate_down = {down}; }}"
        network = maboss(node + "node B {} node C {}")
        two_way = False
        for state in states_of("ABC"):
            rate = eval(falls if state["A"] else rises, dict(state))
            assert network.stored.rates.of("A", state) == rate
            assert following(network, "A", state) == state["A"] ^ (rate > 0)
            both_ways = eval(rises, state | {"A": 0}) and eval(falls, state | {"A": 1})
            two_way |= bool(both_ways and eval(rises, dict(state)) and eval(falls, dict(state)))
        assert network.stored.rates.two_way == (("A",) if two_way else ())
        seen.add(two_way)
    assert seen == {False, True}


def test_wide_rates_are_not_listed(maboss):
    genes = [f"G{at}" for at in range(40)]
    total = " + ".join(f"{1.1**at} * {gene}" for at, gene in enumerate(genes))
    nodes = f"node A {{ sum = {total}; rate_up = @sum; rate_down = @sum ? 0 : 1; }}"
    inputs = "".join(f"node {gene} {{}}" for gene in genes)
    meant = Network({"A": " | ".join(genes)})
    assert basinet.info(maboss(nodes + inputs), against=meant).against.same
    with pytest.raises(InputError, match="too intricate"):
        maboss(nodes.replace("@sum ?", "@sum > 30 ?") + inputs)


def test_deep_brackets(maboss):
    network = maboss(f"node A {{ logic = {'!(' * 3001}A{')' * 3001}; }}")
    assert following(network, "A", {"A": 0}) == 1


def test_a_gene_that_moves_both_ways_is_described_but_not_analysed(maboss, tmp_path):
    network = maboss("node Noisy { rate_up = 1; rate_down = Out; } node Out { logic = !Out; }")
    assert network.stored.rates.two_way == ("Noisy",)
    assert "Noisy can both rise and fall" in str(basinet.info(network))
    for analysis in (
        basinet.attractors,
        basinet.census,
        basinet.screen,
        basinet.report,
        lambda model: basinet.info(model, against=model),
        lambda model: basinet.convert(model, tmp_path / "copy.bnet"),
    ):
        with pytest.raises(InputError, match="Noisy can both rise and fall"):
            analysis(network)
    assert basinet.attractors(network, fix="Noisy=0").certainty == "exact"
    basinet.convert(network, tmp_path / "copy.bnd")
    assert basinet.load(tmp_path / "copy.bnd").stored.rates == network.stored.rates


def test_finding_the_other_file(write):
    nodes = write("m.bnd", NODES)
    with pytest.raises(InputError, match=r"line 4: .*needs \$fast, and there is no m.cfg"):
        basinet.load(nodes)
    mutant = write("mutant.cfg", "$fast = 0;")
    assert str(basinet.load(mutant).rules["Kin"]) == "Lig & !Pase & Kin"
    alone = basinet.load(write("other.bnd", "node A { logic = !A; }"))
    assert "no other.cfg, so every gene starts at random" in alone.notes[-1].text
    with pytest.raises(InputError, match=r"could belong to m\.bnd.*other\.bnd"):
        basinet.load(mutant)
    write("m.bnd.cfg", CONFIG)
    assert basinet.load(nodes).stored.rates.max_time == 12.5


def test_a_misspelled_rate_warns(maboss):
    with pytest.warns(ModelWarning, match="rate_Up has no effect"):
        maboss("node A { rate_Up = 1; }")


@pytest.mark.parametrize(
    ("nodes", "config", "message"),
    [
        ("", "", "holds no nodes"),
        ("node A {}\nnode A {}", "", "lines 1 and 2"),
        ("node A {\nlogic = A\n}", "", "m.bnd, line 3: expected ';'"),
        ("node A { logic = (A; }", "", "expected '\\)'"),
        ("node A { logic = A ? 1; }", "", "expected ':'"),
        ("node A { logic = 1; logic = 0; }", "", "given twice"),
        ("node A {} /* node B {}", "", "never closed"),
        ("node A { rate_up = @x; x = @rate_up; }", "", "defined by itself"),
        ("node A { rate_up = @logic; }", "", "@logic is used, but not defined"),
        ("node A { rate_up = system(1); }", "", "no function"),
        ("node A { rate_up = $k; }", "", "m.cfg gives no value"),
        ("node A { rate_up = A - 1; }", "", "in node A, rate_up can be negative"),
        ("node A { rate_down = 1 / $k; }", "$k = 0;", "rate_down can be undefined"),
        ("node A {}", "\nB.istate = 1;", "m.cfg, line 2: B is not a node"),
        ("node A {}", "A.istate = 0.3;", r"write \[A\].istate = 0.3 \[1\], 0.7"),
        ("node A {}", "A.istate = 1; [A].istate = 1 [0];", "second start"),
        ("node A {}", "[A].istate = 0 [0];", "add up to 0"),
        ("node A {}", "[A].istate = 1 [0, 1];", "a value for each node"),
        ("node A {}", "maxtime = 1;", "max_time"),
        ("node A {}", "$a = $b;", "no value yet"),
    ],
)
def test_refusals(maboss, nodes, config, message):
    with pytest.raises(InputError, match=message):
        maboss(nodes, config)


def test_the_limit_on_words(maboss, monkeypatch):
    monkeypatch.setattr("basinet.formats.models.maboss_syntax.MOST_WORDS", 10)
    with pytest.raises(InputError, match="limit of 10 words"):
        maboss(NODES)


def test_writing_keeps_what_is_stored(maboss, tmp_path):
    network = maboss(NODES, CONFIG)
    basinet.convert(network, tmp_path / "copy.bnd")
    assert basinet.load(tmp_path / "copy.bnd").stored == network.stored
    basinet.convert(network, tmp_path / "copy.bnd", fix="Pase=1")
    mutant = basinet.load(tmp_path / "copy.bnd")
    assert str(mutant.rules["Pase"]) == "1"
    assert dict(mutant.stored.rates.start) == {
        ("Kin",): {(0,): 0.25, (1,): 0.75},
        ("Lig",): {(1,): 1},
        ("Pase",): {(1,): 1},
    }


def test_writing_never_replaces_a_file_that_was_read(write):
    write("m.bnd", NODES)
    config = write("mutant.cfg", CONFIG)
    with pytest.raises(InputError, match=r"mutant\.cfg: it is a file that was read"):
        basinet.convert(basinet.load(config), config.with_suffix(".bnd"))
    assert not config.with_suffix(".bnd").exists()


def test_writing_rules_and_weights(mammalian, tmp_path):
    basinet.convert(basinet.load("mammalian-threshold"), path := tmp_path / "m.bnd")
    assert basinet.info(mammalian, against=path).against.same
    odd = Network({"NF-kB": "node ^ XOR_", "node": "!node"})
    assert basinet.convert(odd, path).renamed == {"NF-kB": "NF_kB", "node": "v_node"}


def test_levels_are_written_as_bits_that_start_in_possible_states(tmp_path):
    network = Network({"p53": {1: "Dose", 2: "Dose & !Mdm2"}, "Mdm2": "p53>=2"})
    basinet.convert(network, path := tmp_path / "m.bnd")
    written = basinet.load(path)
    assert basinet.info(network, against=written).against.same
    ((nodes, chances),) = written.stored.rates.start
    assert (nodes, list(chances)) == (("p53_b1", "p53_b2"), [(0, 0), (1, 0), (1, 1)])
    basinet.convert(written, again := tmp_path / "again.bnd")
    assert basinet.load(again).stored.rates == written.stored.rates


def test_published_models(mammalian, tmp_path):
    folder, choose = reference("data/maboss"), random.Random(0).choice
    assert basinet.info(mammalian, against=folder / "cellcycle.cfg").against.same
    for file in sorted(folder.glob("*.bnd")):
        network = basinet.load(file)
        for _ in range(10):
            state = {gene: choose((0, 1)) for gene in network.genes}
            for gene in network.genes:
                moves = network.stored.rates.of(gene, state) > 0
                assert following(network, gene, state) == state[gene] ^ moves
        basinet.convert(network, tmp_path / "copy.bnd")
        assert basinet.load(tmp_path / "copy.bnd").stored == network.stored


def test_info_gives_the_rates_as_json(write):
    write("r.cfg", "$k = 2; A.istate = 1; max_time = 7;")
    network = basinet.load(write("r.bnd", "node A { rate_up = $k * 3; rate_down = 0; }"))
    rates = basinet.info(network).to_dict()["stored"]["rates"]
    assert rates["formulas"] == {"A": {"rate_up": "$k * 3", "rate_down": "0"}}
    assert (rates["parameters"], rates["max_time"]) == ({"$k": 2}, 7)
    assert rates["start"] == [{"nodes": ["A"], "chances": {"1": 1}}]

"""SBML-qual, GINML, AEON, BooleanNet and SIF."""

import gzip
import io
import zipfile
from itertools import product

import pytest

import basinet
from basinet import InputError, ModelWarning, Network

from support import CASES, reference


def means(network, **rules):
    """Whether the model has the dynamics of these rules."""
    return basinet.info(network, against=Network(rules)).against.same


def sbml(math, species="", default=0, level=1):
    text = (CASES / "dialects" / "threshold_id.sbml").read_text()
    text = text.replace("<apply><geq/><ci>a</ci><ci>th_a</ci></apply>", math)
    text = text.replace('Term qual:resultLevel="0"', f'Term qual:resultLevel="{default}" ')
    text = text.replace(
        'functionTerm qual:resultLevel="1"', f'functionTerm qual:resultLevel="{level}"'
    )
    return text.replace(
        "</qual:listOfQualitativeSpecies>", species + "</qual:listOfQualitativeSpecies>"
    )


def species(key, more=""):
    usual = 'qual:compartment="c" qual:constant="false"'
    return f'<qual:qualitativeSpecies qual:id="{key}" {usual} {more}/>'


def ginml(nodes, order="x a b"):
    edges = '<edge id="a:x" from="a" to="x" minvalue="1"/>'
    edges += '<edge id="b:x" from="b" to="x" effects="1:dual"/>'
    inputs = '<node id="a" maxvalue="1" input="true"/><node id="b" maxvalue="1" input="true"/>'
    return (
        '<?xml version="1.0"?><!DOCTYPE gxl SYSTEM "GINML_2_2.dtd">'
        f'<gxl><graph class="regulatory" nodeorder="{order}">{inputs}{nodes}{edges}</graph></gxl>'
    )


def zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("case", "rules"),
    [
        ("threshold_id.sbml", {"x": "a"}),
        ("threshold_id_lt.sbml", {"x": "!a"}),
        ("default1.sbml", {"x": "!a"}),
        ("two_terms.sbml", {"x": "a | b"}),
        ("xor2.sbml", {"x": "a ^ b"}),
        ("xor3.sbml", {"x": "a ^ b ^ d"}),
        ("const_init1.sbml", {"x": "a"}),
        ("nonconst_init0.sbml", {"x": "a"}),
        ("xor_prec.aeon", {"x": "a & (b ^ c)"}),
    ],
)
def test_cases_that_other_tools_misread(case, rules):
    assert means(basinet.load(CASES / "dialects" / case), **rules)


@pytest.mark.parametrize("relation", ["eq", "neq", "lt", "leq", "gt", "geq"])
def test_every_comparison_of_levels(write, relation):
    holds = getattr(
        int, f"__{relation.replace('neq', 'ne').replace('leq', 'le').replace('geq', 'ge')}__"
    )
    for left, right in [("a", "0"), ("a", "1"), ("1", "a"), ("a", "2"), ("a", "x")]:
        sides = "".join(
            f"<cn>{s}</cn>" if s.isdigit() else f"<ci> {s} </ci>" for s in (left, right)
        )
        network = basinet.load(write("m.xml", sbml(f"<apply><{relation}/>{sides}</apply>")))
        for a, x in product((0, 1), repeat=2):
            expected = holds(*(int({"a": a, "x": x}.get(side, side)) for side in (left, right)))
            assert basinet.simulate(network, start=f"{a}{x}", substeps=True).substeps[0][0][
                1
            ] == str(int(expected))


def test_sbml_names_are_used_where_they_are_unique(write):
    named = [("p", "Ca(2+)"), ("q", "twin"), ("r", "twin"), ("s", "a"), ("t2", "NF-κB p65")]
    more = "".join(species(key, f'qual:name="{name}"') for key, name in named)
    text = sbml("<ci>t2</ci>", more)
    for content in (text, text.replace("UTF-8", "UTF-16").encode("utf-16"), "\ufeff\n" + text):
        network = basinet.load(write("m.sbml", content))
        assert network.genes == ("a", "x", "Ca_2+", "q", "r", "s", "NF-κB p65")
        assert network.effective_regulators("x") == {"NF-κB p65": 1}


def test_deeply_nested_sbml(write):
    math = "<apply><not/>" * 15_001 + "<ci>a</ci>" + "</apply>" * 15_001
    assert means(basinet.load(write("m.sbml", sbml(math))), x="!a")


@pytest.mark.parametrize(
    ("node", "rule"),
    [
        ('<parameter idActiveInteractions=" a:x" val="1"/>', "a & !b"),
        ('<parameter val="1"/><parameter idActiveInteractions="b:x a:x" val="1"/>', "!(a ^ b)"),
        ('<value val="1"><exp str="a:1 &amp; !b"/><exp str="b &amp; !a"/></value>', "a ^ b"),
        ("", "0"),
    ],
)
def test_ginml(write, node, rule):
    text = ginml(f'<node id="x" maxvalue="1">{node}</node>')
    for name, content in (
        ("m.xml", text),
        ("m.zginml", zipped("GINsim-data/regulatoryGraph.ginml", text)),
    ):
        network = basinet.load(write(name, content))
        assert network.genes == ("x", "a", "b")
        assert means(network, x=rule, a=None, b=None)


@pytest.mark.parametrize(
    ("rule", "meaning"),
    [
        ("a => b => c", "!a | !b | c"),
        ("a | b => c <=> a", "!((!(a | b) | c) ^ a)"),
        ("!a ^ b & c | false", "(!a ^ b) & c"),
    ],
)
def test_aeon_precedence(write, rule, meaning):
    network = basinet.load(write("m.txt", f"#position:a:1,2\na -? x\nb -?? x\nc-?x\n$x: {rule}\n"))
    assert means(network, x=meaning)


def test_a_contradicted_sign_warns_and_the_rule_stands():
    with pytest.warns(
        ModelWarning, match="a is declared to activate x, but the rule lets it inhibit"
    ):
        assert means(basinet.load(CASES / "dialects" / "wrong_sign.aeon"), x="!a")


def test_booleannet(write):
    text = "Light = Unused = True\nH+ATPase = Random\n"
    text += "5: H+ATPase * = not C-Myc\n1: C-Myc *= Light or H+ATPase\n"
    network = basinet.load(write("m.txt.gz", gzip.compress(text.encode())))
    assert network.genes == ("H+ATPase", "C-Myc", "Light")
    assert means(network, **{"H+ATPase": "!C-Myc", "C-Myc": "Light | H+ATPase"})
    assert "not read as a schedule" in str(basinet.info(network))


def test_sif(write):
    assert means(basinet.load(CASES / "and_gate.sif", rule="or"), Resp="Lig & !Block | Bypass")
    path = write("m.sif", "source type target\na activates x y\nb inhibits x\nlone\n")
    assert means(basinet.load(path, rule="threshold-keep"), x="maj(a, !b, x)", y="a | y", lone=None)
    assert means(basinet.load(path, rule="threshold-off"), x="a & !b", y="a", lone=None)


BOMB = '<?xml version="1.0"?><!DOCTYPE gxl [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><gxl>&b;</gxl>'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.csv", "target;A;B\nB;1e501;5", "too large"),
        ("m.csv", "target,A,B\nA,1,0\x1b[2J\n", r"\\x1b\[2J"),
        ("m.sif", "a 1 b\n", "Name its rule with `rule`"),
        ("m.aeon", "a -> b\n", "no rule for b. It is a partly specified"),
        ("m.aeon", "a -> b\n$b: f(a)\n", "line 2: the unknown function f.. makes this a partly"),
        ("m.aeon", "a -> b\n$b: a & typo\n", "typo is no gene"),
        ("m.txt", "A* = B and Random\n", "probabilistic"),
        ("m.txt", "A* = B\nA *= C\n", "lines 1 and 2"),
        ("m.txt", "A* = B\nC = A\n", "line 2: expected"),
        ("m.txt", "node A\n{\n logic = B;\n}\n", "B is used, but is no node"),
        ("m.xml", "<html></html>", "neither SBML-qual nor GINML"),
        ("m.xml", "<sbml><model>", "not well-formed"),
        (
            "m.xml",
            '<sbml xmlns="http://www.sbml.org/sbml/level2" level="2" version="1"><model/></sbml>',
            "not SBML-qual",
        ),
        ("m.xml", BOMB, "entities"),
        ("m.xml", BOMB.replace('"aa"', 'SYSTEM "secret.txt"'), "entities"),
        ("m.xml", BOMB.replace("gxl", "sbml"), "entities"),
        ("m.xml", '<!DOCTYPE sbml SYSTEM "a.dtd"><sbml>' + " " * 999 + "&b;</sbml>", "entity"),
        ("m.xml", "<gxl>" * 20_001, "nests deeper"),
        ("m.xml", "<sbml>" * 20_001, "nests deeper"),
        ("m.xml", "<gxl>" + "<a>" * 20_000 + "</a>" * 20_000 + "</gxl>", "nests deeper"),
        (
            "m.sbml",
            sbml("<true/>", species("high", 'qual:maxLevel="10"')),
            "level 10, and the limit is 9",
        ),
        ("m.sbml", sbml("<true/>", level=2), "level 2, but its highest level is 1"),
        ("m.sbml", sbml("<ci>nobody</ci>"), "'nobody' is not the id"),
        ("m.sbml", sbml("<apply><plus/><ci>a</ci><ci>x</ci></apply>"), "has 'plus' where"),
        (
            "m.sbml",
            sbml("<apply><or/><ci>a</ci><nand/></apply>"),
            "line 8: a rule has 'nand' where",
        ),
        ("m.sbml", sbml(""), "has nothing where"),
        ("m.ginml", ginml('<node id="x" maxvalue="10"/>'), "the limit is 9"),
        ("m.zginml", zipped("other.txt", ""), "no regulatory graph"),
        ("m.zginml", zipped("ginml", "x")[:-30], "damaged"),
        ("m.zginml", zipped("ginml", " " * 51_000_000), "unpacks to more than"),
        ("m.bnet.gz", gzip.compress(b" " * 51_000_000, 1), "larger than the limit"),
        ("m.bnet", "a\x1b[2J, b\n", r"'a\\x1b\[2J' cannot be"),
        ("m.bnet", 'a, "b\x1b[2J"\n', r"'b\\x1b\[2J' cannot be"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals_name_the_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        basinet.load(write(name, content))


@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
def test_real_exports(mammalian):
    folder = reference("data/exports")
    for file in folder.glob("faure.*"):
        assert basinet.info(mammalian, against=file).against.same, file.name
    for file in folder.glob("fission.*"):
        assert basinet.info(basinet.load(folder / "fission.zginml"), against=file).against.same
    for prefix, count in {"cellfate": 27, "lac": 9, "jnk": 64, "aba": 16, "lgl": 38}.items():
        for file in folder.glob(f"{prefix}.*"):
            lengths = basinet.attractors(basinet.load(file)).found.cycles.lengths()
            assert (lengths == 1).sum() == count, file.name
    with pytest.raises(InputError, match="partly specified"):
        basinet.load(folder / "g2a_partial.aeon")


def test_a_warning_points_at_the_line_that_loads(write):
    with pytest.warns(basinet.ModelWarning, match="typo") as caught:
        basinet.load(write("m.bnet", "targets, factors\nCycD1, CycD & CycD1\n"))
    assert caught[0].filename == __file__

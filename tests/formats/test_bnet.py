from itertools import product

import pytest

import basinet
from basinet import InputError, ModelWarning
from basinet.model.rules.algebra import Bits

from support import CASES, reference

pytestmark = pytest.mark.filterwarnings("ignore::basinet.ModelWarning")

SWAP = (("x", "y"), lambda x, y: (y, x))
CONSTANTS = (("x", "y"), lambda x, y: (1, 0))


def binary(function):
    return ("a", "b", "x"), lambda a, b, x: (a, b, function(a, b))


def copy_of(name):
    return (name, "x"), lambda gene, x: (gene, gene)


DIALECTS = {
    **dict.fromkeys(["bom", "crlf", "noheader", "inline_comment"], SWAP),
    **dict.fromkeys(["hdr_caps", "hdr_functions", "hdr_nospace"], SWAP),
    "const01": CONSTANTS,
    "TF": (("T", "F", "x", "y"), lambda t, f, x, y: (0, 1, t, f)),
    "case": (("a", "A", "x"), lambda a, big, x: (1, 0, a and not big)),
    "amp2": binary(lambda a, b: a and b),
    "words": binary(lambda a, b: a and not b),
    "xor": binary(lambda a, b: a != b),
    "maj": binary(lambda a, b: a and b),
    "sumgt": binary(lambda a, b: a and not b),
    "sumis": binary(lambda a, b: a != b),
    "sumlt": binary(lambda a, b: not (a or b)),
    "prec": (("a", "b", "c", "x"), lambda a, b, c, x: (a, b, c, a or (b and c))),
    "prec2": (("a", "b", "c", "x"), lambda a, b, c, x: (a, b, c, (a and b) or c)),
    "dblneg": copy_of("a"),
    "dash": copy_of("NF-kB"),
    "digit": copy_of("4EBP1"),
    "dot": copy_of("Nkx2.5"),
    "greek": copy_of("TNF\N{GREEK SMALL LETTER ALPHA}"),
    "slash": (("Erk1/2", "Erk1_2", "x"), lambda erk, other, x: (erk, 0, erk)),
    "taut": (("a", "x"), lambda a, x: (a, 1)),
    "undeclared": (("x", "u"), lambda x, u: (u, u)),
}


def transitions(network, genes=None):
    genes = genes or network.genes
    for state in product((0, 1), repeat=len(genes)):
        values = dict(zip(genes, state, strict=True))
        network.update(Bits(), values, genes)
        yield state, tuple(values.values())


def assert_means(network, genes, step):
    assert network.genes == genes
    for state, following in transitions(network):
        assert following == step(*state)


@pytest.mark.parametrize("name", DIALECTS)
def test_dialects(name):
    assert_means(basinet.load(CASES / "dialects" / f"{name}.bnet"), *DIALECTS[name])


@pytest.mark.parametrize("words", ["true false", "True False", "TRUE FALSE"])
def test_constant_words(write, words):
    assert_means(basinet.load(write("m.bnet", "x, {}\ny, {}".format(*words.split()))), *CONSTANTS)


@pytest.mark.parametrize(
    ("rule", "function"),
    [
        ("~a || b", lambda a, b: not a or b),
        ("NOT(a) OR(b)", lambda a, b: not a or b),
        ("not a and b", lambda a, b: not a and b),
        ("!a ^ b | a", lambda a, b: a == b or a),
        ("all(a, !b)", lambda a, b: a and not b),
        ("!any (a, b & 1)", lambda a, b: not (a or b)),
        ("sumgt(a, b, 0)", lambda a, b: a or b),
        ("sumis(a, b, a & b, 3)", lambda a, b: a and b),
        ("sumlt(a, b, 9)", lambda a, b: 1),
        ("maj(a, b, 1), 1.0", lambda a, b: a or b),
    ],
)
def test_more_forms(write, rule, function):
    assert_means(basinet.load(write("m.txt", f"a, a\nb, b\nx, {rule}")), *binary(function))


def test_genes_named_like_operators_and_functions(write):
    network = basinet.load(write("m.bnet", "Not, Not\nall, all\nx, Not & not all"))
    assert_means(network, ("Not", "all", "x"), lambda a, b, x: (a, b, a and not b))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(write, encoding, newline):
    text = newline.join(["# Fauré", "targets, factors", "", "µ, µ", "x,\tµ\N{NO-BREAK SPACE}"])
    assert_means(basinet.load(write("m.bnet", text.encode(encoding))), *copy_of("µ"))


def test_deep_brackets_need_no_recursion(write):
    rule = "!(" * 50_000 + "a" + ")" * 50_000
    assert_means(basinet.load(write("m.bnet", f"a, a\nx, {rule}")), *copy_of("a"))


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("duplicate_rule", "line 6: Kin has two rules, on lines 4 and 6"),
        ("dialects/dup", "x has two rules, on lines 4 and 5"),
        ("dialects/prob", "line 3: .*probabilistic"),
        ("dialects/temporal", "line 3: temporal"),
    ],
)
def test_refused_cases(case, message):
    with pytest.raises(InputError, match=message):
        basinet.load(CASES / f"{case}.bnet")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x, a &", "ends too early"),
        ("x,", "empty"),
        ("x, (a", "never closed"),
        ("x, a)", "no '.' before it"),
        ("x, a a", "found 'a'"),
        ("x, a & | a", r"found '\|'"),
        ("x, a * a", r"found '\*'"),
        ("x, a + a", r"found '\+'"),
        ("x, a+x", "one input or several genes"),
        ("x, -a", "found '-'"),
        ("x, 2", "found '2'"),
        ("x, a, a", "outside a function"),
        ("x, a & a ^ a", "add brackets"),
        ("x, a ^ !a & a", "add brackets"),
        ("x, mag(a)", "Did you mean maj"),
        ("x, sumgt(a, a)", "then a whole number"),
        ("x, sumgt(2, a, 1)", "last argument"),
        ("x, all()", "found '.'"),
        ("x, timegt(3)", "temporal"),
        ("x = a", "expected 'gene, rule'"),
        ("true, a", "cannot be a gene's name"),
        ("targets, factors", "header"),
    ],
)
def test_broken_rules_name_their_line(write, line, message):
    with pytest.raises(InputError, match=f"m.bnet, line 3: .*{message}"):
        basinet.load(write("m.bnet", f"a, a\n\n{line}\n"))


@pytest.mark.parametrize("typo", ["cyce", "CycF", "Cyc", "CyccE", "CcyE"])
def test_a_likely_typo_warns(write, typo):
    with pytest.warns(ModelWarning, match=f"{typo} has no rule.*typo for CycE"):
        basinet.load(write("m.bnet", f"CycE, Signal\nRb, !{typo}"))


def test_doubts_come_as_one_warning(write):
    with pytest.warns(ModelWarning) as caught:
        network = basinet.load(write("m.bnet", "variable, update\nMyc, Upd2 | Upd3 | myc | K"))
    (warning,) = caught
    assert str(warning.message).endswith("typo for Myc? The result, or `info`, lists 2 more.")
    assert [note.text.split()[0] for note in network.notes] == ["myc", "Upd2", "'variable,"]


def test_an_ordinary_input_does_not_warn(write):
    assert basinet.load(write("m.bnet", "CycE, Signal\nCycA, CycE")).notes == ()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.bnet", "", "no rules"),
        ("m.bnet", "targets, factors\n# nothing", "no rules"),
        ("m.bnet", b"\x00\x01\x02", "not a text file"),
        ("m.docx", "a, a", "not in a format"),
        ("m.bnet", "a, a" + " " * 1000, "larger than the limit"),
    ],
)
def test_unusable_files(write, monkeypatch, name, content, message):
    monkeypatch.setattr("basinet.formats.text.MOST_BYTES", 1000)
    with pytest.raises(InputError, match=message):
        basinet.load(write(name, content))


@pytest.mark.parametrize("name", ["faure.bbm.bnet", "faure.pyboolnet.bnet", "faure.boolnet.txt"])
def test_real_exports_mean_the_bundled_model(mammalian, name):
    network = basinet.load(reference(f"data/exports/{name}"))
    spelled = {gene.lower().removeprefix("v_"): gene for gene in network.genes}
    genes = [spelled[gene.lower()] for gene in mammalian.genes]
    assert list(transitions(network, genes)) == list(transitions(mammalian))


def test_the_threshold_model_equals_the_logical_one(mammalian):
    assert list(transitions(basinet.load("mammalian-threshold"))) == list(transitions(mammalian))


@pytest.mark.parametrize(
    ("gene", "encoding"), [("TNF\u03b1", "utf-8"), ("TNF\u03b1", "utf-16"), ("Œµ", "cp1252")]
)
@pytest.mark.parametrize("before", ["", "# plain text\n" * 20_000], ids=["first", "late"])
def test_one_foreign_name_is_read_wherever_it_stands(write, gene, encoding, before):
    path = write("m.bnet", f"{before}{gene}, {gene}\n".encode(encoding))
    assert basinet.load(path).genes == (gene,)

"""Levels in GINML, SBML-qual and booleanised files, and what a GINsim archive stores."""

import io
import random
import zipfile
from itertools import product

import pytest

import basinet
from basinet import InputError, ModelWarning, Network
from basinet.model.rules.algebra import Bits
from basinet.model.stored import ArcCut, ConditionalClamp, PriorityClass

from strategies import random_multi_valued
from support import CASES, reference


def table(network):
    """The next state of every possible one, in parallel."""
    following = {}
    for state in product(*map(network.possible_levels, network.genes)):
        bits = network.as_bits(dict(zip(network.genes, state, strict=True)))
        network.update(Bits(), bits, network.free)
        following[state] = tuple(sum(map(bits.get, network.bits(g))) for g in network.genes)
    return following


def graph(inside, edge='effects="1:unknown 3:unknown"'):
    return (
        '<gxl><graph class="regulatory" nodeorder="a x"><node id="a" maxvalue="3" input="true"/>'
        f'<node id="x" maxvalue="2">{inside}</node><edge id="a:x" from="a" to="x" {edge}/>'
        "</graph></gxl>"
    )


def value(level, text):
    return f'<value val="{level}"><exp str="{text}"/></value>'


def parameter(level, edges):
    return f'<parameter idActiveInteractions="{edges}" val="{level}"/>'


def targets(network):
    """Of x, for each level of a. From level 1, one step reaches any."""
    return [table(network)[a, 1][1] for a in range(4)]


def archive(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        for name, text in {"regulatoryGraph.ginml": graph(value(2, "a")), **members}.items():
            file.writestr(f"GINsim-data/{name}", text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        (value(2, "a"), [0, 2, 2, 2]),
        (value(2, "a:1") + value(1, "a:3"), [0, 2, 2, 1]),
        (value(1, "!a#2"), [1, 1, 1, 0]),
        ('<parameter val="2"/><parameter idActiveInteractions=" a:x:3" val="1"/>', [2, 0, 0, 1]),
        (
            value(1, "a") + value(2, "a:3") + '<parameter idActiveInteractions="a:x:3" val="2"/>',
            [0, 1, 1, 2],
        ),
    ],
)
def test_an_edge_is_active_up_to_the_next_threshold(write, inside, expected):
    assert targets(basinet.load(write("m.ginml", graph(inside)))) == expected


@pytest.mark.parametrize(
    ("text", "warning", "expected"),
    [
        (graph(value(1, "a") + value(2, "a:3")), "both 1 and 2", [0, 1, 1, 0]),
        (graph(value(2, "!a:3") + '<parameter val="1"/>'), "overrules", [1, 2, 2, 0]),
        (graph(value(1, "a"), 'minvalue="2" maxvalue="2"'), "maxvalue", [0, 0, 1, 1]),
        (graph(value(1, "!a | a:2") + value(2, "a:3")), "no edge for 'a:2'", [0, 0, 0, 2]),
        (graph(value(1, "a | gone")), "no edge for 'gone'", [0, 0, 0, 0]),
        (graph(parameter(2, "gone:x a:x:3")), "without that name", [0, 0, 0, 2]),
        (graph(parameter(2, "") + parameter(1, "")), "the first counts", [2, 0, 0, 0]),
        (graph(parameter(1, "a:x:1 a:x:3")), "never applies", [0, 0, 0, 0]),
        (graph(parameter(2, "a:x"), 'minvalue="4"'), "it starts at 1", [0, 2, 2, 2]),
        (graph(value(1, "!a:4"), 'effects="2:dual 4:dual"'), "never active", [1, 1, 1, 1]),
        (graph(parameter(1, "a:x:0"), 'effects="0:dual 2:dual"'), "level 0", [1, 1, 0, 0]),
        (graph(value(2, "a")).replace('"a x"', '"x gone a"'), "nodeorder", [0, 2, 2, 2]),
        (graph(value(1, "a")).replace('value="2"', 'value="0"'), "read as 1", [0, 1, 1, 1]),
    ],
    ids=range(13),
)
def test_contradictions_are_read_as_ginsim_does_with_a_warning(write, text, warning, expected):
    with pytest.warns(ModelWarning, match=warning):
        assert targets(basinet.load(write("m.ginml", text))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (graph(value(3, "a")), "highest level is 2"),
        (graph(value(1, "a |")), "line 1"),
    ],
    ids=range(2),
)
def test_what_has_no_meaning_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        basinet.load(write("m.ginml", text))


@pytest.mark.parametrize("seed", range(10))
def test_random_parameters_give_their_table(write, seed):
    rng = random.Random(seed)
    cuts = {gene: sorted(rng.sample((1, 2, 3), rng.randint(1, 3))) for gene in "ab"}
    given = {case: rng.randint(0, 2) for case in product(*([0, *its] for its in cuts.values()))}
    text = '<gxl><graph nodeorder="a b x"><node id="x" maxvalue="2">'
    for case, level in given.items():
        active = " ".join(f"{gene}:x:{cut}" for gene, cut in zip("ab", case, strict=True) if cut)
        text += f'<parameter idActiveInteractions="{active}" val="{level}"/>'
    text += "</node>"
    for gene, its in cuts.items():
        text += f'<node id="{gene}" maxvalue="3" input="true"/>'
        text += "".join(
            f'<edge id="{gene}:x:{k}" from="{gene}" to="x" minvalue="{k}"/>' for k in its
        )
    for (a, b, x), after in table(basinet.load(write("m.ginml", text + "</graph></gxl>"))).items():
        case = (max(k for k in [0, *cuts[g]] if k <= at) for g, at in (("a", a), ("b", b)))
        target = given[tuple(case)]
        assert after == (a, b, x + (target > x) - (target < x))


def test_sbml_takes_any_default_and_finds_a_missing_highest_level(write):
    text = (CASES / "dialects" / "threshold_id.sbml").read_text().replace('qual:maxLevel="1"', "")
    network = basinet.load(write("m.sbml", text.replace('resultLevel="0"', 'resultLevel="2"')))
    assert network.max_levels == {"x": 2}
    assert basinet.info(network, against=Network({"x": {1: "a", 2: "!a"}})).against.same


def test_an_archive_keeps_its_starts_mutants_and_priorities(write):
    knockout = '<change target="x" min="0" max="0"/>'
    content = archive(
        initialState='<s><initialState name="" value="x;0;m"/><input name="" value="a;3"/>'
        '<initialState name="stale" value="gone;1"/></s>',
        mutant=f'<m><mutant name="KO">{knockout}<change target="a" min="1" max="2"/></mutant>'
        f'<mutant name="cut">{knockout}<regulatorChange regulator="a" target="x" value="0"/>'
        '</mutant><mutant name="if"><change target="x" min="1" max="1" condition="a:3"/></mutant>'
        f'<mutant name="half">{knockout}<change target="a" min="7" max="7"/></mutant></m>',
        reg2dyn_parameters='<p><priorityClassList id="fast">'
        '<class name="c" mode="0" rank="1" content="a x,- "/></priorityClassList></p>',
    )
    network = basinet.load(write("m.zginml", content))
    stored = network.stored
    assert stored.starts == {"start": {"x": (0, 2)}, "start_2": {"a": (3,)}}
    assert stored.mutants == {"KO": {"a": (1, 2), "x": 0}}
    assert stored.rule_mutants == {
        "cut": ({"x": 0}, (ArcCut("a", "x", 0),), ()),
        "if": ({}, (), (ConditionalClamp("x", (1, 1), "a:3"),)),
    }
    moves = ("a", 1), ("a", -1), ("x", -1)
    assert stored.priorities == {"fast": (PriorityClass("c", 1, True, moves),)}
    assert stored.outputs == ("x",)
    text = " ".join(str(basinet.info(network)).split())
    for words in ("x=0 or 2", "KO a=1..2,x=0", "--fix: cut", "usable: if", "'stale'", "'half'"):
        assert words in text


def test_a_damaged_part_does_not_stop_the_model(write):
    network = basinet.load(write("m.zginml", archive(mutant="<m><mutant")))
    assert targets(network) == [0, 2, 2, 2]
    assert "not well-formed" in network.notes[0].text


@pytest.mark.parametrize("suffix", ["sbml", "bnet", "aeon"])
def test_what_is_written_reads_back(tmp_path, suffix):
    for seed in range(25):
        network, _ = random_multi_valued(seed, 3)
        basinet.convert(network, path := tmp_path / f"{seed}.{suffix}")
        copy = basinet.load(path)
        assert (copy.genes, copy.max_levels) == (network.genes, network.max_levels), seed
        assert table(network).items() <= table(copy).items(), seed


def test_comparison_agrees_with_the_tables():
    for seed in range(40):
        one = random_multi_valued(seed, 3)[0].replace(fixed={})
        rules = {gene: one.rules.get(gene) for gene in one.genes}
        rules[one.genes[0]] = random.Random(seed).choice([None, "0", one.genes[1]])
        other = Network(rules, max_levels=one.max_levels)
        found = basinet.info(one, against=other).against
        assert found.same == (table(one) == table(other))
        if not found.same:
            state = tuple(map(int, found.state))
            after = tuple("".join(map(str, table(model)[state])) for model in (one, other))
            assert found.successors == after
            assert after[0] != after[1]


def test_another_highest_level_is_a_difference():
    result = basinet.info(Network({"x": {2: "a"}}), against=Network({"x": "a"}))
    assert result.against.other_levels == ("x",)
    assert not result.against.same


def test_bits_never_take_the_name_of_a_gene(tmp_path):
    network = Network({"A": {2: "A_b1"}, "A_b1": "!A>=2"})
    assert basinet.convert(network, tmp_path / "m.bnet").bits == {"A": ("A__b1", "A__b2")}
    assert table(basinet.load(tmp_path / "m.bnet")) == table(network)


def test_a_new_name_never_turns_a_gene_into_a_bit(tmp_path):
    basinet.convert(Network({"Á_b1": "s | A_b2", "A_b2": "0"}), tmp_path / "m.bnet")
    assert not basinet.load(tmp_path / "m.bnet").max_levels


def test_a_file_with_levels_keeps_genes_that_are_named_like_bits(tmp_path):
    network = Network({"A_b1": {2: "A_b2"}, "A_b2": "0"})
    basinet.convert(network, tmp_path / "m.sbml")
    assert table(basinet.load(tmp_path / "m.sbml")) == table(network)


def test_weights_are_refused_and_graphs_are_signed(tmp_path):
    network = basinet.load("mammalian-multilevel")
    with pytest.raises(InputError, match="multi-valued"):
        basinet.convert(network, tmp_path / "m.csv")
    assert not list(tmp_path.iterdir())
    basinet.convert(network, tmp_path / "m.dot")
    assert '"Rb" -> "CycE" [sign=-1' in (tmp_path / "m.dot").read_text()


LADDER = "A_b1, s | A_b2\nA_b2, s & A_b1\n"


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        (LADDER, {"A": 2}),
        ("A_b1, s\nA_b2, s\n", {}),
        (LADDER + "B_b1, s\nB_b2, !s\n", {"A": 2}),
        ("x, I_b1 & I_b2\n", {"I": 2}),
        ("x, I_b1 | I_b2\n", {}),
        (LADDER + "x, I_b1 | I_b2\n", {"A": 2, "I": 2}),
        (LADDER + "A, s\n", {}),
        # A is sound only while B is never impossible, and B is not sound.
        ("A_b1, A_b1 | A_b2\nA_b2, B_b2 & !B_b1\nB_b1, s\nB_b2, !s\n", {}),
    ],
)
@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
def test_bits_are_joined_only_where_the_rules_bear_it_out(write, text, levels):
    path = write("m.bnet", text)
    network = basinet.load(path)
    assert network.max_levels == levels
    assert any("--bitwise" in note.text for note in network.notes) == bool(levels)


def test_the_bits_of_an_input_are_no_typos(write):
    notes = basinet.load(write("m.bnet", "x, I_b1 & I_b2\n")).notes
    assert not any(note.suspicious for note in notes)


def test_impossible_states_count_only_when_asked_for(tmp_path):
    basinet.convert(basinet.load("mammalian-multilevel"), path := tmp_path / "m.bnet")
    found = basinet.attractors(basinet.load(path)).attractors
    assert sorted(one.basin for one in found) == [98, 2206, 2304]
    bits = basinet.load(path, bitwise=True)
    assert (bits.state_count, bits.origin) == (2**13, ("m.bnet", "--bitwise"))
    assert basinet.info(bits, against=path).against.same


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
def test_published_models_load_and_match_their_twins():
    folder = reference("data/ginsim")
    models = {file.name: basinet.load(file) for file in folder.glob("*/*")}
    twins = {
        name: name.replace("Model_SBML", "").replace(".sbml", ".zginml")
        for name in models
        if name.endswith(".sbml")
    }
    assert twins
    for name, twin in twins.items():
        assert basinet.info(models[name], against=models[twin]).against.same, name
    traynard = models["Traynard_MultiLevel_MamCC_Apr2016.zginml"]
    assert basinet.info(traynard, against="mammalian-multilevel").against.same


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_an_ensemble_refuses_saved_attractors_with_levels(tmp_path, kind):
    basinet.attractors(Network({"x": {2: "1"}})).save(path := tmp_path / f"saved.{kind}")
    with pytest.raises(InputError, match="levels above 1"):
        basinet.ensemble(attractors=path)


def test_other_spellings_of_a_level_are_refused_with_the_right_one(write):
    with pytest.raises(InputError, match="Write A>=2"):
        Network({"A": {2: "B"}, "B": "A:2"})
    joined = basinet.load(write("m.bnet", "A_b1, I | A_b2\nA_b2, A_b1 & I\n"))
    with pytest.raises(InputError, match="bitwise"):
        basinet.attractors(joined, fix="A_b2=1")
    with pytest.raises(InputError, match="bitwise"):
        basinet.thresholds(joined)


@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
@pytest.mark.parametrize("seed", range(60))
def test_faulty_graphs_are_read_as_by_ginsims_own_steps(write, seed):
    rng = random.Random(seed)
    most, cuts = rng.randint(1, 3), rng.sample(range(5), rng.randint(1, 3))
    starts = {f"e{k}": 1 if k == cuts[0] and k > most else k for k in cuts}
    listed = [(rng.sample([*starts, "gone"], rng.randint(0, 2)), rng.randint(0, 1)) for _ in "123"]
    named = rng.randrange(5)
    text = f'<gxl><graph><node id="a" maxvalue="{most}" input="true"/><node id="x">'
    text += "".join(parameter(level, " ".join(names)) for names, level in listed)
    text += value(1, f"!a:{named}") + "</node>"
    text += "".join(f'<edge id="e{k}" from="a" to="x" minvalue="{k}"/>' for k in cuts)
    for (a, _), after in table(basinet.load(write("m.ginml", text + "</graph></gxl>"))).items():
        active = set(sorted(k for k in starts.values() if k <= a)[-1:])
        given = (v for names, v in listed if {starts[n] for n in names if n != "gone"} == active)
        assert after[1] == next(given, named in starts.values() and named not in active)

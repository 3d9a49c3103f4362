"""Priority classes, and attractors reached from a start, against the explicit state graph."""

import random
from itertools import pairwise, product
from unittest.mock import patch

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basinet
from basinet import InputError, Network
from basinet.dynamics import from_starts, random_run
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.priority import search, symbolic
from basinet.dynamics.priority.arrays import priority_arrays
from basinet.model.update_scheme import read_scheme
from basinet.runtime.budget import Budget

import oracles
from strategies import level_condition, multi_valued_networks, networks, random_schedule
from support import reference

MODELS = networks(1, 3, 5, 6) | multi_valued_networks(1, 2, 4)
SEEDS = st.integers(0, 2**32)
FAURE = "{CycA-,CycB-,Cdc20-,UbcH10-},* over {CycB+,UbcH10+},E2F+,CycE+,CycA+,Cdc20+"


def random_classes(rng, genes):
    """Classes as (rank, synchronous, moves), and their text."""
    classes = [(rng.randrange(3), rng.random() < 0.5, []) for _ in range(rng.randint(1, 4))]
    for gene in genes:
        both = rng.choice(classes)
        for sign in "+-":
            (both if rng.random() < 0.6 else rng.choice(classes))[2].append(gene + sign)
    classes, ranks = [one for one in classes if one[2]], {}
    for rank, synchronous, moves in sorted(classes):
        ranks.setdefault(rank, []).append(("{%s}" if synchronous else "%s") % ",".join(moves))
    text = " over ".join(map(",".join, ranks.values()))
    if "{" not in text and " over " not in text:
        text = "{" + text.replace(",", "},", 1)
    return classes, text


def priority_graph(model, classes):
    """The first rank with a move to make gives a state's successors, class by class."""
    graph = nx.DiGraph()
    for state in model.states():
        graph.add_node(state)
        now = model.values(state)
        then = {gene: model.next_level(gene, now) for gene in model.free}
        called = {g + "-+"[then[g] > now[g]] for g in model.free if then[g] != now[g]}
        first = min((rank for rank, _, moves in classes if called & set(moves)), default=None)
        for rank, synchronous, moves in classes:
            genes = [move[:-1] for move in moves if move in called]
            if rank == first and genes:
                blocks = [genes] if synchronous else [[gene] for gene in genes]
                graph.add_edges_from((state, model.step(state, [block])) for block in blocks)
    return graph


def random_start(rng, model):
    """A range of levels for each gene, and the states in those."""
    ranges, share_open = {}, rng.random()
    for gene in model.genes:
        levels = model.levels(gene)
        ends = sorted(rng.choices(levels, k=2)) if rng.random() < 0.5 else (levels[0], levels[-1])
        ranges[gene] = tuple(ends) if rng.random() < share_open else (ends[-1], ends[-1])
    states = product(*(range(low, high + 1) for low, high in ranges.values()))
    return ranges, ["".join(map(str, state)) for state in states]


def how_it_holds(model, holds, states):
    seen = {bool(holds(model.values(state))) for state in states}
    return "sometimes" if len(seen) == 2 else "always" if True in seen else "never"


def check_sets(network, model, text, graph, rng):
    start, starts = random_start(rng, model) if rng.random() < 0.6 else (None, None)
    condition, holds = level_condition(rng, {g: network.max_level(g) for g in network.genes}, 2)
    result = basinet.attractors(network, schedule=text, start=start, phenotype={"P": condition})
    expected = oracles.attracting_sets(graph, starts)
    assert result.certainty == "exact"
    assert sorted(
        (one.length, one.lowest, one.highest, one.phenotypes["P"]) for one in result.attractors
    ) == sorted(
        (
            len(states),
            *("".join(map(end, zip(*states, strict=True))) for end in (min, max)),
            how_it_holds(model, holds, states),
        )
        for states in expected
    )
    assert {one.states for one in result.attractors} <= {None, *expected}
    return [one.states for one in result.attractors], expected


@given(MODELS, SEEDS)
def test_attractors_under_priority_classes_equal_the_twin(pair, seed):
    (network, model), rng = pair, random.Random(seed)
    classes, text = random_classes(rng, model.genes)
    found, expected = check_sets(network, model, text, priority_graph(model, classes), rng)
    assert found == expected


@given(MODELS, SEEDS, st.sampled_from([1, 1000]))
def test_so_do_those_found_by_sets_of_states_alone(pair, seed, most_listed):
    (network, model), rng = pair, random.Random(seed)
    classes, text = random_classes(rng, model.genes)
    limits = {"MOST_STARTS": 0, "FIRST_ROOM": 0, "MOST_STATES_SHOWN": most_listed}
    with patch.multiple(search, **limits, _FIRST_WALKS=1):
        check_sets(network, model, text, priority_graph(model, classes), rng)


@given(MODELS, SEEDS)
def test_and_those_found_by_walks_and_sets_together(pair, seed):
    (network, model), rng = pair, random.Random(seed)
    classes, text = random_classes(rng, model.genes)
    limits = {"MOST_STARTS": rng.choice((1, 4, 99)), "FIRST_ROOM": rng.choice((2, 6, 40))}
    with patch.multiple(search, **limits, _FIRST_WALKS=1):
        check_sets(network, model, text, priority_graph(model, classes), rng)


@given(networks(7, 8) | multi_valued_networks(5), SEEDS)
@settings(max_examples=25)
def test_funnelled_states_meet_every_attractor_though_nodes_are_dropped(pair, seed):
    network, model = pair
    classes, text = random_classes(random.Random(seed), model.genes)
    rules = RuleDiagrams.of(network)
    arrays = priority_arrays(rules, read_scheme(network, text))
    sets = symbolic.PriorityStates(rules, arrays, Budget(9))
    with patch.multiple(symbolic, _NODES_TO_COMPACT=0, _FULL_SHARE=0):
        left = sets.funnelled(sets.possible(rules.subspace()), 1)
    states = set(rules.bounds_of(sets.listed(left, sets.count(left)))[0])
    assert all(states & set(one) for one in oracles.attracting_sets(priority_graph(model, classes)))


@given(MODELS, SEEDS)
def test_asynchronous_attractors_from_a_start_equal_the_twin(pair, seed):
    network, model = pair
    graph = oracles.asynchronous_graph(model)
    found, expected = check_sets(network, model, "async", graph, random.Random(seed))
    assert found == expected


@given(MODELS, SEEDS, st.sampled_from(["auto", "sat"]))
def test_a_schedule_reaches_the_twins_attractors_from_a_set_of_starts(pair, seed, method):
    (network, model), rng = pair, random.Random(seed)
    blocks, (start, starts) = random_schedule(rng, model.free), random_start(rng, model)
    graph = oracles.schedule_graph(model, blocks)
    with patch("basinet.dynamics.sat.unrolling._RANDOM_STARTS", 1):
        result = basinet.attractors(network, schedule=blocks, start=start, method=method)
    ends = [oracles.attracting_sets(graph, [state])[0] for state in starts]
    assert (result.certainty, result.start_count) == ("exact", len(starts))
    assert {tuple(sorted(one.states)): one.basin for one in result.attractors} == {
        end: ends.count(end) if method == "auto" else None for end in ends
    }


def test_a_rare_and_slow_way_out_of_a_large_start_is_found():
    wide = {f"x{i}": "0" for i in range(60)}
    delay = {f"d{i}": f"d{i - 1}" if i else " & ".join(wide) for i in range(20)}
    network = Network(wide | delay | {"kept": "kept | d19", "never": "never | x0 & d5"})
    start = dict.fromkeys(wide, "*")
    result = basinet.attractors(network, start=start, samples=100)
    assert [(one.states[0][-2:], one.share.share) for one in result.attractors] == [
        ("00", 1),
        ("10", 0),
    ]
    assert (result.certainty, result.start_count) == ("sampled", 2**60)
    with pytest.raises(basinet.TooLargeError):
        basinet.attractors(network, start=start, method="exhaustive")


def test_basins_are_sampled_from_the_start_alone(monkeypatch):
    monkeypatch.setattr(from_starts, "_MOST_GATE_STARTS", 0)
    network = Network({"a": "0", "b": "0", "c": "0", "kept": "kept | a & b & c"})
    result = basinet.attractors(network, start="a=1,b=*,c=*", samples=4000)
    assert [one.share.share for one in result.attractors] == pytest.approx([0.75, 0.25], abs=0.03)


@given(MODELS, SEEDS, st.booleans())
@settings(max_examples=40)
def test_a_random_run_takes_allowed_steps_into_an_attractor(pair, seed, is_listed):
    (network, model), rng = pair, random.Random(seed)
    classes, text = random_classes(rng, model.genes)
    graph = priority_graph(model, classes)
    if seed % 3 == 0:
        text, graph = "async", oracles.asynchronous_graph(model)
    start, follow = rng.choice(model.states()), random_run.random_trajectory

    def unlisted(*arguments):
        return follow(*arguments)._replace(attractor=None)

    with patch.object(random_run, "random_trajectory", follow if is_listed else unlisted):
        run = basinet.simulate(network, start=start, schedule=text, seed=seed)
    assert (run.certainty, run.states[0]) == ("sampled", start)
    assert all(graph.has_edge(*step) for step in pairwise(run.states))
    (end,) = (one for one in oracles.attracting_sets(graph) if set(one) & set(run.states))
    assert [state in end for state in run.states] == [False] * run.entry + [True]
    assert (run.attractor.length, run.attractor.states) == (len(end), end if is_listed else None)


def test_a_random_run_says_how_it_ended(mammalian, tmp_path):
    ask = {"start": "CycE=1,CycB=1,E2F=1", "schedule": "async"}
    runs = [basinet.simulate(mammalian, **ask, seed=seed) for seed in (1, 1, 2, 3)]
    assert runs[0].states == runs[1].states
    assert len({run.states for run in runs}) > 1
    assert "enters a fixed point" in runs[0].page().finding
    runs[0].save(tmp_path / "run.svg")
    cut = basinet.simulate(mammalian, **ask, steps=1)
    assert (cut.certainty, cut.attractor, len(cut.states)) == ("partial", None, 2)
    wide = Network({"on": "1"} | {f"g{i}": f"on & !g{i}" for i in range(30)})
    run = basinet.simulate(wide, start="on=0", schedule="async")
    assert (run.entry, run.attractor.length) == (1, 2**30)


@given(MODELS, SEEDS)
def test_classes_read_back_from_their_text(pair, seed):
    network, model = pair
    scheme = read_scheme(network, random_classes(random.Random(seed), model.genes)[1])
    assert read_scheme(network, str(scheme)) == scheme


def test_a_name_that_ends_in_a_sign_is_a_gene():
    network = Network(dict.fromkeys(["Ca", "Ca+", "B"], "0"))
    scheme = read_scheme(network, "Ca + over Ca+ over *")
    assert scheme.ranks[:2] == (((("Ca", 1),),), ((("Ca+", 1),), (("Ca+", -1),)))
    assert read_scheme(network, str(scheme)) == scheme


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Rb over CycB", "leave out E2F"),
        ("Rb over Rb+,*", r"name Rb\+ more than once"),
        ("* over *", r"\* more than once"),
        ("{Rb over *", "unmatched brace"),
        ("Rb over", "empty rank"),
        ("Rbb+ over *", "Rbb is not a gene"),
        ("Rb,*", "not a schedule"),
    ],
)
def test_faulty_classes_are_refused_with_their_cause(mammalian, text, cause):
    with pytest.raises(InputError, match=cause):
        basinet.attractors(mammalian, schedule=text)


def test_an_analysis_of_blocks_refuses_priority_classes(mammalian):
    with pytest.raises(InputError, match="cannot use priority classes"):
        basinet.orders(mammalian, schedule=FAURE)


def test_a_late_gene_waits_for_ever_while_an_early_one_cycles():
    network = Network({"clock": "!clock", "late": "1"})
    found = basinet.attractors(network, schedule="clock over *").attractors
    assert [one.pattern for one in found] == ["*0", "*1"]


def test_the_classes_of_faure_et_al_narrow_the_cell_cycle(mammalian):
    result = basinet.attractors(mammalian, schedule=FAURE)
    assert [(one.length, one.pattern) for one in result.attractors] == [
        (1, "0100010100"),
        (18, "10***0****"),
    ]


@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
def test_stored_classes_are_taken_by_name():
    path = reference("data/ginsim/2016-mammal-cell-cycle/Traynard_MultiLevel_MamCC_Apr2016.zginml")
    network = basinet.load(path)
    assert str(read_scheme(network, "Faure06")) == FAURE
    with pytest.raises(InputError, match="Faure06"):
        read_scheme(network, "Faure6")


@pytest.mark.parametrize("scheme", ["async", "on over *"])
def test_a_partial_result_says_what_is_certain(monkeypatch, scheme):
    monkeypatch.setattr("basinet.dynamics.asynchronous.listing.MOST_WORK", 1e-9)
    monkeypatch.setattr("basinet.dynamics.asynchronous.listing.WORK_BEFORE_TRAP_SPACES", 0)
    ring = {f"g{i}": f"on & (g{(i + 1) % 20} ^ !g{i} ^ g{(i + 7) % 20})" for i in range(20)}
    network = Network({"on": "on"} | ring | {"g0": "on & !g0"})
    result = basinet.attractors(network, schedule=scheme)
    assert (result.certainty, result.cut_by) == ("partial", "work")
    assert result.attractor_count == (2 if scheme == "async" else None)
    assert [one.pattern for one in result.attractors] == ["0" * 21]
    assert (result.has_all_fixed_points, result.trap_spaces) == (True, ("1" + "*" * 20,))
    assert "No fixed point is missing" in result.page().finding


def test_attractors_are_shown_by_phenotype(mammalian):
    for scheme in ("parallel", "async"):
        result = basinet.attractors(mammalian, schedule=scheme, phenotype=["G0:Rb=1", "M:CycB=1"])
        assert [one["phenotypes"] for one in result.to_dict()["attractors"]] == [
            {"G0": "always", "M": "never"},
            {"G0": "never", "M": "sometimes"},
        ]
        assert "1 with G0" in result.page().finding
        assert list(result.to_frame()["phenotype M"]) == ["never", "sometimes"]

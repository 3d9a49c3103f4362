import io
import random
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.text import Text

import basinet
from basinet.cli.main import main
from basinet.dynamics.state_graph import state_graph
from basinet.runtime.deadline import Deadline
from basinet.views.export import save
from basinet.views.figures.catalog import FIGURES, NothingToDrawError
from basinet.views.serializer import Serializer

import oracles
from strategies import networks, random_schedule

MAPK = Path(__file__).parents[3] / "shared/data/collection/070.bnet"
AWKWARD = ["$x^$", "<b>&amp;", "TNF\N{GREEK SMALL LETTER ALPHA}", 'id="a#b"', "long" * 40]


def sparse_network(genes):
    rng, names = random.Random(genes), [f"gene_{number}" for number in range(genes)]
    rules = ("{} & !{} | {}".format(*rng.sample(names, 3)) for _ in names)
    return basinet.Network(dict(zip(names, rules, strict=True)))


def awkward_network():
    rules = (basinet.ThresholdRule({name: -1}, -1) for name in AWKWARD[1:] + AWKWARD[:1])
    return basinet.Network(dict(zip(AWKWARD, rules, strict=True)))


def levels(genes):
    table = np.random.default_rng(0).normal(size=(30, genes)).cumsum(axis=0)
    table[1:, 1] = table[:-1, 0]
    table[3, 2] = np.nan
    return pd.DataFrame(table).add_prefix("gene_")


@cache
def yeast_tests():
    arcs = basinet.info(basinet.load("budding-yeast")).arcs
    truth = [arc[:2] for arc in arcs if arc.written]
    return basinet.suggest("budding-yeast-series", method="exact", truth=truth)


def results(mammalian):
    large = sparse_network(100)
    for network in (mammalian, awkward_network()):
        yield from (function(network) for function in (basinet.info, basinet.thresholds))
        yield from (function(network) for function in (basinet.attractors, basinet.census))
        yield from (function(network) for function in (basinet.orders, basinet.ensemble))
        yield basinet.simulate(network, start={})
        yield basinet.fates(network, start="*", runs=50, phenotype={AWKWARD[0]: "1"})
    yield basinet.screen(mammalian, phenotype=["arrest:Rb=1", "a long phenotype's name:CycB=1"])
    variants = basinet.ensemble(mammalian, arcs="written", size=5, fix="CycD=0")
    yield from (variants, basinet.screen(variants), basinet.fates(variants, start="*", runs=20))
    yield basinet.census(mammalian, samples=50, markers="CycE,CycA,CycB")
    yield basinet.attractors(mammalian, schedule="async")
    yield from (basinet.info(large), basinet.attractors(large, samples=100, limit=20))
    yield basinet.suggest("budding-yeast-series", experiments=True, method="exact", samples=20)
    for tests in (yeast_tests(), basinet.suggest(levels(100), sweeps=40)):
        yield from (tests, tests.inference, basinet.binarize(tests.subject))


def texts_of(figure):
    figure.canvas.draw()
    hidden = set(_undrawn_labels(figure))
    return [t for t in figure.findobj(Text) if t.get_text() and t.get_visible() and t not in hidden]


def _undrawn_labels(figure):
    """Matplotlib keeps labels for ticks that lie outside the axes, or whose axes are hidden."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        low, high = sorted(axis.get_view_interval())
        for tick in axis.majorTicks:
            if not axis.axes.axison or tick.get_loc() is None or not low <= tick.get_loc() <= high:
                yield from (tick.label1, tick.label2)


@pytest.mark.slow
def test_every_figure_has_whole_legible_labels_that_do_not_overlap(mammalian):
    drawn = set()
    for result in results(mammalian):
        for name in FIGURES[result.command]:
            try:
                figure = result.plot(name)
            except NothingToDrawError:
                continue
            drawn.add((result.command, name))
            texts, where = texts_of(figure), (result, name)
            assert min(text.get_fontsize() for text in texts) >= 6, where
            boxes = [text.get_window_extent().padded(-1.5) for text in texts]
            assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes), where
            lows, highs = np.array([(box.min, box.max) for box in boxes]).swapaxes(0, 1)
            reaches = (lows[:, None] <= highs).all(axis=2)
            pairs = np.argwhere(np.triu(reaches & reaches.T, 1))
            assert not [(texts[one], texts[other]) for one, other in pairs], where
    assert drawn == {(command, name) for command in FIGURES for name in FIGURES[command]}


def test_the_heat_map_shows_the_states(mammalian):
    found = basinet.attractors(mammalian)
    images = [axes.images[0].get_array() for axes in found.plot().axes if axes.images]
    shown = [tuple("".join(map(str, step)) for step in image.T) for image in images]
    assert shown == [attractor.states for attractor in found.attractors]


def test_the_census_bars_are_the_shares_of_the_paper(mammalian):
    figure = basinet.census(mammalian, fix="CycD=1,Rb=0,p27=0").plot()
    bars = figure.findobj(lambda artist: "dynamics-share" in (artist.get_gid() or ""))
    assert [round(1696 * bar.get_height()) for bar in bars] == [16, 298, 812, 432, 132, 6]


def test_the_matrix_has_targets_in_rows_and_marks_what_is_determined():
    found = yeast_tests().inference
    axes = found.plot("matrix").axes[0]
    row, column = found.genes.index("Cdh1"), found.genes.index("Clb1")
    assert axes.images[0].get_array()[row, column] == -1
    dots = axes.lines[-1].get_xydata().tolist()
    assert len(dots) == 8
    assert [column + 0.5, row + 0.5] in dots


@pytest.mark.parametrize("method", ["exact", "noisy"])
def test_the_outcomes_of_a_test_average_to_what_is_known_now(method):
    tests = basinet.suggest("budding-yeast-series", method=method, max_regulators=3)
    found, (regulator, target, *_, outcomes) = tests.inference, tests.suggestions[0]
    after = sum(p * found.given(regulator, target, v).frequencies.shares for v, p, _ in outcomes)
    now = found.findings[found.problem.genes.index(target)].frequencies.shares
    assert after == pytest.approx(now, abs=1e-6)


@settings(max_examples=30)
@given(networks(7, 4, 1, 0))
def test_the_state_graph_is_the_twin_s_step(pair):
    network, model = pair
    blocks = random_schedule(random.Random(network.digest), model.free)
    found = basinet.attractors(network, schedule=blocks)
    assert state_graph(network, found.schedule, 0) == (oracles.step_map(model, blocks), None)
    assert all(found.attractor_through(one.states[-1]) == one for one in found.attractors)


def test_a_large_state_graph_is_sampled_and_says_so():
    found = basinet.attractors(sparse_network(20))
    notes = " ".join(text.get_text() for text in texts_of(found.plot("basins")))
    assert "random states" in " ".join(notes.split())
    assert "Estimated." in notes


def shafts_and_boxes(network):
    """Dense points along each arc as it is drawn, and each gene's box."""
    axes = basinet.info(network).plot().axes[0]
    lines = (patch.get_path() for patch in axes.findobj(PathPatch) if not patch.get_fill())
    polylines = (part for line in lines for part in split_at_moves(line))
    shafts = [
        np.linspace(part[:-1], part[1:], 10).swapaxes(0, 1).reshape(-1, 2) for part in polylines
    ]
    return shafts, [box.get_bbox() for box in axes.findobj(FancyBboxPatch)]


def split_at_moves(path):
    return np.split(path.vertices, np.flatnonzero(path.codes == path.MOVETO)[1:])


@pytest.mark.parametrize("model", ["generated", MAPK])
def test_no_arc_crosses_an_unrelated_gene(model):
    if model == MAPK and not MAPK.exists():
        pytest.skip("needs the collection of models")
    network = basinet.load(MAPK) if model == MAPK else sparse_network(50)
    shafts, boxes = shafts_and_boxes(network)
    assert len(shafts) == sum(arc.written for arc in network.arcs())
    for shaft in shafts:
        others = [box for box in boxes if not box.padded(0.1).count_contains(shaft[[0, -1]])]
        assert len(others) >= len(boxes) - 2
        assert not any(box.count_contains(shaft) for box in others)


def test_arcs_in_both_directions_part():
    (there, back), _ = shafts_and_boxes(basinet.Network({"A": "B", "B": "A"}))
    assert np.linalg.norm(there[:, None] - back, axis=2).min() > 0.04


@pytest.mark.slow
def test_a_graph_too_large_to_route_says_so():
    notes = " ".join(
        text.get_text() for text in basinet.info(sparse_network(150)).plot().findobj(Text)
    )
    assert "drawn straight" in notes


def test_a_deadline_that_passes_during_the_drawing_stops_it(mammalian, tmp_path):
    deadline, checks = Deadline(), iter([False, False])
    deadline.is_abandoned = lambda: next(checks, True)
    save(
        basinet.info(mammalian), tmp_path / "a.png", serializer=(serializer := Serializer(deadline))
    )
    assert serializer.was_cut
    assert not list(tmp_path.iterdir())


def test_names_stay_text_whatever_the_user_s_style():
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "path"}):
        basinet.info(awkward_network()).plot().savefig(buffer := io.BytesIO(), format="svg")
        assert matplotlib.rcParams["text.usetex"]
    texts = ElementTree.fromstring(buffer.getvalue()).findall(".//{*}text")
    assert set(AWKWARD[:4]) <= {text.text for text in texts}


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_the_command_writes_the_same_figure_each_time(tmp_path, suffix, start):
    paths = [tmp_path / f"{name}.{suffix}" for name in ("one", "two", "other")]
    for path, figure in zip(paths, ("basins", "basins", "attractors"), strict=True):
        assert main(["attractors", "mammalian", "--figure", figure, "-o", str(path)]) == 0
    one, two, other = (path.read_bytes() for path in paths)
    assert one.startswith(start)
    assert one == two != other


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("attractors mammalian --figure basin -o x.svg", "Did you mean basins?"),
        ("attractors mammalian --figure basins", "--figure needs -o"),
        ("attractors mammalian --figure basins -o x.csv", "a figure is written as"),
        ("census budding-yeast --fix Cln3=0,MBF=0,SBF=0 -o x.svg", "nothing to draw"),
        ("report mammalian -o x.png", "no figure of its own"),
    ],
)
def test_a_figure_that_cannot_be_is_refused(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

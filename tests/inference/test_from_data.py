"""Runnable networks from data, and the knock-downs that they suggest."""

import json
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from math import factorial, prod
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

import basinet
from basinet.cli.commands import cli
from basinet.inference import experiments
from basinet.inference.connection import Connection
from basinet.inference.runnable import drawn, held_out, rule_chain, rule_kernels
from basinet.inference.runnable.rule_kernels import BIASES, Noise, Prior, Rules, Scratch, Steps
from basinet.model.experiment import Series
from basinet.model.intervention import Intervention
from basinet.model.rules.algebra import Bits
from basinet.views.text.drawn_networks import with_networks
from basinet.views.text.finding_and_tables import Page
from basinet.wiring.canalising.family import RuleFamily

MODEL = basinet.Network({"D": "!A", "A": "B & !C", "B": "A | D", "C": "B", "E": "E"})


@pytest.fixture(autouse=True)
def short_chains(monkeypatch):
    monkeypatch.setattr(rule_chain, "_WARM_UP", 8)
    monkeypatch.setattr(rule_chain, "_SWEEPS", 4)


def run(network, state, steps, blocks=None, off=None):
    values, states = dict(zip(network.genes, map(int, state), strict=True)), []
    for _ in range(steps + 1):
        values |= {off: 0} if off else {}
        states.append([values[gene] for gene in network.genes])
        for block in blocks or [network.genes]:
            network.update(Bits(), values, [gene for gene in block if gene != off])
    return states


def simulated(courses=24, flips=0.03, **how):
    rng = np.random.default_rng(0)
    levels = np.vstack([run(MODEL, rng.integers(2, size=5), 3, **how) for _ in range(courses)])
    runs = tuple(tuple(range(4 * at, 4 * at + 4)) for at in range(courses))
    return Series(MODEL.genes, levels ^ (rng.random(levels.shape) < flips), runs)


def unsolved(series, **options):
    """Networks from bits need none of the method's own findings, which are slower to get."""
    return basinet.infer(series, timeout=1e-9, **options)


@cache
def recovered():
    return unsolved(simulated()).draw(24)


def commonest(found):
    return {one.gene: one.rule for one in found.rules}


def family_posterior(steps, beliefs, noise, prior):
    """The twin: every rule of gene 0, by summing over its regulators' true values."""
    weights = {}
    for size in range(prior.caps[0] + 1):
        for genes, ons in product(combinations(range(3), size), product((0, 1), repeat=size)):
            terms = [2 * gene + on for gene, on in zip(genes, ons, strict=True)]
            if not set(np.flatnonzero(prior.required[0])) <= set(genes):
                continue
            signs = {str(gene): 2 * on - 1 for gene, on in zip(genes, ons, strict=True)}
            options = {
                bias: (chance, [bias]) for bias, chance in zip(BIASES, prior.biases, strict=True)
            }
            if size:
                options = {
                    (
                        rule.starts_with_or,
                        tuple(tuple(terms[i] for i in one) for one in rule.layers),
                    ): (
                        prod(map(factorial, map(len, rule.layers)))
                        / factorial(size)
                        / 2 ** (size - 1),
                        [rule.table(signs) >> row & 1 for row in range(1 << size)],
                    )
                    for rule in RuleFamily(signs)
                }
            for key, (weight, table) in options.items():
                weights[key] = weight * prior.odds[0, terms].prod()
                for step, on in enumerate(beliefs[0]):
                    true = sum(
                        output
                        * prod(on[g] if row >> i & 1 else 1 - on[g] for i, g in enumerate(genes))
                        for row, output in enumerate(table)
                    )
                    true += noise.misfits[0] * (1 - 2 * true)
                    true = noise.rate * true + (1 - noise.rate) * on[0]
                    seen = true + noise.flip * (1 - 2 * true)
                    weights[key] *= seen if steps.bits[1, step, 0] else 1 - seen
    return {key: weight / sum(weights.values()) for key, weight in weights.items()}


@pytest.mark.parametrize(("cap", "required"), [(3, []), (2, []), (3, [1]), (0, [])])
def test_gibbs_steps_sample_the_posterior_over_the_whole_family(cap, required):
    rng, count, draws = np.random.default_rng(cap), 18, 8000
    never = np.zeros(count, bool)
    bits = rng.integers(2, size=(2, count, 3), dtype=np.int8)
    bits[1, :, 0] = bits[0, :, 1] & (bits[0, :, 0] | 1 - bits[0, :, 2])
    steps = Steps(bits, bits > 1, never, never, np.zeros(3, int), np.arange(3))
    beliefs = 0.6 * bits + 0.4 * rng.random(bits.shape)
    noise = Noise(0.1, 0.7, np.full(3, 0.05))
    odds, needed = rng.uniform(0.2, 2, (3, 6)).astype(np.float32), np.zeros((3, 3), bool)
    needed[0, required] = True
    prior = Prior(odds, needed, np.full(3, cap), rng.dirichlet(np.ones(5)))
    rules = Rules(needed.sum(axis=1), np.full((3, 3), 2), np.zeros((3, 3), bool), np.zeros(3))
    work = Scratch(np.empty(6, int), np.empty((count, 6)), np.empty((9, 6)), *np.empty((2, 4)))
    found = Counter()
    for uniforms in rng.random((draws, 1, 4, 3)):
        rule_kernels.redraw(steps, beliefs, rules, noise, prior, 0, uniforms, work)
        found[drawn._layers(rules, 0) if rules.sizes[0] else rules.biases[0]] += 1 / draws
    expected = family_posterior(steps, beliefs, noise, prior)
    assert found.keys() <= expected.keys()
    assert max(abs(found[key] - share) for key, share in expected.items()) < 0.015


def test_forecasts_are_those_of_the_network_that_is_returned():
    series = simulated(flips=0, blocks=[["B", "E"], ["A", "C", "D"]])
    training = unsolved(series, schedule="(B,E)(A,C,D)").training
    evidence = training.evidence(training.without(()))
    draws, steps = rule_chain.draw_rules(evidence, [2], [0]), rule_chain.steps_of(evidence.problem)
    steps.bits[1] = rule_kernels.MISSING
    for draw, network in zip(draws, drawn._networks(training, draws, None), strict=True):
        certain = draw._replace(noise=Noise(0.0, 1.0, np.zeros(5)))
        found = rule_chain.forecasts(steps._replace(follows=steps.follows & False), certain)
        starts = series.levels[evidence.problem.starts]
        ends = np.array([run(network, one, 1, ["BE", "ACD"])[1] for one in starts])
        assert (found == ends[:, np.argsort(MODEL.genes)]).all()
        assert (ends == series.levels[evidence.problem.ends]).all()


def test_rules_and_noise_are_recovered_and_predict_what_was_held_out():
    found = recovered()
    assert commonest(found) == {"A": "B & !C", "B": "A | D", "C": "B", "D": "!A", "E": "E"}
    assert (found.size, found.unexplained) == (24, ["E"])
    assert found.noise == pytest.approx(0.03, abs=0.025)
    test = found.held_out
    assert (test.better, test.whole_courses, test.transitions) == (True, True, 72)
    assert test.networks.right > 0.85 > 0.7 > max(test.nothing_changes.right, test.chance.right)
    assert found.networks[0].genes == MODEL.genes
    assert not found.networks.notes


def test_noise_gives_no_arc_and_the_networks_carry_a_warning():
    levels = np.random.default_rng(1).integers(2, size=(60, 8))
    result = unsolved(Series(tuple("ABCDEFGH"), levels, (tuple(range(60)),)))
    found = result.draw(16)
    assert not found.held_out.better
    assert len(found.unexplained) == 8
    assert sum(arc.share for arc in found.arcs) < 3
    assert found.networks.notes[0].suspicious
    assert "these data give no gene a regulator" in str(replace(result, drawn=found))


def test_genes_that_only_follow_the_clock_do_not_pass():
    rng = np.random.default_rng(0)
    times = np.cumsum(rng.uniform(0.7, 1.3, 40))
    waves = np.sin(2 * np.pi * (times[:, None] / 9 + rng.random(12))) > 0
    series = Series(tuple("ABCDEFGHIJKL"), waves, (tuple(range(40)),), times=tuple(times))
    test = unsolved(series).draw(2).held_out
    assert test.clock.brier < test.networks.brier < 0.8 * test.own_past.brier
    assert not test.better


@pytest.mark.parametrize(("method", "courses"), [("graded", 1), ("noisy", 4)])
def test_hidden_samples_have_no_part_in_their_prediction(method, courses):
    rng = np.random.default_rng(2)
    runs = tuple(map(tuple, np.arange(20).reshape(courses, -1).tolist()))
    series = Series(tuple("ABC"), rng.random((20, 3)), runs)
    options = {"method": method, "steady_end": True}
    training = unsolved(series, **options).training
    pairs = list(held_out._folds(training, whole_courses=courses > 1))[-1]
    levels = series.levels.copy()
    levels[[end for _, end in pairs]] += rng.normal(0, 5, (len(pairs), 3))
    other = unsolved(replace(series, levels=levels), **options).training
    first, second = (held_out._test(one, pairs, 1) for one in (training, other))
    assert (first.after != second.after).any()
    assert (first.networks[0] == second.networks[0]).all()  # The one start that was not hidden.


def test_replicates_are_hidden_together():
    series = simulated(8)
    design = {"conditions": [str(at // 8) for at in range(32)], "replicates": [*"11112222"] * 4}
    training = unsolved(replace(series, **design), method="exact").training
    folds = held_out._folds(training, whole_courses=True)
    assert [{end // 8 for _, end in pairs} for pairs in folds] == [{0}, {1}, {2}, {3}]


def test_every_network_obeys_the_prior():
    prior = [("E", "C", "inhibits"), ("A", "D", "forbidden"), ("C", "A", "may-activate")]
    result = unsolved(simulated(8), prior=prior, max_regulators=2)
    for network in result.draw(8).networks:
        signs = {gene: rule.written_signs() for gene, rule in network.rules.items()}
        assert (signs["C"]["E"], signs["D"].get("A"), signs["A"].get("C", 1)) == (-1, None, 1)
        assert max(map(len, signs.values())) <= 2


def test_a_clamped_gene_says_nothing_of_its_own_rule():
    held = simulated(off="C")
    held = replace(held, clamps=(Intervention({"C": 0}),) * len(held.levels))
    assert commonest(unsolved([simulated(12), held]).draw(8))["C"] == "B"


def test_steady_states_alone_are_untested():
    series = replace(simulated(2), runs=tuple((at,) for at in range(8)), steady=(True,) * 8)
    result = unsolved(series)
    assert "untested" in str(replace(result, drawn=result.draw(2)))


def test_knock_downs_match_plain_simulation():
    starts, blocks = np.random.default_rng(3).random((3, 5)) < 0.5, [["B"], [*"ACDE"]]
    ends = experiments.knock_downs(MODEL, MODEL.genes, blocks, starts)
    for (held, off), (at, start) in product(enumerate([*MODEL.genes, None]), enumerate(starts)):
        assert ends[:, held, at].tolist() == run(MODEL, start, experiments.STEPS, blocks, off)[-1]


def test_the_best_experiment_is_the_one_that_tells_the_networks_apart():
    rules = {"A": "A", "B": "B", "D": "B"}
    networks = [basinet.Network(rules | {"C": rule}) for rule in ("A", "C")]
    series = Series(tuple("ABCD"), np.ones((2, 4)), ((0, 1),))
    best, *others = experiments.rank_experiments(networks, unsolved(series).training)
    assert best == ("A=0", "A", 1.0, (("C", 0.5, 0.0, 1.0),), (("C", 0.5),))
    assert [one.information for one in others] == [0, 0, 0]
    done = replace(series, clamps=(Intervention(), Intervention({"A": 0})))
    ranked = experiments.rank_experiments(networks, unsolved(done).training)
    assert [one.gene for one in ranked] == ["B", "C", "D"]


@pytest.mark.parametrize("method", ["exact", "noisy", "graded"])
def test_commands_go_from_a_table_to_networks_and_experiments(method, tmp_path):
    table, folder = tmp_path / "levels.csv", tmp_path / "networks"
    rows = (f"{at},{a},{b},{c}\n" for at, (a, b, c, *_) in enumerate(simulated(1).levels))
    table.write_text("time,X,Y,Z\n" + "".join(rows))
    options = {"method": method, "size": 4} | ({"sweeps": 24} if method == "graded" else {})
    shared = [str(table), "--json", *(f"--{name}={value}" for name, value in options.items())]
    written = CliRunner().invoke(cli, ["infer", *shared, "--networks", str(folder)])
    fields = json.loads(written.stdout)
    assert (fields["certainty"], fields["drawn"]["held_out"]["transitions"]) == ("sampled", 3)
    result = basinet.suggest(table, experiments=True, jobs=1, **options)
    assert list(basinet.load_networks(folder)) == list(result.inference.networks())
    listed = result.to_dict()["experiments"]
    assert sorted(one["clamp"] for one in listed) == ["X=0", "Y=0", "Z=0"]
    assert listed == sorted(listed, key=lambda one: -round(one["information"], 9))
    assert list(result.to_frame()["clamp"]) == [one["clamp"] for one in listed]
    assert "not shown to predict" in str(result)


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (basinet.infer, {"size": 0}, "from 1 to"),
        (basinet.infer, {"size": 5, "target": "Cdh1"}, "whole networks"),
        (basinet.infer, {"size": 5, "samples": 5, "method": "exact"}, "one kind"),
        (basinet.suggest, {"size": 5}, "only .*experiments"),
        (basinet.suggest, {"experiments": True, "pool": True}, "whole networks"),
        (basinet.suggest, {"experiments": True, "by": "score", "method": "exact"}, "no score"),
    ],
)
def test_options_that_cannot_apply_are_refused(function, options, message):
    with pytest.raises(basinet.InputError, match=message):
        function("budding-yeast-series", **options)


def test_out_of_time_there_is_no_experiment():
    result = basinet.suggest("budding-yeast-series", experiments=True, timeout=1e-9)
    assert (result.certainty, result.experiments) == ("partial", ())
    assert str(result).startswith("Partial")


def test_self_regulation_is_never_the_headline():
    result = basinet.suggest(
        simulated(1), method="exact", prior=[("A", "*", "may-activate")], regulators="A"
    )
    assert result.suggestions[0].regulator == result.suggestions[0].target
    best = next(result.between_genes())
    assert f"Test whether A regulates {best.target}:" in str(result)
    assert best.target != "A"


def test_likely_edges_that_the_networks_lack_are_named():
    likely = [Connection("A", "D", 1, 0, 0, 0.2), Connection("E", "C", 0, 0.05, 0.95, 0.2)]
    result = SimpleNamespace(method="graded", drawn=recovered(), connections=likely)
    finding = with_networks(Page("", []), result).finding
    assert "Most of them lack 1 edge that the levels make likely (E to C)" in finding


def test_one_network_cannot_rank_experiments():
    with pytest.raises(basinet.InputError, match="at least 2"):
        basinet.suggest("budding-yeast-series", experiments=True, size=1)


def test_a_folder_that_was_not_written_is_named(tmp_path):
    arguments = ["infer", "budding-yeast-series", "--timeout", "1e-9", "--networks", tmp_path / "n"]
    assert "no networks were drawn" in CliRunner().invoke(cli, list(map(str, arguments))).output

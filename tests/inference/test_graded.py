"""The graded model, against a dense Gaussian twin and a direct sum over every set of columns."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import basinet
from basinet.inference.courses import courses_of, transformed
from basinet.inference.methods import graded_kernels as kernels
from basinet.inference.methods.graded import constraints_of
from basinet.inference.methods.graded_chain import Chain, Constraints
from basinet.inference.methods.graded_design import Form, design_of, ranking_forms
from basinet.model.experiment import Series
from basinet.rows.posterior import EMPTY

from support import reference

GENES = 3


def small_chain(seed):
    """Two uneven courses and a steady state, with missing levels and every action of a column."""
    rng = np.random.default_rng(seed)
    levels = rng.normal(size=(12, GENES))
    levels[rng.integers(12, size=2), 0] = np.nan
    times = (*rng.exponential(size=11).cumsum(), None)
    runs = (tuple(range(6)), tuple(range(6, 11)), (11,))
    courses = courses_of(Series(("A", "B", "C"), levels, runs, times=times))
    actions = (kernels.RAMPED, kernels.HELD, kernels.DIRECT)
    design = design_of(courses, [Form(rng.normal(size=(12, GENES)), one) for one in actions])
    signs = np.repeat(~np.eye(GENES, dtype=bool)[:, :, None], 2, axis=2)
    chain = Chain(design, Constraints(signs, signs[..., 0] & False, np.full(GENES, 3)), [seed])
    chain.state.parameters[:] = rng.normal([0, -1.5, -2, -2], 0.7)
    return chain, rng


def response(design, candidate, rate):
    """What a candidate with a coefficient of 1 adds to the levels, by integrating each step."""
    first = len(design.kinds) * GENES + 1
    course, kind = divmod(candidate - first, design.stimuli)
    tile, lane = divmod(candidate, kernels.TILE) if candidate < first else (-1, kind)
    values = design.columns[tile, :, lane] * (candidate < first or design.courses == course)
    action = design.actions[tile, lane]
    if action == kernels.DIRECT:
        return values
    levels, shares = np.array(values, float), (np.arange(2000) + 0.5) / 2000
    for k in np.flatnonzero(np.isfinite(design.steps)):
        start = values[k] if action == kernels.HELD else values[k - 1]
        decay, drive = rate * design.steps[k], start + shares * (values[k] - start)
        levels[k] = np.exp(-decay) * levels[k - 1]
        levels[k] += decay * np.mean(np.exp(-decay * (1 - shares)) * drive)
    return levels


def dense(chain, candidates):
    """The first gene's log likelihood, and the posterior mean of its measurement errors."""
    design, (rate, noise, process, drift) = chain.design, np.exp(chain.state.parameters[0])
    clock = np.where(np.isinf(design.steps), 1e5, design.steps).cumsum()
    apart = abs(clock[:, None] - clock)
    covariance = process * np.exp(-rate * apart) + drift * np.exp(-apart / kernels.DRIFT_TIME)
    covariance += noise * np.eye(len(clock))
    for candidate in [len(design.kinds) * GENES, *candidates]:
        column = response(design, candidate, rate)
        covariance += np.outer(column, column) / design.stiffness[candidate]
    known = design.observed[0]
    covariance, levels = covariance[np.ix_(known, known)], design.levels[0, known]
    solved = np.linalg.solve(covariance, levels)
    return -(np.linalg.slogdet(covariance)[1] + levels @ solved) / 2, noise * solved


@pytest.mark.parametrize("seed", range(12))
def test_the_filter_equals_a_dense_gaussian(seed):
    chain, rng = small_chain(seed)
    design, work = chain.design, chain.scratch()
    members = rng.choice(np.delete(np.arange(len(design.stiffness)), 9), seed % 6, replace=False)
    chain.state.slots[0, 1 : 1 + len(members)] = members
    expected, errors = dense(chain, members)
    assert kernels.log_likelihood(design, chain.state, work, 0) == pytest.approx(expected, abs=2e-3)
    found = np.zeros(design.levels.shape)
    kernels.add_noise(design, chain.state, work, found)
    assert found[0, design.observed[0]] == pytest.approx(errors, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_sampler_equals_a_sum_over_all_sets(seed):
    chain, rng = small_chain(seed)
    design, sweeps, kinds = chain.design, 3000, chain.design.stimuli
    stimuli = np.eye(kinds)[2] * 0.5
    edges = [[None, *((gene + 3 * form, 1 / 3) for form in range(3))] for gene in (1, 2)]
    pulses = [[None, (10 + course * kinds + 2, 0.5)] for course in range(2)]
    sums = np.zeros(3)
    for choice in product(*edges, *pulses):
        members = dict(filter(None, choice))
        weight = np.exp(dense(chain, members)[0]) * np.prod(list(members.values()))
        sums += weight * np.array([True, *map(bool, choice[:2])])
    odds = np.repeat(1 - np.eye(GENES, dtype=np.float32)[:, :, None], 2, axis=2) / 2
    required, ones = np.full_like(chain.state.slots, EMPTY), np.ones(4)
    prior = kernels.Prior(odds, required, np.full(3, 3), ones[:2], ones[:3], stimuli, ones, ones)
    tally = np.zeros((sweeps, 1, GENES, 1), np.float32)
    luck, jumps = rng.random((sweeps, 4 + required.shape[1])), np.zeros((sweeps, 4))
    targets = np.zeros(sweeps, np.int64)
    kernels.sweep(design, prior, chain.state, chain.scratch(), targets, luck, jumps, tally)
    assert tally.mean(axis=0).ravel() == pytest.approx([0, *sums[1:] / sums[0]], abs=0.025)


def linear_series(seed, genes=6, samples=60):
    """g1 is activated by g0, and g2 inhibited by g1. The levels are log ratios."""
    levels = np.random.default_rng(seed).normal(size=(samples, genes))
    for step in range(1, samples):
        levels[step] += 0.5 * levels[step - 1]
        levels[step, 1:3] += [1.2, -1.2] * levels[step - 1, :2]
    return pd.DataFrame(levels, columns=[f"g{gene}" for gene in range(genes)])


def test_signed_edges_are_found_and_called():
    result = basinet.infer(linear_series(1))
    assert (result.method, result.certainty) == ("graded", "sampled")
    assert result.connection("g0", "g1").activate > 0.95
    assert result.connection("g1", "g2").inhibit > 0.95
    assert {edge[:2] for edge in result.called()} == {("g0", "g1"), ("g1", "g2")}
    assert [one["called"] for one in result.to_dict()["connections"][:3]] == [True, True, False]


def test_the_most_required_regulators_fit_in_a_tile():
    prior = [(f"g{gene}", "g2", "activates") for gene in range(3, 23)]
    problem = basinet.infer(linear_series(1, 34, 40), prior=prior, timeout=1e-9).problem
    design = design_of(problem.courses, ranking_forms(problem.courses, problem.courses.levels))
    chain, target = Chain(design, constraints_of(problem), [0]), problem.genes.index("g2")
    assert chain.state.slots.shape[1] + 2 == kernels.TILE
    slots = chain.state.slots[target]
    slots[20:] = np.setdiff1d(range(34), [*slots, target])[:10]
    tally = np.zeros((1, 1, 34, 2), np.float32)
    chain.sweep(np.array([target]), chain.scratch(), tally)
    required = ~problem.allowed[target, :, 1]
    assert tally[0, 0, required] == pytest.approx(np.tile([0, 1], (20, 1)), abs=1e-4)


def test_longer_chains_have_smaller_errors():
    def error(sweeps):
        result = basinet.infer(linear_series(1, genes=4, samples=12), sweeps=sweeps)
        return np.mean([one.error for one in result.connections])

    assert error(24) > 2 * error(400)


def test_the_outcomes_of_a_test_average_to_what_is_known_now():
    tests = basinet.suggest(linear_series(1), target="g2")
    found, (regulator, target, *_, outcomes) = tests.inference, tests.suggestions[0]
    after = sum(p * found.given(regulator, target, v).frequencies.shares for v, p, _ in outcomes)
    assert after == pytest.approx(found.findings[2].frequencies.shares, abs=0.15)


def test_a_gene_that_never_changes_teaches_nothing():
    result = basinet.infer(linear_series(2).assign(flat=3.0))
    for found in result.connections:
        if found.target == "flat":
            assert 1 - found.none == pytest.approx(found.baseline, abs=0.1)
    assert np.isfinite(result.presence).all()


@pytest.mark.parametrize("unit", [1e-200, 1e140])
def test_the_unit_of_measurement_does_not_matter(unit):
    expected = basinet.infer(linear_series(3)).presence
    assert basinet.infer(linear_series(3) * unit).presence == pytest.approx(expected, abs=1e-3)


def test_one_level_below_zero_changes_little():
    levels = np.random.default_rng(0).uniform(0.1, 1, (20, 5))
    levels[3, 2] = 0.001
    other = np.where(levels == 0.001, -0.001, levels)
    assert np.delete(transformed(other)[0] - transformed(levels)[0], 3, 0) == pytest.approx(
        0, abs=1e-3
    )
    assert transformed(other)[1].max() < 0.01


def test_steps_are_the_real_intervals():
    table = linear_series(0, samples=5).assign(time=[0, 10, 20, 30, 90])
    assert basinet.infer(table).problem.courses.steps.tolist() == [np.inf, 1, 1, 1, 6]


def test_a_signed_prior_holds_and_its_contradiction_is_said():
    prior = [("g0", "g1", "may-inhibit"), ("g1", "g2", "inhibits"), ("g4", "g5", "forbidden")]
    result = basinet.infer(linear_series(1), prior=prior)
    assert result.connection("g0", "g1").activate == 0
    assert result.connection("g0", "g1").inhibit < 0.2
    assert [one[:3] for one in result.contradictions] == [("g0", "g1", 1)]
    assert "contradict the prior: without it, they say that g0 activates g1" in str(result)


@pytest.mark.slow
def test_dream4_and_its_knockouts():
    precisions = []
    for number in (1, 2):
        series, knockouts, gold = (
            reference(f"data/dream4/size10_{number}_{name}")
            for name in ("timeseries.tsv", "knockouts.csv", "gold.csv")
        )
        scores = (basinet.infer(data, truth=gold).scores for data in (series, [series, knockouts]))
        precisions.append([one["directed"].average_precision for one in scores])
    assert np.mean(precisions, axis=0)[0] > 0.74
    assert (np.diff(precisions) > 0).all()

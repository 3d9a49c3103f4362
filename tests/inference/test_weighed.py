"""The noisy method, against direct sums over every row."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import basinet
from basinet.inference.methods import noisy
from basinet.inference.problem import Problem, chance_of_edge, transitions_of
from basinet.model.experiment import joined
from basinet.rows.posterior import EMPTY, RowPrior, weigh_all
from basinet.rows.posterior_chains import Neighbours, weigh_by_chains

from strategies import studies


def as_terms(row):
    return np.array([[2 * j + (value > 0) if value else EMPTY for j, value in enumerate(row)]])


def check_extensions(likelihood, rows, expected, tolerance):
    """Every way to reach a row, as a whole or as a smaller row plus a term, gives its value."""
    for row in rows:
        terms = as_terms(row)
        found = [likelihood.extended(terms, len(row))[0, -1]]
        for entry in np.flatnonzero(row):
            rest = np.where(np.arange(len(row)) == entry, EMPTY, terms)
            found.append(likelihood.extended(rest, 0)[0, terms[0, entry]])
            found.append(likelihood.extended(rest, int(entry))[0, terms[0, entry] % 2])
        assert found == pytest.approx([found[0]] * len(found), abs=1e-6)
        assert found[0] == pytest.approx(expected(row), abs=tolerance)


@settings(max_examples=25)
@given(studies(3))
def test_the_noisy_likelihood_equals_a_sum_over_all_true_values(case):
    frames, options, study = case
    problem, target = basinet.infer(frames, method="exact", **options).problem, len(study.steps) % 3
    likelihood = noisy.NoisyLikelihood(problem, target, noisy.Noise(0.1, 0.03, 0.2), cap=3)
    driven = noisy.DRIVEN_ODDS * np.exp(noisy._as_markov_chain(problem, target))

    def expected(row):
        by_basal = [study.noisy_likelihood(target, row, basal, 0.1, 0.03) for basal in (-1, 0, 1)]
        return np.log(np.dot(by_basal, [0.1, 0.8, 0.1]) + driven)

    check_extensions(likelihood, list(product((-1, 0, 1), repeat=3))[::2], expected, 1e-9)


@pytest.mark.parametrize("genes", [20, 40, 1100])
def test_candidates_weighed_by_blocks_fit_as_they_do_one_by_one(genes):
    rng = np.random.default_rng(genes)
    frames = [pd.DataFrame(rng.integers(2, size=(n, genes))).add_prefix("g") for n in (6, 300)]
    series = joined(list(map(basinet.load_series, frames)))
    allowed, zeros = np.ones((genes, genes, 3), bool), np.zeros(genes, np.int64)
    steps = transitions_of(series, steady_end=False)
    problem = Problem(series, False, steps, allowed, None, None, zeros > 0, zeros, False, 0)
    guide = noisy.NoisyLikelihood(problem, 0, noisy.Noise(0.01, 0.001, 0.2), cap=2).guide()
    rows = np.array([[3, term] for term in range(4, 2 * genes)])
    together = guide.extended(np.array([[3, EMPTY]]), 2)[0, :EMPTY]
    assert together == pytest.approx(guide.extended(rows, genes)[:, 0], abs=1e-9)


def test_a_long_series_does_not_underflow():
    rng = np.random.default_rng(0)
    driver = rng.integers(2, size=5000)
    data = pd.DataFrame({"A": driver, "B": np.roll(driver, 1) ^ (rng.random(5000) < 0.1)})
    assert basinet.infer(data, sweeps=24).connection("A", "B").activate > 0.999


class Arbitrary:
    """A likelihood with no structure at all, as a table over rows."""

    def __init__(self, rng, entries):
        self.entries = entries
        self.logs = {row: rng.normal() for row in product((-1, 0, 1), repeat=entries)}

    def of(self, terms):
        values = {term // 2: 2 * (term % 2) - 1 for term in terms if term != EMPTY}
        return self.logs[tuple(values.get(entry, 0) for entry in range(self.entries))]

    def extended(self, rows, first):
        offered = [*range(2 * first, 2 * self.entries), EMPTY]
        return np.array([[self.of([*row, term]) for term in offered] for row in rows.tolist()])


def arbitrary_case(seed, entries=4):
    rng = np.random.default_rng(seed)
    required = rng.random(entries) < 0.2
    odds = rng.uniform(0.1, 1, (entries, 2)) * (rng.random((entries, 2)) < 0.8)
    odds[required, 1] = 0.3
    prior = RowPrior(odds, required, int(required.sum() + rng.integers(4)))
    likelihood, posterior, before = Arbitrary(rng, entries), *np.zeros((2, entries, 3))
    for row, log in likelihood.logs.items():
        factors = [
            odds[j, int(value > 0)] if value else not required[j] for j, value in enumerate(row)
        ]
        weight = np.prod(factors) * (np.count_nonzero(row) <= prior.cap)
        posterior[np.arange(entries), np.add(row, 1)] += weight * np.exp(log)
        before[np.arange(entries), np.add(row, 1)] += weight
    return likelihood, prior, posterior / posterior[0].sum(), before / before[0].sum()


@pytest.mark.parametrize("cells", [1, 10_000])
@pytest.mark.parametrize("seed", range(20))
def test_weighing_all_rows_equals_a_direct_sum(monkeypatch, seed, cells):
    monkeypatch.setattr("basinet.rows.posterior._CELLS_PER_CALL", cells)
    likelihood, prior, posterior, before = arbitrary_case(seed)
    assert weigh_all(likelihood, prior).frequencies.shares == pytest.approx(posterior)
    baseline = chance_of_edge(prior.odds.sum(axis=1), prior.required, prior.cap)
    assert baseline == pytest.approx(1 - before[:, 1])


def test_typical_rows_are_drawn_from_the_posterior(monkeypatch):
    monkeypatch.setattr("basinet.rows.posterior._CELLS_PER_CALL", 30)
    monkeypatch.setattr("basinet.rows.posterior.TYPICAL_ROWS", 4000)
    likelihood, prior, posterior, _ = next(
        c for c in map(arbitrary_case, range(99)) if c[1].room == 3
    )
    typical = weigh_all(likelihood, prior).typical
    shares = [(typical == term).any(axis=1).mean() for term in range(8)]
    assert shares == pytest.approx(posterior[:, ::2].ravel(), abs=0.03)


@pytest.mark.parametrize("stems_kept", [4, 256])
def test_the_chains_agree_with_a_direct_sum(monkeypatch, stems_kept):
    monkeypatch.setattr("basinet.rows.posterior_chains._STEMS_KEPT", stems_kept)
    covered = []
    for seed in range(12):
        likelihood, prior, posterior, _ = arbitrary_case(seed)
        if prior.room:
            rows, rng = Neighbours(likelihood, prior), np.random.default_rng(seed)
            shares, errors, rhat, _ = weigh_by_chains(rows, rows, 240, rng).frequencies
            assert rhat < 1.1
            assert shares == pytest.approx(posterior, abs=0.06)
            covered += list(abs(shares - posterior) <= errors[:, None])
    assert np.mean(covered) > 0.9


class Needle:
    """Three terms fit well together, and nothing leads to them."""

    def extended(self, rows, first):
        offered = [*range(2 * first, 60), EMPTY]
        return np.array(
            [[50.0 * ({*row, t} >= {1, 3, 5}) for t in offered] for row in rows.tolist()]
        )


def test_a_row_that_only_some_chains_find_fails_the_check():
    rows = Neighbours(Needle(), RowPrior(np.full((30, 2), 0.1), np.zeros(30, bool), 3))
    runs = [weigh_by_chains(rows, rows, 48, np.random.default_rng(seed)) for seed in range(6)]
    split = [one for one, _ in runs if 0.2 < one.shares[0, 2] < 0.8]
    assert split
    assert all(one.rhat > 1.1 and one.disputed[0] for one in split)


def test_noisy_finds_the_yeast_edges_and_the_noise():
    network, rng = basinet.load("budding-yeast"), np.random.default_rng(0)
    frames = []
    for start in rng.integers(2, size=(40, 11)):
        states = basinet.simulate(network, start="".join(map(str, start))).states[:4]
        bits = np.array([list(map(int, state)) for state in states])
        frames.append(pd.DataFrame(bits ^ (rng.random(bits.shape) < 0.05), columns=network.genes))
    truth = [arc[:2] for arc in basinet.info(network).arcs]
    result = basinet.infer(frames, truth=truth, max_regulators=4, sweeps=48)
    assert result.method == "noisy"
    assert 0.03 <= result.estimates["noise"] <= 0.08
    assert result.scores["directed"].average_precision > 0.8
    assert (
        basinet.infer(frames[:4], noise=0.2, max_regulators=1, sweeps=24).estimates["noise"] == 0.2
    )

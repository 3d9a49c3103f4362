"""The row engine against trying every row."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from basinet.rows import counting, proofs
from basinet.rows.counting import OutOfReachError, RowCount
from basinet.rows.proofs import RowProver
from basinet.rows.summary import survey
from basinet.rows.support_counting import SupportCount
from basinet.rows.system import RowSystem
from basinet.runtime.deadline import OutOfWorkError

import oracles

SIGNS = np.array([-1, 0, 1])


def random_system(seed):
    rng = np.random.default_rng(seed)
    values, entries = (np.arange(-2, 3), 4) if seed % 4 == 0 else (SIGNS, rng.integers(1, 8))
    allowed = rng.random((entries, len(values))) < 0.85
    allowed[np.arange(entries), rng.integers(len(values), size=entries)] = True
    size = rng.choice([0, 1, 3, 5, 10, 40])
    inputs = rng.integers(-1, 2, (size, entries))
    planted = np.array([rng.choice(values[flags]) for flags in allowed])
    needs = inputs @ planted - rng.integers(-1 if seed % 3 == 0 else 0, 3, size)
    return RowSystem(values, allowed, inputs, needs, rng.choice([None, None, 2, 4]))


systems = st.builds(random_system, st.integers(0, 2**32))


def every_row(system):
    fields = (system.values, system.allowed, system.inputs, system.needs)
    return oracles.rows_that_fit(*(field.tolist() for field in fields), system.cap)


def counts_of(system, rows):
    entries = range(len(system.allowed))
    return [[sum(row[j] == value for row in rows) for value in system.values] for j in entries]


def chi_square(drawn, rows):
    """Standardised, so that a uniform sample gives about 0, give or take 1."""
    counts, expected = Counter(map(tuple, drawn.tolist())), len(drawn) / len(rows)
    assert set(counts) <= set(rows)
    statistic = sum((counts[row] - expected) ** 2 / expected for row in rows)
    return (statistic - len(rows) + 1) / (2 * len(rows) - 2) ** 0.5


@pytest.mark.parametrize("endings", [1, 30, 3**8])
@given(systems)
def test_counts_equal_enumeration(endings, system):
    rows = every_row(system)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "_MOST_ENDINGS", endings)
        counted = RowCount(system, 10**6)
    assert (counted.total, counted.counts.tolist()) == (len(rows), counts_of(system, rows))
    if rows:
        drawn = system.values[counted.draw(20, np.random.default_rng(0))]
        assert set(map(tuple, drawn.tolist())) <= set(rows)


def test_counts_past_64_bits():
    system = RowSystem(SIGNS, np.ones((60, 3), bool), np.ones((1, 60), int), np.array([1]))
    ties = sum(comb(60, k) * comb(60 - k, k) for k in range(31))
    counted = RowCount(system, 10**6)
    assert counted.total == (3**60 - ties) // 2
    assert (counted.counts.sum(axis=1) == counted.total).all()
    assert system.fits(counted.draw(50, np.random.default_rng(0))).all()


def test_a_count_gives_up_at_its_limit():
    inputs = np.random.default_rng(0).integers(2, size=(10, 20))
    with pytest.raises(OutOfReachError):
        RowCount(RowSystem(SIGNS, np.ones((20, 3), bool), inputs, np.zeros(10, int)), 100)


LOPSIDED = RowSystem(
    SIGNS,
    np.ones((6, 3), bool),
    np.array([[1, 1, 1, 0, 0, 0], [0, -1, -1, -1, 0, 0], [1, 0, 0, 1, 1, 1]]),
    np.array([1, 0, 1]),
)


@pytest.mark.parametrize("endings", [1, 27, 3**8])
def test_the_sampler_is_uniform(monkeypatch, endings):
    monkeypatch.setattr(counting, "_MOST_ENDINGS", endings)
    drawn = RowCount(LOPSIDED, 10**6).draw(40_000, np.random.default_rng(1))
    assert abs(chi_square(SIGNS[drawn], every_row(LOPSIDED))) < 3


@pytest.fixture
def uncountable(monkeypatch):
    monkeypatch.setattr(counting, "_MOST_ENTRIES", 0)


def test_the_chains_are_uniform_and_their_errors_cover(uncountable):
    rows = every_row(LOPSIDED)
    exact, covered = np.array(counts_of(LOPSIDED, rows)) / len(rows), []
    for seed in range(20):
        found = survey(LOPSIDED, 500, 10, np.random.default_rng(seed))
        assert found.count is None
        assert found.frequencies.rhat < 1.1
        assert found.frequencies.errors.max() < 0.06
        covered += list(abs(found.frequencies.shares - exact) <= found.frequencies.errors[:, None])
    assert np.mean(covered) > 0.93
    assert abs(chi_square(SIGNS[found.draws], rows)) < 3


@pytest.mark.parametrize("search", [0, 2000])
@given(systems)
def test_proofs_equal_enumeration(search, system):
    rows = every_row(system)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "_MOST_ENTRIES", 0)
        patch.setattr(proofs, "_SEARCH_MOVES", search)
        prover = RowProver.fresh(system, 100)
        assert prover.has_row(system) == bool(rows)
        possible = prover.possible(system)
        assert possible.found.tolist() == (np.array(counts_of(system, rows)) > 0).tolist()
        assert not possible.undecided.any()
        if not rows:
            kept, minimal = prover.conflict(system)
            assert minimal
            assert not every_row(system.keeping(kept))
            assert all(every_row(system.keeping([k for k in kept if k != one])) for one in kept)


def test_a_solver_out_of_effort_claims_nothing(uncountable):
    prover = RowProver.fresh(LOPSIDED, work=0)
    with pytest.raises(OutOfWorkError):
        prover.has_row(LOPSIDED)
    occurring = np.array(counts_of(LOPSIDED, every_row(LOPSIDED))) > 0
    assert prover.possible(LOPSIDED).undecided[occurring].all()
    inputs = np.array([[1, -1, 0], [0, 1, -1], [-1, 0, 1], [1, 1, 1]])
    cyclic = RowSystem(SIGNS, np.ones((3, 3), bool), inputs, np.array([1, 0, 0, 0]))
    assert RowProver.fresh(cyclic, work=0).conflict(cyclic) == ([0, 1, 2, 3], False)
    assert RowProver.fresh(cyclic, 100).conflict(cyclic) == ([0, 1, 2], True)


@pytest.mark.parametrize("seed", range(40))
def test_counts_by_support_and_their_draws(seed):
    random = np.random.default_rng(seed)
    entries, cap = int(random.integers(1, 5)), [None, 0, 1, 2, 3][seed % 5]
    values, signs = np.arange(-2, 3), random.choice([-1, 1], (seed % 4, 1))
    inputs = np.column_stack([random.integers(0, 2, (len(signs), entries)), -np.ones_like(signs)])
    allowed = np.ones((entries + 1, 5), np.bool_)
    allowed[-1], allowed[0] = abs(values) < 2, (values == 0) | (seed % 3 > 0)
    system = RowSystem(values, allowed, inputs * signs, random.integers(0, 2, len(signs)), cap, 1)
    fitting = oracles.rows_that_fit(values, allowed, system.inputs, system.needs)
    rows = {row for row in fitting if cap is None or sum(map(bool, row[:-1])) <= cap}
    assert SupportCount.suits(system)
    counted = SupportCount(system)
    assert counted.total == len(rows) == RowCount(system, 10**6).total
    if rows:
        drawn = Counter(map(tuple, system.numbers(counted.draw(100 * len(rows), random)).tolist()))
        assert drawn.keys() == rows
        assert 50 < min(drawn.values()) <= max(drawn.values()) < 160


def test_threads_can_draw_from_one_count():
    inputs = np.random.default_rng(0).integers(-1, 2, (6, 12))
    system = RowSystem(np.arange(-1, 2), np.ones((12, 3), np.bool_), inputs, np.ones(6, np.int64))
    counted = RowCount(system, 10**6)
    with ThreadPoolExecutor(2) as pool:
        draws = pool.map(lambda seed: counted.draw(50_000, np.random.default_rng(seed)), range(6))
        assert all(system.fits(rows).all() for rows in draws)

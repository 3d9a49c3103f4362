"""The exact method and its suggestions, against full enumeration and published counts."""

from collections import Counter
from dataclasses import replace
from itertools import product
from math import log2

import pandas as pd
import pytest
from hypothesis import given, settings

import basinet
from basinet.rows import counting, summary
from basinet.runtime.deadline import OutOfWorkError

from strategies import studies
from support import CASES, reference

pytestmark = pytest.mark.filterwarnings("ignore::basinet.ModelWarning")

STATUSES = {1: "determined", 2: "partial", 3: "undetermined"}
YEAST = "budding-yeast-series"
EIGHT = {
    ("Cln1", "Cdh1", -1),
    ("Clb1", "Cdh1", -1),
    ("Cdc20", "Swi5", 1),
    ("Cln1", "Sic1", -1),
    ("Clb5", "Clb1", 1),
    ("Sic1", "Clb1", -1),
    ("Clb5", "Mcm1", 1),
    ("Clb1", "Mcm1", 1),
}


def exact(*series, **options):
    return basinet.infer(*series, method="exact", **options)


def values_of(rows, regulator):
    return tuple(sorted({row[regulator] for row in rows}))


def shares_of(rows, regulator):
    return [sum(row[regulator] == value for row in rows) / len(rows) for value in (-1, 0, 1)]


def steps_of(transitions):
    return [(start, end) for _, start, end in transitions]


def without_each(steps):
    return [[step for step in steps if step != dropped] for dropped in steps]


def check_determination(connection, study, regulator, target):
    steps, value = steps_of(connection.explanation), connection.possible
    assert values_of(study.rows(target, steps), regulator) == value
    for fewer in without_each(steps):
        assert values_of(study.rows(target, fewer), regulator) != value
    undoing = {
        (sample, f"g{gene}")
        for sample, gene in product(range(1, len(study.samples) + 1), range(len(study.levels)))
        if set(values_of(study.flipped(sample, gene).rows(target), regulator)) - set(value)
    }
    assert connection.fragile == bool(undoing)
    assert connection.undone_by in (undoing or {None})


@settings(max_examples=120)
@given(studies(4, 3, 5, 1))
@pytest.mark.slow
def test_the_exact_method_equals_enumeration(case):
    frames, options, study = case
    result, genes = exact(frames, **options), range(len(study.levels))
    assert (result.certainty, result.not_minimal) == ("exact", [])
    for target in genes:
        rows, name = study.rows(target), f"g{target}"
        assert result.row_counts[name] == len(rows)
        assert (name in result.conflicts) == (not rows)
        if not rows:
            steps = steps_of(result.conflicts[name])
            assert not study.rows(target, steps)
            assert all(study.rows(target, fewer) for fewer in without_each(steps))
        for regulator in genes:
            found = result.connection(f"g{regulator}", name)
            assert found.baseline == pytest.approx(
                1 - shares_of(study.prior_rows(target), regulator)[1]
            )
            assert list(found[2:5]) == (shares_of(rows, regulator) if rows else [None] * 3)
            assert found.status == STATUSES.get(len(values_of(rows, regulator)))
            if found.status == "determined":
                check_determination(found, study, regulator, target)


def parts_of(study, frames):
    first = len(frames[0])
    halves = ([s for s in study.steps if s[0] <= first], [s for s in study.steps if s[0] > first])
    return [replace(study, steps=steps) for steps in halves if steps]


@given(studies(4, 3))
@pytest.mark.slow
def test_pooled_series_are_mixed_equally(case):
    frames, options, study = case
    result = exact(frames, pool=True, **options)
    for target, regulator in product(range(len(study.levels)), repeat=2):
        by_series = [part.rows(target) for part in parts_of(study, frames)]
        left_out = [conflict[0].series for conflict in result.left_out.get(f"g{target}", [])]
        assert left_out == [number for number, rows in enumerate(by_series, 1) if not rows]
        found = result.connection(f"g{regulator}", f"g{target}")
        if fitted := [shares_of(rows, regulator) for rows in by_series if rows]:
            assert found[2:5] == pytest.approx([sum(s) / len(s) for s in zip(*fitted, strict=True)])
            assert found.possible == values_of([r for rows in by_series for r in rows], regulator)


@pytest.mark.parametrize("pool", [False, True])
@given(studies(4, 3, 5))
@pytest.mark.slow
def test_suggestions_equal_enumeration(pool, case):
    frames, options, study = case
    result = basinet.suggest(frames, method="exact", pool=pool, by="score", **options)
    genes, expected = range(len(study.levels)), {}
    for target, regulator in product(genes, repeat=2):
        rows = [
            r for part in (parts_of(study, frames) if pool else [study]) for r in part.rows(target)
        ]
        if len(values := values_of(rows, regulator)) > 1:
            given_value = {v: [row for row in rows if row[regulator] == v] for v in values}
            expected[f"g{regulator}", f"g{target}"] = {
                v: sum((1, 0.5, 0)[len(values_of(left, j)) - 1] for j in genes)
                for v, left in given_value.items()
            }
    found = {one[:2]: {o.value: o.score for o in one.outcomes} for one in result.suggestions}
    assert found == expected
    best = [max(outcome.score for outcome in one.outcomes) for one in result.suggestions]
    assert best == sorted(best, reverse=True)
    for one in result.suggestions:
        shares = [share for share in result.inference.connection(*one[:2])[2:5] if share]
        assert [outcome.probability for outcome in one.outcomes] == shares
        assert one.information == pytest.approx(-sum(share * log2(share) for share in shares))


def test_suggestions_start_with_the_most_informative():
    suggestions = basinet.suggest(YEAST, method="exact", target="Cdh1").suggestions
    bits = [round(one.information, 9) for one in suggestions]
    assert bits == sorted(bits, reverse=True)
    assert [one.target for one in suggestions] == ["Cdh1"] * 9


@pytest.mark.parametrize(
    ("steady", "rows", "more"),
    [
        (False, [16025, 1123, 1123, 3413, 461, 1701, 2170, 2106, 1660, 806, 504], []),
        (True, [16025, 683, 683, 3031, 453, 1701, 2161, 2106, 1584, 806, 504], ["MBF", "SBF"]),
    ],
)
def test_budding_yeast(steady, rows, more):
    result = exact(YEAST, steady_end=steady)
    determined = {(*c[:2], *c.possible) for c in result.connections if c.status == "determined"}
    assert list(result.row_counts.values()) == rows
    assert determined == EIGHT | {("Cln3", target, 1) for target in more}
    assert Counter(c.status for c in result.connections)["partial"] == 15


def test_the_yeast_ranking_has_the_published_true_positive_rates():
    arcs = [arc[:3] for arc in basinet.info(basinet.load("budding-yeast")).arcs if arc.written]
    rates = exact(YEAST, truth=arcs).scores["undirected"].true_positive_rate
    assert [round(100 * rate) for rate in rates.values()] == [100, 100, 87, 75, 76]


@pytest.mark.parametrize("name", ["series.csv", "series_permuted.csv"])
def test_the_case_worked_by_hand(name):
    assert exact(CASES / name).row_counts == {"gA": 2, "gB": 8, "gC": 3}


HELA = {
    "6-17": "50906181 89370208 69670857 170147524 68593898 12000962 3444252 7258460 17803832 "
    "18672490 18672490 50906181 50906181 89370208 85666578 68593898 564765 0 69670857 1425106",
    "19-31": "21602691 34951020 14138595 7407334 7407334 422298 0 2208848 19378544 21602691 "
    "21602691 26101143 3789859 117841 232914 46619410 14138595 484483 34951020 14138595",
}


@pytest.mark.parametrize("window", HELA)
@pytest.mark.parametrize("table", ["expression.csv", "binary.csv"])
def test_hela_windows(table, window):
    result = exact(reference(f"data/hela/{table}"), segments=window)
    assert list(result.row_counts.values()) == list(map(int, HELA[window].split()))


@pytest.mark.slow
def test_most_hela_genes_have_no_row_over_all_samples():
    assert len(exact(reference("data/hela/binary.csv")).conflicts) == 16


def test_beyond_counting_statuses_are_still_proved(monkeypatch):
    counted = exact(YEAST)
    monkeypatch.setattr(counting, "_MOST_ENTRIES", 0)
    sampled = exact(YEAST)
    assert (sampled.certainty, sampled.unconverged) == ("sampled", [])
    assert set(sampled.row_counts.values()) == {None}
    misses = 0
    for truth in counted.connections:
        found = sampled.connection(*truth[:2])
        assert (found.possible, found.fragile) == (truth.possible, truth.fragile)
        misses += found[2:5] != pytest.approx(truth[2:5], abs=found.error)
    assert misses < 0.12 * len(counted.connections)


def test_a_pooled_series_that_is_not_settled_leaves_the_gene_unsolved(monkeypatch):
    sample = summary._sample

    def undecided_if_long(system, *others):
        if len(system.needs) > 5:
            raise OutOfWorkError
        return sample(system, *others)

    monkeypatch.setattr(counting, "_MOST_ENTRIES", 0)
    monkeypatch.setattr(summary, "_sample", undecided_if_long)
    result = exact(YEAST, segments="1-4,5-13", pool=True, target="MBF")
    assert (result.certainty, result.connection("Cln3", "MBF").none) == ("partial", None)


def test_drawn_networks_make_the_series_and_can_be_read_back(tmp_path):
    result = exact(YEAST, samples=5, self_degrading="Cln3,Swi5")
    assert result.certainty == "sampled"
    assert [c.status for c in result.connections].count("determined") >= 8
    result.save_networks(tmp_path / "drawn")
    (states,) = basinet.binarize(YEAST).series
    files = sorted((tmp_path / "drawn").iterdir())
    assert len(files) == 5
    for file, network in zip(files, result.networks(), strict=True):
        assert basinet.load(file).digest == network.digest
        assert basinet.simulate(network, start=states[0]).states[:13] == tuple(states)
    with pytest.raises(basinet.InputError, match="new or empty"):
        result.save_networks(tmp_path / "drawn")


def test_a_value_missing_from_a_sample_determines_nothing():
    sampled, counted = exact(YEAST, samples=2), exact(YEAST)
    for found in sampled.connections:
        assert found.status == counted.connection(*found[:2]).status
        assert found.error > 0.3


def test_series_are_never_joined():
    rises, falls = (
        pd.DataFrame({"A": [0, 0], "B": [0, 0]}),
        pd.DataFrame({"A": [1, 0], "B": [0, 0]}),
    )
    assert exact([rises, falls]).conflicts == {}
    assert exact(pd.concat([rises, falls], ignore_index=True)).conflicts == {"A": ((1, 2, 3),)}
    assert exact(pd.concat([rises, falls])).conflicts == {}  # The index starts again.

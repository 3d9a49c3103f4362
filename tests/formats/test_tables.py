"""Workbooks, GEO, repeats and missing values."""

import gzip
import io
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given

import basinet
from basinet import InputError, ModelWarning

from strategies import studies
from support import reference

pytestmark = pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
NAN = float("nan")
TABLE = [["time", "A", "B"], [0, 0.5, 2], [10, 1.5, -3], [20, 2.5, 4]]
GEO = """!Series_title\t"A course"
!Sample_title\t{}
!Sample_characteristics_ch1\t"strain: wt"\t"strain: ko"\t"strain: wt"\t"strain: ko"
!Sample_characteristics_ch1\t"{key}: 2 h"\t"{key}: 0 h"\t"{key}: 0 h"\t"{key}: 2 h"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\t"GSM4"
"1007_s_at"\t1\t2\t3\tnull
!series_matrix_table_end
"""


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def check(series, genes, levels, runs):
    assert (series.genes, series.runs) == (tuple(genes), runs)
    np.testing.assert_array_equal(series.levels, levels)


def test_workbooks_and_gzip(write):
    titled = [["My course"], [], *([None, *row] for row in TABLE)]
    text = "\n".join(",".join(map(str, row)) for row in TABLE)
    expected = "AB", [row[1:] for row in TABLE[1:]], ((0, 1, 2),)
    check(basinet.load_series(write("s.xlsx", workbook(notes=[["by me"]], data=titled))), *expected)
    check(basinet.load_series(write("s.csv.gz", gzip.compress(text.encode()))), *expected)
    path = write("two.xlsx", workbook(raw=[TABLE[0], [0, 9, 9]], scaled=TABLE))
    check(basinet.load_series(path, sheet="scaled"), *expected)
    with pytest.raises(InputError, match=r"sheets raw, scaled.*`sheet`"):
        basinet.load_series(path)


def test_other_tables_can_be_workbooks(write):
    weights = write("w.xlsx", workbook(w=[["target", "A", "threshold"], ["A", -1, -0.5]]))
    assert str(basinet.load(weights).rules["A"]) == "-A > -0.5, tie off"
    prior = write("p.xlsx", workbook(p=[["regulator", "target", "effect"], ["Cln3", "SBF", 1]]))
    assert (
        basinet.infer("budding-yeast-series", method="exact", prior=prior).row_counts["SBF"] == 903
    )
    states = write("a.xlsx", workbook(a=[["A", "B"], [True, 0]]))
    assert basinet.ensemble(attractors=states, size=1).to_dict()["targets"][0]["states"] == ["10"]


def test_a_stray_far_cell_is_refused_before_the_sheet_is_filled_in(write):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(buffer := io.BytesIO())
    with pytest.raises(InputError, match="stray cell"):
        basinet.load_series(write("s.xlsx", buffer.getvalue()))


@pytest.mark.parametrize(
    ("titles", "key", "options"),
    [
        ("a\tb\tc\td", "time point", {}),
        ("wt_2h\tko_0h\twt_0h\tko_2h", "dose", {}),
    ],
)
def test_geo_samples_are_put_in_order(write, titles, key, options):
    series = basinet.load_series(write("GSE1.txt", GEO.format(titles, key=key)), **options)
    check(series, ["1007_s_at"], [[1], [2], [3], [NAN]], ((2, 0), (1, 3)))


def test_geo_without_times_names_the_option(write):
    path = write("GSE1.txt", GEO.format("a\tb\tc\td", key="dose"))
    with pytest.raises(InputError, match=r"no time course.*`times`"):
        basinet.load_series(path)
    assert basinet.load_series(path, times="3,0,1,2").runs == ((1, 2, 3, 0),)
    damaged = write("GSE2.txt", GEO.format("a\tb\tc\td", key="time").replace("null", "nu?l"))
    with pytest.raises(InputError, match=r"column GSM4: a level is 'nu.l'"):
        basinet.load_series(damaged)


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "#N/A", "null", "-"])
def test_a_missing_level_is_never_zero(write, mark):
    for text in (f"time,A,B\n0,1,5\n1,{mark},6\n2,3,5\n", f"gene,0,1,2\nA,1,{mark},3\nB,5,6,5\n"):
        result = basinet.binarize(write("s.csv", text))
        check(result.levels, "AB", [[1, 5], [NAN, 6], [3, 5]], ((0, 1, 2),))
        assert (result.cutoffs["A"], result.series) == (2, [["00", "?1", "10"]])
        assert basinet.binarize(result.to_frame()).series == result.series


def test_repeated_genes(write):
    path = write("s.csv", "probe,symbol,0h,1h\np1,A,1,2\np2,A,3,\np3,,5,6\np4,B,7,8\n")
    assert basinet.load_series(path).genes == ("p1", "p2", "p3", "p4")
    with pytest.warns(ModelWarning, match="name no gene"):
        check(basinet.load_series(path, gene_column="Symbol"), "AB", [[2, 7], [2, 8]], ((0, 1),))
    first = basinet.load_series(path, gene_column="symbol", repeated_genes="first")
    assert first.levels[:, 0].tolist() == [1, 2]


def test_replicates(write):
    path = write("s.csv", "time,A\n0,1\n0,3\n5,4\n5,8\n9,7\n")
    with pytest.raises(InputError, match="replicates="):
        basinet.load_series(path)
    check(basinet.load_series(path, replicates="mean"), "A", [[2], [6], [7]], ((0, 1, 2),))
    assert basinet.load_series(path, replicates="series").runs == ((0, 2, 4), (1, 3))
    with pytest.warns(ModelWarning, match="These times repeat"):
        assert len(basinet.load_series(write("r.csv", "gene,0a,0b,1,2,3\nA,1,2,3,4,5\n")).runs) == 1


def test_stacked_blocks_with_titles_stay_apart(write):
    text = "Series one\nA,B\n1,2\n3,1\nSeries two\nA,B\n7,6\n5,8\nmeasured in May\n"
    check(
        basinet.load_series(write("s.csv", text)),
        "AB",
        [[1, 2], [3, 1], [7, 6], [5, 8]],
        ((0, 1), (2, 3)),
    )


def test_a_row_for_each_gene_and_time(write):
    text = "condition,gene,time,level\nwt,A,0,1\nwt,A,5,2\nko,A,0,3\nko,A,5,4\n"
    text += "wt,B,0,5\nwt,B,5,6\nko,B,5,8\n"
    check(
        basinet.load_series(write("s.csv", text)),
        "AB",
        [[1, 5], [2, 6], [3, NAN], [4, 8]],
        ((0, 1), (2, 3)),
    )


@given(studies(3, 4))
def test_a_missing_bit_drops_just_the_transitions_that_need_it(case):
    frames, options, study = case
    rng = random.Random(str(study.samples))
    sample, gene = rng.randrange(len(frames[0])), rng.randrange(len(study.levels))
    frames = [frame.astype(float) for frame in frames]
    frames[0].iloc[sample, gene] = NAN
    counts = basinet.infer(frames, method="exact", **options).row_counts

    def needs(target, start, end):
        read = end if study.levels[gene] < study.levels[target] else start
        regulates = study.allowed.get((gene, target)) != (0,)
        return (regulates and read == sample + 1) or (gene == target and sample + 1 in (start, end))

    for target in range(len(study.levels)):
        steps = [step for step in study.steps if not needs(target, *step)]
        assert counts[f"g{target}"] == len(study.rows(target, steps))


@pytest.mark.parametrize(("method", "least"), [("graded", 0.85), ("noisy", 0.95)])
def test_weighed_methods_find_the_edge_despite_missing_levels(method, least):
    """`graded` interpolates a missing regulator, which costs it some certainty on white noise."""
    chances = []
    for rng in map(np.random.default_rng, range(4)):
        levels = rng.integers(0, 2, (60, 3)) + 100.0
        levels[1:, 1] = levels[:-1, 0]
        levels[rng.random(levels.shape) < 0.1] = NAN
        result = basinet.infer(pd.DataFrame(levels, columns=["A", "B", "C"]), method=method)
        chances.append((result.connection("A", "B").activate, result.connection("C", "B").none))
    edge, no_edge = np.mean(chances, axis=0)
    assert (edge > least, no_edge > 0.7) == (True, True)


@pytest.mark.parametrize("method", ["exact", "noisy"])
def test_a_gene_with_no_whole_transition_has_only_its_prior(method):
    frame = pd.DataFrame({"A": [1, NAN, 0, NAN], "B": [0, 1, 1, 0]})
    found = basinet.infer(frame, method=method).connection("B", "A")
    assert 1 - found.none == pytest.approx(found.baseline)


def test_real_tables():
    folder = reference("data/tables")
    assert basinet.load_series(folder / "hela_periodic_clones.tsv").levels.shape == (48, 360)
    spellman = basinet.load_series(folder / "spellman_alpha.tsv")
    assert (spellman.levels.shape, bool(spellman.missing[9, 0])) == ((18, 6075), True)
    for name, cause in (
        ("FiveGene*", "'DCt'.* more than once"),
        ("GSE5*", "gives no time"),
        ("GSE9*", "is empty"),
    ):
        with pytest.raises(InputError, match=cause):
            basinet.load_series(next(folder.glob(name)))

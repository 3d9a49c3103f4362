import io

import pandas as pd
import pytest

import basinet
from basinet import InputError

CLEAN = "time,A,B\n0,0.5,2\n10,1.5,-3\n20,2.5,4\n"
LEVELS = [[0.5, 2], [1.5, -3], [2.5, 4]]
BODY = "0.5,2\n1.5,-3\n2.5,4\n"
AS_SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and quotes": CLEAN.replace("time,A", '"Time (min)","A"').replace(",", "\t"),
    "title and empty rows": "Course 2, repeated\n\n" + CLEAN.replace("\n10", "\n,,\n10"),
    "double spacing": CLEAN.replace("time", "sample").replace("\n", "\n\n"),
    "index and remarks": "sample,time_h,A,B,by\n1,0,0.5,2,x\n2,1,1.5,-3,y\n3,2,2.5,4,x\n",
    "row names from R": "A,B\n1,0.5,2\n2,1.5,-3\n3,2.5,4\n",
    "times with units": "t,A,B\n0h,0.5,2\n1h,1.5,-3\n2h,2.5,4\n",
    "genes in rows": "gene,description,0,10,20\nA,kinase,0.5,1.5,2.5\nB,cyclin,2,-3,4\n",
    "genes in rows, blank corner": ",t0,t1,t2\nA,0.5,1.5,2.5\nB,2,-3,4\n",
    "times on a clock": "time,A,B\n0:00,0.5,2\n0:30,1.5,-3\n1:00,2.5,4\n",
    "mixed units": "series,t,A,B\nx,0min,0.5,2\n,30min,1.5,-3\n,1h,2.5,4\n",
    "dates": "day,A,B\n2020-02-28,0.5,2\n2020-02-29,1.5,-3\n2020-03-01,2.5,4\n",
    "sums": "gene,0,1,2,Mean\nA,0.5,1.5,2.5,1.5\nB,2,-3,4,1\nTotal,2.5,-1.5,6.5,2.5\n",
    "utf-16": CLEAN.encode("utf-16"),
}


def read(series):
    return series.genes, series.levels.tolist(), series.runs


@pytest.mark.parametrize("form", AS_SAVED)
def test_tables_as_people_save_them(write, form):
    assert read(basinet.load_series(write("s.csv", AS_SAVED[form]))) == (
        ("A", "B"),
        LEVELS,
        ((0, 1, 2),),
    )


@pytest.mark.parametrize("index", [None, "time"])
def test_dataframes(index):
    frame = pd.read_csv(io.StringIO(CLEAN), index_col=index)
    assert read(basinet.load_series(frame)) == (("A", "B"), LEVELS, ((0, 1, 2),))
    assert read(basinet.load_series(frame.T if index else frame)) == (
        ("A", "B"),
        LEVELS,
        ((0, 1, 2),),
    )


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("time,A\n0,1\n1,2\n0,3\n1,4\n", ((0, 1), (2, 3))),
        ("A,B\n1,1\n2,1\n\n9,1\n4,1\n", ((0, 1), (2, 3))),
        ("time,A\n0,1\n1,2\ntime,A\n0,3\n1,4\n", ((0, 1), (2, 3))),
        ("series,A\nwt,1\nwt,2\nko,3\nko,4\n", ((0, 1), (2, 3))),
        ("time,A\n0.0e+00,1\n1.0e+01,2\n0.0e+00,3\n1.0e+01,4\n", ((0, 1), (2, 3))),
        ("sample,A\nWT_0,1\nWT_1,2\nKO_0,3\nKO_1,4\n", ((0, 1), (2, 3))),
        ("series,A\nWT,1\n,2\nKO,3\n,4\n", ((0, 1), (2, 3))),
        ("gene,0h_rep1,1h_rep1,0h_rep2,1h_rep2\nA,1,2,3,4\n", ((0, 1), (2, 3))),
        ("gene,0h_1,0h_2,1h_1,1h_2\nA,1,2,3,4\n", ((0, 2), (1, 3))),
        ("time,replicate,A\n0,1,1\n0,2,2\n1,1,3\n1,2,4\n", ((0, 2), (1, 3))),
    ],
)
def test_series_keep_their_boundaries(write, text, runs):
    series = basinet.load_series(write("s.csv", text))
    assert series.runs == runs
    assert basinet.load_series(basinet.binarize(series).to_frame()).runs == ((0, 1), (2, 3))
    with pytest.raises(InputError, match="would join one series to another"):
        series.cut("1-4")


def test_genes_named_like_other_columns(write):
    series = basinet.load_series(write("s.csv", "T,Timeless,Run\n1,0,0\n0,1,1\n1,1,0\n"))
    assert series.genes == ("T", "Timeless", "Run")


def test_a_column_of_ids_is_set_aside_by_name(write):
    path = write("s.csv", "gene,entrez,0h,1h,2h\nA,1017,0.5,1.5,2.5\nB,898,2,-3,4\n")
    series = basinet.load_series(path)
    assert read(series)[:2] == (("A", "B"), LEVELS)
    assert series.notes[0].text == "Set aside, as annotation: entrez."


def test_decimal_commas_in_every_cell(write):
    series = basinet.load_series(write("s.csv", "A;B;C\n0,5;1,5;2,25\n1,5;2,5;3,25\n0,1;0,2;0,3\n"))
    assert (series.genes, series.levels[0].tolist()) == (("A", "B", "C"), [0.5, 1.5, 2.25])


def test_a_column_that_may_be_a_clock_is_refused_with_options_that_work(write):
    path = write("s.csv", CLEAN.replace("time", "Zeit"))
    with pytest.raises(InputError, match="Zeit counts up"):
        basinet.load_series(path)
    assert basinet.load_series(path, time_column="Zeit").times == (0, 10, 20)
    assert basinet.load_series(path, level_column="Zeit").genes == ("Zeit", "A", "B")
    assert basinet.load_series(path, ignore="Zeit").genes == ("A", "B")


def test_a_dataframe_with_a_column_of_genes():
    frame = pd.read_csv(io.StringIO(AS_SAVED["genes in rows"]))
    assert read(basinet.load_series(frame))[:2] == (("A", "B"), LEVELS)
    assert basinet.load_series(frame.rename(columns={"gene": "name"})).genes == ("A", "B")


def test_an_index_of_durations():
    index = pd.to_timedelta([0, 30, 0, 30], unit="min").rename("time")
    assert basinet.load_series(pd.DataFrame({"A": [1, 0, 0, 1]}, index)).runs == ((0, 1), (2, 3))


def test_uneven_steps_are_pointed_out(write):
    series = basinet.load_series(write("s.csv", CLEAN.replace("20,", "60,")))
    assert "uneven, from 10 to 50" in series.notes[0].text


def test_an_unclear_layout_names_the_option(write):
    path = write("s.csv", ",early,late\nA,1,2\nB,3,4\n")
    with pytest.raises(InputError, match="genes_in='rows'"):
        basinet.load_series(path)
    assert basinet.load_series(path, genes_in="rows").levels.tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1.5", "inf"), "line 3, gene A: .*not a number"),
        (CLEAN.replace("1.5", "low"), "line 3, gene A: .*'low', which is not a number"),
        (CLEAN.replace("B", "A"), "the header has 'A' more than once"),
        (CLEAN.replace("-3", "-3,7"), "column 4 has numbers but no name"),
        (CLEAN.replace("B\n", "B\nmin,nM,mM\n"), "line 2, gene A: .*'nM'"),
        (CLEAN.replace("10,", "NA,"), "the time on line 3 is 'NA'"),
        ("time,A\n0,1\n10,2\n100,3\n20,4\n", "time goes back from 100 to 20"),
        ("time,A\n2,1\n1,2\n0,3\n", "Sort the samples"),
        ("Zeit,A\n0,1\n5,2\n10,3\n0,4\n5,5\n10,6\n", "If it is a clock, call it time"),
        ("gene,1_1,1_2,2_1,2_2\nA,1,2,3,4\n", "'1_1' gives no time, or more than one"),
        ("ID,0,10,20\n1017,1,2,3\n898,4,5,6\n", "genes_in"),
        (CLEAN.replace("1.5", "1e501"), "line 3, gene A: .*too large"),
        (BODY, "a header must name the genes"),
        ("time,A\n0,1\n0,2\n1,3\n1,4\n", "add a column called replicate"),
        ("", "not an expression table"),
    ],
)
def test_broken_tables_name_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        basinet.load_series(write("s.csv", text))


def test_several_files_are_matched_by_gene(write):
    first, swapped = write("a.csv", CLEAN), write("b.csv", "B,A\n1,7\n2,8\n")
    assert basinet.binarize([first, swapped]).levels.levels[3:].tolist() == [[7, 1], [8, 2]]
    with pytest.raises(InputError, match="only one has B, C"):
        basinet.binarize([first, write("c.csv", "A,C\n1,2\n3,4\n")])


@pytest.mark.parametrize(
    ("text", "options", "times"),
    [
        ("time,A\n0,1\n10,3\n20,2\n", {}, (0, 10, 20)),
        ("gene,0h,120min,1h\nA,1,3,2\nB,2,1,3\n", {}, (0, 2, 1)),
        ("sample,A\nWT_0h,1\nWT_2h,3\nWT_4h,2\n", {}, (0, 2, 4)),
        ("time,A\n0,1\n0,3\n5,2\n5,4\n", {"replicates": "mean"}, (0, 5)),
        ("A,B\n1,2\n3,1\n2,2\n", {"times": "0,3,6"}, (0, 3, 6)),
        ("sample,A\n1,1\n2,3\n3,2\n", {}, (None,) * 3),
    ],
)
def test_samples_keep_the_times_that_the_table_gave(write, text, options, times):
    assert basinet.load_series(write("s.csv", text), **options).times == times


def test_times_last_through_selecting_cutting_and_joining(write):
    timed = basinet.load_series(write("t.csv", "time,A,B\n0,1,2\n10,3,1\n20,2,2\n"))
    untimed = basinet.load_series(write("u.csv", "A,B\n1,2\n3,1\n2,2\n"))
    assert timed.digest == untimed.digest
    both = basinet.binarize([untimed, timed], genes="B", segments="5-6").binary
    assert both.times == (None, None, None, 0, 10, 20)
    assert [both.times[sample] for sample in both.runs[0]] == [10, 20]

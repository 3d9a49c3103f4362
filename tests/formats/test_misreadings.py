"""Ordinary files that are easy to read as something else."""

import re
import warnings

import pytest

import basinet
from basinet import InputError

TWO_SERIES = (("A", "B"), [3, 3])
BODY = ["{},.1,.2", "{},.3,.1", "{},.4,.5", "{},.2,.2", "{},.6,.1", "{},.7,.4"]


def table(header, *firsts):
    return "/".join([f"{header},A,B", *map(str.format, BODY, firsts, strict=False)])


def read(write, text, name="t.csv", **options):
    with warnings.catch_warnings(action="ignore"):
        return basinet.load_series(write(name, text.replace("/", "\n")), **options)


@pytest.mark.parametrize(
    "header",
    ["Elapsed time", "time.point", "Time in hours", "Hours post infection", "Week", "Age"],
)
def test_a_clock_by_another_name(write, header):
    series = read(
        write, table(f"sample,{header}", *map("{},{}".format, "abcdef", "028028", strict=False))
    )
    assert (series.genes, list(map(len, series.runs))) == TWO_SERIES


@pytest.mark.parametrize(
    ("text", "genes", "lengths"),
    [
        ("gene,0h,1h,2h/Cyclins,,,/A,1,2,3/B,3,2,1", "AB", [3]),
        ("gene,0h,1h,2h/X,,,/A,1,2,3/B,3,2,1", "AB", [3]),
        ("#,,/gene,0,1/A,1,2/B,3,2", "AB", [2]),
        ("#,,/x,0,1/A,1,2/B,3,2", "AB", [2]),
        ("#gene,0h,1h,2h/A,1,2,3/B,3,2,1", "AB", [3]),
        ("Run,12/Date,2020/time,A,B,C/0,1,2,3/1,3,2,1", "ABC", [2]),
        ("Experiment,LPS,Date,2024/time,A,B,C/0,1,2,3/1,3,2,1", "ABC", [2]),
        ("time,A,B/WT/0,1,2/1,3,1/KO/2,1,1/3,2,5", "AB", [2, 2]),
        (
            table("sample,genotype", *map("{},{}".format, "123456", "wwwkkk", strict=False)),
            "AB",
            [3, 3],
        ),
        (table("time,rep", *map("{},{}".format, "012012", "000111", strict=False)), "AB", [3, 3]),
        (
            table("time,Batch,Bio rep", *map("{},7,{}".format, "012012", "111222", strict=False)),
            "AB",
            [3, 3],
        ),
        ("gene,a,b,c,d,e,f/time,0,1,2,0,1,2/A,1,2,3,4,5,6/B,1,9,3,4,3,2", "AB", [3, 3]),
        ("Cluster,Gene,0h,1h/early,A,1,2/early,B,3,2/late,C,1,1", "ABC", [2]),
        ("gene,0h,1h,2h,log2FC,padj/A,5,6,7,1.5,0.01/B,1,9,3,-1,0.2", "AB", [3]),
        ("time,variable,value/0,A,1/1,A,2/0,B,3/1,B,1", "AB", [2]),
        ("time,Run,h/0,12,1/1,30,2/2,12,7/3,30,9", ("Run", "h"), [4]),
        ("time,A,B/0,TRUE,FALSE/1,FALSE,NA/2,TRUE,TRUE", "AB", [3]),
    ],
)
def test_genes_and_series(write, text, genes, lengths):
    series = read(write, text)
    assert (series.genes, list(map(len, series.runs))) == (tuple(genes), lengths)


def test_columns_that_were_sorted_as_text_are_put_in_order(write):
    assert read(write, "gene,0h,12h,2h/A,1,3,2/B,3,1,2").runs == ((0, 2, 1),)


def test_one_plain_decimal_comma_settles_the_others(write):
    assert read(write, "time;A;B/0;4,698;0,5/1;1,234;2").levels.tolist() == [
        [4.698, 0.5],
        [1.234, 2],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,1,2,3/B,3,2,1/C,3,5,1", "a header of times, or a gene's levels"),
        (table("Zeit", *"028028"), "counts up and starts again"),
        (
            table("sample,diet", *map("{},{}".format, "123456", "wwwkkk", strict=False)),
            "puts the samples in groups",
        ),
        ("gene,condition,0h,1h/A,WT,1,2/A,KO,3,1", "a row for each condition"),
        ("gene,0h,1h/A,1,2/B,3,2//A,7,8/B,1,1", "as in blocks"),
        ("gene,when,value/A,0h,1/A,1h,2/B,0h,3/B,1h,1", "a row for each gene and sample"),
        ("time;A;B/0;1.234;22,1/1;2;3", "could be thousands"),
    ],
)
def test_what_is_ambiguous_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write, text)


@pytest.mark.parametrize(
    "titles", ["WT_day2 WT_0h WT_day1 WT_12h", "WT_15min WT_-30min WT_0min WT_-15min"]
)
def test_geo_samples_are_put_in_order(write, titles):
    text = f"!Series_title\tx/!Sample_title {titles}/ID_REF a b c d/p1 1 2 3 4".replace(" ", "\t")
    assert read(write, text, "geo.txt").runs == ((1, 3, 2, 0),)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.bnet", 'targets,factors\nA,"!B"\nB,"A & B"\n'),
        ("m.bnet", '"targets","factors"\n"A","!B"\n,,\n"B","A & B"\n'),
        ("m.sif", '"B";-1;"A"\nA;1;and1\n;;\nB;1;and1\nand1;1;B\n'),
    ],
)
def test_models_saved_by_a_spreadsheet(write, name, text):
    network = basinet.load(write(name, text), rule="or" if name == "m.sif" else None)
    assert basinet.info(network, against=basinet.Network({"A": "!B", "B": "A & B"})).against.same


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.sif", "A\t1\tB\t0.8\n", "one more target"),
        ("m.sif", "A inhibited_by B\n", "is no sign"),
        ("m.bnet", "A, B:2\nB, A\n", "multi-valued"),
        ("m.txt", "A* = B+C\nB* = A\n", "one input or several"),
        ("m.txt", "A* = random\n", "probabilistic"),
        ("m.csv", "target,A,threshold,Total\nA,1,0,1\n", "looks like a sum"),
    ],
)
def test_models_that_would_be_misread_are_refused(write, name, text, message):
    with pytest.raises(InputError, match=message):
        basinet.load(write(name, text), rule="or")


def test_a_declared_regulator_that_no_rule_uses_is_pointed_out(write):
    network = basinet.load(write("m.aeon", "C -> A\nA -| A\n$A: !A\n"))
    assert "not used by the target's rule: C -> A" in str(basinet.info(network))


def test_rows_that_deny_an_edge_never_count_as_one(write):
    def known(text):
        truth = write("truth.csv", text + "Cln3,SBF,1\nSBF,MBF,0\n")
        scores = basinet.infer("budding-yeast-series", method="exact", truth=truth).scores
        return scores["undirected"].known

    assert known("regulator,target,edge\n") == known("gene_a,gene_b,sign\n") == 1
    with pytest.raises(InputError, match="tested may say which rows hold"):
        known("regulator,target,tested\n")


def test_groups_are_matched_whatever_their_case():
    def rows(group):
        options = {"groups": {"MBF": "late", "SBF": group}, "group_rules": [("late", "late")]}
        return basinet.infer("budding-yeast-series", method="exact", **options).row_counts

    assert rows("LATE.") == rows("late") != rows("early")


@pytest.mark.parametrize(
    ("pattern", "changed", "message"),
    [
        (r"(<qual:defaultTerm[^>]*/>)", r"\1\1", "two defaults"),
        (r'<cn type="integer">\s*1', '<cn type="integer">0.5', "not a number of this type"),
        (r"<and/>", "<and/>B", "text outside"),
        (r'transitionEffect="assignmentLevel"', 'transitionEffect="Production"', "not assignment"),
        (r"(?s)(<qual:listOfFunctionTerms>.*?</qual:listOfFunctionTerms>)", r"\1\1", "twice"),
        (r"(<math.*?</math>)", r"\1\1", "has <math> twice"),
        (r"</math>", "<true/></math>", "several formulas"),
        (r"<math [^>]*", "<math", "namespace of MathML"),
        (r"qual:functionTerm", "qual:functionterm", "cannot hold <functionterm>"),
        (r"<listOfComp", "<qual:transition/><listOfComp", "line 3: this <model> cannot hold"),
        (r"</model>", "<listOfEvents><event/></listOfEvents></model>", "events of core SBML"),
        (r'qual:maxLevel="1"', 'qual:maxLevel="1.5"', "line 6: maxLevel is '1.5'"),
        (r'qual:maxLevel="1"', 'qual:maxLevel="1" maxLevel="2"', "two values of maxLevel"),
        (r'qual:constant="false"', 'qual:constant="no"', "constant is 'no'"),
        (r'resultLevel="1"', 'resultLevel="-1"', "below 0"),
        (r"<ci>B</ci>", "<ci>B<sep/></ci>", "has 'ci' where"),
        (r'<cn type="integer">\s*1\s*</cn>', '<cn type="rational">2<sep/>2</cn>2', "text outside"),
        (r"<and/>", "<and><ci>B</ci></and>", "has 'and' where"),
        (r"<and/>", "<m:and/>", "unbound prefix"),
        (r"(?s)<qual:listOfFunctionTerms>.*?</qual:listOfFunctionTerms>", "", "partly specified"),
    ],
)
def test_sbml_that_could_be_read_as_another_model(tmp_path, pattern, changed, message):
    basinet.convert(basinet.Network({"A": "B & C"}), path := tmp_path / "m.sbml")
    path.write_text(re.sub(pattern, changed, path.read_text()))
    with pytest.raises(InputError, match=message):
        basinet.load(path)

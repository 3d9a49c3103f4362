"""What analysis tools, qPCR machines and pandas write, and sheets that describe it."""

import pandas as pd
import pytest

import basinet
from basinet import InputError
from basinet.formats.tables.expression.read import load_tables

pytestmark = pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
LEVELS = pd.DataFrame({"A": [1.2, 0.3, 2.2, 0.9], "B": [0.1, 0.4, 0.2, 1.9]})


def table(header):
    width = header.count(",")
    rows = ([gene, *(f"{row}.{at}1" for at in range(width))] for row, gene in enumerate("XYZ"))
    return "\n".join([header, *map(",".join, rows)])


def read(write, text, sheet=None, **options):
    design = sheet and write("sheet.csv", sheet.replace("/", "\n"))
    return basinet.load_series(write("t.csv", text), design=design, **options)


@pytest.mark.parametrize(
    "header",
    [
        ",baseMean,log2FoldChange,lfcSE,stat,pvalue,padj",
        "gene,logFC,logCPM,LR,PValue,FDR",
        "gene,logFC,AveExpr,t,P.Value,adj.P.Val,B",
        "Name,Length,EffectiveLength,TPM,NumReads",
        "gene_id,length,effective_length,TPM,FPKM",
    ],
)
def test_statistics_and_measures_of_one_sample_are_no_course(write, header):
    with pytest.raises(InputError, match="a column for each sample"):
        read(write, table(header))


def test_a_long_table_may_write_one_time_in_two_ways(write):
    text = "gene,time,level\nA,0h,1.5\nB,0.0,2.5\nA,1h,3.5\nB,1 hr,4.5"
    assert read(write, text).levels.tolist() == [[1.5, 2.5], [3.5, 4.5]]


def test_r_leaves_out_the_corner_though_lines_end_in_a_separator(write):
    series = read(write, '"0h" "1h" \n"A" 1.5 3.5 \n"B" 2.5 4.5 \n')
    assert (series.times, series.levels.tolist()) == ((0, 1), [[1.5, 2.5], [3.5, 4.5]])


def test_a_long_table_whose_first_column_has_no_known_name_is_not_one_gene(write):
    text = "analyte,time,signal\nA,0,1.5\nA,1,3.5\nB,0,2.5\nB,1,4.5"
    with pytest.raises(InputError, match="analyte may name the genes"):
        read(write, text)
    assert read(write, text, gene_column="analyte").genes == ("A", "B")


def test_midas_takes_no_other_clock(write):
    with pytest.raises(InputError, match="`time_column` would have no effect"):
        read(write, "TR:EGF,DA:ALL,DV:ERK\n1,0,1\n1,5,9", time_column="TR:EGF")


def test_midas_takes_no_gap_for_an_untreated_sample(write):
    text = "TR:EGF,DA:ALL,DV:ERK\n1,0,1\n1,5,9\n{},0,1\n,5,2"
    assert read(write, text.format("")).conditions == ("EGF", "EGF", "untreated", "untreated")
    with pytest.raises(InputError, match="line 5 gives no TR:EGF"):
        read(write, text.format(0))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("gene,CT_0,CT_4\nA,21.5,3.5", 21.5),
        ("gene,CT_0h,CT_4h\nA,210.5,3.5", 210.5),
        ("gene,Ct_0h,Ct_4h\nA,21.5,23.5", -21.5),
        ("time,Ct\n0,21.5\n4,23.5", -21.5),
    ],
)
def test_circadian_times_and_controls_are_no_ct_values(write, text, first):
    assert read(write, text).levels[0, 0] == first


def test_tpm_is_the_level_of_a_long_table(write):
    text = "gene,time,tpm\nA,0,1.5\nB,0,2.5\nA,1,3.5\nB,1,4.5"
    assert read(write, text).levels.tolist() == [[1.5, 2.5], [3.5, 4.5]]


@pytest.mark.parametrize("end", ["Aligned.sortedByCoord.out.bam", ".markdup.sorted.bam"])
def test_an_aligners_ending_is_no_part_of_a_name(write, end):
    names = [f"WT_{hour}h_{copy}{end}" for hour in (0, 2) for copy in (1, 2)]
    assert read(write, table(",".join(["gene", *names]))).courses() == [[(0, 2), (1, 3)]]


@pytest.mark.parametrize(
    "text",
    [
        "sample,Time (h),genotype,A,B/x,0,WT,1.2,3.1/y,2,WT,1.4,2.2/z,0,KO,2.2,1.1/w,2,KO,.3,.1",
        "gene,a,b,c,d/Time,0,2,0,2/Condition,WT,,KO,/A,1.2,1.4,2.2,.3/B,3.1,2.2,1.1,.1",
    ],
)
def test_a_sheet_keeps_what_the_table_says(write, tmp_path, text):
    text, draft = text.replace("/", "\n"), tmp_path / "draft.csv"
    read(write, text, draft_design=draft)
    times_only = "/".join(",".join(row.split(",")[:2]) for row in draft.read_text().split())
    for sheet in (draft.read_text(), times_only):
        series = read(write, text, sheet)
        assert (series.times, series.conditions) == ((0, 2, 0, 2), ("WT", "WT", "KO", "KO"))


def test_wells_of_one_sample_and_a_control_without_template(write):
    wells = [(sample, gene) for sample in ("0h", "2h", "NTC") for gene in "AABB"]
    text = "Sample Name,Target Name,CT\n"
    text += "\n".join(f"{sample},{gene},{20 + at}" for at, (sample, gene) in enumerate(wells))
    by_sheet = read(write, text, "sample,time/0h,0/2h,2", replicates="mean")
    by_option = read(write, text, ignore="NTC", replicates="mean")
    assert by_sheet.levels.tolist() == by_option.levels.tolist() == [[-20.5, -22.5], [-24.5, -26.5]]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("sample,time,condition/a,0,WT/b,1,/c,2,/d,0,KO/e,1,", "merged cells"),
        ("sample,time,dose/a,0,0/b,1,5/c,1,9/d,2,9/e,2,5", "dose puts the samples in groups"),
        ("sample,time,condition/a,0,wt/b,1,WT/c,0,KO/d,1,KO", "look like one name"),
        ("sample,time,label/a,0,WT a/b,0,KO a/c,2,WT b/d,2,KO b", "label puts the samples in"),
        ("sample,time,drug/a,0,/b,0,LPS/c,2,/d,2,LPS", r"drug puts the samples in groups \(blank"),
        ("sample,time,rep,diet/a,0,1,x/b,0,2,y/c,2,1,x/d,2,2,y", "diet puts the samples in"),
        ("sample,time,diet/a,0,x/b,2,x/c,1,y/d,3,y", "diet puts the samples in"),
        ("sample,time,tissue/a,steady,liver/b,steady,brain", "tissue puts the samples in"),
        ("sample,time,description/a,0,wild/b,0,mutant", "description puts the samples in"),
        ("sample,time/,5/a,0/b,1", "line 2 names no sample"),
        ("sample,time,condition/a,,/b,,", "each sample's time"),
    ],
)
def test_sheets_that_leave_a_doubt(write, sheet, cause):
    with pytest.raises(InputError, match=cause):
        read(write, table("gene,a,b,c,d,e"), sheet)


def test_a_column_that_only_names_each_sample_is_set_aside(write):
    sheet = "sample,time,replicate,library/a,0,1,L1/b,0,2,L2/c,2,1,L3/d,2,2,L4"
    assert read(write, table("gene,a,b,c,d"), sheet).courses() == [[(0, 2), (1, 3)]]


def test_columns_that_only_repeat_the_design_are_set_aside(write):
    sheet = "sample,time,rep,sex,visit/a,0,1,f,first/b,0,2,f,first/c,2,1,f,last/d,2,2,f,last"
    assert read(write, table("gene,a,b,c,d"), sheet).courses() == [[(0, 2), (1, 3)]]


def test_a_sheet_of_times_does_not_make_replicates_of_named_conditions(write):
    sheet = "sample,time/WT_0h,0/KO_0h,0/KO_2h,2/WT_2h,2"
    series = read(write, table("gene,WT_0h,KO_0h,KO_2h,WT_2h"), sheet)
    assert series.courses() == [[(0, 3)], [(1, 2)]]


@pytest.mark.parametrize("text", [table("gene,a,b"), "sample,X,Y\na,1.1,2.2\nb,0.3,0.4"])
def test_an_option_names_the_clock_of_a_sheet(write, text):
    assert read(write, text, "sample,when/a,5/b,1", time_column="when").times == (5, 1)


@pytest.mark.parametrize("name", ["RIN", "A_pval", "A_SD", "B_sd", "B_SEM", "Value_SD"])
def test_a_name_that_may_be_a_gene_or_a_measure_is_neither_read_nor_dropped(write, name):
    text = f"time,A,{name}\n0,1.1,8.3\n1,0.4,9.1"
    with pytest.raises(InputError, match=f"{name} is not named like a gene"):
        read(write, text)
    assert read(write, text, level_column=name).genes == ("A", name)


def test_a_gene_may_end_like_a_standard_deviation(write):
    text = "time,v_PGRP_SA,v_PGRP_SD\n0,1.1,8.3\n1,0.4,9.1"
    assert read(write, text).genes == ("v_PGRP_SA", "v_PGRP_SD")
    for other in ("v_PGRP_mean", "Mean v_PGRP", "Toll_SD"):
        with pytest.raises(InputError, match="_SD is not named like a gene"):
            read(write, text.replace("v_PGRP_SA", other))


def test_every_column_of_clamps_is_read(write):
    series = read(write, table("gene,a,b"), "sample,time,clamp,clamps/a,0,X=1,Y=0/b,1,X=1,Y=0")
    assert dict(series.clamps[0]) == {"X": 1, "Y": 0}


def test_a_course_may_span_the_files_of_one_sheet(write):
    late = write("late.csv", "gene,c,d\nB,7.5,8.5\nA,3.5,4.5")
    early = write("early.csv", "gene,a,b\nA,1.5,2.5\nB,5.5,6.5\nC,1.1,1.2")
    sheet = write("sheet.csv", "sample,time\na,0min\nb,30min\nc,1h\nd,2h")
    (series,) = load_tables([late, early], design=sheet)
    assert (series.runs, series.times) == (((2, 3, 0, 1),), (1, 2, 0, 0.5))
    assert series.select(["A"]).levels.ravel().tolist() == [3.5, 4.5, 1.5, 2.5]
    assert series.origin[:3] == ("late.csv", "early.csv", "--design")
    assert "not in every table: C" in " ".join(note.text for note in series.notes)
    with pytest.raises(InputError, match="kind of levels"):
        load_tables([write("bits.csv", "gene,c,d\nB,0,1\nA,1,0"), early], design=sheet)


def test_durations_and_zones_keep_their_meaning():
    frame = LEVELS.assign(time=pd.to_timedelta([-12, 0, -12, 0], unit="h"))
    assert basinet.load_series(frame).times == (-720, 0, -720, 0)
    spring = pd.date_range("2020-03-29", periods=4, freq="h", tz="Europe/Paris")
    assert basinet.load_series(LEVELS.assign(time=spring)).times == (0, 1, 2, 3)
    with pytest.raises(InputError, match="elapsed holds times"):
        basinet.load_series(LEVELS.assign(elapsed=pd.to_timedelta([0, 2, 1, 3], unit="h")))


def test_categories_are_no_levels():
    with pytest.raises(InputError, match="plant holds text"):
        basinet.load_series(LEVELS.assign(time=range(4), plant=pd.Categorical([7, 9, 3, 11])))


def test_columns_with_several_levels_of_names():
    pivoted = pd.concat({"level": LEVELS}, axis=1).rename_axis("time")
    assert basinet.load_series(pivoted).genes == ("A", "B")
    frame = LEVELS.set_index(pd.MultiIndex.from_product([["WT", "KO"], ["0h", "2h"]])).T
    assert basinet.load_series(frame).conditions == ("WT", "WT", "KO", "KO")

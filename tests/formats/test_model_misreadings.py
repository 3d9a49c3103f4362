"""Model files that could be read as another model: matrices, workbooks and rare spellings."""

import io
import struct
import zipfile

import pytest
from click.testing import CliRunner

import basinet
from basinet import InputError, ModelWarning, Network, ThresholdRule
from basinet.cli.commands import cli
from basinet.formats.tables import workbook

from support import CASES, reference

MODELS = CASES / "models"
CASCADE = {"Lig": "Lig", "Kin": "Kin | Lig", "Out": "Out | Kin"}
ADJACENCY = (MODELS / "adjacency.csv").read_text()
KEEP = "threshold-keep"


def means(network, rules):
    return basinet.info(network, against=Network(rules)).against.same


def edited(write, name, old, new):
    text = (MODELS / name).read_text()
    assert old in text
    return write(name, text.replace(old, new))


def run(*words):
    return CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)


def test_a_bare_matrix_needs_a_rule():
    with pytest.raises(InputError, match=r"states no dynamics.*rule='threshold-off'"):
        basinet.load(MODELS / "bare_matrix.csv")
    for rule, fixed_points in [(KEEP, 7), ("threshold-off", 1)]:
        found = basinet.attractors(basinet.load(MODELS / "bare_matrix.csv", rule=rule))
        assert [len(one.states) for one in found.attractors] == [1] * fixed_points


def test_empty_columns_of_thresholds_and_ties_state_no_dynamics(write):
    with pytest.raises(InputError, match="states no dynamics"):
        basinet.load(write("w.csv", "target,A,threshold,tie\nA,1,,\n"))


def test_the_rule_gives_only_the_ties_that_a_file_lacks(write):
    path = write("w.csv", "target,A,B,threshold,tie\nA,0,1,1,on\nB,2,0,2,\n")
    rules = {"A": ThresholdRule({"B": 1}, 1, "on"), "B": ThresholdRule({"A": 2}, 2, "keep")}
    assert basinet.load(path, rule=KEEP) == Network(rules)
    with pytest.warns(ModelWarning, match="equal to the threshold turns A off"):
        basinet.load(write("w.csv", "target,A,threshold\nA,1,0\n"))


@pytest.mark.parametrize("corner", ['""', "gene", "Unnamed: 0"])
def test_a_matrix_without_a_direction_needs_one(write, corner):
    path = write("w.csv", ADJACENCY.replace('""', corner))
    with pytest.raises(InputError, match="targets_in='columns'"):
        basinet.load(path, rule=KEEP)
    network = basinet.load(path, rule=KEEP, targets_in="columns")
    assert means(network, CASCADE)
    assert network.origin == ("w.csv", "--targets-in", "columns", "--rule", KEEP)
    reverse = basinet.load(path, rule=KEEP, targets_in="rows")
    assert means(reverse, {"Lig": "Lig | Kin", "Kin": "Kin | Out"})


@pytest.mark.parametrize("corner", ["source", "Regulators", "from/to"])
def test_a_corner_may_say_that_rows_are_regulators(write, corner):
    assert means(basinet.load(write("w.csv", ADJACENCY.replace('""', corner)), rule=KEEP), CASCADE)


def test_a_regulator_with_no_column_is_an_input(write):
    network = basinet.load(write("w.csv", "source,A\nDrug,-1\nA,1\n"), rule="threshold-off")
    assert means(network, {"A": "A & !Drug"})


def test_a_gene_whose_row_and_column_are_named_apart_is_pointed_out(write):
    with pytest.warns(ModelWarning, match="row Ligand and the column Lig were read as two"):
        basinet.load(write("w.csv", "target,Lig,A,tie\nLigand,1,0,on\nA,1,0,on\n"))


def test_columns_that_r_renamed_match_their_rows(write):
    path = write("w.csv", '"","NF.kB","X4EBP1"\n"NF-kB",0,1\n"4EBP1",-1,0\n')
    network = basinet.load(path, rule="threshold-on", targets_in="columns")
    assert means(network, {"NF-kB": "!4EBP1", "4EBP1": "1"})


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("mammalian", {"rule": "or"}, "rule` has no effect"),
        ("fission-yeast", {"rule": KEEP}, "rule` has no effect"),
        (
            MODELS / "bare_matrix.csv",
            {"rule": KEEP, "targets_in": "columns"},
            "targets_in` has no effect",
        ),
        (CASES / "and_gate.sif", {"rule": "or", "targets_in": "rows"}, "targets_in` has no effect"),
        (MODELS / "bare_matrix.csv", {"rule": "or"}, "is for a SIF file"),
        (MODELS / "adjacency.csv", {"rule": KEEP, "targets_in": "colums"}, "mean columns"),
    ],
)
def test_an_option_that_does_not_fit_the_file_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        basinet.load(model, **options)


def test_every_command_that_reads_a_model_takes_the_options():
    for command in cli.commands.values():
        names = {parameter.name for parameter in command.params}
        assert ("model" in names) == ({"rule", "targets_in"} <= names), command.name


def test_the_options_serve_whichever_of_two_models_needs_them(tmp_path):
    matrix, copy = MODELS / "adjacency.csv", tmp_path / "copy.bnet"
    options = ["--rule", KEEP, "--targets-in", "columns", "--json"]
    run("convert", matrix, copy, *options)
    assert means(basinet.load(copy), CASCADE)
    for first, second in [(matrix, copy), (copy, matrix)]:
        assert '"same": true' in run("info", first, "--against", second, *options).stdout
    with pytest.raises(InputError, match=r"no effect without (a )?MODEL"):
        run("report", "--series", "budding-yeast-series", *options)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("error_cells.xlsx", "sheet Sheet1: cell B2 holds an error"),
        ("uncomputed_formulas.xlsx", "cell B2 holds a formula that was never calculated"),
        ("date_names.xlsx", "line 2: 2024-10-04.* is a date"),
        ("repeated_vote.bnet", r"line 2: maj\(\) repeats an argument"),
    ],
)
def test_files_with_lost_or_doubtful_content_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        basinet.load(MODELS / name)


def with_results(result):
    """The workbook of formulas, with this stored as the result of each."""
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(MODELS / "uncomputed_formulas.xlsx") as old,
        zipfile.ZipFile(buffer, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>%b</v>" % result))
    return buffer.getvalue()


def test_a_formula_counts_once_it_is_calculated(write):
    network = basinet.load(write("w.xlsx", with_results(b"0.5")))
    assert network.rules["A"] == ThresholdRule({"A": 0.5, "B": 1})
    with pytest.raises(InputError, match=r"cell B2 .* never calculated"):
        basinet.load(write("w.xlsx", with_results(b"0")))  # As XlsxWriter leaves it.


def test_errors_are_found_in_the_records_of_an_old_workbook():
    error, truth = (struct.pack("<5H2B", 0x205, 8, 1, 27, 15, *end) for end in [(7, 1), (1, 0)])
    rows = [[""] * 28] * 2
    assert [gap.cell for gap in workbook._old_gaps(truth + error, rows)] == ["AB2"]


@pytest.mark.parametrize("name", ["2-Sep", "Sep-02", "02. Okt", "9/2/2024", "#NAME?", "#REF!"])
def test_a_name_that_a_spreadsheet_replaced_is_refused_in_text_too(write, name):
    with pytest.raises(InputError, match=r"line 3: .*spreadsheet"):
        basinet.load(write("w.csv", f"target,A,{name},tie\nA,0,1,on\n{name},1,0,on\n"))


@pytest.mark.parametrize("name", ["Oct-4", "sep-1", "SEPT2", "14-3-3", "Oct3/4"])
def test_genes_that_resemble_dates_are_read(write, name):
    assert basinet.load(write("w.csv", f"target,{name},tie\n{name},1,on\n")).genes == (name,)


@pytest.mark.parametrize(
    ("rule", "written"),
    [("!(!B)", "B"), ("!!!B", "!B"), ("!(1 & !B)", "B"), ("A & !(!(B & A))", "A & B & A")],
)
def test_no_double_negation_is_written_for_boolnet(write, tmp_path, rule, written):
    network = basinet.load(edited(write, "double_negation.bnet", "!(!B)", rule))
    basinet.convert(network, copy := tmp_path / "copy.bnet")
    assert copy.read_text().splitlines()[1] == f"A, {written}"


@pytest.mark.parametrize(
    "rule", ["sumgt(A, B, (A), 1)", "B | sumlt(!A, !A, 1)", "sumis(A & B, B & A, 1)", "maj(A, !!A)"]
)
def test_any_repeated_vote_is_refused(write, rule):
    with pytest.raises(InputError, match="repeats an argument"):
        basinet.load(write("m.bnet", f"A, {rule}\n"))


def test_a_gene_and_its_negation_are_two_votes(write):
    assert means(basinet.load(write("m.bnet", "A, maj(A, !A, all(B, B))\n")), {"A": "B"})


@pytest.mark.parametrize(
    "name", ["input_spelling.ginml", "empty_expression.ginml", "no_val.ginml", "bare_input.sbml"]
)
def test_rare_spellings_of_xml(name):
    assert means(basinet.load(MODELS / name), {"C": "A & !B"})


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("input_spelling.ginml", '"True"', '"maybe"', "should be true or false"),
        ("input_spelling.ginml", ' val="1"', "", "val is '', where a level"),
        ("no_val.ginml", 'maxvalue="1"', 'maxvalue="one"', "maxvalue is 'one'"),
        ("bare_input.sbml", 'Level="1"/><qual:input', 'Level="2"/><qual:input', "A stops at 1"),
        ("bare_input.sbml", 'Level="1"/><qual:input', 'Level="0"/><qual:input', "is the level 0"),
        (
            "bare_input.sbml",
            "<ci>tA</ci>",
            "<apply><eq/><ci>tA</ci><cn>1</cn></apply>",
            "could mean",
        ),
    ],
)
def test_doubtful_xml_is_refused_with_its_true_cause(write, name, old, new, message):
    with pytest.raises(InputError, match=message):
        basinet.load(edited(write, name, old, new))


def test_a_constant_species_is_an_input_unless_boolnet_fixed_it(write):
    path = CASES / "dialects" / "const_init1.sbml"
    network = basinet.load(path)
    assert network.free_inputs == ("a",)
    assert "starts some at a level: a=1" in network.notes[0].text
    exported = path.read_text().replace('id="t"', 'id="t" qual:name="Interactions targeting x"')
    assert means(basinet.load(write("m.sbml", exported)), {"a": "1", "x": "a"})


@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
def test_cell_collective_inputs_are_all_free():
    assert (
        len(basinet.load(reference("data/exports/butanol.cellcollective.sbml")).free_inputs) == 13
    )


@pytest.mark.parametrize("node", ["Gtp+Brake", "Gtp + !Brake", "Gtp&Brake", "Gtp|Other", "!Gtp"])
def test_logic_in_the_name_of_a_sif_node_is_refused(write, node):
    with pytest.raises(InputError, match="could be one input, or logic"):
        basinet.load(edited(write, "plus_node.sif", "Gtp+Brake", node), rule="or")


def test_a_complex_with_regulators_and_an_ion_are_nodes(write):
    network = basinet.load(write("m.sif", "A 1 A+B\nA+B 1 Ca2\nCa2+ 1 A\n"), rule="or")
    assert set(network.genes) == {"A", "A+B", "Ca2", "Ca2+"}


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";"])
def test_chemical_names_are_adjusted(write, separator):
    network = basinet.load(edited(write, "chemical_name.sif", "\t", separator), rule="or")
    assert means(network, {"Kin": "PI_3_4_5_P3", "PI_3_4_5_P3": "!Pase"})
    assert "'PI(3,4,5)P3' as PI_3_4_5_P3" in network.notes[-1].text


def test_adjusted_names_never_merge_two_nodes(write):
    assert basinet.load(write("m.sif", "2,3-BPG 1 Hb\n"), rule="or").genes == ("Hb", "2_3-BPG")
    with pytest.raises(InputError, match="would both be IP_3"):
        basinet.load(write("m.sif", "IP(3) 1 IP_3\n"), rule="or")


@pytest.mark.parametrize("corner", ["", "gene"])
def test_thresholds_do_not_say_which_way_the_arcs_run(write, corner):
    path = write("m.csv", f"{corner},Lig,Kin,threshold,tie\nLig,0,2,0,keep\nKin,0,0,1,on\n")
    with pytest.raises(basinet.InputError, match="targets_in"):
        basinet.load(path)
    for where, rows in {"rows": ("0,2", "0,0"), "columns": ("0,0", "2,0")}.items():
        plain = "target,Lig,Kin,threshold,tie\nLig,{},0,keep\nKin,{},1,on\n".format(*rows)
        expected = basinet.load(write("plain.csv", plain))
        assert basinet.load(path, targets_in=where).digest == expected.digest


@pytest.mark.parametrize(
    "text", [",A,In,threshold,tie\nA,0,1,0,off\n", "gene,A,In,rule\nA,,,In\nIn,,,In\n"]
)
def test_an_input_column_or_a_rule_shows_that_rows_are_targets(write, text):
    assert list(basinet.load(write("m.csv", text)).effective_regulators("A")) == ["In"]


@pytest.mark.parametrize("header", ["TF,Lig,Kin", "Lig,Kin"])
def test_a_matrix_with_any_corner_or_none_is_asked_for_its_direction(write, header):
    path = write("m.csv", f"{header}\nLig,0,1\nKin,0,0\n")
    with pytest.raises(basinet.InputError, match="which way its arcs run"):
        basinet.load(path, rule="threshold-off")
    network = basinet.load(path, rule="threshold-off", targets_in="columns")
    assert network.effective_regulators("Kin") == {"Lig": 1}


def two_genes(a, b):
    return f"target,{a},{b},threshold,tie\n{a},0,1,0,off\n{b},1,0,0,off\n"


def test_a_date_serial_among_gene_symbols_is_refused(write):
    with pytest.raises(basinet.InputError, match="45537 looks like a date"):
        basinet.load(write("m.csv", two_genes("TP53", 45537)))


@pytest.mark.parametrize("genes", [("MDM2", "7157"), ("7157", "45537"), ("42445", "45537")])
def test_genes_may_be_numbers(write, genes):
    assert basinet.load(write("m.csv", two_genes(*genes))).genes == genes


def test_written_weights_open_even_with_a_gene_like_a_date_serial(write, tmp_path):
    network = basinet.load(write("m.sif", "A 1 45537\n45537 1 A\n"), rule="threshold-off")
    basinet.convert(network, tmp_path / "m.csv")
    assert basinet.load(tmp_path / "m.csv").genes == network.genes


@pytest.mark.parametrize("node", ["A AND B", "A OR B", "A && B", "A&!B"])
def test_logic_in_a_sif_node_is_refused_even_if_its_parts_are_no_nodes(write, node):
    with pytest.raises(basinet.InputError, match="logic on other nodes"):
        basinet.load(write("m.sif", f"{node}\t1\tC\n"), rule="or")


def test_a_phrase_may_name_a_sif_node(write):
    network = basinet.load(write("m.sif", "Heat and drought\t1\tC\n"), rule="or")
    assert "Heat and drought" in network.genes

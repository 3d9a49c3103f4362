import pytest

import basinet
from basinet import InputError, Network, ThresholdRule

pytestmark = pytest.mark.filterwarnings("ignore::basinet.ModelWarning")

CLEAN = "target,A,B,C,threshold,tie,rule\nA,0,-1,1,0,keep,\nB,2,0,-1,0.5,off,\nC,,,,,,A & !B | C\n"
EXPECTED = Network(
    {
        "A": ThresholdRule({"B": -1, "C": 1}, 0, "keep"),
        "B": ThresholdRule({"A": 2, "C": -1}, 0.5),
        "C": "A & !B | C",
    }
)
AS_SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("0.5", "0,5"),
    "quoted decimal comma": CLEAN.replace("0.5", '"0,5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces and capitals": CLEAN.replace(",", " , ")
    .replace("target", "Target")
    .replace("tie", "TIE"),
    "title and empty rows": "My model, 2nd try\n\n" + CLEAN.replace("\n", "\n,,,,,,\n"),
    "comments": "# weights\n" + CLEAN + "# end\n",
    "blank corner": CLEAN.removeprefix("target"),
    "margins": "".join(f",{line},,\r\n" for line in CLEAN.splitlines()),
    "blank zeros and short rows": CLEAN.replace("B,2,0,-1,0.5,off,", "B,2,,-1,0.5"),
    "other spellings of numbers": CLEAN.replace("2,0,-1,0.5", "+2.0,0.0,\N{MINUS SIGN}1,5E-1"),
    "respelled genes": CLEAN.replace("target,A,B,C", "target,a,B_,c"),
    "remarks": CLEAN.replace("rule", "rule,Notes").replace("keep,", "keep,,from the paper"),
    "columns in another order": "tie,A,B,C,target,threshold,rule\n"
    "keep,0,-1,1,A,0\n,2,0,-1,B,0.5\n,,,,C,,A & !B | C",
    "utf-16": CLEAN.encode("utf-16"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_as_people_save_them(write, form):
    assert basinet.load(write("w.csv", AS_SAVED[form])) == EXPECTED


def test_rows_are_targets_and_columns_match_by_name(write):
    network = basinet.load(
        write("w.csv", "target,Drug,Rb,Myc\nMyc,-1,0,0\nRb,0,0,1\n"), rule="threshold-off"
    )
    assert (network.genes, network.inputs) == (("Myc", "Rb", "Drug"), ("Drug",))
    assert network.effective_regulators("Rb") == {"Myc": 1}


def test_info_says_which_defaults_were_used(write):
    result = basinet.info(basinet.load(write("w.csv", "target,A,B,tie\nA,0,1,on\nB,1,0,\n")))
    assert "No threshold is given for A, B: the default, 0, is used." in str(result)
    assert "No tie is given for B: the default, off, is used." in result.to_dict()["notes"]
    assert basinet.info(basinet.load(write("w.csv", CLEAN))).notes == ()


def test_a_gene_may_be_called_tie(write):
    network = basinet.load(write("w.csv", "target,Tie,tie\nTie,-1,keep\n"))
    assert network == Network({"Tie": ThresholdRule({"Tie": -1}, 0, "keep")})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("B,2,", "B,two,", "line 3: the weight of A on B is 'two', which is not a number"),
        ("B,2,", "B,nan,", "line 3: .*not a number"),
        ("B,2,", 'B,"1,000",', "line 3: .*thousands or a decimal"),
        ("keep", "kep", "line 2: .*Did you mean keep"),
        ("B,2,", "A,2,", "line 3: A has two rules, on lines 2 and 3"),
        ("B,2,", ",2,", "line 3: a gene has no name"),
        ("C,,,", "C,1,,", "line 4: C has both weights and a logical rule"),
        ("| C", "|", "line 4: the rule ends too early"),
        ("B,2,0,-1,0.5,off,", "B,2,0", "line 3: the row for B ends before"),
        ("keep,", "keep,,7", "line 2: '7' stands in a column that has no name"),
        ("A,B,C,", "A,B,B,", "line 1: two columns are called B"),
        ("A & !B | C", "", "line 4: the row for C is empty"),
        ("| C\n", "| C\nTotal,2,-1,0\n", "line 5: the row Total .* looks like a sum"),
        ("threshold", "treshold", "line 1: .*Did you mean threshold"),
        ("threshold", "bias", "line 1: .*Did you mean threshold"),
        (CLEAN, "target,A\nA,1\nthreshold,1\n", "line 3: threshold must be a column"),
        (CLEAN, ",V1,V2\n1,0,1\n2,-1,0\n", "no column has the name of a row"),
        ("target", "time", "which way its arcs run"),
    ],
)
def test_broken_files_name_the_cause(write, old, new, message):
    with pytest.raises(InputError, match=message):
        basinet.load(write("w.csv", CLEAN.replace(old, new)))

"""Known edges, as benchmarks and databases publish them."""

import pandas as pd
import pytest

import basinet
from basinet import InputError
from basinet.formats.tables.edges import read_edges

RING = pd.DataFrame({"P": [1, 1, 1, 0, 0, 0], "Q": [0, 1, 1, 1, 0, 0], "R": [0, 0, 1, 1, 1, 0]})
RING = RING.rename_axis("time")
COLLECTRI = "source,target,weight,PMID\nP,Q,1,0\nQ,R,1.0,7\nR,P,-1,8\nMYC,TERT,1,9\nP,TERT,-1,3\n"
OMNIPATH = (
    "source\ttarget\tsource_genesymbol\ttarget_genesymbol\tis_stimulation\tis_inhibition\n"
    "U1\tU2\tP\tQ\tTrue\tFalse\nU2\tU3\tQ\tR\t1\t1\nU3\tU1\tR\tP\t0\t1\nU9\tU1\tMYC\tP\t0\t0\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "Gene1,Gene2,Type\nP,Q,+\nQ,R,+\nR,P,-\n",
        "Gene1,Gene2\nP,Q\nQ,R\nR,P\n",
        "P\tQ\t1\nQ\tR\t1\nR\tP\t1\nP\tR\t0\n",
        "P\tQ\t+\nQ\tR\t+\nR\tP\t-\n",
        COLLECTRI,
        OMNIPATH,
    ],
)
def test_published_truth_files_are_scored_as_directed(write, text):
    def scores(truth):
        return basinet.infer(RING, method="exact", truth=truth).scores

    assert scores(write("t.txt", text)) == scores([("P", "Q"), ("Q", "R"), ("R", "P")])


@pytest.mark.parametrize(
    ("text", "effects"),
    [
        (OMNIPATH, ["activates", "required", "inhibits", "required"]),
        ("source,target,weight\nP,Q,0.8\nQ,R,0.3\n", ["required", "required"]),
        ("source,target,weight\nP,Q,1\nP,Q,-1\nQ,R,-0.5\n", ["required", "inhibits"]),
        ("P\tQ\t1\nQ\tR\t0\n", ["required", "0"]),
    ],
)
def test_a_sign_is_read_only_where_one_is_given(write, text, effects):
    assert [one.values[2] for one in read_edges(write("t.txt", text)).records] == effects


def test_unmeasured_genes_of_a_database_are_counted_and_skipped(write):
    result = basinet.infer(RING, method="exact", prior=write("net.csv", COLLECTRI))
    assert any("Of the 5 edges of net.csv, 2 are skipped" in note for note in result.notes)
    with pytest.raises(InputError, match="no edge between two measured genes"):
        basinet.infer(RING, method="exact", prior=write("mouse.csv", COLLECTRI.lower()))

"""Fuzz a reader with atheris. Anything but a result or a one-line refusal is a fault.

    pip install ".[fuzz]"
    python fuzz/readers.py KIND CORPUS_FOLDER -max_total_time=300 -max_len=2000 -timeout=10

KIND is a model's extension (bnet, which also tries the other texts and XML by content; sif; csv;
cnet; bnd, with its .cfg after a line %%; zginml, with its members parted likewise),
or series, design, states, mutants or prior.
Start the corpus with a few small files of that kind.
"""

import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["basinet.formats", "basinet.model"]):
    import basinet
    from basinet.formats.models import ginsim_archive, sbml  # noqa: F401
    from basinet.formats.tables import edges, mutants
    from basinet.formats.tables.expression import read  # noqa: F401
    from basinet.wiring.ensemble.targets import read_targets

KIND = sys.argv.pop(1)
FOLDER = tempfile.TemporaryDirectory()
FILE = Path(FOLDER.name) / f"input.{KIND}"
MODEL = basinet.Network({"A": "B", "B": "C", "C": "!A"})

warnings.simplefilter("error")
warnings.simplefilter("ignore", basinet.ModelWarning)


MATRIX_OPTIONS = [{}, {"rule": "threshold-keep"}]
MATRIX_OPTIONS += [{"rule": "threshold-on", "targets_in": where} for where in ("rows", "columns")]
OPTIONS = {"sif": [{"rule": "or"}, {"rule": "threshold-keep"}], "csv": MATRIX_OPTIONS}


def write_archive(data):
    """GINsim's members in turn, each after a line %%."""
    names = ("regulatoryGraph.ginml", "initialState", "mutant", "reg2dyn_parameters")
    with zipfile.ZipFile(FILE, "w") as archive:
        for name, member in zip(names, data.split(b"\n%%"), strict=False):
            archive.writestr(f"GINsim-data/{name}", member)


def read_model(data):
    if KIND == "zginml":
        write_archive(data)
    if KIND == "bnd":
        nodes, _, config = data.partition(b"\n%%")
        FILE.write_bytes(nodes)
        FILE.with_suffix(".cfg").write_bytes(config)
    choices = OPTIONS.get(KIND, [{}])
    network = basinet.load(FILE, **choices[sum(data) % len(choices)])
    str(basinet.info(network))
    suffix = (".bnet", ".aeon", ".csv", ".sbml", ".bnd")[len(data) % 5]
    if network.max_levels and suffix == ".csv":
        suffix = ".sbml"
    renamed = basinet.convert(network, copy := Path(FOLDER.name) / f"copy{suffix}").renamed
    try:
        written = basinet.load(copy)
    except basinet.BasinetError as error:
        raise AssertionError("what was written cannot be read") from error
    original = network.renamed({gene: renamed.get(gene, gene) for gene in network.genes})
    assert basinet.info(original, against=written).against.same


SERIES_OPTIONS = [
    {},
    {},
    {},
    {"replicates": "mean"},
    {"replicates": "series"},
    {"values": "counts"},
]
SERIES_OPTIONS += [{"genes_in": "rows"}, {"genes_in": "columns"}, {"most_variable": 1}]
TABLE = Path(FOLDER.name) / "table.csv"
TABLE.write_text("gene,a,b,c,d\nA,9,8,1,2\nB,1,2,8,9\n")


def read_series(data):
    options = SERIES_OPTIONS[len(data) % len(SERIES_OPTIONS)]
    check_series(basinet.load_series(FILE, **options))


def read_design(_):
    check_series(basinet.load_series(TABLE, design=FILE))


def check_series(table):
    assert len(table.times) == len(table.clamps) == len(table.levels)
    for run in table.runs:
        times = [table.times[at] for at in run if table.times[at] is not None]
        assert times == sorted(times)
        assert len({(table.conditions[at], table.replicates[at]) for at in run}) == 1
    assert sorted(sample for run in table.runs for sample in run) == list(range(len(table.levels)))
    assert not table.missing.all(axis=0).any()


READERS = {
    "series": read_series,
    "design": read_design,
    "states": lambda data: read_targets(FILE, MODEL if len(data) % 2 else None),
    "mutants": lambda _: mutants.read_mutants(FILE, MODEL),
    "prior": lambda _: edges.read_edges(FILE),
}


def try_one(data):
    FILE.write_bytes(data)
    message = ""
    try:
        READERS.get(KIND, read_model)(data)
    except basinet.BasinetError as error:
        message = str(error)
    assert not {"\n", "\x1b"} & set(message), repr(message)


atheris.Setup(sys.argv, try_one)
atheris.Fuzz()

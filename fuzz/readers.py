"""Fuzz a reader with atheris. Anything but a result or a one-line refusal is a fault.

    pip install ".[fuzz]"
    python fuzz/readers.py KIND CORPUS_FOLDER -max_total_time=300 -max_len=2000 -timeout=10

KIND is a model's extension (bnet, which also tries AEON, BooleanNet and XML by content; sif; csv),
or series, states, mutants or prior. Start the corpus with a few small files of that kind.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["basinet.formats", "basinet.model"]):
    import basinet
    from basinet.formats.models import ginml, sbml  # noqa: F401
    from basinet.formats.tables import mutants, records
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


def read_model(data):
    choices = OPTIONS.get(KIND, [{}])
    network = basinet.load(FILE, **choices[sum(data) % len(choices)])
    str(basinet.info(network))
    suffix = (".bnet", ".aeon", ".csv", ".sbml")[len(data) % 4]
    renamed = basinet.convert(network, copy := Path(FOLDER.name) / f"copy{suffix}").renamed
    try:
        written = basinet.load(copy)
    except basinet.BasinetError as error:
        raise AssertionError("what was written cannot be read") from error
    original = network.renamed({gene: renamed.get(gene, gene) for gene in network.genes})
    assert basinet.info(original, against=written).against.same


def read_series(data):
    table = basinet.load_series(FILE, replicates=(None, "mean", "series")[len(data) % 3])
    assert sorted(sample for run in table.runs for sample in run) == list(range(len(table.levels)))
    assert not table.missing.all(axis=0).any()


READERS = {
    "series": read_series,
    "states": lambda data: read_targets(FILE, MODEL if len(data) % 2 else None),
    "mutants": lambda _: mutants.read_mutants(FILE, MODEL),
    "prior": lambda _: records.require_records(FILE, "regulator", "target", optional="effect"),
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

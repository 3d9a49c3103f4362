"""The commands that read time series."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import basinet
from basinet.cli import options, running

if TYPE_CHECKING:
    from basinet.model.experiment import Series
    from basinet.result import Result

# Of a time limit, the share and the most seconds that are kept back for showing the result.
_FOR_RANKING, _FOR_DRAWING = (0.02, 4), (0.4, 2)
_CUTOFFS = click.Choice(["mean", "median", "two-means"])
_READING: dict[str, dict[str, Any]] = {
    "genes_in": {"type": click.Choice(["rows", "columns"]), "help": "If the layout is unclear."},
    "gene_column": {"metavar": "NAME", "help": "With genes in rows: the column that names them."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
    "times": {"metavar": "0,10,20", "help": "Each sample's time, if the file does not give it."},
    "replicates": {
        "type": click.Choice(["mean", "series"]),
        "help": "What to make of samples that share a time.",
    },
    "repeated_genes": {
        "type": click.Choice(["mean", "first"]),
        "help": "What to make of a gene that is listed twice.",
    },
}


reading = options.several(
    [
        click.option(
            "--segments", metavar="6-17,19-31", help="Use these samples as separate series."
        ),
        options.names("--genes", "Use only these genes."),
        *(
            click.option(f"--{name.replace('_', '-')}", name, **its)
            for name, its in _READING.items()
        ),
    ]
)
truth = options.file("--truth", "Score against regulator,target or gene_a,gene_b.")


def read_series(names: Sequence[str], given: dict[str, Any]) -> tuple[list["Series"], list[Path]]:
    """The tables, read with the options that this takes from `given`, and every input file."""
    how = {name: given.pop(name) for name in _READING if name in given}
    with running.warnings_shown():
        tables = [basinet.load_series(name, **how) for name in names]
    files = [value for value in given.values() if isinstance(value, Path)]
    return tables, [*files, *(source for table in tables for source in table.sources)]


def _seconds_to_solve(timeout: float, output: Path | None) -> float:
    """The time limit, less some for ranking and drawing connections, which cannot be cut short."""
    drawn = output is not None and output.suffix.lower() not in (".json", ".csv")
    steps = [_FOR_RANKING, _FOR_DRAWING] if drawn else [_FOR_RANKING]
    return timeout - sum(min(share * timeout, most) for share, most in steps)


def _series_analysis(function: Callable[..., "Result"]) -> Callable[..., None]:
    """Make a command of a function from a list of series to a result."""

    @click.argument("series", nargs=-1, required=True)
    @reading
    @options.as_json
    @options.output
    @functools.wraps(function)
    def command(series: tuple[str, ...], **given: Any) -> None:
        outputs = running.Outputs.taken_from(given)
        tables, sources = read_series(series, given)
        chosen = running.chosen(given, outputs)
        if chosen.get("timeout", 0) > 0:
            chosen["timeout"] = _seconds_to_solve(chosen["timeout"], outputs.output)
        running.present(lambda: function(tables, **chosen), sources, outputs)

    return command


INFERENCE: list[options.Decorator] = [
    click.option(
        "--method",
        type=click.Choice(["auto", "exact", "noisy", "graded"]),
        default="auto",
        help="auto (default) is graded for levels and noisy for 0/1 data. exact trusts every bit.",
    ),
    click.option(
        "--binarize", type=_CUTOFFS, default="mean", help="The cut-off, for exact and noisy."
    ),
    click.option("--steady-end", is_flag=True, help="Each series ends in a steady state."),
    click.option("--pool", is_flag=True, help="Solve the series apart, and mix them equally."),
    options.names("--target", "Find the regulators of only these genes."),
    options.file("--prior", "Known connections: regulator,target,effect."),
    options.file("--groups", "Each gene's group: gene,group."),
    options.file("--group-rules", "Which groups may regulate which: regulator,target."),
    click.option("--max-regulators", type=int, metavar="N", help="A cap for each gene."),
    options.names("--self-degrading", "Genes that go off at a tie; '*' is all."),
    options.schedule,
    click.option("--noise", type=float, metavar="P", help="For noisy: the chance of a wrong bit."),
    options.seed,
    options.jobs,
    options.timeout,
]


@click.command()
@_series_analysis
@click.option("--method", type=_CUTOFFS, default="mean", help="Each gene's cut-off.")
def binarize(series: list["Series"], **given: Any) -> "Result":
    """Turn expression levels into 0 and 1."""
    return basinet.binarize(series, **given)


@click.command()
@_series_analysis
@options.several(INFERENCE)
@click.option("--samples", type=int, metavar="N", help="For exact: draw N uniform rows a gene.")
@click.option(
    "--max-attractors", type=int, metavar="N", help="Count only networks with at most so many."
)
@click.option(
    "--min-basin",
    type=float,
    metavar="X",
    help="And only those in which this share, or number, of states ends as each series does.",
)
@options.networks("With --samples: write the drawn networks as weights files.")
@truth
def infer(series: list["Series"], **given: Any) -> "Result":
    """Find which interactions time series determine."""
    drawn = given.keys() & {"samples", "max_attractors", "min_basin"}
    networks = click.get_current_context().params["networks"]
    if networks and (not drawn or given.keys() & {"pool", "target"}):
        raise basinet.InputError("--networks needs --samples, and neither --pool nor --target")
    return basinet.infer(series, progress=True, **given)


@click.command()
@_series_analysis
@options.several(INFERENCE)
@click.option(
    "--by",
    type=click.Choice(["information", "score"]),
    default="information",
    help="score, for exact, is the best outcome's induced-connection score.",
)
def suggest(series: list["Series"], **given: Any) -> "Result":
    """Rank the interactions to test next."""
    return basinet.suggest(series, progress=True, **given)

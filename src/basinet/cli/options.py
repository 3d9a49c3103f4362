"""Options that mean the same on every command, and the steps that all commands share."""

import functools
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
from click.core import ParameterSource

import basinet
from basinet.runtime.progress import Progress
from basinet.views.figures.catalog import FIGURES

if TYPE_CHECKING:
    from basinet.inference.result import Inference
    from basinet.model.network import Network
    from basinet.result import Result
    from basinet.views.page import Page
    from basinet.wiring.ensemble_result import Ensemble

CUT_SHORT = 3
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Outputs(NamedTuple):
    as_json: bool
    output: Path | None
    figure: str | None

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> "Outputs":
        return cls._make(given.pop(name, None) for name in cls._fields)


def _joined(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> str:
    return ",".join(values)


schedule = click.option(
    "--schedule",
    default="parallel",
    metavar="S",
    help="parallel (default), sequential, or blocks such as '(A,B)(C)'; (*) is all the rest.",
)
fix = click.option(
    "--fix",
    multiple=True,
    callback=_joined,
    metavar="A=0,B=1",
    help="Clamp genes. May be repeated.",
)
rule = click.option(
    "--rule",
    metavar="R",
    help="For a SIF file: or, threshold-off, threshold-on or threshold-keep.",
)
inputs = click.option("--inputs", type=int, metavar="0|1", help="Clamp every input.")
seed = click.option("--seed", default=0, help="For whatever has to be sampled.")
jobs = click.option("--jobs", type=int, metavar="N", help="Threads to use. Default: all cores.")
timeout = click.option(
    "--timeout", type=float, metavar="SECONDS", help="Stop after this long, with a partial result."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not tables.")
markers = click.option(
    "--markers", default="", metavar="A,B,C", help="Genes that should switch on in this order."
)
phenotype = click.option(
    "--phenotype",
    multiple=True,
    metavar="NAME:A=1,B=0",
    help="Give the share of states that reach this. May be repeated.",
)
fate = click.option("--start", metavar="STATE", help="Give each mutant's fate from this state.")


def destination(description: str) -> Decorator:
    path = click.Path(path_type=Path)
    return click.option("-o", "--output", type=path, metavar="PATH", help=description)


def output(function: Callable[..., Any]) -> Callable[..., Any]:
    """`-o` and `--figure`, for the command of the function's name."""
    names = ", ".join(FIGURES[function.__name__])
    figure = click.option("--figure", metavar="NAME", help=f"Which one -o draws: {names}.")
    kinds = "Also write the result as .json, .csv or .html, or a figure as .svg, .pdf or .png."
    return destination(kinds)(figure(function))


def names(name: str, description: str) -> Decorator:
    """An option that takes a list of genes, and may be repeated."""
    return click.option(name, multiple=True, callback=_joined, metavar="A,B", help=description)


def file(name: str, description: str) -> Decorator:
    return click.option(name, type=click.Path(path_type=Path), metavar="FILE", help=description)


def networks(description: str) -> Decorator:
    path = click.Path(path_type=Path)
    return click.option("--networks", type=path, metavar="DIR", help=description)


def several(decorators: Iterable[Decorator]) -> Decorator:
    last_first = list(decorators)[::-1]
    return lambda function: functools.reduce(lambda inner, one: one(inner), last_first, function)


long_run = several(
    [
        jobs,
        timeout,
        click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler."),
        click.option(
            "--checkpoint",
            type=click.Path(path_type=Path),
            metavar="DIR",
            help="Keep finished work here, so that the same command resumes.",
        ),
    ]
)


def read_model(model: str, rule: str | None = None) -> "Network":
    with warnings_shown():
        return basinet.load(model, rule=rule)


def chosen(given: dict[str, Any]) -> dict[str, Any]:
    """Only the options that the user gave."""
    source = click.get_current_context().get_parameter_source
    return {
        name: value for name, value in given.items() if source(name) is not ParameterSource.DEFAULT
    }


def saving_networks(folder: Path | None, analyse: Callable[[], "Ensemble | Inference"]) -> "Result":
    """Check the folder first, and fill it last, so that a failure there costs no result."""
    from basinet.views.export import check_folder

    if folder:
        check_folder(folder)
    result = analyse()
    if folder and (result.certainty != "partial" or result.command == "ensemble"):
        click.get_current_context().call_on_close(lambda: result.save_networks(folder))
    return result


def analysis(function: Callable[..., "Result"]) -> Callable[..., None]:
    """Make a command of a function from a network to a result."""

    @click.argument("model")
    @rule
    @fix
    @inputs
    @as_json
    @output
    @functools.wraps(function)
    def command(model: str, rule: str | None, **given: Any) -> None:
        outputs, network = Outputs.taken_from(given), read_model(model, rule)
        sources = [*network.sources, *(v for v in given.values() if isinstance(v, Path))]
        present(lambda: function(network, **given), sources, outputs)

    return command


@contextmanager
def warnings_shown() -> Iterator[None]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    for warning in caught:
        if warning.category is basinet.ModelWarning:
            click.echo(f"Warning: {warning.message}", err=True)


def present(
    analyse: Callable[[], "Result"], sources: Sequence[Path], outputs: Outputs, last_word: str = ""
) -> None:
    """Check the destination, do the work, and hand over the result."""
    from basinet.views.export import check_output, json_text

    as_json, output, figure = outputs
    if output:
        check_output(output, click.get_current_context().command.name or "", figure, sources)
    elif figure:
        raise basinet.InputError("--figure needs -o, with a name that ends in .svg, .pdf or .png")
    result = analyse()
    try:
        if output:
            with Progress(f"Writing {output}", shown=True), warnings_shown():
                result.save(output, figure=figure)
    finally:  # Neither a full disk nor a closed pipe should cost the other copy.
        with Progress("Preparing the output", shown=True):
            prepared = json_text(result) if as_json else result.page()
        sys.stdout.write(prepared) if isinstance(prepared, str) else show(prepared)
    if last_word:
        click.echo(last_word, err=True)
    if result.certainty == "partial":
        raise click.exceptions.Exit(CUT_SHORT)


def show(page: "Page") -> None:
    from rich.console import Console

    if sys.stdout.isatty():
        page.show(Console())
    else:
        click.echo(page.to_text())

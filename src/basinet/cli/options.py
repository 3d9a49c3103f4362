"""Options that mean the same on every command."""

import functools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from basinet.views.figures.catalog import FIGURES

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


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
    names = ", ".join(FIGURES.get(function.__name__, ()))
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


model_reading = several(
    [
        click.option(
            "--rule",
            metavar="R",
            help="For a SIF file or a bare matrix: threshold-off, threshold-on or threshold-keep, "
            "by what a gene does when its sum is 0. A SIF file also takes or.",
        ),
        click.option(
            "--targets-in",
            type=click.Choice(["rows", "columns"]),
            help="For a matrix that does not say where the regulated genes are.",
        ),
    ]
)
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

"""The `report` command, which takes a model, series, or both."""

import os
from itertools import chain, count
from pathlib import Path
from typing import Any

import click

import basinet
from basinet.cli import options, running, series_commands


@click.command()
@click.argument("model", required=False)
@click.option("--series", multiple=True, metavar="SERIES", help="Time series. May be repeated.")
@options.destination("The page to write. Default: NAME-report.html, if no such file exists.")
@options.several([options.as_json, options.model_reading, options.fix, options.inputs])
@options.several([options.markers, options.phenotype, options.fate])
@options.several([series_commands.reading, series_commands.truth, *series_commands.INFERENCE])
def report(model: str | None, series: tuple[str, ...], **given: Any) -> None:
    """Write every analysis that fits as one offline HTML page."""
    outputs, given = running.Outputs.taken_from(given), running.chosen(given)
    network = running.read_optional_model(model, given)
    tables, sources = series_commands.read_series(series, given)
    if outputs.output is None and not outputs.as_json and (model or series):
        outputs = outputs._replace(output=_unused_name(model or series[0]))
    running.present(
        lambda: basinet.report(network, series=tables or None, progress=True, **given),
        [*sources, *(network.sources if network else ())],
        outputs,
        last_word=f"\nWrote {outputs.output}" if outputs.output else "",
    )


def _unused_name(subject: str) -> Path:
    """An earlier report may have taken hours, or other options."""
    endings = chain([""], (f"-{number}" for number in count(2)))
    paths = (Path(f"{Path(subject).stem}-report{ending}.html") for ending in endings)
    return next(path for path in paths if not os.path.lexists(path))

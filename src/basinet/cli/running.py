"""The steps that all commands share: read, analyse, write and show."""

import functools
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
from click.core import ParameterSource

import basinet
from basinet.cli import options
from basinet.runtime.progress import Progress

if TYPE_CHECKING:
    from basinet.ensembles.result import Ensemble
    from basinet.inference.result import Inference
    from basinet.model.network import Network
    from basinet.result import Result
    from basinet.views.page import Page

CUT_SHORT = 3
_MODEL_READING = ("rule", "targets_in")


class Outputs(NamedTuple):
    as_json: bool
    output: Path | None
    figure: str | None

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> "Outputs":
        return cls._make(given.pop(name, None) for name in cls._fields)


def read_model(model: str, given: dict[str, Any]) -> "Network":
    """Load MODEL, taking the options that say how out of `given`.

    They also serve any model named by `--against`, whose network replaces its name.
    """
    from basinet.formats.load import load_each

    reading = {name: given.pop(name, None) for name in _MODEL_READING}
    with warnings_shown():
        if given.get("against") is None:
            return basinet.load(model, **reading)
        network, given["against"] = load_each([model, given["against"]], **reading)
    return network


def read_optional_model(model: str | None, given: dict[str, Any]) -> "Network | None":
    if model is not None:
        return read_model(model, given)
    for name in _MODEL_READING:
        if given.pop(name, None) is not None:
            raise basinet.InputError(f"--{name.replace('_', '-')} has no effect without a MODEL")
    return None


def chosen(given: dict[str, Any]) -> dict[str, Any]:
    """Only the options that the user gave, so that each default is the function's own."""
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
    @options.several([options.model_reading, options.fix, options.inputs, options.as_json])
    @options.output
    @functools.wraps(function)
    def command(model: str, **given: Any) -> None:
        outputs, network = Outputs.taken_from(given), read_model(model, given)
        sources = [*network.sources, *(v for v in given.values() if isinstance(v, Path))]
        present(lambda: function(network, **chosen(given)), sources, outputs)

    return command


@contextmanager
def warnings_shown() -> Iterator[None]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    if any("missing from font" in str(warning.message) for warning in caught):
        click.echo(
            "Warning: the font lacks some letters. A browser can show them in .svg", err=True
        )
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

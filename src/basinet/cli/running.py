"""The steps that all commands share: read, analyse, write and show."""

import functools
import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import click
from click.core import ParameterSource

import basinet
from basinet.cli import options
from basinet.runtime.deadline import Deadline
from basinet.runtime.files import check_new_folder, real_path
from basinet.runtime.progress import Progress

if TYPE_CHECKING:
    from basinet.inference.result import Inference
    from basinet.model.network import Network
    from basinet.result import Result
    from basinet.views.serializer import Serializer
    from basinet.views.text.page import Page
    from basinet.wiring.ensemble.result import Ensemble

CUT_SHORT = 3
_SECONDS_TO_SHOW = 1.5  # past the timeout, so that a result that just made it can be written
_MODEL_READING = ("rule", "targets_in")


class Outputs(NamedTuple):
    """Where a command's result goes, and the `seconds` that the whole command may take."""

    as_json: bool
    output: Path | None
    figure: str | None
    networks: Path | None = None
    checkpoint: Path | None = None
    seconds: float = math.inf
    started: float = 0

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> "Outputs":
        """Call it first, as it starts the command's clock."""
        taken = [given.pop(name, None) for name in ("as_json", "output", "figure", "networks")]
        seconds = given.get("timeout") or math.inf
        return cls._make([*taken, given.get("checkpoint"), seconds, time.monotonic()])

    @property
    def seconds_left(self) -> float:
        return self.started + self.seconds - time.monotonic()

    def check(self, sources: Sequence[Path]) -> None:
        """Refuse destinations that could not be written, alone or together."""
        from basinet.views.export import check_output

        if self.networks:
            check_new_folder(self.networks)
            for option, path in (("-o", self.output), ("--checkpoint", self.checkpoint)):
                if path and real_path(path).is_relative_to(real_path(self.networks)):
                    raise basinet.InputError(
                        f"{option} cannot be inside {self.networks}, which holds only networks"
                    )
        if self.output and self.checkpoint:
            folder = real_path(self.checkpoint)
            if real_path(self.output) in (folder / "checkpoint.json", folder, *folder.parents):
                raise basinet.InputError(f"-o would replace the checkpoint {self.checkpoint}")
        if self.output:
            command = click.get_current_context().command.name or ""
            check_output(self.output, command, self.figure, sources)
        elif self.figure:
            raise basinet.InputError(
                "--figure needs -o, with a name that ends in .svg, .pdf or .png"
            )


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


def chosen(given: dict[str, Any], outputs: Outputs | None = None) -> dict[str, Any]:
    """Only the options that the user gave, so that each default is the function's own.

    With `outputs`, a timeout is shortened by the time that reading has taken.
    """
    source = click.get_current_context().get_parameter_source
    given = {name: v for name, v in given.items() if source(name) is not ParameterSource.DEFAULT}
    if outputs and (given.get("timeout") or 0) > 0:
        given["timeout"] = max(outputs.seconds_left, sys.float_info.min)
    return given


def analysis(function: Callable[..., "Result"]) -> Callable[..., None]:
    """Make a command of a function from a network to a result."""

    @click.argument("model")
    @options.several([options.model_reading, options.fix, options.inputs, options.as_json])
    @options.output
    @functools.wraps(function)
    def command(model: str, **given: Any) -> None:
        outputs, network = Outputs.taken_from(given), read_model(model, given)
        sources = [*network.sources, *(v for v in given.values() if isinstance(v, Path))]
        present(lambda: function(network, **chosen(given, outputs)), sources, outputs)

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
    from basinet.views.export import save
    from basinet.views.serializer import Serializer

    outputs.check(sources)
    result = analyse()
    serializer = Serializer(Deadline(max(outputs.seconds_left, 0) + _SECONDS_TO_SHOW))
    with ExitStack() as steps:  # Neither a full disk nor a closed pipe should cost another copy.
        if outputs.networks and (result.certainty != "partial" or result.command == "ensemble"):
            steps.callback(cast("Ensemble | Inference", result).save_networks, outputs.networks)
        steps.callback(_print, result, serializer if outputs.as_json else None)
        if outputs.output:
            with Progress(f"Writing {outputs.output}", shown=True), warnings_shown():
                save(result, outputs.output, outputs.figure, serializer)
    if last_word:
        click.echo(last_word, err=True)
    if serializer.was_cut:
        click.echo("Warning: time ran out in writing, so the output is incomplete.", err=True)
    if result.certainty == "partial" or serializer.was_cut:
        raise click.exceptions.Exit(CUT_SHORT)


def _print(result: "Result", as_json: "Serializer | None") -> None:
    if as_json:
        with Progress("Writing the JSON", shown=not sys.stdout.isatty()):
            sys.stdout.writelines(as_json.json(result))
            sys.stdout.flush()
    else:
        with Progress("Preparing the output", shown=True):
            page = result.page()
        show(page)


def show(page: "Page") -> None:
    from rich.console import Console

    if sys.stdout.isatty():
        page.show(Console())
    else:
        click.echo(page.to_text())

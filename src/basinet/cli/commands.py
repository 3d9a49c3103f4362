"""The commands, built from `options`. Each reads its files and calls the function of its name."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import basinet
from basinet.cli.output import Outputs, present, show, warnings_shown
from basinet.options import COMMANDS, MODEL_READING, SERIES_READING, Command, Option, flag
from basinet.views.figures.catalog import FIGURES

_JSON = Option("Print one JSON object, not tables.", bool)
_OUTPUT = Option(
    "Also write the result as .json, .csv or .html, or a figure as .svg, .pdf or .png.",
    Path,
    "PATH",
    short_flag="-o",
)
_ACROSS_NETWORKS = ("check", "screen", "fates")
_NETWORKS = {
    "ensemble": "Write the networks as model files, which other commands read as one.",
    "infer": "Write runnable networks, for check, screen and fates.",
}


_QUESTIONS = {
    "Which of my conclusions survive?": ("report", "check"),
    "Where does the model end up?": ("fixpoints", "trapspaces", "attractors", "fates", "simulate"),
    "What should I perturb?": ("screen", "control"),
    "Does the update order matter?": ("census", "orders"),
    "Does the wiring matter?": ("ensemble", "thresholds"),
    "What do my measurements show?": ("infer", "suggest", "binarize"),
    "What is in this file?": ("info", "convert", "examples"),
}


class _ByQuestion(click.Group):
    """Commands that `--help` lists under the questions that they answer."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for question, names in _QUESTIONS.items():
            formatter.write(f"\n{question}\n")
            with formatter.indentation():
                formatter.write_dl(
                    [(one.ljust(width), self.commands[one].get_short_help_str(99)) for one in names]
                )


@click.group(
    cls=_ByQuestion,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(basinet.__version__, prog_name="basinet")
def cli() -> None:
    """Which conclusions about a logical gene network survive its update order and its wiring?

    MODEL is a .bnet, SBML-qual, GINsim, MaBoSS, AEON, BooleanNet, SIF or weights file, and SERIES a
    table of expression over time. Either may be a name from `basinet examples`.

    Try `basinet report mammalian`.
    """


def _click_option(name: str, option: Option) -> click.Option:
    settings: dict[str, Any] = {"help": option.meaning, "metavar": option.metavar}
    if option.kind is bool:
        settings["is_flag"] = True
    elif option.kind in (list, set):
        settings |= {"multiple": True, "help": f"{option.meaning} May be repeated."}
    elif isinstance(option.kind, tuple):
        settings["type"] = click.Choice(option.kind)
    else:
        settings["type"] = click.Path(path_type=Path) if option.kind is Path else option.kind
    if option.kind is set:
        settings["callback"] = lambda _context, _option, values: ",".join(values)
    elif option.kind not in (bool, list):
        settings |= {"multiple": True, "callback": _only_value}
    flags = list(filter(None, [option.short_flag, flag(name)]))
    return click.Option(flags, required=option.required, **settings)


def _only_value(_: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
    """Click would keep the last of several values, and drop the others in silence."""
    if len(set(values)) > 1:
        raise click.UsageError(f"{option.opts[-1]} takes one value, and was given {len(values)}")
    return next(iter(values), None)


def _parameters(name: str, command: Command) -> Iterator[click.Parameter]:
    options = dict(command.options)
    if command.reads == "series":
        yield click.Argument(["series"], nargs=-1, required=True)
    else:
        yield click.Argument(["model"], required=command.reads == "model")
        options |= MODEL_READING
    if "series" in command.reads:
        options |= SERIES_READING
    if name == "check":
        yield click.Argument(["claims"], required=False, type=click.Path(path_type=Path))
    if name == "convert":
        yield click.Argument(["destination"], type=click.Path(path_type=Path), metavar="OUTPUT")
    elif name == "report":
        page = "The page to write. Default: NAME-report.html, if no such file exists."
        options["output"] = _OUTPUT._replace(meaning=page)
    elif name in FIGURES:
        figure = Option(f"Which one -o draws: {', '.join(FIGURES[name])}.", metavar="NAME")
        options |= {"output": _OUTPUT, "figure": figure}
    else:
        plain = "Also write the result as .json, .csv or .html."
        options["output"] = _OUTPUT._replace(meaning=plain)
    if name in _NETWORKS:
        options["networks"] = Option(_NETWORKS[name], Path, "DIR")
    yield from map(_click_option, [*options, "json"], [*options.values(), _JSON], strict=True)


def _run(name: str, /, **values: Any) -> None:
    """Pass on only the options that the user gave, so that each default is the function's own."""
    source = click.get_current_context().get_parameter_source
    given = {key: v for key, v in values.items() if source(key) is not ParameterSource.DEFAULT}
    outputs = Outputs.taken_from(given)
    subject = given.get("model") or next(iter(given.get("series", ())), None)
    if name == "report" and subject and not (outputs.output or outputs.as_json):
        outputs = outputs._replace(output=_unused_report_name(subject))
    if name == "infer" and outputs.networks:
        _ask_for_networks(given)
    with warnings_shown():
        subjects = _read_model(name, given) + _read_series(given)
    files = [value for value in given.values() if isinstance(value, Path)]
    outputs.check(name, [*files, *(path for one in subjects for path in one.sources)])
    if "destination" in given:
        given["output"] = given.pop("destination")
    if "timeout" in COMMANDS[name].options:
        given["progress"] = True
    if given.get("timeout", 0) > 0 and name != "report":  # A report records it as it was given.
        given["timeout"] = max(outputs.seconds_to_solve(name), sys.float_info.min)
    present(getattr(basinet, name)(**given), outputs)


def _taken(given: dict[str, Any], options: Mapping[str, Option], subject: str) -> dict[str, Any]:
    """Remove and return the options that say how to read a `subject`, which must be given."""
    taken = {name: given.pop(name) for name in options if name in given}
    if taken and not given.get(subject):
        raise basinet.InputError(
            f"{flag(next(iter(taken)))} has no effect without {subject.upper()}"
        )
    return taken


def _read_model(command: str, given: dict[str, Any]) -> list[Any]:
    """Replace MODEL, and any model named by `--against`, with its network."""
    from basinet.formats.load import load_each
    from basinet.formats.provenance import locate

    reading = dict.fromkeys(MODEL_READING) | _taken(given, MODEL_READING, "model")
    if not (names := [given.pop(key) for key in ("model", "against") if key in given]):
        return []
    if command in _ACROSS_NETWORKS and locate(names[0], "model").is_dir():
        if unused := [option for option, value in reading.items() if value]:
            raise basinet.InputError(f"{flag(unused[0])} has no effect on a folder of networks")
        given["network"] = basinet.load_networks(names[0])
        return [given["network"]]
    networks = load_each(names, **reading)
    given.update(zip(("network", "against"), networks, strict=False))
    return networks


def _read_series(given: dict[str, Any]) -> list[Any]:
    """Replace each SERIES with its table."""
    reading = _taken(given, SERIES_READING, "series")
    if "series" in given:
        from basinet.formats.tables.expression.read import load_tables

        given["series"] = load_tables(given["series"], **reading)
    return list(given.get("series", ()))


def _ask_for_networks(given: dict[str, Any]) -> None:
    from basinet.inference.runnable.drawn import USUAL_SIZE

    if given.keys() & {"pool", "target"}:
        raise basinet.InputError("--networks are whole, and take neither --pool nor --target")
    if not given.keys() & {"samples", "max_attractors", "min_basin"}:
        given.setdefault("size", USUAL_SIZE)


def _unused_report_name(subject: str) -> Path:
    """An earlier report may have taken hours, or other options."""
    endings = chain([""], (f"-{number}" for number in count(2)))
    paths = (Path(f"{Path(subject).stem}-report{ending}.html") for ending in endings)
    return next(path for path in paths if not os.path.lexists(path))


for _name, _command in COMMANDS.items():
    _params = list(_parameters(_name, _command))
    cli.add_command(
        click.Command(_name, callback=partial(_run, _name), params=_params, help=_command.summary)
    )


@cli.command()
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help=_JSON.meaning)
@click.option("-o", "--output", type=Path, metavar="PATH", help="Write NAME to a new file.")
def examples(name: str | None, as_json: bool, output: Path | None) -> None:
    """List the bundled models and series, or write one out."""
    from basinet.bundled import find_example
    from basinet.views.text import examples as view

    chosen = basinet.examples() if name is None else [find_example(name)]
    if output and name is None:
        raise click.UsageError("name the example to write, as in: examples mammalian -o m.bnet")
    if output:
        view.write_out(chosen[0], output)
    if as_json:
        click.echo(json.dumps(view.to_dict(chosen)))
    elif name is None:
        show(view.describe(chosen))
    elif not output:
        click.echo(chosen[0].path.read_text(encoding="utf-8"), nl=False)

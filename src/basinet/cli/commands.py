"""The commands. Each passes its options to the function of the same name."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import basinet
from basinet.cli import ensemble_command, options, report_command, running, series_commands

if TYPE_CHECKING:
    from basinet.model.network import Network
    from basinet.result import Result


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(basinet.__version__, prog_name="basinet")
def cli() -> None:
    """Which conclusions about a Boolean gene network survive its update order and its wiring?

    MODEL is a .bnet, SBML-qual, GINsim, AEON, BooleanNet, SIF or weights file, and SERIES a
    table of expression over time. Either may be a name from `basinet examples`.
    Try `basinet report mammalian`.
    """


for _command in (series_commands.binarize, series_commands.infer, series_commands.suggest):
    cli.add_command(_command)
cli.add_command(ensemble_command.ensemble)
cli.add_command(report_command.report)


@cli.command()
@running.analysis
@click.option("--against", metavar="MODEL", help="Say whether this has the same dynamics.")
def info(network: "Network", **given: Any) -> "Result":
    """Show what was read: genes, inputs and signed arcs."""
    return basinet.info(network, **given)


@cli.command()
@click.argument("model")
@click.argument("output", type=click.Path(path_type=Path))
@options.several([options.model_reading, options.fix, options.inputs, options.as_json])
def convert(model: str, output: Path, as_json: bool, **given: Any) -> None:
    """Write the model in the format of OUTPUT's extension.

    That is .bnet, .sbml, .aeon or .csv or, for its signed graph, .graphml or .dot.
    """
    network = running.read_model(model, given)
    running.present(
        lambda: basinet.convert(network, output, **given), [], running.Outputs(as_json, None, None)
    )


@cli.command()
@running.analysis
@click.option(
    "--start",
    required=True,
    metavar="STATE",
    help="A 0 or 1 for every gene, or the genes that are on, as A=1,B=1.",
)
@options.schedule
@click.option("--substeps", is_flag=True, help="Show the state after each block.")
@click.option("--steps", default=10_000, show_default=True, help="Give up after so many steps.")
def simulate(network: "Network", **given: Any) -> "Result":
    """Follow one state until it repeats."""
    return basinet.simulate(network, **given)


@cli.command()
@running.analysis
@options.schedule
@click.option(
    "--method",
    type=click.Choice(["auto", "exhaustive", "sat"]),
    default="auto",
    help="exhaustive counts basins, and sat reaches any size. auto (default) prefers the first.",
)
@click.option("--samples", type=int, metavar="N", help="Estimate basins that cannot be counted.")
@click.option("--limit", type=int, metavar="N", help="List at most so many attractors.")
@options.seed
@options.jobs
@options.timeout
def attractors(network: "Network", **given: Any) -> "Result":
    """Find the attractors and basins of one schedule.

    --schedule also takes async.
    """
    return basinet.attractors(network, progress=True, **given)


@cli.command()
@running.analysis
@click.option("--double", is_flag=True, help="Try every pair of genes too.")
@options.names("--genes", "Mutate only these genes.")
@options.file("--mutants", "Try just these: one to a line, as A=0,B=1.")
@options.phenotype
@options.fate
@click.option(
    "--schedules", type=int, metavar="N", help="Check each call under N random schedules."
)
@click.option("--samples", type=int, metavar="N", help="States to follow, if shares are estimated.")
@options.schedule
@options.seed
@options.long_run
def screen(network: "Network", **given: Any) -> "Result":
    """Find which knockouts and over-expressions matter."""
    return basinet.screen(network, progress=True, **given)


@cli.command()
@running.analysis
@options.markers
@click.option("--exact", is_flag=True, help="Count every schedule, however long that takes.")
@click.option("--samples", type=int, metavar="N", help="Solve only N random schedules.")
@options.seed
@options.long_run
def census(network: "Network", **given: Any) -> "Result":
    """Find what happens under every update schedule.

    A large model gets a uniform sample of them.
    """
    return basinet.census(network, progress=True, **given)


@cli.command()
@running.analysis
@options.schedule
@click.option("--limit", type=int, metavar="N", help="Take only the first N limit cycles.")
@options.jobs
@options.timeout
def orders(network: "Network", **given: Any) -> "Result":
    """Count the schedules that keep each limit cycle."""
    return basinet.orders(network, progress=True, **given)


@cli.command()
@running.analysis
@options.jobs
@options.timeout
def thresholds(network: "Network", **given: Any) -> "Result":
    """Find the smallest integer weights for each rule.

    -o FILE.csv writes them as a weights file, in which other rules stay as they are.
    """
    return basinet.thresholds(network, progress=True, **given)


@cli.command()
@click.argument("name", required=False)
@options.as_json
@options.destination("Write NAME to a new file.")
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
        running.show(view.describe(chosen))
    elif not output:
        click.echo(chosen[0].path.read_text(encoding="utf-8"), nl=False)

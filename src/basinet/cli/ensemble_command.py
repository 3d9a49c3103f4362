"""The `ensemble` command, whose model is optional."""

from typing import Any

import click

import basinet
from basinet.cli import options, running

_BEES = {
    "ns": "scouts (20)",
    "ne": "elite sites (5)",
    "nb": "further sites (10)",
    "nre": "recruits for an elite site (20)",
    "nrb": "recruits for a further site (5)",
    "maxi": "iterations of one run (4000)",
    "ngh": "changes that make a neighbour (3)",
    "patience": "runs in a row that may fail (50)",
}


def _bound(name: str, default: int, description: str) -> options.Decorator:
    return click.option(name, default=default, show_default=True, metavar="N", help=description)


@click.command()
@click.argument("model", required=False)
@click.option("-n", "--size", default=100, show_default=True, help="How many networks to find.")
@click.option(
    "--method",
    type=click.Choice(["uniform", "bees"]),
    default="uniform",
    help="uniform (default) is unbiased. bees is the search of Ruz et al. 2014.",
)
@options.file("--attractors", "Take the attractors from a table of states, not from MODEL.")
@click.option("--allow-extra", is_flag=True, help="Allow other attractors as well.")
@options.names("--keep", "Genes that keep the model's rule.")
@_bound("--max-regulators", 5, "For each gene.")
@_bound("--max-weight", 5, "Weights are whole numbers within plus or minus this.")
@_bound("--max-threshold", 2, "And thresholds within this.")
@click.option(
    "--tie",
    type=click.Choice(["model", "off", "on", "keep"]),
    default="model",
    help="A gene's value when its sum equals its threshold. Default: as in the model, or else off.",
)
@click.option("--sparsest", is_flag=True, help="Also find a network with the fewest edges.")
@options.networks("Write the networks as weights files.")
@options.schedule
@options.model_reading
@options.fix
@options.inputs
@options.as_json
@options.output
@options.seed
@options.long_run
@options.several(
    click.option(f"--{name}", type=int, metavar="N", help=f"For bees: {meaning}.")
    for name, meaning in _BEES.items()
)
def ensemble(model: str | None, **given: Any) -> None:
    """Find other wirings with the same attractors.

    It also proves which edges all of them need.
    """
    outputs = running.Outputs.taken_from(given)
    network = running.read_optional_model(model, given)
    given = running.chosen(given, outputs)
    sources = [*(network.sources if network else ()), *filter(None, [given.get("attractors")])]
    running.present(lambda: basinet.ensemble(network, progress=True, **given), sources, outputs)

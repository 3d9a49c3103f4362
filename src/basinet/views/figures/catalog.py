"""Which figures each command has. Nothing here loads Matplotlib until one is drawn."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from basinet.errors import InputError, hint

if TYPE_CHECKING:
    from basinet.result import Result
    from basinet.views.figures.drawing import Drawing


class NothingToDrawError(InputError):
    """The figure does not apply to this result."""


class Entry(NamedTuple):
    """`function` takes the result, and is named as `module.function` within this package."""

    function: str
    title: str


_NETWORK = Entry("wiring.network", "The network as written")

FIGURES: Mapping[str, Mapping[str, Entry]] = {
    "info": {"network": _NETWORK, "signs": Entry("wiring.signs", "The same arcs as a matrix")},
    "thresholds": {"network": _NETWORK},
    "simulate": {"trajectory": Entry("states.trajectory", "The way to the attractor")},
    "attractors": {
        "attractors": Entry("states.attractors", "The attractors, gene by step"),
        "basins": Entry("basins.state_space", "The state graph, coloured by basin"),
        "network": _NETWORK,
    },
    "census": {
        "lengths": Entry("census.lengths", "Limit cycles under all schedules, by length"),
        "survival": Entry("census.survival", "In what sense the parallel cycles survive"),
        "variants": Entry("states.variants", "The other cycles of the same length"),
    },
    "orders": {"orderings": Entry("wiring.orderings", "The orderings that keep the cycle")},
    "screen": {"mutants": Entry("screen.effects", "What each mutant changes")},
    "ensemble": {
        "edges": Entry("wiring.ensemble_edges", "Mandatory, common and new edges"),
        "matrix": Entry("wiring.ensemble_matrix", "The sign that each edge leans to"),
    },
    "binarize": {"expression": Entry("states.expression", "Expression and its binarisation")},
    "infer": {
        "matrix": Entry("inference.matrix", "The sign that each connection leans to"),
        "bars": Entry("inference.bars", "The frequencies of each connection"),
        "graph": Entry("inference.graph", "The connections that the data support"),
        "truth": Entry("inference.truth", "The ranking against the known edges"),
    },
    "suggest": {"outcomes": Entry("inference.outcomes", "Before and after the best test")},
}
"""The first of each command is its default, or else the next that applies."""


def check_figure(command: str, name: str | None) -> Mapping[str, Entry]:
    """The entries to try, in order."""
    if not (entries := FIGURES.get(command)):
        raise InputError(f"{command} has no figure of its own")
    if name is not None and name not in entries:
        raise InputError(f"{name} is not a figure of {command}. {hint(name, entries)}")
    return entries if name is None else {name: entries[name]}


def import_matplotlib() -> None:
    """Import it whatever MPLBACKEND names: Jupyter exports a backend that may not be installed."""
    backend = os.environ.pop("MPLBACKEND", None)
    is_new = "matplotlib" not in sys.modules
    import matplotlib

    if backend:
        os.environ["MPLBACKEND"] = backend
    if backend and is_new:
        with suppress(ValueError):  # Our figures need none, but the user's own may.
            matplotlib.rcParams["backend"] = backend


def draw(result: "Result", name: str | None = None, **options: Any) -> "Drawing":
    import_matplotlib()
    from basinet.views.figures.drawing import styled

    reasons = []
    for entry in check_figure(result.command, name).values():
        module, _, function = entry.function.partition(".")
        try:
            with styled():
                drawing: Drawing = getattr(import_module(f"{__package__}.{module}"), function)(
                    result, **options
                )
        except NothingToDrawError as reason:
            reasons.append(reason)
        else:
            return drawing
    raise NothingToDrawError(f"there is nothing to draw: {reasons[0]}")

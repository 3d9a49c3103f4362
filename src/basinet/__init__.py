"""Which conclusions about a Boolean gene network survive its update order and its wiring?

>>> import basinet
>>> basinet.census(basinet.load("mammalian").fix(CycD=1, Rb=0, p27=0)).totals
Counts(schedules=47293, classes=1970, dynamics=1696)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from basinet.version import __version__

if TYPE_CHECKING:
    from basinet.bundled import examples
    from basinet.dynamics.attractors import attractors
    from basinet.dynamics.simulate import simulate
    from basinet.ensembles.ensemble import ensemble
    from basinet.errors import BasinetError, InputError, ModelWarning, TooLargeError
    from basinet.formats.load import load, load_series
    from basinet.inference.binarize import binarize
    from basinet.inference.infer import infer
    from basinet.inference.suggest import suggest
    from basinet.inspection.convert import convert
    from basinet.inspection.info import info
    from basinet.model.network import Network
    from basinet.model.rules import LogicalRule, ThresholdRule
    from basinet.model.schedule import Schedule
    from basinet.model.series import Series
    from basinet.mutants.screen import screen
    from basinet.reporting.report import report
    from basinet.schedules.census import census
    from basinet.schedules.orders import orders
    from basinet.wiring.thresholds import thresholds

# Names load on first use, so that `--help` and `info` never wait for Numba.
_HOMES = {
    "BasinetError": "errors",
    "InputError": "errors",
    "LogicalRule": "model.rules",
    "ModelWarning": "errors",
    "Network": "model.network",
    "Schedule": "model.schedule",
    "Series": "model.series",
    "ThresholdRule": "model.rules",
    "TooLargeError": "errors",
    "attractors": "dynamics.attractors",
    "binarize": "inference.binarize",
    "census": "schedules.census",
    "convert": "inspection.convert",
    "ensemble": "ensembles.ensemble",
    "examples": "bundled",
    "infer": "inference.infer",
    "info": "inspection.info",
    "load": "formats.load",
    "load_series": "formats.load",
    "orders": "schedules.orders",
    "report": "reporting.report",
    "screen": "mutants.screen",
    "simulate": "dynamics.simulate",
    "suggest": "inference.suggest",
    "thresholds": "wiring.thresholds",
}

__all__ = [
    "BasinetError",
    "InputError",
    "LogicalRule",
    "ModelWarning",
    "Network",
    "Schedule",
    "Series",
    "ThresholdRule",
    "TooLargeError",
    "__version__",
    "attractors",
    "binarize",
    "census",
    "convert",
    "ensemble",
    "examples",
    "infer",
    "info",
    "load",
    "load_series",
    "orders",
    "report",
    "screen",
    "simulate",
    "suggest",
    "thresholds",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'basinet' has no attribute {name!r}")
    return getattr(import_module(f"basinet.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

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
    from basinet.errors import BasinetError, InputError, ModelWarning, TooLargeError
    from basinet.formats.load import load, load_series
    from basinet.inference.binarize import binarize
    from basinet.inference.infer import infer
    from basinet.inference.suggest import suggest
    from basinet.inspection.convert import convert
    from basinet.inspection.info import info
    from basinet.model.experiment import Series
    from basinet.model.network import Network
    from basinet.model.rules.rule import LogicalRule, ThresholdRule
    from basinet.model.update_scheme import Schedule
    from basinet.mutants.screen import screen
    from basinet.reporting.report import report
    from basinet.schedules.census.census import census
    from basinet.schedules.orders.orders import orders
    from basinet.wiring.ensemble.ensemble import ensemble
    from basinet.wiring.thresholds.thresholds import thresholds

# Names load on first use, so that `--help` and `info` never wait for Numba.
_HOMES = {
    "BasinetError": "errors",
    "InputError": "errors",
    "LogicalRule": "model.rules.rule",
    "ModelWarning": "errors",
    "Network": "model.network",
    "Schedule": "model.update_scheme",
    "Series": "model.experiment",
    "ThresholdRule": "model.rules.rule",
    "TooLargeError": "errors",
    "attractors": "dynamics.attractors",
    "binarize": "inference.binarize",
    "census": "schedules.census.census",
    "convert": "inspection.convert",
    "ensemble": "wiring.ensemble.ensemble",
    "examples": "bundled",
    "infer": "inference.infer",
    "info": "inspection.info",
    "load": "formats.load",
    "load_series": "formats.load",
    "orders": "schedules.orders.orders",
    "report": "reporting.report",
    "screen": "mutants.screen",
    "simulate": "dynamics.simulate",
    "suggest": "inference.suggest",
    "thresholds": "wiring.thresholds.thresholds",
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

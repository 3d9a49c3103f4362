"""All that a result asks of the views. It is the one module here that a lower layer imports."""

from importlib import import_module

from basinet.result import Result
from basinet.views.export import save
from basinet.views.figures.catalog import draw
from basinet.views.text.page import Page

__all__ = ["describe", "draw", "save"]


def describe(result: Result) -> Page:
    """The finding and its tables, from the module of `text` that has the command's name."""
    page: Page = import_module(f"basinet.views.text.{result.command}").describe(result)
    return page

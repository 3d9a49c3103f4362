"""The type of a pandas DataFrame, for annotations that must not wait for pandas to load."""

from typing import TYPE_CHECKING, Any, Protocol

__all__ = ["AnnData", "DataFrame"]

if TYPE_CHECKING:
    from pandas import DataFrame
else:

    class DataFrame(Protocol):
        """A `pandas.DataFrame`."""

        columns: Any


class AnnData(Protocol):
    """An `anndata.AnnData`, whose package is optional."""

    obs_names: Any

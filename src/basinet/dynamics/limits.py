"""Limits on a search for attractors, and on how many one result may hold."""

from typing import NamedTuple

from basinet.errors import TooLargeError
from basinet.runtime.memory import require_memory

MOST_STATES_LISTED = 1 << 23
_BYTES_PER_STATE, _BYTES_PER_ATTRACTOR = 200, 3000  # As objects, and then as JSON.


class SearchLimits(NamedTuple):
    """Limits at which a search for attractors stops, incomplete.

    The `work` of a proof holds even under a timeout. Without any, it has a default.
    """

    attractors: int
    states: int
    work: float | None = None
    cycle_length: int = 1 << 18


class SearchLimitError(Exception):
    """A search met one of its limits. The argument is that limit's name."""


def refuse_long_list(states: int, attractors: int) -> None:
    """Refuse to list more attractors than the limit, or the memory, allows."""
    if states > MOST_STATES_LISTED:
        raise TooLargeError(
            f"the attractors hold more than {MOST_STATES_LISTED:,} states, too many to list. "
            "Clamp some genes with --fix or --inputs"
        )
    require_memory(
        _BYTES_PER_STATE * states + _BYTES_PER_ATTRACTOR * attractors, "listing the attractors"
    )

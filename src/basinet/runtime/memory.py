"""Refuse work that would not fit in memory, and build large results cheaply."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from basinet.errors import LowMemoryError
from basinet.runtime.resources import free_memory

_ALWAYS_ALLOWED = 1 << 26


def require_memory(
    size: float, purpose: str, advice: str = "Clamp some genes with --fix or --inputs"
) -> None:
    """Raise unless `size` more bytes leave a tenth of the free memory untouched."""
    if size <= _ALWAYS_ALLOWED:
        return
    if size > 0.9 * (free := free_memory()):
        raise LowMemoryError(
            f"{purpose} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are "
            f"free. {advice}"
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """Suspend garbage collection, which would rescan millions of new objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

"""Refuse work that would not fit in memory, before it is started."""

import psutil

from basinet.errors import TooLargeError

_ALWAYS_ALLOWED = 1 << 26


def require_memory(size: float, purpose: str) -> None:
    """Raise unless `size` more bytes leave a tenth of the free memory untouched."""
    if size > _ALWAYS_ALLOWED and size > 0.9 * (free := psutil.virtual_memory().available):
        raise TooLargeError(
            f"{purpose} needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are "
            "free. Clamp some genes with --fix or --inputs"
        )

"""Join sets that overlap. Each set is the bits of one number."""

from collections.abc import Iterable

from basinet.runtime.deadline import check_cancelled


def connected_sets(sets: Iterable[int]) -> list[int]:
    """The unions of those that overlap, directly or through others."""
    found: list[int] = []
    for joined in sets:
        check_cancelled()
        touching = sum(part for part in found if part & joined)
        found = [part for part in found if not part & joined] + [joined | touching]
    return found

"""A truth table as a short sum of products."""

from functools import lru_cache

Cube = tuple[int, ...]
"""A product: v for each variable that must be on, and -v for each that must be off, from 1."""


@lru_cache(maxsize=1 << 14)
def cover(table: int, variables: int) -> tuple[Cube, ...]:
    """Prime products, none to spare, for a table laid out as by `truth_columns`."""
    return tuple(_between(table, table, variables)[0])


def _between(needed: int, allowed: int, variables: int) -> tuple[list[Cube], int]:
    """Minato and Morreale's recursion: products, and their sum, which lies between two tables."""
    if not needed:
        return [], 0
    if allowed.bit_count() == 1 << variables:
        return [()], allowed
    half = 1 << variables - 1
    low = (1 << half) - 1
    needed_off, needed_on = needed & low, needed >> half
    allowed_off, allowed_on = allowed & low, allowed >> half
    off, by_off = _between(needed_off & ~allowed_on, allowed_off, variables - 1)
    on, by_on = _between(needed_on & ~allowed_off, allowed_on, variables - 1)
    left = needed_off & ~by_off | needed_on & ~by_on
    either, by_either = _between(left, allowed_off & allowed_on, variables - 1)
    cubes = [(*cube, -variables) for cube in off] + [(*cube, variables) for cube in on] + either
    return cubes, by_off | by_either | (by_on | by_either) << half

"""Levels as bits: a gene has one bit for each level above 0, which says that it is reached.

The bit for level 1 has the gene's own name, so a Boolean gene is its one bit.
"""

from collections.abc import Mapping
from typing import Any, Self

MOST_LEVEL = 9
"""A state has one digit for each gene."""


class LevelBit(str):
    """The bit `GENE>=LEVEL`, for a level above 1.

    It `is_bound` if a rule only uses it to say that the gene is no higher than the level below.
    """

    gene: str
    level: int
    is_bound: bool

    def __new__(cls, gene: str, level: int, is_bound: bool = False) -> Self:
        made = super().__new__(cls, f"{gene}>={level}")
        made.gene, made.level, made.is_bound = gene, level, is_bound
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return LevelBit, (self.gene, self.level, self.is_bound)


def bit(gene: str, level: int, *, is_bound: bool = False) -> str:
    """The bit that says that the gene is at this level or above."""
    return gene if level == 1 else LevelBit(gene, level, is_bound)


def bits_up_to(gene: str, highest: int) -> tuple[str, ...]:
    """The bits of a gene with this highest level, from level 1 up."""
    return (gene,) if highest == 1 else tuple(bit(gene, at + 1) for at in range(highest))


def settled_bits(gene: str, highest: int, levels: range) -> dict[str, int]:
    """The bits that have one value at all of these levels, with that value."""
    numbered = enumerate(bits_up_to(gene, highest), start=1)
    return {name: int(at <= levels[0]) for at, name in numbered if at not in levels[1:]}


def level_from(gene: str, highest: int, values: Mapping[str, int]) -> int:
    """The gene's level in a possible state, from the values of its bits."""
    return sum(values[name] for name in bits_up_to(gene, highest))


def gene_of(name: str) -> str:
    """The gene that a bit belongs to."""
    return name.gene if isinstance(name, LevelBit) else name


def level_of(name: str) -> int:
    """The level that a bit stands for."""
    return name.level if isinstance(name, LevelBit) else 1

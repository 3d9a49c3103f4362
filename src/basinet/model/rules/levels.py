"""Levels as bits: a gene has one bit for each level above 0, which says that it is reached.

The bit for level 1 has the gene's own name, so a Boolean gene is its one bit.
"""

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


def gene_of(name: str) -> str:
    """The gene that a bit belongs to."""
    return name.gene if isinstance(name, LevelBit) else name


def level_of(name: str) -> int:
    """The level that a bit stands for."""
    return name.level if isinstance(name, LevelBit) else 1

"""The effective arcs between a network's free genes, as bit masks over its state space."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np

from basinet.model.state_space import StateSpace
from basinet.runtime.arrays import U32


def bits_of(mask: int) -> Iterator[int]:
    """The single-gene masks in a set, lowest first."""
    while mask:
        yield (lowest := mask & -mask)
        mask ^= lowest


def components(regulators: Mapping[int, int]) -> list[int]:
    """The sets of genes that arcs join, whatever their direction. Lone genes are left out."""
    found: list[int] = []
    for gene, sources in regulators.items():
        joined = gene | sources
        touching = sum(part for part in found if part & joined)
        found = [part for part in found if not part & joined] + [joined | touching]
    return [part for part in found if part.bit_count() > 1]


class InteractionGraph:
    """The effective arcs between the free genes, each gene a single-bit mask.

    A *held* gene never changes, so its place in a schedule splits classes but cannot alter the
    dynamics. The others are *moving*. Classes of the moving genes alone are *core classes*.
    """

    def __init__(self, space: StateSpace) -> None:
        self.size = len(space.bit)
        signs = {gene: space.network.effective_regulators(gene) for gene in space.bit}
        self.held = space.mask(gene for gene in signs if signs[gene] == {gene: 1})
        self.moving = space.size - 1 - self.held
        self._reads = {space.bit[gene]: space.mask(signs[gene]) for gene in signs}
        self.regulators = {g: self._reads[g] & self.moving & ~g for g in bits_of(self.moving)}
        self.groups = components(self.regulators)
        self.targets = {
            source: sum(gene for gene in self.regulators if self._reads[gene] & source & ~gene)
            for source in self._reads
        }
        # Ranking by wiring and name keeps every result independent of the order of the file.
        degree = {g: (self._reads[g] | self.targets[g]).bit_count() for g in self._reads}
        by_name = [space.bit[gene] for gene in sorted(space.bit)]
        self.ranked = sorted(by_name, key=lambda gene: degree[gene])

    def arcs_from(self, sources: int) -> list[tuple[int, int]]:
        """Pairs of regulator and target, other than self-loops."""
        regulators = (gene for gene in self.ranked if gene & sources)
        return [(j, i) for j in regulators for i in self.ranked if self.targets[j] & i]

    @cached_property
    def regulators_of(self) -> U32:
        """For every set of genes, its moving regulators."""
        return self._over_sets(self.regulators)

    @cached_property
    def targets_of(self) -> U32:
        """For every set of genes, its targets."""
        return self._over_sets(self.targets)

    @cached_property
    def neighbours_of(self) -> U32:
        """For every set of genes, its targets and moving regulators."""
        return self.regulators_of | self.targets_of

    @cached_property
    def read_by(self) -> U32:
        """For every set of genes, all that their rules depend on, self-loops included."""
        return self._over_sets(self._reads)

    def _over_sets(self, masks: Mapping[int, int]) -> U32:
        return unions(masks.get(1 << place, 0) for place in range(self.size))


def unions(masks: Iterable[int]) -> U32:
    """Entry s is the union of the masks that the bits of s pick."""
    table = np.zeros(1, np.uint32)
    for mask in masks:
        table = np.concatenate([table, table | np.uint32(mask)])
    return table

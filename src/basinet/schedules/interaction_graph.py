"""The effective arcs between a network's free genes, as bit masks with one bit a gene."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np

from basinet.model.connected_sets import connected_sets
from basinet.model.network import Network
from basinet.model.rules.algebra import Bits
from basinet.runtime.arrays import U32


def bits_of(mask: int) -> Iterator[int]:
    """The single-gene masks in a set, lowest first."""
    while mask:
        yield (lowest := mask & -mask)
        mask ^= lowest


def components(regulators: Mapping[int, int]) -> list[int]:
    """The sets of genes that arcs join, whatever their direction. Lone genes are left out."""
    found = connected_sets(gene | sources for gene, sources in regulators.items())
    return [part for part in found if part.bit_count() > 1]


class GeneSets:
    """Sets of free genes as masks, in the order of a state's bits.

    A gene has one place in a schedule, and so one bit here, however many it takes in a state.
    """

    def __init__(self, network: Network) -> None:
        self.size = len(network.free)
        self.bit = {gene: 1 << self.size - at for at, gene in enumerate(network.free, start=1)}

    def mask(self, genes: Iterable[str]) -> int:
        """The set of these genes."""
        return sum(self.bit[gene] for gene in genes)

    def genes_in(self, mask: int) -> tuple[str, ...]:
        """The genes of a set."""
        return tuple(gene for gene, bit in self.bit.items() if mask & bit)


class InteractionGraph(GeneSets):
    """The effective arcs between the free genes.

    A *held* gene never changes, so its place in a schedule splits classes but cannot alter the
    dynamics. The others are *moving*. Classes of the moving genes alone are *core classes*.
    """

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        signs = {gene: network.effective_regulators(gene) for gene in network.free}
        self.held = self.mask(g for g in signs if signs[g] == {g: 1} and _stays(network, g))
        self.moving = (1 << self.size) - 1 - self.held
        self.reads = {self.bit[gene]: self.mask(signs[gene]) for gene in signs}
        for gene in network.max_levels.keys() & signs:  # It moves from its own level.
            self.reads[self.bit[gene]] |= self.bit[gene]
        self.regulators = {g: self.reads[g] & self.moving & ~g for g in bits_of(self.moving)}
        self.groups = components(self.regulators)
        self.targets = {
            source: sum(gene for gene in self.regulators if self.reads[gene] & source & ~gene)
            for source in self.reads
        }
        # Ranking by wiring and name keeps every result independent of the order of the file.
        degree = {g: (self.reads[g] | self.targets[g]).bit_count() for g in self.reads}
        by_name = [self.bit[gene] for gene in sorted(self.bit)]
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

    def _over_sets(self, masks: Mapping[int, int]) -> U32:
        return unions(masks.get(1 << place, 0) for place in range(self.size))


def _stays(network: Network, gene: str) -> bool:
    """Whether a gene that only activates itself keeps every level, as a Boolean one must."""
    if gene not in network.max_levels:
        return True
    others = network.as_bits({name: network.possible_levels(name)[0] for name in network.genes})
    for level in network.possible_levels(gene):
        values = others | (own := network.as_bits({gene: level}))
        network.update(Bits(1), values, [gene])
        if any(values[name] & 1 != on for name, on in own.items()):
            return False
    return True


def unions(masks: Iterable[int]) -> U32:
    """Entry s is the union of the masks that the bits of s pick."""
    table = np.zeros(1, np.uint32)
    for mask in masks:
        table = np.concatenate([table, table | np.uint32(mask)])
    return table

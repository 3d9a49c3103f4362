"""The place of each of a network's bits, by which states become numbers and rows of words."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basinet.model.network import Network
from basinet.model.rules.levels import gene_of, level_of
from basinet.runtime.arrays import I64, U8, U32


def words_for(bits: int) -> int:
    """The 32-bit words that hold a state of so many bits."""
    return max(1, -(-bits // 32))


def pack(bits: NDArray[Any]) -> U32:
    """Rows of bits, lowest first, as rows of words."""
    padded = np.zeros((len(bits), 32 * words_for(bits.shape[1])), np.uint8)
    padded[:, : bits.shape[1]] = bits
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint32)


def unpack(states: U32, bits: int) -> U8:
    """The inverse of `pack`."""
    rows = np.ascontiguousarray(states if states.ndim > 1 else states[:, None])
    return np.unpackbits(rows.view(np.uint8), axis=1, count=bits, bitorder="little")


def level_table(states: Iterable[str], genes: int) -> U8:
    """The level of each of so many genes, with a row for each state."""
    digits = np.frombuffer("".join(states).encode(), np.uint8)
    return digits.reshape(-1, genes) - np.uint8(ord("0"))


class StateSpace:
    """The states of a network's free genes, as numbers.

    A gene has a bit for each level above its lowest, which is set if it reaches that level. So of
    the `size` numbers, only those are possible states in which each gene's set bits are its lowest.
    The first free gene has the highest bits, so numbers sort as the states' strings do.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self.lowest_first = network.free[::-1]
        """The name of each bit."""
        if network.max_levels:
            names = (name for gene in self.lowest_first for name in network.bits(gene))
            self.lowest_first = tuple(name for name in names if name not in network.fixed_bits)
        self.size = 1 << len(self.lowest_first)

    @cached_property
    def position(self) -> dict[str, int]:
        """The number of each bit, by its name, from the highest down."""
        return {name: at for at, name in reversed(list(enumerate(self.lowest_first)))}

    def positions(self, gene: str) -> list[int]:
        """The numbers of a gene's bits, which are consecutive, from the lowest up."""
        return [self.position[name] for name in self.network.bits(gene) if name in self.position]

    @cached_property
    def ladders(self) -> tuple[range, ...]:
        """The `positions` of each gene that has several bits, from the lowest gene up."""
        spans = map(self.positions, list(self.network.max_levels)[::-1])
        return tuple(range(span[0], span[-1] + 1) for span in spans if len(span) > 1)

    @cached_property
    def bit(self) -> dict[str, int]:
        """Each free gene's bit or bits, as a mask."""
        return {gene: sum(1 << at for at in self.positions(gene)) for gene in self.network.free}

    @cached_property
    def inputs(self) -> int:
        """The mask of the inputs that are not clamped."""
        return self.mask(self.network.free_inputs)

    def mask(self, genes: Iterable[str]) -> int:
        """The bits of these free genes."""
        return sum(self.bit[gene] for gene in genes)

    def number(self, state: str) -> int:
        """The state as a number."""
        values = self.network.as_bits(self.network.levels(state))
        return sum(1 << at for name, at in self.position.items() if values[name])

    def genes_in(self, mask: int) -> tuple[str, ...]:
        """The genes that have a bit set."""
        return tuple(gene for gene, bit in self.bit.items() if mask & bit)

    def row(self, state: str) -> U32:
        """The state as a row of words."""
        return self.rows([state])

    def rows(self, states: Sequence[str]) -> U32:
        """Many states as rows of words."""
        places = [self.network.place(gene_of(name)) for name in self.lowest_first]
        levels = level_table(states, len(self.network.genes))[:, places]
        return pack(levels >= np.array([level_of(name) for name in self.lowest_first], np.uint8))

    def possible_numbers(self) -> U32:
        """Every possible state of a small space, in order."""
        numbers = np.arange(self.size, dtype=np.uint32)
        upper = sum(1 << at for ladder in self.ladders for at in ladder[1:])
        unsupported = (numbers & np.uint32(upper)) >> 1 & ~numbers
        return numbers.compress(unsupported == 0)

    @cached_property
    def _layout(self) -> tuple[U8, list[I64]]:
        """Each gene's lowest level, and the position of its first bit, its second, and so on.

        A gene with no such bit has the position past the last.
        """
        network, none = self.network, len(self.position)
        lowest = [network.possible_levels(gene)[0] for gene in network.genes]
        columns = zip_longest(*map(self.positions, network.genes), [none], fillvalue=none)
        return np.array(lowest, np.uint8), [np.array(column[:-1]) for column in columns]

    def texts(self, cycles: tuple[U32, U32]) -> list[tuple[str, ...]]:
        """The states of packed cycles as text, given those states and the cycles' bounds."""
        states, bounds = cycles
        lowest, columns = self._layout
        bits = unpack(states, len(self.position) + 1)  # The extra bit is 0.
        digits = sum((bits.take(column, axis=1) for column in columns), lowest + ord("0"))
        text, width = digits.tobytes().decode(), len(lowest)
        texts = tuple(text[start : start + width] for start in range(0, len(text), width))
        return [texts[start:end] for start, end in pairwise(bounds.tolist())]

"""The one map from genes to bits, by which states become numbers and rows of words."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from basinet.model.network import Network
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


class StateSpace:
    """The states of a network's free genes, as numbers.

    The first free gene is the highest bit, so numbers sort as the states' strings do.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self.lowest_first = network.free[::-1]
        self.size = 1 << len(network.free)

    @cached_property
    def position(self) -> dict[str, int]:
        """The number of each free gene's bit, in the order of the genes."""
        return {gene: len(self.lowest_first) - at for at, gene in enumerate(self.network.free, 1)}

    @cached_property
    def bit(self) -> dict[str, int]:
        """Each free gene's bit, as a mask."""
        return {gene: 1 << at for gene, at in self.position.items()}

    @cached_property
    def inputs(self) -> int:
        """The mask of the inputs that are not clamped."""
        return self.mask(self.network.free_inputs)

    def mask(self, genes: Iterable[str]) -> int:
        """The bits of these free genes."""
        return sum(self.bit[gene] for gene in genes)

    def number(self, state: str) -> int:
        """The state as a number."""
        levels = self.network.levels(state)
        return self.mask(gene for gene in self.lowest_first if levels[gene])

    def genes_in(self, mask: int) -> tuple[str, ...]:
        """The genes whose bits are set."""
        return tuple(gene for gene, bit in self.bit.items() if mask & bit)

    def row(self, state: str) -> U32:
        """The state as a row of words."""
        levels = self.network.levels(state)
        return pack(np.array([[levels[gene] for gene in self.lowest_first]]))

    @cached_property
    def _layout(self) -> tuple[U8, I64]:
        """For each gene: its value if it is clamped, and its bit, or else the one past the last."""
        genes, fixed = self.network.genes, self.network.fixed
        columns = [self.position.get(gene, len(self.position)) for gene in genes]
        return np.array([fixed.get(gene, 0) for gene in genes], np.uint8), np.array(columns)

    def texts(self, cycles: tuple[U32, U32]) -> list[tuple[str, ...]]:
        """The states of packed cycles as text, given those states and the cycles' bounds."""
        states, bounds = cycles
        clamps, columns = self._layout
        bits = unpack(states, len(self.position) + 1)  # The extra bit is 0.
        text = ((bits.take(columns, axis=1) | clamps) + ord("0")).tobytes().decode()
        width = len(columns)
        texts = tuple(text[start : start + width] for start in range(0, len(text), width))
        return [texts[start:end] for start, end in pairwise(bounds.tolist())]

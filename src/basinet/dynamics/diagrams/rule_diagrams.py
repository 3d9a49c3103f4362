"""A network's rules as decision diagrams, which can be clamped and reduced in microseconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from basinet.dynamics.diagrams import diagram_kernels as kernels
from basinet.dynamics.diagrams.building import diagrams_for, diagrams_of, joined
from basinet.dynamics.diagrams.diagram_kernels import FREE, OFF, ON, DiagramArrays
from basinet.model.intervention import Clamp
from basinet.model.network import Network, Rule
from basinet.model.rules.levels import gene_of
from basinet.model.rules.rule import LogicalRule
from basinet.runtime.arrays import I32, I64, U8, Flags


@dataclass(frozen=True, eq=False)
class RuleDiagrams:
    """The next value of each of some `bits` of a network, and then the value of any conditions.

    Bits are in the order of the genes. A rule reads any bits as a possible state, and in a
    possible state to update a bit is to update its gene. So attractors, fixed points and minimal
    trap spaces are those of the network. A subspace is an array of codes: see `diagram_kernels`.
    """

    network: Network
    bits: tuple[str, ...]
    arrays: DiagramArrays

    @classmethod
    def of(cls, network: Network, conditions: Sequence[LogicalRule] = ()) -> RuleDiagrams:
        """The diagrams of the bits that the network's clamps leave free."""
        names = (name for gene in network.free for name in network.bits(gene))
        bits = tuple(name for name in names if name not in network.fixed_bits)
        return cls(network, bits, diagrams_of(network, bits, conditions))

    @cached_property
    def place(self) -> dict[str, int]:
        """The number of each bit, by its name."""
        return {name: at for at, name in enumerate(self.bits)}

    def subspace(self, levels: Mapping[str, Clamp] | None = None) -> U8:
        """The states in which these genes have these levels, or the nearest that clamps allow."""
        space = np.full(len(self.bits), FREE, np.uint8)
        for name, value in self.network.as_bits(levels or {}).items():
            if name in self.place:
                space[self.place[name]] = ON if value else OFF
        return space

    def bounds_of(self, spaces: U8) -> tuple[list[str], list[str]]:
        """Each gene's lowest and highest level in each row, as states. No bit may be left out."""
        return self._states(spaces == ON), self._states(spaces != OFF)

    def _states(self, on: Flags) -> list[str]:
        floor, genes, firsts = self._layout
        digits, width = np.tile(floor, (len(on), 1)), len(floor)
        digits[:, genes] += np.add.reduceat(on, firsts, axis=1, dtype=np.uint8)
        text = digits.tobytes().decode()
        return [text[first : first + width] for first in range(0, len(text), width)]

    @cached_property
    def _layout(self) -> tuple[U8, I64, I64]:
        """The lowest state's digits, the genes that have bits here, and the first bit of each."""
        network = self.network
        floor = np.full(len(network.genes), ord("0"), np.uint8)
        for gene in network.clamps:
            floor[network.place(gene)] += network.possible_levels(gene)[0]
        owners = np.array([network.place(gene_of(name)) for name in self.bits], np.int64)
        firsts = np.flatnonzero(owners != np.append(-1, owners[:-1]))
        return floor, owners[firsts], firsts

    def lifted(self, part: RuleDiagrams, codes: U8, rest: U8) -> U8:
        """The subspace that has these `codes` for the bits of a `part`, and is otherwise `rest`."""
        whole = rest.copy()
        whole[[self.place[name] for name in part.bits]] = codes
        return whole

    def regulators(self, rule: int) -> I32:
        """The bits that a rule depends on."""
        nodes, bounds, roots = self.arrays
        return np.unique(nodes[bounds[rule] : bounds[rule + (roots[rule] > 1)], 0])

    def clamped(self, clamps: U8) -> RuleDiagrams:
        """The diagrams in which each bit that this subspace fixes has that constant as its rule."""
        roots = self.arrays.roots.copy()
        np.copyto(roots[: len(clamps)], clamps == ON, where=clamps != FREE)
        return replace(self, arrays=self.arrays._replace(roots=roots))

    def rewired(self, rules: Mapping[str, Rule]) -> RuleDiagrams:
        """The diagrams, of all bits, with other rules for some genes. `network` stays as it is."""
        by_gene = (self.network.rules_of_bits(gene, rule) for gene, rule in rules.items())
        new = {name: one for each in by_gene for name, one in each.items() if name in self.place}
        both = joined(self.arrays, diagrams_for(new.items(), self.place, self.network.fixed_bits))
        kept = np.arange(len(self.arrays.roots), dtype=np.int32)
        kept[[self.place[name] for name in new]] = np.arange(len(new)) + len(kept)
        places = np.arange(len(self.bits), dtype=np.int32)
        return replace(self, arrays=_restricted(both, self.subspace(), kept, places))

    def with_conditions_of(self, others: Sequence[RuleDiagrams]) -> RuleDiagrams:
        """These diagrams, and then the conditions of `others`, which have the same bits."""
        arrays, places = self.arrays, np.arange(len(self.bits), dtype=np.int32)
        for other in others:
            own = len(arrays.roots)
            both = joined(arrays, other.arrays)
            kept = np.r_[:own, own + len(places) : len(both.roots)].astype(np.int32)
            arrays = _restricted(both, self.subspace(), kept, places)
        return replace(self, arrays=arrays)

    def values_in(self, space: U8) -> U8:
        """The code of the values that each rule and condition takes in a subspace."""
        values = np.empty(len(self.arrays.roots), np.uint8)
        kernels.values_of_all(self.arrays, space, self._codes(), values)
        return values

    def percolated(self, trap: U8 | None = None) -> U8:
        """A trap space, by default the whole space, with the constants spread.

        It keeps all attractors, under any schedule and asynchronously, but not all ways to them.
        """
        space = self.subspace() if trap is None else trap.copy()
        kernels.percolate(self.arrays, space, self._codes())
        return space

    def enclosing_trap(self, space: U8) -> U8:
        """The smallest trap space that holds a subspace. No updating ever leaves it."""
        trap = space.copy()
        kernels.enclose(self.arrays, trap, self._codes())
        return trap

    def within(self, trap: U8, conditions: Sequence[int] | None = None) -> RuleDiagrams:
        """The diagrams of a trap space's free bits, and of these conditions or else all."""
        numbers = range(len(trap), len(self.arrays.roots))
        chosen = numbers if conditions is None else [numbers[at] for at in conditions]
        return self._restricted(trap, np.flatnonzero(trap == FREE).tolist(), chosen)

    def upstream_of_conditions(self) -> RuleDiagrams:
        """The diagrams without the bits that cannot affect any condition."""
        return self.upstream_of(np.arange(len(self.arrays.roots)) >= len(self.bits))

    def upstream_of(self, marked: Flags) -> RuleDiagrams:
        """The diagrams of the marked rules, and the bits that affect them, which it marks too."""
        kernels.mark_upstream(self.arrays, marked)
        kept = np.flatnonzero(marked).tolist()
        bits = int(marked[: len(self.bits)].sum())
        return self._restricted(self.subspace(), kept[:bits], kept[bits:])

    def reordered(self, bits: list[int]) -> RuleDiagrams:
        """The diagrams of these bits, which read no others, in this order and with no condition."""
        return self._restricted(self.subspace(), bits, ())

    def _restricted(self, space: U8, bits: list[int], conditions: Sequence[int]) -> RuleDiagrams:
        kept = np.array([*bits, *conditions], np.int32)
        places = np.zeros(len(self.bits), np.int32)
        places[bits] = np.arange(len(bits))
        names = tuple([self.bits[at] for at in bits])
        return RuleDiagrams(self.network, names, _restricted(self.arrays, space, kept, places))

    def _codes(self) -> U8:
        return np.empty(len(self.arrays.nodes), np.uint8)


def _restricted(arrays: DiagramArrays, space: U8, kept: I32, places: I32) -> DiagramArrays:
    nodes = np.zeros_like(arrays.nodes)
    out = DiagramArrays(nodes, np.empty(len(kept) + 1, np.int32), np.empty_like(kept))
    kernels.restrict(arrays, space, kept, places, out, np.empty(3 * len(nodes), np.int32))
    return out._replace(nodes=nodes[: out.bounds[-1]])

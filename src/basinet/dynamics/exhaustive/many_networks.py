"""The attractors of many threshold networks on the same genes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from basinet.dynamics.circuit.cycle_arrays import PackedCycles
from basinet.dynamics.exhaustive.basin_kernels import UNROLL, FunctionalGraph
from basinet.dynamics.exhaustive.functional_graph import cycles_of
from basinet.dynamics.exhaustive.many_networks_kernels import (
    BatchLayout,
    BatchScratch,
    KeptNetworks,
    Prefilter,
    lay_out,
)
from basinet.runtime.arrays import I8, I64, U32
from basinet.runtime.executor import PerThread
from basinet.runtime.memory import require_memory

MOST_GENES = 24
_NODES_PER_BATCH, _NETWORKS_PER_BATCH = 1 << 16, 2048
_LOW_BITS = 6
_BYTES_PER_STATE = 100
_WORK_PER_BATCH, _WORK_PER_PROBE, _WORK_PER_NODE = 5e-5, 1.25e-7, 1e-8
_PROBES_BEFORE_STRAYING = 40
_WORK_PER_TABULATED, _WORK_PER_FOLLOWED = 5e-10, 1.5e-9  # for each state


@dataclass(frozen=True)
class BatchAttractors:
    """The attractors of the `networks` that passed the prefilter, valid until the next batch."""

    networks: I64
    work: float  # estimated from the operations, and so the same on every machine
    _cycles: PackedCycles  # of nodes
    _basins: U32
    _kept: KeptNetworks
    _successors: U32

    def counts(self) -> I64:
        """Each network's number of attractors."""
        firsts = self._cycles.firsts()
        owners = self._kept.firsts[1 : len(self.networks) + 1].searchsorted(firsts, "right")
        return np.bincount(owners, minlength=len(self.networks))

    def watched_basins(self) -> I64:
        """By network and watched state, the size of the basin that holds it."""
        basins = np.zeros(len(self._successors), np.int64)
        basins[self._cycles.states] = np.repeat(self._basins, self._cycles.lengths())
        nodes = self._kept.watched[: len(self.networks)]
        while not (found := basins[nodes]).all():
            nodes = self._successors[nodes]
        return found

    def cycles(self) -> PackedCycles:
        """The attractors of all the networks, one network after another."""
        return PackedCycles(self._kept.states[self._cycles.states], self._cycles.bounds)


class NetworkBatchSolver:
    """Finds the attractors of threshold networks, a batch at a time. Threads may share one.

    A gene is on when its sum is above its threshold.
    """

    def __init__(
        self,
        places: Sequence[int],
        others: U32,
        blocks: Sequence[int],
        *,
        watched: Sequence[int] = (),
        known: U32 | None = None,
    ) -> None:
        """See `BatchLayout`. `known` lists the states of the attractors that probes may end on."""
        self.size = len(others)
        flags = np.zeros(self.size, np.uint8)
        flags[[] if known is None else known] = 1
        masks, states = (np.array(numbers, np.uint32) for numbers in (blocks, watched))
        self._layout = BatchLayout(np.array(places, np.int64), others, masks, states, flags)
        self._local = PerThread()

    def solve(
        self, rows: I8, *, probes: int = 0, most_fixed: int | None = None, first_only: bool = False
    ) -> Iterator[BatchAttractors]:
        """The attractors of networks whose rows are as for `lay_out`.

        `first_only` stops at the first to pass the `Prefilter`.
        """
        if not hasattr(self._local, "workspace"):
            self._local.workspace = self._new_workspace()
        scratch, graph, kept = self._local.workspace
        most_kept = 1 if first_only else _NETWORKS_PER_BATCH
        prefilter = Prefilter(probes, self.size if most_fixed is None else most_fixed, most_kept)
        rows, first = np.ascontiguousarray(rows), 0
        while first < rows.shape[1]:
            end, count, tabulated = lay_out(
                rows, first, self._layout, prefilter, scratch, graph, kept
            )
            nodes = int(kept.firsts[count])
            followed = count * (1 + len(self._layout.blocks) // 2)
            per_state = tabulated * _WORK_PER_TABULATED + followed * _WORK_PER_FOLLOWED
            work = _WORK_PER_BATCH + self.size * per_state + nodes * _WORK_PER_NODE
            work += (end - first) * _WORK_PER_PROBE * min(probes, _PROBES_BEFORE_STRAYING)
            found = cycles_of(graph, nodes)
            yield BatchAttractors(
                kept.networks[:count], work, *found, kept, graph.successors[:nodes]
            )
            first = rows.shape[1] if first_only else end

    def _new_workspace(self) -> tuple[BatchScratch, FunctionalGraph, KeptNetworks]:
        require_memory(_BYTES_PER_STATE * self.size, f"visiting {self.size:,} states")
        bits = self.size.bit_length() - 1
        words, low_bits = -(-bits // 8), max(min(bits, _LOW_BITS), bits // 2)
        widths = (bits + 1, 1 << low_bits, self.size >> low_bits)
        columns, low, high = (np.zeros((words, width), np.uint64) for width in widths)
        tables = (np.zeros(self.size, np.uint32) for _ in range(4))
        scratch = BatchScratch(columns, low, high, *tables)
        nodes = self.size + _NODES_PER_BATCH
        buffers = (np.zeros(nodes + UNROLL, np.uint32) for _ in range(4))
        graph = FunctionalGraph(np.arange(nodes, dtype=np.uint32), *buffers)
        kept = KeptNetworks(
            networks=np.zeros(_NETWORKS_PER_BATCH, np.int64),
            firsts=np.zeros(_NETWORKS_PER_BATCH + 1, np.int64),
            watched=np.zeros((_NETWORKS_PER_BATCH, len(self._layout.watched)), np.uint32),
            states=np.zeros(nodes, np.uint32),
        )
        return scratch, graph, kept

"""Every core class of a network, in shards that can be listed independently."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from basinet.runtime.arrays import I64, U32
from basinet.schedules.census.exact.class_enumeration_kernels import (
    Pieces,
    SearchStack,
    coarsen,
    mark_pieces,
    walk,
)
from basinet.schedules.counting import schedule_count
from basinet.schedules.interaction_graph import InteractionGraph, unions

# Splitting the work skips each stem's last genes, which keeps that serial part small.
_TAIL_GENES = 4
_CLASSES_PER_STEM = 5  # Typical. It only sets the size of shards.


def most_rows(shard_size: int) -> int:
    """The most classes that a shard of this nominal size can hold."""
    return shard_size * schedule_count(_TAIL_GENES) // _CLASSES_PER_STEM


class Shard(NamedTuple):
    """A stretch of the walk over classes: where it starts, and how many stems it covers."""

    number: int
    path: SearchStack
    depth: int
    stems: int
    tail: int


class ClassEnumerator:
    """Lists each core class once, as a row of pieces that ends in 0."""

    def __init__(self, graph: InteractionGraph) -> None:
        self._graph = graph
        self._width = graph.moving.bit_count() + 1
        self._pieces = _find_pieces(graph)

    def shards(self, size: int) -> Iterator[Shard]:
        """Shards of roughly `size` classes, the same on every run."""
        tail = _TAIL_GENES if size >= schedule_count(_TAIL_GENES) else 0
        stems = size // _CLASSES_PER_STEM if tail else size
        path, depth, number = self._start(), 0, 0
        no_rows = np.empty((0, self._width), np.uint32)
        while depth >= 0:
            yield Shard(number, _copied(path), depth, stems, tail)
            depth, _ = walk(self._pieces, path, depth, stems, tail, no_rows)
            number += 1

    def rows(self, shard: Shard) -> U32:
        """The classes of a shard."""
        if not self._graph.moving:
            return np.zeros((1, 1), np.uint32)
        rows = np.empty((shard.stems * schedule_count(shard.tail), self._width), np.uint32)
        path = _copied(shard.path)
        _, written = walk(self._pieces, path, shard.depth, shard.stems, shard.tail, rows)
        return rows[:written]

    def _start(self) -> SearchStack:
        count = len(self._pieces.genes)
        candidates = np.zeros((self._width, count + 1), np.uint32)
        candidates[0] = np.arange(count + 1)
        path = SearchStack(
            candidates, *np.zeros((len(SearchStack._fields) - 1, self._width), np.int64)
        )
        path.sizes[0], path.remaining[0] = count, self._graph.moving
        return path


def _copied(path: SearchStack) -> SearchStack:
    return SearchStack._make(map(np.array, path))


def fewest_blocks(graph: InteractionGraph, fine: U32) -> tuple[U32, I64]:
    """For each row, the shortest schedule of its class, and its number of blocks."""
    coarse, lengths = np.empty_like(fine), np.empty(len(fine), np.int64)
    coarsen(fine, graph.regulators_of, graph.targets_of, coarse, lengths)
    return coarse, lengths


def _find_pieces(graph: InteractionGraph) -> Pieces:
    is_piece = np.zeros(1 << graph.size, np.bool_)
    mark_pieces(graph.moving, graph.regulators_of, graph.targets_of, is_piece)
    gene_sets = unions(graph.ranked)  # by set of ranks
    ranks = np.flatnonzero(is_piece[gene_sets])
    ranks = ranks[np.argsort(ranks & -ranks, kind="stable")]
    outranking = gene_sets[(ranks & -ranks) - 1]
    return Pieces(gene_sets[ranks], outranking, graph.neighbours_of)

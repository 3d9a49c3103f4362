"""The kernel that steps many threshold networks, and lays their images side by side as one graph.

Each gene's weighted sum is a byte, eight genes to a word, offset so that its top bit is the gene's
next value. A state's sums are those of its low half plus those of its high half, from two tables.
"""

from typing import NamedTuple

import numpy as np

from basinet.dynamics.exhaustive.basin_kernels import FunctionalGraph
from basinet.runtime.arrays import I8, I64, U8, U32, U64
from basinet.runtime.bits import ones
from basinet.runtime.jit import helper, kernel

LARGEST_SUM = 127
_TOP_BITS = np.uint64(0x8080808080808080)
_GATHER = np.uint64(0x0002040810204081)  # Multiplying moves the eight top bits into the last byte.


class BatchLayout(NamedTuple):
    """What all the networks share."""

    places: I64  # the bit of each gene that has a row
    others: U32  # by state, the next values of the other genes
    blocks: U32
    watched: U32  # states whose fate is wanted
    known: U8  # by state, whether it is on an attractor that is allowed


class Prefilter(NamedTuple):
    """Passes over networks in which a probe ends elsewhere, or with too many fixed points."""

    probes: int
    most_fixed: int
    most_kept: int


class BatchScratch(NamedTuple):
    """Working memory for stepping one network."""

    columns: U64  # by word: each bit's weights, and then the offsets
    low: U64
    high: U64
    parallel: U32
    scheduled: U32
    arrivals: U32  # all zero between networks
    position: U32


class KeptNetworks(NamedTuple):
    """Kept network k is `networks[k]`, and its nodes start at `firsts[k]`."""

    networks: I64
    firsts: I64
    watched: U32  # the node that each watched state steps to
    states: U32  # by node


@kernel
def lay_out(
    rows: I8,
    first: int,
    frame: BatchLayout,
    prefilter: Prefilter,
    scratch: BatchScratch,
    graph: FunctionalGraph,
    kept: KeptNetworks,
) -> tuple[int, int, int]:
    """Take networks from `first` on, until the graph might overflow.

    `rows[g, k]` is gene g's weights in network k, highest bit first, and then its threshold.
    Return the next network, and how many were kept and tabulated.
    """
    count = tabulated = 0
    size = len(scratch.parallel)
    for network in range(first, rows.shape[1]):
        if count == prefilter.most_kept or kept.firsts[count] + size > len(kept.states):
            return network, count, tabulated
        _fill_halves(rows, network, frame.places, scratch)
        if _probe_strays(frame, scratch, prefilter.probes):
            continue
        tabulated += 1
        if _tabulate(frame, scratch) > prefilter.most_fixed:
            continue
        table = scratch.parallel
        if len(frame.blocks) > 1:
            table = scratch.scheduled
            _compose(scratch.parallel, frame.blocks, table)
        kept.firsts[count + 1] = _append_image(
            table, scratch, graph, kept.states, kept.firsts[count]
        )
        for index in range(len(frame.watched)):
            kept.watched[count, index] = scratch.position[table[frame.watched[index]]]
        kept.networks[count] = network
        count += 1
    return rows.shape[1], count, tabulated


@helper
def _fill_halves(rows: I8, network: int, places: I64, scratch: BatchScratch) -> None:
    columns, bits = scratch.columns, rows.shape[2] - 1
    for word in range(len(columns)):
        for entry in range(bits + 1):
            columns[word, entry] = 0
    for gene in range(len(places)):
        word, shift = places[gene] >> 3, 8 * (places[gene] & 7)
        for bit in range(bits):  # A negative weight borrows from the next byte, which sums repay.
            columns[word, bit] += np.uint64(rows[gene, network, bits - 1 - bit] << shift)
        columns[word, bits] += np.uint64(LARGEST_SUM - rows[gene, network, bits] << shift)
    for word in range(len(columns)):
        used = _subset_sums(columns[word], 0, np.uint64(0), scratch.low[word])
        _subset_sums(columns[word], used, columns[word, bits], scratch.high[word])


@helper
def _subset_sums(terms: U64, first: int, start: np.uint64, sums: U64) -> int:
    """Use as many terms as fill `sums`, and return the next."""
    sums[0], done = start, 1
    while done < len(sums):
        term, doubled = terms[first], sums[done:]
        for subset in range(done):
            doubled[subset] = sums[subset] + term
        first, done = first + 1, 2 * done
    return first


@helper
def _values(sums: np.uint64, word: int) -> np.uint32:
    return np.uint32((sums & _TOP_BITS) * _GATHER >> np.uint64(56) << np.uint64(8 * word))


@helper
def _probe_strays(frame: BatchLayout, scratch: BatchScratch, probes: int) -> bool:
    """Follow scattered states, each to a known attractor or, by Brent's test, to itself."""
    low_mask = np.uint32(scratch.low.shape[1] - 1)
    low_bits = np.uint32(ones(np.uint64(low_mask)))
    for probe in range(probes):
        state = np.uint32((probe * 0x9E3779B97F4A7 >> 20) & len(frame.known) - 1)
        marked, steps = state, 0
        while not frame.known[state]:
            for block in frame.blocks:
                following = frame.others[state]
                for word in range(len(scratch.low)):
                    sums = (
                        scratch.low[word, state & low_mask] + scratch.high[word, state >> low_bits]
                    )
                    following |= _values(sums, word)
                state = np.uint32(state & ~block | following & block)
            if state == marked:
                return True
            steps += 1
            marked = marked if steps & steps - 1 else state
    return False


@helper
def _tabulate(frame: BatchLayout, scratch: BatchScratch) -> int:
    """Fill in the parallel step, and count its fixed points, which every schedule shares."""
    table, width = scratch.parallel, scratch.low.shape[1]
    for state in range(len(table)):
        table[state] = frame.others[state]
    for word in range(len(scratch.low)):
        low = scratch.low[word]
        for half in range(scratch.high.shape[1]):
            high, part = scratch.high[word, half], table[half * width :]
            for state in range(width):
                part[state] |= _values(low[state] + high, word)
    fixed = 0
    for state in range(len(table)):
        fixed += table[state] == np.uint32(state)
    return fixed


@helper
def _compose(parallel: U32, blocks: U32, table: U32) -> None:
    for state in range(len(table)):
        table[state] = state
    for block in blocks:
        for state in range(len(table)):
            table[state] = table[state] & ~block | parallel[table[state]] & block


@helper
def _append_image(
    table: U32, scratch: BatchScratch, graph: FunctionalGraph, states: U32, first: int
) -> int:
    """Give each state that the step reaches a node, from `first` on, and return the next node."""
    arrivals, position = scratch.arrivals, scratch.position
    for state in table:
        arrivals[state] += 1
    end = np.uint32(first)
    for state in range(len(table)):
        states[end] = state
        end = np.uint32(end + (arrivals[state] != 0))
    for node in range(np.uint32(first), end):
        position[states[node]] = node
        graph.weights[node], arrivals[states[node]] = arrivals[states[node]], 0
    for node in range(np.uint32(first), end):
        graph.successors[node] = position[table[states[node]]]
    return int(end)

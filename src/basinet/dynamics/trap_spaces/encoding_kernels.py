"""Clauses whose minimal models are the minimal trap spaces.

Each bit and each node has two variables: that it can be off in the subspace, and that it can be on.
"""

from basinet.dynamics.diagrams.diagram_kernels import DiagramArrays
from basinet.runtime.jit import helper, kernel
from basinet.solvers.minimal_model_kernels import FALSE, HEADER, TRUE, Search, add_draft

ROOM_PER_NODE, ROOM_PER_BIT = 13 * (HEADER + 3), 6 * (HEADER + 2)


@kernel
def bit_can_be(bit: int, value: int) -> int:
    """The literal which says that the subspace lets a bit have this value."""
    return 2 * (1 + 2 * bit + value)


@kernel
def node_can_be(rules: DiagramArrays, bits: int, node: int, value: int) -> int:
    """The literal which says that some state of the subspace gives a node this value."""
    if node < 2:
        return TRUE if node == value else FALSE
    if rules.nodes[node, 1] + rules.nodes[node, 2] == 1:
        return bit_can_be(rules.nodes[node, 0] + 0, value ^ rules.nodes[node, 1])
    return bit_can_be(bits + node, value)


@helper
def _add(search: Search, first: int, second: int, third: int) -> None:
    """A clause with TRUE in it is left out. Callers loop, as each call is compiled in full."""
    if first != TRUE and second != TRUE and third != TRUE:
        search.draft[0], search.draft[1], search.draft[2] = first, second, third
        add_draft(search, len(search.draft[:3]), len(search.draft[:0]))


@helper
def _define(search: Search, rules: DiagramArrays, bits: int, node: int) -> None:
    bit, low, high = rules.nodes[node, 0] + 0, rules.nodes[node, 1] + 0, rules.nodes[node, 2] + 0
    for value in range(2):
        off, on = bit_can_be(bit, value & 0), bit_can_be(bit, value | 1)
        here = node_can_be(rules, bits, node, value)
        if_off, if_on = node_can_be(rules, bits, low, value), node_can_be(rules, bits, high, value)
        is_inner = low > 1 and high > 1
        for first, second, third in (
            (here, off ^ 1, if_off ^ 1),
            (here, on ^ 1, if_on ^ 1),
            (here ^ 1, off, if_on),
            (here ^ 1, on, if_off),
            (here if is_inner else TRUE, if_off ^ 1, if_on ^ 1),
            (here ^ 1 if is_inner else TRUE, if_off, if_on),
            (here, here - 2, FALSE if value else TRUE),
        ):
            _add(search, first, second, third)


@kernel
def encode(search: Search, rules: DiagramArrays, bits: int, count: int, only_states: bool) -> None:
    """Define the first `count` rules, and give each bit just the values that its rule takes."""
    for rule in range(count):
        root = rules.roots[rule] + 0
        for node in range(rules.bounds[rule] + 0, rules.bounds[rule + (root > 1)] + 0):
            if rules.nodes[node, 1] + rules.nodes[node, 2] > 1:
                _define(search, rules, bits, node)
        for value in range(2 if rule < bits else 0):
            own, given = bit_can_be(rule, value), node_can_be(rules, bits, root, value)
            is_fixed = only_states or own == given  # No minimal trap space leaves an input free.
            for first, second in (
                (own if own != given else TRUE, given ^ 1),
                (own ^ 1 if own != given else TRUE, given),
                (own if value else TRUE, own - 2),
                (own ^ 1 if value and is_fixed else TRUE, own - 2 ^ 1),
            ):
                _add(search, first, second, FALSE)

"""Read a network as a line of JSON, and print each asynchronous attractor as another.

The rules are those of bits. A gene is a list of bits, and its level the number that are set.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise, product
from typing import Any


def main() -> None:
    """Answer the question on standard input."""
    import biodivine_aeon as aeon

    aeon.LOG_LEVEL = aeon.LOG_NOTHING
    question = json.loads(sys.stdin.readline())
    _end_with_the_parent()
    # Names of its own, and its constructor: AEON's parsers reorder genes and refuse many names.
    names = {gene: f"x{number}" for number, gene in enumerate(question["rules"])}
    network = aeon.BooleanNetwork(list(names.values()))
    for target, steps in zip(names.values(), question["rules"].values(), strict=True):
        for regulator in dict.fromkeys(step for step in steps if isinstance(step, str)):
            arc: Any = {"source": names[regulator], "target": target}
            network.add_regulation(arc | {"essential": False, "sign": None})
        network.set_update_function(target, _function(aeon.UpdateFunction, network, names, steps))
    graph = aeon.AsynchronousGraph(network)
    genes = [[names[name] for name in bits] for bits in question["genes"]]
    possible = graph.mk_unit_colored_vertices()
    for lower, upper in (pair for bits in genes for pair in pairwise(bits)):
        possible = possible.minus(graph.mk_subspace({lower: False, upper: True}))
    for levels in product(*question["inputs"]):
        setting = {names[name]: bool(on) for bits in levels for name, on in bits.items()}
        for attractor in _attractors(aeon, graph, possible, setting):
            print(json.dumps(_described(attractor, genes, question["most_states"])))
        sys.stdout.flush()


def _end_with_the_parent() -> None:
    """Exit if the parent does. AEON attends to signals, though not to other threads."""
    parent = os.getppid()
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
        signal.setitimer(signal.ITIMER_REAL, 1, 1)


def _function(make: Any, network: Any, names: dict[str, str], steps: list[Any]) -> Any:
    stack: list[Any] = []
    for step in steps:
        if isinstance(step, str):
            stack.append(make.mk_var(network, names[step]))
        elif step[0] in ("true", "false"):
            stack.append(make.mk_const(network, step[0] == "true"))
        elif step[0] == "not":
            stack.append(make.mk_not(stack.pop()))
        else:
            operands, stack[-step[1] :] = stack[-step[1] :], []
            while len(operands) > 1:  # As a balanced tree, since AEON copies operands and recurses.
                pairs = (operands[at : at + 2] for at in range(0, len(operands), 2))
                operands = [reduce(getattr(make, f"mk_{step[0]}"), pair) for pair in pairs]
            stack += operands
    return stack[0]


def _attractors(aeon: Any, graph: Any, possible: Any, setting: dict[str, bool]) -> Iterator[Any]:
    """The attractors at one setting of the inputs, in the subspace of the constants it forces."""
    space = graph.mk_subspace(aeon.Percolation.percolate_subspace(graph, setting))
    found = aeon.Attractors.attractors(graph, space.intersect(possible))
    return (attractor.vertices() for attractor in found)


def _described(states: Any, genes: list[list[str]], most: int) -> list[Any]:
    """The number of states, each gene's lowest and highest level, and the states if few."""

    def text(values: Any) -> str:
        return "".join(str(sum(values[name] for name in bits)) for bits in genes)

    constant, size = states.enclosing_named_subspace(), states.cardinality()
    ends = (text({n: constant.get(n, end) for bits in genes for n in bits}) for end in (0, 1))
    return [size, *ends, sorted(map(text, states)) if size <= most else None]


if __name__ == "__main__":
    main()

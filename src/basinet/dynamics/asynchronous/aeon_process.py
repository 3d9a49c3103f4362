"""Read a network as a line of JSON, and print each asynchronous attractor as another."""

import json
import os
import signal
import sys
from collections.abc import Iterator
from functools import reduce
from itertools import product
from typing import Any


def main() -> None:
    """Answer the question on standard input."""
    import biodivine_aeon as aeon

    aeon.LOG_LEVEL = aeon.LOG_NOTHING
    question = json.loads(sys.stdin.readline())
    _end_with_the_parent()
    # Names of its own, and its constructor: AEON's parsers reorder genes and refuse many names.
    names = {gene: f"x{number}" for number, gene in enumerate(question["genes"])}
    network = aeon.BooleanNetwork(list(names.values()))
    for target, steps in zip(names.values(), question["rules"], strict=True):
        for regulator in dict.fromkeys(step for step in steps if isinstance(step, str)):
            arc: Any = {"source": names[regulator], "target": target}
            network.add_regulation(arc | {"essential": False, "sign": None})
        network.set_update_function(target, _function(aeon.UpdateFunction, network, names, steps))
    graph = aeon.AsynchronousGraph(network)
    inputs = [names[gene] for gene in question["inputs"]]
    for values in product((False, True), repeat=len(inputs)):
        for attractor in _attractors(aeon, graph, dict(zip(inputs, values, strict=True))):
            print(json.dumps(_described(attractor, names.values(), question["most_states"])))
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


def _attractors(aeon: Any, graph: Any, setting: dict[str, bool]) -> Iterator[Any]:
    """The attractors at one setting of the inputs, in the subspace of the constants it forces."""
    space = graph.mk_subspace(aeon.Percolation.percolate_subspace(graph, setting))
    return (attractor.vertices() for attractor in aeon.Attractors.attractors(graph, space))


def _described(states: Any, names: Any, most: int) -> tuple[int, str, list[str] | None]:
    constant = states.enclosing_named_subspace()
    pattern = "".join(str(int(constant[name])) if name in constant else "*" for name in names)
    if (size := states.cardinality()) > most:
        return size, pattern, None
    return size, pattern, sorted("".join(str(int(state[n])) for n in names) for state in states)


if __name__ == "__main__":
    main()

"""Which orderings keep a cycle, decided by SAT where the schedules are too many to count."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from pysat.formula import IDPool

from basinet.model.rules.sum_of_products import cover
from basinet.runtime.deadline import OutOfWorkError, check_cancelled
from basinet.schedules.orders.constraints import OrderConstraint, Orderings
from basinet.solvers.sat import SatSolver


def decide_orders(
    solver: SatSolver, constraints: Sequence[OrderConstraint], pairs: Sequence[tuple[str, str]]
) -> Orderings:
    """The possible orders of each of the `pairs`, which include those of the constraints."""
    names = IDPool()

    def before(a: str, b: str) -> int:
        return int(names.id((a, b)))

    for triangle in _triangles(pairs):  # If a is before c, then any b is after a or before c.
        turns = permutations(triangle)
        solver.add([-before(a, c), before(a, b), before(b, c)] for a, b, c in turns)
    for a, b in {*pairs, *(pair for t in _triangles(pairs) for pair in combinations(t, 2))}:
        solver.add([[-before(a, b), -before(b, a)]])
    for gene, regulators, allowed in constraints:
        literals = [0, *(before(name, gene) for name in regulators)]
        for cube in cover(allowed ^ (1 << (1 << len(regulators))) - 1, len(regulators)):
            solver.add([[-literals[v] if v > 0 else literals[-v] for v in cube]])
    ordered: set[tuple[str, str]] = set()
    together: set[tuple[str, str]] = set()
    for a, b in pairs:
        for known, pair, assumptions in (
            (ordered, (a, b), [before(a, b)]),
            (ordered, (b, a), [before(b, a)]),
            (together, (a, b), [-before(a, b), -before(b, a)]),
        ):
            if pair in known:
                continue
            if (possible := solver.solve(assumptions)) is None:
                raise OutOfWorkError
            if possible:
                true = set(solver.model())  # One schedule answers for every pair.
                for x, y in pairs:
                    strict = {p for p in ((x, y), (y, x)) if before(*p) in true}
                    (ordered if strict else together).update(strict or {(x, y), (y, x)})
    return Orderings(None, frozenset(ordered), frozenset(together))


def _triangles(pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """Those of a chordal graph that has the pairs. Orders that agree on each agree as a whole."""
    neighbours: dict[str, set[str]] = {}
    for a, b in pairs:
        neighbours.setdefault(a, set()).add(b)
        neighbours.setdefault(b, set()).add(a)
    while neighbours:
        check_cancelled()
        gene = min(neighbours, key=lambda name: len(neighbours[name]))
        around = neighbours.pop(gene)
        for other in around:
            neighbours[other] = (neighbours[other] | around) - {gene, other}
        yield from ((gene, a, b) for a, b in combinations(sorted(around), 2))

"""One regulator's effect on one target, as users see it."""

from typing import Literal, NamedTuple

from basinet.inference.methods.gene_findings import GeneFindings, Measurement
from basinet.inference.prior_knowledge import VALUES
from basinet.inference.problem import Transition
from basinet.json_values import Json, attributes_as_json

Status = Literal["determined", "partial", "undetermined"]
_STATUSES: dict[int, Status] = {1: "determined", 2: "partial", 3: "undetermined"}


class Connection(NamedTuple):
    """What is known of one regulator's effect on one target.

    It has three frequencies, each within `error` if sampled, and the prior's own chance of an edge.
    `possible` lists the values, of -1, 0 and 1, that some consistent row has. `called` is whether
    it is reported as a directed edge, and `q` its false-discovery rate, as estimated from decoys.
    It is `disputed` if one Markov chain finds a value likelier than not, and another does not.
    """

    regulator: str
    target: str
    inhibit: float | None
    none: float | None
    activate: float | None
    baseline: float
    status: Status | None = None
    fragile: bool | None = None
    error: float | None = None
    possible: tuple[int, ...] | None = None
    explanation: tuple[Transition, ...] | None = None
    undone_by: Measurement | None = None
    q: float | None = None
    called: bool = False
    disputed: bool = False

    @property
    def leaning(self) -> int:
        """The likelier sign."""
        return 1 if (self.activate or 0) > (self.inhibit or 0) else -1

    def to_dict(self) -> Json:
        fields = self._asdict()
        if self.possible is not None:
            fields["possible"] = list(self.possible)
        if self.explanation is not None:
            fields |= attributes_as_json(self, ("explanation", "undone_by"))
        return fields


def connection_of(
    names: tuple[str, str], found: GeneFindings, regulator: int, q: float | None, *, called: bool
) -> Connection:
    """One regulator's part of a target's findings."""
    baseline = float(found.baseline[regulator])
    if found.frequencies is None:
        return Connection(*names, None, None, None, baseline)
    (shares, errors, _, disputed), possible = found.frequencies, None
    inhibit, none, activate = shares[regulator].tolist()
    if found.possible is not None and not found.possible.undecided[regulator].any():
        possible = tuple(VALUES[found.possible.found[regulator]].tolist())
    explanation, _, fragile, undone_by = found.determinations.get(regulator) or [None] * 4
    if possible and explanation is None:
        fragile = False
    return Connection(
        *names,
        inhibit,
        none,
        activate,
        baseline,
        _STATUSES[len(possible)] if possible else None,
        fragile,
        None if errors is None else float(errors[regulator]),
        possible,
        explanation,
        undone_by,
        q,
        called,
        disputed is not None and disputed.item(regulator),
    )

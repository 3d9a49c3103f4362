"""The result of `check`."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from basinet.claims.schedule_shares import ScheduleShare
from basinet.dynamics.verdicts.across import NetworkCount
from basinet.formats.command_words import as_arguments
from basinet.formats.tables.claims import COLUMNS, VERDICT
from basinet.model.claim import Claim, Counterexample, Expectation, Verdict
from basinet.model.intervention import Intervention, cut_levels
from basinet.model.network import Network
from basinet.model.networks import NetworkSample
from basinet.model.update_scheme import Mode, Schedule
from basinet.result import ModelResult
from basinet.statistics import Share


@dataclass(frozen=True)
class CheckedClaim:
    """A claim, as its row says it, with its `verdicts` by the name of each mode.

    If it fails under some schedule, `schedules` is the share of those under which it holds.
    `replays` has the command that shows each counterexample. The claim holds under `arcs_mode`,
    and fails there after any one cut of `critical_arcs`. For `undecided_arcs` that is not known.

    Across many networks, it holds in the share `networks`, and fails in `failing_networks`, which
    count from 1. `network_counts` has their numbers under each mode that was tried.
    """

    name: str
    fix: Intervention
    cut: Intervention
    start: str | None
    expect: Expectation
    phenotype: str | None
    verdicts: Mapping[str, Verdict]
    schedules: ScheduleShare | None
    replays: Mapping[str, str]
    arcs_mode: str | None = None
    critical_arcs: tuple[str, ...] | None = None
    undecided_arcs: tuple[str, ...] = ()
    networks: Share | None = None
    network_counts: Mapping[str, NetworkCount] = field(default_factory=dict)
    failing_networks: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Check(ModelResult):
    """The verdicts on `claims`. They are `generated` if parallel updating supplied them.

    The check has `passed` if all hold under the `required` modes, and None means undecided.
    If it was made `across` many networks, their shares are under `networks_mode`.
    """

    command = "check"
    json_fields = ("modes", "required", "passed", "generated", "claims", "across", "networks_mode")
    modes: tuple[str, ...]
    required: tuple[str, ...]
    generated: bool
    claims: tuple[CheckedClaim, ...]
    across: NetworkSample | None = None
    networks_mode: str | None = None

    @property
    def passed(self) -> bool | None:
        holds = {claim.verdicts[mode].holds for claim in self.claims for mode in self.required}
        if False in holds:
            return False
        return None if None in holds or (self.required and not self.claims) else True

    def table_rows(self) -> Iterator[Sequence[object]]:
        """The claims come first, with the run's clamps and cuts, so they can be checked again."""
        shares = [f"{VERDICT}_{name}" for name in ScheduleShare._fields]
        arcs = f"{VERDICT}_only_with_arcs", f"{VERDICT}_undecided_without_arcs"
        parts = (*Share._fields, "undecided") if self.across else ()
        across = [f"{VERDICT}_in_networks_{name}" for name in parts]
        yield (
            *COLUMNS,
            "cut",
            *(f"{VERDICT}_{mode}" for mode in self.modes),
            *shares,
            *arcs,
            *across,
        )
        for claim in self.claims:
            fix = Intervention({**self.network.clamps, **claim.fix})
            cut = Intervention({**cut_levels(self.network.cuts), **claim.cut})
            cells = claim.name, str(fix), claim.start, claim.expect, claim.phenotype, str(cut)
            holds = (claim.verdicts[mode].holds for mode in self.modes)
            lists = map(",".join, (claim.critical_arcs or (), claim.undecided_arcs))
            schedules = claim.schedules or [None] * len(shares)
            yield *cells, *holds, *schedules, *lists, *self._network_cells(claim)

    def _network_cells(self, claim: CheckedClaim) -> Sequence[object]:
        if self.networks_mode is None:
            return ()
        return *(claim.networks or [None] * 3), claim.network_counts[self.networks_mode].undecided


def replay_command(network: Network, claim: Claim, mode: Mode, example: Counterexample) -> str:
    """The command that shows a counterexample, when it is run beside the model's file."""
    schedule = example.schedule or mode
    clamped, cuts = network.fix(claim.fix), (*network.cuts, *claim.cuts)
    options = {
        "fix": dict(network.check_clamps({**network.clamps, **claim.fix})),
        "cut": cut_levels(cut for cut in cuts if cut.target not in clamped.fixed),
        "schedule": schedule.brief if isinstance(schedule, Schedule) else str(schedule),
        "start": example.start or example.states[0],
    }
    command = "simulate" if isinstance(schedule, Schedule) else "attractors"
    return shlex.join(["basinet", command, *(network.origin or ["MODEL"]), *as_arguments(options)])

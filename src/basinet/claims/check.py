"""Which of a modeller's conclusions survive the update order?"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from basinet.api import public
from basinet.claims.across import AcrossChecker, refuse_without_model
from basinet.claims.check_result import Check, CheckedClaim, replay_command
from basinet.claims.critical_arcs import ArcFindings, find_critical_arcs, open_arcs
from basinet.claims.default_claims import claims_of_parallel
from basinet.claims.modes import STANDARD_MODES, name_among, read_modes
from basinet.claims.schedule_shares import ScheduleShare, schedule_share
from basinet.dynamics.verdicts.decider import Decider, deciders
from basinet.dynamics.verdicts.rounds import Case, decide_all, stage_name
from basinet.errors import InputError, check_choice
from basinet.formats.load_networks import NetworksLike, read_networks
from basinet.formats.tables.claims import Claims, read_claim, read_claims
from basinet.formats.tables.named_columns import path_of
from basinet.model.claim import Claim, Verdict
from basinet.model.clamped_networks import clamp_all
from basinet.model.condition import Condition, Phenotypes, read_phenotype
from basinet.model.intervention import cut_levels
from basinet.model.network import Network
from basinet.model.outputs import output_phenotypes
from basinet.model.settings import Cuts, Settings, clamp, split_names
from basinet.model.start import read_start, start_text
from basinet.model.update_scheme import Mode, SchemeLike, mode_name
from basinet.runtime.progress import tracked
from basinet.runtime.run import Folder, Run, current_run
from basinet.schedules.random_schedules import check_schedule_count


@public
def check(
    network: Network | NetworksLike,
    claims: Claims | None = None,
    *,
    expect: str | None = None,
    phenotype: Phenotypes = (),
    start: Settings | None = None,
    schedule: SchemeLike | None = None,
    require: str | Iterable[str] = (),
    samples: int | None = None,
    verdicts_only: bool = False,
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    cluster: str | None = None,
    client: Any = None,
    checkpoint: Folder | None = None,
    progress: bool = False,
) -> Check:
    """Prove or refute each claim under parallel updating, under every schedule, and asynchronously.

    Without `claims` or `expect`, the claims are what parallel updating says of each `phenotype`, or
    else of the model's outputs.

    Given many networks, it adds the share of `networks` in which each claim holds: under
    `schedule`, or else the mode that they were fitted under, or else asynchronously. The verdicts
    are on their model or, if they have none, say whether the claim holds in every one.

    Returns
    -------
    Check
        Each of its `claims` has `verdicts` under `parallel`, `all` and `async`. A verdict `holds`,
        is refuted by a `counterexample`, or is None, which makes the result partial. A claim that
        holds also has its `critical_arcs`.

    Examples
    --------
    >>> from basinet import load
    >>> result = check(load("mammalian"), fix="CycD=1", expect="oscillates", phenotype="CycB")
    >>> {mode: verdict.holds for mode, verdict in result.claims[0].verdicts.items()}
    {'parallel': True, 'all': True, 'async': True}
    """
    run = Run(
        seed=seed,
        jobs=jobs,
        timeout=timeout,
        progress=progress,
        cluster=cluster,
        client=client,
        checkpoint=checkpoint,
    )
    many = None
    if isinstance(network, Network):
        network = clamp(network, fix, inputs, cut)
    else:
        many = clamp_all(read_networks(network), fix, inputs, cut)
        network, schedule = many.model or many.template, schedule or many.schedule
    check_schedule_count(samples)
    if verdicts_only and samples:
        raise InputError("--samples has no effect with --verdicts-only")
    phenotypes = _read_phenotypes(network, phenotype)
    first = None if start is None else read_start(network, start)
    listed = _given_claims(network, claims, expect, phenotypes, start)
    modes = read_modes(network, [] if schedule is None else [schedule], (c.fix for c in listed))
    required = _required(split_names(require), modes)
    chosen = None if schedule is None else name_among(modes, network, schedule)
    checker, across = _Checker(network, listed, modes), None
    if many is not None:
        refuse_without_model(many, listed, samples)
        across = AcrossChecker(many, modes, chosen or "async")
    options = {
        "schedule": chosen,
        "phenotype": {name: one.written for name, one in phenotypes.items()},
        "start": None if first is None else start_text(network, first),
        "samples": samples,
    }
    has_model = many is None or many.model is not None
    with run:
        rows = [list(map(str, vars(claim).values())) for claim in checker.checked()]
        identity = {**options, "claims": rows} | (across.identity if across else {})
        run.connect("check", network.digest, identity)
        if not listed:
            conditions = phenotypes or output_phenotypes(network)
            checker.take_proven(claims_of_parallel(network, conditions, first), "parallel")
        # Neither the model nor the networks should wait for the other's hard cases.
        for easy_only in (True, False) if across else (False,):
            if has_model:
                checker.decide(easy_only=easy_only)
            if across:
                across.decide(checker.claims, easy_only=easy_only)
        if has_model and not verdicts_only:
            checker.explain(samples, chosen)
    checked = tuple(checker.checked())
    is_open = has_model and any(
        v.holds is None for claim in checked for v in claim.verdicts.values()
    )
    result = Check(
        network=network,
        certainty="partial" if is_open else run.certainty(),
        options=options | {"expect": expect, "verdicts_only": verdicts_only, "require": required},
        seed=seed,
        modes=tuple(modes),
        required=required,
        generated=not listed,
        claims=checked,
        other_sources=tuple(filter(None, [path_of(claims)])),  # type: ignore[arg-type]
    )
    return across.added_to(result) if across else result


def _read_phenotypes(network: Network, given: Phenotypes) -> dict[str, Condition]:
    """The conditions by name. One that has none is called by its text."""
    if isinstance(given, Mapping):
        return {name: read_phenotype(network, one)[1] for name, one in given.items()}
    pairs = [read_phenotype(network, one) for one in ([given] if isinstance(given, str) else given)]
    phenotypes = {name or str(condition): condition for name, condition in pairs}
    if len(phenotypes) < len(pairs):
        raise InputError("two phenotypes have the same name")
    return phenotypes


def _given_claims(
    network: Network,
    claims: Claims | None,
    expect: str | None,
    phenotypes: Mapping[str, Condition],
    start: Settings | None,
) -> list[Claim]:
    if claims is not None:
        if expect or phenotypes:
            raise InputError("give the claims in a table or by --expect and --phenotype, not both")
        return read_claims(claims, network, start)
    if expect is None:
        return []
    named = [(name, one.written) for name, one in phenotypes.items()] or [("", "")]
    claim = partial(read_claim, network, expect=expect, start=start)
    return [claim(name=name, phenotype=condition) for name, condition in named]


def _required(names: Sequence[str], modes: Mapping[str, Mode]) -> tuple[str, ...]:
    """The modes that are named. `schedule` stands for the one that was added."""
    choices = dict(zip([*STANDARD_MODES, "schedule"], modes, strict=False))
    for name in names:
        check_choice(name, "a mode that can be required", choices)
    return tuple(mode for name, mode in choices.items() if name in names)


class _Checker:
    """The verdicts and shares found so far, which outlast a timeout."""

    def __init__(self, network: Network, claims: Sequence[Claim], modes: Mapping[str, Mode]):
        self._network, self.claims, self._modes = network, claims, modes
        self._verdicts: dict[tuple[int, str], Verdict] = {}
        self._shares: dict[int, ScheduleShare | None] = {}
        self._arcs: dict[int, ArcFindings] = {}
        self._deciders: list[Decider] = []

    def take_proven(self, claims: Sequence[Claim], mode: str) -> None:
        self.claims = claims
        self._verdicts = {(at, mode): Verdict(True) for at in range(len(claims))}

    def decide(self, *, easy_only: bool) -> None:
        each = self._deciders = deciders(self._network, self.claims)
        cases = [Case(at, mode) for at in range(len(each)) for mode in self._modes.values()]
        cases = [one for one in cases if (one.claim, mode_name(one.mode)) not in self._verdicts]
        for at, verdict in decide_all(each, cases, easy_only=easy_only):
            self._verdicts[cases[at].claim, mode_name(cases[at].mode)] = verdict

    def explain(self, samples: int | None, chosen: str | None) -> None:
        """Find the share of schedules where not all do, and the arcs of the claims that hold."""
        each = self._deciders
        refuted = [at for at in range(len(each)) if self._verdict(at, "all").holds is False]
        stage = stage_name("shares", refuted)
        shares = current_run().distribute(
            stage, partial(_share, each, samples, len(refuted)), refuted
        )
        for task, share in tracked(shares, "Shares of schedules", len(refuted)):
            self._shares[refuted[task]] = share
        for at, decider in enumerate(each):
            held = {name: one for name, one in self._modes.items() if self._verdict(at, name).holds}
            if found := open_arcs(decider, held, chosen):
                self._arcs[at] = found
        find_critical_arcs(each, self._arcs)

    def checked(self) -> Iterator[CheckedClaim]:
        for at, claim in enumerate(self.claims):
            condition = None if claim.condition is None else str(claim.condition)
            verdicts = {mode: self._verdict(at, mode) for mode in self._modes}
            yield CheckedClaim(
                claim.name or " ".join(filter(None, [claim.expect, condition])),
                claim.fix,
                cut_levels(claim.cuts),
                None if claim.start is None else start_text(self._network, claim.start),
                claim.expect,
                condition,
                verdicts,
                self._shares.get(at),
                {
                    mode: replay_command(self._network, claim, self._modes[mode], example)
                    for mode, (_, example) in verdicts.items()
                    if example is not None
                },
                *(self._arcs[at].in_words() if at in self._arcs else ()),
            )

    def _verdict(self, claim: int, mode: str) -> Verdict:
        return self._verdicts.get((claim, mode), Verdict(None))


def _share(
    each: Sequence[Decider], samples: int | None, claims: int, claim: int
) -> ScheduleShare | None:
    return schedule_share(each[claim], samples, claims)

"""Every attractor of one update scheme, with its basin where that can be counted or estimated."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from basinet.api import public
from basinet.dynamics.asynchronous.listing import Listing, list_attractors, state_sets
from basinet.dynamics.attractor_count import (
    AttractorCount,
    count_asynchronous,
    count_cycles,
    count_lasting,
)
from basinet.dynamics.attractor_search import SearchResult
from basinet.dynamics.attractors_result import Attractors
from basinet.dynamics.basin_sampling import check_samples, hits_of, sample_ends
from basinet.dynamics.circuit.simulator import CircuitSimulator
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.diagrams.rule_diagrams import RuleDiagrams
from basinet.dynamics.from_starts import Starts
from basinet.dynamics.priority.search import PrioritySearch
from basinet.errors import InputError, TooLargeError, check_at_least, check_choice
from basinet.model.attractor import pattern_between
from basinet.model.condition import Condition, Phenotypes, read_phenotypes
from basinet.model.intervention import Intervention
from basinet.model.network import Network
from basinet.model.outputs import named_phenotypes
from basinet.model.priorities import Priorities
from basinet.model.settings import Cuts, Settings, clamp
from basinet.model.start import count_starts, read_start, start_text
from basinet.model.state_space import StateSpace
from basinet.model.update_scheme import Asynchronous, Schedule, SchemeLike, read_scheme
from basinet.runtime.arrays import U8
from basinet.runtime.deadline import OutOfTimeError
from basinet.runtime.progress import Progress
from basinet.runtime.run import Certainty, Run

METHODS = ("auto", "exhaustive", "sat")
_MOST_SETS, _MOST_SETS_IF_HOPELESS = 100_000, 100


@public
def attractors(
    network: Network,
    *,
    schedule: SchemeLike = "parallel",
    start: Settings | None = None,
    phenotype: Phenotypes | None = None,
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    method: str = "auto",
    samples: int | None = None,
    limit: int | None = None,
    sizes: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: bool = False,
) -> Attractors:
    """Find every attractor, or those that a `start` can reach, with basins under a schedule.

    The `exhaustive` method counts basins. Beyond its reach, `sat` finds the attractors alone, and
    `samples` random states estimate their basins. Under `async` or priority classes, an attractor
    is a set of states.

    Returns
    -------
    Attractors
        Its `attractors` are sorted by length and then by first state. If `cut_by` names a limit,
        some may be missing, and there are `at_least` so many.

    Examples
    --------
    >>> from basinet import load
    >>> [(a.length, a.basin) for a in attractors(load("mammalian")).attractors]
    [(1, 512), (7, 512)]
    """
    network = clamp(network, fix, inputs, cut)
    check_choice(method, "a method", METHODS)
    check_at_least("limit", limit, 1)
    check_samples(samples)
    run = Run(seed=seed, jobs=jobs, timeout=timeout, progress=progress)
    scheme = read_scheme(network, schedule)
    states = None if start is None else read_start(network, start)
    named = read_phenotypes(network, phenotype) if phenotype else named_phenotypes(network)
    options: dict[str, object] = {"schedule": str(scheme), "limit": limit}
    if states is not None:
        options["start"] = start_text(network, states)
    if named:
        options["phenotype"] = {name: condition.written for name, condition in named.items()}
    asked = _Asked(network, states, named, limit, options)
    if sizes and not isinstance(scheme, Asynchronous):
        raise InputError("--sizes is for --schedule async. Other attractors are always counted")
    if isinstance(scheme, Schedule):
        return _cycles(asked, scheme, method, samples, run)
    if method != "auto" or samples:
        raise InputError(
            "--method and --samples are for deterministic schedules, not async or priority classes"
        )
    return _sets(asked, scheme, sizes, run)


class _Asked(NamedTuple):
    network: Network
    start: Intervention | None
    phenotypes: Mapping[str, Condition]
    limit: int | None
    options: Mapping[str, object]


def _cycles(
    asked: _Asked, schedule: Schedule, method: str, samples: int | None, run: Run
) -> Attractors:
    network, limit = asked.network, asked.limit
    found = SearchResult.empty("sat", len(network.free))
    ends, settings, count = None, 1, AttractorCount()
    with run:
        step, places = StepCircuit.of(network, schedule), StateSpace(network).position
        bits = network.as_bits(asked.start or {})
        starts = Starts(step, {places[bit]: on for bit, on in bits.items() if bit in places})
        settings = starts.settings
        counted = None
        if method != "sat":
            found = found._replace(method="exhaustive")
            counted = _count(starts, method, limit)
        if counted is None:
            found = found._replace(method="sat")
            if samples:  # First, so that a search that runs out of time still has them.
                placer = CircuitSimulator(step.placing(starts.given)) if starts.given else None
                with Progress(f"Following {samples:,} random states"):
                    ends = sample_ends(CircuitSimulator(step), samples, placer=placer)
        found = counted or starts.find(limit)
        if found.total is None and found.cut_by != "time" and not starts.given:
            count = count_cycles(step)
            with suppress(TooLargeError):
                count = (
                    count if count.is_exact else max(count, count_lasting(RuleDiagrams.of(network)))
                )
    if_whole: Certainty = "exact" if ends is None else "sampled"
    return Attractors(
        network=network,
        certainty="partial" if found.cut_by else if_whole,
        options={**asked.options, "method": method, "samples": samples},
        seed=None if ends is None else run.seed,
        scheme=schedule,
        start=asked.start,
        phenotypes=asked.phenotypes,
        found=found._replace(total=count.number) if count.is_exact else found,
        at_least=max(found.total or found.cycles.number, settings, count.number),
        samples=None if ends is None else samples,
        hits=None if ends is None else hits_of(found.cycles, ends),
        unsettled=0 if ends is None else (samples or 0) - ends.total(),
    )


def _count(starts: Starts, method: str, limit: int | None) -> SearchResult | None:
    """Follow every start, or leave them to the other method."""
    try:
        return starts.count(limit, insist=method == "exhaustive")
    except TooLargeError:
        if method == "exhaustive":
            raise
        return None


def _sets(asked: _Asked, scheme: Asynchronous | Priorities, sizes: bool, run: Run) -> Attractors:
    network, start = asked.network, asked.start
    settings = count_starts(network, start, network.free_inputs)
    most = asked.limit or (_MOST_SETS if settings <= _MOST_SETS else _MOST_SETS_IF_HOPELESS)
    listing, sets, traps, count = None, [], [], AttractorCount()
    with run, Progress("Searching for attractors (see --timeout)"):
        rules = RuleDiagrams.of(network, [one.rule for one in asked.phenotypes.values()])
        space = None if start is None else rules.subspace(start)
        listing, count = _list_and_count(rules, scheme, space, most, asked.limit is None, sizes)
        sets = state_sets(rules, listing.attractors, list(asked.phenotypes))
        traps = sorted(map(pattern_between, *rules.bounds_of(listing.traps), strict=True))
    cut_by = listing.cut_by if listing else run.cut_by
    found = SearchResult.empty("symbolic", len(network.free), cut_by)
    return Attractors(
        network=network,
        certainty="partial" if cut_by else "exact",
        options={**asked.options, "sizes": sizes},
        scheme=scheme,
        start=start,
        phenotypes=asked.phenotypes,
        found=found._replace(total=count.number if count.is_exact else None),
        at_least=max(len(sets) + len(traps), settings, count.number),
        state_sets=tuple(sorted(sets, key=lambda s: (s.size_rank, s.states or (), s.pattern))),
        has_all_fixed_points=bool(listing and listing.has_all_fixed_points),
        trap_spaces=tuple(traps),
    )


class _TooManyError(Exception):
    """A count shows that the list cannot be complete."""


def _list_and_count(
    rules: RuleDiagrams,
    scheme: Asynchronous | Priorities,
    start: U8 | None,
    most: int,
    may_shorten: bool,
    sizes: bool,
) -> tuple[Listing, AttractorCount]:
    """Where a count shows that the list would be cut, a short one serves."""

    @cache
    def count() -> AttractorCount:
        if start is not None:
            return AttractorCount()
        return (
            count_lasting(rules)
            if isinstance(scheme, Priorities)
            else count_asynchronous(rules, most)
        )

    def stop_if_hopeless() -> None:
        if may_shorten and limit > _MOST_SETS_IF_HOPELESS and count().number > limit:
            raise _TooManyError

    for limit in (most, _MOST_SETS_IF_HOPELESS):
        search = PrioritySearch(rules, scheme, start) if isinstance(scheme, Priorities) else None
        with suppress(_TooManyError):
            listing = list_attractors(rules, start, limit, search, sizes, stop_if_hopeless)
            break
    if listing.cut_by is None:
        return listing, AttractorCount(len(listing.attractors), is_exact=True)
    with suppress(OutOfTimeError):
        return listing, count()
    return listing, AttractorCount()

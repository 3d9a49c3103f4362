"""Which other threshold networks have these attractors, and which edges can none do without?"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace

from basinet.dynamics.attractor_search import find_attractors
from basinet.dynamics.circuit.step_circuit import StepCircuit
from basinet.dynamics.exhaustive.many_networks import MOST_GENES
from basinet.dynamics.limits import SearchLimits
from basinet.errors import InputError, TooLargeError, check_choice
from basinet.formats.tables.attractor_lists import States
from basinet.model.attractor import Cycle
from basinet.model.network import Network
from basinet.model.settings import Settings, clamp, split_names
from basinet.model.state_space import StateSpace
from basinet.model.ties import AS_IN_MODEL, choose_ties, ties_of
from basinet.model.update_scheme import Schedule, ScheduleLike
from basinet.runtime.deadline import OutOfTimeError
from basinet.runtime.memory import require_memory
from basinet.runtime.run import Run
from basinet.wiring.ensemble.bees import BeeOptions
from basinet.wiring.ensemble.bounds import Bounds
from basinet.wiring.ensemble.network_family import NetworkFamily
from basinet.wiring.ensemble.pipeline import EnsemblePipeline
from basinet.wiring.ensemble.result import Ensemble
from basinet.wiring.ensemble.targets import Targets, check_clamps, read_targets, schedule_for

METHODS = ("uniform", "bees")
MOST_STATES, MOST_GENES_WITH_EXTRA = 10_000, 100


class TooManyStatesError(TooLargeError):
    """The attractors hold more states than threshold networks can be fitted to."""


def threshold_ensemble(
    network: Network | None,
    run: Run,
    *,
    size: int,
    schedule: ScheduleLike | None,
    fix: Settings | None,
    keep: str | Iterable[str],
    method: str = "uniform",
    attractors: States | None = None,
    allow_extra: bool = False,
    max_regulators: int = 5,
    max_weight: int = 5,
    max_threshold: int = 2,
    tie: str = AS_IN_MODEL,
    sparsest: bool = False,
    **bees: int,
) -> Ensemble:
    """Threshold networks with the attractors of this one, or with those listed.

    The `network` is clamped already, and `fix` is for a list that comes without one.
    """
    bee_options = _bee_options(method, bees)
    targets = _listed_targets(network, attractors, fix, allow_extra=allow_extra)
    model = targets.network
    order = schedule_for(targets, schedule)
    kept = kept_genes(model, keep, has_rules=network is not None)
    ties = choose_ties(model.genes, targets.ties or {}, tie)
    shared_tie = ties[model.genes[0]] if len(set(ties.values())) == 1 else AS_IN_MODEL
    asked = Bounds(max_regulators, max_weight, max_threshold, shared_tie)
    # The bees start within the bounds, but move thresholds by halves and heed no cap.
    bounds = replace(asked, max_regulators=None, half_steps=True) if bee_options else asked
    _check_size(model, (asked, bounds), size, allow_extra=allow_extra)
    options = {
        "size": size,
        "method": method,
        "schedule": str(order),
        "fix": dict(model.fixed),
        "keep": list(kept),
        "allow_extra": allow_extra,
        "max_regulators": max_regulators,
        "max_weight": max_weight,
        "max_threshold": max_threshold,
        "tie": asked.tie,
        "sparsest": sparsest,
        **(asdict(bee_options) if bee_options else {}),
    }
    pipeline = EnsemblePipeline(NetworkFamily(targets, order, kept, ties, bounds), asked, options)
    with run:
        run.connect("ensemble", targets.digest, options)
        if attractors is None:
            targets = replace(targets, cycles=_attractors_of(model, order))
        if len(targets.steps()) > MOST_STATES:
            raise _too_many_states(targets.name)
        has_targets = attractors is None or _model_has(targets, order, allow_extra=allow_extra)
        pipeline.family = NetworkFamily(targets, order, kept, ties, bounds)
        pipeline.run(bee_options, model_has_targets=has_targets)
    return pipeline.result(run)


def _bee_options(method: str, given: Mapping[str, int]) -> BeeOptions | None:
    check_choice(method, "a method", METHODS)
    if method == "bees":
        return BeeOptions(**given)
    for name in given:
        raise InputError(f"{name} belongs to the bees algorithm. It needs --method bees")
    return None


def _listed_targets(
    network: Network | None, attractors: States | None, fix: Settings | None, *, allow_extra: bool
) -> Targets:
    """The targets that are listed. Without a list, the model's attractors are still to be found."""
    if network is not None:
        network.require_boolean("an ensemble of threshold networks")
    if attractors is None:
        if network is None:
            raise InputError("give a model, or a file of states with --attractors")
        return Targets(network, (), network.name, network.sources, ties_of(network))
    targets = read_targets(attractors, network, allow_extra=allow_extra)
    if network is None:
        targets = replace(targets, network=clamp(targets.network, fix, None))
    check_clamps(targets)
    return targets


def kept_genes(model: Network, keep: str | Iterable[str], *, has_rules: bool) -> tuple[str, ...]:
    """The free genes that `--keep` names."""
    names = {model.check_gene(name) for name in split_names(keep)}
    if names and not has_rules:
        raise InputError("--keep needs a model, whose rules those genes keep")
    if names.issuperset(model.free):
        raise InputError("every gene is kept or clamped, so there is nothing to rewire")
    return tuple(gene for gene in model.free if gene in names)


def _check_size(model: Network, bounds: Iterable[Bounds], size: int, *, allow_extra: bool) -> None:
    genes = len(model.free)
    most, advice = MOST_GENES, f", or use --allow-extra, which takes {MOST_GENES_WITH_EXTRA}"
    if allow_extra:
        most, advice = MOST_GENES_WITH_EXTRA, ""
    if genes > most:
        raise TooLargeError(
            f"{model.name} has {genes:,} free genes, and an ensemble is limited to {most}. "
            f"Clamp some with --fix or --inputs{advice}. With --arcs written there is no limit"
        )
    for one in bounds:
        one.check(genes)
    require_memory(4 * size * (genes + 1) ** 2, f"keeping {size:,} networks", "Lower -n")


def _attractors_of(model: Network, schedule: Schedule) -> tuple[Cycle, ...]:
    limits = SearchLimits(attractors=MOST_STATES, states=MOST_STATES)
    found = find_attractors(StepCircuit.of(model, schedule), limits)
    if found.cut_by == "time":
        raise OutOfTimeError
    if found.cut_by == "conflicts":
        raise TooLargeError(
            f"the search for the attractors of {model.name} reached its limit, which --timeout "
            "replaces"
        )
    if found.cut_by:
        raise _too_many_states(model.name)
    return tuple(map(Cycle, StateSpace(model).texts(found.cycles)))


def _model_has(targets: Targets, schedule: Schedule, *, allow_extra: bool) -> bool | None:
    """Whether the model has the listed attractors. An unverified list is refused if not."""
    model = targets.network
    has: bool | None = None
    if model.rules or targets.unverified:
        has = not any(targets.broken_steps(schedule, model.genes))
    if has and not allow_extra:
        limits = SearchLimits(attractors=len(targets.cycles) + 1, states=2 * MOST_STATES)
        found = find_attractors(StepCircuit.of(model, schedule), limits)
        if found.cut_by == "time":
            raise OutOfTimeError
        if found.cycles.number > len(targets.cycles) or found.cut_by in ("attractors", "states"):
            has = False
        elif found.cut_by:
            has = None
    if targets.unverified and not has:
        raise InputError(
            f"{targets.name} does not record its schedule and clamps, and is not the list of "
            f"attractors that {model.name} has under those in use. Give the --schedule and --fix "
            "that made it, with --allow-extra if it is partial, or write it again with `attractors`"
        )
    return has


def _too_many_states(name: str) -> TooManyStatesError:
    return TooManyStatesError(
        f"the attractors of {name} hold more than the {MOST_STATES:,} states that an ensemble is "
        "limited to. Clamp some genes with --fix or --inputs"
    )

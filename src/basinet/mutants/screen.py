"""Which knockouts, over-expressions and cut arcs change the attractors?"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, overload

from basinet.api import public
from basinet.dynamics.basin_sampling import check_samples
from basinet.errors import InputError, check_at_least
from basinet.formats.load_networks import NetworksLike, read_networks
from basinet.formats.tables.mutants import Mutants
from basinet.model.clamped_networks import clamp_all
from basinet.model.condition import Phenotypes
from basinet.model.intervention import ranged_genes
from basinet.model.network import Network
from basinet.model.settings import Cuts, Settings, clamp, split_names
from basinet.model.start import left_open, read_start, read_state, start_text
from basinet.model.update_scheme import Schedule, SchemeLike, UpdateScheme, read_scheme
from basinet.mutants.across import refuse_for_many, screen_across
from basinet.mutants.across_result import ScreenAcross
from basinet.mutants.choice import choose_mutants, file_of, refuse_too_many
from basinet.mutants.cycle_solver import CycleSolver, plan_for
from basinet.mutants.mutation import Mutation, clamped_genes
from basinet.mutants.pipeline import ScreenPipeline
from basinet.mutants.ranking import Ranker
from basinet.mutants.readouts import read_readouts
from basinet.mutants.result import Mutant, Proof, Screen
from basinet.mutants.score import Scores
from basinet.mutants.set_solver import SetPlan, SetSolver
from basinet.runtime.run import Certainty, Folder, Run
from basinet.schedules.random_schedules import check_schedule_count

_RUNS = 10_000
_MOST_SETS, _MOST_SETS_IN_ALL = 100_000, 2_000_000


@overload
def screen(network: Network, **options: Any) -> Screen: ...
@overload
def screen(network: NetworksLike, **options: Any) -> ScreenAcross: ...
@public  # type: ignore[misc]  # The overloads leave the options to this signature.
def screen(
    network: Network | NetworksLike,
    *,
    each_gene: bool = False,
    arcs: bool = False,
    double: bool = False,
    genes: str | Iterable[str] = (),
    mutants: Mutants | None = None,
    phenotype: Phenotypes = (),
    score: Scores = (),
    start: Settings | None = None,
    schedules: int | str | None = None,
    samples: int | None = None,
    runs: int | None = None,
    schedule: SchemeLike | None = None,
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
) -> Screen | ScreenAcross:
    """Clamp each gene to 0 and to its highest level, and compare attractors with the wild type's.

    Where the model's file stores mutants, those are the default, and its outputs the phenotypes.
    Attractors are compared on the genes that are not clamped, at each setting of the inputs.

    Given many networks, it returns a `ScreenAcross`: for each mutant, the shares of networks in
    which each phenotype holds always, at times or never. The default `schedule` is then the mode
    that they were fitted under, if any.

    Returns
    -------
    Screen
        Its `wild_type` and each of its `mutants` have their `attractors`, those `lost` and
        `gained`, their `phenotypes` and `scores`, and from a start a `fate` or random `fates`.
        `ranking` names the strongest, and `pair_ranking` the pairs that exceed their singles.

    Examples
    --------
    >>> from basinet import load
    >>> knockout = screen(load("mammalian"), phenotype="arrest:Rb=1").mutant(Rb=0)
    >>> [a.length for a in knockout.lost], knockout.phenotypes["arrest"].never
    ([1], 1.0)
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
    genes = split_names(genes)
    choose = partial(choose_mutants, double=double, each_gene=each_gene, arcs=arcs)
    if not isinstance(network, Network):
        many = clamp_all(read_networks(network), fix, inputs, cut)
        refuse_for_many(score=score, schedules=schedules, samples=samples, runs=runs)
        wanted, listing = choose(many.template, mutants, genes), file_of(many.template, mutants)
        mode = (many.schedule or "parallel") if schedule is None else schedule
        result = screen_across(many, wanted, phenotype, mode, start, run)
        return replace(result, other_sources=(listing.absolute(),) if listing else ())
    network = clamp(network, fix, inputs, cut)
    readouts = read_readouts(network, phenotype, score)
    wanted = choose(network, mutants, genes)
    scheme = _scheme_of(network, wanted, "parallel" if schedule is None else schedule)
    others, runs = _schedules(scheme, schedules, samples), _runs(network, scheme, start, runs)
    first = _start_text(network, scheme, start)
    options = {
        "schedule": str(scheme),
        "double": double,
        "genes": genes,
        "phenotype": {name: one.written for name, one in readouts.phenotypes.items()},
        "start": first,
        "schedules": others,
        "samples": samples,
    }
    scores = {name: one.written for name, one in readouts.scores.items()}
    rates = network.stored.rates if runs else None
    further = {"score": scores, "runs": runs, "rates_hash": rates and rates.digest}
    options |= {name: value for name, value in further.items() if value}
    released = network.released(clamped_genes(wanted))
    pipeline = ScreenPipeline(network, wanted, readouts)
    solver: CycleSolver | SetSolver | None = None
    if not runs:
        refuse_too_many(len(wanted), network.count_states(network.free_inputs))
    with run:
        if isinstance(scheme, Schedule):
            plan = plan_for(network, scheme, readouts, len(wanted), samples)
            solver = CycleSolver(network, released, readouts, plan._replace(start=first))
        else:
            limit = min(_MOST_SETS, _MOST_SETS_IN_ALL // len(wanted))
            solver = SetSolver(network, released, readouts, SetPlan(scheme, limit, first, runs))
        listed = [dict(one.levels) for one in wanted]
        run.connect("screen", network.digest, {**options, "mutants": listed})
        pipeline.solve(solver)
        if isinstance(others, int) and isinstance(solver, CycleSolver):
            pipeline.sample_schedules(solver, others)
        elif others:
            pipeline.prove(first)
    if run.cut_by == "time":
        pipeline.blame_time()
    found, listing = pipeline.findings(), file_of(network, mutants)
    samples = solver.samples if solver else 0
    unsolved, is_sampled = pipeline.unsolved(), bool(samples or runs or pipeline.trials)
    flags = {"each_gene": each_gene, "arcs": arcs}
    return Screen(
        network=network,
        certainty="partial" if unsolved else run.certainty(_certainty(found, first, is_sampled)),
        options=options | {name: True for name, given in flags.items() if given},
        seed=seed,
        schedule=scheme,
        readouts=readouts,
        wild_type=found[0] if found else None,
        mutants=tuple(Ranker(network, readouts).with_effects(found[0], found[1:]) if found else ()),
        unsolved=unsolved,
        samples=samples or None,
        runs=runs or None,
        schedules="all" if others == "all" else len(pipeline.trials),
        assumed_off=() if runs else left_open(network, start),
        other_sources=(listing.absolute(),) if listing else (),
    )


def _scheme_of(network: Network, mutants: Iterable[Mutation], schedule: SchemeLike) -> UpdateScheme:
    """The scheme, with a place for any clamped gene that a mutant lets move within a range."""
    if isinstance(schedule, str) and schedule.strip().lower() == "all":
        raise InputError("to test each prediction under every schedule, give --schedules all")
    return read_scheme(network.released(ranged_genes(one.fix for one in mutants)), schedule)


def _schedules(
    scheme: UpdateScheme, schedules: int | str | None, samples: int | None
) -> int | Literal["all"] | None:
    check_samples(samples)
    if not isinstance(scheme, Schedule) and (samples or schedules is not None):
        raise InputError(
            "--samples and --schedules are for deterministic schedules, not async or priority "
            "classes"
        )
    if isinstance(schedules, str):
        if schedules.strip().lower() == "all":
            return "all"
        try:
            schedules = int(schedules)
        except ValueError:
            raise InputError(f"--schedules is a number or all, not {schedules!r}") from None
    check_schedule_count(schedules)
    return schedules


def _runs(network: Network, scheme: UpdateScheme, start: Settings | None, runs: int | None) -> int:
    """The number of random runs for each mutant. A MaBoSS model has a start of its own."""
    check_at_least("runs", runs, 1)
    if not isinstance(scheme, Schedule) and (start is not None or network.stored.rates):
        return int(runs or _RUNS)
    if runs:
        raise InputError("--runs needs a --start, and --schedule async or priority classes")
    return 0


def _start_text(network: Network, scheme: UpdateScheme, start: Settings | None) -> str | None:
    if start is None:
        return None
    if isinstance(scheme, Schedule):
        return network.state(read_state(network, start))
    return start_text(network, read_start(network, start))


def _certainty(found: Collection[Mutant], start: str | None, is_sampled: bool) -> Certainty:
    """The screen's mark, if its run was not cut short."""
    for one in found:
        proofs = (each for each in one.robustness.values() if isinstance(each, Proof))
        gaps = (
            one.cut_by not in (None, "inputs"),
            one.unsettled,
            one.fates.stopped_short if one.fates else start and not one.fate,
            any(proof.survives is None for proof in proofs),
        )
        if any(gaps):
            return "partial"
    return "sampled" if is_sampled else "exact"

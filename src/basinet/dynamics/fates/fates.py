"""How likely each outcome is under random asynchronous updating."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

from basinet.api import public
from basinet.dynamics.fates.across import RunPlan, RunsAcross
from basinet.dynamics.fates.across_result import FatesAcross
from basinet.dynamics.fates.result import Fates
from basinet.dynamics.fates.sampling import Counts
from basinet.errors import InputError, check_at_least
from basinet.formats.load_networks import NetworksLike, read_networks
from basinet.json_values import as_json
from basinet.model.clamped_networks import clamp_all
from basinet.model.condition import Condition, Phenotypes, read_phenotypes
from basinet.model.network import Network
from basinet.model.outputs import named_phenotypes, phenotypes_of
from basinet.model.priorities import Priorities, looks_like_priorities
from basinet.model.settings import Cuts, Settings, clamp
from basinet.model.start import held_down, read_start
from basinet.model.update_scheme import Schedule, SchemeLike, read_scheme
from basinet.runtime.run import Folder, Run

_WORK, _RUNS, _RUNS_PER_NETWORK = 8.0, 10_000, 1000
_SHORTEST, _LONGEST = 1e-100, 1e100


@public
def fates(
    network: Network | NetworksLike,
    *,
    start: Settings | None = None,
    phenotype: Phenotypes | None = None,
    runs: int | None = None,
    until: float | None = None,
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
) -> Fates:
    """Estimate the probability of each phenotype and gene, over time and at the end.

    Each gene that its rule calls on to move does so after a random wait, at the rate that a MaBoSS
    file gives or else at rate 1. Without `until`, a run goes on until it is shown to be inside an
    attractor, and what oscillates there counts for the share of the time that it holds.

    Given many networks, each share is the mean over them, and `spread` tells how they differ.
    They run under the priority classes that they were fitted under, if any.

    Returns
    -------
    Fates
        Its `phenotypes` and `genes_on` are shares with 95% intervals, and `ends` says what was
        proved of the runs. It is partial if some were stopped short.

    Examples
    --------
    >>> from basinet import Network
    >>> switch = Network({"A": "!B", "B": "!A"})
    >>> round(fates(switch, start="00").genes_on["A"].share, 1)
    0.5
    """
    many = None
    if isinstance(network, Network):
        network = clamp(network, fix, inputs, cut, needs_rules=False)
        if cluster or client or checkpoint:
            raise InputError("--cluster and --checkpoint are for the fates of many networks")
    else:
        many = clamp_all(read_networks(network), fix, inputs, cut, needs_rules=False)
        network = many.template
    if runs is None:
        runs = _RUNS if many is None else _RUNS_PER_NETWORK
    check_at_least("runs", runs, 1 if many is None else 2)  # One run cannot show its noise.
    if until is not None and not (isinstance(until, Real) and _SHORTEST < until < _LONGEST):
        raise InputError(f"until must be a positive time, not {until!r}")
    if schedule is None:
        fitted = (many and many.schedule) or ""
        schedule = fitted if looks_like_priorities(fitted) else "async"
    if isinstance(scheme := read_scheme(network, schedule), Schedule):
        raise InputError(
            "fates is for random updating: async, or priority classes. Under a fixed schedule a "
            "state has one fate, which simulate gives"
        )
    conditions = read_phenotypes(network, phenotype) if phenotype else _default_phenotypes(network)
    run = Run(
        seed=seed,
        jobs=jobs,
        timeout=timeout,
        progress=progress,
        cluster=cluster,
        client=client,
        checkpoint=checkpoint,
    )
    until, rates = None if until is None else float(until), network.stored.rates
    priorities = scheme if isinstance(scheme, Priorities) else None
    plan = RunPlan(conditions, start, priorities, int(runs), until)
    options = {
        "start": as_json(start),
        "phenotype": {name: str(condition) for name, condition in conditions.items()},
        "runs": plan.runs,
        "until": until,
        "schedule": str(scheme),
        "rates_hash": rates and rates.digest,
    }
    make: Callable[..., Fates] = Fates
    if many is None:
        counts = _runs_of_one(network, plan, run)
    else:
        runs_across = RunsAcross(many, plan)
        with run:
            run.connect("fates", many.digest, options)
            runs_across.run()
        each = runs_across.done()
        counts, make = each.pooled, partial(FatesAcross, across=many.sample, each=each)
    cut_by = run.cut_by or ("work" if until is None and counts.tally.is_partial else None)
    return make(
        network=network,
        certainty="partial" if cut_by else "sampled",
        options=options,
        seed=seed,
        scheme=scheme,
        held_down=() if start is None else held_down(network, read_start(network, start)),
        until=until,
        cut_by=cut_by,
        conditions=conditions,
        counts=counts,
    )


def _runs_of_one(network: Network, plan: RunPlan, run: Run) -> Counts:
    sample = None
    with run:
        sample = plan.sample(network, run.seed)
        plan.follow(sample, plan.grid(sample), _WORK)
    return sample.counts() if sample else Counts.empty()


def _default_phenotypes(network: Network) -> dict[str, Condition]:
    """The file's outputs. MaBoSS reports every node if none is internal."""
    rates = network.stored.rates
    if rates and not rates.internal:
        return phenotypes_of(network, network.genes)
    return named_phenotypes(network)

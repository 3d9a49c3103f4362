"""Which other networks would do as well: threshold networks, or other rules on a model's arcs?"""

import math
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any, cast

from basinet.api import public
from basinet.dynamics.exhaustive.many_networks import MOST_GENES
from basinet.errors import InputError, check_at_least, check_choice
from basinet.formats.tables.attractor_lists import States
from basinet.formats.tables.claims import Claims
from basinet.model.network import Network
from basinet.model.settings import Cuts, Settings, clamp
from basinet.model.update_scheme import ScheduleLike, SchemeLike
from basinet.options import flag
from basinet.runtime.deadline import Deadline
from basinet.runtime.run import Folder, Run
from basinet.wiring.canalising.result import RuleEnsemble
from basinet.wiring.canalising.rule_ensemble import rule_ensemble
from basinet.wiring.ensemble.bees import BeeOptions
from basinet.wiring.ensemble.result import Ensemble
from basinet.wiring.ensemble.threshold_ensemble import (
    TooManyStatesError,
    kept_genes,
    threshold_ensemble,
)


@public
def ensemble(
    network: Network | None = None,
    *,
    size: int = 100,
    arcs: str | None = None,
    claims: Claims | None = None,
    only_claims: bool = False,
    method: str | None = None,
    attractors: States | None = None,
    schedule: SchemeLike | None = None,
    fix: Settings | None = None,
    cut: Cuts | None = None,
    inputs: int | None = None,
    keep: str | Iterable[str] = (),
    allow_extra: bool = False,
    max_regulators: int | None = None,
    max_weight: int | None = None,
    max_threshold: int | None = None,
    tie: str | None = None,
    sparsest: bool = False,
    ns: int = BeeOptions.ns,
    ne: int = BeeOptions.ne,
    nb: int = BeeOptions.nb,
    nre: int = BeeOptions.nre,
    nrb: int = BeeOptions.nrb,
    maxi: int = BeeOptions.maxi,
    ngh: int = BeeOptions.ngh,
    patience: int = BeeOptions.patience,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    cluster: str | None = None,
    client: Any = None,
    checkpoint: Folder | None = None,
    progress: bool = False,
) -> Ensemble | RuleEnsemble:
    """Find other networks that would do as well as a model, and what they all have in common.

    With any arcs, they are threshold networks with the attractors of `network`, or those listed.
    An edge is called mandatory only by proof, and every other has a counterexample or is undecided.

    With the written arcs, they have other nested canalising rules on the model's signed graph, and
    keep its fixed points and any `claims`. They may have further fixed points.

    Returns
    -------
    Ensemble or RuleEnsemble
        The `networks()`. The first has each edge's frequency among them, and whether it is
        mandatory. The second, for written arcs, says which `rules` are pinned down.

    Examples
    --------
    >>> from basinet import load
    >>> found = ensemble(load("mammalian"))
    >>> found.row_counts["CycA"], found.edge("Cdc20", "CycB").mandatory
    (309547, True)
    >>> ensemble(load("mammalian"), arcs="written").rules_of("CycB").status
    'pinned'
    """
    deadline = Deadline(timeout or math.inf)
    spread = _given(cluster=cluster, client=client, checkpoint=checkpoint)
    new_run = partial(Run, seed=seed, jobs=jobs, progress=progress, **spread)
    run = new_run(timeout=timeout)
    check_at_least("the number of networks", size, 1)
    bees = zip(
        asdict(BeeOptions()).items(), (ns, ne, nb, nre, nrb, maxi, ngh, patience), strict=True
    )
    for_thresholds = _given(
        method=method,
        attractors=attractors,
        allow_extra=allow_extra,
        max_regulators=max_regulators,
        max_weight=max_weight,
        max_threshold=max_threshold,
        tie=tie,
        sparsest=sparsest,
        **{name: value for (name, default), value in bees if value != default},
    )
    for_rules = _given(claims=claims, only_claims=only_claims)
    model = _clamped(network, fix, inputs, cut)
    if _family(arcs, model, for_thresholds, for_rules) == "any":
        order = cast("ScheduleLike | None", schedule)
        # Without a model, only the list of attractors names the genes to clamp.
        clamps = fix if model is None else None
        try:
            return threshold_ensemble(
                model, run, size=size, schedule=order, fix=clamps, keep=keep, **for_thresholds
            )
        except TooManyStatesError:
            if arcs or for_thresholds or spread or schedule is not None:
                raise
        run = new_run(timeout=timeout and max(deadline.seconds_left, sys.float_info.min))
    if model is None:
        raise InputError("--arcs written and --claims need a model, which says what the arcs are")
    if claims is None:
        _refuse_without_claims(_given(schedule=schedule, only_claims=only_claims) | spread)
    kept = kept_genes(model, keep, has_rules=True)
    return rule_ensemble(
        model, run, size=size, keep=kept, claims=claims, only_claims=only_claims, schedule=schedule
    )


def _given(**options: object) -> dict[str, Any]:
    return {name: one for name, one in options.items() if one is not None and one is not False}


def _clamped(
    network: Network | None, fix: Settings | None, inputs: int | None, cut: Cuts | None
) -> Network | None:
    if network is not None:
        return clamp(network, fix, inputs, cut)
    if inputs is not None:
        raise InputError("--inputs needs a model, which says what the inputs are. Use --fix")
    if cut:
        raise InputError("--cut needs a model, which says what the arcs are")
    return None


def _family(
    arcs: str | None,
    model: Network | None,
    for_thresholds: Mapping[str, object],
    for_rules: Mapping[str, object],
) -> str:
    """The arcs that are asked for, or else those that the options and the model call for."""
    if arcs is None:
        is_beyond = model is not None and (model.max_levels or len(model.free) > MOST_GENES)
        arcs = "written" if for_rules or (is_beyond and not for_thresholds) else "any"
    check_choice(arcs, "a choice of arcs", ("written", "any"))
    if arcs == "written" and for_thresholds:
        raise InputError(
            f"{flag(next(iter(for_thresholds)))} is for threshold networks, and has no effect "
            "with --arcs written or --claims"
        )
    if arcs == "any" and for_rules:
        raise InputError(f"{flag(next(iter(for_rules)))} needs --arcs written")
    return arcs


def _refuse_without_claims(given: Mapping[str, object]) -> None:
    for name in given:
        raise InputError(
            f"{flag('cluster' if name == 'client' else name)} has no effect on the written arcs "
            "without --claims. Fixed points are the same under any updating, and quick to keep"
        )

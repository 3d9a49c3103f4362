"""What a census says of asynchronous updating, which none of its schedules stands for."""

from collections import Counter

from basinet.errors import listing
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.views.text.words import count, only_if, subject

_ASYNCHRONOUSLY = "when genes update one at a time in any order"


def artefacts(result: Census | SampledCensus) -> str:
    """Sentences that come before any share, if oscillations end under asynchronous updating."""
    return _whole_cycles(result) + _parts_of_cycles(result)


def _whole_cycles(result: Census | SampledCensus) -> str:
    model, cycles = subject(result.network), len(result.survival)
    ending = sum(bool(cycle.asynchronous.only_fixed_points) for cycle in result.survival)
    if not ending:
        return ""
    exist, lead = ("exists", "it leads") if ending == 1 else ("exist", "they lead")
    claim = (
        f"{_which(ending, cycles)} {exist} only under deterministic updating: {_ASYNCHRONOUSLY}, "
        f"{lead} only to fixed points. "
    )
    if ending == cycles and result.fixed_point_count == 2 and not result.network.free_inputs:
        return f"{model} is a bistable switch, and {claim}"
    return f"In {model}, {claim}"


def _parts_of_cycles(result: Census | SampledCensus) -> str:
    """Of the other cycles, the commonest set of genes that come to rest."""
    fates = (cycle.asynchronous for cycle in result.survival)
    resting = Counter(one.resting for one in fates if one.resting and not one.only_fixed_points)
    if not resting:
        return ""
    ((genes, cycles),) = resting.most_common(1)
    return (
        f"In {_which(cycles, len(result.survival))}, the oscillation of {listing(genes)} exists "
        f"only under deterministic updating: it dies out {_ASYNCHRONOUSLY}. "
    )


def _which(some: int, cycles: int) -> str:
    if cycles == 1:
        return "the parallel limit cycle"
    every = f"the {count(cycles, 'parallel limit cycle')}"
    return every if some == cycles else f"{some:,} of {every}"


def asynchronous_remark(result: Census | SampledCensus) -> str:
    """What is known of the cycles that `artefacts` does not dismiss."""
    fates = [cycle.asynchronous for cycle in result.survival]
    if undecided := [fate for fate in fates if fate.only_fixed_points is None]:
        question = "an oscillation lasts"
        if any(fate.resting for fate in undecided):
            question = "genes other than those that come to rest keep or start an oscillation"
        return (
            "Every schedule here is deterministic, and even a bistable switch can cycle under "
            f"nearly all of them. For {_which(len(undecided), len(fates))}, it is not known "
            f"whether {question} when genes update in any order: see `attractors --schedule async`."
        )
    if lasting := [fate for fate in fates if not fate.only_fixed_points]:
        others = only_if(all(fate.resting for fate in lasting), " of other genes")
        return (
            f"Even {_ASYNCHRONOUSLY}, {_which(len(lasting), len(fates))} can lead to a lasting "
            f"oscillation{others}."
        )
    return ""

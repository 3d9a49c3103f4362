"""What a census says of asynchronous updating, which none of its schedules stands for."""

from collections import Counter

from basinet.errors import listing
from basinet.schedules.census.asynchronous_fate import AsynchronousFate
from basinet.schedules.census.exact.result import Census
from basinet.schedules.census.sampled.result import SampledCensus
from basinet.views.text.words import count, subject

_ASYNCHRONOUSLY = "when genes update one at a time in any order"
_ARTEFACT = "only under deterministic updating"


def fate_in_brief(fate: AsynchronousFate | None) -> str:
    """What becomes of a cycle's oscillation under asynchronous updating, as a cell of a table."""
    if fate is None:
        return ""
    if fate.exists is False:
        return "dies out"
    if fate.resting:
        others = "lasts in others" if fate.exists else "others not known"
        return f"dies out in {listing(fate.resting, 3)}; {others}"
    return "lasts" if fate.exists else "not known"


def artefacts(result: Census | SampledCensus) -> str:
    """Sentences that come before any share, if oscillations end under asynchronous updating."""
    if result.every_schedule.limit_cycle and result.asynchronous.cyclic_attractor is False:
        model = subject(result.network)
        claim = (
            f"the limit cycles of all schedules exist {_ARTEFACT}: {_ASYNCHRONOUSLY}, "
            "it always comes to rest at a fixed point. "
        )
        if result.fixed_point_count == 2 and not result.network.free_inputs:
            return f"{model} is a bistable switch, and {claim}"
        return f"In {model}, {claim}"
    fates, which = _leading_cycles(result)
    text = ""
    if ending := sum(fate.exists is False for fate in fates):
        exist, dies = ("exists", "it dies") if ending == 1 else ("exist", "they die")
        text = f"{_some(ending, fates, which)} {exist} {_ARTEFACT}: {dies} out {_ASYNCHRONOUSLY}. "
        text = text[0].upper() + text[1:]
    if resting := Counter(one.resting for one in fates if one.resting and one.exists is not False):
        ((genes, cycles),) = resting.most_common(1)
        text += (
            f"In {_some(cycles, fates, which)}, the oscillation of {listing(genes)} exists "
            f"{_ARTEFACT}: it dies out {_ASYNCHRONOUSLY}. "
        )
    return text


def _leading_cycles(result: Census | SampledCensus) -> tuple[list[AsynchronousFate], str]:
    """The fates of the cycles that the finding is about, and what such a cycle is called."""
    if result.survival:
        fates, which = [cycle.asynchronous for cycle in result.survival], "parallel limit cycle"
        parallel = result.parallel if isinstance(result, SampledCensus) else None
        if parallel and parallel.cycle_count > len(fates):
            which = f"tested {which}"
    elif isinstance(result, Census):
        fates, which = [cycle.asynchronous for cycle in result.limit_cycles], "listed limit cycle"
    else:
        fates, which = [result.asynchronous.example], "example cycle"
    return [fate for fate in fates if fate], which


def _some(some: int, fates: list[AsynchronousFate], which: str) -> str:
    if len(fates) == 1:
        return f"the {which}"
    every = f"the {count(len(fates), which)}"
    return every if some == len(fates) else f"{some:,} of {every}"


def asynchronous_remark(result: Census | SampledCensus) -> str:
    """What is known of the cycles that `artefacts` does not dismiss."""
    (fates, which), sentences = _leading_cycles(result), []
    if lasting := [fate for fate in fates if fate.exists]:
        others = " of the other genes" if all(fate.resting for fate in lasting) else ""
        sentences.append(
            f"In {_some(len(lasting), fates, which)}, the oscillation{others} also exists "
            f"{_ASYNCHRONOUSLY}."
        )
    elif result.asynchronous.cyclic_attractor:
        sentences.append("Asynchronous updating does have a cyclic attractor.")
    if undecided := [fate for fate in fates if fate.exists is None]:
        question = "the oscillation lasts"
        if any(fate.resting for fate in undecided):
            question = "genes other than those that come to rest keep oscillating"
        sentences.append(
            "Every schedule here is deterministic, and even a bistable switch can cycle under "
            f"nearly all of them. For {_some(len(undecided), fates, which)}, it is not known "
            f"whether {question} when genes update in any order: see `attractors --schedule async`."
        )
    if isinstance(result, Census) and result.survival and result.asynchronous.cyclic_attractor:
        sentences += _other_schedules(result)
    return " ".join(sentences)


def _other_schedules(result: Census) -> list[str]:
    parallel = {cycle.states for cycle in result.survival}
    fates = (one.asynchronous for one in result.limit_cycles if one.states not in parallel)
    if not (verdicts := Counter(fate.exists for fate in fates if fate)):
        return []
    words = {True: "lasts in", False: "dies out in", None: "is undecided in"}
    parts = listing(f"{words[one]} {verdicts[one]:,}" for one in words if verdicts[one])
    cycles = count(verdicts.total(), "listed cycle")
    return [f"Of the {cycles} of other schedules, under asynchronous updating it {parts}."]

"""How each mutant's phenotypes fare in each of many networks."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import batched, islice

import numpy as np

from basinet.dynamics.verdicts.across import UNDECIDED
from basinet.dynamics.verdicts.rounds import FIRST_WORK, LATER_WORK, MOST_WORK_PER_ROUND, stage_name
from basinet.errors import InputError, TooLargeError
from basinet.model.condition import Condition, Phenotypes, read_phenotypes
from basinet.model.intervention import Intervention, ranged_genes
from basinet.model.networks import Networks
from basinet.model.outputs import output_phenotypes, phenotypes_of
from basinet.model.settings import Settings
from basinet.model.start import read_start, start_text
from basinet.model.update_scheme import Mode, SchemeLike, mode_name, read_mode
from basinet.mutants.across_result import ScreenAcross
from basinet.mutants.mutation import Mutation
from basinet.mutants.outcomes import PhenotypeOutcomes
from basinet.options import flag
from basinet.runtime.arrays import I8, Flags
from basinet.runtime.deadline import work_limit
from basinet.runtime.progress import tracked
from basinet.runtime.run import Run, current_run

MOST_OUTCOMES = 100_000_000
_MUTANTS_PER_TASK = 256

_Task = tuple[int, list[int]]
"""A network's number, and those of some mutants."""


def refuse_for_many(**options: object) -> None:
    """Refuse any of these options that was given."""
    for name in filter(options.get, options):
        raise InputError(
            f"{flag(name)} is for one model. Across networks, screen tells whether each phenotype "
            "holds always, at times or never. For a mutant's probabilities, use fates with --fix"
        )


def screen_across(
    networks: Networks,
    mutants: Mapping[Mutation, str | None],
    phenotype: Phenotypes,
    schedule: SchemeLike,
    start: Settings | None,
    run: Run,
) -> ScreenAcross:
    """The screen of networks that `clamp_all` has prepared."""
    template = networks.template
    phenotypes = read_phenotypes(template, phenotype) or _default_phenotypes(networks)
    if not phenotypes:
        raise InputError("every gene is an input or is clamped, so give --phenotype")
    mode = read_mode(template.released(ranged_genes(one.fix for one in mutants)), schedule)
    first = None if start is None else read_start(template, start)
    table = _OutcomeTable(networks, [Mutation(), *mutants], phenotypes, mode, first)
    options = {
        "schedule": mode_name(mode),
        "phenotype": {name: one.written for name, one in phenotypes.items()},
        "start": None if first is None else start_text(template, first),
    }
    with run:
        listed = [dict(one.levels) for one in mutants]
        model = networks.model and networks.model.digest
        run.connect("screen", networks.digest, {**options, "mutants": listed, "original": model})
        table.fill()
    return ScreenAcross(
        network=networks.model or template,
        certainty="partial" if UNDECIDED in table.codes else "sampled",
        options=options,
        seed=run.seed,
        schedule=mode_name(mode),
        across=networks.sample,
        conditions=phenotypes,
        names={Mutation(): None, **mutants},
        codes=table.codes[: len(networks)],
        model_codes=table.codes[-1] if networks.model else None,
    )


def _default_phenotypes(networks: Networks) -> dict[str, Condition]:
    """The model's outputs. Where there are none to go by, every gene was measured, and counts."""
    template = networks.template
    if networks.model or template.stored.outputs:
        return output_phenotypes(networks.model or template)
    return phenotypes_of(template, [g for g in template.free if g not in template.inputs])


class _OutcomeTable:
    """The code of each outcome by network, mutant and phenotype. Any model is the last network."""

    def __init__(
        self,
        networks: Networks,
        mutations: Sequence[Mutation],
        phenotypes: Mapping[str, Condition],
        mode: Mode,
        start: Intervention | None,
    ) -> None:
        shape = len(networks) + bool(networks.model), len(mutations), len(phenotypes)
        if math.prod(shape) > MOST_OUTCOMES:
            raise TooLargeError(
                f"{len(networks):,} networks, {len(mutations) - 1:,} mutants and "
                f"{len(phenotypes):,} phenotypes make more than the limit of {MOST_OUTCOMES:,} "
                "outcomes. Choose --genes, or fewer phenotypes"
            )
        self.codes = np.full(shape, UNDECIDED, np.int8)
        self._solve = partial(_outcomes, networks, mutations, phenotypes, mode, start)

    def fill(self) -> None:
        """All the easy outcomes first. Each round then gives those that are left more work."""
        numbers = np.roll(np.arange(len(self.codes)), 1).tolist()  # A model should not wait.
        per_round = work_limit(MOST_WORK_PER_ROUND)
        for work in (FIRST_WORK, *LATER_WORK):
            is_open = (self.codes == UNDECIDED).any(axis=2)
            if work == FIRST_WORK:
                tasks = list(_tasks(numbers, is_open, _MUTANTS_PER_TASK))
            else:
                most = None if per_round == math.inf else int(per_round / work)
                tasks = list(islice(_tasks(numbers, is_open, 1), most))
            stage = stage_name("outcomes", work, tasks)
            results = current_run().distribute(stage, partial(self._solve, work), tasks)
            for task, codes in tracked(results, "Networks", len(tasks)) if tasks else ():
                self.codes[tasks[task]] = np.maximum(self.codes[tasks[task]], codes)


def _tasks(numbers: Iterable[int], is_open: Flags, size: int) -> Iterator[_Task]:
    for number in numbers:
        for mutants in batched(np.flatnonzero(is_open[number]).tolist(), size, strict=False):
            yield number, list(mutants)


def _outcomes(
    networks: Networks,
    mutations: Sequence[Mutation],
    phenotypes: Mapping[str, Condition],
    mode: Mode,
    start: Intervention | None,
    work: float,
    task: _Task,
) -> I8:
    number, chosen = task
    network = networks.model if networks.model and number == len(networks) else networks[number]
    mutations = [mutations[at] for at in chosen]
    return PhenotypeOutcomes(network, phenotypes, mutations, mode, start).codes(work)

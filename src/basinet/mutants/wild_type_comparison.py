"""Set a mutant's attractors beside the wild type's, for each setting of the inputs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import prod

from basinet.dynamics.attractors_result import CycleWithBasin, as_attractors
from basinet.model.attractor import Cycle, as_clamped
from basinet.model.condition import HOLDS, Condition
from basinet.model.intervention import Intervention, levels_in
from basinet.model.network import Network
from basinet.model.state_space import StateSpace
from basinet.mutants.mutant_solver import MutantAttractors
from basinet.mutants.result import Fate, InputCase, Mutant, PhenotypeShares
from basinet.statistics import Share

_States = tuple[str, ...]


class WildTypeComparer:
    """Compares mutants with the wild type. Any basins were estimated from so many `samples`."""

    def __init__(
        self,
        network: Network,
        released: Network,
        wild: MutantAttractors,
        phenotypes: Mapping[str, Condition],
        samples: int,
    ) -> None:
        self._network, self._phenotypes, self._samples = network, phenotypes, samples
        self._space = StateSpace(released)
        self._levels = {gene: len(network.possible_levels(gene)) for gene in network.genes}
        self._wild = self._attractors(wild)
        self._wild_is_whole = not wild.found.cut_by

    def _attractors(self, solved: MutantAttractors) -> tuple[CycleWithBasin, ...]:
        unsettled = solved.unsettled(self._samples)
        return as_attractors(self._space, solved.found, solved.hits, self._samples, unsettled)

    def mutant(
        self, clamps: Intervention, solved: MutantAttractors, stored_name: str | None = None
    ) -> Mutant:
        """What the mutant loses and gains, and how its phenotypes and fate come out."""
        network, attractors = self._network, self._attractors(solved)
        states = network.state_count // prod(map(self._levels.__getitem__, clamps))
        states *= prod(len(levels_in(clamp)) for clamp in clamps.values())
        clamped = {network.place(gene): levels_in(clamp) for gene, clamp in clamps.items()}
        comparable = self._wild_is_whole or not solved.found.cut_by
        theirs, ours = (
            [as_clamped(a.states, clamped) for a in side if comparable]
            for side in (self._wild, attractors)
        )
        lost = _missing(self._wild, theirs, set(ours)) if not solved.found.cut_by else None
        gained = _missing(attractors, ours, set(theirs)) if self._wild_is_whole else None
        sizes = solved.found.basin_sizes() if solved.hits is None else solved.hits.tolist()
        size_of = dict(zip(attractors, sizes, strict=True))
        inputs = [gene for gene in network.free_inputs if gene not in clamps]
        places, per_setting = (
            list(map(network.place, inputs)),
            states // prod(map(self._levels.__getitem__, inputs)),
        )
        by_setting = [_by_setting(part or (), places) for part in (attractors, lost, gained)]

        def case(setting: _States) -> InputCase:
            own, its_lost, its_gained = (tuple(part[setting]) for part in by_setting)
            return InputCase(
                inputs=Intervention(zip(inputs, map(int, setting), strict=True)),
                attractors=own,
                lost=None if lost is None else its_lost,
                gained=None if gained is None else its_gained,
                phenotypes=self._phenotype_shares(own, size_of, solved, per_setting),
            )

        return Mutant(
            fix=clamps,
            stored_name=stored_name,
            attractors=attractors,
            lost=lost,
            gained=gained,
            phenotypes=self._phenotype_shares(attractors, size_of, solved, states),
            by_inputs=tuple(map(case, sorted(by_setting[0].keys() | by_setting[1].keys()))),
            fate=self._fate(solved),
            cut_by=solved.found.cut_by,
            unsettled=solved.unsettled(self._samples),
        )

    def _phenotype_shares(
        self,
        attractors: Sequence[CycleWithBasin],
        size_of: Mapping[CycleWithBasin, int | None],
        solved: MutantAttractors,
        states: int,
    ) -> dict[str, PhenotypeShares]:
        by_name = {}
        for name, phenotype in self._phenotypes.items():
            sizes: defaultdict[str, int] = defaultdict(int)
            for attractor in attractors:
                sizes[phenotype.holds_on(attractor)] += size_of[attractor] or 0
            possible = tuple(holds for holds in HOLDS if holds in sizes)
            total = sum(sizes.values())
            shares = None
            if solved.found.cut_by:
                pass  # States that reach no listed attractor could do anything.
            elif len(possible) == 1:
                shares = tuple(_exact(float(holds in possible)) for holds in HOLDS)
            elif solved.found.basins is not None:
                shares = tuple(_exact(sizes[holds] / states) for holds in HOLDS)
            elif total and not solved.unsettled(self._samples):  # To drop those would bias them.
                shares = tuple(Share.of(sizes[holds], total) for holds in HOLDS)
            by_name[name] = PhenotypeShares(possible, shares)
        return by_name

    def _fate(self, solved: MutantAttractors) -> Fate | None:
        if solved.fate is None or not solved.fate.number:
            return None
        (states,) = self._space.texts(solved.fate)
        cycle = Cycle(states)
        return Fate(states, {name: one.holds_on(cycle) for name, one in self._phenotypes.items()})


def _exact(share: float) -> Share:
    return Share(share, share, share)


def _missing(
    attractors: Sequence[CycleWithBasin], shapes: Sequence[_States], others: set[_States]
) -> tuple[CycleWithBasin, ...]:
    return tuple(one for one, shape in zip(attractors, shapes, strict=True) if shape not in others)


def _by_setting(
    attractors: Iterable[CycleWithBasin], places: Sequence[int]
) -> defaultdict[_States, list[CycleWithBasin]]:
    """The attractors by the levels of the inputs, which are at these places."""
    groups = defaultdict(list)
    for attractor in attractors:
        groups[tuple(map(attractor.states[0].__getitem__, places))].append(attractor)
    return groups

"""Set a mutant's attractors beside the wild type's, for each setting of the inputs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from basinet.dynamics.attractors_result import CycleWithBasin, as_attractors
from basinet.model.attractor import without_places
from basinet.model.condition import HOLDS, Phenotype
from basinet.model.network import Network
from basinet.model.state_space import StateSpace
from basinet.mutants.mutant_solver import Clamps, MutantAttractors, unsettled
from basinet.mutants.result import Fate, InputCase, Mutant, PhenotypeShares
from basinet.statistics import Share

_States = tuple[str, ...]


class WildTypeComparer:
    """With `samples`, basins were estimated from so many states."""

    def __init__(
        self,
        network: Network,
        wild: MutantAttractors,
        phenotypes: Mapping[str, Phenotype],
        samples: int,
    ) -> None:
        self._network, self._phenotypes, self._samples = network, phenotypes, samples
        self._space = StateSpace(network)
        self._wild = as_attractors(
            self._space, wild.found, wild.hits, samples, unsettled(wild, samples)
        )
        self._wild_is_whole = not wild.found.cut_by
        self._inputs = network.free_inputs

    def mutant(self, clamps: Clamps, solved: MutantAttractors) -> Mutant:
        genes, space = self._network.genes, self._space
        attractors = as_attractors(
            space, solved.found, solved.hits, self._samples, unsettled(solved, self._samples)
        )
        states = space.size >> len(clamps)
        clamped = sorted(map(genes.index, clamps))
        comparable = self._wild_is_whole or not solved.found.cut_by
        theirs, ours = (
            [without_places(a.states, clamped) for a in side if comparable]
            for side in (self._wild, attractors)
        )
        lost = _missing(self._wild, theirs, set(ours)) if not solved.found.cut_by else None
        gained = _missing(attractors, ours, set(theirs)) if self._wild_is_whole else None
        sizes = solved.found.basin_sizes() if solved.hits is None else solved.hits.tolist()
        size_of = dict(zip(attractors, sizes, strict=True))
        inputs = [gene for gene in self._inputs if gene not in clamps]
        by_setting = [_by_setting(part or (), genes, inputs) for part in (attractors, lost, gained)]

        def outcome(setting: _States) -> InputCase:
            own, its_lost, its_gained = (tuple(part[setting]) for part in by_setting)
            return InputCase(
                inputs=dict(zip(inputs, map(int, setting), strict=True)),
                attractors=own,
                lost=None if lost is None else its_lost,
                gained=None if gained is None else its_gained,
                phenotypes=self._reach(own, size_of, solved, states >> len(inputs)),
            )

        return Mutant(
            fix=dict(clamps),
            attractors=attractors,
            lost=lost,
            gained=gained,
            phenotypes=self._reach(attractors, size_of, solved, states),
            by_inputs=tuple(map(outcome, sorted(by_setting[0].keys() | by_setting[1].keys()))),
            fate=self._fate(space, solved),
            cut_by=solved.found.cut_by,
            unsettled=unsettled(solved, self._samples),
        )

    def _reach(
        self,
        attractors: Sequence[CycleWithBasin],
        size_of: Mapping[CycleWithBasin, int | None],
        solved: MutantAttractors,
        states: int,
    ) -> dict[str, PhenotypeShares]:
        reach = {}
        for name, phenotype in self._phenotypes.items():
            sizes: defaultdict[str, int] = defaultdict(int)
            for attractor in attractors:
                sizes[phenotype.holds(attractor.states)] += size_of[attractor] or 0
            possible, total = tuple(holds for holds in HOLDS if holds in sizes), sum(sizes.values())
            shares = None
            if solved.found.cut_by:
                pass  # States that reach no listed attractor could do anything.
            elif solved.found.basins is not None or len(possible) == 1:
                exact = (
                    sizes[holds] / states if possible[1:] else float(holds in possible)
                    for holds in HOLDS
                )
                shares = tuple(Share(share, share, share) for share in exact)
            elif total and not unsettled(solved, self._samples):  # They would be no fair loss.
                shares = tuple(Share.of(sizes[holds], total) for holds in HOLDS)
            reach[name] = PhenotypeShares(possible, shares)
        return reach

    def _fate(self, space: StateSpace, solved: MutantAttractors) -> Fate | None:
        if solved.fate is None or not solved.fate.number:
            return None
        (states,) = space.texts(solved.fate)
        return Fate(states, {name: one.holds(states) for name, one in self._phenotypes.items()})


def _missing(
    attractors: Sequence[CycleWithBasin], shapes: Sequence[_States], others: set[_States]
) -> tuple[CycleWithBasin, ...]:
    return tuple(one for one, shape in zip(attractors, shapes, strict=True) if shape not in others)


def _by_setting(
    attractors: Iterable[CycleWithBasin], genes: Sequence[str], inputs: Sequence[str]
) -> defaultdict[_States, list[CycleWithBasin]]:
    places, groups = list(map(genes.index, inputs)), defaultdict(list)
    for attractor in attractors:
        groups[tuple(map(attractor.states[0].__getitem__, places))].append(attractor)
    return groups

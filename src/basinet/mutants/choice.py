"""Which mutants a screen tries: each gene's, those listed, or those that the file stores."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import comb
from pathlib import Path

from basinet.errors import InputError, TooLargeError, hint
from basinet.formats.tables.mutants import Mutants, read_mutants
from basinet.model.intervention import Clamp, Intervention
from basinet.model.network import Network
from basinet.model.settings import split_stored

MOST_OUTCOMES = 1_000_000


def choose_mutants(
    network: Network, listed: Mutants | None, genes: list[str], *, double: bool, each_gene: bool
) -> dict[Intervention, str | None]:
    """The distinct mutants that the options ask for, each with any name that the file gives it."""
    generic = bool(genes or double or each_gene)
    if listed is not None and generic:
        raise InputError(
            "--mutants lists them all, so it takes neither --genes nor --double, nor --each-gene"
        )
    stored = {} if generic else _stored_names(network)
    mutants: Sequence[Mapping[str, Clamp]] = list(stored)
    if listed is not None:
        mutants = _listed(network, listed)
    elif not stored:
        _refuse_clamped(network, list(map(network.check_gene, genes)))
        mutants = list(_of_each_gene(network, genes, 2 if double else 1))
    _refuse_too_many(network, len(mutants))
    distinct = dict.fromkeys(Intervention(network.check_clamps(one)) for one in mutants)
    for one in distinct.keys() - stored.keys() if listed is not None else ():
        _refuse_clamped(network, list(one))
    if not any(distinct):
        raise InputError("there is no mutant to try")
    return {one: stored.get(one) for one in distinct if one}


def file_of(network: Network, listed: Mutants | None) -> Path | None:
    """The file that lists the mutants, unless they are given directly or by their stored names."""
    if not isinstance(listed, str | os.PathLike):
        return None
    exists = os.path.exists(listed)  # noqa: PTH110  # Names may be too long for a Path to test.
    return Path(listed) if exists or not network.stored.mutants else None


def _stored_names(network: Network) -> dict[Intervention, str]:
    names: dict[Intervention, str] = {}
    for name, clamps in network.stored.mutants.items():
        if checked := network.check_clamps(clamps):
            names.setdefault(Intervention(checked), name)
    return names


def _listed(network: Network, listed: Mutants) -> Sequence[Mapping[str, Clamp]]:
    stored = network.stored.mutants
    if isinstance(listed, str | os.PathLike) and not file_of(network, listed):
        names, others = split_stored(os.fspath(listed), stored)
        if others:
            raise InputError(
                f"{others[0]} is neither a file nor a mutant that {network.name} stores. "
                f"{hint(others[0], stored)}"
            )
        return [stored[name] for name in names]
    return read_mutants(listed, network)


def _of_each_gene(network: Network, genes: list[str], most: int) -> Iterator[dict[str, int]]:
    """Up to `most` genes at a time, each at its lowest level or its highest."""
    chosen = [gene for gene in network.free if not genes or gene in genes]
    sizes = range(1, most + 1)
    _refuse_too_many(network, sum(comb(len(chosen), size) << size for size in sizes))
    ends = {gene: (min(levels := network.possible_levels(gene)), max(levels)) for gene in chosen}
    for size in sizes:
        for names in combinations(chosen, size):
            for values in product(*map(ends.__getitem__, names)):
                yield dict(zip(names, values, strict=True))


def _refuse_clamped(network: Network, genes: list[str]) -> None:
    for gene in genes:
        if gene in network.fixed:
            raise InputError(f"{gene} is clamped in the wild type too, so it cannot be mutated")


def _refuse_too_many(network: Network, number: int) -> None:
    if number * network.count_states(network.free_inputs) > MOST_OUTCOMES:
        raise TooLargeError(
            f"{number:,} mutants, each under every setting of {len(network.free_inputs)} free "
            f"inputs, are more than the limit of {MOST_OUTCOMES:,} cases. Clamp inputs with "
            "--inputs or --fix, or choose --genes"
        )

"""Interventions: what an experimenter does to a network."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping


class Intervention(Mapping[str, int]):
    """Genes clamped at given levels, as an immutable mapping whose text is what `--fix` takes.

    It equals any mapping with the same items, in whatever order.

    >>> str(Intervention({"Rb": 0, "CycD": 1}))
    'Rb=0,CycD=1'
    """

    def __init__(self, clamps: Mapping[str, int] | Iterable[tuple[str, int]] = ()) -> None:
        self._clamps = dict(clamps)

    def __getitem__(self, gene: str) -> int:
        return self._clamps[gene]

    def __contains__(self, gene: object) -> bool:
        return gene in self._clamps

    def __iter__(self) -> Iterator[str]:
        return iter(self._clamps)

    def __len__(self) -> int:
        return len(self._clamps)

    def items(self) -> ItemsView[str, int]:
        """Each clamped gene with its level."""
        return self._clamps.items()

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __or__(self, other: Mapping[str, int]) -> dict[str, int]:
        return {**self, **other}

    def __ror__(self, other: Mapping[str, int]) -> dict[str, int]:
        return {**other, **self}

    def __str__(self) -> str:
        return ",".join(f"{gene}={level}" for gene, level in self.items())

    def __repr__(self) -> str:
        return f"Intervention({self._clamps})"

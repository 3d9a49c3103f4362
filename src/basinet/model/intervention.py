"""Interventions: what an experimenter does to a network."""

from typing import Any, NoReturn


class Intervention(dict[str, int]):
    """Genes clamped at given levels, as an immutable dictionary whose text is what `--fix` takes.

    >>> str(Intervention({"Rb": 0, "CycD": 1}))
    'Rb=0,CycD=1'
    """

    def _refuse_change(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("an intervention cannot be changed")

    __setitem__ = __delitem__ = __ior__ = _refuse_change
    clear = pop = popitem = setdefault = update = _refuse_change

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Intervention, (dict(self),)

    def __str__(self) -> str:
        return ",".join(f"{gene}={level}" for gene, level in self.items())

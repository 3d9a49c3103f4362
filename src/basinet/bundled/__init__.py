"""Published models and series that ship with basinet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from basinet.api import public
from basinet.errors import InputError, hint

Kind = Literal["model", "series"]


@dataclass(frozen=True)
class Example:
    """A published model or series, which `load` or `load_series` reads by its name."""

    name: str
    suffix: str
    description: str
    citation: str
    kind: Kind = "model"

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(self.name + self.suffix)


EXAMPLES = {
    example.name: example
    for example in (
        Example(
            "mammalian",
            ".bnet",
            "Mammalian cell cycle, 10 genes, logical rules",
            "Fauré, Naldi, Chaouiya and Thieffry 2006, Bioinformatics 22:e124-e131",
        ),
        Example(
            "mammalian-threshold",
            ".csv",
            "The same dynamics, with weights for every gene but CycA",
            "Ruz, Goles, Montalva and Fogel 2014, BioSystems 115:23-32",
        ),
        Example(
            "mammalian-multilevel",
            ".ginml",
            "Mammalian cell cycle, 11 genes, with three levels of Rb and p27",
            "Traynard, Fauré, Fages and Thieffry 2016, Bioinformatics 32:i772-i780",
        ),
        Example(
            "budding-yeast",
            ".csv",
            "Budding yeast cell cycle, 11 genes, threshold rules",
            "Li, Long, Lu, Ouyang and Tang 2004, PNAS 101:4781-4786",
        ),
        Example(
            "fission-yeast",
            ".csv",
            "Fission yeast cell cycle, 10 genes, threshold rules",
            "Davidich and Bornholdt 2008, PLoS ONE 3:e1672",
        ),
        Example(
            "arabidopsis",
            ".csv",
            "Arabidopsis flower development, 12 genes, threshold rules",
            "Mendoza and Alvarez-Buylla 1998, Journal of Theoretical Biology 193:307-319",
        ),
        Example(
            "budding-yeast-series",
            ".csv",
            "Time series: the 13 states of the budding yeast model's cell cycle",
            "Li, Long, Lu, Ouyang and Tang 2004, PNAS 101:4781-4786",
            kind="series",
        ),
    )
}


def find_example(name: str) -> Example:
    if name not in EXAMPLES:
        raise InputError(f"{name} is not a bundled example. {hint(name, EXAMPLES)}")
    return EXAMPLES[name]


@public
def examples() -> tuple[Example, ...]:
    """List the bundled models and series.

    Returns
    -------
    tuple of Example
        Each has a `name`, a `kind`, a `description` and a `citation`.

    Examples
    --------
    >>> examples()[0].name
    'mammalian'
    """
    return tuple(EXAMPLES.values())

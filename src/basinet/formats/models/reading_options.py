"""What the user says about a model file that leaves its dynamics or its direction open."""

from dataclasses import dataclass, field

from basinet.errors import InputError, hint
from basinet.model.rules.rule import TIES
from basinet.options import MODEL_FORMATS

THRESHOLD_RULES = tuple(f"threshold-{tie}" for tie in TIES)
_CHOICES = {
    "rule": ("or", *THRESHOLD_RULES),
    "targets_in": ("rows", "columns"),
    "format": MODEL_FORMATS,
}
_PURPOSES = {
    "rule": "a SIF file, or for weights that give no tie rule",
    "targets_in": "a matrix that does not say whether its rows are targets",
    "format": "a file whose extension does not tell its format",
}


@dataclass
class ModelOptions:
    """The options of `load`, and those of them that one file's reader has `used`."""

    given: dict[str, str | None]
    used: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, value in self.given.items():
            if value is not None and value not in _CHOICES[name]:
                advice = hint(str(value), _CHOICES[name])
                raise InputError(f"{_option(name)} cannot be {value!r}. {advice}")

    def use(self, name: str) -> str | None:
        """The value of an option that the file needs, or None if it was not given."""
        return self.used.setdefault(name, self.given[name])


def refuse_unused(readings: list[ModelOptions], sources: str) -> None:
    """Refuse an option that served no file, lest the user believe that it had an effect."""
    for name, value in readings[0].given.items():
        if value is not None and not any(name in reading.used for reading in readings):
            raise InputError(
                f"{_option(name)} has no effect on {sources}: leave it out. "
                f"It is for {_PURPOSES[name]}"
            )


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")

"""What a model's file stores beside its rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from basinet.model.intervention import Intervention


@dataclass(frozen=True)
class Stored:
    """Named starting states and mutants, and the genes that the authors read as outputs.

    A start gives the levels that each gene that it names may have. Any other gene may have any.
    """

    starts: Mapping[str, Mapping[str, tuple[int, ...]]] = field(default_factory=dict)
    mutants: Mapping[str, Intervention] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()

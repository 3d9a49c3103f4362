"""A network: genes in order, their rules, and the genes that are clamped."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from basinet.errors import InputError, TooLargeError, hint
from basinet.model.intervention import Intervention
from basinet.model.rules.algebra import Logic, T
from basinet.model.rules.influence import holds_value, influences
from basinet.model.rules.rule import LogicalRule, Rule, ThresholdRule
from basinet.runtime.deadline import check_cancelled

MOST_GENES = 100_000


class Arc(NamedTuple):
    """A regulator's link to its target.

    It is `written` if the rule names it, and `effective` if the result really depends on it.
    `sign` is 1, -1, or 0 for both. It is the real effect, or as written if there is none.
    """

    regulator: str
    target: str
    sign: int
    written: bool
    effective: bool


@dataclass(frozen=True)
class Note:
    """Something that a user should know about how a model was read."""

    text: str
    suspicious: bool = False


@dataclass(frozen=True, init=False, repr=False)
class Network:
    """An immutable Boolean network.

    Genes keep the order of `rules`. Regulators with no rule follow, in order of first
    mention, and hold their value, as does a gene whose rule is None.

    >>> Network({"A": "B & !Drug", "B": ThresholdRule({"A": 1})}).genes
    ('A', 'B', 'Drug')
    """

    genes: tuple[str, ...]
    _rules: tuple[tuple[str, Rule], ...]
    _fixed: tuple[tuple[str, int], ...]
    name: str = field(compare=False)
    notes: tuple[Note, ...] = field(compare=False)
    sources: tuple[Path, ...] = field(compare=False)
    origin: tuple[str, ...] = field(compare=False)  # the words of a command that read it again

    def __init__(
        self,
        rules: Mapping[str, Rule | str | None],
        *,
        fixed: Mapping[str, int] | None = None,
        name: str = "network",
        notes: Iterable[Note] = (),
        sources: tuple[Path, ...] = (),
        origin: tuple[str, ...] = (),
    ) -> None:
        parsed = {
            gene: _as_rule(gene, rule, rules) for gene, rule in rules.items() if rule is not None
        }
        mentioned = (regulator for rule in parsed.values() for regulator in rule.regulators)
        genes = tuple(dict.fromkeys([*rules, *mentioned]))
        if not genes:
            raise InputError(f"{name} has no gene")
        if len(genes) > MOST_GENES:
            raise TooLargeError(f"{name} has {len(genes):,} genes, and the limit is {MOST_GENES:,}")
        vars(self).update(genes=genes, _rules=tuple(parsed.items()), name=name, notes=tuple(notes))
        vars(self).update(sources=sources, origin=origin, _fixed=self.check_values(fixed or {}))

    def __repr__(self) -> str:
        clamps = "".join(f", {gene}={value}" for gene, value in self._fixed)
        return f"<Network {self.name}: {len(self.genes)} genes{clamps}>"

    @property
    def rules(self) -> Mapping[str, Rule]:
        """The rule of each gene that has one."""
        return MappingProxyType(self._rule_of)

    @cached_property
    def _rule_of(self) -> dict[str, Rule]:
        return dict(self._rules)

    @cached_property
    def fixed(self) -> Intervention:
        """The value of each clamped gene."""
        return Intervention(self._fixed)

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The genes that are not clamped."""
        fixed = self.fixed
        return tuple(gene for gene in self.genes if gene not in fixed)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The genes that always hold their value, clamped or not."""
        return tuple(gene for gene in self.genes if self._holds_value(gene))

    @cached_property
    def free_inputs(self) -> tuple[str, ...]:
        return tuple(gene for gene in self.inputs if gene not in self.fixed)

    def _holds_value(self, gene: str) -> bool:
        rule = self.rules.get(gene)
        return rule is None or holds_value(gene, rule)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 hash of the genes, rules and clamps, blind to a file's layout."""
        rules = [(gene, rule.content()) for gene, rule in self._rules]
        return hashlib.sha256(repr((self.genes, rules, self._fixed)).encode()).hexdigest()

    def fix(self, values: Mapping[str, int] | None = None, /, **more: int) -> "Network":
        """A copy with genes clamped: `fix(CycD=0)`, or `fix({"NF-kB": 1})` for any name."""
        return self.replace(fixed={**self.fixed, **(values or {}), **more})

    def replace(self, **changes: Any) -> "Network":
        """A copy with the same rules, and some of the constructor's keywords changed."""
        kept = {key: getattr(self, key) for key in ("fixed", "name", "notes", "sources", "origin")}
        return Network({gene: self.rules.get(gene) for gene in self.genes}, **kept | changes)

    def renamed(self, names: Mapping[str, str]) -> "Network":
        """A copy in which every gene has its new name."""
        rules = {
            names[gene]: (rule := self.rules.get(gene)) and rule.renamed(names)
            for gene in self.genes
        }
        return Network(rules, fixed={names[gene]: on for gene, on in self._fixed}, name=self.name)

    def with_clamps_as_rules(self) -> "Network":
        """A copy with no clamp, but the same attractors."""
        constants = {gene: LogicalRule(str(value)) for gene, value in self._fixed}
        return Network(
            {gene: self.rules.get(gene) for gene in self.genes} | constants, name=self.name
        )

    def arcs(self) -> Iterator[Arc]:
        """By target and then by regulator, in the order of the genes."""
        for target in self.genes:
            written = self.rules[target].written_signs() if target in self.rules else {}
            effective = self.effective_regulators(target)
            signs = written | effective
            for gene in sorted(signs, key=self._places.__getitem__):
                yield Arc(gene, target, signs[gene], gene in written, gene in effective)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {gene: place for place, gene in enumerate(self.genes)}

    def place(self, gene: str) -> int:
        """The gene's position in `genes`, and so in every state."""
        return self._places[gene]

    def levels(self, state: str) -> dict[str, int]:
        """Each gene's level in a state."""
        return dict(zip(self.genes, map(int, state), strict=True))

    def state(self, levels: Mapping[str, int]) -> str:
        """The state in which the genes have these levels: one digit a gene."""
        return "".join([str(levels[gene]) for gene in self.genes])

    def rule_of(self, gene: str) -> Rule:
        """What decides the gene's next value, even if that is a clamp or having no rule."""
        if (value := self.fixed.get(gene)) is not None:
            return ThresholdRule({}, 1 - 2 * value)
        return self.rules.get(gene) or ThresholdRule({gene: 1})

    def effective_regulators(self, gene: str) -> dict[str, int]:
        """The free genes that `gene` really depends on: 1 activates, -1 inhibits, 0 does both."""
        fixed = self.fixed
        if self.check_gene(gene) in fixed:
            return {}
        return influences(gene, self.rules[gene], fixed) if gene in self.rules else {gene: 1}

    def update(self, logic: Logic[T], values: dict[str, T], block: Iterable[str]) -> None:
        """Update the genes of `block` together, in place."""
        following = {}
        for gene in block:
            if rule := self._rule_of.get(gene):
                check_cancelled()
                following[gene] = rule.evaluate(logic, values, values[gene])
        values.update(following)

    def check_gene(self, name: str) -> str:
        """Return the name, or refuse it and offer the nearest gene."""
        if name not in self._places:
            raise InputError(f"{name} is not a gene of {self.name}. {hint(str(name), self.genes)}")
        return name

    def check_values(self, values: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
        """Return the settings in gene order, or refuse an unknown gene or a value not 0 or 1."""
        for gene, value in values.items():
            self.check_gene(gene)
            if value not in (0, 1):
                raise InputError(f"{gene} can be 0 or 1, not {value!r}")
        return tuple(
            (gene, int(values[gene])) for gene in sorted(values, key=self._places.__getitem__)
        )


def _as_rule(gene: str, rule: Rule | str, genes: Mapping[str, object]) -> Rule:
    if isinstance(rule, LogicalRule | ThresholdRule):
        return rule
    try:
        return LogicalRule(str(rule), genes=genes)
    except InputError as error:
        raise InputError(f"in the rule for {gene}, {error}") from None

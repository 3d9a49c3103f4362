"""A network: genes in order, their rules, and the genes that are clamped."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, cast

from basinet.errors import InputError, TooLargeError, hint, listing
from basinet.model.intervention import ArcCut, Clamp, Intervention, levels_in
from basinet.model.rules.algebra import Logic
from basinet.model.rules.influence import holds_value, influences
from basinet.model.rules.levels import MOST_LEVEL, bit, bits_up_to, settled_bits
from basinet.model.rules.multi_valued import MultiValuedRule, level_influences
from basinet.model.rules.rule import BooleanRule, LogicalRule, ThresholdRule
from basinet.model.stored import Stored
from basinet.runtime.deadline import check_cancelled

MOST_GENES = 100_000

Rule = BooleanRule | MultiValuedRule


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
    """An immutable logical network.

    Genes keep the order of `rules`. Regulators with no rule follow, in order of first
    mention, and hold their level, as does a gene whose rule is None.

    >>> Network({"A": "B & !Drug", "B": ThresholdRule({"A": 1})}).genes
    ('A', 'B', 'Drug')

    A gene with more than two levels has a condition for each, and moves one level at a time toward
    the highest that holds. `max_levels` gives the highest level where no rule shows it.

    >>> Network({"p53": {1: "Dose", 2: "Dose>=2"}}, max_levels={"Dose": 2}).state_count
    9
    """

    genes: tuple[str, ...]
    _rules: tuple[tuple[str, Rule], ...]
    _max_levels: tuple[tuple[str, int], ...]
    _clamps: tuple[tuple[str, Clamp], ...]
    name: str = field(compare=False)
    notes: tuple[Note, ...] = field(compare=False)
    sources: tuple[Path, ...] = field(compare=False)
    origin: tuple[str, ...] = field(compare=False)  # the words of a command that read it again
    stored: Stored = field(compare=False)
    cuts: tuple[ArcCut, ...] = field(compare=False)  # those that the rules already have

    def __init__(
        self,
        rules: Mapping[str, Rule | str | Mapping[int, LogicalRule | str] | None],
        *,
        max_levels: Mapping[str, int] | None = None,
        fixed: Mapping[str, Clamp] | None = None,
        name: str = "network",
        notes: Iterable[Note] = (),
        sources: tuple[Path, ...] = (),
        origin: tuple[str, ...] = (),
        stored: Stored | None = None,
        cuts: tuple[ArcCut, ...] = (),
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
        vars(self).update(genes=genes, name=name, notes=tuple(notes), stored=stored or Stored())
        highest = self._highest_levels(parsed, max_levels or {})
        _refuse_ginsim_levels(genes[len(rules) :], highest)
        bounded = ((gene, _within(gene, rule, highest)) for gene, rule in parsed.items())
        vars(self).update(_rules=tuple(bounded), _max_levels=tuple(highest.items()), cuts=cuts)
        vars(self).update(sources=sources, origin=origin, _clamps=self.check_clamps(fixed or {}))

    def _highest_levels(
        self, rules: Mapping[str, Rule], given: Mapping[str, int]
    ) -> dict[str, int]:
        shown = {
            g: rule.max_level for g, rule in rules.items() if isinstance(rule, MultiValuedRule)
        }
        for gene, level in given.items():
            if level not in range(least := shown.get(self.check_gene(gene), 1), MOST_LEVEL + 1):
                raise InputError(
                    f"the highest level of {gene} can be {least} to {MOST_LEVEL}, not {level!r}"
                )
        highest = {**shown, **given}
        return {g: int(highest[g]) for g in sorted(highest, key=self.place) if highest[g] > 1}

    def __repr__(self) -> str:
        clamps = "".join(f", {Intervention([clamp])}" for clamp in self._clamps)
        return f"<Network {self.name}: {len(self.genes)} genes{clamps}>"

    @property
    def rules(self) -> Mapping[str, Rule]:
        """The rule of each gene that has one."""
        return MappingProxyType(self._rule_of)

    @cached_property
    def _rule_of(self) -> dict[str, Rule]:
        return dict(self._rules)

    @cached_property
    def max_levels(self) -> Mapping[str, int]:
        """The highest level of each gene that has more than two. A Boolean network has none."""
        return dict(self._max_levels)

    def max_level(self, gene: str) -> int:
        """The highest level of any gene."""
        return self.max_levels.get(gene, 1)

    @cached_property
    def clamps(self) -> Intervention:
        """The level or the range of each clamped gene."""
        return Intervention(self._clamps)

    @cached_property
    def fixed(self) -> Mapping[str, int]:
        """The level of each gene that is clamped to just one."""
        levels = Intervention((g, level) for g, level in self._clamps if isinstance(level, int))
        return cast(Mapping[str, int], levels)

    def possible_levels(self, gene: str) -> range:
        """The levels that the gene can have, given its clamp."""
        return levels_in(self.clamps.get(gene, (0, self.max_level(gene))))

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The genes that are not clamped to one level."""
        fixed = self.fixed
        return tuple(gene for gene in self.genes if gene not in fixed)

    def count_states(self, genes: Iterable[str]) -> int:
        """The number of ways to give these genes possible levels."""
        sizes = Counter(len(self.possible_levels(gene)) for gene in genes)
        return prod(size**count for size, count in sizes.items())

    @cached_property
    def state_count(self) -> int:
        """The number of possible states."""
        return self.count_states(self.free)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The genes that always hold their level, clamped or not."""
        return tuple(gene for gene in self.genes if self.holds_level(gene, self.rules.get(gene)))

    @cached_property
    def free_inputs(self) -> tuple[str, ...]:
        """The inputs that are not clamped to one level."""
        return tuple(gene for gene in self.inputs if gene not in self.fixed)

    def holds_level(self, gene: str, rule: Rule | None) -> bool:
        """Whether the gene would be an input with this rule."""
        if isinstance(rule, MultiValuedRule):
            return rule.holds_level(gene, self.max_level(gene))
        if isinstance(rule, LogicalRule) and self.max_levels:
            return gene in rule.regulators and level_influences([rule], {}) == {gene: 1}
        return rule is None or holds_value(gene, rule)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 hash of the genes, levels, rules and clamps, blind to a file's layout."""
        rules = [(gene, rule.content()) for gene, rule in self._rules]
        content = (self.genes, rules, self._clamps, *self._max_levels)
        return hashlib.sha256(repr(content).encode()).hexdigest()

    def fix(self, values: Mapping[str, Clamp] | None = None, /, **more: Clamp) -> Network:
        """A copy with genes clamped: `fix(CycD=0)`, or `fix({"NF-kB": 1})` for any name.

        A pair, as in `fix(Rb=(1, 2))`, keeps a gene within that range of levels.
        """
        return self.replace(fixed={**self.clamps, **(values or {}), **more})

    def released(self, genes: Iterable[str]) -> Network:
        """The network without its clamps on these genes, so that mutants can give them others."""
        if not (lifted := self.clamps.keys() & genes):
            return self
        return self.replace(fixed={g: one for g, one in self.clamps.items() if g not in lifted})

    def replace(self, **changes: Any) -> Network:
        """A copy with the same rules, and some of the constructor's keywords changed."""
        return self.rewired({}, **changes)

    def rewired(self, rules: Mapping[str, Rule], /, **changes: Any) -> Network:
        """Like `replace`, with other rules for some genes."""
        names = ("max_levels", "name", "notes", "sources", "origin", "stored", "cuts")
        kept: dict[str, Any] = {key: getattr(self, key) for key in names}
        kept["fixed"] = self.clamps
        return Network({**dict.fromkeys(self.genes), **self.rules, **rules}, **kept | changes)

    def renamed(self, names: Mapping[str, str]) -> Network:
        """A copy in which every gene has its new name."""
        rules = {names[gene]: rule.renamed(names) for gene, rule in self._rules}
        return Network(
            {names[gene]: rules.get(names[gene]) for gene in self.genes},
            max_levels={names[gene]: level for gene, level in self._max_levels},
            fixed={names[gene]: clamp for gene, clamp in self._clamps},
            name=self.name,
        )

    def with_clamps_as_rules(self) -> Network:
        """A copy with no clamp, but the same attractors."""
        rules: dict[str, Any] = {gene: self.rules.get(gene) for gene in self.genes}
        for gene, clamp in self._clamps:
            levels = levels_in(clamp)
            targets = {level: self.target_reaches(gene, level) for level in levels[1:]}
            rules[gene] = targets | ({levels[0]: "1"} if levels[0] else {})
        return Network(rules, max_levels=self.max_levels, name=self.name, stored=self.stored)

    def target_reaches(self, gene: str, level: int) -> LogicalRule:
        """The condition that a multi-valued gene's target is this level or above, clamps aside."""
        rule = self.rules.get(gene)
        if isinstance(rule, MultiValuedRule):
            return rule.reaches(level)
        return LogicalRule.from_steps([bit(gene, level)])

    def bits(self, gene: str) -> tuple[str, ...]:
        """The gene's bits, from level 1 up. See `rules.levels`."""
        return bits_up_to(gene, self.max_level(gene))

    def as_bits(self, clamps: Mapping[str, Clamp]) -> dict[str, int]:
        """The bits that these levels or ranges settle, with their values."""
        if not self.max_levels:
            return {gene: one for gene, one in clamps.items() if not isinstance(one, tuple)}
        settled: dict[str, int] = {}
        for gene, clamp in clamps.items():
            settled |= settled_bits(gene, self.max_level(gene), levels_in(clamp))
        return settled

    @cached_property
    def fixed_bits(self) -> Mapping[str, int]:
        """The bits that the clamps settle."""
        return self.as_bits(self.clamps)

    def bit_rules(self, gene: str) -> Mapping[str, BooleanRule]:
        """The rule for the next value of each bit of the gene that can change."""
        return self._bit_rules.get(gene, {})

    @cached_property
    def _bit_rules(self) -> dict[str, dict[str, BooleanRule]]:
        return {gene: self.rules_of_bits(gene, rule) for gene, rule in self._rules}

    def rules_of_bits(self, gene: str, rule: Rule) -> dict[str, BooleanRule]:
        """What `bit_rules` would be if the gene had this rule."""
        if not isinstance(rule, MultiValuedRule):
            return {gene: rule}
        rules = rule.bit_rules(gene, self.max_level(gene)).items()
        return {name: one for name, one in rules if name not in self.fixed_bits}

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

    def rule_of(self, gene: str) -> BooleanRule:
        """What decides a Boolean gene's next value, even if that is a clamp or having no rule."""
        if (value := self.fixed.get(gene)) is not None:
            return ThresholdRule({}, 1 - 2 * value)
        return self.bit_rules(gene).get(gene) or ThresholdRule({gene: 1})

    def effective_regulators(self, gene: str) -> dict[str, int]:
        """The free genes that `gene` really depends on: 1 activates, -1 inhibits, 0 does both.

        A multi-valued gene is among its own only if its target depends on its level.
        """
        if self.check_gene(gene) in self.fixed:
            return {}
        if (rule := self.rules.get(gene)) is None:
            return {gene: 1}
        if isinstance(rule, MultiValuedRule):
            moves = cast(Iterable[LogicalRule], self.bit_rules(gene).values())
            signs = level_influences(moves, self.fixed_bits)
            signs.pop(gene, None)
            targets = map(rule.reaches, self.possible_levels(gene)[1:])
            if gene in rule.regulators and gene in (
                own := level_influences(targets, self.fixed_bits)
            ):
                signs[gene] = own[gene]
            return signs
        if isinstance(rule, LogicalRule) and self.max_levels:
            return level_influences([rule], self.fixed_bits)
        return influences(gene, rule, self.fixed)

    def update[T](self, logic: Logic[T], values: dict[str, T], block: Iterable[str]) -> None:
        """Update the genes of `block` together, in place. `values` are those of all bits."""
        following = {}
        for gene in block:
            for name, rule in self._bit_rules.get(gene, {}).items():
                check_cancelled()
                following[name] = rule.evaluate(logic, values, values[name])
        values.update(following)

    def require_boolean(self, analysis: str) -> None:
        """Refuse a multi-valued network, for an analysis that cannot take one."""
        if self.max_levels:
            raise InputError(
                f"{analysis} is for Boolean models, and {self.name} is multi-valued: "
                f"{listing(self.max_levels, 4)} can go above level 1.{self._bitwise_hint()}"
            )

    def _bitwise_hint(self) -> str:
        joined = any("--bitwise" in note.text for note in self.notes)
        return " Give --bitwise to read the file's bits as genes." if joined else ""

    def require_rules(self) -> None:
        """Refuse a model whose stored rates let a free gene move both ways at once."""
        two_way = self.stored.rates.two_way if self.stored.rates else ()
        if free := [gene for gene in two_way if gene not in self.fixed]:
            raise InputError(
                f"in {self.name}, {listing(free)} can both rise and fall in the same conditions, "
                "which no logical rule describes. Make rate_up or rate_down 0 wherever the other "
                f"is positive, or clamp it, as by --fix {free[0]}=0"
            )

    def check_gene(self, name: str) -> str:
        """Return the name, or refuse it and offer the nearest gene."""
        if name not in self._places:
            advice = hint(str(name), self.genes)
            if str(name).rpartition("_b")[0] in self.genes:
                advice += self._bitwise_hint()
            raise InputError(f"{name} is not a gene of {self.name}. {advice}")
        return name

    def check_values(self, values: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
        """Return the levels in gene order, or refuse an unknown gene or a level that it lacks."""
        checked = {gene: self._check_level(gene, level) for gene, level in values.items()}
        return tuple((gene, checked[gene]) for gene in sorted(checked, key=self.place))

    def check_clamps(self, clamps: Mapping[str, Clamp]) -> tuple[tuple[str, Clamp], ...]:
        """Like `check_values`, but for ranges too. One that allows every level is left out."""
        checked: dict[str, Clamp] = {}
        for gene, clamp in clamps.items():
            ends = clamp if isinstance(clamp, tuple | list) and len(clamp) == 2 else (clamp, clamp)
            low, high = (self._check_level(gene, level) for level in ends)
            if low > high:
                raise InputError(f"the range {low}..{high} of {gene} runs backwards")
            if high - low < self.max_level(gene):
                checked[gene] = low if low == high else (low, high)
        return tuple((gene, checked[gene]) for gene in sorted(checked, key=self.place))

    def _check_level(self, gene: str, level: Any) -> int:
        if level not in range((most := self.max_level(self.check_gene(gene))) + 1):
            raise InputError(f"{gene} can be 0 {'or' if most == 1 else 'to'} {most}, not {level!r}")
        return int(level)


def _as_rule(gene: str, rule: Any, genes: Mapping[str, object]) -> Rule:
    if isinstance(rule, Rule):
        return rule
    try:
        if isinstance(rule, Mapping):
            return MultiValuedRule(rule, genes=genes)
        return LogicalRule(str(rule), genes=genes)
    except InputError as error:
        raise InputError(f"in the rule for {gene}, {error}") from None


def _refuse_ginsim_levels(unruled: Iterable[str], highest: Mapping[str, int]) -> None:
    """GINsim's `A:2` is a legal name, and would otherwise become an input."""
    for name in unruled:
        gene, _, level = name.rpartition(":")
        if gene in highest and level.isdecimal():
            raise InputError(f"{name} is no gene. Write {gene}>={level}, or {gene}=={level}")


def _within(gene: str, rule: Rule, max_levels: Mapping[str, int]) -> Rule:
    """The rule of the kind that its gene's levels call for, checked against its regulators'."""
    if isinstance(rule, ThresholdRule):
        if graded := [name for name in (gene, *rule.regulators) if name in max_levels]:
            raise InputError(f"the weights for {gene} need Boolean genes, and {graded[0]} is not")
        return rule
    if gene in max_levels and isinstance(rule, LogicalRule):
        rule = MultiValuedRule({1: rule})
    elif gene not in max_levels and isinstance(rule, MultiValuedRule):
        rule = rule.reaches(1)
    try:
        return rule.within(max_levels)
    except InputError as error:
        raise InputError(f"in the rule for {gene}, {error}") from None

"""Shared terms and tables of possible states, against one step and one state at a time."""

import pickle
import random
from itertools import product

import pytest

from basinet import LogicalRule
from basinet.model.rules import rule as rule_module
from basinet.model.rules import state_table
from basinet.model.rules.algebra import Bits, Circuit, truth_columns
from basinet.model.rules.levels import gene_of, level_of
from basinet.model.rules.multi_valued import level_influences
from basinet.model.rules.satisfying_state import can_hold

LEAVES = ["a", "a>=2", "a==3", "b<2", "b", "c", "d", "0", "1"]


def random_text(generator, depth=3):
    if not depth or generator.random() < 0.15:
        return generator.choice(LEAVES)
    parts = [random_text(generator, depth - 1) for _ in range(generator.randint(2, 3))]
    form = generator.choice(["&", "|", "&", "|", "^", "!", "maj"])
    if form == "!":
        return f"!{parts[0]}"
    return f"maj({', '.join(parts)})" if form == "maj" else f"({form.join(parts)})"


def outcomes(rule):
    circuit, count = Circuit(len(rule.bits)), len(rule.bits)
    root = rule.evaluate(circuit, dict(zip(rule.bits, circuit.variables, strict=True)), 0)
    columns = dict(zip(rule.bits, truth_columns(count), strict=True))
    return rule.evaluate(Bits(1 << count), columns, 0), rule.bit_signs(), root < 2


def test_shared_terms_and_copied_steps_give_the_same_values(monkeypatch):
    rules = [LogicalRule(random_text(random.Random(seed))) for seed in range(200)]
    expected = list(map(outcomes, rules))
    assert list(map(outcomes, pickle.loads(pickle.dumps(rules)))) == expected
    monkeypatch.setattr(rule_module, "_MOST_UNSHARED", 0)
    assert list(map(outcomes, rules)) == expected


@pytest.mark.parametrize(("at_once", "most"), [(1 << 15, 1 << 20), (4, 1 << 20), (4, 0)])
def test_signs_are_those_of_single_rises(monkeypatch, at_once, most):
    monkeypatch.setattr(state_table, "_STATES_AT_ONCE", at_once)
    monkeypatch.setattr(state_table, "_MOST_STATES", most)
    for seed in range(40):
        rule, values = LogicalRule(random_text(random.Random(seed))), {}
        for state in product(range(5), range(3), range(2), range(2)):
            levels = dict(zip("abcd", state, strict=True))
            bits = {name: int(levels[gene_of(name)] >= level_of(name)) for name in rule.bits}
            values[state] = rule.evaluate(Bits(), bits, 0)
        signs = {}
        for at, gene in enumerate("abcd"):
            risen = {one: (*one[:at], one[at] + 1, *one[at + 1 :]) for one in values}
            if changes := {values.get(risen[one], now) - now for one, now in values.items()} - {0}:
                signs[gene] = sum(changes)
        assert level_influences([rule], {}) == signs
        assert can_hold(rule.steps) == any(values.values())

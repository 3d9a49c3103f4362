"""The text of a `thresholds` result."""

from basinet.errors import listing
from basinet.model.rules.rule import ThresholdRule
from basinet.views.text.finding_and_tables import Page, Table, short_table
from basinet.views.text.words import count, genes_with, only_if, subject
from basinet.wiring.thresholds.thresholds import Thresholds
from basinet.wiring.thresholds.weight_fitting import Witness

_MOST_RULES, _MOST_WITNESSES = 40, 5


def describe(result: Thresholds) -> Page:
    """The weights that were found, and why the other rules have none."""
    found = result.rules.items()
    fitted = {gene: rule for gene, rule in found if isinstance(rule, ThresholdRule)}
    witnesses = {gene: witness for gene, witness in found if isinstance(witness, Witness)}
    unknown = [gene for gene, rule in found if rule is None]
    finding = (
        f"Weights can replace {len(fitted):,} of the {count(len(found), 'rule')} of "
        f"{subject(result.network)} ({result.certainty})."
    )
    if witnesses:
        finding += f" No weights make the rule for {listing(witnesses)}."
    if unknown:
        finding = f"Partial: time or the solver's limit left {listing(unknown)} open. {finding}"
    rules = short_table(
        "The smallest weights",
        ("Gene", "is on when"),
        "<<",
        ((gene, rule.inequality) for gene, rule in fitted.items()),
        len(fitted),
        most=_MOST_RULES,
    )
    shown = list(witnesses.items())[:_MOST_WITNESSES]
    more = only_if(len(witnesses) > len(shown), f"--json has all {len(witnesses):,} witnesses.")
    return Page(finding, [rules, *(_witness(*pair) for pair in shown), more])


def _witness(gene: str, witness: Witness) -> Table:
    rows = [
        (genes_with(witness.regulators, state, "1", most=len(state)), outcome)
        for outcome, states in (("on", witness.on), ("off", witness.off))
        for state in states
    ]
    note = (
        "Each regulator appears as often in the 'on' rows as in the 'off' rows. Any weights thus "
        "add up to the same in both, and no threshold can lie between them."
    )
    return Table(f"Why no weights make {gene}", ("Regulators on", gene), "<<", rows, note)

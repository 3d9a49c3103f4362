"""How networks that were drawn from data read, for `infer` and `suggest`."""

from basinet.errors import listing
from basinet.inference.result import Inference
from basinet.inference.runnable.drawn import DrawnNetworks
from basinet.inference.runnable.held_out import HeldOut
from basinet.views.text.finding_and_tables import Page, Table, short_table
from basinet.views.text.words import count, only_if

_MOST_RULES = 25
_LIKELY = 0.9


def with_networks(page: Page, result: Inference) -> Page:
    """The page of an inference, led by what any networks that it drew are worth."""
    if (drawn := result.drawn) is None:
        return page
    parts = [_assumptions(drawn), _predictions(drawn.held_out), _rules(drawn)]
    finding = f"{worth(drawn)} {_structure(drawn)}{_left_out(result, drawn)}"
    return Page(finding, [*parts, page.finding, *page.parts])


def worth(drawn: DrawnNetworks) -> str:
    """Whether the networks predict what they were not shown."""
    drew, test = f"Drew {count(drawn.size, 'network')} (sampled).", drawn.held_out
    if test is None:
        return f"{drew} The data have no transition to hold out, so their predictions are untested."
    figures = (
        f"On {count(test.transitions, 'held-out transition')}, they get {test.networks.right:.0%} "
        f'of bits right, where "nothing changes" gets {test.nothing_changes.right:.0%} and chance '
        f"{test.chance.right:.0%}."
    )
    if not test.better:
        return (
            f"{drew} They are not shown to predict better than a guess that uses no regulator "
            f"(p = {test.p_value:.2g}), so take nothing that they say as a finding. {figures}"
        )
    text = f"{drew} They predict better than guesses that use no regulator (p = {test.p_value:.2g})"
    rivals = test.nothing_changes, test.own_past, test.chance, test.clock
    if test.networks.right < max(one.right for one in rivals) + 0.01:
        text += ", but only in how likely each change is"
    return f"{text}. {figures}"


def _structure(drawn: DrawnNetworks) -> str:
    common, genes = sum(arc.share > 0.5 for arc in drawn.arcs), len(drawn.rules)
    text = f"Most of them share {count(common, 'arc')}" if common else "No arc is in most of them"
    if not (left := drawn.unexplained):
        return f"{text}."
    if len(left) == genes:
        return f"{text}: these data give no gene a regulator."
    return (
        f"{text}. No regulator was found for {len(left):,} of {genes:,} genes: {listing(left, 4)}."
    )


def _left_out(result: Inference, drawn: DrawnNetworks) -> str:
    """An edge of the graded method must also beat decoys and fit the bits. A real one may not."""
    if result.method != "graded" or drawn.by_bits_alone or not drawn.predicts:
        return ""
    usual = {arc[:2] for arc in drawn.arcs if arc.share > 0.5}
    lacking = [
        f"{one.regulator} to {one.target}"
        for one in result.connections
        if max(one.activate or 0, one.inhibit or 0) >= _LIKELY
        and one.regulator != one.target
        and one[:2] not in usual
    ]
    return only_if(
        lacking,
        f" Most of them lack {count(len(lacking), 'edge')} that the levels make likely "
        f"({listing(lacking, 3)}), so they may miss a mutant's effect along those.",
    )


def _assumptions(drawn: DrawnNetworks) -> str:
    text = f"The rules are fitted to bits, of which {drawn.noise:.0%} are taken to be wrong."
    if drawn.by_bits_alone:
        text += " The bits chose the regulators too, which predicted better than the levels did."
    if drawn.held_out and drawn.networks.schedule == "async":
        text += (
            f" Between two samples a gene follows its rule about {drawn.rate:.0%} of the time, "
            "so the networks are for asynchronous updating."
        )
    if drawn.unexplained:
        text += " A gene with no regulator holds its level or is constant, and no mutant moves it."
    return text


def _predictions(test: HeldOut | None) -> Table | str:
    if test is None:
        return ""
    named = {
        "The networks": test.networks,
        "Nothing changes": test.nothing_changes,
        "Each gene's own past": test.own_past,
        "A wave in time": test.clock,
        "Chance": test.chance,
    }
    rows = [
        (name, f"{right:.0%}", "-" if changes is None else f"{changes:.0%}", f"{brier:.3f}")
        for name, (right, changes, brier) in named.items()
    ]
    note = (
        f"{'Whole courses' if test.whole_courses else 'Stretches of each course'} were hidden from "
        "the cut-offs, the choice of regulators and the rules. The test is on the Brier score, the "
        "squared error of the probabilities: lower is better. A gene may predict another without "
        "regulating it."
    )
    header = ("Predictor", "Bits right", "Changes foreseen", "Brier score")
    return Table("The next sample, held out", header, "<>>>", rows, note)


def _rules(drawn: DrawnNetworks) -> Table:
    regulated = [one for one in drawn.rules if one.regulated > 0.5]
    rows = ((gene, rule, f"{share:.0%}", f"{some:.0%}") for gene, rule, share, some in regulated)
    header = ("Gene", "Commonest rule", "Networks with it", "With any regulator")
    note = "A rule that few networks have is one guess among many."
    return short_table("Rules", header, "<<>>", rows, len(regulated), most=_MOST_RULES, note=note)

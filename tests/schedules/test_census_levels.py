"""What the findings of a census mean when genes have several levels."""

import pytest

import basinet
from basinet import Network

# X goes between 1 and 2, Y follows it, and Z stays at 2.
HIGH_OSCILLATOR = Network({"X": {1: "1", 2: "!Y"}, "Y": "X>=2", "Z": {2: "X"}})


def test_a_gene_that_climbs_by_itself_is_no_input():
    network = Network({"X": {2: "X"}, "Y": "X>=2"})
    assert network.effective_regulators("X") == {"X": 1}
    result = basinet.census(network)
    assert result.totals == (3, 2, 2)
    assert [(one.states, one.basin.max) for one in result.attractors] == [
        (("00",), 2),
        (("21",), 4),
    ]


def test_the_text_gives_levels():
    text = " ".join(str(basinet.census(HIGH_OSCILLATOR)).split())
    assert "out of 18 states" in text
    assert "X=1..2, Z=2" in text
    assert "none Z=2 none" in text


def test_a_marker_switches_on_only_by_leaving_level_0():
    (cycle,) = basinet.census(HIGH_OSCILLATOR, markers="X").survival
    assert (cycle.has_order, cycle.same_order.schedules) == (False, 0)
    with pytest.raises(basinet.InputError, match="can never switch on"):
        basinet.census(HIGH_OSCILLATOR.fix(X=(1, 2)), markers="X")


def test_levels_count_toward_the_limit_of_an_exact_census():
    chain = {f"g{at}": {3: f"g{at - 1}>=3"} for at in range(1, 12)}
    network = Network({"g0": {3: "!g1"}, **chain})
    result = basinet.census(network, samples=3, markers="g0,g11")
    assert result.survival[0].oscillating[:2] == ("g0", "g1")
    with pytest.raises(basinet.TooLargeError, match=r"12 free genes.*which makes 36"):
        basinet.census(network, exact=True)


@pytest.mark.slow
def test_orders_agree_with_the_census_of_the_multilevel_cell_cycle():
    network = basinet.load("mammalian-multilevel").fix(CycD=1)
    result = basinet.census(network)
    assert (result.certainty, result.state_count) == ("exact", 2304)
    assert "single flips: p27 to 0, Rb to 0, CycA on, Cdc20 on" in " ".join(str(result).split())
    for found in result.limit_cycles[::499]:
        cycles = basinet.orders(network, schedule=found.example_schedule).cycles
        assert {c.states: c.schedules for c in cycles}[found.states] == found.counts.schedules

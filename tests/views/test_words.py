import pytest
from hypothesis import given

import basinet
from basinet.model.update_scheme import Schedule, read_schedule
from basinet.views.text.words import brief, percent

from strategies import networks


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (0, "0%"),
        (1, "1e-10%"),
        (10**7, "0.001%"),
        (10**11, "10.0%"),
        (10**12 - 1, ">99.9%"),
        (10**12, "100%"),
    ],
)
def test_a_share_is_never_rounded_to_all_or_nothing(part, expected):
    assert percent(part, 10**12) == expected


def test_a_brief_schedule_reads_back(mammalian):
    schedule = Schedule((("Rb", "p27"), ("CycD", "E2F", "CycE", "CycA"), mammalian.genes[6:]))
    assert brief(schedule) == "(Rb,p27)(*)(Cdc20,Cdh1,UbcH10,CycB)"
    assert read_schedule(mammalian, brief(schedule)) == schedule


@given(networks(5, 3, 1, 0))
def test_every_result_can_be_shown_and_tabulated(pair):
    network = pair[0]
    results = [
        basinet.census(network, markers=network.free[:2]),
        basinet.orders(network),
        basinet.attractors(network),
        basinet.simulate(network, start={}, schedule="sequential", substeps=True),
    ]
    for result in results:
        assert "(exact)" in str(result).splitlines()[0]
        assert "(exact)" in result._repr_html_()
        assert len({len(row) for row in result.table_rows()}) == 1


def test_columns_stay_aligned_when_a_letter_must_be_escaped():
    rule = basinet.ThresholdRule({"A": 1}, 0)
    page = basinet.info(basinet.Network({"A": rule, "NF-\u03baB": rule})).page()
    plain, escaped = page.to_text("cp1252").splitlines()[-2:]
    assert escaped.startswith("NF-\\u03baB")
    assert plain.index(" A") == escaped.index(" A")

"""The figures of Ruz et al. 2014, and censuses from an independent brute force."""

import json

import pytest

import basinet

from support import reference


@pytest.fixture(scope="module")
def whole(mammalian):
    return basinet.census(mammalian)


@pytest.mark.parametrize(
    ("fix", "totals", "cycles"),
    [
        ("", (102_247_563, 466_712, 144_837), 1816),
        ("CycD=0", (7_087_261, 158_713, 130_297), 1214),
        ("CycD=1", (7_087_261, 25_302, 18_692), 602),
        ("CycD=1,Rb=0,p27=0", (47_293, 1970, 1696), 602),
    ],
)
@pytest.mark.parametrize("model", ["mammalian", "mammalian-threshold"])
def test_totals(model, fix, totals, cycles):
    result = basinet.census(basinet.load(model), fix=fix)
    assert (result.totals, len(result.limit_cycles)) == (totals, cycles)


def test_table_2(mammalian):
    result = basinet.census(mammalian.fix(CycD=1, Rb=0, p27=0))
    dynamics = {length: row.counts.dynamics for length, row in result.by_cycle_length.items()}
    assert dynamics == {2: 16, 3: 298, 4: 812, 5: 432, 6: 132, 7: 6}
    assert result.attractors == result.limit_cycles


def test_tables_3_and_4(mammalian):
    result = basinet.census(mammalian.fix(CycD=0))
    by_count, by_length = result.by_cycle_count.values(), result.by_cycle_length.values()
    assert [row.counts.dynamics for row in by_count] == [110_415, 19_719, 163]
    assert [row.lengths[:1] + row.lengths[-1:] for row in by_count] == [(), (2, 8), (2, 6)]
    assert [row.counts.dynamics for row in by_length] == [6587, 3383, 6148, 2892, 919, 21, 63]
    means = [round(row.mean_basin.dynamics, 2) for row in by_length]
    assert means == [140.53, 321.69, 273.35, 298.11, 324.99, 363.33, 372.92]
    assert result.by_cycle_length[2].mean_basin == pytest.approx((144.56, 137.34, 140.53), abs=5e-3)
    without = result.by_cycle_count[0].counts
    assert round(1 - without.schedules / result.totals.schedules, 3) == 0.096


def test_survival_and_figure_6(whole):
    (cycle,) = whole.survival
    assert cycle.identical[:2] == (1076, 213)
    assert cycle.same_genes == whole.totals
    assert cycle.same_order is None
    assert [v.cycle.counts[:2] for v in cycle.variants] == [(1536, 251), (1536, 207), (535, 103)]
    assert set(cycle.common_states) == {"1011000100", "1000100011", "1000101011"}
    assert [max(variant.distances) for variant in cycle.variants] == [1, 1, 2]
    new_flips = {flip for v in cycle.variants for flip in v.single_flips} - set(cycle.single_flips)
    assert new_flips == {("UbcH10", 0), ("Cdh1", 0), ("Cdc20", 0)}


def test_the_alliance_and_the_fixed_point(whole):
    assert whole.to_dict()["frozen"][1] == {"inputs": {"CycD": 1}, "genes": {"Rb": 0, "p27": 0}}
    assert (whole.attractors[0].states, whole.attractors[0].counts) == (
        ("0100010100",),
        whole.totals,
    )


def test_markers_are_read_in_order(mammalian):
    forward = basinet.census(mammalian, markers="CycE,CycA,CycB").survival[0].same_order
    turned = basinet.census(mammalian, markers=["CycB", "CycE", "CycA"]).survival[0].same_order
    backward = basinet.census(mammalian, markers="CycB,CycA,CycE").survival[0].same_order
    assert forward == turned
    assert backward.schedules < forward.schedules


@pytest.mark.parametrize(
    ("model", "totals", "cycles"),
    [
        ("budding-yeast", (1_622_632_573, 601_126, 565_648), 0),
        ("fission-yeast", (102_247_563, 99_400, 97_671), 309),
        ("arabidopsis", (28_091_567_595, 81_744, 21_672), 7),
    ],
)
def test_other_bundled_models(model, totals, cycles):
    result = basinet.census(basinet.load(model))
    assert (result.totals, len(result.limit_cycles)) == (totals, cycles)


@pytest.mark.filterwarnings("ignore::basinet.ModelWarning")
@pytest.mark.parametrize(
    "name", ["mammalian", "budding-yeast", "fission-yeast", "arabidopsis", "063", "180", "198"]
)
@pytest.mark.slow
def test_reference_censuses(name):
    model = reference(f"data/collection/{name}.bnet") if name.isdigit() else name
    answer = reference(f"answers/census-{'collection-' * name.isdigit()}{name}.json")
    network = basinet.load(model, bitwise=name.isdigit())  # as the brute force read it
    expected, found = json.loads(answer.read_text()), basinet.census(network).to_dict()
    for table in ("by_cycle_count", "by_cycle_length"):
        found[table] = {
            key: {u: row[u] for u in found["totals"]} for key, row in found[table].items()
        }
    assert {key: found[key] for key in expected} == expected

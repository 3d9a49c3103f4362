"""Which mutants a screen tries, and how it ranks and shows them."""

import pytest

import basinet
from basinet import Network
from basinet.mutants import pipeline, proofs
from basinet.mutants.score import Score
from basinet.runtime.deadline import OutOfTimeError, work_scaled

from support import titled

PATHWAYS = Network({"Left": "1", "Right": "1", "Growth": "Left | Right", "Tumour": "Growth"})
SWITCH = Network({"A": "!B & Signal", "B": "!A & Signal", "Signal": "Signal"})


@pytest.mark.parametrize("start", [None, "Left=1"])
@pytest.mark.parametrize("schedule", ["parallel", "async"])
def test_a_pair_leads_by_its_excess_and_not_by_clamping_the_read_out(schedule, start):
    asked = {"phenotype": "T:Tumour=1", "schedule": schedule, "start": start}
    found = basinet.screen(PATHWAYS, double=True, **asked)
    assert found.pair_ranking == ["Left=0,Right=0"]
    assert found.mutant(Left=0, Right=0).effect.excess == {"T": -1}
    assert found.mutant(Growth=0).effect[:2] == ({}, ("T",))
    assert titled(found, "force or abolish").rows == [
        ("T", "never", "3", "(Left=0,Right=0), Growth=0*, Tumour=0*")
    ]


def test_the_finding_and_the_figure_count_the_same_mutants():
    gate = Network({"Memory": "Memory | Pulse", "Pulse": "0"})
    found = basinet.screen(gate, phenotype="P:Memory", genes="Pulse")
    assert [bool(mutant.lost or mutant.gained) for mutant in found.with_effect] == [True, False]
    counted = "2 of 2 mutants"
    assert counted in found.page().finding
    figure = found.plot()
    texts = [text.get_text() for part in (figure, *figure.axes) for text in part.texts]
    assert any(counted in text for text in texts)


def test_a_mutant_overrides_fix(mammalian):
    for schedule in ("parallel", "async"):
        (mutant,) = basinet.screen(mammalian, fix="Rb=0", genes="Rb", schedule=schedule).mutants
        expected = basinet.attractors(mammalian, fix="Rb=1", schedule=schedule).attractors
        assert (mutant.fix, mutant.attractors) == ({"Rb": 1}, expected)


def test_each_arc_is_cut_at_the_levels_that_change_something(write):
    found = basinet.screen(SWITCH, arcs=True, fix="Signal=1", genes="Signal")
    assert [m["cut"] for m in found.to_dict()["mutants"]] == [{"Signal:A": 0}, {"Signal:B": 0}]
    assert len(basinet.screen(SWITCH, arcs=True, cut="A:B=0").mutants) == 6
    listed = basinet.screen(SWITCH, mutants=write("m.txt", "A:B=1\nSignal=1; B:A=0\n"))
    assert [mutant.name for mutant in listed.mutants] == ["A:B=1", "Signal=1,B:A=0"]


def test_a_score_reads_names_that_have_signs_of_their_own():
    network = Network(dict.fromkeys(["NF", "kB", "NF-kB", "Ca2+"]))
    assert Score(network, "NF-kB-Ca2+").weights == {"NF-kB": 1, "Ca2+": -1}
    assert Score(network, '-NF - kB + 0.5*"Ca2+"').weights == {"NF": -1, "kB": -1, "Ca2+": 0.5}


def test_without_a_start_a_score_has_its_range_and_only_basins_give_a_mean():
    def score(schedule):
        found = basinet.screen(SWITCH, score="s:A + B", genes="A", schedule=schedule)
        return found.wild_type.scores["s"]

    assert (score("parallel"), score("async")) == ((0.5, 0, 1), (None, 0, 1))


def test_fates_shift_genes_where_there_is_no_phenotype_but_not_by_chance():
    network = Network({**SWITCH.rules, "Idle": "0"})
    found = basinet.screen(network, schedule="async", start="Signal=1", double=True)
    assert found.mutant(A=0).effect.shifts == {"B": pytest.approx(0.5, abs=0.02)}
    assert not found.mutant(Idle=1).effect.shifts
    assert not found.mutant(A=0, Idle=1).effect.excess
    assert [case.inputs for case in found.wild_type.by_inputs] == [{"Signal": 1}]
    assert "Genes whose chance" in str(found)


def test_a_start_with_many_open_inputs_has_fates_alone():
    network = Network({"Out": " | ".join(f"in{at}" for at in range(30))})
    found = basinet.screen(network, schedule="async", start="*", genes="Out", phenotype="P:Out")
    assert (found.certainty, found.wild_type.attractors) == ("sampled", ())
    assert found.to_frame()["fate_P"].tolist() == [1, 0, 1]
    assert "Attractors are not listed" in str(found)


def test_hard_asynchronous_mutants_wait_and_are_marked_if_work_runs_out(monkeypatch, mammalian):
    expected = basinet.screen(mammalian, schedule="async")
    monkeypatch.setattr(pipeline, "FIRST_WORK", 0)
    assert basinet.screen(mammalian, schedule="async").mutants == expected.mutants
    monkeypatch.setattr(pipeline, "SECOND_WORK", 0)
    monkeypatch.setattr(
        pipeline, "work_limit", {pipeline.MOST_WORK: 9, pipeline.WORK_IF_HARD: 0}.get
    )
    cut = basinet.screen(mammalian, schedule="async", phenotype="P:Rb")
    assert (cut.certainty, cut.mutants[-1].lost) == ("partial", None)
    assert "that is not known" in cut.page().finding


def test_what_a_timeout_leaves_open_is_marked_as_that(monkeypatch, mammalian):
    def out_of_time(*_):
        raise OutOfTimeError

    monkeypatch.setattr(proofs, "decide_all", out_of_time)
    found = basinet.screen(mammalian, schedules="all", genes="Rb", phenotype="P:CycB")
    assert found.certainty == "partial"
    assert found.mutant(Rb=0).robustness["reaches_P"].survives is None
    assert "Undecided" in found.page().finding
    monkeypatch.setattr(pipeline, "FIRST_WORK", 0)
    monkeypatch.setattr(pipeline, "in_order", out_of_time)
    found = basinet.screen(mammalian, schedule="async", genes="Rb")
    assert [one.cut_by for one in (found.wild_type, *found.mutants)] == [None, "time", "time"]


@pytest.mark.parametrize("start", [None, "*"])
def test_a_screen_with_a_share_of_the_work_says_what_it_left_out(start, monkeypatch, mammalian):
    monkeypatch.setattr(pipeline, "MOST_WORK", 0.02)
    asked = {"schedule": "async", "start": start, "runs": start and 50}
    whole = basinet.screen(mammalian, **asked)
    with work_scaled(0.5):
        cut, again = (basinet.screen(mammalian, jobs=jobs, **asked) for jobs in (1, 2))
    assert (whole.unsolved, cut.certainty, cut.mutants) == ((), "partial", again.mutants)
    assert 0 < len(cut.mutants) == len(whole.mutants) - len(cut.unsolved) < len(whole.mutants)
    assert f"left {len(cut.unsolved)} more mutants unsolved" in cut.page().finding

import json
import shlex
import shutil

import pytest

import basinet
from basinet.cli.main import main
from basinet.reporting import model_parts, series_parts
from basinet.views.figures import census as census_figures
from basinet.views.text.report import foreign_options

from support import CASES


def ring(genes, inputs=0):
    rules = {f"g{at}": f"g{(at + 1) % genes} & g{(at + 2) % genes}" for at in range(genes)}
    return basinet.Network(rules | {f"in{at}": None for at in range(inputs)})


@pytest.mark.slow
def test_the_findings_of_mammalian_and_how_they_are_reconciled(mammalian):
    found = basinet.report(mammalian, phenotype="arrest:Rb=1")
    assert (found.certainty, found.left_out, found.failed) == ("sampled", {}, {})
    assert list(found.parts)[:4] == ["check", "fates", "mutants", "control"]
    quiescence, cycling = found.page().parts[0].rows
    assert quiescence[1] == "arrest: always Rb=1 with CycD=0"
    assert (cycling[2:5], cycling[-1]) == (["holds"] * 3, "CycD:Rb")
    for words in (
        "Safe unless genes keep a strict order: row 1.",
        "the oscillation also exists when genes update one at a time",
        "That some cycles die out does not undo the oscillation that lasts.",
        "needs 5 edges, for the effect of CycA on E2F, Cdc20 on CycA",
        "Yet the first table needs CycD:Rb",
    ):
        assert words in str(found)


@pytest.mark.slow
def test_a_large_multi_valued_model_gets_every_question_answered():
    rules = dict(ring(3).rules) | {f"g{at}": f"g{at - 1}" for at in range(3, 45)}
    rules["Out"] = {1: "g44", 2: "g44 & g1 & in0"}
    found = basinet.report(basinet.Network(rules | {f"in{at}": None for at in range(9)}))
    assert found.parts["attractors"].network.fixed == {f"in{at}": 0 for at in range(9)}
    assert not found.parts["check"].network.fixed
    assert (set(found.left_out), found.failed) == ({"orders"}, {})
    assert {"check", "fates", "mutants", "control", "async", "census"} <= set(found.parts)
    assert found.parts["ensemble"].arcs == "written"
    assert found.parts["control"].name == "Out>=2"
    assert "The inputs are held at 0" in str(found)


def test_claims_open_the_report_and_a_race_is_explained(tmp_path):
    # In parallel, Fast always shuts Slow's window. In any order, it need not.
    race = basinet.Network({"S": None, "Fast": "S", "Slow": "S", "Out": "Out | Slow & !Fast"})
    (claims := tmp_path / "mine.csv").write_text("name,expect,phenotype\nquiet,never,Out\n")
    found = basinet.report(race, claims=claims, start="S=1")
    assert found.page().parts[0].rows[0][1:3] == ["quiet: never Out from S=1", "holds"]
    assert "Not to be relied on: row 1." in str(found)
    assert "From the same start, parallel updating gives Out in 0% (against 25% here)" in str(found)
    assert "--claims mine.csv" in found.command_line
    assert claims in found.sources


def test_a_phenotype_that_every_run_has_is_switched_off():
    found = basinet.report(basinet.Network({"A": "1", "Growth": "A"})).parts["control"]
    assert (found.name, [str(one.fix) for one in found.interventions]) == (
        "loss of Growth",
        ["A=0"],
    )


def test_a_wide_series_is_cut_to_the_genes_that_vary_most(monkeypatch):
    monkeypatch.setattr(series_parts, "_MOST_GENES", 10)
    found = basinet.report(series="budding-yeast-series")
    assert set(found.genes) - set(found.parts["infer"].genes) == {"Cln3"}
    assert "the report takes the 10" in str(found)


@pytest.mark.slow
def test_a_part_or_a_figure_that_breaks_loses_nothing_else(monkeypatch, tmp_path, capsys):
    def broken(*_, **__):
        raise ZeroDivisionError

    monkeypatch.setattr(model_parts, "ensemble", broken)
    monkeypatch.setattr(census_figures, "lengths", broken)
    (model := tmp_path / "loop.bnet").write_text("targets, factors\nA, !B\nB, A\n")
    assert main(["report", str(model), "-o", str(tmp_path / "r.html")]) == 3
    assert "Other wirings: failed, as a fault in basinet" in capsys.readouterr().out
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "by length: not drawn" in page
    assert 'id="screen"' in page
    assert 'data-name="census-survival"' in page


def test_a_report_with_no_time_says_so_and_is_still_written(mammalian, tmp_path):
    found = basinet.report(mammalian, series="budding-yeast-series", timeout=1e-9)
    assert found.certainty == "partial"
    assert found.failed["census"] == "time ran out before its turn"
    found.save(tmp_path / "r.html")
    assert "time ran out" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_stated_command_repeats_the_report_and_names_no_folder(tmp_path, monkeypatch, capsys):
    for name in ("and_gate.sif", "series.csv"):
        shutil.copy(CASES / name, tmp_path)
    (tmp_path / "my truth.csv").write_text("regulator,target\ngA,gB\n")
    network = basinet.load(tmp_path / "and_gate.sif", rule="or")
    first, *_, last = network.genes
    found = basinet.report(
        network.fix({first: 1}),
        series=basinet.load_series(tmp_path / "series.csv", genes_in="columns"),
        schedule="sequential",
        phenotype={"on": {last: 1}},
        start={last: 1},
        segments=[(1, 3)],
        steady_end=True,
        truth=tmp_path / "my truth.csv",
        seed=7,
    )
    found.save(tmp_path / "r.html")
    assert tmp_path.name not in (tmp_path / "r.html").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert main([*shlex.split(found.command_line)[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(found.to_dict()))


@pytest.mark.slow
def test_an_earlier_report_is_kept_unless_it_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (earlier := tmp_path / "series-report.html").write_text("mine")
    assert main(["report", "--series", str(CASES / "series.csv")]) == 0
    assert earlier.read_text() == "mine"
    assert "What should be tested next?" in (tmp_path / "series-report-2.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give a model"),
        ("mammalian --markers CycX", "Did you mean"),
        ("mammalian --phenotype arrest", "NAME:"),
        ("mammalian --schedule (CycD)", "leaves out"),
        ("mammalian --claims none.csv", "none.csv"),
        ("mammalian --steady-end", "needs --series"),
        ("--series budding-yeast-series --fix Cln3=0", "--fix is about a model"),
        ("--series budding-yeast-series --cut Cln3:SBF=0", "--cut is about a model"),
        ("--series budding-yeast-series --truth none.csv", "none.csv"),
    ],
)
def test_a_bad_option_refuses_the_whole_report(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["report", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_what_was_assumed_is_not_passed_off_as_a_finding(tmp_path):
    prior = [("Mcm1", "Cln3", "activates")]
    found = basinet.report(series="budding-yeast-series", prior=prior, steady_end=True)
    assert "Mcm1 activates Cln3" not in str(found)
    assert str(found).count("assumes prior knowledge of some connections, a steady state") == 2
    found.save(tmp_path / "r.html")
    assert "assumed prior knowledge" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_files_of_one_name_stay_apart_in_the_command(tmp_path):
    paths = [tmp_path / name / "series.csv" for name in "ab"]
    for path in paths:
        path.parent.mkdir()
        shutil.copy(CASES / "series.csv", path)
    assert (
        "--series 1/series.csv --series 2/series.csv" in basinet.report(series=paths).command_line
    )


def test_a_model_with_every_gene_clamped_has_nothing_that_fails():
    found = basinet.report(basinet.Network({"A": "!A"}), fix="A=1")
    assert (found.certainty, found.left_out["screen"]) == ("exact", "every gene is clamped")


def test_an_option_that_the_report_lacks_comes_with_its_command(mammalian):
    attractors, mutants = basinet.attractors(mammalian), basinet.screen(mammalian, genes="Rb")
    advice = "Clamp with --fix, choose with --genes, or raise --limit."
    assert foreign_options("async", attractors, advice) == "For --limit, run `basinet attractors`."
    # A report's own --genes are those of its series.
    assert foreign_options("mutants", mutants, advice) == "For --genes, run `basinet screen`."
    assert foreign_options("mutants", mutants, "Clamp with --fix.") == ""

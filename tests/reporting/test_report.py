import json
import shlex
import shutil

import pytest

import basinet
from basinet.cli.main import main
from basinet.reporting import model_parts, series_parts
from basinet.views.figures import census as census_figures

from support import CASES


def ring(genes, inputs=0):
    rules = {f"g{at}": f"g{(at + 1) % genes} & g{(at + 2) % genes}" for at in range(genes)}
    return basinet.Network(rules | {f"in{at}": None for at in range(inputs)})


@pytest.mark.slow
def test_the_findings_of_mammalian_and_the_size_of_its_page(mammalian, tmp_path):
    found = basinet.report(mammalian)
    assert (found.certainty, found.left_out, found.failed) == ("sampled", {}, {})
    assert (
        "depend on the update order, but the oscillation does not. Even when genes update"
        in str(found)
    )
    assert "needs 5 edges, for the effect of CycA on E2F, Cdc20 on CycA" in str(found)
    found.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len(page.encode()) < 2_000_000
    assert page.count("<svg") == 12
    assert 'id="left-out"' not in page


@pytest.mark.slow
def test_a_large_model_gets_the_analyses_that_fit():
    found = basinet.report(ring(45, inputs=9))
    assert found.parts["attractors"].network.fixed == {f"in{at}": 0 for at in range(9)}
    assert found.parts["census"].certainty == "sampled"
    assert set(found.left_out) == {"orders", "async", "ensemble"}
    assert "The inputs are held at 0" in str(found)
    assert "Other wirings: left out, as there are 45 free genes" in str(found)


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
    assert main(["report", "mammalian", "-o", str(tmp_path / "r.html")]) == 3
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
        ("mammalian --steady-end", "needs --series"),
        ("--series budding-yeast-series --fix Cln3=0", "need a model"),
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

"""The manual's commands, links, notebook and script. Its Python sessions run as doctests."""

import json
import re
import runpy
import shlex
import sys

import pytest

from basinet.cli.main import main
from basinet.views.figures.catalog import FIGURES

from support import ROOT, reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    blocks = "\n".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S))
    lines = re.findall(r"(?:^|/)basinet (.*)", blocks, re.M)
    return [shlex.split(line) for line in lines if "--cluster" not in line]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
@pytest.mark.slow
def test_the_commands_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for arguments in commands(page):
        assert main(arguments) == 0, arguments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


def test_every_figure_is_in_the_manual():
    table = (ROOT / "docs" / "report.md").read_text("utf-8").partition("## Figures")[2]
    assert all(f"`{name}`" in table for names in FIGURES.values() for name in names)


@pytest.mark.slow
def test_the_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells, names = json.loads((ROOT / "examples" / "tour.ipynb").read_bytes())["cells"], {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["census"].plot()._repr_png_()[0].startswith(b"\x89PNG")
    assert (tmp_path / "mammalian-report.html").exists()


@pytest.mark.parametrize("with_hela", [False, True])
@pytest.mark.slow
def test_the_papers_differ_only_for_known_reasons(with_hela, tmp_path, monkeypatch, capsys):
    hela = [str(reference("data/hela/expression.csv"))] if with_hela else []
    monkeypatch.setattr(sys, "argv", ["", *hela, "--bees", "3", "--figures", str(tmp_path)])
    assert not runpy.run_path(ROOT / "examples" / "reproduce_papers.py")["main"]()
    printed = capsys.readouterr().out
    assert "Table 4, mean basins: the same" in printed
    assert "partial connections: DIFFERENT" in printed
    assert (tmp_path / "higa-9.png").exists() == with_hela

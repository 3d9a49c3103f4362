"""The report in a real browser. Every test also fails on a console error or a request."""

import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright

import basinet

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
YELLOW = "rgb(240, 228, 66)"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def report(tmp_path_factory, mammalian):
    path = tmp_path_factory.mktemp("report") / "report.html"
    basinet.report(mammalian, series="budding-yeast-series").save(path)
    return path


@pytest.fixture
def visit(browser):
    page, trouble, opened = browser.new_page(offline=True), [], []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: opened.append(request.url))

    def go_to(path):
        page.goto(path.as_uri())
        return page

    yield go_to
    assert not trouble
    assert len([url for url in opened if not url.startswith(("data:", "blob:"))]) == 1
    page.close()


def table(page, title):
    return page.locator(".table", has=page.get_by_role("heading", name=title)).first


def column(block, number):
    return block.locator(f"tbody tr:visible td:nth-child({number})").all_text_contents()


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path()


def test_findings_come_first_and_lead_to_their_sections(visit, report):
    page = visit(report)
    assert page.locator("section").first.get_attribute("id") == "findings"
    assert set(page.locator(".finding .badge").all_text_contents()) == {"exact", "sampled"}
    links = page.locator("a[href^='#']")
    assert all(page.locator(link.get_attribute("href")).count() == 1 for link in links.all())
    page.get_by_role("link", name="Which edges are needed?").click()
    expect(page.locator("#ensemble h2")).to_be_in_viewport()
    ids = page.eval_on_selector_all("[id]", "all => all.map(one => one.id)")
    assert len(ids) == len(set(ids))


def test_the_unit_switch(visit, report):
    page = visit(report)
    identical = table(page, "Survival of the parallel").locator("tbody tr").first
    for unit, shown in (("classes", "213 (0.05%)"), ("schedules", "1,076 (0.001%)")):
        page.locator(f"input[value={unit}]").check()
        assert identical.locator("td:visible").all_text_contents() == ["Identical", shown]
        expect(page.locator(f"g[data-unit={unit}]").first).to_have_css("opacity", "1")
        expect(page.locator("g[data-unit=dynamics]").first).to_have_css("opacity", "0.12")
    page.get_by_label("all three").check()
    assert identical.locator("td:visible").count() == 4


def test_sorting_and_filtering(visit, report):
    page = visit(report)
    lengths = table(page, "With at least one cycle")
    lengths.get_by_role("button", name="Schedules").click()
    assert column(lengths, 1) == list("4352687")
    lengths.get_by_role("button", name="Schedules").click()
    assert column(lengths, 1) == list("7862534")
    genes = table(page, "Genes")
    genes.get_by_role("button", name="Gene").click()
    assert column(genes, 1)[:3] == ["Cdc20", "Cdh1", "CycA"]
    genes.get_by_role("searchbox").fill("ubch10 e2f")
    assert column(genes, 1) == ["CycA"]
    expect(genes.locator("output")).to_have_text("1 of 10 rows match.")
    genes.get_by_role("searchbox").fill("")
    assert len(column(genes, 1)) == 10


def test_stepping_through_an_attractor(visit, report, mammalian):
    page = visit(report)
    fixed_point, cycle = basinet.attractors(mammalian).attractors

    def lit():
        fills = page.eval_on_selector_all(
            "#info g[data-gene] path", "all => all.map(one => one.style.fill)"
        )
        return "".join(str(int(fill == YELLOW)) for fill in fills)

    page.get_by_label("Attractor", exact=True).select_option("1")
    for state in (*cycle.states, cycle.states[0]):
        assert lit() == state
        page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Back").click(click_count=2)
    assert lit() == cycle.states[-1]
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#stepper output")).to_contain_text("Step 2 of 7")
    page.get_by_role("button", name="Pause").click()
    page.get_by_label("Attractor", exact=True).select_option("0")
    assert lit() == fixed_point.states[0]


def test_downloads(visit, report):
    page = visit(report)
    shown = pd.read_csv(download(page, table(page, "The 7-cycle").get_by_text("CSV")))
    assert (len(shown), shown["State"][0]) == (7, "[1000001110]")
    whole = pd.read_csv(download(page, page.locator("#census").get_by_text("Download all")))
    assert (len(whole), whole["schedules"].max()) == (1817, 102_247_563)
    figure = page.locator("[data-name=attractors-attractors]")
    svg = ElementTree.parse(download(page, figure.get_by_role("button", name="SVG")))
    assert "UbcH10" in [text.text for text in svg.findall(".//{http://www.w3.org/2000/svg}text")]
    with download(page, figure.get_by_role("button", name="PNG")).open("rb") as file:
        pixels = imread(file)
    assert pixels.shape[1] > 800
    assert (abs(pixels[..., :3] * 255 - (0, 114, 178)).sum(axis=-1) < 3).mean() > 0.02


def test_a_phone_does_not_scroll_sideways(visit, report):
    page = visit(report)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_names_stay_text(visit, tmp_path):
    names = ["</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "{{ 7 * 7 }}"]
    rules = (basinet.ThresholdRule({name: -1}, -1) for name in names[1:] + names[:1])
    network = basinet.Network(dict(zip(names, rules, strict=True)), name=names[0])
    basinet.report(network).save(tmp_path / "names.html")
    page = visit(tmp_path / "names.html")
    expect(page.locator("h1")).to_have_text(names[0])
    assert column(table(page, "Genes"), 1) == names
    page.get_by_role("button", name="Next").click(click_count=2)
    expect(page.locator("#stepper output")).to_contain_text(names[0])


def test_the_stepper_shows_levels(visit, tmp_path):
    network = basinet.Network({"A": {1: "1", 2: "A<2"}, "B": "0"})
    basinet.attractors(network).save(tmp_path / "levels.html")
    page = visit(tmp_path / "levels.html")
    box, output = page.locator('g[data-gene="0"] path'), page.locator("#stepper output")
    page.click('[data-move="1"]')
    expect(output).to_contain_text("A=1.")
    expect(box).to_have_css("fill", "rgb(248, 242, 161)")
    page.click('[data-move="1"]')
    expect(output).to_contain_text("A=2.")
    expect(box).to_have_css("fill", YELLOW)

"""The paper's report in a real browser, built from the kept results."""

import csv
import re

import pytest
from conftest import ROOT

from cage_audit.paper.analysis.verdicts import Verdict, judge
from cage_audit.paper.report.build import Builder
from cage_audit.paper.report.ledger.entries import Entry
from cage_audit.paper.report.page.ledger import allowance
from cage_audit.paper.report.published import published_values
from cage_audit.paper.study import Study
from cage_audit.report.style import figure_bytes, new_figure
from cage_audit.stats.intervals import Estimate

RESULTS = ROOT / "results"
SHOWN = ".group tbody tr:not([hidden])"
IN_VIEW = """all => all.map(node => {
    const box = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
})"""


def entry_of(row):
    ends = (row[name] or "nan" for name in ("ours", "ours_low", "ours_high"))
    is_number = re.fullmatch(r"-?\d+\.\d+", row["ours"])
    ours = Estimate(*map(float, ends)) if is_number else row["ours"] or None
    traces = tuple(row["traces"].replace(".parquet", "").split())
    allowed = float(row["allowed"]) if row["allowed"] else None
    published, verdict = published_values()[row["id"]], Verdict(row["verdict"])
    return Entry(published, verdict, row["rests_on"], ours, traces, allowed, row["note"])


@pytest.fixture(scope="module")
def ledger():
    with (RESULTS / "ledger.csv").open(encoding="utf-8") as file:
        return {row["id"]: entry_of(row) for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def report(ledger, tmp_path_factory):
    """What is slow to compute or to draw is taken as it was kept."""
    builder = Builder(Study.load(), RESULTS, tmp_path_factory.mktemp("report"))
    builder.ledger, builder.fresh = ledger, {}
    builder._image = lambda *_: figure_bytes(new_figure(0.2, 0.1), ".png")
    return builder.build("report")[0]


def ids_of(page):
    return set(page.locator(SHOWN).evaluate_all("rows => rows.map(row => row.id)"))


def move(page, how):
    """Playwright's own ways do not see Firefox move within a page."""
    page.evaluate(f"new Promise(done => {{ onhashchange = () => done(); {how}; }})")


def different(ledger):
    return {name for name, entry in ledger.items() if entry.verdict == Verdict.DIFFERENT}


@pytest.mark.parametrize(
    ("ours", "error", "said"),
    [
        ((12.5, 5, 15), 1, "Off by 2.5. Allowed: 2.8."),
        ((10, 5, 19), 1, "The upper end is off by 4.0. Allowed: 2.8."),
        ((12.83, 5, 15), 1, "Off by 2.83. Allowed: 2.82."),
        ((11, 5, 15), 10, "Off by 1.0. Allowed: 27.8, more than the value itself."),
        ((10, float("nan"), 15), 1, "Ours is undefined."),
        ((10, 5, 15), 1, ""),
    ],
)
def test_a_verdict_comes_with_the_allowance_that_decided_it(ours, error, said):
    row = next(iter(published_values().values()))._replace(value="10.0", low="5.0", high="15.0")
    verdict, allowed = judge(Estimate(*ours), row.printed, lambda: error)
    assert allowance(Entry(row, verdict, "training", Estimate(*ours), allowed=allowed)) == said


@pytest.mark.slow
def test_it_opens_on_the_verdicts_and_each_leads_to_its_reasons(report, ledger, open_page, width):
    page = open_page(report, width)
    assert page.evaluate("document.documentElement.scrollHeight") < 1600
    first_screen = "#claims .counts .badge" + ", .claim summary" * (width > 1000)
    assert all(page.locator(first_screen).evaluate_all(IN_VIEW))

    claim = page.locator(".claim", has_text="four paired seeds")
    assert "F is KEEP trained with the busy check, and N without" in claim.inner_text()
    claim.get_by_text("On 12 seeds").click()
    first_row = page.locator("#pairs-verdict tbody tr:first-child td")
    assert page.locator("#pairs-verdict").is_visible() and all(first_row.evaluate_all(IN_VIEW))

    move(page, "history.back()")
    page.get_by_text(f"different: {len(different(ledger))}").click()
    assert ids_of(page) == different(ledger)
    for text in page.locator(SHOWN).all_inner_texts():
        gap, allowed = re.search(r"ff by ([\d.]+)\. Allowed: ([\d.]+)\.", text).groups()
        assert float(gap) > float(allowed)


@pytest.mark.slow
def test_no_table_is_cut_off_and_the_menu_stays_in_view(report, open_page, width):
    page = open_page(report, width)
    tables = "details:not(.group), #values-table-environment, #values-text-continuations"
    page.locator(tables).evaluate_all("all => all.forEach(each => each.open = true)")
    cut = "all => all.filter(n => n.scrollWidth > n.clientWidth).map(n => n.parentNode.id)"
    for link in page.locator("#menu a").all():
        assert page.locator("#bar").evaluate_all(IN_VIEW) == [True]
        link.dispatch_event("click")
        assert page.locator("main > section:visible").evaluate_all("all => all.map(s => s.id)") == [
            link.get_attribute("href")[1:]
        ]
        assert page.locator("html, .wide:has(table)").evaluate_all(cut) == []
        page.evaluate("scrollBy(0, 5000)")
    if width < 1000:
        page.click("#menu-button")
    page.click("#menu >> text=Verdicts")
    assert page.locator("h1").evaluate_all(IN_VIEW) == [True]


@pytest.mark.slow
def test_a_long_tables_headings_stay_in_view(report, open_page):
    page = open_page(report)
    for table in ("table-arms", "values-table-pilot"):
        move(page, f"location.hash = '{table}'")
        page.wait_for_selector(f"#{table} .fits, #{table}.group")
        page.evaluate("scrollBy(0, 2000)")
        assert all(page.locator(f"#{table} th").evaluate_all(IN_VIEW))


@pytest.mark.slow
def test_find_takes_a_value_as_it_is_typed_or_pasted(report, ledger, open_page):
    page = open_page(report, 390, "#ledger")

    def found(typed):
        page.fill("#find", typed)
        return ids_of(page)

    def where(**wanted):
        rows = (entry.published for entry in ledger.values())
        return {row.id for row in rows if wanted.items() <= row._asdict().items()}

    both = where(defender="H-MARL", adversary="Wrecker")
    for typed in ("H-MARL Wrecker", "wrecker, hmarl", "H\N{NON-BREAKING HYPHEN}MARL  WRECKER"):
        assert both <= found(typed) and len(ids_of(page)) < 2 * len(both)
    minuses = "-", "\N{MINUS SIGN}", "\N{EN DASH}"
    for typed in ("1,115.65", "1115,65", "1115.6", *(f"({minus}1,115.65)" for minus in minuses)):
        assert where(value="-1115.65") <= found(typed) and len(ids_of(page)) < 5, typed
    assert not found("115.65") & where(value="-1115.65")
    assert found("Table 3") == {n for n, e in ledger.items() if "Table 3" in e.published.definition}
    assert page.is_visible("#unnumbered")
    assert found("fig. 2") == where(result="figure-noise")
    assert found("text-noise") == where(result="text-noise")
    assert not found("\\ [ * ? <zzz") and found("") == ledger.keys()


@pytest.mark.slow
def test_back_and_reload_bring_back_the_filter_with_its_rows(report, ledger, open_page):
    page = open_page(report, 1280, "#ledger")
    page.select_option("#verdict", "different")

    def is_filtered():
        return page.input_value("#verdict") == "different" and ids_of(page) == different(ledger)

    move(page, "location.hash = 'keep-reproduction-mean-score'")
    assert page.is_visible("#keep-reproduction-mean-score")
    move(page, "history.back()")
    assert is_filtered()
    page.goto("about:blank")
    page.evaluate("setTimeout(() => history.back())")
    page.wait_for_function("() => document.querySelector('.group tbody tr[hidden]')")
    assert is_filtered()
    page.reload()
    assert is_filtered()


@pytest.mark.slow
def test_a_figure_can_be_enlarged(report, open_page, width):
    image = open_page(report, width, "#figures").locator("#figure-drop img")
    usual = image.bounding_box()["width"]
    image.click()
    assert image.bounding_box()["width"] >= max(1.3 * usual, 900)
    image.click(position={"x": 100, "y": 100})
    assert image.bounding_box()["width"] == usual

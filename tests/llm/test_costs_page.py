"""The costs page and its folder, for two models with long names that defend worse than Sleep."""

import json
import shutil

import pytest
from llm.play.test_tasks import act, play
from llm.written_logs import written

from cage_audit.cli.costs import costs
from cage_audit.llm.analysis import analyse
from cage_audit.llm.figures import figures_of
from cage_audit.llm.tasks import cage2

LONG = "accounts/a-laboratory/models/" + "a-very-long-name-" * 6


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wasteful")
    waste, sleep = act("restore", host="Defender"), act("sleep")
    for name, blind, reply in [("a", False, waste), ("a", True, sleep), ("b", False, sleep)]:
        task = cage2("b-line", 6, blind=blind)
        play(task, folder / name, lambda *_, reply=reply: reply.model_copy(deep=True), LONG + name)
    return folder


@pytest.fixture(scope="module")
def report(logs, tmp_path_factory):
    costs([logs], token_cap=[3300], out=(out := tmp_path_factory.mktemp("report")))
    return out


def test_long_names_stay_apart_in_every_figure(logs):
    analysis = analyse([logs])
    for name, figure, _ in figures_of(analysis.runs, analysis.controls):
        labels = figure.legends[0].texts if name == "curves" else figure.axes[0].get_yticklabels()
        shown = [label.get_text().replace("\n", "") for label in labels]
        assert len(set(shown)) == len(shown) and shown[0].startswith(f"mockllm/{LONG}a")


def test_the_json_says_what_a_caps_spend_counts(report):
    (cap,) = json.loads((report / "costs.json").read_text())["runs"][0]["token_caps"]
    assert (cap["spend"], cap["unit"]) == (2 * 3300, "tokens")


def test_a_second_report_leaves_no_old_card_and_all_else(report, tmp_path):
    out = shutil.copytree(report, tmp_path / "out")
    first, *others = sorted(out.glob("cards/*"))
    mine = shutil.copytree(first, out / "cards/mine")
    (first / "notes.txt").write_text("mine")
    costs([written(tmp_path)], out=out)
    assert others and set(out.glob("cards/*")) == {first, mine}
    assert [path.name for path in first.iterdir()] == ["notes.txt"]
    assert (mine / "card.json").exists()


@pytest.mark.slow
def test_the_page_adds_up_and_fits(report, open_page, width):
    page = open_page(report / "costs.html", width)
    assert "a point is one unit of its reward" in page.inner_text("main > p:nth-of-type(2)")
    row = page.locator("#table-controls ~ .wide").first.locator("td.n").all_inner_texts()
    score, control, difference = (float(cell.split()[0]) for cell in row[:3])
    assert score < 0 and score - control == pytest.approx(difference, abs=0.11)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    # No number is out of sight, however long the names beside it.
    ends = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert max(page.eval_on_selector_all("td.n", ends)) <= width

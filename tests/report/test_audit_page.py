"""An audit's report, as its reader meets it."""

import re
import warnings
from itertools import pairwise

import pandas as pd
import pytest

from cage_audit import api
from cage_audit.play.trials import STOCK
from cage_audit.report.card import Score
from cage_audit.report.leaderboard import entries
from cage_audit.report.leaderboard.cards import card_beside, rivals
from cage_audit.report.scorecard import games, place
from cage_audit.report.scorecard.lineup import Entry

pytestmark = pytest.mark.slow
SLEEP = card_beside(entries("cage4")["sleep"])


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    out = tmp_path_factory.mktemp("audit") / "out"
    return api.audit("random", out, episodes=4, first_seed=97, draws=3, workers=1)


def test_the_worst_and_median_episodes_are_those_of_every_draw(audit):
    scores = sorted(score for draw in audit.card.score.by_draw for score in draw)
    linked = re.findall(r"which scores (.*?)<", (audit.folder / "report.html").read_text())
    assert linked == [f"{scores[0]:,g}", f"{scores[5]:,g}"]
    assert scores[0] not in audit.card.score.by_draw[0]


def test_each_defender_has_one_score(audit):
    shown = {row[1]: row[2].value for row in audit.tables["leaderboard"].rows}
    assert shown["random"] == f"{audit.card.score.mean:.1f}" and "Random" not in shown
    sleep = f"doing nothing scores {float(shown['Sleep']):,.0f} on seeds 0 to 99."
    assert sleep in audit.sentences[0]
    assert "On the 3 seeds that it shares" in audit.sentences[1]


def test_a_percentage_and_its_interval_stay_between_0_and_100():
    counts = pd.DataFrame({"seed": range(4), "most": [9, 9, 9, 8], "few": [0, 0, 0, 1], "all": 9})
    entry = Entry("", "", {STOCK: counts})
    assert entry.ratio("most", "all").high > 1 and entry.percent("most", "all").high == 100
    assert entry.percent("few", "all")[:2] == pytest.approx((100 / 36, 0))


@pytest.mark.parametrize(("game", "name"), [("cage2", "cardiff"), ("cage4", "r4tn-fired")])
def test_a_defender_is_not_its_own_rival(game, name):
    entry = entries(game)[name]
    audited = card_beside(entry).named(entry.settings["defender"])
    assert {*entries(game)} - {each.name for each in rivals(audited)} == {name}


def test_a_few_seeds_put_it_clearly_behind_no_defender_that_is_ranked_below_it():
    keep = card_beside(entries("cage4")["keep"]).on_seeds(range(3))
    score = Score.of([[total - 18 for total in keep.score.by_draw[0]]])
    ranking = place.among_known(keep.model_copy(update={"score": score}), SLEEP)
    r2d = [card.artifact.name for card in ranking.cards].index("R2d")
    assert ranking.ranks[r2d] > ranking.ranks[0] and "behind R2d" not in place._place(ranking)


def test_no_cell_is_out_of_sight(audit, open_page, width):
    page = open_page(audit.folder / "report.html", width)
    hidden = page.evaluate("""() => {
        document.querySelectorAll("details").forEach(each => each.open = true);
        const boxes = [document.documentElement, ...document.querySelectorAll(".wide")];
        return boxes.filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText);
    }""")
    assert hidden == []
    last = page.locator("#caps + .wide td").last.bounding_box()
    assert 0 < last["x"] + last["width"] <= width


@pytest.mark.parametrize("name", ["守护者", "حارس", "🛡 guard 🤖", "x" * 200])
def test_a_figure_draws_no_boxes_and_no_label_over_another(name):
    noisy = card_beside(entries("cage4")["r4tn-fired"]).on_seeds(range(2)).named(name)
    figure = place.plot_place(place.among_known(noisy, SLEEP))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        figure.draw_without_rendering()
    axes = figure.axes[0]
    least, most = axes.get_xlim()
    labels = [each for each in axes.get_xticklabels() if least <= each.get_position()[0] <= most]
    boxes = sorted((label.get_window_extent() for label in labels), key=lambda box: box.x0)
    assert len(boxes) > 2 and all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_a_game_with_no_extras_and_no_leaderboard_is_audited_all_the_same(tmp_path, monkeypatch):
    monkeypatch.delitem(games.EXTRAS, "cage2")
    monkeypatch.setattr("cage_audit.report.leaderboard.all_entries", lambda game: [])
    found = api.audit("random", tmp_path / "out", game="cage2", steps=10, episodes=2, draws=1)
    assert found.losses.points.sum() == pytest.approx(-found.card.score.mean)
    assert found.sentences[1] == "This game has no leaderboard."
    assert [row[1] for row in found.tables["leaderboard"].rows] in (
        ["random", "Sleep"],
        ["Sleep", "random"],
    )

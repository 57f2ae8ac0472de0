"""The shipped leaderboard, and ranking results among it."""

import json
import subprocess
import sys

import pytest
from conftest import DATA, ROOT

from cage_audit import api
from cage_audit.audit.leaderboard import played, ready_to_play, worst_found
from cage_audit.core.registry import STOCK_GAMES, game_named
from cage_audit.paper.study import Study
from cage_audit.paper.study.annexes import Annex
from cage_audit.report import leaderboard
from cage_audit.report.leaderboard import DEFAULT_SEEDS, FRESH_SEEDS
from cage_audit.report.leaderboard.cards import card_beside
from cage_audit.traces.summary import read_summary

ENTRIES = [entry for game in STOCK_GAMES for entry in leaderboard.all_entries(game)]


def _case(entry):
    is_learned = card_beside(entry).artifact.sha256 or entry.name == "warden"
    marks = [pytest.mark.slow] * bool(is_learned)
    name = "{game}-{revision}-".format(**entry.settings) + entry.name
    return pytest.param(entry, id=name, marks=marks)


@pytest.mark.parametrize("entry", [*map(_case, ENTRIES)])
def test_an_entry_is_what_its_defender_plays_today(entry, request):
    if card_beside(entry).artifact.sha256 and "weights" not in entry.settings:
        request.getfixturevalue("released")
    for seeds in (DEFAULT_SEEDS, FRESH_SEEDS):
        now = played(entry, seeds[:2])
        then = card_beside(entry, [now])
        assert (then.seeds, now.artifact, now.adversary) == (seeds, then.artifact, then.adversary)
        assert (now.read_kinds, then.simulator.repeats_cyborg) == (then.read_kinds, True)
        assert now.score.by_draw == then.on_seeds(seeds[:2]).score.by_draw


def test_its_cards_hold_the_scores_that_the_workflow_kept():
    annex = Annex("leaderboard", Study.load())
    for entry in ENTRIES:
        game, revision = entry.settings["game"], entry.settings["revision"]
        trial = f"{game}/{'stock' if game == 'cage4' else revision}/{entry.name}"
        kept = read_summary(ROOT / "results" / annex.summary_file(trial))
        for score in ("score", "executed_score"):
            assert entry.cards[1][score]["by_draw"] == [kept[score].tolist()], trial
        is_shared = game == "cage4" and entry.name != "bulwark"
        assert is_shared == ("standing" in annex.summary_file(trial).parts)


def test_each_entry_has_the_worst_case_that_the_workflow_found_with_one_budget():
    worst = [card_beside(e).worst for e in ENTRIES if e.settings["revision"] == "latest"]
    assert len({each.budget for each in worst}) == 1
    assert [entry.worst for entry in ENTRIES] == [*map(worst_found, ENTRIES)]


def test_a_result_on_the_readmes_seeds_meets_the_readmes_scores(tmp_path):
    mine = api.evaluate("sleep", first_seed=100_000, episodes=3, trace=tmp_path / "mine.parquet")
    ranking = api.compare(mine, "warden", "hmarl")
    assert ranking.frame().paired_seeds.tolist()[1:] == [3, 3]
    for row in ranking.table().rows[:2]:
        assert str(row[2]) in (ROOT / "README.md").read_text()


@pytest.mark.parametrize("game", STOCK_GAMES)
def test_every_built_in_defender_is_on_it_and_it_stays_small(game):
    rules = game_named(game)
    for revision in rules.revisions:
        assert leaderboard.entries(game, revision).keys() >= ready_to_play(game).keys()
    assert leaderboard.file_of(game).stat().st_size < 400_000


def test_a_result_is_paired_with_names_on_common_seeds_and_steps(cli, tmp_path):
    mine = api.evaluate("sleep", first_seed=97, episodes=5, trace=tmp_path / "mine.parquet")
    found = json.loads(cli("compare", mine.trace, "KEEP", "hmarl", "sleep", "--json").stdout)
    assert found["paired_seeds"] == 3
    assert [entry["episodes"] for entry in found["entries"]] == [5, 100, 100, 100]
    assert [pair["paired_seeds"] for pair in found["pairs"]] == [3, 3, 3, 100, 100, 100]
    _, hmarl, sleep = found["pairs"][:3]
    assert hmarl["incomparable"] == ["privileged reads: none against busy flag"]
    assert (sleep["incomparable"], sleep["score"]["difference"]) == ([], 0)


def test_one_result_is_set_among_its_own_games_leaderboard(tmp_path):
    options = {"game": "cage2", "revision": "leaderboard", "episodes": 3}
    mine = api.evaluate("random", trace=tmp_path / "mine.parquet", **options)
    frame = api.compare(mine).frame().set_index("name")
    assert len(frame) == len(leaderboard.entries("cage2", "leaderboard"))
    assert "Random" not in frame.index  # it is not ranked against itself
    assert (frame.paired_seeds["Sleep"], frame.incomparable["Sleep"]) == (3, [])


def test_names_are_played_for_other_conditions(tmp_path):
    conditions = {"steps": 60, "scenario": "repaired"}
    mine = api.evaluate("sleep", episodes=2, trace=tmp_path / "mine.parquet", **conditions)
    assert len(api.compare(mine, "sleep").as_json()["incomparable"]) == 2
    ranking = api.compare(mine, "sleep", "keep")
    assert ranking.ranks == [None, 2, 1]
    with pytest.raises(api.InputError, match="Give the same --steps, --scenario and"):
        api.compare(mine)
    found = api.compare(mine, "sleep", **conditions).as_json()
    assert (found["incomparable"], found["score"]["difference"]) == ([], 0)
    with pytest.raises(api.InputError, match="another --game: cage4"):
        api.compare(mine, "sleep", game="cage2")


def test_an_unknown_name_is_told_the_known_ones(cli):
    assert "one of: keep, hmarl" in cli("compare", "keep", "kep").stderr


def test_comparing_loads_no_engine():
    script = (
        "import sys\nfrom cage_audit.audit.leaderboard import compare\n"
        f"print(compare([{str(DATA / 'stored/8173d48/card')!r}, 'keep', 'hmarl']))\n"
        "assert not {'numba', 'torch'} & set(sys.modules)"
    )
    assert "H-MARL" in subprocess.check_output([sys.executable, "-c", script], text=True)

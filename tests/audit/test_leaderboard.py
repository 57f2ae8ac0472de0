"""The shipped leaderboard, and ranking results among it."""

import json
import subprocess
import sys

import pytest

from cage_audit import api
from cage_audit.audit.leaderboard import played, ready_to_play
from cage_audit.core.registry import GAMES, game_named
from cage_audit.report import leaderboard

ENTRIES = [entry for game in GAMES for entry in leaderboard.all_entries(game)]


def _case(entry):
    is_learned = entry.card.artifact.sha256 or entry.name == "warden"
    marks = [pytest.mark.slow] * bool(is_learned)
    return pytest.param(
        entry, id=f"{entry.card.game}-{entry.card.revision}-{entry.name}", marks=marks
    )


@pytest.mark.parametrize("entry", [*map(_case, ENTRIES)])
def test_an_entry_is_what_its_defender_plays_today(entry, request):
    if entry.card.artifact.sha256 and "weights" not in entry.settings:
        request.getfixturevalue("released")
    now, then = played(entry.card.artifact.name, entry.settings | {"episodes": 2}), entry.card
    assert (now.artifact, now.adversary) == (then.artifact, then.adversary)
    assert (now.read_kinds, then.simulator.repeats_cyborg) == (then.read_kinds, True)
    assert now.score.by_draw == then.on_seeds(range(2)).score.by_draw


@pytest.mark.parametrize("game", GAMES)
def test_every_built_in_defender_is_on_it_and_it_stays_small(game):
    rules = game_named(game)
    for revision in rules.REVISIONS:
        assert leaderboard.entries(game, revision).keys() >= ready_to_play(game).keys()
    assert leaderboard.file_of(game).stat().st_size < 100_000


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
    assert len(frame) == 1 + len(leaderboard.entries("cage2", "leaderboard"))
    assert (frame.difference["Random"], frame.incomparable["Random"]) == (0, [])


def test_names_are_played_for_other_conditions(tmp_path):
    conditions = {"steps": 60, "scenario": "repaired"}
    mine = api.evaluate("sleep", episodes=2, trace=tmp_path / "mine.parquet", **conditions)
    assert len(api.compare(mine, "sleep").as_json()["incomparable"]) == 2
    ranking = api.compare(mine, "sleep", "keep")
    assert ranking.ranks == [None, 2, 1]
    with pytest.raises(api.InputError, match="Give the same --steps and --scenario"):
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
        "print(compare(['keep']))\nassert not {'numba', 'torch'} & set(sys.modules)"
    )
    assert "H-MARL" in subprocess.check_output([sys.executable, "-c", script], text=True)

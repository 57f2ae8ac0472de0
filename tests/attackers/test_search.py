import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from cage_audit.attackers import cage2, cage4
from cage_audit.attackers.files import write_adversary
from cage_audit.attackers.lockstep import Lockstep
from cage_audit.attackers.search import FIRST_SEED, Plan, search
from cage_audit.audit import attack as stages
from cage_audit.audit.attack import attack
from cage_audit.audit.opponent import against
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.play.evaluate import evaluate

ARM = Arm(game="cage2", defender="react-restore", steps=20)
SMALL = {"budget": 240, "episodes": 5, "workers": 1}


class Killed(Exception):  # noqa: N818
    pass


def dying_bar(label, after):
    @contextmanager
    def bar(name, total):
        def show(done, note):
            if name == label and done >= after * total:
                raise Killed

        yield show

    return bar


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return attack(ARM, tmp_path_factory.mktemp("found") / "red", **SMALL)


def test_the_search_finds_a_noisy_optimum_on_seeds_that_it_never_reuses():
    space, dice, played = cage4.Space(ARM.settings), np.random.default_rng(0), []

    def play(points, seeds):
        played.extend(seeds)
        return [abs(point[:3] - 5).sum() + dice.normal() / len(seeds) ** 0.5 for point in points]

    assert abs(search(space, play, 4000)[:3] - 5).max() < 1.5
    assert played == [*range(FIRST_SEED, FIRST_SEED + len(played))]


@pytest.mark.parametrize("budget", [4, 95, 96, 500, 12_000, 1_000_000])
def test_a_plan_keeps_to_its_budget(budget):
    assert 0.9 * budget <= Plan.of(budget, 4).episodes(4) <= budget


def test_its_report_is_what_evaluate_gives_for_its_file(found):
    scores = evaluate(against(ARM, found.adversary, range(100_000, 100_005)))
    assert found.worst == np.mean(scores.official)
    assert found.worst < min(found.scores[name].official.value for name in ("b-line", "meander"))
    assert found.episode.exists() and found.account[0].startswith("It mostly runs")


def test_scripts_in_lockstep_score_as_their_files_do(tmp_path):
    space, seeds = cage2.Space(ARM.settings), range(40)
    with ThreadPoolExecutor(3) as pool:
        together = Lockstep(ARM, space, "official", pool, 3)(space.known(), seeds)
    for point, score in zip(space.known(), together, strict=True):
        file = write_adversary(tmp_path / "red.yaml", space.document(point))
        assert score == pytest.approx(np.mean(evaluate(against(ARM, file, seeds)).official))


def test_a_cage4_script_scores_alike_in_any_company():
    arm = Arm(defender="warden", steps=100)
    space = cage4.Space(arm.settings)
    with ThreadPoolExecutor(1) as pool:
        play = Lockstep(arm, space, "executed", pool, 1)
        together = play(space.known(), range(3))
        assert together == [play([point], range(3))[0] for point in space.known()]
    assert len(set(together)) > 1


def test_a_killed_search_resumes_on_other_workers_to_the_same_file(found, tmp_path, monkeypatch):
    out, played, play = tmp_path / "red.yaml", [], Lockstep.__call__
    with pytest.raises(Killed):
        attack(ARM, out, **SMALL, bar=dying_bar("Scripts", 0.5))
    assert not out.exists()

    def counted(self, points, seeds):
        played.append(len(points) * len(seeds))
        return play(self, points, seeds)

    monkeypatch.setattr(Lockstep, "__call__", counted)
    attack(ARM, out, **SMALL | {"workers": 3})
    assert out.read_text() == found.adversary.read_text()
    assert 0 < sum(played) <= SMALL["budget"] / 2


def test_a_larger_budget_learns_and_that_resumes_too(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(cage2.Space, "rate", 2)
    monkeypatch.setattr(stages, "_STEPS_AN_UPDATE", 160)
    monkeypatch.setattr(stages._Run, "beats", lambda *_: True)
    whole = attack(ARM, tmp_path / "whole/red", **SMALL | {"budget": 300})
    with pytest.raises(Killed):
        attack(ARM, tmp_path / "red", **SMALL | {"budget": 300}, bar=dying_bar("Learning", 0.6))
    resumed = attack(ARM, tmp_path / "red", **SMALL | {"budget": 300})
    assert whole.kind == "learned" and whole.adversary.read_text() == resumed.adversary.read_text()
    arm = against(ARM, whole.adversary, range(100_000, 100_005))
    assert evaluate(arm, batch_size=2).official == whole.scores["worst"].by_seed["official"]
    with pytest.raises(ValueError, match="holds an attacker for cage2"):
        Arm(defender="sleep", adversary=str(whole.adversary))


def test_a_policy_file_is_attacked_as_the_built_in_that_it_copies(cli, tmp_path):
    (mine := tmp_path / "mine.py").write_text("def act(agent, observation, info):\n    return 0\n")
    options = "--game", "cage2", "--steps", 10, "--budget", 8, "--episodes", 2, "--workers", 1
    own, built_in = (
        json.loads(cli("attack", each, *options, "--json", "--out", tmp_path / name).stdout)
        for each, name in [(mine, "own"), ("sleep", "built-in")]
    )
    assert own["worst"] == built_in["worst"] < 0 and own["stock"] == built_in["stock"]
    assert Path(own["adversary"]).exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 0}, "above 0"),
        ({"minutes": float("nan")}, "above 0"),
        ({"minutes": 1, "budget": 5}, "not both"),
        ({"episodes": 1}, "--episodes must be"),
        ({"objective": "real"}, "official or executed"),
        ({}, "no search wrote it"),
    ],
)
def test_a_bad_request_is_refused_before_any_play(tmp_path, options, message):
    (out := tmp_path / "mine.yaml").write_text("version: 1\n")
    with pytest.raises(InputError, match=message):
        attack(ARM, out, **options)
    assert [*tmp_path.iterdir()] == [out] and out.read_text() == "version: 1\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wait: 1.5", "line 2: wait must be a whole number"),
        ("moves: {scan: -1}", "line 2: scan cannot be '-1'"),
        ("hosts: {User9: {scan: 1}}", "names a host 'User9'"),
        ("hosts: {User1: {scan: 1}, user1: {scan: 2}}", "line 2"),
        ("odds: {K: {sweep: 1}}", "cannot be 'odds'"),
        ("learned: gone.safetensors", "do not exist"),
    ],
)
def test_a_fault_in_a_cage2_script_is_named(tmp_path, text, message):
    (file := tmp_path / "red.yaml").write_text(f"version: 1\n{text}\n")
    with pytest.raises(ValueError, match=message):
        against(ARM, file, range(1))


@pytest.mark.parametrize(
    ("game", "defender", "rivals"),
    [("cage4", "warden", ["wrecker"]), ("cage2", "warden", ["b-line", "meander"])],
)
def test_the_panel_beats_the_named_attackers_by_both_scores(game, defender, rivals):
    arm = Arm(game=game, defender=defender)

    def worst(names):
        scores = [evaluate(against(arm, name, range(24)))[:2] for name in names]
        return np.mean(scores, axis=2).min(axis=0)

    assert (worst(arm.rules.panel(arm.settings)) < worst(rivals)).all()


def test_the_worst_found_is_stock_where_that_does_most_harm(tmp_path):
    found = attack(Arm(defender="sleep"), tmp_path / "red", budget=4, episodes=16, workers=1)
    assert found.worst == found.stock and "base: stock" in found.adversary.read_text()

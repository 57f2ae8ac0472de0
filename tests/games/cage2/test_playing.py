"""CAGE 2 under the evaluator: its cells, its protocols, its defenders and its traces."""

import json

import numpy as np
import pytest

from cage_audit import cage2_env
from cage_audit.core.arm import Arm
from cage_audit.core.registry import parts_of
from cage_audit.games.cage2 import scenario
from cage_audit.games.cage2.network import as_network, stock_scenario
from cage_audit.games.cage2.spec import HOST_OF, VERB_OF, Decoy, Effect, Verb
from cage_audit.play.evaluate import evaluate
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import summarise
from cage_audit.weights.checkpoint import Checkpoint

CELLS = [f"{red}/{steps}" for steps in (30, 50, 100) for red in ("b-line", "meander", "sleep")]


def arm(defender="random", **settings):
    return Arm(game="cage2", defender=defender, **settings)


def as_published(defender, seed, **settings):
    return evaluate(
        arm(
            defender,
            protocol="as-published",
            revision="leaderboard",
            episodes=1000,
            first_seed=seed,
            **settings,
        )
    )


def means(scores, decimals):
    return [round(np.mean(cell), decimals) for cell in scores.cells.values()]


@pytest.mark.slow
def test_cardiffs_readme_comes_out_to_every_digit(released):
    scores = as_published("cardiff", 0)
    assert means(scores, 4) == [-3.4108, -5.539, 0, -6.3438, -8.8347, 0, -13.2378, -16.2844, 0]
    assert np.std(scores.cells["b-line/30"], ddof=1) == pytest.approx(1.7701572858977288, 1e-13)


@pytest.mark.slow
def test_the_leaderboard_played_cardiff_through_the_challenges_wrapper(released):
    scores = as_published("cardiff", 153, patches=["challenge-wrapper"])
    assert means(scores, 2) == [-3.47, -5.64, 0, -6.41, -8.69, 0, -13.76, -16.6, 0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("defender", "published"),
    [("restore-in-turn", -823.89), ("random", -2015.61), ("sleep", -3112.2)],
)
def test_the_leaderboards_baselines_come_out_to_every_digit(defender, published):
    assert round(np.mean(as_published(defender, 153).official), 2) == published


@pytest.mark.parametrize(
    ("defender", "adversary", "original"),
    [  # of the original's own agents, on its raw observations
        ("react-restore", "b-line", [-22.6, -10.4, -5.1, -460.5, -6.1, -38.1]),
        ("react-remove", "b-line", [-385.7, -414.8, -101.7, -459.5, -197.8, -461.8]),
        ("react-restore", "meander", [-36.3, -18.0, -30.3, -17.9, -48.3, -18.5]),
        ("react-remove", "meander", [-69.9, -37.5, -280.5, -41.6, -113.1, -164.9]),
    ],
)
def test_the_reacting_baselines_score_as_in_the_original(defender, adversary, original):
    played = arm(defender, adversary=adversary, steps=50, episodes=6, revision="leaderboard")
    assert evaluate(played).official == original


@pytest.mark.parametrize(
    ("settings", "cells"),
    [({}, CELLS), ({"steps": 50}, CELLS[3:6]), ({"adversary": "Meander"}, CELLS[1::3])],
)
def test_what_is_left_out_is_summed_over(settings, cells):
    scores = evaluate(arm(episodes=3, **settings))
    assert list(scores.cells) == cells
    assert scores.official == pytest.approx(np.sum(list(scores.cells.values()), axis=0))


def test_the_command_prints_the_nine_way_total_and_its_cells(cli):
    command = "evaluate --game cage2 --defender random --episodes 4 --json"
    result = json.loads(cli(*command.split()).stdout)
    assert [f"{cell['adversary']}/{cell['steps']}" for cell in result["cells"]] == CELLS
    assert result["mean"] == pytest.approx(sum(cell["mean"] for cell in result["cells"]))


def test_a_summary_keeps_the_cells_apart_and_its_losses_add_up(tmp_path):
    scores = evaluate(arm(episodes=30), tmp_path / "trace.parquet", batch_size=7)
    summary = summarise(Trace(tmp_path / "trace.parquet"))
    assert summary["score_meander_50"].tolist() == scores.cells["meander/50"]
    np.testing.assert_allclose(summary.filter(regex="^score_").sum(axis=1), scores.official)
    np.testing.assert_allclose(summary.filter(like="_loss").sum(axis=1), -summary["score"])
    assert (summary["restore_loss"] == summary["started_restore"]).all()


def test_a_trace_holds_what_the_environment_shows_and_hides(tmp_path):
    played = arm("random-decoys", adversary="meander", steps=60, episodes=1, first_seed=5)
    evaluate(played, tmp_path / "trace.parquet")
    [(_, steps)] = Trace(tmp_path / "trace.parquet")
    env, decoys = cage2_env("meander", 60), np.zeros(13, int)
    env.reset(seed=5)
    for step, action in enumerate(steps.sent[0]):
        observation, reward, *_ = env.step(action)
        seen = np.column_stack([steps.activity[0, step], steps.belief[0, step]])
        assert (observation.reshape(13, 2, 2) @ (2, 1) == seen).all()
        assert reward == steps.reward[0, step]
        assert (env.truth.access == steps.access[0, step]).all()
        if VERB_OF[action] == Verb.RESTORE:
            decoys[HOST_OF[action]] = 0
        if env.truth.effect == Effect.STARTED_DECOY:
            decoys[HOST_OF[action]] |= 1 << Decoy((action - 28) // 13)
        assert (decoys == steps.decoys[0, step]).all()
    assert steps.decoys.any()


@pytest.mark.parametrize("defender", ["react-restore", "react-remove"])
def test_a_blind_baseline_never_reacts(defender):
    asleep = evaluate(arm("sleep", episodes=5)).official
    assert evaluate(arm(defender, episodes=5, blind=True)).official == asleep
    assert evaluate(arm(defender, episodes=5)).official != asleep


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"revision": "2.1"}, "latest, leaderboard"),
        ({"rule": "O1"}, "CAGE 2 has no setting rule"),
        ({"sampler": "torch"}, "CAGE 2 has no setting sampler"),
        ({"patches": ["greedy"]}, "does not apply"),
        ({"adversary": "wrecker"}, "b-line, meander, sleep"),
        ({"adversary": "red"}, "Unknown adversary"),
        ({"defender": "keep"}, "--game cage4"),
        ({"scenario": "stale-ports"}, "no-stale-ports"),
        ({"steps": 2001}, "from 1 to 2000"),
    ],
)
def test_what_is_not_cage_2s_is_refused_by_name(settings, message):
    with pytest.raises(ValueError, match=message):
        arm(**settings)


def test_an_edited_default_that_no_recording_meets_is_noticed(monkeypatch):
    assert parts_of("cage2").original().is_repeated()
    edited = stock_scenario()
    edited["Hosts"]["Defender"]["ConfidentialityValue"] = "High"
    rules = scenario.network_rules
    monkeypatch.setattr(
        scenario, "network_rules", lambda _, fixed: rules(as_network(edited), fixed)
    )
    assert not parts_of("cage2").original().is_repeated()


def test_weights_of_the_other_game_are_refused(tmp_path):
    Checkpoint("keep", {"w": np.zeros(1, "f4")}).save(tmp_path / "keep.safetensors")
    with pytest.raises(ValueError, match="for keep, not for cardiff"):
        evaluate(arm("cardiff", weights=tmp_path / "keep.safetensors"))

"""What every game must do for the general code to work with it: see `games/game.py`."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from cage_audit import api, vector_env
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.prices import load_prices
from cage_audit.core.registry import STOCK_GAMES, defenders_of, game_named, parts_of
from cage_audit.play.evaluate import evaluate, play_built_in
from cage_audit.traces.checksums import check_arm
from cage_audit.traces.reader import Trace
from cage_audit.traces.summary import read_summary, summarise, write_summary

pytestmark = pytest.mark.parametrize("game", [*STOCK_GAMES, "corridor"])
STEPS, EPISODES = 40, 5


def arm_of(game, **settings):
    return Arm(**{"defender": "random", "steps": STEPS, "episodes": EPISODES} | settings, game=game)


def summary_of(arm, folder):
    evaluate(arm, folder / "trace.parquet")
    return summarise(Trace(folder / "trace.parquet"))


def test_its_defenders_include_the_baselines_and_our_ppo(game):
    assert {"sleep", "random", "ppo"} <= set(defenders_of(game))


def test_its_sizes_are_those_that_its_simulator_gives(game):
    arm = arm_of(game)
    layout = arm.rules.layout(arm.settings)
    simulator = arm.rules.simulator([0, 1], arm.settings._replace(adversary=arm.cells[0].adversary))
    simulator.reset()
    assert simulator.observations().shape == (2, *layout.highs.shape)
    assert simulator.action_masks().shape == (2, len(layout.agents), max(layout.action_counts))
    assert simulator.state().shape == (2, len(simulator.state_labels))
    assert not simulator.verbs_started(simulator.sleeps()).any()


def test_its_own_settings_can_be_stored(game):
    rules, arm = game_named(game), Arm(game=game, defender="sleep")
    assert json.dumps(asdict(rules.load_adversary(arm.adversary)))
    assert rules.scenario_changes(arm.settings) == {}
    assert Arm.model_validate_json(arm.model_dump_json()) == arm
    assert list(load_prices(None, game).actions) == list(rules.priced_verbs)


@pytest.mark.parametrize("setting", ["revision", "adversary", "scenario", "defender"])
def test_an_unknown_name_is_refused_by_name(game, setting):
    with pytest.raises(ValueError, match="nonesuch"):
        arm_of(game, **{setting: "nonesuch"})


def test_its_engine_repeats_its_original(game):
    assert parts_of(game).original().is_repeated() is (True if game in STOCK_GAMES else None)


def test_a_score_depends_on_its_seed_alone(game):
    scores = evaluate(arm_of(game)).official
    assert len(scores) == EPISODES and len(set(scores)) > 1
    assert evaluate(arm_of(game), batch_size=2, workers=2).official == scores
    assert evaluate(arm_of(game, first_seed=3, episodes=2)).official == scores[3:]


def test_a_draw_changes_the_defenders_choices_alone(game):
    for defender, differs in (("random", True), ("sleep", False)):
        tied, drawn = (evaluate(arm_of(game, defender=defender, draw=d)) for d in (None, 99))
        assert (tied.official != drawn.official) == differs


def test_a_trace_gives_back_what_was_played(game, tmp_path):
    arm = arm_of(game)
    scores = evaluate(arm, tmp_path / "trace.parquet", batch_size=2)
    trace, played = Trace(tmp_path / "trace.parquet"), list(play_built_in(arm).batches)
    assert trace.game == game
    assert trace.episodes == [episode for batch in played for episode in batch.episodes]
    read = list(trace)
    for column in played[0].steps._fields:
        ours, stored = ([getattr(b.steps, column) for b in each] for each in (played, read))
        np.testing.assert_array_equal(np.concatenate(stored), np.concatenate(ours), column)

    write_summary(summarise(trace), tmp_path / "summary.csv")
    summary = read_summary(tmp_path / "summary.csv")
    assert summary["seed"].tolist() == list(arm.seeds)
    assert summary["score"].tolist() == scores.official
    assert summary["executed_score"].tolist() == scores.executed
    check_arm(summary, arm, tmp_path)
    with pytest.raises(InputError, match="other settings"):
        check_arm(summary, arm_of(game, steps=STEPS + 1), tmp_path)


def test_a_cap_bounds_spend_and_a_cap_of_nothing_is_sleep(game, tmp_path):
    cap, prices = 7, load_prices(None, game).actions
    capped = summary_of(arm_of(game, cap=cap), tmp_path)
    spend = sum(capped[f"started_{verb}"] * price for verb, price in prices.items())
    cells = len({episode.cell for episode in Trace(tmp_path / "trace.parquet").episodes})
    assert spend.between(1, cap * cells).all() and capped["actions_over_cap"].all()
    asleep = evaluate(arm_of(game, defender="sleep")).executed
    assert evaluate(arm_of(game, cap=0)).executed == asleep
    assert evaluate(arm_of(game, cap=10**6)) == evaluate(arm_of(game))


def test_blinding_leaves_the_game_itself_alone(game):
    assert evaluate(arm_of(game, blind=True)) == evaluate(arm_of(game))


def test_its_vector_environment_repeats_for_a_seed(game):
    def rewards(seed):
        env = vector_env(10, game, steps=STEPS)
        observations, _ = env.reset(seed=seed)
        assert observations in env.observation_space
        return [env.step(np.zeros(10, int))[1].tolist() for _ in range(STEPS - 1)]

    assert rewards(1) == rewards(1) != rewards(20)


def test_a_policy_file_plays_it_as_its_vector_environment_does(game, tmp_path):
    (policy := tmp_path / "last.py").write_text(
        "def act(agent, observation, info):\n    return len(info['action_mask']) - 1"
    )
    attacker = arm_of(game).cells[0].adversary
    scores = api.evaluate(policy, game=game, adversary=attacker, steps=STEPS, episodes=2).scores
    layout = game_named(game).layout(arm_of(game).settings)
    env = vector_env(2 * len(layout.agents), game, 0, adversary=attacker, steps=STEPS)
    env.reset()
    totals, is_over = 0, [False]
    while not is_over[0]:
        _, rewards, _, is_over, _ = env.step(np.tile(layout.action_counts - 1, 2))
        totals += rewards[:: env.agents]
    assert scores == pytest.approx(totals)

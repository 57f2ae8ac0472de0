import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from conftest import DATA
from gymnasium.vector import VectorEnv
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import cage_audit
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.game import GameSettings
from cage_audit.defenders.cage4.learned import ZonePlayer
from cage_audit.defenders.cage4.learner import ShapedRewards, ZoneNetwork
from cage_audit.play.evaluate import evaluate
from cage_audit.train import run
from cage_audit.train.forward import Player, sampled
from cage_audit.train.general import PPO, Recipe
from cage_audit.train.networks import Mlp
from cage_audit.train.rollouts import Experience, advantages
from cage_audit.train.settings import TrainSettings
from cage_audit.weights.checkpoint import Checkpoint, read_checkpoint

RUNS = {
    "cage4": {"defender": "ppo", "steps": 30, "scenario": "repaired"},
    "cage2": {"defender": "ppo", "game": "cage2", "steps": 10},
    "warden": {"defender": "warden", "game": "cage2"},
}


def settings(name, **changes):
    return TrainSettings(seed=3, budget="smoke", **RUNS[name] | changes)


def experience_of(learner):
    rollouts = [learner._play(env, 0) for env in learner.envs]
    return Experience(rollouts, (0, 1), learner.recipe, learner.unroll)


@pytest.fixture(autouse=True)
def no_curve(monkeypatch):
    monkeypatch.setattr(run, "draw_curve", lambda *arguments: None)


def test_a_decision_earns_the_rewards_until_the_next_and_is_discounted_by_its_steps():
    rewards, free = np.array([[1.0], [2], [4], [8]]), np.array([[True], [False], [False], [True]])
    found = advantages(rewards, free, np.array([10.0, 20]), Recipe(discount=0.5, gae_lambda=0.25))
    last = 8 - 20
    assert found.tolist() == [1 + 2 / 2 + 4 / 4 + (20 + 0.25 * last) / 8 - 10, last]


def test_only_free_agents_decide_and_only_among_allowed_actions():
    env = cage_audit.vector_env(10, steps=40, aligned=True, memory=True)
    decisions = experience_of(learner := PPO(env, ZoneNetwork())).rows
    assert learner.update(0)["game_steps"] == 2 * 39
    assert 0 < len(decisions.actions) < 10 * 39
    assert not decisions.observations[:, env.observation_labels().index("busy")].any()
    assert np.take_along_axis(decisions.masks, decisions.actions[:, None], 1).all()


def test_shaping_adds_only_the_cost_of_what_red_holds_at_the_end():
    plain, shaped = (
        cage_audit.vector_env(5, seed=1, steps=150),
        ShapedRewards("cage4", 5, GameSettings(steps=150), {}, seed=1),
    )
    plain.reset(), shaped.reset()
    plain.action_space.seed(0)
    added = []
    for _ in range(149):
        actions = plain.action_space.sample()
        assert (plain.step(actions)[1] == shaped.step(actions)[1]).all()
        added.append(shaped.own_rewards() - plain.own_rewards())
    assert np.max(added) > 0.5
    truth = dict(zip(plain.state_labels, plain.state()[0], strict=True))
    for agent, total in enumerate(np.sum(added, axis=0)):
        hosts = [each[8:] for each in plain.action_labels(agent) if each.startswith("Restore")]
        held = [truth[f"access {host}"] for host in hosts]
        assert total == pytest.approx(-0.7 * held.count(1) - 2.5 * held.count(2))


def test_a_run_that_outlasts_its_schedule_begins_it_again():
    env = cage_audit.vector_env(2, "cage2", steps=3)
    learner, rates = PPO([env], Mlp(52, 145), Recipe(learning_rate=0.004, horizon=4)), []
    for number in range(6):
        learner.update(number)
        rates.append(1000 * learner.optimisers[0].param_groups[0]["lr"])
    assert rates == pytest.approx([4, 3, 2, 1, 4, 3])


def test_a_users_network_learns():
    class Linear(torch.nn.Linear):
        def forward(self, observations):
            outputs = super().forward(observations)
            return outputs[:, 1:], outputs[:, 0]

    # Against Sleep, all that it has to learn is not to pay for Restores.
    torch.manual_seed(0)
    env = cage_audit.vector_env(64, "cage2", adversary="sleep", steps=10)
    learner = PPO([env], Linear(52, 146), Recipe(learning_rate=0.05, minibatch=128, discount=0.5))
    scores = [learner.update(number)["score"] for number in range(12)]
    assert scores[0] < -0.6 and scores[-1] > -0.2


def test_a_network_is_not_called_while_every_agent_is_busy():
    class Restorer(torch.nn.Linear):
        def forward(self, observations):
            assert len(observations)
            outputs = super().forward(observations)
            return outputs[:, 1:] + 100 * restores, outputs[:, 0]

    env = cage_audit.vector_env(5, steps=11, aligned=True)
    restores = torch.tensor([label.startswith("Restore") for label in env.action_labels(4)])
    network = Restorer(env.single_observation_space.shape[0], len(restores) + 1)
    assert len(experience_of(PPO(env, network)).rows.actions) == 2 * 5


def test_the_entropy_bonus_spreads_the_odds_where_no_action_is_better():
    class Fixed(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.logits = torch.nn.Parameter(5.0 * (torch.arange(145) == 0))

        def forward(self, observations):
            return self.logits.expand(len(observations), -1), torch.zeros(len(observations))

    env = cage_audit.vector_env(64, "cage2", adversary="sleep", steps=10)
    learner = PPO([env], Fixed(), Recipe(learning_rate=0.1, entropy_weight=5, minibatch=128))
    entropies = [learner.update(number)["entropy"] for number in range(6)]
    assert entropies[0] < 3.5 and entropies[-1] > 4.5


def random_weights(network):
    torch.manual_seed(0)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    tensors = {f"network.{name}": each.numpy() for name, each in network.state_dict().items()}
    return Checkpoint("ppo", tensors)


@pytest.mark.parametrize("by_zone", [False, True])
def test_numpy_gives_torchs_logits(by_zone):
    env = cage_audit.vector_env(10, seed=0, aligned=True, memory=True)
    env.reset()
    env.action_space.seed(0)
    observations, *_ = [env.step(env.action_space.sample()) for _ in range(60)][-1]
    features = observations.shape[1]
    network, player = (ZoneNetwork(), ZonePlayer) if by_zone else (Mlp(features, 7), Player)
    found = player(random_weights(network), features).logits(observations)
    expected = network(torch.tensor(observations).float())[0].detach().numpy()
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_hosts_features_move_the_actions_on_that_host():
    env = cage_audit.vector_env(5, seed=0, aligned=True, memory=True)
    features, actions = env.observation_labels(4), np.array(env.action_labels(4))
    weights = random_weights(ZoneNetwork())
    weights.tensors["network.zone_actions.weight"][:] = 0  # by which every host moves them all
    player, start = ZonePlayer(weights, len(features)), env.reset()[0][4]
    hosts = {label.split()[-1] for label in actions if label.startswith("Restore")}
    moved = player.logits(start + np.eye(len(features), dtype=np.int8)) - player.logits(start[None])
    for feature, change in zip(features, moved, strict=True):
        targets = {label.split()[-1] for label in actions[abs(change) > 1e-9]}
        assert targets == {feature.split()[-1]} & hosts


def test_sampling_follows_the_odds_and_the_mask():
    logits, draws = np.log([[9.0, 1, 9, 3]] * 8), np.arange(8) / 8 + 0.01
    assert sampled(logits, np.array([0, 1, 0, 1]), draws).tolist() == [1] * 2 + [3] * 6


@pytest.mark.parametrize("name", RUNS)
def test_a_resumed_run_ends_with_the_same_bits_and_logs_each_update_once(name, tmp_path):
    run.train(settings(name), 3, tmp_path / "whole")
    for updates in (1, 3):
        run.train(settings(name), updates, tmp_path / "cut")
    whole, cut = ((tmp_path / each / "state.safetensors").read_bytes() for each in ("whole", "cut"))
    assert whole == cut
    board = EventAccumulator(str(tmp_path / "cut/tensorboard")).Reload()
    for tag in ("kl", "clip_fraction", "explained_variance", "seconds/learning"):
        assert [event.step for event in board.Scalars(tag)] == [1, 2, 3]


@pytest.mark.slow
def test_checkpoints_play_without_torch_whatever_the_batch(tmp_path):
    script = ["import sys; sys.modules['torch'] = None", "from cage_audit.core.arm import Arm"]
    script.append("from cage_audit.play.evaluate import evaluate")
    expected = []
    for name, given in RUNS.items():
        run.train(settings(name), 1, tmp_path / name)
        arm = given | {"weights": str(tmp_path / name), "episodes": 3}
        expected.append(str(evaluate(Arm(**arm)).official))
        script.append(f"print(evaluate(Arm(**{arm!r}), batch_size=1).official)")
    played = subprocess.check_output([sys.executable, "-c", "\n".join(script)], text=True)
    assert played.splitlines() == expected


def test_a_revision_is_named_in_any_letter_case():
    typed = settings("cage2", revision="Leaderboard")
    assert typed == settings("cage2", revision="leaderboard")
    assert Arm(game="cage2", defender="sleep", revision="LATEST").revision == "latest"


def test_bad_input_names_its_fix(tmp_path):
    with pytest.raises(InputError, match="--device cpu"):
        run.train(settings("cage2", device="abacus"), 1, tmp_path / "device")
    with pytest.raises(InputError, match="--weights"):
        evaluate(Arm(defender="ppo"))
    run.train(settings("cage2"), 1, tmp_path / "cage2")
    with pytest.raises(InputError, match="--game"):
        evaluate(Arm(defender="ppo", weights=tmp_path / "cage2"))


class Counter(torch.nn.Module):
    """Its state counts the steps, and it reports that as its value."""

    def __init__(self, actions):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.zeros(actions))

    def initial_state(self, rows):
        return torch.zeros(rows), torch.zeros(rows)

    def forward(self, observations, state):
        steps, total = state[0] + 1, state[1] + observations.sum(1)
        return self.logits * total[:, None] / 99, steps, (steps, total)


def test_a_state_takes_in_every_step_and_begins_anew_with_each_episode():
    envs = [cage_audit.vector_env(5, steps=n, autoreset="same-step") for n in (12, 8)]
    network = Counter(242)
    torch.nn.init.normal_(network.logits)
    learner = PPO(envs, network, Recipe(learning_rate=1e-12, minibatch=8), unroll=4)
    row = learner.update(0)
    assert abs(row["kl"]) < 1e-9  # so learning met the states that playing did
    rows = experience_of(learner).rows
    assert rows.values.tolist() == np.repeat([*range(1, 12), *range(1, 8)], 5).tolist()
    assert not rows.is_free.all()


class Cue(VectorEnv):
    """A bit is shown once, and repeating it three steps later is paid."""

    num_envs = 64

    def reset(self, *, seed):
        self._bits, self._step = np.random.default_rng(seed).integers(2, size=64), 0
        self._infos = {"action_mask": np.ones((64, 2), bool)}
        return 2.0 * self._bits[:, None] - 1, self._infos

    def step(self, actions):
        self._step += 1
        ends = np.full(64, self._step == 4)
        return np.zeros((64, 1)), 1.0 * ends * (actions == self._bits), ends, ends, self._infos


def test_a_recurrent_network_learns_to_remember():
    class Gru(torch.nn.GRUCell):
        def initial_state(self, rows):
            return torch.zeros(rows, 8)

        def forward(self, observations, state):
            state = super().forward(observations, state)
            return 4 * state[:, :2], state[:, 2:3], state

    torch.manual_seed(0)
    learner = PPO(Cue(), Gru(1, 8), Recipe(learning_rate=0.03, minibatch=128))
    scores = [learner.update(number)["score"] for number in range(25)]
    assert scores[0] < 0.7 and scores[-1] > 0.9


@pytest.mark.parametrize("name", ["cage4", "cage2"])
def test_threads_change_no_bit(name, tmp_path):
    for threads in (1, 3):
        run.train(settings(name), 2, tmp_path / str(threads), threads=threads)
    one, three = ((tmp_path / each / "state.safetensors").read_bytes() for each in "13")
    assert one == three


def test_every_setting_is_a_flag_and_a_run_resumes_only_with_the_same(cli, tmp_path, monkeypatch):
    built, build = [], PPO.__init__
    monkeypatch.setattr(PPO, "__init__", lambda *given: build(*given) or built.append(given[0]))
    recipe = Recipe(0.01, 0.02, 3, 0.4, 0.5, 6, 70, 0.08, 0.9, 1.0)
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in vars(recipe).items()][:-1]
    (reward := tmp_path / "pay.py").write_text("def reward(step): return step.official * 0 + 1")
    flags += ["--team-reward", "--games=2", "--adversary=b-line", "--adversary=Meander"]
    command = ["train", "--defender=ppo", "--game=cage2", "--seed=0", "--steps=9", "--updates=1"]
    command += ["--out", tmp_path / "run", "--reward", reward]
    assert cli(*command, *flags).returncode == 0
    (learner,) = built
    assert learner.recipe == recipe
    played = [(env.batch.settings.adversary, env.num_envs) for env in learner.envs]
    assert played == [("b-line", 2), ("meander", 2)]
    row = learner.update(1)
    assert row["learned_return"] == 9 and row["score"] < 0
    assert "learning_rate was 0.01 and is now left out" in cli(*command, *flags[1:]).stderr
    assert "more_adversaries was ['meander']" in cli(*command, *flags[:-1]).stderr
    assert "discount must be a number from 0 to 1" in cli(*command, "--discount=2").stderr
    assert "no --reward" in cli(*command, "--defender=keep", "--game=cage4", "--steps=10").stderr
    reward.write_text("def reward(step): return step.official")
    assert "reward was" in cli(*command, *flags).stderr


def test_a_network_or_an_environment_that_does_not_fit_is_named():
    env, other = (cage_audit.vector_env(2, "cage2", steps=2, memory=each) for each in (False, True))
    for envs, network, said in [
        (env, Mlp(51, 145), r"observations of shape \(2, 52\)"),
        (env, Mlp(52, 14), r"logits of shape \(2, 14\)"),
        (env, torch.nn.Linear(52, 145), "no values"),
        ([env, other], Mlp(52, 145), "differ in their features"),
        (cage_audit.cage2_env(), Mlp(52, 145), "what vector_env or attack_env makes"),
    ]:
        with pytest.raises(InputError, match=said):
            PPO(envs, network).update(0)


def test_a_run_that_an_earlier_release_began_resumes(tmp_path):
    folder = shutil.copytree(DATA / "stored/8173d48/ppo-run", tmp_path / "run")
    before, log = read_checkpoint(folder / "state.safetensors"), (folder / "log.csv").read_text()
    assert run.train(settings("cage4"), 2, folder) == 2
    after = read_checkpoint(folder / "state.safetensors").tensors
    assert after["adam.network.host.step"] == before.tensors["adam.network.host.step"] + 1
    assert 0 < abs(after["network.host"] - before.tensors["network.host"]).max() < 0.01
    assert (folder / "log.csv").read_text().startswith(log)

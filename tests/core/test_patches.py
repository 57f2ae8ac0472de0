"""Each patch changes what it says, and without it the released behaviour stands."""

import numpy as np
import pytest
import torch

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.defenders.cage4.catalogue import TRAINING_ARMS
from cage_audit.defenders.cage4.hmarl.defender import Hmarl
from cage_audit.defenders.cage4.hmarl.training import HmarlLearner
from cage_audit.defenders.cage4.keep.training.recipe import KeepLearner
from cage_audit.defenders.patches import Behaviour, all_patches, behaviour_with
from cage_audit.games.cage4.engine.actions import TARGETS, Verb
from cage_audit.play.evaluate import evaluate
from cage_audit.play.loop import play_with
from cage_audit.train.run import train
from cage_audit.train.settings import TrainSettings
from cage_audit.weights.checkpoint import read_checkpoint


def learner(*patches):
    return KeepLearner(TrainSettings(defender="keep", seed=7, steps=12, patches=patches))


def first_network(learner, update, episode):
    simulator, _ = learner.start_episode(5 * update, episode)
    return int(simulator.worlds["stream"]["low"][0])


@pytest.fixture(scope="module")
def new_weights():
    hmarl = HmarlLearner(TrainSettings(defender="hmarl", seed=0))
    return {"keep": learner().actors(), "hmarl": hmarl.actors()}


def steps_of(weights, defender, *patches, **arm):
    arm = Arm(defender=defender, patches=patches, **arm)
    return next(play_with(arm, lambda: arm.built_in.build(arm, weights[defender]), 1)).steps


@pytest.mark.parametrize("defender", ["keep", "hmarl"])
def test_check_off_sends_restores_to_busy_agents(new_weights, defender):
    on, off = (steps_of(new_weights, defender, *p) for p in [(), [f"{defender}-check-off"]])
    assert not (on.sent[on.busy] // TARGETS == Verb.RESTORE).any()
    assert (off.sent[off.busy] // TARGETS == Verb.RESTORE).any()
    assert np.array_equal(on.executed, off.executed) == (defender == "hmarl")


def test_keep_check_off_trains_on_busy_steps():
    for patches, stores_all in [((), False), (("keep-check-off",), True)]:
        _, experience = learner("five-of-25", *patches).collect(0)
        stored = [len(episode.rewards) for episodes in experience for episode in episodes]
        assert (set(stored) == {12}) == stores_all


def test_greedy_makes_the_draw_irrelevant(new_weights):
    for patches, same in [((), False), (("greedy",), True)]:
        one, other = (steps_of(new_weights, "hmarl", *patches, draw=draw) for draw in (1, 2))
        assert np.array_equal(one.sent, other.sent) == same


def test_seed_sampler_makes_an_as_published_run_repeat(new_weights, tmp_path):
    new_weights["hmarl"].save(path := tmp_path / "new.safetensors")
    for patches, same in [((), False), (("seed-sampler",), True)]:
        arm = Arm(
            defender="hmarl", weights=path, protocol="as-published", patches=patches, episodes=4
        )
        assert (evaluate(arm).official == evaluate(arm).official) == same


def test_distinct_envs_gives_each_worker_its_own_network():
    for patches, networks in [((), 1), (("distinct-envs",), 3)]:
        trainer = learner(*patches)
        assert len({first_network(trainer, u, e) for u in range(2) for e in range(3)}) == networks


def test_fresh_networks_gives_each_episode_its_own_network():
    trainer = learner("fresh-networks")
    assert len({first_network(trainer, u, e) for u in range(2) for e in range(3)}) == 6


def test_seed_workers_takes_the_papers_seeds():
    papers = np.random.SeedSequence([7, 10, 3]).generate_state(2)[0]
    assert learner("seed-workers").start_episode(10, 3)[1] == papers
    assert learner().start_episode(10, 3)[1] != papers


def test_seed_shuffle_gives_each_agent_the_papers_generator():
    seed = int(np.random.SeedSequence([7, 0, 1003]).generate_state(1)[0])
    expected = torch.randperm(12, generator=torch.Generator().manual_seed(seed)).tolist()
    for patches, same in [((), False), (("seed-shuffle",), True)]:
        _, experience = learner("five-of-25", "keep-check-off", *patches).collect(0)
        assert (experience[3][0].order.tolist() == expected) == same


@pytest.mark.parametrize(
    ("patches", "played", "read"),
    [((), 25, 5), (("five-of-25",), 5, 5), (("read-all-25",), 25, 25)],
)
def test_how_many_episodes_are_played_and_read(patches, played, read):
    scores, experience = learner(*patches).collect(0)
    assert (len(scores), len(experience[0])) == (played, read)


@pytest.mark.parametrize(("patches", "size"), [((), 459_783), (("edge-head",), 476_167)])
def test_edge_head_builds_the_released_shape(patches, size):
    assert sum(p.numel() for p in learner(*patches).agents[0].actor.parameters()) == size


def test_warm_start_begins_from_the_given_weights(tmp_path):
    common = {"defender": "hmarl", "budget": "smoke", "steps": 20, "learning_rate_scale": 1e-6}
    train(TrainSettings(seed=1, **common), 1, tmp_path / "first")
    first = read_checkpoint(start := tmp_path / "first/state.safetensors")
    for name, options in [("cold", {}), ("warm", {"patches": ["warm-start"], "weights": start})]:
        train(TrainSettings(seed=2, **common, **options), 1, tmp_path / name)
        actors = read_checkpoint(tmp_path / name / "actors.safetensors")
        close = all(np.allclose(t, first.tensors[n], atol=1e-6) for n, t in actors.tensors.items())
        assert close == (name == "warm")
        Hmarl(actors)


def test_every_switch_has_a_patch_that_changes_it():
    changed = {key for patch in all_patches().values() for key in patch.sets}
    assert changed == set(vars(Behaviour()))
    for name, patch in all_patches().items():
        assert behaviour_with([name], patch.defenders[0], patch.stages[0]) != Behaviour()
    assert all(set(patches) <= set(all_patches()) for patches in TRAINING_ARMS.values())


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["edge_head"], "'edge_head' is unknown.*edge-head"),
        (["hmarl-check-off"], "does not apply"),
        (["five-of-25", "read-all-25"], "Choose one"),
    ],
)
def test_a_wrong_patch_is_named(names, message):
    with pytest.raises(InputError, match=message):
        behaviour_with(names, "keep", "train")


def test_the_command_lists_them_all(cli):
    listed = [line.split()[0] for line in cli("patches").stdout.splitlines() if line[:1].isalpha()]
    assert listed == list(all_patches())

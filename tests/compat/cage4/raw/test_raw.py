import gzip
import json
import pickle
import zlib

import numpy as np
import pytest
from conftest import DATA

from cage_audit.compat.cage4.raw.blue import raw_observation
from cage_audit.compat.cage4.raw.true_state import true_state
from cage_audit.compat.original.cage4.driver import spelt, spelt_observation
from cage_audit.games.cage4.engine.actions import SLEEP, Verb, action_of
from cage_audit.games.cage4.engine.adversaries import Adversary
from cage_audit.games.cage4.engine.layout import FIRST_SERVER, HOST_NAMES
from cage_audit.games.cage4.engine.simulator import Simulator

# Recorded from CybORG: a red that withdraws, then four scenarios that `driver.edit_cyborg` made.
# Observations and true states are kept as checksums of their `spelt` text.
EPISODES = json.loads(gzip.decompress((DATA / "cage4-edited.gz").read_bytes()))
PARTS = ("System info", "Sessions", "Interfaces", "User info", "Processes", "Files", "Services")
EVERYTHING = dict.fromkeys(HOST_NAMES, dict.fromkeys(PARTS, "All"))


def checksum(texts):
    return zlib.crc32("\n".join(texts).encode())


@pytest.mark.parametrize(
    "episode", EPISODES, ids=lambda each: "-".join(each["scenario"] or ["red"])
)
def test_an_edited_cyborg_gives_the_same_rewards_observations_and_true_states(episode):
    adversary = Adversary(**episode["adversary"])
    simulator = Simulator([episode["seed"]], adversary, scenario=episode["scenario"])
    simulator.reset()
    world = simulator.worlds[0]

    def observed():
        return checksum(spelt_observation(raw_observation(world, agent)) for agent in range(5))

    assert observed() == episode["raw"][0]
    true_states = {}
    for step, actions in enumerate(episode["actions"], 1):
        simulator.step(np.array([actions], np.int16), np.zeros((1, 5), np.uint8))
        assert (world["reward"], observed()) == (episode["rewards"][step - 1], episode["raw"][step])
        if step % 100 == 0:
            true_states[str(step)] = checksum(map(spelt, true_state(world, EVERYTHING).values()))
    assert true_states == episode["true_states"]


def test_an_observation_has_the_others_messages_and_is_the_readers_own():
    simulator = Simulator([0])
    simulator.reset()
    world = simulator.worlds[0]
    assert "message" not in raw_observation(world, 0)
    actions = np.array([[action_of(Verb.DEPLOY_DECOY, FIRST_SERVER), *[SLEEP] * 4]], np.int16)
    for _ in range(2):
        simulator.step(actions, np.array([[255, 128, 0, 0, 1]], np.uint8))
    observation = raw_observation(world, 0)
    assert [np.flatnonzero(bits).tolist() for bits in observation["message"]] == [[0], [], [], [7]]
    assert observation["message"][0].dtype == bool
    before = spelt(pickle.loads(pickle.dumps(observation)))
    observation[HOST_NAMES[FIRST_SERVER]]["Processes"][0].clear()
    assert spelt(raw_observation(world, 0)) == before

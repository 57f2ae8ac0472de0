import numpy as np
import pytest

from cage_audit.core.arm import Arm
from cage_audit.defenders.cage2.warden.beliefs import Beliefs
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.spec import HOSTS, USER0, Access
from cage_audit.play.evaluate import evaluate


@pytest.mark.parametrize("revision", ["latest", "leaderboard"])
@pytest.mark.parametrize("adversary", ["b-line", "meander"])
def test_alerts_alone_tell_what_red_holds(adversary, revision):
    simulator, beliefs = Simulator(range(100), adversary, 100, revision), Beliefs(100, revision)
    simulator.reset()
    generator, defended = np.random.default_rng(0), np.arange(HOSTS) != USER0
    while not simulator.done:
        moves = (generator.random(beliefs.masks.shape) * beliefs.masks).argmax(axis=1)
        simulator.step(beliefs.actions(moves)[:, None])
        beliefs.observe(simulator.worlds["alert"])
        access = simulator.worlds["access"][:, : len(defended)][:, defended]
        assert (beliefs._seen["has_shell"][:, defended] == (access >= Access.USER)).all()
        assert (beliefs._seen["has_root"][:, defended] == (access == Access.ROOT)).all()


@pytest.mark.parametrize("revision", ["latest", "leaderboard"])
def test_the_shipped_weights_beat_the_best_published_cells(revision):
    scores = evaluate(Arm(game="cage2", defender="warden", revision=revision, episodes=100))
    assert np.mean(scores.official) > -51.64
    assert not any(scores.cells["sleep/100"])

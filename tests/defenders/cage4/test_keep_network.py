"""The two fast paths, compiled play and batched training, against a plain dense model."""

import copy

import dense_keep
import numpy as np
import pytest
import torch

from cage_audit.defenders.cage4.catalogue import DEFENDERS, TRAINING_ARMS
from cage_audit.defenders.cage4.keep.defender import Keep
from cage_audit.defenders.cage4.keep.training.batch import batch_of
from cage_audit.defenders.cage4.keep.training.recipe import CLIP, KeepLearner, Transitions
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.train.settings import TrainSettings

torch.set_num_threads(1)  # threads only wait for one another on matrices this small


def play(learner, agent):
    """The agent's rows, and its graph, choice and log-odds at each decision."""
    simulator = Simulator([3], "wrecker", 90)
    defender, decisions = Keep(learner.actors()), []
    simulator.reset()
    defender.start(sight := simulator.sight(DEFENDERS["keep"].reads, [0]))
    for _ in range(90):
        decision = defender.decide(sight)
        if decision.choices[0, agent] >= 0:
            phase = simulator.worlds["phase"][0]
            graph = dense_keep.dense_graph(defender.graph(0, agent), agent, phase)
            decisions.append(
                (graph, decision.choices[0, agent], decision.log_probabilities[0, agent])
            )
        simulator.step(decision.actions, decision.messages)
    return defender.rows(0, agent), *zip(*decisions, strict=True)


@pytest.mark.parametrize(("agent", "patches"), [(4, ("edge-head",)), (1, ())])
def test_outputs_and_gradients_equal_the_dense_models(agent, patches):
    learner = KeepLearner(TrainSettings(defender="keep", seed=1, patches=patches))
    fast = learner.agents[agent]
    with torch.no_grad():  # new weights are so small that a mix-up would hardly show
        for parameter in fast.parameters():
            parameter.mul_(2).add_(0.01 * torch.randn_like(parameter))
    rows, graphs, choices, played_log_probs = play(learner, agent)
    assert max(len(graph.features) for graph in graphs) > len(graphs[0].features) + 10

    order = np.random.default_rng(0).permutation(len(graphs))
    choices = torch.tensor(np.array(choices)[order]).long()
    plain = copy.deepcopy(fast).double()
    policy = torch.distributions.Categorical(
        torch.stack([dense_keep.odds(plain.actor, graphs[index]) for index in order])
    )
    values = torch.stack([dense_keep.value(plain.critic, graphs[index]) for index in order])
    log_probs = policy.log_prob(choices)
    np.testing.assert_allclose(np.array(played_log_probs)[order], log_probs.detach(), atol=2e-5)

    batch = batch_of(rows, agent, order)
    np.testing.assert_allclose(
        fast.actor(batch.actor, batch.heads).exp().detach(), policy.probs.detach(), atol=2e-6
    )
    np.testing.assert_allclose(fast.critic(batch.critic).detach(), values.detach(), atol=2e-5)

    returns, advantages, drift = torch.randn(3, len(order))
    old = log_probs.detach().float() + 0.3 * drift  # far enough for the clip to matter
    ratio = (log_probs - old).exp()
    expected = [
        -torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean(),
        (values - returns).square().mean(),
        policy.entropy().mean(),
    ]
    losses = fast.losses(Transitions(None, None, order, batch, choices, old), returns, advantages)
    np.testing.assert_allclose(losses.detach(), torch.stack(expected).detach(), atol=2e-5)
    losses.sum().backward()
    sum(expected).backward()
    for (name, ours), theirs in zip(fast.named_parameters(), plain.parameters(), strict=True):
        assert (ours.grad - theirs.grad).norm() <= 2e-4 * theirs.grad.norm(), name


def test_each_update_learns_from_the_policy_that_played():
    """Stale weights in play, or a batch that a later episode overwrites, would break this."""
    learner = KeepLearner(
        TrainSettings(defender="keep", seed=1, patches=TRAINING_ARMS["F"], steps=25)
    )
    for update in range(2):
        _, experience = learner.collect(update)
        for agent in (0, 4):
            for seen in experience[agent]:
                log_probs = learner.agents[agent].actor(seen.batch.actor, seen.batch.heads)
                chosen = log_probs.detach().gather(1, seen.choices[:, None])[:, 0]
                np.testing.assert_allclose(chosen, seen.log_probs, atol=1e-5)
            learner.learn(agent, experience[agent])

"""The trainer's compiled parts compute what torch does."""

import numpy as np
import pytest
import torch

import cage_audit
from cage_audit.defenders.cage4.learner import ZoneNetwork
from cage_audit.train.choices import Aims, choose, loss_slopes
from cage_audit.train.kernels import Compiled
from cage_audit.train.networks import Mlp
from cage_audit.train.recipe import Recipe


@pytest.mark.parametrize("build", [ZoneNetwork, lambda: Mlp(548, 248), lambda: Mlp(548, 16, 90)])
def test_a_networks_kernels_give_its_outputs_and_its_gradients(build):
    env = cage_audit.vector_env(10, seed=0, aligned=True, memory=True)
    env.reset(), env.action_space.seed(0), torch.manual_seed(0)
    observations, *_ = [env.step(env.action_space.sample()) for _ in range(80)][-1]
    compiled = Compiled.of(network := build())
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.1)
    compiled.load()
    expected = network(torch.tensor(observations).float())
    for found, wanted in zip(compiled(observations), expected, strict=True):
        np.testing.assert_allclose(found, wanted.detach(), atol=1e-4)
    slopes = [torch.randn_like(each) * (torch.rand_like(each) < 0.7) for each in expected]
    found = compiled.gradients(observations, *(each.numpy() for each in slopes))
    wanted = torch.autograd.grad(expected, [*network.parameters()], slopes)
    torch.testing.assert_close(found, wanted, atol=1e-3, rtol=1e-4)


def test_a_subclass_is_left_to_torch():
    assert Compiled.of(type("Mine", (Mlp,), {})(3, 2)) is None


def test_the_slopes_are_those_of_ppos_loss():
    torch.manual_seed(0)
    logits, values = torch.randn(60, 21, requires_grad=True), torch.randn(60, requires_grad=True)
    masks, counts = torch.rand(60, 21) < 0.5, torch.rand(60) < 0.8
    outputs = logits.detach().numpy(), values.detach().numpy()
    actions, drawn = choose(outputs[0], masks.numpy(), np.random.default_rng(0).random(60))
    log_probs = logits.masked_fill(~masks, -np.inf).log_softmax(1)[range(60), actions]
    np.testing.assert_allclose(drawn, log_probs.detach(), atol=1e-5)

    old, (gains, targets) = log_probs.detach() + torch.randn(60) / 3, torch.randn(2, 60)
    ratio = (log_probs - old).exp()
    policy = -torch.min(ratio * gains, ratio.clamp(0.8, 1.2) * gains)[counts].sum()
    value = (values - targets)[counts].square().sum()
    wanted = torch.autograd.grad(0.1 * (policy + 0.5 * value), [logits, values])
    aims = Aims(masks.numpy(), actions, old.numpy(), gains.numpy(), targets.numpy())
    *found, sums = loss_slopes(*outputs, np.where(counts, range(60), -1), aims, Recipe(), 0.1)
    torch.testing.assert_close([*map(torch.tensor, found)], wanted)
    clipped = ((ratio - 1).abs() > 0.2)[counts].sum()
    expected = torch.stack([policy, value, (ratio - 1 - ratio.log())[counts].sum(), clipped])
    np.testing.assert_allclose(sums, expected.detach(), rtol=1e-4)


def test_choices_follow_the_odds_and_the_mask():
    logits = np.log([[9, 1, 9, 3, 9]] * 9, dtype=np.float32)
    masks = np.tile(np.arange(5) % 2 > 0, (9, 1))
    draws = np.append(np.arange(8) / 8 + 0.01, np.nextafter(1, 0))
    assert choose(logits, masks, draws)[0].tolist() == [1] * 2 + [3] * 7

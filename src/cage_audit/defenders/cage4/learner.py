"""The general PPO's network and settings for CAGE 4. All five agents share the network."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from cage_audit.defenders.cage4 import zone_kernels
from cage_audit.defenders.cage4.learned import (
    COMMON_ACTIONS,
    COMMON_FEATURES,
    HOST_FEATURES,
    HOST_VERBS,
    LINK_ACTIONS,
    LINK_FEATURES,
    ZONE_FEATURES,
)
from cage_audit.defenders.learner import GeneralLearner
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    HOSTS,
    SUBNETS,
    ZONE_HOSTS,
    defender_of,
)
from cage_audit.games.cage4.memory import MAX_ZONES
from cage_audit.jit import kernel
from cage_audit.play.vector import Step, VectorGame
from cage_audit.train.general import Recipe
from cage_audit.train.kernels import Kernels
from cage_audit.train.networks import linear

# Root does its harm slowly, and a Restore costs at once. With a shorter view, it stops Restoring.
# To one agent, most of the team's reward is the noise of other zones.
_RECIPE = Recipe(4e-3, horizon=300, discount=0.99, gae_lambda=0.8, own_rewards=True)
BUDGETS = {"smoke": (2, _RECIPE), "small": (64, _RECIPE)}  # games in an update, and the recipe

_DEBT = np.array([0, 0.7, 2.5])  # about what a host will cost, by red's access: none, user, root
_DEFENDERS = np.array([defender_of(host) for host in range(HOSTS)])


class ZoneNetwork(nn.Module):
    """One small layer scores the actions on every host, so a lesson on one holds for all.

    Four agents have one zone and the fifth has three, so it computes only the zones that exist.
    """

    def __init__(self) -> None:
        super().__init__()
        host_width, width = zone_kernels.HOST_WIDTH, zone_kernels.WIDTH
        self.host = linear(HOST_FEATURES, host_width, 0.5).weight
        self.places = nn.Parameter(torch.zeros(host_width, ZONE_HOSTS))  # a server is no desktop
        self.host_actions = linear(host_width, HOST_VERBS, 0.01).weight
        self.summary = linear(COMMON_FEATURES + LINK_FEATURES + host_width, width)
        self.zone_actions = linear(width, COMMON_ACTIONS + HOST_VERBS + LINK_ACTIONS, 0.01)
        self.value = linear(width, 1, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        count = len(observations)
        zones = observations[:, COMMON_FEATURES:].unflatten(1, (MAX_ZONES, -1))
        owners, places = zones[..., :SUBNETS].sum(2).nonzero().T
        rows = owners * MAX_ZONES + places
        zones = zones.flatten(0, 1).index_select(0, rows)

        # Hosts lie along the last axis, where torch's sums over so few features are quickest.
        by_host = zones[:, LINK_FEATURES:].unflatten(1, (HOST_FEATURES, -1)).transpose(0, 1)
        hosts = (self.host @ by_host.flatten(1)).unflatten(1, (-1, ZONE_HOSTS))
        hosts = hosts.add_(self.places[:, None]).relu_()
        common = observations[:, :COMMON_FEATURES].index_select(0, owners)
        summary = torch.cat([common, zones[:, :LINK_FEATURES], hosts.mean(2).T], 1)
        hidden = self.summary(summary).relu_()

        scores = self.zone_actions(hidden)
        idle, verbs, on_links = scores.split([COMMON_ACTIONS, HOST_VERBS, LINK_ACTIONS], 1)
        on_hosts = (self.host_actions @ hosts.flatten(1)).unflatten(1, (-1, ZONE_HOSTS))
        blocks = torch.cat([*(on_hosts + verbs.T[..., None]), on_links], 1)
        logits, values = (_by_agent(each, rows, count) for each in (blocks, self.value(hidden)))
        return torch.cat([idle[places == 0], logits], 1), values.sum(1)

    def kernels(self) -> Kernels:
        of_hosts = [self.host], [self.places], [self.host_actions]
        return Kernels(
            [*of_hosts, [self.summary], [self.zone_actions, self.value]],
            zone_kernels.zone_forward,
            zone_kernels.zone_backward,
            COMMON_FEATURES + MAX_ZONES * ZONE_FEATURES,
            COMMON_ACTIONS + MAX_ZONES * zone_kernels.ZONE_ACTIONS,
            zone_kernels.WORK,
        )


def _by_agent(zones: Tensor, rows: Tensor, agents: int) -> Tensor:
    """Each agent's zones side by side, with zeros for those that it lacks."""
    padded = zones.new_zeros(agents * MAX_ZONES, zones.shape[1])
    return padded.index_copy_(0, rows, zones).view(agents, -1)


class ShapedRewards(VectorGame):
    """An agent's own reward also falls when red takes a host, and rises when red loses it.

    The two cancel over an episode. But a Remove now pays at once, and not in harm that is spared
    a hundred steps later.
    """

    def step(self, actions: ArrayLike) -> Step:
        self._earlier_debts = self._debts()
        return super().step(actions)

    def own_rewards(self) -> NDArray[np.float64]:
        return super().own_rewards() + self._earlier_debts - self._debts()

    def _debts(self) -> NDArray[np.float64]:
        simulator: Any = self._simulator
        debts = np.zeros((len(simulator), BLUE_AGENTS))
        _add_debts(simulator.worlds, debts)
        return debts.ravel()


@kernel
def _add_debts(worlds: NDArray, debts: NDArray) -> None:
    for game in range(len(worlds)):
        for host in range(HOSTS):
            if 0 <= _DEFENDERS[host] < BLUE_AGENTS:
                debts[game, _DEFENDERS[host]] += _DEBT[worlds[game].access[host]]


class ZoneLearner(GeneralLearner):
    budgets, environment = BUDGETS, ShapedRewards

    def _new_network(self, env: VectorGame) -> nn.Module:
        return ZoneNetwork()

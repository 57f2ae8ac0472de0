"""The general PPO's network and settings for CAGE 4. All five agents share the network."""

import torch
from torch import Tensor, nn

from cage_audit.games.cage4.defenders.learned import (
    COMMON_ACTIONS,
    COMMON_FEATURES,
    HOST_FEATURES,
    HOST_VERBS,
    LINK_ACTIONS,
    LINK_FEATURES,
)
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, SUBNETS, ZONE_HOSTS
from cage_audit.games.cage4.memory import MAX_ZONES
from cage_audit.games.cage4.vector_env import Vector
from cage_audit.train.general import PPO, Recipe
from cage_audit.train.networks import linear
from cage_audit.train.settings import TrainSettings

# Root does its harm slowly, and a Restore costs at once. With a shorter view, it stops Restoring.
# To one agent, most of the team's reward is the noise of other zones.
_RECIPE = Recipe(
    4e-3, entropy_weight=0.003, horizon=600, discount=0.99, trace_decay=0.85, own_rewards=True
)
BUDGETS = {"smoke": (2, _RECIPE), "small": (64, _RECIPE)}  # games in an update, and the recipe


class ZoneNetwork(nn.Module):
    """One small layer scores the actions on every host, so a lesson on one holds for all.

    Four agents have one zone and the fifth has three, so it computes only the zones that exist.
    """

    def __init__(self, host_width: int = 16, width: int = 32) -> None:
        super().__init__()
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


def _by_agent(zones: Tensor, rows: Tensor, agents: int) -> Tensor:
    """Each agent's zones side by side, with zeros for those that it lacks."""
    padded = zones.new_zeros(agents * MAX_ZONES, zones.shape[1])
    return padded.index_copy_(0, rows, zones).view(agents, -1)


class GeneralLearner(PPO):
    def __init__(self, settings: TrainSettings) -> None:
        games, recipe = BUDGETS[settings.budget]
        env = Vector(
            games * BLUE_AGENTS,
            adversary=settings.adversary,
            steps=settings.steps,
            scenario=settings.scenario,
            aligned=True,
            memory=True,
        )
        torch.manual_seed(settings.seed)
        recipe = recipe.scaled(settings.learning_rate_scale)
        super().__init__([env], ZoneNetwork(), recipe, settings.seed, settings.device)

"""A checkpoint of the general PPO at play in CAGE 4, whose network is its own."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.arm import Arm
from cage_audit.defenders import general
from cage_audit.defenders.cage4.dice import Dice
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, SUBNETS, ZONE_HOSTS
from cage_audit.games.cage4.memory import MAX_ZONES, PLANES
from cage_audit.games.cage4.numbering import numbering
from cage_audit.games.policy import Sight
from cage_audit.jit import kernel
from cage_audit.jit.samplers import next_word
from cage_audit.train.forward import Player, relu
from cage_audit.weights.checkpoint import Checkpoint

_LABELS = numbering(True, True).layout.observations[-1]

# Aligned, features and actions are those common to all agents, then a block for each zone. A block
# of features has the links' and then the hosts'; a block of actions has them the other way round.
LINK_FEATURES, HOST_FEATURES = 3 * SUBNETS, 2 + PLANES
ZONE_FEATURES = LINK_FEATURES + HOST_FEATURES * ZONE_HOSTS
COMMON_FEATURES = len(_LABELS) - MAX_ZONES * ZONE_FEATURES
COMMON_ACTIONS, HOST_VERBS, LINK_ACTIONS = 2, 4, 2 * SUBNETS


class ZonePlayer(Player):
    """`learner.ZoneNetwork`, in numpy."""

    def logits(self, observations: NDArray[np.int8]) -> NDArray[np.float64]:
        count = len(observations)
        zones = observations[:, COMMON_FEATURES:].reshape(count, MAX_ZONES, ZONE_FEATURES)
        owners, places = np.nonzero(zones[..., :SUBNETS].any(2))
        links, by_host = np.hsplit(zones[owners, places], [LINK_FEATURES])
        hosts = self.weights["host"] @ by_host.reshape(-1, HOST_FEATURES, ZONE_HOSTS)
        hosts = relu(hosts + self.weights["places"])
        summary = np.hstack([observations[owners, :COMMON_FEATURES], links, hosts.mean(2)])
        scores = self.linear("zone_actions", relu(self.linear("summary", summary)))
        common, verbs, on_links = np.hsplit(scores, np.cumsum([COMMON_ACTIONS, HOST_VERBS]))
        on_hosts = self.weights["host_actions"] @ hosts + verbs[..., None]
        blocks = np.hstack([on_hosts.reshape(-1, HOST_VERBS * ZONE_HOSTS), on_links])
        logits = np.zeros((count, MAX_ZONES, blocks.shape[1]))
        logits[owners, places] = blocks
        return np.hstack([common[places == 0], *logits.swapaxes(0, 1)])


class Learned(general.Learned):
    episodes_at_once = 64

    def __init__(self, arm: Arm, weights: Checkpoint) -> None:
        super().__init__(weights, arm.rules.usual_features)
        self._dice = Dice.of(arm)

    def _new_player(self, features: int) -> Player:
        return ZonePlayer(self._weights, features)

    def _free(self, observations: NDArray[np.int8]) -> NDArray[np.bool_]:
        return observations[..., _LABELS.index("busy")] == 0

    def _start_draws(self, sight: Sight) -> None:
        self._samplers = self._dice.samplers(sight.seeds)

    def _draws(self, sight: Sight) -> NDArray[np.float64]:
        draws = np.empty((len(sight), BLUE_AGENTS))
        _draw(self._samplers, draws)
        return draws


@kernel
def _draw(samplers: NDArray, draws: NDArray) -> None:
    for episode in range(len(draws)):
        for agent in range(BLUE_AGENTS):
            draws[episode, agent] = next_word(samplers[episode]) / 2**32

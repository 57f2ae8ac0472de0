"""A checkpoint of the general PPO at play. It sees what `vector_env` showed it in training."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.base import NO_CHOICE, Decision, Defender, Sight
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, SUBNETS, ZONE_HOSTS
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.features import Features, numbering
from cage_audit.games.cage4.memory import MAX_ZONES, PLANES
from cage_audit.jit import kernel
from cage_audit.jit.samplers import next_word
from cage_audit.train.forward import Player, relu, sampled
from cage_audit.weights.checkpoint import Checkpoint

_NUMBERING, _WIDEST = numbering(True, True), BLUE_AGENTS - 1
_LABELS = _NUMBERING.observation_labels(_WIDEST)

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


class Learned(Defender):
    episodes_at_once = 64

    def __init__(self, weights: Checkpoint) -> None:
        self._player = ZonePlayer(weights, len(_LABELS))

    @classmethod
    def for_arm(cls, arm: Any, weights: Any) -> Self:
        return cls(weights)

    def begin(self, simulator: Simulator) -> None:
        """The network is shown `Features` alone, which holds nothing privileged."""
        super().begin(simulator)
        self._worlds = simulator.worlds
        self._features = Features(len(simulator), aligned=True, memory=True)
        self._masks = self._features.masks(self._worlds)

    def decide(self, sight: Sight, samplers: NDArray[np.void]) -> Decision:
        features, worlds, decision = self._features, self._worlds, self.decision
        features.update(worlds, was_reset=worlds["step"][0] == 0)
        observations = features.observe(worlds)
        free = observations[..., _LABELS.index("busy")] == 0
        draws = np.empty(free.shape)
        _draw(samplers, draws)
        indices = np.tile(_NUMBERING.sleep, (len(worlds), 1))
        logits = self._player.logits(observations[free])
        indices[free] = sampled(logits, self._masks[free], draws[free])
        decision.actions[:] = features.translate(worlds, indices)
        decision.choices[:] = np.where(free, indices, NO_CHOICE)
        return decision


@kernel
def _draw(samplers: NDArray, draws: NDArray) -> None:
    for episode in range(len(draws)):
        for agent in range(BLUE_AGENTS):
            draws[episode, agent] = next_word(samplers[episode]) / 2**32

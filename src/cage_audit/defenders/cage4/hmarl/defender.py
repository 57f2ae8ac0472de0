"""H-MARL's sub-policies at play."""

import math

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.base import Defender
from cage_audit.defenders.cage4.dice import Dice
from cage_audit.defenders.cage4.hmarl.memory import (
    INPUT_SIZES,
    MAX_INPUTS,
    MEMORY,
    Mode,
    next_message,
    observe,
)
from cage_audit.games.cage4.engine.actions import Verb, verb_of
from cage_audit.games.cage4.engine.flat import (
    ACTION_COUNTS,
    FLAT_ACTIONS,
    MAX_ACTIONS,
    SLEEP_INDEX,
    action_at,
)
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import Decision
from cage_audit.jit import compiled, kernel
from cage_audit.jit.layers import (
    TERMS,
    aligned_zeros,
    apply,
    layer,
    list_nonzeros,
    load_layer,
    padded,
    softmax,
    tanh,
)
from cage_audit.jit.records import Record, record
from cage_audit.jit.samplers import sample, skip_sample
from cage_audit.weights.checkpoint import Checkpoint

WIDTH = 256
MODES = len(Mode)
_POLICY = record(
    ("first", layer(MAX_INPUTS, WIDTH)),
    ("second", layer(WIDTH, WIDTH)),
    ("out", layer(WIDTH, MAX_ACTIONS)),
)
_WORK = record(("hidden", "f4", WIDTH), ("odds", "f4", padded(MAX_ACTIONS)), ("terms", TERMS))


def legal_actions(flat_masks: NDArray[np.int8]) -> NDArray[np.bool_]:
    """[episode, agent, mode, action]. Recover may name a missing host, which means Sleep."""
    verbs = verb_of(FLAT_ACTIONS)  # type: ignore[arg-type]
    investigate = np.isin(verbs, [Verb.ANALYSE, Verb.DEPLOY_DECOY]) & (flat_masks == 1)
    recover = np.broadcast_to(np.isin(verbs, [Verb.REMOVE, Verb.RESTORE]), investigate.shape)
    return np.stack([investigate, recover], axis=2)


class Hmarl(Defender):
    plays_overtime = True  # its loop looks for the end under the wrong keys
    talks = True

    def __init__(self, checkpoint: Checkpoint | None, dice: Dice | None = None) -> None:
        self.dice = dice or Dice()
        self._work = aligned_zeros((1,), _WORK)
        self._policies = aligned_zeros((BLUE_AGENTS, MODES), _POLICY)
        if checkpoint is not None:
            self.load(checkpoint)

    def load(self, checkpoint: Checkpoint) -> None:
        for agent in range(BLUE_AGENTS):
            for mode in Mode:
                policy, tensors = self._policies[agent, mode], checkpoint.tensors
                name = f"agent{agent}.{mode.name.lower()}.actor"
                load_layer(policy["first"], tensors, f"{name}.0", INPUT_SIZES[agent, mode], WIDTH)
                load_layer(policy["second"], tensors, f"{name}.2", WIDTH, WIDTH)
                load_layer(policy["out"], tensors, f"{name}.4", WIDTH, ACTION_COUNTS[agent])

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._samplers = self.dice.samplers(sight.seeds)
        self.memories = np.zeros((len(sight), BLUE_AGENTS), MEMORY)
        self.legal = legal_actions(sight.action_masks())

    def decide(self, sight: Sight) -> Decision:
        _act(
            sight.worlds,
            self.memories,
            self._policies,
            self.legal,
            self._samplers,
            self._work,
            sight.waits,
            *self.decision,
        )
        return self.decision


@kernel
def _act(
    worlds: NDArray,
    memories: NDArray,
    policies: NDArray,
    legal: NDArray,
    samplers: NDArray,
    work: NDArray,
    waits: NDArray,
    actions: NDArray,
    messages: NDArray,
    choices: NDArray,
    log_probabilities: NDArray,
) -> None:
    for agent in range(BLUE_AGENTS):  # agent by agent, so that its weights stay in the cache
        odds = work[0].odds[: ACTION_COUNTS[agent]]
        for episode in range(len(worlds)):
            world, memory, sampler = worlds[episode], memories[episode, agent], samplers[episode]
            observe(world, agent, memory, waits[episode, agent] > 0)
            if memory.waits:
                skip_sample(sampler, len(odds))
                choice, log_probability = SLEEP_INDEX[agent], 0.0
            else:
                inputs = memory.inputs[: INPUT_SIZES[agent, memory.mode]]
                _logits(policies[agent, memory.mode], inputs, work[0])
                for option in range(len(odds)):
                    if not legal[episode, agent, memory.mode, option]:
                        odds[option] = -np.inf
                softmax(odds)
                choice = sample(sampler, odds)
                log_probability = math.log(odds[choice])
            actions[episode, agent] = action_at(world, agent, choice)
            messages[episode, agent] = next_message(memory)
            choices[episode, agent], log_probabilities[episode, agent] = choice, log_probability
    # The masters then sample too, though the rule leaves each of them one choice.
    for sampler in samplers:
        for _ in range(BLUE_AGENTS):
            skip_sample(sampler, MODES)


@compiled
def _logits(policy: Record, inputs: NDArray, work: Record) -> None:
    list_nonzeros(work.terms, inputs)
    apply(work.hidden, policy.first, work.terms)
    tanh(work.hidden)
    list_nonzeros(work.terms, work.hidden)
    apply(work.hidden, policy.second, work.terms)
    tanh(work.hidden)
    list_nonzeros(work.terms, work.hidden)
    apply(work.odds, policy.out, work.terms)

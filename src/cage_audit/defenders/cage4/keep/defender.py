"""KEEP at play."""

import math

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import InputError
from cage_audit.defenders.cage4.base import Defender
from cage_audit.defenders.cage4.dice import Dice
from cage_audit.defenders.cage4.keep.actions import ACTIONS, ZONE_ACTIONS
from cage_audit.defenders.cage4.keep.actor import (
    ACTOR,
    VALUES,
    WORK,
    compute_rows,
    load_actor,
    score_hosts,
    score_links,
    score_monitor,
    summarise,
)
from cage_audit.defenders.cage4.keep.graph import GRAPH, observe, start_graph
from cage_audit.defenders.cage4.keep.rows import DEEP, ROWS, add_view, start_rows
from cage_audit.games.cage4.engine.actions import MONITOR
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    FIRST_ZONE,
    SUBNETS,
    ZONE_HOSTS,
    zones_of,
)
from cage_audit.games.cage4.engine.state import World
from cage_audit.games.cage4.scenario import EPISODE_STEPS
from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import NO_CHOICE, Decision
from cage_audit.jit import inlined, kernel
from cage_audit.jit.layers import aligned_zeros, softmax
from cage_audit.jit.records import Record, record
from cage_audit.jit.samplers import sample
from cage_audit.weights.checkpoint import Checkpoint

_FIELDS = [("values", VALUES), ("work", WORK), ("graph", GRAPH), ("rows", ROWS)]
_MIND = record(*_FIELDS, ("padding", "u1", 64 - record(*_FIELDS).itemsize % 64))


class Keep(Defender):
    episodes_at_once = 1  # an episode's rows fill the processor's cache
    drops_last_reward = True
    talks = True

    def __init__(self, checkpoint: Checkpoint | None, dice: Dice | None = None) -> None:
        self.dice = dice or Dice()
        self._actors = aligned_zeros((BLUE_AGENTS,), ACTOR)
        self._minds = aligned_zeros((1, BLUE_AGENTS), _MIND)
        if checkpoint is not None:
            self.load(checkpoint)

    def load(self, checkpoint: Checkpoint) -> None:
        """Take new weights, between episodes."""
        for agent in range(BLUE_AGENTS):
            load_actor(self._actors[agent], checkpoint.under(f"agent{agent}.actor"))

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._steps, self._samplers = 0, self.dice.samplers(sight.seeds)
        if len(self._minds) < len(sight):
            self._minds = aligned_zeros((len(sight), BLUE_AGENTS), _MIND)

    def rows(self, episode: int, agent: int) -> Record:
        """The rows and views of an agent's decisions so far."""
        if self._steps > EPISODE_STEPS:
            raise InputError(f"KEEP trains on episodes of at most {EPISODE_STEPS} steps.")
        return self._minds["rows"][episode, agent]

    def graph(self, episode: int, agent: int) -> Record:
        return self._minds["graph"][episode, agent]

    def decide(self, sight: Sight) -> Decision:
        if self._steps and self._steps % EPISODE_STEPS == 0:
            _forget_rows(self._minds)
        self._steps += 1
        state = self._minds, self._actors, self._samplers
        try:
            _act(sight.worlds, *state, sight.waits, *self.decision)
        except OverflowError:
            raise InputError(
                f"KEEP's graph gains a node for each port that it sees, and outgrew its tables in "
                f"step {self._steps}. Play fewer steps, or a scenario with fewer alerts."
            ) from None
        return self.decision


@kernel
def _forget_rows(minds: NDArray) -> None:
    """To play, rows are only a cache, which has room for an episode of the usual length."""
    for episode in range(len(minds)):
        for agent in range(BLUE_AGENTS):
            start_rows(minds[episode, agent].rows)
            minds[episode, agent].values.done[:] = 0


@kernel
def _act(
    worlds: NDArray,
    minds: NDArray,
    actors: NDArray,
    samplers: NDArray,
    waits: NDArray,
    actions: NDArray,
    messages: NDArray,
    choices: NDArray,
    log_probabilities: NDArray,
) -> None:
    for episode in range(len(worlds)):
        for agent in range(BLUE_AGENTS):
            world, mind = worlds[episode], minds[episode, agent]
            if world.step == 0:
                start_graph(world, agent, mind.graph)
                start_rows(mind.rows)
                mind.values.done[:] = 0
            observe(world, agent, mind.graph)
            if waits[episode, agent] > 0:
                choice, action, log_probability = NO_CHOICE, MONITOR, np.nan
            else:
                odds = mind.work.odds[: len(zones_of(agent)) * ZONE_ACTIONS]
                _fill_logits(odds, world, agent, actors[agent], mind)
                softmax(odds)
                choice = sample(samplers[episode], odds)
                action = ACTIONS[FIRST_ZONE[agent] * ZONE_ACTIONS + choice]
                log_probability = math.log(odds[choice])
            actions[episode, agent], messages[episode, agent] = action, mind.graph.message
            choices[episode, agent], log_probabilities[episode, agent] = choice, log_probability


@inlined
def _fill_logits(odds: NDArray, world: World, agent: int, actor: Record, mind: Record) -> None:
    rows, values, work = mind.rows, mind.values, mind.work
    zones = zones_of(agent)
    view = add_view(world, agent, mind.graph, rows)
    compute_rows(actor, rows, view, SUBNETS + len(zones) * ZONE_HOSTS, values, work)
    deep = view.rows[DEEP]
    for index in range(len(zones)):
        first, logits = SUBNETS + index * ZONE_HOSTS, odds[index * ZONE_ACTIONS :]
        summarise(actor, view, first, values, work)
        score_hosts(logits, actor, deep[first : first + ZONE_HOSTS], values, work)
        score_links(logits, actor, rows, deep, zones[index], values, work)
        score_monitor(logits, actor, work)

"""Corridor, a whole game in one file. `docs/architecture.md` teaches the contract from it.

Five hosts stand in a row. At each step red may take the first host that it lacks, and blue usually
sees that. Each host that red holds costs its place in the row. A Restore clears a host for 1.
"""

from dataclasses import dataclass

import numpy as np

from cage_audit.core.errors import InputError
from cage_audit.core.game import Layout
from cage_audit.games.game import Game
from cage_audit.games.simulator import Simulator
from cage_audit.games.story import Action, Mark, Story, losses_in

HOSTS = [f"host{number}" for number in range(5)]
COSTS = np.arange(1.0, len(HOSTS) + 1)
SLEEP, RESTORE = range(2)  # verbs. Action 0 is Sleep, and action 1 + h restores host h.
DETECTION_RATE = 0.9
USUAL_STEPS = 30

LAYOUT = Layout(
    agents=["Blue"],
    hosts=HOSTS,
    subnets=["corridor"],
    actions=[["Sleep", *(f"Restore {host}" for host in HOSTS)]],
    observations=[[f"alert {host}" for host in HOSTS]],
    highs=np.ones((1, len(HOSTS)), np.int8),
)


@dataclass(frozen=True)
class Attacker:
    pace: float  # its chance to take a host in a step


ATTACKERS = {"stock": Attacker(0.3), "quick": Attacker(0.8)}


class Corridors(Simulator):
    """The rules, for a batch of worlds."""

    layout = LAYOUT
    state_labels = [f"held {host}" for host in HOSTS]

    def __init__(self, seeds, attacker, steps):
        super().__init__(seeds, steps)
        self._attacker = attacker
        self._held = np.zeros((len(seeds), len(HOSTS)), np.int8)
        self._alerts = np.zeros_like(self._held)
        self._rewards = np.zeros(len(seeds))
        self.seed(seeds)

    def _seed(self, seeds):
        self._generators = [np.random.default_rng(seed) for seed in seeds]

    def _reset(self):
        self._held[:] = self._alerts[:] = 0

    def _step(self, actions, messages):
        self._alerts[:] = 0
        for world, (action,) in enumerate(actions):
            held, (attack, detection) = self._held[world], self._generators[world].random(2)
            if action != SLEEP:
                held[action - 1] = 0
            if attack < self._attacker.pace and not held.all():
                host = held.argmin()
                held[host], self._alerts[world, host] = 1, detection < DETECTION_RATE
            self._rewards[world] = -(held @ COSTS) - (action != SLEEP)

    def _observe(self):
        return self._alerts[:, None].copy()

    def rewards(self):
        return self._rewards

    def verbs_started(self, actions):
        return np.where(actions == SLEEP, SLEEP, RESTORE)

    def state(self):
        return self._held.copy()


class Corridor(Game):
    """Its names, its settings, and the story of an episode."""

    title = "Corridor"
    verbs, priced_verbs = ["Sleep", "Restore"], {"restore": RESTORE}

    def load_adversary(self, name_or_path):
        if name_or_path not in ATTACKERS:
            raise InputError(f"Unknown adversary {name_or_path!r}. Choose stock or quick.")
        return ATTACKERS[name_or_path]

    def usual_steps(self, scenario):
        return USUAL_STEPS

    def layout(self, settings):
        return LAYOUT

    def simulator(self, seeds, settings):
        attacker = self.load_adversary(settings.adversary)
        return Corridors(seeds, attacker, settings.steps or USUAL_STEPS)

    def story(self, header, episode, steps):
        sent = steps.sent[:, 0]
        restores = np.flatnonzero(sent).tolist()
        return Story(
            host_names=HOSTS,
            access=steps.state,
            seen={Mark("!", "an alert"): steps.observation > 0},
            actions=[Action(step, "Blue", "Restore", int(sent[step]) - 1) for step in restores],
            losses=[
                *losses_in(steps.state * COSTS, "Red holds a host"),
                *losses_in(1.0 * (sent != SLEEP), "A Restore", sent - 1),
            ],
        )

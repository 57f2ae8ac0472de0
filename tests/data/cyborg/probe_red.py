"""python probe_red.py AGENT SEED STEPS [--full]: what red's own agents are shown, and what they do.

AGENT is a name below, or `module:Class`. `probe_red/` holds what the original printed.
"""

import hashlib
import random
import sys
from importlib import import_module

from CybORG import CybORG
from CybORG.Agents import (
    DiscoveryFSRed,
    EnterpriseGreenAgent,
    FiniteStateRedAgent,
    RandomSelectRedAgent,
    SleepAgent,
)
from CybORG.Agents.Wrappers import BlueFixedActionWrapper
from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator

NAME, SEED, STEPS = sys.argv[1], *map(int, sys.argv[2:4])
AGENTS = {"stock": FiniteStateRedAgent, "discovery": DiscoveryFSRed, "random": RandomSelectRedAgent}
module, _, kind = NAME.partition(":")
shown = []


def plain(value):
    """Numbers are numpy's in places, and numpy 2 prints them otherwise."""
    if isinstance(value, dict):
        return [(plain(key), plain(each)) for key, each in value.items()]
    return [*map(plain, value)] if isinstance(value, list) else str(value)


class Watched(AGENTS.get(NAME) or getattr(import_module(module), kind)):
    def get_action(self, observation, action_space):
        shown.extend([plain(observation), plain(action_space)])
        action = super().get_action(observation, action_space)
        shown.append([self.name, str(action), plain(getattr(self, "host_states", None))])
        return action


game = CybORG(EnterpriseScenarioGenerator(SleepAgent, Watched, EnterpriseGreenAgent, STEPS), seed=SEED)
env, blue = BlueFixedActionWrapper(game), random.Random(SEED)
env.reset()
for step in range(STEPS - 1):
    rewards = env.step({a: blue.randrange(env.action_space(a).n) for a in env.possible_agents})[1]
    digest = hashlib.sha256(repr(shown).encode()).hexdigest()[:6]
    print(step, rewards["blue_agent_0"], *([digest], shown)["--full" in sys.argv], sep=" \n"["--full" in sys.argv])
    shown.clear()

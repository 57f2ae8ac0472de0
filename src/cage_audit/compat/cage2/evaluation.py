"""The challenge's evaluator as it ships, which plays an untrained agent. Entrants edit a copy."""

import inspect
import time
from importlib import import_module
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from cage_audit.compat.cage2.agents import BlueLoadAgent
from cage_audit.compat.cage2.env import CYBORG_VERSION
from cage_audit.compat.cage2.wrappers import ChallengeWrapper
from cage_audit.core.files import write_atomically
from cage_audit.games.cage2.spec import LENGTHS

MAX_EPS = 100


def wrap(env: Any) -> Any:
    return ChallengeWrapper(env=env, agent_name="Blue")


def _cell(simulator: Any, agent: Any, steps: int) -> list[tuple[float, list[Any]]]:
    env, episodes = wrap(simulator), []
    seen, space = env.reset(), env.get_action_space("Blue")
    for _ in range(MAX_EPS):
        rewards, played = [], []
        for _ in range(steps):
            seen, reward, _, _ = env.step(agent.get_action(seen, space))
            rewards.append(reward)
            played.append(tuple(str(simulator.get_last_action(side)) for side in ("Blue", "Red")))
        agent.end_episode()
        episodes.append((sum(rewards), played))
        seen = env.reset()
    return episodes


def main() -> None:
    name, team, technique = map(input, ("Name: ", "Team: ", "Name of technique: "))
    simulator, agents = import_module("CybORG").CybORG, import_module("CybORG.Agents")
    agent = BlueLoadAgent()
    home, kind = Path(inspect.getfile(simulator)).parent, type(agent).__name__
    file = home / "Evaluation" / f"{time.strftime('%Y%m%d_%H%M%S')}_{kind}.txt"
    print(f"Using agent {kind}, if this is incorrect please update the code to load in your agent")
    print(f"Saving evaluation results to {file}\nusing CybORG v{CYBORG_VERSION}, Scenario2\n")
    lines = [
        f"CybORG v{CYBORG_VERSION}, Scenario2",
        f"author: {name}, team: {team}, technique: {technique}",
    ]
    for steps in LENGTHS:
        for red in agents.B_lineAgent, agents.RedMeanderAgent, agents.SleepAgent:
            built = simulator(home / "Shared/Scenarios/Scenario2.yaml", agents={"Red": red})
            episodes = _cell(built, agent, steps)
            average, spread = (of([score for score, _ in episodes]) for of in (mean, stdev))
            print(
                f"Average reward for red agent {red.__name__} and steps {steps} is: {average} "
                f"with a standard deviation of {spread}"
            )
            lines.append(
                f"steps: {steps}, adversary: {red.__name__}, mean: {average}, "
                f"standard deviation {spread}"
            )
            lines += (f"actions: {played}, total reward: {score}" for score, played in episodes)
    write_atomically(file, "\n".join(lines) + "\n")

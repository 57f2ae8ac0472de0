"""The challenge's evaluator, with its output and its files."""

import argparse
import json
import sys
import time
from datetime import datetime
from importlib import import_module
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from cage_audit.compat.cage4.agents import (
    EnterpriseGreenAgent,
    SleepAgent,
)
from cage_audit.compat.cage4.env import CYBORG_VERSION, CybORG
from cage_audit.compat.cage4.generator import EnterpriseScenarioGenerator
from cage_audit.compat.cage4.printing import Printer
from cage_audit.compat.cage4.red_agents import FiniteStateRedAgent
from cage_audit.core.files import write_atomically

_STEPS = 500


def rmkdir(path: str) -> None:
    Path(path).mkdir(parents=True, exist_ok=True)


def load_submission(source: str) -> Any:
    sys.path.insert(0, source)
    name = "submission.submission" if source.endswith(".zip") else "submission"
    submission = import_module(name).Submission
    sys.path.remove(source)
    return submission


def _episode(agents: Any, env: Any, simulator: CybORG, is_logged: bool) -> tuple[Any, Any, Any]:
    """Its score, actions and observations. The step that ends it counts for none of them."""
    rewards, played, shown = [], [], []
    seen, _ = env.reset()
    for _ in range(_STEPS):
        chosen = {
            name: agent.get_action(seen[name], env.action_space(name))
            for name, agent in agents.items()
            if name in env.agents
        }
        seen, reward, terminated, truncated, _ = env.step(chosen)
        if all(terminated.get(name) or truncated.get(name) for name in env.agents):
            break
        rewards.append(_mean(list(reward.values())))
        if is_logged:
            played.append({name: simulator.get_last_action(name) for name in env.agents})
            shown.append(dict(seen))
    return sum(rewards), played, shown


def _mean(rewards: list[Any]) -> Any:
    """`statistics.mean` takes longer than a step."""
    return rewards[0] if len(set(rewards)) == 1 and type(rewards[0]) is int else mean(rewards)


def run_evaluation(
    submission: Any, log_path: str, max_eps: int = 100, write_to_file: bool = True, seed: Any = None
) -> None:
    generator = EnterpriseScenarioGenerator(
        SleepAgent, FiniteStateRedAgent, EnterpriseGreenAgent, _STEPS
    )
    simulator = CybORG(generator, seed=seed)
    env = submission.wrap(simulator)
    heading = (
        f"CybORG v{CYBORG_VERSION}, Scenario4\n"
        f"Author: {submission.NAME}, Team: {submission.TEAM}, Technique: {submission.TECHNIQUE}\n"
    )
    using = f"Using agents {submission.AGENTS}"
    print(f"{heading}{using}, if this is incorrect please update the code to load in your agent")
    if write_to_file:
        log_path = log_path.removesuffix("/") + "/"
        print(f"Results will be saved to {log_path}")

    start = datetime.now()
    episodes = [_episode(submission.AGENTS, env, simulator, write_to_file) for _ in range(max_eps)]
    end = datetime.now()
    scores = [score for score, _, _ in episodes]
    average, spread = mean(scores), stdev(scores)
    result = f"Average reward is: {average} with a standard deviation of {spread}\n"
    print(f"{result}File took {end - start} amount of time to finish evaluation")
    if not write_to_file:
        return

    print(f"Saving results to {log_path}")
    summary = {
        "submission": {
            "author": submission.NAME,
            "team": submission.TEAM,
            "technique": submission.TECHNIQUE,
        },
        "parameters": {"seed": seed, "episode_length": _STEPS, "max_episodes": max_eps},
        "time": {"start": str(start), "end": str(end), "elapsed": str(end - start)},
        "reward": {"mean": average, "stdev": spread},
        "agents": {name: str(agent) for name, agent in submission.AGENTS.items()},
    }
    actions = [repr(played) for _, played, _ in episodes]
    full = (
        f"actions: {played},\n observations: {Printer().text(shown)},\n total reward: {score}\n"
        for played, (score, _, shown) in zip(actions, episodes, strict=True)
    )
    for name, text in {
        "summary.txt": heading + result + using,
        "full.txt": heading + result + "".join(full),
        "actions.txt": heading + result + "".join(f"actions: ({played},)" for played in actions),
        "summary.json": json.dumps(summary),
        "scores.txt": f"reward_mean: {average}\nreward_stdev: {spread}\n",
    }.items():
        write_atomically(Path(log_path, name), text)


def main() -> None:
    parser = argparse.ArgumentParser("CybORG.Evaluation.evaluation")
    parser.add_argument("submission_path", type=Path)
    parser.add_argument("output_path", type=Path)
    parser.add_argument("--append-timestamp", action="store_true", help="write into a dated folder")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--max-eps", type=int, default=100, help="the number of episodes")
    given = parser.parse_args()
    folder = given.output_path.resolve() / (time.strftime("%Y%m%d_%H%M%S") * given.append_timestamp)
    rmkdir(folder)
    submission = load_submission(str(given.submission_path.resolve()))
    run_evaluation(submission, str(folder), given.max_eps, seed=given.seed)

"""Times the original programs. `run.py` starts this in their Python, which lacks cage-audit."""

from __future__ import annotations

import json
import os
import random
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

STEPS, AGENTS, UPDATE_EPISODES = 500, 5, 5


def simulator(seed: int) -> Any:
    from CybORG import CybORG
    from CybORG.Agents import EnterpriseGreenAgent, FiniteStateRedAgent, SleepAgent
    from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator

    agents = SleepAgent, FiniteStateRedAgent, EnterpriseGreenAgent
    return CybORG(EnterpriseScenarioGenerator(*agents, steps=STEPS), seed=seed)


def seed_sampling(seed: int) -> None:
    for seed_one in (torch.manual_seed, np.random.seed, random.seed):
        seed_one(seed)


def flat(job: dict) -> dict:
    from CybORG.Agents.Wrappers import BlueFlatWrapper

    env = BlueFlatWrapper(simulator(job["seed"]))
    names = env.possible_agents
    began, score = time.process_time(), 0
    env.reset()
    for indices in job["actions"]:
        score += env.step(dict(zip(names, indices, strict=True)))[1][names[0]]
    return {"seconds": time.process_time() - began, "scores": [score]}


def episode(job: dict) -> dict:
    """One tied episode of the submission on the path, KEEP's or H-MARL's."""
    from submission import Submission

    seed_sampling(job["seed"])
    began, score = time.process_time(), 0
    env = Submission.wrap(simulator(job["seed"]))
    seen, _ = env.reset()
    for _ in range(job["turns"]):
        actions = {name: Submission.AGENTS[name].get_action(seen[name], None) for name in seen}
        seen, rewards, *_ = env.step(actions)
        score += next((reward for name, reward in rewards.items() if "master" not in name), 0)
    return {"seconds": time.process_time() - began, "scores": [score]}


def take_state(agents: list, file: Path) -> None:
    """The file's arrays are numbered in the order of the agents' parameters."""
    state = {key: torch.from_numpy(array) for key, array in np.load(file).items()}
    networks = [network for agent in agents for network in (agent.actor, agent.critic)]
    parameters = [(network.opt, each) for network in networks for each in network.parameters()]
    for number, (adam, parameter) in enumerate(parameters):
        parameter.data.copy_(state[f"{number}.weights"])
        for key in ("step", "exp_avg", "exp_avg_sq"):
            adam.state[parameter][key] = state[f"{number}.{key}"]


def hide_busy_flag(env: Any) -> None:
    step = env.step

    def never_busy(actions: dict) -> tuple:
        seen, *rest = step(actions)
        return {name: (graph, False) for name, (graph, _) in seen.items()}, *rest

    env.step = never_busy


def update(job: dict) -> dict:
    """One of KEEP's. Saves the new weights, so that they can be compared with ours."""
    import train
    from models.cage4 import load

    torch.set_num_threads(1)
    agents = [load(f"weights/gnn_ppo-{number}.pt") for number in range(AGENTS)]
    if job["start"] == "new":
        torch.manual_seed(job["seed"])
        agents = [type(agent)(*agent.args, **agent.kwargs) for agent in agents]
    elif job["start"] == "trained":
        take_state(agents, Path(job["folder"]) / "state.npz")
    for agent in agents:
        agent.training = True
    one_thread = SimpleNamespace(workers=train.MAX_THREADS, bs=agents[0].bs, episode_len=STEPS)
    cyborg = simulator(job["seed"])
    env = train.GraphWrapper(cyborg)
    if not job["busy_check"]:
        hide_busy_flag(env)

    began, played, before = time.process_time(), [], UPDATE_EPISODES * job["done"]
    for number in range(UPDATE_EPISODES):
        seeds = np.random.SeedSequence([job["seed"], before, number]).generate_state(2).tolist()
        seed_sampling(seeds[0])
        cyborg.set_seed(seeds[1])
        played.append(train.generate_episode_job(agents, env, one_thread, number))
    for number, agent in enumerate(agents):
        agent.set_mems([memories[number] for memories, _ in played])
        agent.learn()
    seconds = time.process_time() - began
    for number, agent in enumerate(agents):
        agent.save(Path(job["folder"]) / f"gnn_ppo-{number}.pt")
    return {"seconds": seconds, "scores": [score for _, score in played]}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    job = json.loads((folder / "job.json").read_text())
    sys.path[:0] = job["paths"]
    os.chdir(job["start_in"])
    torch.set_num_threads(1)
    result = {"flat": flat, "episode": episode, "update": update}[job["work"]](job)
    (folder / "result.json").write_text(json.dumps(result))

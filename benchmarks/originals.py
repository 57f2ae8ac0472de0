"""The originals' work, as `worker.py` describes it. It runs in their Python, without cage-audit."""

from __future__ import annotations

import os
import random
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import moves
import numpy as np

STEPS, AGENTS, UPDATE_EPISODES = 500, 5, 5


def simulator(seed: int) -> Any:
    from CybORG import CybORG
    from CybORG.Agents import EnterpriseGreenAgent, FiniteStateRedAgent, SleepAgent
    from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator

    agents = SleepAgent, FiniteStateRedAgent, EnterpriseGreenAgent
    return CybORG(EnterpriseScenarioGenerator(*agents, steps=STEPS), seed=seed)


def seed_sampling(seed: int) -> None:
    import torch

    for seed_one in (torch.manual_seed, np.random.seed, random.seed):
        seed_one(seed)


def cage4() -> Callable:
    from CybORG.Agents.Wrappers import BlueFlatWrapper

    env = BlueFlatWrapper(simulator(0))
    names = env.possible_agents
    actions = [dict(zip(names, each, strict=True)) for each in moves.cage4(1)[:, 0].tolist()]

    def once() -> tuple:
        env.reset()
        return len(actions), sum(env.step(each)[1][names[0]] for each in actions)

    return once


def cage2(network: str) -> Callable:
    from CybORG import CybORG
    from CybORG.Agents import B_lineAgent
    from CybORG.Agents.Wrappers import ChallengeWrapper

    env = ChallengeWrapper("Blue", CybORG(network, "sim", agents={"Red": B_lineAgent}))
    actions = moves.cage2(1, env.action_space.n)[:, 0].tolist()

    def once() -> tuple:
        random.seed(0)
        env.reset()
        return len(actions), round(sum(env.step(each)[1] for each in actions), 6)

    return once


def minicage(games: int) -> Callable:
    """Its scores are not CybORG's."""
    import mini_CAGE

    env = mini_CAGE.SimplifiedCAGE(games)
    actions = moves.cage2(games, len(env.action_mapping["Blue"]))[..., None]

    def once() -> tuple:
        (state, _), red = env.reset(), mini_CAGE.B_line_minimal()
        for each in actions:
            state, *_ = env.step(blue_action=each, red_action=red.get_action(state["Red"]))
        return actions.size, None

    return once


def episode(turns: int) -> Callable:
    """One of the submission on the path, KEEP's or H-MARL's."""
    from submission import Submission

    def once() -> tuple:
        seed_sampling(0)
        env, score = Submission.wrap(simulator(0)), 0
        seen, _ = env.reset()
        for _ in range(turns):
            actions = {name: Submission.AGENTS[name].get_action(seen[name], None) for name in seen}
            seen, rewards, *_ = env.step(actions)
            score += next((reward for name, reward in rewards.items() if "master" not in name), 0)
        return 1, score

    return once


def take_state(agents: list, file: Path) -> None:
    """The file's arrays are numbered in the order of the agents' parameters."""
    import torch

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


def keep_update(
    start: str, seed: int, folder: str | None = None, done: int = 0, busy_check: bool = True
) -> Callable:
    """From "new" or "released" weights, or the "trained" ones in `folder`, which gets the next."""
    os.environ["THP_MEM_ALLOC_ENABLE"] = "1"  # huge pages, or most of the wait is for page faults
    import torch
    import train
    from models.cage4 import load

    def once() -> tuple:
        torch.set_num_threads(1)
        agents = [load(f"weights/gnn_ppo-{number}.pt") for number in range(AGENTS)]
        if start == "new":
            torch.manual_seed(seed)
            agents = [type(agent)(*agent.args, **agent.kwargs) for agent in agents]
        elif start == "trained":
            take_state(agents, Path(f"{folder}/state.npz"))
        for agent in agents:
            agent.training = True
        one_thread = SimpleNamespace(workers=train.MAX_THREADS, bs=agents[0].bs, episode_len=STEPS)
        cyborg, played = simulator(seed), []
        env = train.GraphWrapper(cyborg)
        if not busy_check:
            hide_busy_flag(env)
        for number in range(UPDATE_EPISODES):
            sequence = np.random.SeedSequence([seed, UPDATE_EPISODES * done, number])
            sampling_seed, network_seed = sequence.generate_state(2).tolist()
            seed_sampling(sampling_seed)
            cyborg.set_seed(network_seed)
            played.append(train.generate_episode_job(agents, env, one_thread, number))
        for number, agent in enumerate(agents):
            agent.set_mems([memories[number] for memories, _ in played])
            agent.learn()
            if folder:
                agent.save(Path(folder) / f"gnn_ppo-{number}.pt")
        return 1, float(np.mean([score for _, score in played]))

    return once

"""Times CAGE 2's original and MiniCAGE. `cage2.py` starts this in their Python."""

from __future__ import annotations

import json
import random
import sys
import time

import numpy as np


def original(job: dict) -> dict:
    from CybORG import Agents, CybORG
    from CybORG.Agents.Wrappers import ChallengeWrapper

    red = {"b-line": Agents.B_lineAgent, "meander": Agents.RedMeanderAgent}[job["adversary"]]
    stock = f"{job['folder']}/CybORG/Shared/Scenarios/Scenario2.yaml"
    env = ChallengeWrapper("Blue", CybORG(job["network"] or stock, "sim", agents={"Red": red}))
    began, scores = time.process_time(), []
    for seed, actions in enumerate(job["actions"]):
        random.seed(seed)
        env.reset()
        scores.append(sum(env.step(action)[1] for action in actions))
    return {"rate": np.size(job["actions"]) / (time.process_time() - began), "scores": scores}


def minicage(job: dict) -> dict:
    import mini_CAGE

    red = {"b-line": mini_CAGE.B_line_minimal, "meander": mini_CAGE.Meander_minimal}
    env, agent = mini_CAGE.SimplifiedCAGE(job["batch"]), red[job["adversary"]]()
    blue_actions = len(env.action_mapping["Blue"])
    actions = np.random.default_rng(0).integers(blue_actions, size=(job["steps"], job["batch"], 1))
    began = time.process_time()
    state, _ = env.reset()
    for each in actions:
        state, *_ = env.step(blue_action=each, red_action=agent.get_action(state["Red"]))
    return {"rate": actions.size / (time.process_time() - began)}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    sys.path[0] = job["folder"]
    print(json.dumps({"original": original, "minicage": minicage}[job["work"]](job)))

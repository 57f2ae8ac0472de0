"""The wrapper's list of actions is edited, which CybORG undoes at the next step."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Agents.Wrappers import ChallengeWrapper

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
env = ChallengeWrapper("Blue", game)
env.reset()
listed = env.get_attr("possible_actions")
listed[5] = listed[-1]
print([env.step(5)[1] for _ in range(4)])

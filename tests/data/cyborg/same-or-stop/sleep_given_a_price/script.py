"""Doing nothing is made to cost something."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Shared.Actions import Action

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
Action.cost = property(lambda self: -0.5)
game.reset("Blue")
print([game.step("Blue").reward for _ in range(3)])

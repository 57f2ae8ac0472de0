"""Actions are given other costs."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Shared.Actions import Analyse, Restore

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
Restore.cost, Analyse.cost = -5, property(lambda self: -0.25)
game.reset("Blue")
print([game.step("Blue", kind(0, "Blue", "User1")).reward for kind in (Restore, Analyse) * 4])

"""A table is put round a game that is under way."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Agents.Wrappers import TrueTableWrapper

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
game.reset("Blue")
for _ in range(6):
    game.step("Blue")
print(TrueTableWrapper(game).get_table())

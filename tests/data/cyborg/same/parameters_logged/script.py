"""A logger writes down each action's parameters."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Shared.Actions import DecoyApache

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
game.reset("Blue")
for _ in range(4):
    result = game.step("Blue", DecoyApache(session=0, agent="Blue", hostname="User2"))
    print(list(result.action.get_params()), list(game.get_last_action("Red").get_params()))

"""A table wrapper gives its table in the observation's place."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Agents.Wrappers import TrueTableWrapper

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
class Quiet(TrueTableWrapper):
    def get_table(self):
        return "hidden"


env = Quiet(game, observer_mode=False)
print(env.reset("Blue").observation)

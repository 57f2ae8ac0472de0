"""A subclass hides a host from the table, and so from the vector."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Agents.Wrappers import BlueTableWrapper

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
class Smaller(BlueTableWrapper):
    def _create_blue_table(self, success):
        table = super()._create_blue_table(success)
        table.del_row(0)
        return table


env = Smaller(game, output_mode="vector")
print(len(env.reset("Blue").observation), env.step("Blue").observation.sum())

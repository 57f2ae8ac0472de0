"""A reacting defender is extended, and inspected."""

import inspect
import random
from pathlib import Path

from CybORG import CybORG
from CybORG.Agents import B_lineAgent
from CybORG.Agents import BaseAgent, BlueReactRemoveAgent, BlueReactRestoreAgent

random.seed(1)
file = str(Path(inspect.getfile(CybORG)).parent / "Shared/Scenarios/Scenario2.yaml")
game = CybORG(file, "sim", agents={"Red": B_lineAgent})
class Mine(BlueReactRestoreAgent):
    def end_episode(self):
        print("ended")


agent, result = Mine(), game.reset("Blue")
for _ in range(9):
    result = game.step("Blue", agent.get_action(result.observation, result.action_space))
print(result.action, isinstance(agent, BaseAgent), isinstance(agent, BlueReactRemoveAgent))

"""A red agent that gives its actions other durations."""

from CybORG import CybORG
from CybORG.Agents import EnterpriseGreenAgent, FiniteStateRedAgent, SleepAgent
from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator


class Hasty(FiniteStateRedAgent):
    def get_action(self, observation, space):
        action = super().get_action(observation, space)
        action.duration = 1
        return action


game = CybORG(EnterpriseScenarioGenerator(SleepAgent, Hasty, EnterpriseGreenAgent, 30), seed=5)
for _ in range(25):
    game.step()
    print(
        game.get_last_action("red_agent_0"),
        game.get_observation("red_agent_0")["success"],
        game.get_rewards()["Blue"],
    )

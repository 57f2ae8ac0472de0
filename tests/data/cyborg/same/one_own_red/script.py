"""One red agent is the program's, and the other five are stock."""

from CybORG import CybORG
from CybORG.Agents import EnterpriseGreenAgent, FiniteStateRedAgent, SleepAgent
from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator


class Highest(FiniteStateRedAgent):
    def _choose_host(self, host_options):
        return max(host_options)


scenario = EnterpriseScenarioGenerator(SleepAgent, FiniteStateRedAgent, EnterpriseGreenAgent, 20)
mine = Highest("red_agent_0")
game = CybORG(scenario, agents={"red_agent_0": mine}, seed=4)
for _ in range(10):
    game.step()
    print([game.get_last_action(f"red_agent_{n}") for n in range(6)], len(mine.host_states))

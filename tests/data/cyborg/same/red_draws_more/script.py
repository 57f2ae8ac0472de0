"""A red agent that draws for itself, with a blue one that draws too."""

from CybORG import CybORG
from CybORG.Agents import DiscoveryFSRed, EnterpriseGreenAgent, cc4BlueRandomAgent
from CybORG.Simulator.Actions import Sleep
from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator


class Lazy(DiscoveryFSRed):
    def get_action(self, observation, space):
        action = super().get_action(observation, space)
        return Sleep() if self.np_random.random() < 0.3 else action


game = CybORG(
    EnterpriseScenarioGenerator(cc4BlueRandomAgent, Lazy, EnterpriseGreenAgent, 30), seed=8
)
for seed in None, 3:
    game.reset(seed=seed)
    for _ in range(12):
        game.step()
        print(
            [
                game.get_last_action(name)
                for name in ("red_agent_0", "blue_agent_2", "green_agent_3")
            ],
            game.np_random.integers(99),
        )

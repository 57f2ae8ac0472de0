"""A red agent whose actions are not all valid."""

from CybORG import CybORG
from CybORG.Agents import SleepAgent
from CybORG.Simulator.Actions import Impact, Restore, Sleep
from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator


class Clumsy(SleepAgent):
    turn = 0

    def get_action(self, observation, space):
        done = observation.get("action")
        print(observation["success"], done, type(done).__name__ == "InvalidAction" and done.error)
        self.turn += 1
        host = next(name for name, known in space["hostname"].items() if known)
        return [
            Impact(host, 3, self.name),
            Impact("root_internet_host_0", 0, self.name),
            Restore(0, self.name, host),
            Impact(host, 0, self.name),
            Sleep(),
            Sleep(),
            Sleep(),
        ][self.turn - 1]


game = CybORG(EnterpriseScenarioGenerator(SleepAgent, Clumsy, SleepAgent, 20), seed=1)
for _ in range(7):
    game.step()
    print(game.get_rewards())

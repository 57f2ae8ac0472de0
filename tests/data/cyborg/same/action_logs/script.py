"""Why an action failed, from its log."""

from CybORG import CybORG
from CybORG.Simulator.Actions.ConcreteActions.ControlTraffic import AllowTrafficZone
from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator

game = CybORG(EnterpriseScenarioGenerator(steps=10), seed=1)
allow = AllowTrafficZone(0, "blue_agent_0", "office_network_subnet", "restricted_zone_a_subnet")
print(game.step("blue_agent_0", allow).observation["success"])
print(allow.logs)

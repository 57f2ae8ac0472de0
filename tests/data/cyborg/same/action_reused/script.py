"""One firewall action, aimed anew for each step."""

from CybORG import CybORG
from CybORG.Simulator.Actions.ConcreteActions.ControlTraffic import BlockTrafficZone
from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator

game = CybORG(EnterpriseScenarioGenerator(steps=10), seed=1)
block = BlockTrafficZone(0, "blue_agent_0", "", "restricted_zone_a_subnet")
for block.from_subnet in "contractor_network_subnet", "office_network_subnet":
    game.step("blue_agent_0", block)
print(game.environment_controller.state.blocks)

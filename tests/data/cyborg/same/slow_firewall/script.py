"""Firewall actions that take longer, from two agents at once."""

from CybORG import CybORG
from CybORG.Agents import EnterpriseGreenAgent, SleepAgent
from CybORG.Simulator.Actions.ConcreteActions.ControlTraffic import (
    AllowTrafficZone,
    BlockTrafficZone,
)
from CybORG.Simulator.Scenarios import EnterpriseScenarioGenerator

game = CybORG(EnterpriseScenarioGenerator(SleepAgent, SleepAgent, EnterpriseGreenAgent, 20), seed=1)
link = "office_network_subnet", "restricted_zone_a_subnet"
for turn in range(4):
    block, allow = (
        BlockTrafficZone(0, "blue_agent_3", *link),
        AllowTrafficZone(0, "blue_agent_1", *link),
    )
    block.duration = 1 + turn % 2
    seen, rewards, *_ = game.parallel_step({"blue_agent_3": block, "blue_agent_1": allow})
    print(
        game.environment_controller.state.blocks,
        seen["blue_agent_1"]["success"],
        len(allow.logs),
        rewards["blue_agent_0"],
    )

"""A controller that plays nothing. It follows a simulator that an audit's referee steps."""

import math

from cage_audit.compat.cage2 import orders
from cage_audit.compat.cage2.agents import SleepAgent
from cage_audit.compat.cage2.controller import SimulationController
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.spec import UNITS


class Onlooker(SimulationController):
    def __init__(self, simulator: Simulator) -> None:
        """`simulator` has just been reset."""
        self._watch(simulator)
        self._seat(dict.fromkeys(self.scenario.agents, SleepAgent))
        self._brief()

    def follow_reset(self) -> None:
        self._find_hosts()
        self._brief()

    def follow_step(self) -> None:
        world = self._simulator.worlds[0]
        self.action["Blue"] = orders.blues_action(self._hosts, world)
        seen = self._follow_first_half(world)
        self.action["Red"] = orders.reds_action(self._hosts, world)
        self._follow_second_half(world, seen, None)
        if not math.isclose(self.reward["Blue"], world["reward"]):  # the scenario has other costs
            gain = int(world["access_loss"] + world["impact_loss"]) / UNITS
            self.reward.update(Blue=float(world["reward"]), Red=gain)

    def get_scanned(self) -> set[str]:
        return set(map(str, self._hosts.reds_base.ports))

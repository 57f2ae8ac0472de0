"""The user's CybORG under a submission. Each step is cleared with the auditor, and reported."""

import sys
from collections.abc import Callable
from typing import Any

from cage_audit.audit.cage4 import implants, reads
from cage_audit.audit.cage4.policy import AGENTS
from cage_audit.audit.cage4.proxy import Proxy
from cage_audit.audit.runner.findings import simulating
from cage_audit.compat.original.cage4.driver import Inspector, about, build_cyborg, find

_NO_FLAT_VIEW = {"observations": [""] * len(AGENTS), "masks": [""] * len(AGENTS)}


class Original:
    """The `on_` methods answer the auditor's `Mirror`, as `original.driver.Driver` does."""

    def __init__(self, proxy: Proxy, checkout: str) -> None:
        sys.path.insert(0, checkout)
        self._proxy, self._is_blind = proxy, False
        self._controller: Any = None
        self.about = about()
        controller = find("CybORG.Simulator.SimulationController.SimulationController")
        reads.around(controller, "reset")(self._reset)
        reads.around(controller, "step")(self._step)

    def on_build(self, seed: int, adversary: Any, steps: int) -> None:
        with simulating():
            self._cyborg = build_cyborg(seed, adversary, steps)
        self._controller, self._inspector = (
            self._cyborg.environment_controller,
            Inspector(self._cyborg),
        )

    def environment(self, view: None, blind: bool) -> Any:
        self._is_blind = blind
        return self._cyborg

    def sleep(self) -> None:
        self._cyborg.environment_controller.step({})

    def _reset(self, reset: Callable[..., None], controller: Any, *more: Any, **named: Any) -> None:
        with simulating():
            reset(controller, *more, **named)
            if controller is self._controller:  # and no copy that the submission plans with
                self._proxy.reset(None)
                implants.check_checkout()

    def on_reset(self, seed: None) -> dict[str, Any]:
        return self._inspector.after_reset() | _NO_FLAT_VIEW

    def _step(
        self,
        step: Callable[..., None],
        controller: Any,
        actions: Any = None,
        *more: Any,
        **named: Any,
    ) -> None:
        with simulating():
            if controller is not self._controller:
                return step(controller, actions, *more, **named)
            self._given = dict(actions or {})
            self._run = lambda sent: step(controller, sent, *more, **named)
            outcome = self._proxy.step(self._given)
            if self._is_blind:
                _blank_alerts(controller)
        self._proxy.rewards.simulator_gave(
            sum(controller.reward["Blue"].values()), outcome["reward"]
        )

    def on_step(self, actions: list[str], messages: list[int]) -> dict[str, Any]:
        sleep = find("CybORG.Simulator.Actions.Sleep")
        sleepers = (agent for agent, sent in zip(AGENTS, actions, strict=True) if sent == "Sleep")
        self._run(self._given | {agent: sleep() for agent in sleepers if agent in self._given})
        return self._inspector.after_step() | _NO_FLAT_VIEW


def _blank_alerts(controller: Any) -> None:
    """The flat wrapper reads a host's old events, and the simulator never does."""
    for name, host in controller.state.hosts.items():
        host.events.old_process_creation, host.events.old_network_connections = [], []
        for agent in AGENTS:
            for result in controller.observation[agent].observations:
                result.data.pop(name, None)

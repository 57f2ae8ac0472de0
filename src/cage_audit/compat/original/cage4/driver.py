"""Runs inside the Python that runs CybORG, and answers requests over `core.rpc`.

That Python may be 3.10, and has none of our dependencies: import only numpy and CybORG here.
"""

from __future__ import annotations

import importlib
import platform
import runpy
import sys
from enum import Enum
from pathlib import Path
from typing import Any

BLUE = [f"blue_agent_{number}" for number in range(5)]
ORDERED = "ordered"  # an adversary whose moves come with each step
RED = [f"red_agent_{number}" for number in range(6)]
DENSE = 0.9
# The columns of a finite-state agent's table, in our names.
COLUMNS = (
    *("sweep", "aggressive", "stealth", "deception", "exploit"),
    *("escalate", "impact", "degrade", "withdraw"),
)
# Where CybORG keeps what a scenario changes. Classes are under `CybORG.Simulator.Actions`.
_ACTIONS = {
    **{name.lower(): name for name in ("Sleep", "Monitor", "Analyse", "Remove", "Restore")},
    "deploy_decoy": "DeployDecoy",
    "allow_traffic_zone": "ConcreteActions.ControlTraffic.AllowTrafficZone",
    "block_traffic_zone": "ConcreteActions.ControlTraffic.BlockTrafficZone",
    "invalid": "Action.InvalidAction",
    "sweep": "DiscoverRemoteSystems",
    "aggressive": "AggressiveServiceDiscovery",
    "stealth": "StealthServiceDiscovery",
    "exploit": "ExploitRemoteService",
    "escalate": "PrivilegeEscalate",
    "degrade": "DegradeServices",
    "deception": "DiscoverDeception",
    "impact": "Impact",
    "withdraw": "Withdraw",
}
_RATES = {
    "phishing": [("GreenActions.GreenLocalWork", "phishing_error_rate")],
    "false_alarm": [
        ("GreenActions.GreenLocalWork", "fp_detection_rate"),
        ("GreenActions.GreenAccessService", "fp_detection_rate"),
    ],
    "exploit_detection": [
        ("ConcreteActions.ExploitActions.ExploitAction.ExploitAction", "detection_rate")
    ],
    "aggressive_detection": [(_ACTIONS["aggressive"], "detection_rate")],
    "stealth_detection": [(_ACTIONS["stealth"], "detection_rate")],
    "decoy_spotting": [(_ACTIONS["deception"], "detection_rate")],
    "false_decoy": [(_ACTIONS["deception"], "fp_rate")],
}
_HARMS = {"local_work": "LWF", "access": "ASF", "impact": "RIA"}


def find(dotted: str) -> Any:
    module, _, name = dotted.rpartition(".")
    return getattr(importlib.import_module(module), name)


def _ordered_red() -> Any:
    """The stock agent, whose choice is the `order` that it was given. It must know the target."""

    class Red(find("CybORG.Agents.FiniteStateRedAgent")):  # type: ignore[misc]
        def _choose_host_and_action(self, space: Any, known_hosts: list[str]) -> tuple[Any, Any]:
            verb, address = self.order
            kind = next((each for each in self.action_list if each.__name__ == verb), None)
            if kind is None:
                return None, find("CybORG.Simulator.Actions.Sleep")()
            is_sweep = "subnet" in self.action_params[kind]
            if not (space["subnet"][address] if is_sweep else str(address) in known_hosts):
                raise ValueError(f"{self.name} was ordered to {address}, which it does not know.")
            name = None if is_sweep else self.host_states[str(address)]["hostname"]
            session = self.np_random.choice([key for key, on in space["session"].items() if on])
            given = {"subnet": address, "ip_address": address, "hostname": name}
            given |= {"session": session, "agent": self.name}
            return str(address), kind(**{key: given[key] for key in self.action_params[kind]})

    return Red


def red_class(adversary: str | dict[str, Any]) -> Any:
    """A class that the checkout has, or its stock agent with other tables."""
    if adversary == ORDERED:
        return _ordered_red()
    if isinstance(adversary, str):
        return find(adversary)
    tables = adversary

    class Red(find("CybORG.Agents.FiniteStateRedAgent")):  # type: ignore[misc]
        # CybORG passes its random stream only to a constructor that names it.
        def __init__(self, name: Any = None, np_random: Any = None, agent_subnets: Any = None):
            super().__init__(name, np_random, agent_subnets)
            self.prioritise_servers = tables["prefers_servers"]

        def set_host_state_priority_list(self) -> Any:
            return tables["priorities"]

        def state_transitions_probability(self) -> Any:
            return {
                state: [row.get(move) for move in COLUMNS] for state, row in tables["odds"].items()
            }

    return Red


def about() -> dict[str, Any]:
    find("CybORG.Agents.Wrappers.BlueFlatWrapper")
    return {
        "version": find("CybORG.CYBORG_VERSION"),
        "python": platform.python_version(),
        "numpy": find("numpy.__version__"),
    }


def spelt(value: Any) -> str:
    """An observation as text that shows every type and order, whoever's classes it holds."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{spelt(key)}: {spelt(each)}' for key, each in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(spelt, value))}]"
    if type(value) in (bool, int, float, str):
        return repr(value)
    return f"{type(value).__name__}({value.name if isinstance(value, Enum) else value})"


def spelt_observation(observation: dict[str, Any]) -> str:
    return spelt({key: value for key, value in observation.items() if key != "message"})


def edit_cyborg(generator: Any, changes: dict[str, Any]) -> None:
    """Make a scenario's changes to CybORG, in this process alone."""

    def pin(action: str, attribute: str, value: Any) -> None:
        fixed = property(lambda _: value, lambda *_: None)  # its constructor's value is ignored
        setattr(find(f"CybORG.Simulator.Actions.{action}"), attribute, fixed)

    for name, rate in changes.get("rates", {}).items():
        for action, attribute in _RATES[name]:
            pin(action, attribute, rate)
    for name, duration in changes.get("durations", {}).items():
        pin(_ACTIONS[name], "duration", duration)
    for name, cost in changes.get("costs", {}).items():
        pin(_ACTIONS[name], "cost", -cost)

    # The wrappers size their vectors by the generator's class, so only this one object changes.
    for kind, (fewest, most) in changes.get("hosts", {}).items():
        setattr(generator, f"MIN_{kind[:-1].upper()}_HOSTS", fewest)
        setattr(generator, f"MAX_{kind[:-1].upper()}_HOSTS", most)
    if "phases" in changes:
        generator._generate_mission_phases = lambda *_: tuple(changes["phases"])

    machine = find("CybORG.Shared.BlueRewardMachine.BlueRewardMachine")
    tables = [machine.get_phase_rewards(None, phase) for phase in range(3)]
    for zone, harms in changes.get("penalties", {}).items():
        for harm, points in harms.items():
            for table, lost in zip(tables, points, strict=True):
                table[f"{zone}_subnet"][_HARMS[harm]] = -lost
        machine.get_phase_rewards = lambda _, phase: tables[phase]


def build_cyborg(
    seed: int, adversary: str | dict[str, Any], steps: int, changes: dict[str, Any] | None = None
) -> Any:
    users = "SleepAgent" if changes and "users_sleep" in changes else "EnterpriseGreenAgent"
    generator = find("CybORG.Simulator.Scenarios.EnterpriseScenarioGenerator")(
        blue_agent_class=find("CybORG.Agents.SleepAgent"),
        green_agent_class=find(f"CybORG.Agents.{users}"),
        red_agent_class=red_class(adversary),
        steps=steps,
    )
    if changes:
        edit_cyborg(generator, changes)
    return find("CybORG.CybORG")(generator, "sim", seed=seed)


class Inspector:
    """Reads what a trace needs from a CybORG, and disturbs nothing."""

    def __init__(self, cyborg: Any) -> None:
        self._cyborg, self._controller = cyborg, cyborg.environment_controller

    def after_reset(self) -> dict[str, Any]:
        state = self._controller.state
        homes = [state.sessions[agent][0].hostname for agent in BLUE]
        return {"hosts": list(state.hosts), "homes": homes, **self._state()}

    def after_step(self) -> dict[str, Any]:
        controller = self._controller
        tasks = [controller.actions_in_progress[agent] for agent in BLUE]
        return {
            "reward": float(sum(controller.reward["Blue"].values())),
            "charge": -float(controller.reward["Blue"]["action_cost"]),
            "done": bool(controller.done),
            "waits": [task["remaining_ticks"] if task else 0 for task in tasks],
            "executed": [self._describe(controller.action[agent][0]) for agent in BLUE],
            "red": [self._describe(controller.action[agent][0]) for agent in RED],
            "red_worked": [self._worked(agent) for agent in RED],
            "entries": self._entries(),
            "harms": self._harms(),
            **self._state(),
        }

    def raw_observations(self) -> list[str]:
        """Blue's, once each has been read: CybORG joins the parts into the first."""
        parts = (self._controller.observation[agent].observations for agent in BLUE)
        return [spelt_observation(first.data) for first, *_ in parts]

    def _state(self) -> dict[str, Any]:
        state = self._controller.state
        access: dict[str, int] = {}
        for agent in RED:
            for session in state.sessions[agent].values():
                level = 2 if session.has_privileged_access() else 1
                access[session.hostname] = max(access.get(session.hostname, 0), level)
        return {
            "phase": int(state.mission_phase),
            "rng": self._cyborg.np_random.bit_generator.state["state"]["state"] % 2**64,
            "access": access,
        }

    def _entries(self) -> dict[str, bool]:
        """The hosts in blue's raw observations, and whether each holds a dense file.

        It reads their parts: each time that CybORG is asked for a whole one, it lists events anew.
        """
        entries: dict[str, bool] = {}
        for agent in BLUE:
            for part in self._controller.observation[agent].observations:
                for host in part.data.keys() & self._controller.state.hosts.keys():
                    densities = (
                        file.get("Density") or 0 for file in part.data[host].get("Files", ())
                    )
                    entries[host] = entries.get(host, False) or max(densities, default=0) >= DENSE
        return entries

    def _harms(self) -> list[list[str]]:
        """The host and cause of each penalty, which CybORG adds up without listing."""
        controller, harms = self._controller, []
        for agent, (action, *_) in controller.action.items():
            harm = {
                ("GreenLocalWork", False): "LOCAL_WORK",
                ("GreenAccessService", False): "ACCESS",
                ("Impact", True): "IMPACT",
                ("Impact", False): "FAILED_IMPACT",
            }.get((type(action).__name__, self._worked(agent)))
            if harm and controller.state.sessions[agent]:
                harms.append([self._describe(action).split()[1], harm])
        return harms

    def _worked(self, agent: str) -> bool:
        """An action whose session has closed is discarded, and leaves no result of its own."""
        action = self._controller.action[agent][0]
        return any(
            result.data.get("action") is action and result.data["success"].name == "TRUE"
            for result in self._controller.observation[agent].observations
        )

    def _describe(self, action: Any) -> str:
        state, verb = self._controller.state, type(action).__name__
        if verb == "InvalidAction":
            return "Invalid"
        if hasattr(action, "hostname"):
            return f"{verb} {action.hostname}"
        if hasattr(action, "from_subnet"):
            return f"{verb} {action.from_subnet} {action.to_subnet}"
        if hasattr(action, "ip_address"):
            return f"{verb} {state.ip_addresses[action.ip_address]}"
        if hasattr(action, "subnet"):
            return f"{verb} {state.subnets_cidr_to_name[action.subnet].value}"
        return verb


class Driver:
    """Each public method is a request."""

    about = staticmethod(about)

    def build(
        self,
        seed: int,
        adversary: str | dict[str, Any],
        steps: int,
        changes: dict[str, Any] | None = None,
    ) -> None:
        cyborg = build_cyborg(seed, adversary, steps, changes)
        self._wrapper = find("CybORG.Agents.Wrappers.BlueFlatWrapper")(cyborg)
        self._inspector, self._controller = Inspector(cyborg), cyborg.environment_controller

    def reset(self, seed: int | None) -> dict[str, Any]:
        observations, infos = self._wrapper.reset(seed=seed)
        return self._inspector.after_reset() | {
            "masks": [_digits(infos[agent]["action_mask"]) for agent in BLUE],
            "observations": [_digits(observations[agent]) for agent in BLUE],
            "raw": self._inspector.raw_observations(),
        }

    def order(self, orders: list[str]) -> None:
        """Red's for the next step, such as `Impact contractor_network_subnet_server_host_0`."""
        state = self._controller.state
        addresses = {name: address for address, name in state.ip_addresses.items()}
        addresses |= {name.value: cidr for cidr, name in state.subnets_cidr_to_name.items()}
        for agent, order in zip(RED, orders, strict=True):
            verb, _, target = order.partition(" ")
            self._controller.agent_interfaces[agent].agent.order = verb, addresses.get(target)

    def step(self, actions: list[str], messages: list[int]) -> dict[str, Any]:
        import numpy as np

        bits = np.unpackbits(np.array(messages, np.uint8))
        observations, *_ = self._wrapper.step(
            dict(zip(BLUE, map(_action, BLUE, actions), strict=True)),
            messages=dict(zip(BLUE, bits.reshape(len(BLUE), -1), strict=True)),
        )
        flat = [_digits(observations[agent]) for agent in BLUE]
        raw = self._inspector.raw_observations()
        return self._inspector.after_step() | {"observations": flat, "raw": raw}


def _action(agent: str, description: str) -> Any:
    verb, *targets = description.split()
    home = ".ConcreteActions.ControlTraffic" if verb.endswith("TrafficZone") else ""
    kind = find(f"CybORG.Simulator.Actions{home}.{verb}")
    if verb == "Sleep":
        return kind()
    names = ["hostname"] if len(targets) == 1 else ["from_subnet", "to_subnet"]
    return kind(session=0, agent=agent, **dict(zip(names, targets, strict=False)))


def _digits(values: Any) -> str:
    return "".join(str(int(value)) for value in values)


if __name__ == "__main__":
    sys.path[0] = sys.argv[1]
    rpc = runpy.run_path(str(Path(__file__).parents[3] / "core/rpc.py"))
    rpc["serve_driver"](Driver())

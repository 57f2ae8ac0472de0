"""The table wrappers. Their private names are CybORG's, for subclasses."""

from copy import deepcopy
from typing import Any

import numpy as np

from cage_audit.compat.cage2.actions import DiscoverNetworkServices
from cage_audit.compat.cage2.base import Relaying
from cage_audit.compat.guards import Hooks

_ACTIVITY, _COMPROMISED = 3, 4  # places in a row
_BITS = {
    **{"None": (0, 0), "Scan": (1, 0), "Exploit": (1, 1)},
    **{"No": (0, 0), "Unknown": (1, 0), "User": (0, 1), "Privileged": (1, 1)},
}
_HANDLER_PORT, _MALWARE_DENSITY = 4444, 0.9


def table_of(columns: list[str], rows: Any, success: Any, order: str = "Hostname") -> Any:
    from prettytable import PrettyTable

    table: Any = PrettyTable(["Subnet", "IP Address", "Hostname", *columns])
    table.add_rows(list(rows))
    table.sortby, table.success = order, success
    return table


class TrueTableWrapper(Relaying):
    def __init__(self, env: Any = None, agent: Any = None, observer_mode: bool = True) -> None:
        super().__init__(env, agent)
        self.observer_mode, self.step_counter = observer_mode, -1
        self.scanned_ips: set[str] = set()

    def reset(self, agent: Any = None) -> Any:
        self.step_counter, self.scanned_ips = -1, set()
        result = self.env.reset(agent)
        result.observation = self.observation_change(result.observation)
        return result

    def observation_change(self, observation: Any) -> Any:
        self.step_counter += 1
        self._update_scanned()
        return observation if self.observer_mode else self._create_true_table()

    def _update_scanned(self) -> None:
        """It knows only of the scans that it has seen."""
        action = self.get_last_action(agent="Red") if self.step_counter > 0 else None
        if type(action) is DiscoverNetworkServices:
            seen = self.get_observation(agent="Red")
            if seen["success"]:
                self.scanned_ips.add(next(reversed(seen)))

    def get_table(self) -> Any:
        return self._create_true_table()

    def get_action_space(self, agent: str) -> Any:
        return self.get_attr("get_action_space")(agent)

    def _create_true_table(self) -> Any:
        truth = dict(self.env.get_agent_state("True"))
        success, known = truth.pop("success"), self.get_action_space(agent="Red")["ip_address"]
        rows = (
            [
                *(interface["Subnet"], str(address), host["System info"]["Hostname"]),
                *(known[address], str(address) in self.scanned_ips),
                self._determine_red_access(host["Sessions"]),
            ]
            for host in truth.values()
            for interface in host["Interface"]
            if "Subnet" in interface and not (address := interface["IP Address"]).is_loopback
        )
        return table_of(["Known", "Scanned", "Access"], rows, success)

    def _determine_red_access(self, session_list: list[dict[str, Any]]) -> str:
        """That of its oldest shell."""
        user = next((each["Username"] for each in session_list if each["Agent"] == "Red"), None)
        return "None" if user is None else "Privileged" if user in ("root", "SYSTEM") else "User"

    def get_agent_state(self, agent: str) -> Any:
        return self.get_table() if agent == "True" else super().get_agent_state(agent)


def true_obs_to_table(true_obs: Any, env: Any) -> Any:
    print("Scanned column likely inaccurate.")
    wrapper = TrueTableWrapper(env, observer_mode=False)
    wrapper.step_counter = 1
    return wrapper.observation_change(true_obs)


class BlueTableWrapper(Relaying):
    def __init__(self, env: Any = None, agent: Any = None, output_mode: str = "table") -> None:
        super().__init__(TrueTableWrapper(env, agent), agent)
        self.output_mode = output_mode
        self.baseline: Any = None
        self.blue_info: dict[str, list[str]] = {}

    def reset(self, agent: Any = "Blue") -> Any:
        result = self.env.reset(agent)
        if agent == "Blue":
            self._process_initial_obs(result.observation)
            result.observation = self.observation_change(result.observation, baseline=True)
        return result

    def step(self, agent: Any = None, action: Any = None) -> Any:
        result = self.env.step(agent, action)
        if agent == "Blue":
            result.observation = self.observation_change(result.observation)
        result.action_space = self.action_space_change(result.action_space)
        return result

    def observation_change(self, observation: Any, baseline: bool = False) -> Any:
        success, is_stock = observation["success"], _HOOKS.are_stock(self)
        seen = observation if is_stock and self.output_mode != "anomaly" else deepcopy(observation)
        self._process_last_action()
        if baseline:
            anomalies = {host: entry for host, entry in seen.items() if host != "success"}
        else:
            anomalies = self._detect_anomalies(seen)
        self.info = self._process_anomalies({} if baseline and is_stock else anomalies)
        for host, row in self.info.items() if baseline else ():
            row[_ACTIVITY], row[_COMPROMISED], self.blue_info[host][_COMPROMISED] = (
                "None",
                "No",
                "No",
            )
        if self.output_mode == "vector":
            return self._create_vector(success)
        if self.output_mode == "table":
            return self._create_blue_table(success)
        if self.output_mode == "anomaly":
            return anomalies | {"success": success}
        if self.output_mode == "raw":
            return observation
        raise NotImplementedError("output_mode must be table, vector, anomaly or raw.")

    def _process_initial_obs(self, obs: dict[str, Any]) -> dict[str, list[str]]:
        self.baseline = {host: entry for host, entry in obs.items() if host != "success"}
        for host, entry in self.baseline.items():
            interface = entry["Interface"][0]
            self.blue_info[host] = [
                str(interface["Subnet"]),
                str(interface["IP Address"]),
                host,
                "None",
                "No",
            ]
        return self.blue_info

    def _process_last_action(self) -> None:
        action = self.get_last_action(agent="Blue")
        if (verb := type(action).__name__) in ("Restore", "Remove"):
            row = self.blue_info[action.hostname]
            row[_COMPROMISED] = (
                "No" if verb == "Restore" or row[_COMPROMISED] == "No" else "Unknown"
            )

    def _detect_anomalies(self, obs: dict[str, Any]) -> dict[str, Any]:
        if self.baseline is None:
            raise TypeError("BlueTableWrapper has no baseline. Call reset() before step().")
        anomalies: dict[str, Any] = {}
        for host, entry in obs.items():
            for part in ("Files", "Processes") if host != "success" else ():
                usual = self.baseline[host].get(part, ())
                if new := [thing for thing in entry.get(part, ()) if thing not in usual]:
                    anomalies.setdefault(host, {})[part] = new
        return anomalies

    def _process_anomalies(self, anomaly_dict: dict[str, Any]) -> dict[str, list[str]]:
        """A belief stays in `blue_info`. An activity shows for this step only."""
        activities = {}
        for host, found in anomaly_dict.items():
            if "Processes" in found:
                activities[host] = self._interpret_connections(found["Processes"])
            if activities.get(host) == "Exploit":
                self.blue_info[host][_COMPROMISED] = "User"
            if any(file["Density"] >= _MALWARE_DENSITY for file in found.get("Files", ())):
                self.blue_info[host][_COMPROMISED] = "Privileged"
        info = {host: row.copy() for host, row in self.blue_info.items()}
        for host, activity in activities.items():
            info[host][_ACTIVITY] = activity
        return info

    def _interpret_connections(self, activity: list[dict[str, Any]]) -> str:
        ends = [process["Connections"][0] for process in activity if "Connections" in process]
        ports, is_busy = len({end["local_port"] for end in ends}), len(activity) >= 3
        if is_busy and ports >= 3:
            return "Scan"
        if any(end.get("remote_port") == _HANDLER_PORT for end in ends) or (is_busy and ports == 1):
            return "Exploit"
        return "None" if "Service Name" in activity[0] else "Scan"

    def _create_blue_table(self, success: Any) -> Any:
        return table_of(["Activity", "Compromised"], self.info.values(), success)

    def _create_vector(self, success: Any) -> Any:
        rows = (
            self.info.values() if _HOOKS.are_stock(self) else self._create_blue_table(success).rows
        )
        words = (row[place] for row in rows for place in (_ACTIVITY, _COMPROMISED))
        return np.array([bit for word in words for bit in _BITS[word]])

    def get_table(self, output_mode: str = "blue_table") -> Any:
        return (
            self.env.get_table() if output_mode == "true_table" else self._create_blue_table(None)
        )

    def get_observation(self, agent: str) -> Any:
        is_table = agent == "Blue" and self.output_mode == "table"
        return self.get_table() if is_table else super().get_observation(agent)


_HOOKS = Hooks(
    BlueTableWrapper,
    *("_detect_anomalies", "_process_anomalies", "_interpret_connections", "_create_blue_table"),
)

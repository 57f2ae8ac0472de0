"""Red's table of the hosts that it has found. Its private names are CybORG's, for subclasses."""

from typing import Any

import numpy as np

from cage_audit.compat.cage2.base import Relaying
from cage_audit.compat.cage2.entries import address_in, hosts_in
from cage_audit.compat.cage2.enums import TrinaryEnum
from cage_audit.compat.cage2.tables import TrueTableWrapper, table_of
from cage_audit.compat.guards import Hooks

_SUBNET, _NAME, _SCANNED, _ACCESS = 0, 2, 3, 4  # places in a row
_BITS = {"None": (0, 0), "User": (1, 0), "Privileged": (0, 1)}


class RedTableWrapper(Relaying):
    def __init__(self, env: Any = None, agent: Any = None, output_mode: str = "table") -> None:
        super().__init__(TrueTableWrapper(env, agent), agent)
        self.output_mode = output_mode
        self._forget()

    def _forget(self) -> None:
        self.red_info: dict[str, list[Any]] = {}
        self.known_subnets: set[Any] = set()
        self.step_counter = self.id_tracker = -1
        self.success: Any = None

    def reset(self, agent: Any = None) -> Any:
        self._forget()
        result = self.env.reset(agent)
        if agent == "Red":
            result.observation = self.observation_change(result.observation)
        return result

    def observation_change(self, observation: Any) -> Any:
        self.success = observation["success"]
        self.step_counter += 1
        if self.step_counter <= 0:
            self._process_initial_obs(observation)
        elif self.success:  # as even a failure is
            self._update_red_info(observation)
        return observation if self.output_mode == "raw" else self._shown(self._create_red_table)

    def _shown(self, table: Any) -> Any:
        if self.output_mode not in ("table", "vector"):
            raise NotImplementedError("output_mode must be table, vector or raw.")
        return table() if self.output_mode == "table" else self._create_vector()

    def _process_initial_obs(self, obs: dict[str, Any]) -> None:
        for entry in hosts_in(obs):
            subnet, address = entry["Interface"][0]["Subnet"], str(address_in(entry))
            self.known_subnets.add(subnet)
            name = entry["System info"]["Hostname"]
            self.red_info[address] = [str(subnet), address, name, False, "Privileged"]

    def _update_red_info(self, obs: dict[str, Any]) -> None:
        """It learns nothing from an exploit that red names itself."""
        action = self.get_last_action(agent="Red")
        match type(action).__name__:
            case "DiscoverRemoteSystems":
                self._add_ips(obs)
            case "DiscoverNetworkServices":  # the entry is lost to whoever reads it next
                self.red_info[str(address_in(obs.popitem()[1]))][_SCANNED] = True
            case "ExploitRemoteService":
                self._process_exploit(obs)
            case "PrivilegeEscalate":
                self._process_priv_esc(obs, action.hostname)

    def _generate_name(self, datatype: str) -> str:
        self.id_tracker += 1
        return f"UNKNOWN_{datatype}: {self.id_tracker}"

    def _get_subnet(self, ip: Any) -> str:
        known = next((subnet for subnet in self.known_subnets if ip in subnet), None)
        return str(known) if known else self._generate_name("SUBNET")

    def _new_row(self, address: Any) -> list[Any]:
        return [self._get_subnet(address), str(address), self._generate_name("HOST"), False, "None"]

    def _add_ips(self, obs: dict[str, Any]) -> None:
        for interface in (each for entry in hosts_in(obs) for each in entry["Interface"]):
            self.known_subnets.add(interface["Subnet"])
            address = interface["IP Address"]
            if (row := self.red_info.get(str(address))) is None:
                self.red_info[str(address)] = self._new_row(address)
            elif row[_SUBNET].startswith("UNKNOWN_"):
                row[_SUBNET] = self._get_subnet(address)

    def _process_exploit(self, obs: dict[str, Any]) -> None:
        """A login names its user, and so passes for root."""
        for entry in hosts_in(obs):
            for session in entry.get("Sessions", ())[:1]:
                row = self.red_info[str(address_in(entry))]
                row[_NAME] = entry["System info"]["Hostname"]
                row[_ACCESS] = "Privileged" if "Username" in session else "User"

    def _process_priv_esc(self, obs: dict[str, Any], hostname: str) -> None:
        if obs["success"] == TrinaryEnum.FALSE:
            named = [row for row in self.red_info.values() if row[_NAME] == hostname]
            named[0][_ACCESS] = "None"
            return
        for entry in hosts_in(obs):
            address = address_in(entry)
            if "Sessions" in entry:
                self.red_info[str(address)][_ACCESS] = "Privileged"
            else:  # a host that it knew loses its name
                new = self._new_row(address)
                self.red_info.setdefault(str(address), new)[:_SCANNED] = new[:_SCANNED]

    def _create_red_table(self) -> Any:
        return table_of(["Scanned", "Access"], self.red_info.values(), self.success, "IP Address")

    def _create_vector(self, num_hosts: int = 13) -> Any:
        rows = self.red_info.values() if _HOOKS.are_stock(self) else self._create_red_table().rows
        bits = [bit for row in rows for bit in (int(row[_SCANNED]), *_BITS[row[_ACCESS]])]
        worked = self.success.value if self.success.value < 2 else -1
        return np.array([worked, *bits, *[-1] * 3 * (num_hosts - len(rows))])

    def get_table(self, output_mode: str = "red_table") -> Any:
        if output_mode == "true_table":
            return self.env.get_table()
        return self._create_red_table() if output_mode == "red_table" else None

    def get_observation(self, agent: str) -> Any:
        if agent != "Red" or self.output_mode == "raw":
            return super().get_observation(agent)
        return self._shown(self.get_table)

    def get_action_space(self, agent: str) -> Any:
        return self.get_attr("get_action_space")(agent)


_HOOKS = Hooks(RedTableWrapper, "_create_red_table")

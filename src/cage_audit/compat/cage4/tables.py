"""`TrueStateTableWrapper`: the true state as tables, for looking at while debugging."""

from typing import Any

from prettytable import PrettyTable

from cage_audit.compat.cage4.names import subnet_of
from cage_audit.compat.enums import SUBNET

_PARTS = ("Interfaces", "Processes", "Sessions", "Files", "User info", "System info", "Services")


def _add_group(table: PrettyTable, name: str, ditto: str, rows: list[Any], is_closed: bool) -> None:
    """Only the first row names the group. A closed one ends with a line."""
    for place, row in enumerate(rows, 1):
        table.add_row(
            [name if place == 1 else ditto, *row], divider=is_closed and place == len(rows)
        )


class TrueStateTableWrapper:
    """As in CybORG, it keeps to the hosts of the network that it was first given."""

    def __init__(self, env: Any = None) -> None:
        self.env, self.hostnames = env, list(env.environment_controller.state.hosts)

    def _state(self, *parts: str) -> dict[str, Any]:
        return self.env.get_true_state(dict.fromkeys(self.hostnames, dict.fromkeys(parts, "All")))

    def _hosts(self, *parts: str) -> list[tuple[str, Any]]:
        return [item for item in self._state(*parts).items() if item[0] != "success"]

    def get_raw_full_true_state(self) -> dict[str, Any]:
        return self._state(*_PARTS)

    def get_host_overview_table(self) -> PrettyTable:
        table = PrettyTable(["Hostname", "IP Address", "Sessions", "No. Processes"])
        for name, host in self._hosts("Interfaces", "Processes", "Sessions"):
            agents = [session["agent"] for session in host.get("Sessions", ())] or "-"
            address, count = host["Interface"][0]["ip_address"], len(host.get("Processes", ()))
            table.add_row([name, str(address), agents, str(count)])
        return table

    def get_host_processes_tables(self) -> dict[str, PrettyTable]:
        columns = ["Hostname", "PID", "Name", "Type", "Username", "Session", "SID"]
        tables = {subnet.name: PrettyTable(columns) for subnet in SUBNET}
        for name, host in self._hosts("Processes", "Sessions"):
            held = {
                one["PID"]: (one["agent"], one["session_id"]) for one in host.get("Sessions", ())
            }
            rows = [
                [
                    *(
                        process.get(key, "-")
                        for key in ("PID", "process_name", "process_type", "username")
                    ),
                    *held.get(process["PID"], "--"),
                ]
                for process in host.get("Processes", ())
            ]
            _add_group(tables[SUBNET(subnet_of(name)).name], name, '"', rows, is_closed=True)
        return tables

    def get_agent_session_tables(self) -> dict[str, PrettyTable]:
        columns = ["Agent", "SID", "Hostname", "Username", "Type", "PID"]
        tables = {team: PrettyTable(columns) for team in ("red", "blue", "green")}
        rows: dict[str, list[Any]] = {}
        for name, host in self._hosts("Sessions"):
            for one in host["Sessions"]:
                row = one["session_id"], name, one["username"], one["Type"], one["PID"]
                rows.setdefault(one["agent"], []).append(row)
        for agent, own in rows.items():
            _add_group(tables[agent.partition("_")[0]], agent, "-", sorted(own), len(own) > 1)
        return tables

    def print_host_overview_table(self) -> None:
        print(self.get_host_overview_table())

    def print_host_processes_tables(self) -> None:
        for subnet, table in self.get_host_processes_tables().items():
            print(f"Host Processes Table: Subnet {subnet} \n\n{table}\n\n")

    def print_agent_session_tables(self) -> None:
        for team, table in self.get_agent_session_tables().items():
            print(f"Agent Session Table: Team {team} \n\n{table}\n\n")

"""The events that Monitor reports. No rule reads them, so a program may add its own."""

from dataclasses import dataclass
from ipaddress import IPv4Address
from typing import Any

from cage_audit.compat.cage4.observation import Observation
from cage_audit.compat.limits import stop

CONNECTIONS, PROCESSES = KINDS = "network_connections", "process_creation"
Events = dict[tuple[str, str], list[Any]]  # by host and kind


@dataclass(eq=False, repr=False)
class NetworkConnection:
    local_address: IPv4Address
    local_port: int | None = None
    remote_address: IPv4Address | None = None
    remote_port: int | None = None
    pid: int | None = None
    application_protocol: str | None = None
    transport_protocol: Any = None

    def held(self) -> "NetworkConnection":
        """As a part of the state."""
        vars(self)["_is_held"] = True
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        if "_is_held" in vars(self):
            stop(f"writing into the state, as to NetworkConnection.{name}")
        vars(self)[name] = value

    def get_state(self) -> dict[str, Any]:
        optional = ("remote_port", "remote_address", "transport_protocol")
        given = {name: getattr(self, name) for name in optional if getattr(self, name)}
        return {"local_port": self.local_port, "local_address": self.local_address, **given}


def _facts(event: Any) -> dict[str, Any]:
    return event if isinstance(event, dict) else vars(event)


def take(waiting: Events) -> Events:
    """Empty the lists that a program has added to."""
    taken = {key: list(events) for key, events in waiting.items() if events}
    for key, events in taken.items():
        if any(_facts(event).get("pid") is not None for event in events):
            stop("writing an event with a pid into the state, which Remove would act on")
        waiting[key].clear()
    return taken


def monitored(events: Events, systems: dict[str, Any]) -> Observation:
    """What Monitor says of the hosts in `systems`, which holds each one's system information."""
    report = Observation(True)
    for host, system in systems.items():
        for kind in KINDS:
            for event in events.get((host, kind), ()):
                report.add_system_info(host, **system)
                report.add_process(host, **_facts(event))
    return report

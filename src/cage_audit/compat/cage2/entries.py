"""Reading a raw observation, which has an entry for each host that it tells of."""

from typing import Any

Entry = dict[str, Any]


def hosts_in(observation: Entry) -> list[Entry]:
    return [entry for key, entry in observation.items() if key != "success"]


def address_in(entry: Entry) -> Any:
    return entry["Interface"][0]["IP Address"]

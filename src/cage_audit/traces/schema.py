"""A trace's header. Its columns are its game's, and their shapes are read from the file."""

from collections.abc import Mapping
from typing import Any, NotRequired

from pydantic import ConfigDict, TypeAdapter, with_config
from typing_extensions import TypedDict

from cage_audit.core.arm import Arm

FORMAT_VERSION, OLDEST_VERSION = 3, 2
HEADER_KEY, FOOTER_KEY = "cage-audit.header", "cage-audit.footer"


@with_config(ConfigDict(extra="allow"))
class Header(TypedDict):
    version: int
    cage_audit: str
    commit: NotRequired[str]
    arm: dict[str, Any]  # as typed: the files that it names may be gone
    adversary: dict[str, Any]  # its definition
    scenario: dict[str, Any]  # where it differs from the original's
    backend: dict[str, Any]
    cyborg_revision: str
    repeats_cyborg: bool | None  # None where our engine was not checked, or did not play
    draw: int | None
    busy_check: bool
    greedy: bool
    prices: dict[str, Any] | None
    weights: dict[str, Any] | None
    submission: NotRequired[dict[str, Any]]
    verbs: list[str]
    host_names: list[str]
    subnet_names: list[str]


_HEADER = TypeAdapter(Header)


def checked_header(values: dict[str, Any]) -> Header:
    if values["version"] == 2:  # it knew one game, scenario and length
        arm = {"game": "cage4", "revision": "latest", "scenario": "default", "steps": 500}
        values = values | {"arm": arm | values["arm"], "scenario": {}, "repeats_cyborg": None}
    return _HEADER.validate_python(values)


def chosen_settings(arm: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a header's arm that are not defaults. An older trace lacks the newer ones."""
    usual = Arm.model_construct(defender="").model_dump(mode="json")
    return {key: value for key, value in arm.items() if value != usual.get(key)}

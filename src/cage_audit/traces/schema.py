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
    network: NotRequired[dict[str, Any]]  # how one that is not the game's own numbers things


checked_header = TypeAdapter(Header).validate_python


def chosen_settings(arm: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a header's arm that are not defaults. An older trace lacks the newer ones."""
    usual = Arm.model_construct(defender="").model_dump(mode="json")
    return {key: value for key, value in arm.items() if value != usual.get(key)}

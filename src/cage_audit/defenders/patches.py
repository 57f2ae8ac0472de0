"""Patches: named switches on our defenders and trainers. With none, behaviour is as released."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from cage_audit.core.errors import InputError
from cage_audit.core.files import project_file
from cage_audit.core.settings_files import read_settings

Stage = Literal["evaluate", "train"]


@dataclass(frozen=True)
class Behaviour:
    """What the released programs do. Each file in `patches/` explains the field that it sets."""

    busy_check: bool = True
    greedy: bool = False
    seeded_sampler: bool = False
    distinct_simulators: bool = False
    fresh_networks: bool = False
    seeded_workers: bool = False
    private_shuffles: bool = False
    episodes_played: int = 25
    episodes_read: int = 5
    concatenating_head: bool = False
    warm_start: bool = False
    own_wrapper: bool = True
    flipped_last_bit: bool = False


class Patch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    defenders: tuple[str, ...]
    stages: tuple[Stage, ...]
    released: str
    change: str
    moves_scores: str
    sets: dict[str, Annotated[int | bool, Field(union_mode="left_to_right")]]


@cache
def all_patches() -> dict[str, Patch]:
    return {
        path.stem: Patch(**{key: value for key, (_, value) in read_settings(path).items()})
        for path in sorted(project_file("patches").glob("*.yaml"))
    }


def behaviour_with(names: Iterable[str], defender: str, stage: Stage) -> Behaviour:
    fitting = {
        name: patch
        for name, patch in all_patches().items()
        if defender in patch.defenders and stage in patch.stages
    }
    changes: dict[str, Any] = {}
    for name in names:
        if name not in fitting:
            fault = "does not apply here" if name in all_patches() else "is unknown"
            raise InputError(
                f"The patch {name!r} {fault}. To {stage} {defender}, the patches are: "
                f"{', '.join(fitting) or 'none'}."
            )
        changes |= fitting[name].sets
    behaviour = Behaviour(**changes)
    if behaviour.episodes_read > behaviour.episodes_played:
        raise InputError("five-of-25 and read-all-25 repair one fault in two ways. Choose one.")
    return behaviour

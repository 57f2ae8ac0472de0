"""Episodes recorded from CybORG: their format, and the same fields as our engine gives them."""

import gzip
import zlib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError, model_validator

from cage_audit.core.errors import InputError
from cage_audit.games.cage4.engine.actions import Fate, describe
from cage_audit.games.cage4.engine.adversaries import ADVERSARIES
from cage_audit.games.cage4.engine.flat import ACTION_COUNTS, OBSERVATION_SIZES
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, DEFENDER, HOST_NAMES, SLOTS
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.traces.cells import DECIMALS

FORMAT_VERSION = 1
_ByAgent = Field(min_length=BLUE_AGENTS, max_length=BLUE_AGENTS)
_Byte = Annotated[int, Field(ge=0, le=255)]


class RecordedEpisode(BaseModel):
    reset_seed: Annotated[int, Field(ge=0)] | None
    hosts: list[str]
    action_mask: list[str]
    start_rng: int
    start_observation_crc: int
    start_compromised: str
    total: float
    # One entry a step.
    choice: Annotated[list[Annotated[list[Any], _ByAgent]], Field(min_length=1)]
    log_prob: list[Annotated[list[float | None], _ByAgent]] | None = None
    messages: list[Annotated[list[_Byte], _ByAgent]]
    busy: list[str]
    submitted: list[list[str]]
    executed: list[list[str]]
    red: list[list[str]]
    reward: list[float]
    action_cost: list[float]
    done: list[int]
    compromised: list[str]
    reported: list[list[list[int]]]
    observation_crc: list[int]
    rng: list[int]

    @model_validator(mode="after")
    def _has_every_step(self) -> Self:
        fields = list(type(self).model_fields)
        for name in fields[fields.index("choice") :]:
            values = getattr(self, name)
            if values is not None and len(values) != len(self.choice):
                raise ValueError(f"{name} has {len(values)} steps, and choice {len(self.choice)}")
        return self


class Recording(BaseModel):
    version: Annotated[int, Field(le=FORMAT_VERSION)] = 1
    defender: str
    adversary: Literal[*ADVERSARIES]  # type: ignore[valid-type]
    seed: Annotated[int, Field(ge=0)]
    steps: int
    sampler: Annotated[str, Field(pattern="^(mkl|torch)$")] = "mkl"
    episodes: Annotated[list[RecordedEpisode], Field(min_length=1)]


def read_recording(path: Path) -> Recording:
    """A JSON file, gzipped or not."""
    data = path.read_bytes()
    try:
        text = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        return Recording.model_validate_json(text.removeprefix(b"\xef\xbb\xbf"))
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{path} is cut off or damaged. Copy it again.") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(
            f"{path} is not a recording that this release reads ({place or 'file'}: "
            f"{first['msg']}). docs/formats.md gives the format."
        ) from None


class Snapshots:
    """Describes a simulator's only world in a recording's terms. Make one after each reset."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator, self._worlds = simulator, simulator.worlds
        self._hosts = np.flatnonzero(self._worlds["exists"][0])
        self._defenders = DEFENDER[self._hosts // SLOTS]

    def at_reset(self) -> dict[str, Any]:
        masks = self._simulator.action_masks()[0]
        return {
            "hosts": [HOST_NAMES[host] for host in self._hosts],
            "action_mask": [_digits(m[:n]) for m, n in zip(masks, ACTION_COUNTS, strict=True)],
            **{f"start_{name}": value for name, value in self._state().items()},
        }

    def after_step(self) -> dict[str, Any]:
        worlds = self._worlds
        blue, seen = worlds["blue"][0], worlds["seen"][0, self._hosts] > 0
        return {
            "busy": _digits(blue["fate"] == Fate.DROPPED.value),
            "submitted": [describe(action) for action in blue["sent"].tolist()],
            "messages": blue["message"].tolist(),
            "executed": [describe(action) for action in blue["executed"].tolist()],
            "red": [describe(action) for action in worlds["red"]["executed"][0].tolist()],
            **self._state(),
            "reward": round(float(worlds["reward"][0]), DECIMALS),
            "action_cost": -round(float(worlds["charge"][0]), DECIMALS),
            "done": int(self._simulator.done),
            "reported": [
                np.flatnonzero(seen & (self._defenders == agent)).tolist()
                for agent in range(BLUE_AGENTS)
            ],
        }

    def _state(self) -> dict[str, Any]:
        observations = zip(self._simulator.observations()[0], OBSERVATION_SIZES, strict=True)
        return {
            "rng": int(self._worlds["stream"]["low"][0]) % 2**32,
            "compromised": _digits(self._worlds["access"][0, self._hosts]),
            "observation_crc": zlib.crc32(b"".join(row[:n].tobytes() for row, n in observations)),
        }


def _digits(values: np.ndarray) -> str:
    return (values.astype(np.uint8) + ord("0")).tobytes().decode()

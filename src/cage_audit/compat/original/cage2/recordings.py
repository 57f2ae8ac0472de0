"""Episodes recorded from the original, and replaying them on our engine."""

import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import at
from cage_audit.core.versions import check_version
from cage_audit.games.cage2.engine.orders import order_names
from cage_audit.games.cage2.engine.simulator import Simulator
from cage_audit.games.cage2.network import Network, network_from, stock_network
from cage_audit.games.cage2.scenario import as_scenario
from cage_audit.games.cage2.spec import ADVERSARIES, MAX_STEPS, REVISIONS
from cage_audit.games.cage2.text import describe_red_action

FORMAT_VERSION = 3
FIELDS = ("red", "access", "observation", "reward", "stream")


class RecordedEpisode(BaseModel):
    """`random.seed(seed)`, a reset, and then these actions. Each list has an entry a step."""

    adversary: Literal[*ADVERSARIES]  # type: ignore[valid-type]
    seed: Annotated[int, Field(ge=0)]
    actions: Annotated[
        list[Annotated[int, Field(ge=0, lt=2**15)]], Field(min_length=1, max_length=MAX_STEPS)
    ]
    users: Literal["asleep", "awake"] = "asleep"
    orders: list[str] | None = None  # red's, in place of the adversary's: `Impact Op_Server0`
    red: list[str]
    access: list[str]
    observation: list[str]
    reward: list[float]
    stream: list[int]

    @model_validator(mode="after")
    def _has_every_step(self) -> Self:
        for name in (*FIELDS, *["orders"] * (self.orders is not None)):
            if len(getattr(self, name)) != len(self.actions):
                raise ValueError(f"{name} does not have an entry for each action")
        return self


class Recording(BaseModel):
    version: int = FORMAT_VERSION
    game: Literal["cage2"] = "cage2"
    revision: Literal[*REVISIONS]  # type: ignore[valid-type]
    network: dict[str, Any] | None = None  # as `Network.documents`. None is the stock one.
    episodes: Annotated[list[RecordedEpisode], Field(min_length=1)]

    def first_difference(self) -> str | None:
        network = network_from(self.network) if self.network else stock_network()
        found = (first_difference(each, self.revision, network) for each in self.episodes)
        return next(filter(None, found), None)


def read_recording(path: Path) -> Recording:
    data = path.read_bytes()
    try:
        values = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError("It is cut off, or is not a recording. Copy it again.") from None
    if not isinstance(values, dict) or values.get("game") != "cage2":
        raise InputError("It is not a recording of CAGE 2. Leave --game out.")
    check_version(values.get("version"), FORMAT_VERSION, "It", "recording")
    with at("It is not a whole recording"):
        return Recording.model_validate(values)


def first_difference(
    episode: RecordedEpisode, revision: str, network: Network | None = None
) -> str | None:
    """Where our engine first departs from a recorded episode, in words."""
    plan = episode.adversary, episode.seed, episode.actions, episode.users
    for step, ours in enumerate(replay(*plan, revision, network, episode.orders)):
        for field in FIELDS:
            theirs = getattr(episode, field)[step]
            if ours[field] != theirs:
                return (
                    f"seed {episode.seed} against {episode.adversary}, step {step}, {field}: "
                    f"CybORG has {theirs!r}, and our engine {ours[field]!r}"
                )
    return None


def replay(
    adversary: str,
    seed: int,
    actions: Sequence[int],
    users: str,
    revision: str,
    network: Network | None = None,
    orders: Sequence[str] | None = None,
) -> Iterator[dict[str, Any]]:
    """Each step on our engine, in the terms of a recording."""
    scenario = as_scenario({"users": users}, network)
    simulator, outline = (
        Simulator([seed], adversary, len(actions), revision, scenario),
        scenario.network.outline,
    )
    simulator.reset()
    world, known = simulator.worlds[0], order_names(outline.host_names)
    for step, action in enumerate(actions):
        if orders:
            if orders[step] not in known:
                raise InputError(f"Red has no order {orders[step]!r}. Record it again.")
            simulator.order(np.array([[known.index(orders[step])]]))
        simulator.step(np.array([[action]], np.int64))
        yield {
            "red": describe_red_action(world["red"]["verb"], world["red"]["target"], outline),
            "access": "".join(map(str, world["access"][: len(outline.host_names)].tolist())),
            "observation": "".join(map(str, simulator.observations()[0, 0].tolist())),
            "reward": simulator.rewards().item(),
            "stream": int(world["stream"]["words"][world["stream"]["position"] - 1]),
        }

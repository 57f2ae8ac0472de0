"""Asking a policy, `act` or `act_batch`, for a step's actions. It is the same in every game."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from operator import index
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.runner.answers import BadAnswerError, Spend, bad_index
from cage_audit.audit.runner.turns import LOADING, Turns
from cage_audit.audit.runner.view import Labels, View
from cage_audit.games.graph import Wiring

_OR_A_LABEL = ", or one of info['action_labels']"


class Seat(NamedTuple):
    """One agent of a game."""

    name: str
    labels: list[str]
    size: int  # of its observation
    named: Labels


class Seating(NamedTuple):
    seats: list[Seat]
    view: type[View]
    dtype: str  # of an observation, as the game's environment gives it
    message_bits: int


def seating_of(layout: dict[str, Any], view: type[View]) -> Seating:
    agents = zip(layout["agents"], layout["actions"], layout["sizes"], strict=True)
    seats = [Seat(agent, labels, size, Labels(labels)) for agent, labels, size in agents]
    return Seating(seats, view, layout["dtype"], layout["message_bits"])


class Policy:
    """Arrays are [episode, agent, ...], padded to the largest agent's size."""

    episodes_at_once = 1
    features: dict[str, Any] | None = None  # its `FEATURES`

    def __init__(self, act: Callable[..., Any], seating: Seating, turns: Turns) -> None:
        self._act, self._seating, self._turns = act, seating, turns
        self._spend = Spend()
        self.raw_observation: Callable[[str], Any] | None = None

    def seed(self, policy_seeds: Sequence[int]) -> None:
        # The key sets these streams apart from that of a simulator with the same seed.
        entropy = (np.random.SeedSequence(seed, spawn_key=[1]) for seed in policy_seeds)
        self._streams = [*map(np.random.default_rng, entropy)]

    def start(
        self,
        masks: NDArray[np.int8],
        steps: int,
        agents: Sequence[int] | None = None,
        labels: list[list[str]] | None = None,
        wiring: Sequence[Any] | None = None,
    ) -> None:
        """It is asked for `agents` alone. `labels` and `wiring` are those of its features."""
        seats = self._seating.seats
        if labels:
            masks = masks != 0
            pairs = zip(seats, labels, strict=True)
            seats = [seat._replace(labels=own, named=Labels(own)) for seat, own in pairs]
        self._masks, self._wiring = masks, wiring and Wiring(*wiring)
        self._seats = [pair for pair in enumerate(seats) if agents is None or pair[0] in agents]
        self._sleeps = [seat.named.index["Sleep"] for seat in seats]
        self._random = np.stack([each.random((steps, len(seats))) for each in self._streams], -1)
        self._infos: list[dict[str, Any]] = [
            {
                "action_mask": masks[:, agent, : len(seat.labels)].copy(),
                "action_labels": list(seat.labels),
                "memory": {},
            }
            for agent, seat in enumerate(seats)
        ]

    def decide(
        self, observations: NDArray[np.int8], step: int, **seen: Any
    ) -> tuple[Any, Any, Any]:
        """The indices chosen, the messages as bytes, and any spend."""
        raise NotImplementedError

    def _ask(
        self,
        agent: int,
        seat: Seat,
        episodes: int | slice,
        observations: NDArray[np.int8],
        features: NDArray[np.int8] | None = None,
        free: NDArray[np.bool_] | None = None,
    ) -> Any:
        info = self._infos[agent]
        own = observations[episodes, agent, : seat.size].astype(self._seating.dtype)
        info["view"] = self._seating.view(own, seat.named)
        if features is not None and free is not None:
            own, info["free"] = features[episodes, agent].copy(), free[episodes, agent]
            if self._wiring:
                agents = np.full(len(features), agent)
                info["graph"] = self._wiring.graph(
                    features[:, agent], self._masks[:, agent], agents
                )
        self._turns.give(seat.name)
        return self._act(seat.name, own, info)

    def end(self) -> None:
        """The episodes are over."""

    def _parts(self, seat: Seat, answer: dict[str, Any], shape: tuple[int, ...]) -> tuple[Any, Any]:
        """The action and the message. `shape` is the action's."""
        bits = self._seating.message_bits
        keys = {"action", *["message"] * bool(bits), *["spend"] * (not shape)}
        if not answer.keys() <= keys:
            raise BadAnswerError(
                seat.name, f"returned the keys {list(answer)!r:.80}. Use {sorted(keys)}"
            )
        if answer.get("spend") is not None:
            self._spend.add(seat.name, answer["spend"])
        if (message := answer.get("message")) is None:
            return answer.get("action"), 0
        with suppress(ValueError):
            given = np.asarray(message)
            if given.shape == (*shape, bits) and ((given == 0) | (given == 1)).all():
                return answer.get("action"), np.packbits(given == 1, axis=-1)[..., 0]
        each = " for each observation" * bool(shape)
        raise BadAnswerError(seat.name, f"sent the message {message!r:.80}. Send {bits} bits{each}")


def index_of(seat: Seat, action: Any) -> int:
    try:
        if action is None or isinstance(action, str):
            return seat.named.index["Sleep" if action is None else action]
        if 0 <= (number := index(action)) < len(seat.labels) and not isinstance(action, bool):
            return number
    except (KeyError, TypeError):
        pass
    raise bad_index(seat.name, action, len(seat.labels), _OR_A_LABEL)


class Plain(Policy):
    def start(self, *given: Any, **named: Any) -> None:
        super().start(*given, **named)
        self._numbers = self._random[..., 0].tolist()
        for seat, info in zip(self._seating.seats, self._infos, strict=True):
            info["action_mask"] = info["action_mask"][0]
            if raw := self.raw_observation:
                info["raw_observation"] = lambda name=seat.name, raw=raw: raw(name)

    def decide(
        self, observations: NDArray[np.int8], step: int, **seen: Any
    ) -> tuple[Any, Any, Any]:
        choices, messages = self._sleeps.copy(), [0] * len(self._sleeps)
        for agent, seat in self._seats:
            self._infos[agent]["random"] = self._numbers[step][agent]
            action, message = self._ask(agent, seat, 0, observations, **seen), 0
            if isinstance(action, dict):
                action, message = self._parts(seat, action, ())
            choices[agent], messages[agent] = index_of(seat, action), int(message)
        return [choices], [messages], self._spend.take()


class Batched(Policy):
    episodes_at_once = 100

    def decide(
        self, observations: NDArray[np.int8], step: int, **seen: Any
    ) -> tuple[Any, Any, Any]:
        shape = observations.shape[:2]
        choices, messages = np.tile(self._sleeps, (shape[0], 1)), np.zeros(shape, np.uint8)
        for agent, seat in self._seats:
            self._infos[agent]["random"] = self._random[step, agent]
            actions = self._ask(agent, seat, slice(None), observations, **seen)
            if isinstance(actions, dict):
                actions, messages[:, agent] = self._parts(seat, actions, shape[:1])
            choices[:, agent] = _indices_of(seat, actions, shape[0])
        return choices, messages, {}


def _indices_of(seat: Seat, answer: Any, episodes: int) -> Any:
    if answer is None:
        return index_of(seat, None)
    actions = np.asarray(answer, object if isinstance(answer, list | tuple) else None)
    if actions.shape != (episodes,):
        raise BadAnswerError(
            seat.name,
            f"returned the shape {actions.shape}. Return one action for each of the {episodes} "
            "observations",
        )
    if actions.dtype.kind in "iu" and actions.min() >= 0 and actions.max() < len(seat.labels):
        return actions
    return [index_of(seat, action) for action in actions.tolist()]


def features_in(module: object) -> dict[str, Any] | None:
    """Its `FEATURES`, for the referee to check. A program may use the name for its own ends."""
    given = getattr(module, "FEATURES", None)
    if isinstance(given, Mapping):
        return {str(k): bool(v) if _is_flag(v) else repr(v) for k, v in given.items()}
    names = [given] if isinstance(given, str) else given
    if isinstance(names, list | tuple | set) and {*map(str, names)} & {
        "memory",
        "aligned",
        "graph",
    }:
        raise BadAnswerError(LOADING, "needs FEATURES to be a dict, such as {'memory': True}")
    return None


def _is_flag(value: object) -> bool:
    return isinstance(value, int | np.bool_) and value in (0, 1)


def policy_in(module: object, seating: Seating, turns: Turns) -> Policy | None:
    for name, kind in (("act_batch", Batched), ("act", Plain)):
        if callable(act := getattr(module, name, None)):
            policy = kind(act, seating, turns)
            policy.features = features_in(module)
            return policy
    return None

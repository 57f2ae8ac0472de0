"""What the general PPO asks of a network, and its plain one.

A network maps observations, or a `Graph`, to logits [row, action] and values [row]. A recurrent one
has `initial_state(rows)`, takes a state too, and returns the next one last.
"""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cage_audit.core.errors import InputError
from cage_audit.games.graph import Graph, Wiring

Inputs = Tensor | Graph
State = tuple[Tensor, ...] | Tensor | None  # each [row, ...]


def first_state(network: Any, rows: int, device: torch.device) -> State:
    """None unless it is recurrent."""
    if not hasattr(network, "initial_state"):
        return None
    state = network.initial_state(rows)
    if any(len(part) != rows for part in parts_in(state)):
        shapes = [tuple(part.shape) for part in parts_in(state)]
        raise InputError(f"initial_state({rows}) must have {rows} rows, but has shapes {shapes}.")
    return like(state, [part.to(device) for part in parts_in(state)])


def parts_in(state: State) -> tuple[Tensor, ...]:
    return () if state is None else (state,) if isinstance(state, Tensor) else tuple(state)


def like(state: State, parts: list[Tensor]) -> State:
    return parts[0] if isinstance(state, Tensor) else tuple(parts) or None


def outputs_of(
    network: nn.Module, inputs: Inputs, state: State, shape: tuple[int, ...]
) -> tuple[Tensor, Any, State]:
    """The logits, which must have `shape`, any values, and the next state."""
    try:
        outputs = network(inputs) if state is None else network(inputs, state)
    except (RuntimeError, IndexError) as error:
        given = "a graph whose x has" if isinstance(inputs, Graph) else "observations of"
        size = tuple((inputs.x if isinstance(inputs, Graph) else inputs).shape)
        raise InputError(
            f"The network failed on {given} shape {size}: {error}. Check that it was built for "
            "this game and these features."
        ) from error
    logits, *rest = outputs if isinstance(outputs, tuple | list) else [outputs]
    if state is not None:
        if not rest or len(parts_in(rest[-1])) != len(parts_in(state)):
            raise InputError("A recurrent network must return logits, values and its next state.")
        state = rest.pop()
    if (found := tuple(getattr(logits, "shape", ()))) != tuple(shape):
        raise InputError(
            f"The network gave logits of shape {found}. This game and these features need "
            f"{tuple(shape)}: a row for each observation, and a column for each action."
        )
    return logits, rest[0] if rest else None, state


class Caller:
    """A network, as training calls it. With a `wiring`, it is shown graphs."""

    def __init__(self, network: nn.Module, wiring: Wiring | None, device: torch.device) -> None:
        self._network, self._wiring, self._device = network, wiring, device

    def first_state(self, rows: int) -> State:
        return first_state(self._network, rows, self._device)

    def sent(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, device=self._device)

    def __call__(
        self, observations: NDArray, masks: NDArray, agents: NDArray, state: State
    ) -> tuple[Tensor, Tensor, State]:
        inputs: Inputs
        if self._wiring:
            inputs = Graph._make(map(self.sent, self._wiring.graph(observations, masks, agents)))
        else:
            inputs = self.sent(observations.astype("float32"))
        logits, values, state = outputs_of(self._network, inputs, state, masks.shape)
        if (found := getattr(values, "shape", None)) not in ((len(masks),), (len(masks), 1)):
            given = "no values" if found is None else f"values of shape {tuple(found)}"
            raise InputError(
                f"The network gave {given}. To be trained, it must return logits and then "
                f"({len(masks)},): a value for each observation."
            )
        return logits, values if values.ndim == 1 else values[:, 0], state


def linear(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


class Mlp(nn.Module):
    def __init__(self, features: int, actions: int, width: int = 64) -> None:
        super().__init__()
        self.first, self.second = linear(features, width), linear(width, width)
        self.actions, self.value = linear(width, actions, 0.01), linear(width, 1, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.second(self.first(observations).relu()).relu()
        return self.actions(hidden), self.value(hidden)[:, 0]

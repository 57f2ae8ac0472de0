"""What the general PPO asks of a network, and its plain one.

A network maps observations, or a `Graph`, to logits [row, action] and values [row]. A recurrent one
has `initial_state(rows)`, takes a state too, and returns the next one last.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cage_audit.core.errors import InputError
from cage_audit.games.graph import Graph, Wiring
from cage_audit.train.choices import Floats
from cage_audit.train.kernels import Compiled, Kernels, floats_of, mlp_backward, mlp_forward

Inputs: TypeAlias = Tensor | Graph
State: TypeAlias = tuple[Tensor, ...] | Tensor | None  # each [row, ...]
Backward = Callable[[Floats, Floats], list[Tensor]]  # from a loss's slopes to its gradients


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


class Shown(NamedTuple):
    """What a network's input is made from, by row."""

    observations: NDArray
    masks: NDArray[np.bool_]
    agents: NDArray[np.int64]


class Caller:
    """A network as training calls it, arrays in and out. With a `wiring`, it is shown graphs."""

    def __init__(self, network: nn.Module, wiring: Wiring | None, device: torch.device) -> None:
        self._network, self._wiring, self._device = network, wiring, device
        self.weights = [each for each in network.parameters() if each.requires_grad]
        self._compiled = None if wiring else Compiled.of(network)
        self.refresh()

    def refresh(self) -> None:
        """The weights have changed."""
        if self._compiled:
            self._compiled.load()

    def first_state(self, rows: int) -> State:
        return first_state(self._network, rows, self._device)

    def act(self, shown: Shown, state: State) -> tuple[Floats, Floats, State]:
        """The logits, the values and the next state."""
        if compiled := self._compiled_for(shown):
            return *compiled(shown.observations), None
        with torch.no_grad():
            logits, values, state = self._outputs(shown, state)
        return floats_of(logits), floats_of(values).copy(), state

    def unroll(self, steps: Sequence[Shown], state: State) -> tuple[Floats, Floats, Backward]:
        """The logits and values of some steps in a row, and the way back from those."""
        if compiled := self._compiled_for(steps[0]):
            ((observations, *_),) = steps
            return *compiled(observations), partial(compiled.gradients, observations)
        by_step = []
        for shown in steps:
            *both, state = self._outputs(shown, state)
            by_step.append(both)
        outputs = [torch.cat(each) if each[1:] else each[0] for each in zip(*by_step, strict=True)]

        def backward(*slopes: Floats) -> list[Tensor]:
            pairs = zip(outputs, map(self._sent, slopes), strict=True)
            ends, given = zip(*(pair for pair in pairs if pair[0].requires_grad), strict=True)
            found = torch.autograd.grad(ends, self.weights, given, materialize_grads=True)
            # The fused Adam needs each in memory of its own, laid out as its weight is.
            return [torch.empty_like(w).copy_(g) for w, g in zip(self.weights, found, strict=True)]

        return floats_of(outputs[0]), floats_of(outputs[1]), backward

    def _compiled_for(self, shown: Shown) -> Compiled | None:
        """Kernels check no shape, so whatever does not fit goes to torch."""
        if (compiled := self._compiled) and shown.observations.dtype == np.int8:
            sizes = (compiled.kernels.features,), compiled.kernels.actions
            if sizes == (shown.observations.shape[1:], shown.masks.shape[1]):
                return compiled
        return None

    def _sent(self, array: NDArray) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def _outputs(self, shown: Shown, state: State) -> tuple[Tensor, Tensor, State]:
        inputs: Inputs
        if self._wiring:
            inputs = Graph._make(map(self._sent, self._wiring.graph(*shown)))
        else:
            inputs = self._sent(shown.observations.astype(np.float32))
        rows = len(shown.masks)
        logits, values, state = outputs_of(self._network, inputs, state, shown.masks.shape)
        if (found := getattr(values, "shape", None)) not in ((rows,), (rows, 1)):
            given = "no values" if found is None else f"values of shape {tuple(found)}"
            raise InputError(
                f"The network gave {given}. To be trained, it must return logits and then "
                f"({rows},): a value for each observation."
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

    def kernels(self) -> Kernels:
        layers = [self.first], [self.second], [self.actions, self.value]
        sizes = self.first.in_features, self.actions.out_features
        work = 5, max(self.first.out_features, self.actions.out_features + 1)
        return Kernels(layers, mlp_forward, mlp_backward, *sizes, work)

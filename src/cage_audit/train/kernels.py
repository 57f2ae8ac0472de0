"""Training our own networks by compiled code, which spares torch's cost for each small operation.

A network's `forward` still defines it, and the tests hold its kernels to that.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cage_audit.jit import compiled, kernel
from cage_audit.jit.layers import MAX_TERMS, TERMS, aligned, copy, padded
from cage_audit.jit.sparse import add_gradient, add_listed_gradient, affine, gate, rectified
from cage_audit.train.choices import Floats

_MOST = MAX_TERMS // 2  # inputs or outputs
Tables = tuple[Floats, ...]  # one for each layer, as `jit/sparse.py` takes them


class Kernels(NamedTuple):
    """What a network's method `kernels` returns."""

    layers: Sequence[Sequence[Any]]  # each has linear modules or bare weights, on the same inputs
    forward: Callable[..., None]
    backward: Callable[..., None]
    features: int
    actions: int
    work: tuple[int, int]  # how many vectors they need, and how long


class Compiled:
    """Call `load` whenever the weights have changed. Several threads may then call it at once."""

    def __init__(self, network: Any) -> None:
        self.kernels: Kernels = network.kernels()
        self._weights = [*network.parameters()]
        self._parts = [[*_parts_of(layer)] for layer in self.kernels.layers]
        sizes = [(parts[0][0].shape[1], parts[-1][2].stop) for parts in self._parts]
        self._tables = tuple(_zeros(inputs + 1, outputs) for inputs, outputs in sizes)
        # For going back. Nothing flows back from the first, which takes the observations.
        self._transposed = tuple(_zeros(outputs + 1, inputs) for inputs, outputs in sizes[1:])

    @classmethod
    def of(cls, network: Any) -> "Compiled | None":
        """None unless its very class has kernels: a subclass may compute something else."""
        kind = type(network)
        has_kernels = "kernels" in vars(kind) and kind.__module__.startswith("cage_audit.")
        fits = (w.is_cpu and w.requires_grad and max(w.shape) < _MOST for w in network.parameters())
        return cls(network) if has_kernels and all(fits) else None

    def load(self) -> None:
        for number, parts in enumerate(self._parts):
            for weight, bias, outputs in parts:
                values = floats_of(weight)
                self._tables[number][:-1, outputs] = values.T
                self._tables[number][-1, outputs] = 0 if bias is None else floats_of(bias)
                if number:
                    self._transposed[number - 1][outputs, : values.shape[1]] = values

    def __call__(self, observations: NDArray[np.int8]) -> tuple[Floats, Floats]:
        logits = np.empty((len(observations), self.kernels.actions), np.float32)
        values = np.empty(len(observations), np.float32)
        self.kernels.forward(self._tables, observations, *self._scratch(), logits, values)
        return logits, values

    def gradients(self, observations: NDArray[np.int8], *slopes: Floats) -> list[Tensor]:
        """Of each weight, given the slopes of the loss by the logits and by the values."""
        tables = tuple(_zeros(*table.shape) for table in self._tables)
        found: dict[Tensor | None, Floats] = {}
        given = self._tables, self._transposed, tables, observations
        self.kernels.backward(*given, *self._scratch(), *slopes)
        for table, parts in zip(tables, self._parts, strict=True):
            for weight, bias, outputs in parts:
                found |= {weight: table[:-1, outputs].T, bias: table[-1, outputs]}
        return [torch.from_numpy(found[weight].copy()) for weight in self._weights]

    def _scratch(self) -> tuple[NDArray, NDArray]:
        return _zeros(*self.kernels.work), np.empty(2, TERMS)


def floats_of(tensor: Tensor) -> Floats:
    return np.ascontiguousarray(tensor.numpy(force=True), np.float32)


def _parts_of(layer: Sequence[Any]) -> Iterator[tuple[Any, Any, slice]]:
    """Each weight, with any bias, and its place among the layer's outputs."""
    start = 0
    for part in layer:
        weight, bias = (part.weight, part.bias) if isinstance(part, nn.Linear) else (part, None)
        yield weight, bias, slice(start, start := start + len(weight))


def _zeros(rows: int, columns: int) -> Floats:
    return aligned(np.zeros, (rows, padded(columns)), np.dtype(np.float32))


# The kernels of `Mlp`. Its last layer gives the logits and then the value.


@compiled
def _fill_hidden(tables: Tables, observation: NDArray, work: NDArray, terms: NDArray) -> None:
    """`terms[1]` is left with the observation's."""
    rectified(work[0], tables[0], observation, terms[1])
    rectified(work[1], tables[1], work[0], terms[0])


@kernel
def mlp_forward(
    tables: Tables,
    observations: NDArray,
    work: NDArray,
    terms: NDArray,
    logits: NDArray,
    values: NDArray,
) -> None:
    actions, outputs = logits.shape[1], work[2]
    for row in range(len(observations)):
        _fill_hidden(tables, observations[row], work, terms)
        affine(outputs, tables[2], work[1], terms[0])
        copy(logits[row], outputs[:actions])
        values[row] = outputs[actions]


@kernel
def mlp_backward(
    tables: Tables,
    transposed: Tables,
    gradients: Tables,
    observations: NDArray,
    work: NDArray,
    terms: NDArray,
    by_logit: NDArray,
    by_value: NDArray,
) -> None:
    for row in range(len(observations)):
        _fill_hidden(tables, observations[row], work, terms)
        slopes = work[2]
        copy(slopes, by_logit[row])
        slopes[by_logit.shape[1]] = by_value[row]
        for below in range(1, -1, -1):
            add_gradient(gradients[below + 1], work[below], slopes, terms[0])
            affine(work[3 + below], transposed[below], slopes, terms[0])
            slopes = work[3 + below]
            gate(slopes, work[below], tables[below].shape[1])
        add_listed_gradient(gradients[0], terms[1], slopes)

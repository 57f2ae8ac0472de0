"""A *layer* maps arrays to its outputs, and also returns the function that gives its gradients.

Layers call one another directly. Only `applied` goes through torch's autograd, which costs about
as much for each call as a small layer does.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cage_audit.jit.layers import aligned

Back = Callable[..., Sequence[NDArray]]  # from the outputs' gradients to the inputs'. Call it once.
_FLOAT = np.dtype(np.float32)


def empty(rows: int, width: int) -> NDArray[np.float32]:
    return aligned(np.empty, (rows, width), _FLOAT)


def zeros(rows: int, width: int) -> NDArray[np.float32]:
    return aligned(np.zeros, (rows, width), _FLOAT)


def applied(layer: Callable[..., Sequence[Any]], *inputs: Tensor) -> tuple[Tensor, ...]:
    return _Applied.apply(layer, *inputs)


class _Applied(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, layer: Any, *inputs: Tensor) -> tuple[Tensor, ...]:
        *outputs, context.back = layer(*(each.contiguous().numpy() for each in inputs))
        return tuple(map(torch.from_numpy, outputs))

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        back = vars(context).pop("back")
        return None, *map(torch.from_numpy, back(*(each.contiguous().numpy() for each in given)))

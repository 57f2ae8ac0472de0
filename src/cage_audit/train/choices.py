"""Choosing among allowed actions. Masks hide most logits, so these kernels visit only the rest."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cage_audit.jit import compiled, kernel
from cage_audit.jit.layers import softmax


def choose(logits: Tensor, masks: NDArray[np.bool_], draws: NDArray) -> tuple[NDArray, NDArray]:
    """An action for each row, and its log-probability. `draws` are uniform, below 1."""
    actions, log_probs = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
    _choose(floats_of(logits), masks, draws, *_scratch(masks), actions, log_probs)
    return actions, log_probs


def log_probs_of(logits: Tensor, masks: NDArray[np.bool_], actions: NDArray[np.int64]) -> Tensor:
    """Of each row's action, among those allowed. Gradients flow through it."""
    return _LogProbs.apply(logits, masks, actions)


def floats_of(tensor: Tensor) -> NDArray[np.float32]:
    return np.ascontiguousarray(tensor.numpy(force=True), np.float32)


class _LogProbs(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, masks: NDArray, actions: NDArray) -> Tensor:
        slopes, log_probs = np.zeros(masks.shape, np.float32), np.empty(len(masks), np.float32)
        _score(floats_of(logits), masks, actions, *_scratch(masks), slopes, log_probs)
        context.slopes = torch.from_numpy(slopes).to(logits.device)
        return torch.from_numpy(log_probs).to(logits.device)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return context.slopes.mul_(gradients[0][:, None]), None, None


def _scratch(masks: NDArray) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    return np.zeros(masks.shape[1], np.uint32), np.zeros(masks.shape[1], np.float32)


@compiled
def _list_odds(logits: NDArray, mask: NDArray, allowed: NDArray, odds: NDArray) -> int:
    """List the allowed actions and their probabilities, and return how many there are."""
    count = np.uint64(0)
    for action in range(len(mask)):
        allowed[count], odds[count] = action, logits[action]
        count += np.uint64(mask[action])
    softmax(odds[:count])
    return int(np.int64(count))


@kernel
def _choose(
    logits: NDArray,
    masks: NDArray,
    draws: NDArray,
    allowed: NDArray,
    odds: NDArray,
    actions: NDArray,
    log_probs: NDArray,
) -> None:
    for row in range(len(masks)):
        chosen, left = 0, draws[row]
        for place in range(_list_odds(logits[row], masks[row], allowed, odds)):
            if odds[place] > 0:  # rounding may leave some of the draw over
                chosen, left = place, left - odds[place]
                if left < 0:
                    break
        actions[row], log_probs[row] = allowed[chosen], np.log(odds[chosen])


@kernel
def _score(
    logits: NDArray,
    masks: NDArray,
    actions: NDArray,
    allowed: NDArray,
    odds: NDArray,
    slopes: NDArray,
    log_probs: NDArray,
) -> None:
    """`slopes` become the derivatives of each log-probability by its row's logits."""
    for row in range(len(masks)):
        own = slopes[row]
        for place in range(_list_odds(logits[row], masks[row], allowed, odds)):
            own[allowed[place]] = -odds[place]
        log_probs[row] = np.log(-own[actions[row]])
        own[actions[row]] += 1

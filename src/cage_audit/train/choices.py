"""Choosing actions, and PPO's loss. These kernels visit only the logits that masks allow."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.jit import compiled, kernel
from cage_audit.jit.layers import softmax
from cage_audit.train.recipe import Recipe

Floats = NDArray[np.float32]
MEASURES = "policy_loss", "value_loss", "kl", "clip_fraction"


class Aims(NamedTuple):
    """For each row of an update."""

    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    log_probs: Floats  # of its action, when that was chosen
    gains: Floats
    values: Floats


def choose(logits: Floats, masks: NDArray[np.bool_], draws: NDArray) -> tuple[NDArray, Floats]:
    """An action for each row, and its log-probability. `draws` are uniform, below 1."""
    actions, log_probs = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
    _choose(logits, masks, draws, *_scratch(masks), actions, log_probs)
    return actions, log_probs


def loss_slopes(
    logits: Floats, values: Floats, rows: NDArray, aims: Aims, recipe: Recipe, weight: float
) -> tuple[Floats, Floats, NDArray[np.float64]]:
    """The loss's derivatives by the logits and by the values, and the sums of `MEASURES`.

    `rows` are their places in `aims`. Each has `weight` in the loss, unless it is -1.
    """
    found = np.empty_like(logits), np.zeros_like(values), np.zeros(len(MEASURES))
    settings = float(recipe.clip), float(recipe.value_weight), weight
    _fill_slopes(logits, values, rows, *aims, *settings, *_scratch(logits), *found)
    return found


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
def _fill_slopes(
    logits: NDArray,
    values: NDArray,
    rows: NDArray,
    masks: NDArray,
    actions: NDArray,
    old_log_probs: NDArray,
    gains: NDArray,
    targets: NDArray,
    clip: float,
    value_weight: float,
    weight: float,
    allowed: NDArray,
    odds: NDArray,
    by_logit: NDArray,
    by_value: NDArray,
    sums: NDArray,
) -> None:
    """The loss is -min(ratio * gain, clipped ratio * gain) + value_weight * error ** 2."""
    for at in range(len(rows)):
        row, slopes = rows[at], by_logit[at]
        for action in range(len(slopes)):
            slopes[action] = 0
        if row < 0:
            continue
        count = _list_odds(logits[at], masks[row], allowed, odds)
        chosen = 0
        for place in range(count):
            chosen += allowed[place] < actions[row]
        shift = np.log(np.float64(odds[chosen])) - old_log_probs[row]
        ratio, gain, error = np.exp(shift), gains[row], values[at] - targets[row]
        held = min(max(ratio, 1 - clip), 1 + clip)
        if ratio * gain <= held * gain:  # otherwise the clip has flattened the loss
            pull = np.float32(weight * ratio * gain)
            for place in range(count):
                slopes[allowed[place]] = pull * odds[place]
            slopes[actions[row]] -= pull
        by_value[at] = weight * value_weight * 2 * error
        sums[0] -= min(ratio * gain, held * gain)
        sums[1] += error * error
        sums[2] += ratio - 1 - shift
        sums[3] += held != ratio

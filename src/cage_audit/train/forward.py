"""The general PPO's networks in numpy, so that a checkpoint plays without torch.

They add in double precision, so that a choice does not hang on how a batch's sums were split.
"""

import numpy as np
from numpy.typing import NDArray

from cage_audit.weights.checkpoint import Checkpoint, WeightsError


class Player:
    """The logits of an `Mlp`'s checkpoint. Another network overrides `logits`."""

    def __init__(self, checkpoint: Checkpoint, features: int) -> None:
        self.weights = {k: v.astype(float) for k, v in checkpoint.under("network").items()}
        try:
            self.logits(np.ones((1, features), np.int8))
        except (KeyError, ValueError):
            raise WeightsError(
                "These weights do not fit this game. Give the --game and --network that they were "
                "trained with."
            ) from None

    def logits(self, observations: NDArray[np.int8]) -> NDArray[np.float64]:
        hidden = relu(self.linear("second", relu(self.linear("first", observations))))
        return self.linear("actions", hidden)

    def linear(self, name: str, inputs: NDArray) -> NDArray[np.float64]:
        return inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]


def relu(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.maximum(values, 0)


def sampled(logits: NDArray, masks: NDArray, draws: NDArray) -> NDArray[np.int64]:
    """An allowed action for each row, by its probability. `draws` are uniform, below 1."""
    logits = np.where(masks, logits, -np.inf)
    totals = np.exp(logits - logits.max(1, keepdims=True)).cumsum(1)
    return (totals > draws[:, None] * totals[:, -1:]).argmax(1)

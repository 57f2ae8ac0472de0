"""The general PPO's plain network, which maps observations to logits and a value."""

from torch import Tensor, nn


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

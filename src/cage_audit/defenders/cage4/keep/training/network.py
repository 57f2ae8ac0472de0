"""KEEP's actor and critic in torch, over an episode's distinct rows.

Layers are built in the released order, with the same draws, so a seed gives the same weights.
"""

import itertools
import math
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from cage_audit.defenders.cage4.keep.actions import HOST_VERBS, LINK_VERBS, LINKS
from cage_audit.defenders.cage4.keep.actor import HEAD, NARROW, SUMMARY, WIDE
from cage_audit.defenders.cage4.keep.features import FEATURES
from cage_audit.defenders.cage4.keep.training.batch import Graphs, Heads, Summaries
from cage_audit.defenders.cage4.keep.training.embedding import embedding
from cage_audit.defenders.cage4.keep.training.layers import applied
from cage_audit.defenders.cage4.keep.training.rectified import rectified_linear
from cage_audit.games.cage4.engine.layout import PHASES
from cage_audit.train.ppo import MASKED


def _perceptron(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def _linears(perceptron: nn.Sequential) -> list[nn.Linear]:
    return [layer for layer in perceptron if isinstance(layer, nn.Linear)]


def _relu_layer(layer: nn.Linear, rows: Tensor) -> Tensor:
    return applied(rectified_linear, rows, layer.weight, layer.bias)[0].relu_()


class Convolution(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = math.sqrt(6 / (inputs + outputs))
        weight = torch.empty(outputs, inputs).uniform_(-bound, bound)
        self.weight = nn.Parameter(weight.uniform_(-bound, bound))  # the released layer draws twice
        self.bias = nn.Parameter(torch.zeros(outputs))


class Pool(nn.Module):
    """Updates a zone's summary from a gated sum of its nodes."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.gate, self.value = nn.Linear(inputs, width), nn.Linear(inputs, width)
        self.mix = nn.Linear(width + SUMMARY, SUMMARY)

    def forward(self, earlier: Tensor, pooled: Tensor, level: Summaries) -> Tensor:
        summary = earlier.index_select(0, level.earlier)
        return summary + self.mix(torch.cat([pooled, summary], 1)).tanh()


class _Encoder(nn.Module):
    phase: nn.Linear

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.conv2 = Convolution(FEATURES, WIDE), Convolution(WIDE, NARROW)

    def build_pools(self) -> None:
        self.pool0, self.pool1 = Pool(FEATURES, WIDE), Pool(WIDE, WIDE)
        self.pool2 = Pool(NARROW, NARROW)

    def encode(self, graphs: Graphs) -> tuple[Tensor, Tensor]:
        """The deep rows, and the distinct summaries."""
        pools = self.pool0, self.pool1, self.pool2
        layers = [self.conv1, self.conv2, *(each for p in pools for each in (p.gate, p.value))]
        weights = (tensor for layer in layers for tensor in layer.parameters())
        deep, *sums = applied(partial(embedding, graphs), *weights)
        summary = self.phase(torch.eye(PHASES))
        for pool, pooled, level in zip(pools, sums, graphs.pools, strict=True):
            summary = pool(summary, pooled, level)
        return deep, summary


class Actor(_Encoder):
    def __init__(self, concatenating_head: bool) -> None:
        super().__init__()
        self.build_pools()
        self.concatenates = concatenating_head
        self.phase = nn.Linear(PHASES, SUMMARY)
        self.host_head = _perceptron(NARROW + SUMMARY, NARROW, HEAD, len(HOST_VERBS))
        self.link_head = _perceptron(NARROW * (1 + concatenating_head), NARROW, HEAD)
        self.link_out = nn.Linear(HEAD + SUMMARY, len(LINK_VERBS))
        self.monitor_head = _perceptron(SUMMARY, SUMMARY // 2, 1)

    def forward(self, graphs: Graphs, heads: Heads) -> Tensor:
        """Log-odds [decision, action]."""
        deep, summary = self.encode(graphs)
        routers, hosts = deep.split([heads.router_rows, len(deep) - heads.router_rows])
        outputs = [
            torch.tensor([MASKED]),
            self._score_hosts(hosts, summary, heads),
            self._score_links(routers, summary, graphs.summary_of.flatten(), heads),
            self.monitor_head(summary),
        ]
        joined = torch.cat([output.flatten() for output in outputs])
        return joined.index_select(0, heads.logits.flatten()).view_as(heads.logits).log_softmax(1)

    def _score_hosts(self, hosts: Tensor, summary: Tensor, heads: Heads) -> Tensor:
        first, second, last = _linears(self.host_head)
        for_host, for_summary = first.weight.split([NARROW, SUMMARY], 1)
        shares = [*applied(rectified_linear, hosts, for_host), linear(summary, for_summary)]
        return last(_relu_layer(second, *applied(heads.hosts.of, torch.cat(shares), first.bias)))

    def _score_links(
        self, routers: Tensor, summary: Tensor, summary_of: Tensor, heads: Heads
    ) -> Tensor:
        for_link, for_summary = self.link_out.weight.split([HEAD, SUMMARY], 1)
        of_link = linear(self._embed_links(routers, heads), for_link).index_select(0, heads.link_of)
        of_zone = linear(summary, for_summary, self.link_out.bias).index_select(0, summary_of)
        return of_link.view(len(of_zone), LINKS, -1) + of_zone[:, None]

    def _embed_links(self, routers: Tensor, heads: Heads) -> Tensor:
        first, second = _linears(self.link_head)
        own = routers.index_select(0, heads.own_routers)
        if self.concatenates:
            for_own, for_other = first.weight.split(NARROW, 1)
            (of_other,) = applied(rectified_linear, routers, for_other)
            shares = torch.cat([of_other, *applied(rectified_linear, own, for_own)])
            return _relu_layer(second, *applied(heads.links.of, shares, first.bias))
        alone = _relu_layer(second, _relu_layer(first, torch.cat([routers, own])))
        ends = alone.index_select(0, torch.from_numpy(heads.links.sources))
        return ends[0::2] * ends[1::2]


class Critic(_Encoder):
    def __init__(self) -> None:
        super().__init__()
        _perceptron(NARROW, WIDE, WIDE, 1)  # the released critic draws a head that it discards
        self.phase = nn.Linear(PHASES, SUMMARY)
        self.build_pools()
        self.value_head = _perceptron(SUMMARY, SUMMARY // 2, 1)

    def forward(self, graphs: Graphs) -> Tensor:
        """Values [decision]."""
        _, summary = self.encode(graphs)
        zones = summary.index_select(0, graphs.summary_of.flatten())
        return self.value_head(zones.view(*graphs.summary_of.shape, SUMMARY).mean(1))[:, 0]

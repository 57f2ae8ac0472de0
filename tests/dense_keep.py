"""KEEP's networks written plainly: every node of every graph, with a dense adjacency matrix."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cage_audit.defenders.cage4.keep.features import FEATURES, node_code, unpack_all
from cage_audit.games.cage4.engine.layout import (
    FIRST_ZONE,
    SLOTS,
    SORTED_SLOTS,
    SORTED_SUBNETS,
    ZONES,
)


class DenseGraph(NamedTuple):
    features: Tensor
    adjacency: Tensor
    phase: Tensor
    zones: list
    row_of: dict


def dense_graph(graph, agent, phase):
    numbers = graph["linked"][: graph["linked_count"]].tolist()
    row_of, nodes = {number: row for row, number in enumerate(numbers)}, graph["nodes"][numbers]
    codes = node_code(
        *(np.int32(a) for a in (nodes["kind"], nodes["host"] // SLOTS, nodes["marks"]))
    )
    features = np.empty((len(nodes), FEATURES), np.float32)
    unpack_all(codes, features)
    counts = np.eye(len(nodes))
    for source, target, count, _ in graph["edges"][: graph["edge_count"]].tolist():
        counts[row_of[target], row_of[source]] += count if source != target else 0
    root = np.sqrt(counts.sum(axis=1))
    return DenseGraph(
        torch.tensor(features).double(),
        torch.tensor(counts / root[:, None] / root),
        torch.eye(3)[phase].double(),
        ZONES[FIRST_ZONE[agent] : FIRST_ZONE[agent + 1]].tolist(),
        row_of,
    )


def _levels(network, graph):
    levels = [graph.features]
    for layer in (network.conv1, network.conv2):
        levels.append((graph.adjacency @ levels[-1] @ layer.weight.T + layer.bias).relu())
    return levels


def _summary(network, graph, levels, read):
    summary = network.phase(graph.phase)
    for pool, level in zip([network.pool0, network.pool1, network.pool2], levels, strict=True):
        gated = pool.gate(level[read]).softmax(1) * pool.value(level[read])
        summary = summary + pool.mix(torch.cat([gated.sum(0), summary])).tanh()
    return summary


def _hosts(graph, zone):
    return [graph.row_of.get(zone * SLOTS + slot) for slot in SORTED_SLOTS]


def odds(actor, graph):
    levels, logits = _levels(actor, graph), []
    deep = levels[-1]
    routers = {subnet: graph.row_of[subnet * SLOTS] for subnet in SORTED_SUBNETS}
    for zone in graph.zones:
        hosts = _hosts(graph, zone)
        present = [row for row in hosts if row is not None]
        summary = _summary(actor, graph, levels, [*present, *routers.values()])

        on_hosts = torch.full((len(hosts), 4), -torch.inf).double()
        on_hosts[[row is not None for row in hosts]] = actor.host_head(
            torch.cat([deep[present], summary.expand(len(present), -1)], 1)
        )
        others = deep[[row for subnet, row in routers.items() if subnet != zone]]
        own = deep[routers[zone]].expand_as(others)
        if actor.concatenates:
            links = actor.link_head(torch.cat([own, others], 1)).relu()
        else:
            links = actor.link_head(own).relu() * actor.link_head(others).relu()
        on_links = actor.link_out(torch.cat([links, summary.expand(len(links), -1)], 1))
        logits += [on_hosts.T.flatten(), on_links.T.flatten(), actor.monitor_head(summary)]
    return torch.cat(logits).softmax(0)


def value(critic, graph):
    levels = _levels(critic, graph)
    reads = [[row for row in _hosts(graph, zone) if row is not None] for zone in graph.zones]
    summaries = [_summary(critic, graph, levels, read) for read in reads]
    return critic.value_head(torch.stack(summaries).mean(0))[0]

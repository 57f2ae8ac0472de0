"""Observations as graphs, for graph networks. A program's own Python loads this, with numpy alone.

A graph is made from an observation, its action mask and the scenario's plan. It is never handed the
simulator, so it can show nothing that those do not.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from cage_audit.core.game import Layout

AGENT, SUBNET, LINK, HOST = "agent", "subnet", "link", "host"  # the kinds of node
Node = tuple[str, ...]  # its kind, then its names


class Graph(NamedTuple):
    """One graph for each observation, joined as PyTorch Geometric joins a batch."""

    x: Any  # [node, column]
    edge_index: Any  # [2, edge]: each edge in both directions
    batch: Any  # [node]: its graph
    ptr: Any  # [graph + 1]: each graph's first node, which is its agent
    action_node: Any  # [graph, action]: the node that it aims at
    action_kind: Any  # [graph, action]: what it does there


class Plan(NamedTuple):
    """What blue knows of the network before any episode."""

    subnet_of: Mapping[str, str]  # by host
    routes: Sequence[tuple[str, str]] = ()  # subnets that reach each other
    traits: Mapping[str, Mapping[str, float]] = {}  # by host or subnet: more columns


class Wiring(NamedTuple):
    """Each agent's graph, with every node that it can have. Arrays begin [agent]."""

    columns: list[str]
    kinds: list[str]  # of action
    nodes: list[list[str]]
    constants: NDArray[np.float32]  # [node, column]
    sources: NDArray[np.int64]  # [node, column]: a place in the observation, or -1
    witnesses: NDArray[np.int64]  # [node]: it exists if the mask has this action. -1 never does.
    edges: NDArray[np.int64]  # [edge, 2]
    targets: NDArray[np.int64]  # [action, 2]: its node and its kind

    def graph(self, observations: NDArray, masks: NDArray, agents: NDArray[np.int64]) -> Graph:
        """Of observations [graph, feature], with their episodes' masks and agents' numbers."""
        return self.frame(masks, agents).graph(observations)

    def frame(self, masks: NDArray, agents: NDArray[np.int64]) -> "Frame":
        each, (_, size, columns) = np.arange(len(agents))[:, None], self.sources.shape
        exists = _with_zero(masks)[each, self.witnesses[agents]] != 0
        batch, places = exists.nonzero()
        ptr = np.concatenate([[0], exists.sum(axis=1).cumsum()])
        numbers = np.where(exists, exists.cumsum().reshape(exists.shape) - 1, ptr[:-1, None])
        own = agents[batch] * size + places
        x, sources = (a.reshape(-1, columns).take(own, 0) for a in (self.constants, self.sources))
        starts, ends = (self.edges[agents, :, side] % size + each * size for side in (0, 1))
        kept = exists.take(starts) & exists.take(ends)
        edge_index = numbers.take([starts[kept], ends[kept]])
        action_node = numbers.take(self.targets[agents, :, 0] + each * size)
        blank = Graph(x, edge_index, batch.copy(), ptr, action_node, self.targets[agents, :, 1])
        return Frame(blank, sources)


class Frame(NamedTuple):
    """All of some graphs that holds for an episode."""

    blank: Graph  # of observations that are all zero
    sources: NDArray[np.int64]  # [node, column]

    def graph(self, observations: NDArray) -> Graph:
        """In new arrays."""
        rows = _with_zero(observations)  # a row's place -1 is the zero of the row before
        seen = rows.take(self.sources + self.blank.batch[:, None] * rows.shape[1])
        x, *rest = self.blank
        return Graph(np.add(x, seen, dtype=np.float32), *(each.copy() for each in rest))


def _with_zero(rows: NDArray) -> NDArray:
    """So that place -1 holds 0."""
    return np.concatenate([rows, np.zeros_like(rows[:, :1])], axis=1)


def wiring_of(layout: "Layout", plan: Plan) -> Wiring:
    """Each label names its node: `WHAT host`, `Verb subnet zone` or `zone WHAT subnet`."""
    seen, done = (
        [[_parsed(label, layout) for label in labels] for labels in each]
        for each in (layout.observations, layout.actions)
    )
    nodes = [_nodes(own + more, plan) for own, more in zip(seen, done, strict=True)]
    fixed = [[{node[0]: 1, **plan.traits.get(node[-1], {})} for node in own] for own in nodes]
    names = [name for own in fixed for traits in own for name in traits]
    columns = [*dict.fromkeys(names + [what for own in seen for _, what in own])]
    kinds = [*dict.fromkeys(what for own in done for _, what in own)]
    edges = [_edges(own, plan) for own in nodes]

    shape = len(nodes), max(map(len, nodes)) + 1, len(columns)  # the last node never exists
    wiring = Wiring(
        columns,
        kinds,
        [[" ".join(node) for node in own] for own in nodes],
        np.zeros(shape, np.float32),
        np.full(shape, -1),
        np.full(shape[:2], -1),
        np.full((len(nodes), max(map(len, edges)), 2), -1),
        np.full((len(nodes), layout.action_counts.max(), 2), [0, kinds.index("Sleep")]),
    )
    for agent, own in enumerate(nodes):
        wiring.witnesses[agent, : len(own)] = layout.sleep[agent]
        wiring.edges[agent, : len(edges[agent])] = edges[agent]
        for place, traits in enumerate(fixed[agent]):
            wiring.constants[agent, place, [*map(columns.index, traits)]] = [*traits.values()]
        for index, (node, what) in enumerate(seen[agent]):
            wiring.sources[agent, own.index(node), columns.index(what)] = index
        for index, (node, what) in enumerate(done[agent]):
            wiring.targets[agent, index] = own.index(node), kinds.index(what)
            if node[0] == HOST:
                wiring.witnesses[agent, own.index(node)] = index
    return wiring


def _parsed(label: str, layout: "Layout") -> tuple[Node, str]:
    """Its node, and what it says of it."""
    first, *rest = label.split()
    if host := next((host for host in layout.hosts if " ".join(rest) == host), None):
        return (HOST, host), first
    if len(rest) < 2 or rest[-1] not in layout.subnets:
        return (AGENT,), label.removeprefix("[Padding] ")
    if first in layout.subnets:
        zone, what, other = first, " ".join(rest[:-1]), rest[-1]
    else:
        what, other, zone = first, *rest
    return (SUBNET, zone) if zone == other else (LINK, zone, other), what


def _nodes(named: list[tuple[Node, str]], plan: Plan) -> list[Node]:
    nodes = [node for node, _ in named]
    subnets: list[Node] = [(SUBNET, plan.subnet_of[node[1]]) for node in nodes if node[0] == HOST]
    return [*dict.fromkeys([(AGENT,), *subnets, *nodes])]


def _edges(nodes: list[Node], plan: Plan) -> list[tuple[int, int]]:
    def meets(node: Node, subnet: str) -> bool:
        kind, *names = node
        if kind == HOST:
            return plan.subnet_of[names[0]] == subnet
        return (names[0], subnet) in plan.routes if kind == SUBNET else subnet in names or not names

    pairs = {
        (start, end)
        for (start, node), (end, (kind, *name)) in product(enumerate(nodes), repeat=2)
        if kind == SUBNET and start != end and meets(node, *name)
    }
    return sorted(pairs | {(end, start) for start, end in pairs})

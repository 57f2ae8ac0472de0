"""The distinct rows that an agent's network needs in one episode.

A node's output in a graph convolution depends only on its neighbourhood, and a step changes few
neighbourhoods. So we name each row by a 64-bit hash of what goes into it, and list it once. There
are three levels: input rows, the first convolution's hidden rows, and the second's deep rows. Play
computes rows as they are listed. Training computes a whole episode's at once.
"""

import math

from numba import uint64

from cage_audit.defenders.cage4.keep.features import node_code
from cage_audit.defenders.cage4.keep.graph import TOO_LARGE, edges_of, linked_nodes
from cage_audit.defenders.cage4.keep.lookup import ENTRY, clear, entry_for, scramble
from cage_audit.games.cage4.engine.layout import (
    NOBODY,
    SORTED_SLOTS,
    SUBNETS,
    ZONE_HOSTS,
    router_of,
    subnet_of,
    zones_of,
)
from cage_audit.games.cage4.engine.state import World
from cage_audit.games.cage4.scenario import EPISODE_STEPS
from cage_audit.jit import compiled, inlined
from cage_audit.jit.layers import MAX_TERMS
from cage_audit.jit.records import Record, record

INPUT, HIDDEN, DEEP = LEVELS = range(3)
MAX_ZONES = 3
PLACES = SUBNETS + MAX_ZONES * ZONE_HOSTS  # what the heads read: all routers, then own hosts
MAX_INPUTS, MAX_ROWS, _MAX_LEVEL_TERMS = 1024, 2**15, 2**19

# Row r is the sum of scales[i] * (row sources[i] of the level below), for starts[r] <= i <
# starts[r + 1].
LEVEL = record(
    ("count", "i8"),
    ("starts", "i4", MAX_ROWS + 1),
    ("sources", "i4", _MAX_LEVEL_TERMS),
    ("scales", "f4", _MAX_LEVEL_TERMS),
)
VIEW = record(("phase", "i4"), ("rows", "i4", (len(LEVELS), PLACES)))  # NOBODY for a missing host
ROWS = record(
    ("input_count", "i8"),
    ("view_count", "i8"),
    ("codes", "i4", MAX_INPUTS),
    ("views", VIEW, EPISODE_STEPS),  # one for each decision
    ("hidden", LEVEL),
    ("deep", LEVEL),
    ("input_by_key", ENTRY, 2 * MAX_INPUTS),
    ("by_key", ENTRY, 4 * MAX_ROWS),
)


@compiled
def start_rows(rows: Record) -> None:
    rows.input_count = rows.view_count = rows.hidden.count = rows.deep.count = 0
    clear(rows.input_by_key)
    clear(rows.by_key)


@compiled
def add_view(world: World, agent: int, graph: Record, rows: Record) -> Record:
    """List the rows that this decision reads, with any that they are made from."""
    if rows.view_count == EPISODE_STEPS:
        raise OverflowError(TOO_LARGE)
    _name_rows(graph)
    view = rows.views[rows.view_count]
    rows.view_count += 1
    view.phase = world.phase
    for place in range(SUBNETS + len(zones_of(agent)) * ZONE_HOSTS):
        node = router_of(place)
        if place >= SUBNETS:
            zone, slot = divmod(place - SUBNETS, ZONE_HOSTS)
            node = router_of(zones_of(agent)[zone]) + SORTED_SLOTS[slot]
        exists = world.exists[node]
        view.rows[INPUT, place] = _input_row(graph, rows, node) if exists else NOBODY
        view.rows[HIDDEN, place] = _hidden_row(graph, rows, node) if exists else NOBODY
        view.rows[DEEP, place] = _deep_row(graph, rows, node) if exists else NOBODY
    return view


@inlined
def _code(node: Record) -> int:
    return node_code(node.kind, subnet_of(node.host), node.marks)


@compiled
def _name_rows(graph: Record) -> None:
    """A row's key is the sum of its neighbours' signatures and its own, so order is no matter."""
    nodes = graph.nodes
    for number in linked_nodes(graph):
        nodes[number].degree, nodes[number].last_edge = 1, NOBODY
    for index in range(graph.edge_count):
        edge = graph.edges[index]
        if edge.count > 0:
            target = nodes[edge.target]
            target.degree += edge.count
            edge.earlier, target.last_edge = target.last_edge, index
    for number in linked_nodes(graph):
        node = nodes[number]
        node.hidden_key = node.signature = scramble(_code(node) << 32 | node.degree)
    for edge in edges_of(graph):
        nodes[edge.target].hidden_key += uint64(edge.count) * nodes[edge.source].signature
    for number in linked_nodes(graph):
        node = nodes[number]
        node.deep_key = node.hidden_signature = scramble(node.hidden_key)
    for edge in edges_of(graph):
        nodes[edge.target].deep_key += uint64(edge.count) * nodes[edge.source].hidden_signature


@compiled
def _input_row(graph: Record, rows: Record, number: int) -> int:
    code = _code(graph.nodes[number])
    entry = entry_for(rows.input_by_key, scramble(code))
    if entry.key == 0:
        if rows.input_count == MAX_INPUTS:
            raise OverflowError(TOO_LARGE)
        entry.key, entry.value = scramble(code), rows.input_count
        rows.codes[rows.input_count] = code
        rows.input_count += 1
    return entry.value


@compiled
def _hidden_row(graph: Record, rows: Record, number: int) -> int:
    node = graph.nodes[number]
    entry = entry_for(rows.by_key, node.hidden_key)
    if entry.key == 0:
        entry.key, entry.value = node.hidden_key, _open_row(rows.hidden)
        _add_term(rows.hidden, _input_row(graph, rows, number), 1 / node.degree)
        index = node.last_edge
        while index != NOBODY:
            edge = graph.edges[index]
            _add_term(rows.hidden, _input_row(graph, rows, edge.source), _scale(graph, edge))
            index = edge.earlier
    return entry.value


@compiled
def _deep_row(graph: Record, rows: Record, number: int) -> int:
    node = graph.nodes[number]
    entry = entry_for(rows.by_key, node.deep_key)
    if entry.key == 0:
        entry.key, entry.value = node.deep_key, _open_row(rows.deep)
        _add_term(rows.deep, _hidden_row(graph, rows, number), 1 / node.degree)
        index = node.last_edge
        while index != NOBODY:
            edge = graph.edges[index]
            _add_term(rows.deep, _hidden_row(graph, rows, edge.source), _scale(graph, edge))
            index = edge.earlier
    return entry.value


@inlined
def _scale(graph: Record, edge: Record) -> float:
    degrees = graph.nodes[edge.source].degree * graph.nodes[edge.target].degree
    return edge.count / math.sqrt(degrees)


@compiled
def _open_row(level: Record) -> int:
    if level.count == MAX_ROWS:
        raise OverflowError(TOO_LARGE)
    level.starts[level.count + 1] = level.starts[level.count]
    level.count += 1
    return level.count - 1


@compiled
def _add_term(level: Record, source: int, scale: float) -> None:
    """Add to the newest row. Neighbours that are alike share one term."""
    start, end = level.starts[level.count - 1], level.starts[level.count]
    for term in range(start, end):
        if level.sources[term] == source:
            level.scales[term] += scale
            return
    if end == _MAX_LEVEL_TERMS or end - start == MAX_TERMS:
        raise OverflowError(TOO_LARGE)
    level.sources[end], level.scales[end] = source, scale
    level.starts[level.count] += 1

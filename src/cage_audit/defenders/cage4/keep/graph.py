"""The graph that a KEEP agent keeps: hosts, and the ports and files that it has seen on them."""

import numpy as np

from cage_audit.defenders.cage4.keep.features import (
    CONNECTION_NEWS,
    OWN,
    PROCESS_NEWS,
    RECEIVED,
    Kind,
)
from cage_audit.defenders.cage4.keep.lookup import ENTRY, clear, entry_for, scramble
from cage_audit.games.cage4.engine.actions import Verb, target_of, verb_of
from cage_audit.games.cage4.engine.hosts import index_of_program
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    DEFENDER,
    HOSTS,
    INTERNET_HOST,
    NOBODY,
    SLOTS,
    SORTED_SUBNETS,
    SUBNETS,
    ZONES,
    Subnet,
    defender_of,
    is_router,
    is_server,
    router_of,
    subnet_of,
    zones_of,
)
from cage_audit.games.cage4.engine.state import (
    FIRST_EPHEMERAL_PORT,
    NO_PORT,
    PORT,
    SAW_CONNECTION,
    SAW_PROCESS,
    SAW_ROOT_FILE,
    SAW_SHELL_FILE,
    Program,
    World,
)
from cage_audit.jit import compiled, view
from cage_audit.jit.records import Record, record

MAX_NODES, MAX_EDGES = 2**14, 2**16
TOO_LARGE = "KEEP's graph outgrew its tables in this episode."

NODE = record(
    ("host", "i2"),  # the host that it is, or is on
    ("kind", "i1"),
    ("marks", "i1"),
    ("is_linked", "?"),
    # Worked out anew for each decision, in rows.py.
    ("degree", "i4"),
    ("last_edge", "i4"),
    ("signature", "u8"),
    ("hidden_key", "u8"),
    ("hidden_signature", "u8"),
    ("deep_key", "u8"),
)
EDGE = record(("source", "i4"), ("target", "i4"), ("count", "i4"), ("earlier", "i4"))
GRAPH = record(
    ("node_count", "i8"),
    ("linked_count", "i8"),
    ("edge_count", "i8"),
    ("message", "i8"),
    ("nodes", NODE, MAX_NODES),  # a host's node has the host's number
    ("linked", "i4", MAX_NODES),  # the nodes now in the graph
    ("edges", EDGE, MAX_EDGES),
    ("by_port", ENTRY, 2 * MAX_NODES),
)

# The wrapper fetches each observation a second time, and CybORG then lists every event twice.
_ECHO = 2
_FILE_PORTS = 65536  # files are looked up as ports above any real one


def _news_routers(agent: int) -> list[int]:
    """Where news about the other agents' zones is put: on routers in order of name.

    News arrives in order of agent, so most of it lands on the wrong subnet's router.
    """
    others = [router_of(s) for s in SORTED_SUBNETS if DEFENDER[s] not in (agent, NOBODY)]
    return others + [NOBODY] * (len(ZONES) - len(others))


_NEWS_ROUTERS = np.array([_news_routers(agent) for agent in range(BLUE_AGENTS)])


@view
def edges_of(graph: Record) -> Record:
    return graph.edges[: graph.edge_count]


@view
def linked_nodes(graph: Record) -> Record:
    return graph.linked[: graph.linked_count]


@compiled
def start_graph(world: World, agent: int, graph: Record) -> None:
    """Every agent is shown the whole network."""
    graph.node_count, graph.linked_count, graph.edge_count, graph.message = HOSTS, 0, 0, 0
    clear(graph.by_port)
    # The firewall's edges come first, and are switched on and off by their count.
    for zone in zones_of(agent):
        for subnet in range(SUBNETS):
            _add_edge(graph, router_of(subnet), router_of(zone), 0)
    for host in range(HOSTS):
        node = graph.nodes[host]
        node.host, node.marks, node.is_linked = host, 0, False
        if not world.exists[host]:
            continue
        _link(graph, host)
        if is_router(host):
            node.kind = Kind.INTERNET if host == INTERNET_HOST else Kind.ROUTER
        else:
            plain = Kind.SERVER if is_server(host) else Kind.USER
            node.kind = plain.value + world.hosts[host].runs_kali
            _add_edge(graph, host, router_of(subnet_of(host)), 1)
            _add_edge(graph, router_of(subnet_of(host)), host, 1)


@compiled
def observe(world: World, agent: int, graph: Record) -> None:
    blue = world.blue[agent]
    verb, target = verb_of(blue.executed), target_of(blue.executed)
    if verb == Verb.RESTORE:
        _forget(graph, target)
    elif verb == Verb.DEPLOY_DECOY:
        decoy = _port_node(world, graph, target, PORT[blue.decoy])
        graph.nodes[decoy].kind = blue.decoy
        _connect(graph, decoy, target, 1)
    elif verb == Verb.ANALYSE:
        for file in (SAW_SHELL_FILE, SAW_ROOT_FILE):
            if world.seen[target] & file:
                node = _port_node(world, graph, target, _FILE_PORTS + file)
                _connect(graph, node, target, 1)
                _connect(graph, target, node, 1)

    for event in world.connections[: world.connection_count]:
        if defender_of(event.seen_on) == agent:
            local, remote, count = event.local_host, event.remote_host, _ECHO * event.repeats
            _connect_through(world, graph, remote, local, event.local_port, count)
            _connect_through(world, graph, local, remote, event.remote_port, count)

    _mark_own_zones(world, agent, graph)
    _mark_news(world, agent, graph)


@compiled
def _mark_own_zones(world: World, agent: int, graph: Record) -> None:
    """Set the alerts and the firewall's edges, and compose the next message from the alerts."""
    graph.message = int(world.step > 0)  # the last bit says that there is a message
    for place in range(len(zones_of(agent))):
        zone = zones_of(agent)[place]
        router, alerts = router_of(zone), 0
        for host in range(router + 1, router + SLOTS):
            graph.nodes[host].marks = world.seen[host] & (SAW_PROCESS | SAW_CONNECTION)
            alerts |= graph.nodes[host].marks
        news = (alerts & SAW_PROCESS != 0) << 1 | (alerts & SAW_CONNECTION != 0)
        graph.message |= news << (6 - 2 * place)
        graph.nodes[router].marks = OWN | _news_marks(news)

        # Blocking the internet cuts every link, since the wrapper's offline list never matches.
        is_online = not world.blocked[Subnet.INTERNET.value, zone]
        for subnet in range(SUBNETS):
            is_open = is_online and subnet != zone and not world.blocked[subnet, zone]
            graph.edges[place * SUBNETS + subnet].count = is_open


@compiled
def _mark_news(world: World, agent: int, graph: Record) -> None:
    listed = 0
    for sender in range(BLUE_AGENTS):
        if sender != agent:
            message = world.blue[sender].message
            for place in range(len(zones_of(sender))):
                marks = _news_marks(message >> (6 - 2 * place)) | RECEIVED * (message & 1)
                graph.nodes[_NEWS_ROUTERS[agent, listed]].marks = marks
                listed += 1


@compiled
def _news_marks(news: int) -> int:
    return PROCESS_NEWS * (news >> 1 & 1) | CONNECTION_NEWS * (news & 1)


@compiled
def _connect_through(
    world: World, graph: Record, visitor: int, host: int, port: int, count: int
) -> None:
    if port != NO_PORT:
        node = _port_node(world, graph, host, port)
        _connect(graph, visitor, node, count)
        _connect(graph, node, host, count)


@compiled
def _port_node(world: World, graph: Record, host: int, port: int) -> int:
    """A node keeps its kind through a Restore, so a wiped decoy's port still looks like one."""
    key = scramble(host << 20 | port)
    entry = entry_for(graph.by_port, key)
    if entry.key == 0:
        if graph.node_count == MAX_NODES:
            raise OverflowError(TOO_LARGE)
        entry.key, entry.value = key, graph.node_count
        node = graph.nodes[graph.node_count]
        node.host, node.marks, node.is_linked = host, 0, False
        node.kind = _first_kind(world.hosts[host], port)
        graph.node_count += 1
    _link(graph, entry.value)
    return entry.value


@compiled
def _first_kind(machine: Record, port: int) -> int:
    if port >= _FILE_PORTS:
        return Kind.FILE.value
    if port > FIRST_EPHEMERAL_PORT:
        return Kind.EPHEMERAL_PORT.value
    installed = machine.backup[: machine.backup_count]
    for program in range(Program.DECOY_APACHE.value):
        if PORT[program] == port and index_of_program(installed, program) != NOBODY:
            return program
    return Kind.UNKNOWN_PORT.value


@compiled
def _link(graph: Record, node: int) -> None:
    if not graph.nodes[node].is_linked:
        graph.nodes[node].is_linked = True
        graph.linked[graph.linked_count] = node
        graph.linked_count += 1


@compiled
def _connect(graph: Record, source: int, target: int, count: int) -> None:
    """Repeated edges are kept, and weigh more."""
    for edge in edges_of(graph):
        if edge.source == source and edge.target == target:
            edge.count += count
            return
    _add_edge(graph, source, target, count)


@compiled
def _add_edge(graph: Record, source: int, target: int, count: int) -> None:
    if graph.edge_count == MAX_EDGES:
        raise OverflowError(TOO_LARGE)
    edge = graph.edges[graph.edge_count]
    edge.source, edge.target, edge.count = source, target, count
    graph.edge_count += 1


@compiled
def _forget(graph: Record, host: int) -> None:
    """Drop every edge that was seen to touch a host, or a port or file on it."""
    kept = 0
    for edge in edges_of(graph):
        was_seen = max(edge.source, edge.target) >= HOSTS
        touches = graph.nodes[edge.source].host == host or graph.nodes[edge.target].host == host
        if not (was_seen and touches):
            graph.edges[kept] = edge
            kept += 1
    graph.edge_count = kept
    kept = 0
    for node in linked_nodes(graph):
        if node >= HOSTS and graph.nodes[node].host == host:
            graph.nodes[node].is_linked = False
        else:
            graph.linked[kept] = node
            kept += 1
    graph.linked_count = kept

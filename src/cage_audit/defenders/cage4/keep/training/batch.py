"""One agent's episode as index tables, so that the networks compute each distinct row once.

A *zone view* is one zone in one decision: the unit that has a summary and 81 actions. A third of
them or more read the same rows as another, and share its summary.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cage_audit.defenders.cage4.keep.actions import HOST_VERBS, LINK_VERBS, LINKS, NEIGHBOURS
from cage_audit.defenders.cage4.keep.features import FEATURES, unpack_all
from cage_audit.defenders.cage4.keep.rows import DEEP, HIDDEN, INPUT
from cage_audit.defenders.cage4.keep.training.sparse import RowSums, distinct_lines, sums_of
from cage_audit.games.cage4.engine.layout import SUBNETS, ZONE_HOSTS, zones_of
from cage_audit.jit.records import Record


class Summaries(NamedTuple):
    """The distinct summaries at one level."""

    earlier: Tensor  # the one that each updates: of the level below, or at first a phase's
    sums: RowSums  # of the rows that each reads


class Graphs(NamedTuple):
    """The rows that one network needs for an episode."""

    inputs: NDArray[np.float32]  # [input row, feature]
    hidden: RowSums  # of input rows. Those that a summary reads come first.
    deep: RowSums  # of hidden rows
    hidden_read: int
    pools: list[Summaries]  # by level
    summary_of: Tensor  # [decision, zone]: places among the last level's summaries


class Heads(NamedTuple):
    """What the actor's heads read. Routers' deep rows come first, then hosts'."""

    router_rows: int
    hosts: RowSums  # distinct pairs of a host's row and a summary
    own_routers: Tensor  # the distinct rows of the zones' own routers
    links: RowSums  # distinct pairs of another router's row and one of those
    link_of: Tensor  # [zone view * link]: places among those pairs
    logits: Tensor  # [decision, action]: places among the heads' outputs, joined


class Batch(NamedTuple):
    actor: Graphs
    heads: Heads
    critic: Graphs


def _level(level: Record) -> RowSums:
    starts = level["starts"][: level["count"] + 1]
    return RowSums(starts, level["sources"][: starts[-1]], level["scales"][: starts[-1]])


def _likeness(hidden: RowSums, deep: RowSums) -> tuple[NDArray, NDArray]:
    """Keys that sort rows by their node's features and degree, which a row's first term gives.

    Such rows have most of their zeros in common, and `rectified_linear` skips those.
    """
    own = hidden.starts[:-1]
    of_hidden = np.lexsort((hidden.scales[own], hidden.sources[own])).argsort()
    return of_hidden, of_hidden[deep.sources[deep.starts[:-1]]]


def _arrange(
    first: NDArray, rest: NDArray, keys: NDArray
) -> tuple[NDArray, NDArray[np.int32], int]:
    """The distinct rows of `first`, then the others of `rest`; each row's place; how many lead.

    Both parts are sorted by `keys`.
    """
    part = np.zeros(len(keys) + 1, int)  # the last is for a missing host's -1
    part[rest] = 2
    part[first] = 1
    used = np.flatnonzero(part[:-1])
    order = used[np.lexsort((keys[used], part[used]))]
    places = np.full(len(part), -1, np.int32)
    places[order] = np.arange(len(order))
    return order, places, int((part[used] == 1).sum())


class _Episode(NamedTuple):
    """What the actor's rows and the critic's are chosen from."""

    phases: NDArray[np.int64]  # [decision, zone]
    inputs: NDArray[np.float32]
    hidden: RowSums
    deep: RowSums
    hidden_keys: NDArray


def _graphs(episode: _Episode, read: NDArray, deep_rows: NDArray, deep_read: NDArray) -> Graphs:
    """`read` is [zone view, level, place]. `deep_read` has its places in `deep_rows`."""
    deep = episode.deep.only(deep_rows)
    hidden_rows, places, hidden_read = _arrange(read[:, HIDDEN], deep.sources, episode.hidden_keys)
    pools, summary_of = [], episode.phases.ravel()
    for level in (read[:, INPUT], places[read[:, HIDDEN]], deep_read):
        lines, summary_of = distinct_lines(np.column_stack([summary_of, np.sort(level)]))
        pools.append(Summaries(torch.tensor(lines[:, 0]), sums_of(lines[:, 1:])))
    return Graphs(
        episode.inputs,
        episode.hidden.only(hidden_rows),
        deep._replace(sources=places[deep.sources]),
        hidden_read,
        pools,
        torch.from_numpy(summary_of).view(episode.phases.shape),
    )


def _pairs(left: NDArray, right: NDArray, left_rows: int) -> tuple[RowSums, NDArray]:
    """Sums of the distinct pairs, over the left table and then the right; each pair's place."""
    right_rows = right.max() + 1
    pairs, pair_of = np.unique(left.astype(np.int64) * right_rows + right, return_inverse=True)
    return sums_of(np.column_stack([pairs // right_rows, left_rows + pairs % right_rows])), pair_of


def _heads(
    deep: NDArray, zones: NDArray, summary_of: NDArray, router_rows: int, all_rows: int
) -> Heads:
    """`deep` is [zone view, place]: all routers, then the zone's hosts."""
    views = np.arange(len(deep))
    zone = np.resize(zones, len(deep))
    routers, hosts = deep[:, :SUBNETS], deep[:, SUBNETS:] - router_rows
    present = hosts >= 0
    host_pairs, pair_of = _pairs(
        hosts[present], summary_of.repeat(present.sum(1)), all_rows - router_rows
    )
    own_routers, own = np.unique(routers[views, zone], return_inverse=True)
    others = routers[views[:, None], NEIGHBOURS[zone]].ravel()
    link_pairs, link_of = _pairs(others, own.repeat(LINKS), router_rows)

    # The heads' outputs are joined as: masked, hosts, links, Monitor.
    host_verbs, link_verbs = len(HOST_VERBS), len(LINK_VERBS)
    on_hosts = np.zeros((len(deep), ZONE_HOSTS, host_verbs), np.int64)
    on_hosts[present] = 1 + pair_of[:, None] * host_verbs + np.arange(host_verbs)
    first_link = on_hosts.max() + 1
    on_links = first_link + np.arange(len(others) * link_verbs).reshape(-1, LINKS, link_verbs)
    by_verb = [part.swapaxes(1, 2).reshape(len(deep), -1) for part in (on_hosts, on_links)]
    logits = np.column_stack([*by_verb, first_link + on_links.size + summary_of])
    return Heads(
        router_rows,
        host_pairs,
        torch.from_numpy(own_routers),
        link_pairs,
        torch.from_numpy(link_of),
        torch.from_numpy(logits.reshape(len(deep) // len(zones), -1)),
    )


def batch_of(rows: Record, agent: int, order: NDArray) -> Batch:
    """The decisions that `rows` has listed, taken in `order`."""
    zones = zones_of(agent)
    views = rows["views"][order]
    places = [
        [*range(SUBNETS), *(SUBNETS + zone * ZONE_HOSTS + np.arange(ZONE_HOSTS))]
        for zone in range(len(zones))
    ]
    read = np.concatenate(views["rows"][:, :, places].swapaxes(1, 2))

    inputs = np.empty((rows["input_count"], FEATURES), np.float32)
    unpack_all(rows["codes"][: len(inputs)].copy(), inputs)
    phases = views["phase"][:, None].repeat(len(zones), 1).astype(np.int64)
    hidden, deep = _level(rows["hidden"]), _level(rows["deep"])
    hidden_keys, deep_keys = _likeness(hidden, deep)
    episode = _Episode(phases, inputs, hidden, deep, hidden_keys)

    hosts_read = read[:, :, SUBNETS:]  # the critic leaves routers out of its sums
    routers, hosts = read[:, DEEP, :SUBNETS], hosts_read[:, DEEP]
    deep_rows, deep_places, router_rows = _arrange(routers, hosts, deep_keys)
    deep_read = deep_places[read[:, DEEP]]
    actor = _graphs(episode, read, deep_rows, deep_read)
    heads = _heads(deep_read, zones, actor.summary_of.numpy().ravel(), router_rows, len(deep_rows))
    host_rows, host_places, _ = _arrange(hosts, hosts, deep_keys)
    return Batch(actor, heads, _graphs(episode, hosts_read, host_rows, host_places[hosts]))

"""One agent's episode as index tables, so that the networks compute each distinct row once.

A *zone view* is one zone in one decision: the unit that has a summary and 81 actions.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cage_audit.defenders.keep.actions import HOST_VERBS, LINK_VERBS, LINKS, NEIGHBOURS
from cage_audit.defenders.keep.features import FEATURES, unpack_all
from cage_audit.defenders.keep.rows import DEEP, HIDDEN, INPUT
from cage_audit.engine.layout import FIRST_ZONE, PHASES, SUBNETS, ZONE_HOSTS, ZONES
from cage_audit.engine.state import Record
from cage_audit.train.sparse import RowSums, distinct, sums_of


class Graphs(NamedTuple):
    """The rows that one network needs for an episode."""

    zones: int
    phases: Tensor  # [zone view, phase], one-hot
    inputs: Tensor  # [input row, feature]
    hidden: RowSums  # of input rows. Those that a summary reads come first.
    deep: RowSums  # of hidden rows
    hidden_read: int
    pools: tuple[RowSums, RowSums, RowSums]  # a zone view's sum, at each level


class Heads(NamedTuple):
    """What the actor's heads read. Routers' deep rows come first, then hosts'."""

    router_rows: int
    hosts: RowSums  # for each distinct host of a zone view: its row, plus the view's
    own_routers: Tensor  # [zone view]
    links: RowSums  # for each link of a zone view: the other router's row, plus the view's
    other_routers: Tensor  # [zone view * link]
    logits: Tensor  # [decision, action]: places among the heads' outputs, joined


class Batch(NamedTuple):
    actor: Graphs
    heads: Heads
    critic: Graphs


def _level(level: Record) -> RowSums:
    starts = level["starts"][: level["count"] + 1]
    return RowSums(starts, level["sources"][: starts[-1]], level["scales"][: starts[-1]])


def _arrange(first: NDArray, rest: NDArray) -> tuple[NDArray, NDArray[np.int32], int]:
    """The distinct rows of `first`, then the others of `rest`; each row's place; how many lead."""
    leading, _ = distinct(first)
    following = np.setdiff1d(distinct(rest)[0], leading, assume_unique=True)
    order = np.concatenate([leading, following])
    places = np.full(order.max() + 2, -1, np.int32)  # a missing host's -1 stays -1
    places[order] = np.arange(len(order))
    return order, places, len(leading)


def _graphs(
    rows: Record,
    read: NDArray,
    deep_rows: NDArray,
    deep_read: NDArray,
    shared: tuple[int, Tensor, Tensor],
) -> Graphs:
    """`read` is [zone view, level, place]. `deep_read` has its places in `deep_rows`."""
    deep = _level(rows["deep"]).only(deep_rows)
    hidden_rows, places, hidden_read = _arrange(read[:, HIDDEN], deep.sources)
    return Graphs(
        *shared,
        _level(rows["hidden"]).only(hidden_rows),
        deep._replace(sources=places[deep.sources]),
        hidden_read,
        (sums_of(read[:, INPUT]), sums_of(places[read[:, HIDDEN]]), sums_of(deep_read)),
    )


def _heads(deep: NDArray, zones: NDArray, router_rows: int, all_rows: int) -> Heads:
    """`deep` is [zone view, place]: all routers, then the zone's hosts."""
    views = np.arange(len(deep))
    zone = np.resize(zones, len(deep))
    routers, hosts = deep[:, :SUBNETS], deep[:, SUBNETS:] - router_rows
    host_rows = all_rows - router_rows

    # Hosts of a zone that have the same row share one pass through the head.
    pairs, pair_of = np.unique(
        (views[:, None] * host_rows + hosts)[hosts >= 0], return_inverse=True
    )
    host_terms = np.column_stack([pairs % host_rows, host_rows + pairs // host_rows])
    others = routers[views[:, None], NEIGHBOURS[zone]].ravel()
    link_terms = np.column_stack([others, router_rows + np.repeat(views, LINKS)])

    # The heads' outputs are joined as: masked, hosts, links, Monitor.
    host_verbs, link_verbs = len(HOST_VERBS), len(LINK_VERBS)
    on_hosts = np.zeros((len(deep), ZONE_HOSTS, host_verbs), np.int64)
    on_hosts[hosts >= 0] = 1 + pair_of[:, None] * host_verbs + np.arange(host_verbs)
    first_link = 1 + len(pairs) * host_verbs
    on_links = first_link + np.arange(len(others) * link_verbs).reshape(-1, LINKS, link_verbs)
    by_verb = [part.swapaxes(1, 2).reshape(len(deep), -1) for part in (on_hosts, on_links)]
    logits = np.column_stack([*by_verb, first_link + on_links.size + views])
    return Heads(
        router_rows,
        sums_of(host_terms),
        torch.from_numpy(routers[views, zone]),
        sums_of(link_terms),
        torch.from_numpy(others),
        torch.from_numpy(logits.reshape(len(deep) // len(zones), -1)),
    )


def batch_of(rows: Record, agent: int, order: NDArray) -> Batch:
    """The decisions that `rows` has listed, taken in `order`."""
    zones = ZONES[FIRST_ZONE[agent] : FIRST_ZONE[agent + 1]]
    views = rows["views"][order]
    places = [
        [*range(SUBNETS), *(SUBNETS + zone * ZONE_HOSTS + np.arange(ZONE_HOSTS))]
        for zone in range(len(zones))
    ]
    read = np.concatenate(views["rows"][:, :, places].swapaxes(1, 2))

    inputs = np.empty((rows["input_count"], FEATURES), np.float32)
    unpack_all(rows["codes"][: len(inputs)].copy(), inputs)
    phases = np.eye(PHASES, dtype=np.float32)[np.repeat(views["phase"], len(zones))]
    shared = len(zones), torch.from_numpy(phases), torch.from_numpy(inputs)

    hosts_read = read[:, :, SUBNETS:]  # the critic leaves routers out of its sums
    deep_rows, deep_places, router_rows = _arrange(read[:, DEEP, :SUBNETS], hosts_read[:, DEEP])
    deep = deep_places[read[:, DEEP]]
    return Batch(
        _graphs(rows, read, deep_rows, deep, shared),
        _heads(deep, zones, router_rows, len(deep_rows)),
        _graphs(rows, hosts_read, *distinct(hosts_read[:, DEEP]), shared),
    )

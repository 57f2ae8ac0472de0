"""KEEP's actor, one decision at a time. `training/network.py` is the same network in torch.

Two graph convolutions embed the nodes. Before, between and after them, a gated sum over a zone's
hosts and all routers updates a summary of that zone. Three heads then score its actions.
"""

import numpy as np

from cage_audit.defenders.cage4.keep.actions import (
    FIRST_LINK_ACTION,
    HOST_VERBS,
    LINK_VERBS,
    LINKS,
    MONITOR_ACTION,
    NEIGHBOURS,
)
from cage_audit.defenders.cage4.keep.features import FEATURES, unpack
from cage_audit.defenders.cage4.keep.rows import DEEP, HIDDEN, INPUT, MAX_INPUTS, MAX_ROWS
from cage_audit.games.cage4.engine.layout import NOBODY, PHASES, SUBNETS, ZONE_HOSTS
from cage_audit.games.cage4.engine.state import FLAGS
from cage_audit.jit import compiled
from cage_audit.jit.layers import (
    TERMS,
    Vector,
    add_rows,
    add_term,
    apply,
    checked,
    copy,
    layer,
    list_nonzeros,
    load_layer,
    padded,
    relu,
    softmax,
    tanh,
)
from cage_audit.jit.records import Record, record
from cage_audit.weights.checkpoint import Tensors

WIDE, NARROW, SUMMARY = 256, 128, 64  # the first convolution, the second, and a zone's summary
HEAD = NARROW // 2
_HOST_VERBS, _LINK_VERBS = len(HOST_VERBS), len(LINK_VERBS)

# name: (inputs, outputs)
_LAYERS = {
    "conv1": (FEATURES, WIDE),
    "conv2": (WIDE, NARROW),
    "pool0.gate": (FEATURES, WIDE),
    "pool0.value": (FEATURES, WIDE),
    "pool0.mix": (WIDE + SUMMARY, SUMMARY),
    "pool1.gate": (WIDE, WIDE),
    "pool1.value": (WIDE, WIDE),
    "pool1.mix": (WIDE + SUMMARY, SUMMARY),
    "pool2.gate": (NARROW, NARROW),
    "pool2.value": (NARROW, NARROW),
    "pool2.mix": (NARROW + SUMMARY, SUMMARY),
    "phase": (PHASES, SUMMARY),
    "host_head.2": (NARROW, HEAD),
    "host_head.4": (HEAD, _HOST_VERBS),
    "link_head.2": (NARROW, HEAD),
    "link_out": (HEAD + SUMMARY, _LINK_VERBS),
    "monitor_head.0": (SUMMARY, SUMMARY // 2),
    "monitor_head.2": (SUMMARY // 2, 1),
}
ACTOR = record(
    *((name.replace(".", "_"), layer(*shape)) for name, shape in _LAYERS.items()),
    # The heads' first layers, split so that a node's share is computed once for its row.
    ("host_own", layer(NARROW, NARROW)),
    ("host_summary", layer(SUMMARY, NARROW)),
    ("link_own", layer(NARROW, NARROW)),
    ("link_other", layer(NARROW, NARROW)),
    ("multiplies", "i4", padded(1)),
)

# What has been computed for an episode's rows.
VALUES = record(
    ("input_sent", "f4", (MAX_INPUTS, WIDE)),  # what a row sends to its neighbours
    ("input_gated", "f4", (MAX_INPUTS, WIDE)),  # what it adds to a summary
    ("hidden_sent", "f4", (MAX_ROWS, NARROW)),
    ("hidden_gated", "f4", (MAX_ROWS, WIDE)),
    ("deep_gated", "f4", (MAX_ROWS, NARROW)),
    ("deep_share", "f4", (MAX_ROWS, NARROW)),  # of its head's first layer
    ("hidden_is_gated", FLAGS, MAX_ROWS),
    ("deep_is_gated", FLAGS, MAX_ROWS),
    ("done", "i4", padded(3)),  # rows computed, by level
)
WORK = record(
    ("row", "f4", WIDE + SUMMARY),
    ("gate", "f4", WIDE),
    ("summary", "f4", SUMMARY),
    ("shared", "f4", NARROW),
    ("own_link", "f4", HEAD),
    ("odds", "f4", WIDE),
    ("terms", TERMS),
)


def load_actor(actor: Record, tensors: Tensors) -> None:
    for name, shape in _LAYERS.items():
        load_layer(actor[name.replace(".", "_")], tensors, name, *shape)
    host = checked(tensors, "host_head.0.weight", (NARROW, NARROW + SUMMARY)).T
    actor["host_own"]["weight"], actor["host_summary"]["weight"] = host[:NARROW], host[NARROW:]
    actor["host_summary"]["bias"] = checked(tensors, "host_head.0.bias", (NARROW,))
    multiplies = np.shape(tensors.get("link_head.0.weight", ())) == (NARROW, NARROW)
    link = checked(tensors, "link_head.0.weight", (NARROW, NARROW * (2 - multiplies))).T
    actor["link_own"]["weight"], actor["link_other"]["weight"] = link[:NARROW], link[-NARROW:]
    actor["link_other"]["bias"] = checked(tensors, "link_head.0.bias", (NARROW,))
    actor["multiplies"] = multiplies


@compiled
def compute_rows(
    actor: Record, rows: Record, view: Record, places: int, values: Record, work: Record
) -> None:
    """Compute the rows that are new in this view."""
    for row in range(values.done[INPUT], rows.input_count):
        unpack(rows.codes[row], work.row)
        list_nonzeros(work.terms, work.row[:FEATURES])
        values.input_sent[row][:] = 0
        add_rows(values.input_sent[row], actor.conv1.weight, work.terms)
        _gate(values.input_gated[row], actor.pool0_gate, actor.pool0_value, work)
    for row in range(values.done[HIDDEN], rows.hidden.count):
        _convolve(rows.hidden, row, values.input_sent, actor.conv1.bias, work)
        values.hidden_sent[row][:] = 0
        add_rows(values.hidden_sent[row], actor.conv2.weight, work.terms)
        values.hidden_is_gated[row] = False
    values.deep_is_gated[values.done[DEEP] : rows.deep.count] = False
    values.done[INPUT], values.done[HIDDEN] = rows.input_count, rows.hidden.count
    values.done[DEEP] = rows.deep.count

    for place in range(places):
        hidden, deep = view.rows[HIDDEN, place], view.rows[DEEP, place]
        if hidden != NOBODY and not values.hidden_is_gated[hidden]:
            _convolve(rows.hidden, hidden, values.input_sent, actor.conv1.bias, work)
            _gate(values.hidden_gated[hidden], actor.pool1_gate, actor.pool1_value, work)
            values.hidden_is_gated[hidden] = True
        if deep != NOBODY and not values.deep_is_gated[deep]:
            _convolve(rows.deep, deep, values.hidden_sent, actor.conv2.bias, work)
            _gate(values.deep_gated[deep], actor.pool2_gate, actor.pool2_value, work)
            head = actor.link_other if place < SUBNETS else actor.host_own
            apply(values.deep_share[deep], head, work.terms)
            values.deep_is_gated[deep] = True


@compiled
def _convolve(level: Record, row: int, sent: Vector, bias: Vector, work: Record) -> None:
    """Leave a row's output in `work.terms`."""
    work.terms.count = 0
    for term in range(level.starts[row], level.starts[row + 1]):
        add_term(work.terms, level.sources[term], level.scales[term])
    out = work.row[: len(bias)]
    copy(out, bias)
    add_rows(out, sent, work.terms)
    relu(out)
    list_nonzeros(work.terms, out)


@compiled
def _gate(out: Vector, gate: Record, value: Record, work: Record) -> None:
    apply(work.gate, gate, work.terms)
    softmax(work.gate[: len(out)])
    apply(out, value, work.terms)
    for column in range(len(out)):
        out[column] *= work.gate[column]


@compiled
def summarise(actor: Record, view: Record, first: int, values: Record, work: Record) -> None:
    """Leave in `work.summary` that of the zone whose hosts begin at place `first`."""
    for column in range(SUMMARY):
        work.summary[column] = actor.phase.weight[view.phase, column] + actor.phase.bias[column]
    _pool(view.rows[INPUT], first, values.input_gated, actor.pool0_mix, work)
    _pool(view.rows[HIDDEN], first, values.hidden_gated, actor.pool1_mix, work)
    _pool(view.rows[DEEP], first, values.deep_gated, actor.pool2_mix, work)


@compiled
def _pool(read: Record, first: int, gated: Vector, mix: Record, work: Record) -> None:
    width = gated.shape[1]
    work.terms.count = 0
    for row in read[:SUBNETS]:
        add_term(work.terms, row, 1.0)
    for row in read[first : first + ZONE_HOSTS]:
        if row != NOBODY:
            add_term(work.terms, row, 1.0)
    work.row[:] = 0
    add_rows(work.row, gated, work.terms)
    copy(work.row[width:], work.summary)
    list_nonzeros(work.terms, work.row[: width + SUMMARY])
    apply(work.gate, mix, work.terms)
    tanh(work.gate[:SUMMARY])
    for column in range(SUMMARY):
        work.summary[column] += work.gate[column]


@compiled
def score_hosts(logits: Vector, actor: Record, hosts: Record, values: Record, work: Record) -> None:
    """`hosts` are the zone's deep rows."""
    list_nonzeros(work.terms, work.summary)
    apply(work.shared, actor.host_summary, work.terms)
    for place in range(ZONE_HOSTS):
        twin = 0
        while hosts[twin] != hosts[place]:
            twin += 1
        if hosts[place] == NOBODY:
            work.gate[:_HOST_VERBS] = -np.inf
        elif twin < place:
            for verb in range(_HOST_VERBS):
                work.gate[verb] = logits[verb * ZONE_HOSTS + twin]
        else:
            _second_layer(values.deep_share[hosts[place]], actor.host_head_2, work)
            list_nonzeros(work.terms, work.row[:HEAD])
            apply(work.gate, actor.host_head_4, work.terms)
        for verb in range(_HOST_VERBS):
            logits[verb * ZONE_HOSTS + place] = work.gate[verb]


@compiled
def score_links(
    logits: Vector,
    actor: Record,
    rows: Record,
    routers: Record,
    zone: int,
    values: Record,
    work: Record,
) -> None:
    """`routers` are deep rows, by subnet."""
    multiplies = actor.multiplies[0]
    if multiplies:  # each router passes through the whole head alone
        work.shared[:] = 0
        _second_layer(values.deep_share[routers[zone]], actor.link_head_2, work)
        copy(work.own_link, work.row[:HEAD])
    else:
        _convolve(rows.deep, routers[zone], values.hidden_sent, actor.conv2.bias, work)
        apply(work.shared, actor.link_own, work.terms)
        work.own_link[:] = 1
    for link in range(LINKS):
        _second_layer(values.deep_share[routers[NEIGHBOURS[zone, link]]], actor.link_head_2, work)
        for column in range(HEAD):
            work.row[column] *= work.own_link[column]
        copy(work.row[HEAD:], work.summary)
        list_nonzeros(work.terms, work.row[: HEAD + SUMMARY])
        apply(work.gate, actor.link_out, work.terms)
        for verb in range(_LINK_VERBS):
            logits[FIRST_LINK_ACTION + verb * LINKS + link] = work.gate[verb]


@compiled
def score_monitor(logits: Vector, actor: Record, work: Record) -> None:
    list_nonzeros(work.terms, work.summary)
    apply(work.row, actor.monitor_head_0, work.terms)
    relu(work.row[: SUMMARY // 2])
    list_nonzeros(work.terms, work.row[: SUMMARY // 2])
    apply(work.gate, actor.monitor_head_2, work.terms)
    logits[MONITOR_ACTION] = work.gate[0]


@compiled
def _second_layer(share: Vector, linear: Record, work: Record) -> None:
    """Finish a head's first layer from a node's share, and leave its second in `work.row`."""
    for column in range(NARROW):
        work.row[column] = share[column] + work.shared[column]
    relu(work.row[:NARROW])
    list_nonzeros(work.terms, work.row[:NARROW])
    apply(work.row, linear, work.terms)
    relu(work.row[:HEAD])

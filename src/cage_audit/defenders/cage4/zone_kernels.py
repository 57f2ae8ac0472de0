"""`learner.ZoneNetwork` and its gradients, compiled. See `train/kernels.py`."""

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage4.learned import (
    COMMON_ACTIONS,
    COMMON_FEATURES,
    HOST_FEATURES,
    HOST_VERBS,
    LINK_ACTIONS,
    LINK_FEATURES,
    ZONE_FEATURES,
)
from cage_audit.games.cage4.engine.layout import SUBNETS, ZONE_HOSTS
from cage_audit.games.cage4.memory import MAX_ZONES
from cage_audit.jit import compiled, inlined, kernel
from cage_audit.jit.layers import copy, relu
from cage_audit.jit.records import Record
from cage_audit.jit.sparse import (
    add_gradient,
    add_listed_gradient,
    add_product,
    affine,
    gate,
    rectified,
)
from cage_audit.train.kernels import Tables

HOST_WIDTH, WIDTH = 16, 32
ZONE_ACTIONS = HOST_VERBS * ZONE_HOSTS + LINK_ACTIONS
_HOST, _PLACES, _HOST_ACTIONS, _SUMMARY, _HEADS = range(5)  # the layers
# What they work in. The first four have a line of `HOST_WIDTH` for each host.
_HOSTS, _VERBS, _BY_HOSTS, _BY_VERBS, _FEATURES, _INPUTS, _HIDDEN, _SCORES, _BY_HIDDEN = range(9)
_ALL = ZONE_HOSTS * HOST_WIDTH
WORK = 9, _ALL
_MEANS = COMMON_FEATURES + LINK_FEATURES  # among the inputs
_LINKS, _VALUE = COMMON_ACTIONS + HOST_VERBS, COMMON_ACTIONS + HOST_VERBS + LINK_ACTIONS  # scores
_ONE, _SHARE = np.ones(1, np.float32), np.full(1, 1 / ZONE_HOSTS, np.float32)


@inlined
def _clear(vector: NDArray, length: int) -> None:
    for place in range(length):
        vector[place] = 0


@inlined
def _add_line(out: NDArray, line: NDArray) -> None:
    add_product(out, _ONE, (1, 1), (0, 0), line)


@compiled
def _fill_hidden(tables: Tables, seen: NDArray, place: int, work: NDArray, terms: Record) -> bool:
    """False if the agent has no such zone. Otherwise `terms` is left with the summary's inputs."""
    zone, exists = seen[COMMON_FEATURES + place * ZONE_FEATURES :], False
    for subnet in range(SUBNETS):
        exists |= zone[subnet] != 0
    if not exists:
        return False
    hosts, features, inputs = work[_HOSTS], work[_FEATURES], work[_INPUTS]
    copy(features, zone[LINK_FEATURES:ZONE_FEATURES])
    _clear(hosts, _ALL)
    for host in range(ZONE_HOSTS):
        _add_line(hosts[host * HOST_WIDTH :], tables[_PLACES][host])
    add_product(hosts, features, (ZONE_HOSTS, HOST_FEATURES), (1, ZONE_HOSTS), tables[_HOST])
    relu(hosts)
    copy(inputs, seen[:COMMON_FEATURES])
    copy(inputs[COMMON_FEATURES:], zone[:LINK_FEATURES])
    _clear(inputs[_MEANS:], HOST_WIDTH)
    add_product(inputs[_MEANS:], _SHARE, (1, ZONE_HOSTS), (0, 0), hosts)
    rectified(work[_HIDDEN], tables[_SUMMARY], inputs, terms)
    return True


@kernel
def zone_forward(
    tables: Tables,
    observations: NDArray,
    work: NDArray,
    terms: NDArray,
    logits: NDArray,
    values: NDArray,
) -> None:
    hosts, scores, verbs = work[_HOSTS], work[_SCORES], work[_VERBS]
    for row in range(len(observations)):
        values[row] = 0
        _clear(logits[row], logits.shape[1])
        for place in range(MAX_ZONES):
            if not _fill_hidden(tables, observations[row], place, work, terms[0]):
                continue
            affine(scores, tables[_HEADS], work[_HIDDEN], terms[0])
            values[row] += scores[_VALUE]
            if place == 0:
                copy(logits[row], scores[:COMMON_ACTIONS])
            block = logits[row, COMMON_ACTIONS + place * ZONE_ACTIONS :]
            copy(block[HOST_VERBS * ZONE_HOSTS :], scores[_LINKS:_VALUE])
            _clear(verbs, _ALL)
            add_product(
                verbs, hosts, (ZONE_HOSTS, HOST_WIDTH), (HOST_WIDTH, 1), tables[_HOST_ACTIONS]
            )
            for verb in range(HOST_VERBS):
                shared = scores[COMMON_ACTIONS + verb]
                for host in range(ZONE_HOSTS):
                    block[verb * ZONE_HOSTS + host] = verbs[host * HOST_WIDTH + verb] + shared


@kernel
def zone_backward(
    tables: Tables,
    transposed: Tables,
    gradients: Tables,
    observations: NDArray,
    work: NDArray,
    terms: NDArray,
    by_logit: NDArray,
    by_value: NDArray,
) -> None:
    """Each `by_` holds the slopes of the loss by what it names."""
    hosts, by_host, by_verb = work[_HOSTS], work[_BY_HOSTS], work[_BY_VERBS]
    by_score, by_hidden, by_input = work[_SCORES], work[_BY_HIDDEN], work[_VERBS]
    for row in range(len(observations)):
        for place in range(MAX_ZONES):
            if not _fill_hidden(tables, observations[row], place, work, terms[1]):
                continue
            block = by_logit[row, COMMON_ACTIONS + place * ZONE_ACTIONS :]
            for action in range(COMMON_ACTIONS):
                by_score[action] = by_logit[row, action] if place == 0 else 0
            for verb in range(HOST_VERBS):
                total = np.float32(0)
                for host in range(ZONE_HOSTS):
                    by_verb[host * HOST_WIDTH + verb] = block[verb * ZONE_HOSTS + host]
                    total += block[verb * ZONE_HOSTS + host]
                by_score[COMMON_ACTIONS + verb] = total
            copy(by_score[_LINKS:], block[HOST_VERBS * ZONE_HOSTS : ZONE_ACTIONS])
            by_score[_VALUE] = by_value[row]
            add_gradient(gradients[_HEADS], work[_HIDDEN], by_score, terms[0])
            affine(by_hidden, transposed[_HEADS - 1], by_score, terms[0])
            gate(by_hidden, work[_HIDDEN], WIDTH)
            add_listed_gradient(gradients[_SUMMARY], terms[1], by_hidden)
            affine(by_input, transposed[_SUMMARY - 1], by_hidden, terms[0])

            across = HOST_WIDTH, ZONE_HOSTS
            add_product(gradients[_HOST_ACTIONS], hosts, across, (1, HOST_WIDTH), by_verb)
            _clear(by_host, _ALL)
            add_product(by_host, _SHARE, (ZONE_HOSTS, 1), (0, 0), by_input[_MEANS:])
            back = transposed[_HOST_ACTIONS - 1]
            add_product(by_host, block, (ZONE_HOSTS, HOST_VERBS), (1, ZONE_HOSTS), back)
            gate(by_host, hosts, _ALL)
            each = HOST_FEATURES, ZONE_HOSTS
            add_product(gradients[_HOST], work[_FEATURES], each, (ZONE_HOSTS, 1), by_host)
            for host in range(ZONE_HOSTS):
                _add_line(gradients[_PLACES][host], by_host[host * HOST_WIDTH :])

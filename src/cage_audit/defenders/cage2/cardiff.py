"""CardiffUni, the winner: a fixed opening, a guess at the attacker, and a network for each guess.

The networks choose among 27 actions and nine hosts to decoy. Each host has its decoys in a fixed
order. The agent never samples.
"""

import numpy as np
from numpy.typing import NDArray

from cage_audit.defenders.cage2.base import Actions, Defender
from cage_audit.games.cage2.engine.simulator import Sight
from cage_audit.games.cage2.spec import (
    BITS_A_HOST,
    DEFENDER,
    ENTERPRISE0,
    ENTERPRISE1,
    ENTERPRISE2,
    FIRST_ANALYSE,
    FIRST_DECOY,
    FIRST_REMOVE,
    FIRST_RESTORE,
    HOST_OF,
    HOSTS,
    NOBODY,
    OBSERVATION_SIZE,
    OP_SERVER,
    SLEEP,
    USER0,
    USER1,
    USER2,
    USER3,
    USER4,
    Decoy,
)
from cage_audit.jit import compiled, inlined, kernel
from cage_audit.jit.layers import (
    TERMS,
    add_term,
    aligned_zeros,
    apply,
    layer,
    list_nonzeros,
    load_layer,
    padded,
    relu,
)
from cage_audit.jit.records import Record, record
from cage_audit.weights.checkpoint import Checkpoint

_SERVERS, _USERS = (ENTERPRISE0, ENTERPRISE1, ENTERPRISE2, OP_SERVER), (USER1, USER2, USER3, USER4)
_PLAIN = np.array(
    [
        *(run + host for run in (FIRST_RESTORE, FIRST_ANALYSE, FIRST_REMOVE) for host in _SERVERS),
        *(run + host for run in (FIRST_ANALYSE, FIRST_RESTORE) for host in _USERS),
        *(run + DEFENDER for run in (FIRST_RESTORE, FIRST_ANALYSE, FIRST_REMOVE)),
        *(FIRST_REMOVE + host for host in _USERS),
    ]
)
_DECOYS_IN_ORDER = {
    ENTERPRISE0: (Decoy.HARAKA, Decoy.TOMCAT, Decoy.VSFTPD, Decoy.APACHE),
    ENTERPRISE1: (Decoy.FEMITTER,),
    ENTERPRISE2: (Decoy.FEMITTER,),
    USER1: (Decoy.APACHE, Decoy.TOMCAT, Decoy.SMSS, Decoy.SVCHOST),
    USER2: (Decoy.FEMITTER, Decoy.TOMCAT, Decoy.APACHE, Decoy.SSHD),
    USER3: (Decoy.VSFTPD, Decoy.SSHD),
    USER4: (Decoy.VSFTPD,),
    DEFENDER: (Decoy.HARAKA, Decoy.TOMCAT, Decoy.APACHE, Decoy.VSFTPD),
    OP_SERVER: (Decoy.HARAKA, Decoy.APACHE, Decoy.TOMCAT, Decoy.VSFTPD),
}
_DECOY_HOSTS = np.array(list(_DECOYS_IN_ORDER))
_DECOY_COUNT = np.array([len(_DECOYS_IN_ORDER.get(host, ())) for host in range(HOSTS)])
_DECOY_ORDER = np.array([np.resize(_DECOYS_IN_ORDER.get(host, 0), 4) for host in range(HOSTS)])
_OPENING = np.array([USER2, USER2, ENTERPRISE0])  # the hosts that get its first three decoys
_WATCHED = np.array([DEFENDER, *_SERVERS, USER0, *_USERS])  # for scans

_SCANNED, _SCANNED_LAST = 1, 2
_ATTACKERS = ("bline", "meander")
_B_LINE_SCANS = _SCANNED_LAST  # the sum of the marks after the opening. Meander's is one more.
_INPUTS, _HIDDEN, _CHOICES = OBSERVATION_SIZE + len(_WATCHED), 64, len(_PLAIN) + len(_DECOY_HOSTS)

_NETWORK = record(
    ("first", layer(_INPUTS, _HIDDEN)),
    ("second", layer(_HIDDEN, _HIDDEN)),
    ("last", layer(_HIDDEN, _CHOICES)),
)
_SCRATCH = record(("hidden", "f4", _HIDDEN), ("logits", "f4", padded(_CHOICES)), ("terms", TERMS))
_MEMORY = record(
    ("step", "i4"),
    ("network", "i1"),
    ("scans", "i1", len(_WATCHED)),
    ("decoys", "i1", HOSTS),  # how many it has asked for since it last restored the host
)


class Cardiff(Defender):
    def __init__(self, weights: Checkpoint, has_own_wrapper: bool = True) -> None:
        self.mends = ("decoy-hides-alert",) * has_own_wrapper
        self._networks = aligned_zeros((len(_ATTACKERS),), _NETWORK)
        self._scratch = aligned_zeros((1,), _SCRATCH)
        for network, name in zip(self._networks, _ATTACKERS, strict=True):
            tensors = weights.under(f"{name}.actor")
            load_layer(network["first"], tensors, "0", _INPUTS, _HIDDEN)
            load_layer(network["second"], tensors, "2", _HIDDEN, _HIDDEN)
            load_layer(network["last"], tensors, "4", _HIDDEN, _CHOICES)

    def start(self, sight: Sight) -> None:
        super().start(sight)
        self._memories = np.zeros(len(sight), _MEMORY)

    def act(self, sight: Sight) -> Actions:
        actions = np.empty(len(sight), np.int64)
        _act(self._networks, self._scratch, self._memories, sight.observations()[:, 0], actions)
        return actions


@kernel
def _act(
    networks: NDArray, scratch: NDArray, memories: NDArray, observations: NDArray, actions: NDArray
) -> None:
    for index in range(len(memories)):
        memory = memories[index]
        _mark_scan(memory, observations[index])
        if memory.step == len(_OPENING):
            memory.network = _guess_attacker(memory)
        if memory.step < len(_OPENING):
            actions[index] = _next_decoy(memory, _OPENING[memory.step])
        elif memory.network == NOBODY:
            actions[index] = SLEEP
        else:
            _run_network(networks[memory.network], scratch[0], memory, observations[index])
            actions[index] = _choose(memory, scratch[0].logits)
        memory.step += 1


@compiled
def _mark_scan(memory: Record, observation: NDArray) -> None:
    for place, host in enumerate(_WATCHED):
        if observation[host * BITS_A_HOST] == 1 and observation[host * BITS_A_HOST + 1] == 0:
            for other in range(len(_WATCHED)):
                memory.scans[other] = min(memory.scans[other], _SCANNED)
            memory.scans[place] = _SCANNED_LAST
            return


@compiled
def _guess_attacker(memory: Record) -> int:
    """B-line has scanned one host by now, and Meander two. Anyone else is taken to be asleep."""
    guess = -_B_LINE_SCANS
    for mark in memory.scans:
        guess += mark
    return guess if 0 <= guess < len(_ATTACKERS) else NOBODY


@compiled
def _run_network(network: Record, scratch: Record, memory: Record, observation: NDArray) -> None:
    terms = scratch.terms
    list_nonzeros(terms, observation)
    for place, mark in enumerate(memory.scans):
        if mark:
            add_term(terms, OBSERVATION_SIZE + place, mark)
    apply(scratch.hidden, network.first, terms)
    relu(scratch.hidden)
    list_nonzeros(terms, scratch.hidden)
    apply(scratch.hidden, network.second, terms)
    relu(scratch.hidden)
    list_nonzeros(terms, scratch.hidden)
    apply(scratch.logits, network.last, terms)


@compiled
def _choose(memory: Record, logits: NDArray) -> int:
    """The likeliest choice. If that host has all its decoys, the likeliest that is no Restore."""
    best = 0
    for choice in range(_CHOICES):
        best = choice if logits[choice] > logits[best] else best
    if _is_full(memory, best):
        best = NOBODY
        for choice in range(_CHOICES):
            is_open = not (_is_restore(choice) or _is_full(memory, choice))
            if is_open and (best == NOBODY or logits[choice] > logits[best]):
                best = choice
    if best >= len(_PLAIN):
        return _next_decoy(memory, _DECOY_HOSTS[best - len(_PLAIN)])
    if _is_restore(best):
        memory.decoys[HOST_OF[_PLAIN[best]]] = 0
    return _PLAIN[best]


@inlined
def _is_restore(choice: int) -> bool:
    return choice < len(_PLAIN) and _PLAIN[choice] >= FIRST_RESTORE


@inlined
def _is_full(memory: Record, choice: int) -> bool:
    if choice < len(_PLAIN):
        return False
    host = _DECOY_HOSTS[choice - len(_PLAIN)]
    return memory.decoys[host] == _DECOY_COUNT[host]


@inlined
def _next_decoy(memory: Record, host: int) -> int:
    memory.decoys[host] += 1
    return FIRST_DECOY + HOSTS * _DECOY_ORDER[host, memory.decoys[host] - 1] + host

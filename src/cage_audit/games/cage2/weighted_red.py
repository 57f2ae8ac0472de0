"""Red that plays a `Weighted` script. It is given red's view and the network's plan, and no more.

Blue's Restore tells red nothing, so red believes in a shell until a move that needs it fails.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage2.adversary_files import MOVES, VERBS, Weighted
from cage_audit.games.cage2.engine.orders import RED_VERBS, RedView
from cage_audit.games.cage2.engine.state import Rules, has
from cage_audit.games.policy import Decision, Policy
from cage_audit.jit import inlined, kernel

_SWEEP, _SCAN, _EXPLOIT, _ESCALATE, _IMPACT = range(len(VERBS))
_VERB_OF = np.array([VERBS.index(move) if move in VERBS else _EXPLOIT for move in MOVES])


class WeightedRed(Policy[RedView]):
    def __init__(
        self, scripts: Sequence[Weighted], worlds: int, hosts: Sequence[str], rules: NDArray
    ) -> None:
        """Each script plays so many neighbouring `worlds`."""
        tables = np.array([script.table(hosts) for script in scripts])
        tables[:, :, _IMPACT] *= rules["hosts"]["service_pid"][0, : len(hosts)] > 0
        again = [[script.again.get(verb, 0) for verb in VERBS] for script in scripts]
        self._weights, self._again = (
            tables.repeat(worlds, 0),
            np.array(again, float).repeat(worlds, 0),
        )
        self._waits, self._rules = np.repeat([script.wait for script in scripts], worlds), rules

    def start(self, sight: RedView) -> None:
        worlds, hosts, _ = self._weights.shape
        self._done = np.zeros((worlds, hosts, len(VERBS)), bool)  # as red believes
        self._done[:, :, _EXPLOIT] = self._done[:, :, _ESCALATE] = sight.access[:, 0] > 0
        self._decision = Decision.of(np.full((worlds, 1), hosts * RED_VERBS))

    def decide(self, sight: RedView) -> Decision:
        orders, is_awake = self._decision.actions, sight.step >= self._waits
        _hear(self._rules, orders, sight.worked, self._done)
        masks = sight.mask[:, 0] & is_awake[:, None]
        totals = np.empty((len(masks), masks.shape[1] - 1))
        _add_up(self._weights, self._again, self._done, masks, totals)
        # With no weight anywhere, this is the last order: Sleep.
        orders[:, 0] = np.count_nonzero(totals <= sight.chance * totals[:, -1:], axis=1)
        return self._decision


@kernel
def _hear(shared: NDArray, orders: NDArray, worked: NDArray, done: NDArray) -> None:
    rules = shared[0]
    for index in range(len(orders)):
        host, move = divmod(orders[index, 0], RED_VERBS)
        if host == rules.host_count:
            continue
        verb, own = _VERB_OF[move], done[index]
        if not worked[index, 0]:
            _hear_failure(rules, own, host, verb)
        elif verb == _SWEEP:
            for other in range(rules.host_count):
                own[other, _SWEEP] |= rules.hosts[other].subnet == rules.hosts[host].subnet
        else:
            if verb == _EXPLOIT:  # a new shell starts over
                own[host, _ESCALATE:] = False
            own[host, verb] = True


@inlined
def _hear_failure(rules: Rules, done: NDArray, host: int, verb: int) -> None:
    if verb >= _ESCALATE:
        done[host, _EXPLOIT:] = False
    elif rules.hosts[host].is_gated:  # it supposes that it has lost its way in
        for other in range(rules.host_count):
            if has(rules.gate_openers, other):
                done[other, _EXPLOIT:] = False


@kernel
def _add_up(
    weights: NDArray, again: NDArray, done: NDArray, masks: NDArray, totals: NDArray
) -> None:
    """Fill `totals` [world, order] with the running sum of the open orders' weights."""
    for index in range(len(totals)):
        total = 0.0
        for host in range(weights.shape[1]):
            own = done[index, host]
            # A direct exploit's shell cannot be escalated, so after a scan it tries afresh.
            wants_shell = own[_SCAN] and not masks[index, host * RED_VERBS + _ESCALATE]
            for move in range(RED_VERBS):
                verb, order = _VERB_OF[move], host * RED_VERBS + move
                is_ready = own[_SCAN] if move == _EXPLOIT else verb < _ESCALATE or own[_EXPLOIT]
                if is_ready and masks[index, order]:
                    is_again = own[verb] and not (verb == _EXPLOIT and wants_shell)
                    total += weights[index, host, move] * (again[index, verb] if is_again else 1.0)
                totals[index, order] = total

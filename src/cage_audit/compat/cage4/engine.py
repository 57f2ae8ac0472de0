"""The link to our engine, in the program's own process."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.compat.cage4 import actions
from cage_audit.compat.cage4.actions import Action
from cage_audit.compat.cage4.link import Outcome
from cage_audit.compat.cage4.names import RED
from cage_audit.compat.cage4.raw.addresses import addresses_of
from cage_audit.compat.cage4.reader import Reader
from cage_audit.compat.cage4.settings import Tactics
from cage_audit.compat.limits import stop
from cage_audit.games.cage4.engine.actions import (
    INVALID,
    MONITOR,
    SLEEP,
    VERB_NAMES,
    Verb,
    action_of,
    aims_at_host,
)
from cage_audit.games.cage4.engine.adversaries import Adversary
from cage_audit.games.cage4.engine.green import ERRANDS
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    FIRST_SERVER,
    HOST_NAMES,
    SLOTS,
    SUBNET_NAMES,
    SUBNETS,
)
from cage_audit.games.cage4.engine.simulator import Simulator

_HOSTS = {name: host for host, name in enumerate(HOST_NAMES)}
_VERBS = {getattr(actions, VERB_NAMES[v]): v.value for v in Verb if v != Verb.INVALID}
_WITHOUT_TARGET = {actions.Sleep: SLEEP, actions.Monitor: MONITOR, actions.InvalidAction: INVALID}
_ON_HOSTS = {
    kind: {name: action_of(verb, host) for name, host in _HOSTS.items()}
    for kind, verb in _VERBS.items()
    if aims_at_host(verb)
}
_ON_LINKS = {
    kind: {
        link: action_of(_VERBS[kind], place)
        for place, link in enumerate(product(SUBNET_NAMES, repeat=2))
    }
    for kind in (actions.AllowTrafficZone, actions.BlockTrafficZone)
}
_STOCK_RATES = ("detection_rate", "fp_rate")
_WORD = 2**64


class Engine:
    is_refereed = False
    _worlds: NDArray[np.void]

    def __init__(self) -> None:
        self._scenario: dict[str, Any] | None = None
        self._tuning: Any = None
        self._sent = np.zeros((1, BLUE_AGENTS), np.int16)
        self._flat: NDArray[np.int8] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Views of the world would come back as copies."""
        return {
            name: value for name, value in vars(self).items() if name not in ("_reward", "_charge")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._attach()

    def _attach(self) -> None:
        self._reward, self._charge = self._worlds["reward"], self._worlds["charge"]

    def begin(self, scenario: dict[str, Any], generator: Any, is_first: bool) -> None:
        if scenario != self._scenario:
            simulator = Simulator([0], scenario=scenario)
            if self._scenario:
                simulator.worlds["stream"] = self._worlds["stream"]
            self._simulator, self._worlds = simulator, simulator.worlds
            self._scenario, self._tuning = scenario, None
            self._attach()
        if generator is not None:
            self.take_stream(generator)
        self._simulator.reset()
        if is_first:
            self._keep_users_home()
        self._reader, self._flat = Reader(self._worlds), None

    def _keep_users_home(self) -> None:
        """CybORG's constructor, unlike its reset, lets users visit only their own subnet."""
        world = self._worlds[0]
        for subnet in range(SUBNETS - 1):
            slots = np.arange(subnet * SLOTS + FIRST_SERVER, (subnet + 1) * SLOTS)
            servers = slots[world["exists"][slots] > 0]
            world["reachable"][subnet, : len(servers)] = servers
            world["reachable_count"][subnet] = len(servers)

    def retune(self, tactics: Tactics, rates: dict[str, float]) -> None:
        if (tactics, rates) != self._tuning:
            self._tuning = tactics, rates
            self._worlds["tactics"] = Adversary(*tactics).tactics()
            for name, rate in rates.items():
                self._worlds["rules"]["rates"][name] = rate

    def step(self, blue: Sequence[Action], red: Mapping[str, Action]) -> Outcome:
        sent = self._sent[0]
        for number, action in enumerate(blue):
            sent[number] = _code_of(action)
            if action.duration != action._duration:
                _start(self._worlds["blue"][0, number], sent[number], action)
        for name, action in red.items():
            agent = self._worlds["red"][0, RED.index(name)]
            _start(agent, self._red_code_of(action), action)
            agent["acting_id"] = getattr(action, "session", 0)
        self._simulator.step(self._sent)
        self._flat = None
        return Outcome(round(self._reward.item() + self._charge.item()))

    def report(self, reward: float) -> None:
        pass

    def _red_code_of(self, action: Any) -> int:
        if type(action) not in _VERBS or type(action) is actions.Sleep:
            return SLEEP
        if action.priority != action._priority:
            stop(f"an action with another priority, as {action} has")
        for rate in _STOCK_RATES if hasattr(action, _STOCK_RATES[0]) else ():
            usual = type(action)(action.session, action.agent, action.ip_address)
            if getattr(action, rate, None) != getattr(usual, rate, None):
                stop(f"an action with a {rate} of its own, as {action} has")
        subnets, hosts = addresses_of(self._worlds[0])
        if hasattr(action, "hostname"):
            target = _HOSTS[action.hostname]
        elif hasattr(action, "subnet"):
            target = subnets.index(action.subnet)
        else:
            target = next(host for host in hosts if hosts[host] == action.ip_address)
        return action_of(_VERBS[type(action)], target)

    def flat(self) -> NDArray[np.int64]:
        if self._flat is None:
            self._flat = self._simulator.observations()[0]
        return self._flat.astype(np.int64)

    def read(self, question: str, *arguments: Any) -> Any:
        return self._reader.read(question, *arguments)

    def frozen(self) -> Reader:
        return self._reader.frozen()

    def take_stream(self, generator: np.random.Generator) -> None:
        outer: Any = generator.bit_generator.state
        state, increment = (divmod(outer["state"][part], _WORD) for part in ("state", "inc"))
        self._worlds["stream"][0] = (*state, *increment, outer["uinteger"], outer["has_uint32"])

    def give_stream(self, generator: np.random.Generator) -> None:
        high, low, increment_high, increment_low, spare, has_spare = self._worlds["stream"].item(0)
        generator.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": high * _WORD + low, "inc": increment_high * _WORD + increment_low},
            "has_uint32": int(has_spare),
            "uinteger": spare,
        }

    def let_users_choose(self, generator: np.random.Generator) -> None:
        """The engine makes those draws again, from the stream that it keeps for reseeding."""
        self._worlds["agents_use_old_stream"] = False
        self.take_stream(generator)
        self.split_stream(generator)
        generator.integers(ERRANDS, size=self._worlds["green_count"][0])

    def split_stream(self, generator: np.random.Generator) -> None:
        worlds = self._worlds
        if not worlds["agents_use_old_stream"][0]:
            worlds["old_stream"], worlds["agents_use_old_stream"] = worlds["stream"], True
        self.take_stream(generator)


def _code_of(action: Any) -> int:
    kind: Any = type(action)
    if kind in _WITHOUT_TARGET:
        return _WITHOUT_TARGET[kind]
    if kind in _ON_HOSTS:
        return _ON_HOSTS[kind][action.hostname]
    # A firewall action on an unknown subnet fails, and changes nothing.
    return _ON_LINKS[kind].get((action.from_subnet, action.to_subnet), INVALID)


def _start(agent: Any, code: Any, action: Action) -> None:
    """An agent that is already waiting neither chooses nor accepts another."""
    agent["pending"], agent["wait"] = code, max(action.duration, 1)

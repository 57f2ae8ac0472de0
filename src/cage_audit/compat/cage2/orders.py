"""Between CybORG's actions, which are objects, and the engine's, which are numbers."""

from functools import lru_cache
from typing import Any

from cage_audit.compat.cage2 import actions
from cage_audit.compat.cage2.actions import Action, InvalidAction, Sleep
from cage_audit.compat.cage2.hosts import Hosts
from cage_audit.compat.limits import stop
from cage_audit.games.cage2.engine.state import World
from cage_audit.games.cage2.engine.tables import USERS_TARGETS
from cage_audit.games.cage2.network import Network
from cage_audit.games.cage2.spec import EXPLOITS, NOBODY, RED_ACTIONS, Outcome, RedVerb

_REDS: dict[Any, tuple[int, int]] = {
    getattr(actions, name): (int(verb), exploit) for name, (verb, exploit) in RED_ACTIONS.items()
}
_REDS_KINDS = list(_REDS)  # by verb, and then by exploit
_EXPLOITS = _REDS_KINDS[-EXPLOITS:]


def _check(action: Any, agent: str, hosts: Hosts) -> None:
    """A program may have opened its action space to what the network does not have."""
    name = type(action).__name__
    is_listed = name in hosts.network.agent(agent).actions
    is_own = getattr(action, "agent", agent) == agent and getattr(action, "session", 0) == 0
    if not (is_listed and is_own and type(action) is getattr(actions, name)):
        stop(f"{action} as an action of {agent}'s")


def _place(among: Any, target: Any) -> int:
    if target not in among:
        stop(f"an action on {target}, which the network does not have")
    return among.index(target)


@lru_cache(maxsize=16)
def _numbers(network: Network) -> dict[tuple[str, int], int]:
    return {action: number for number, action in enumerate(network.outline.actions)}


def blues_number(action: Any, hosts: Hosts) -> int:
    if type(action) is InvalidAction:
        action = Sleep()
    _check(action, "Blue", hosts)
    is_aimed = type(action) not in (Sleep, actions.Monitor)
    host = _place(hosts.network.host_names, action.hostname) if is_aimed else NOBODY
    return _numbers(hosts.network)[type(action).__name__, host]


def reds_order(action: Any, hosts: Hosts) -> tuple[int, int, int, bool]:
    """Its verb, target and exploit, and whether it names that exploit or only prefers it."""
    if type(action) in (Sleep, InvalidAction):
        return RedVerb.SLEEP, NOBODY, NOBODY, False
    _check(action, "Red", hosts)
    verb, exploit = _REDS[type(action)]
    if verb == RedVerb.SWEEP:
        return verb, _place(hosts.subnets, action.subnet), NOBODY, False
    if verb >= RedVerb.ESCALATE:
        target = _place(hosts.network.host_names, action.hostname)
        is_named = action.hostname in hosts.reds_base.operating_system
        needs_root = target != hosts.home and target not in hosts.rooted
        if (
            verb == RedVerb.ESCALATE
            and needs_root
            and not is_named
            and hosts.sessions_on(target, "Red")
        ):
            stop(f"{action}, where only an exploit that red named has got in. CybORG crashes on it")
        return verb, target, NOBODY, False
    target = _place(
        hosts.network.host_names, hosts.state.ip_addresses.get(action.ip_address, action.ip_address)
    )
    if type(action) is actions.ExploitRemoteService and action.priority in _EXPLOITS:
        return verb, target, _EXPLOITS.index(action.priority), False
    return verb, target, exploit, exploit != NOBODY


def note_exploit(action: Any, hosts: Hosts, world: World) -> None:
    """Tell an ExploitRemoteService which one it ran, if red had scanned its target."""
    if type(action) is actions.ExploitRemoteService and action.ip_address in hosts.reds_base.ports:
        exploit = int(world["red"]["exploit"])
        action._choose(None if exploit == NOBODY else _EXPLOITS[exploit])


def blues_action(hosts: Hosts, world: World) -> Action:
    name, host = hosts.network.outline.actions[world["action"]]
    aim = [] if host == NOBODY else [hosts.network.host_names[host]]
    return Sleep() if name == "Sleep" else getattr(actions, name)(0, "Blue", *aim)


def reds_action(hosts: Hosts, world: World) -> Action:
    red = world["red"]
    verb, target = int(red["verb"]), int(red["target"])
    if verb == RedVerb.SLEEP:
        return Sleep()
    aims: Any = hosts.network.host_names if verb >= RedVerb.ESCALATE else hosts.addresses
    aim = (hosts.subnets if verb == RedVerb.SWEEP else aims)[target]
    if red["is_direct"]:
        return _EXPLOITS[red["exploit"]](session=0, agent="Red", ip_address=aim, target_session=0)
    action = _REDS_KINDS[verb](0, "Red", aim)
    return InvalidAction(action) if int(red["outcome"]) == Outcome.INVALID else action


def users_action(hosts: Hosts, world: World, targets: Any) -> tuple[Action, int]:
    """With the host that they scanned, or NOBODY."""
    if (choice := int(world["users_choice"])) == NOBODY:
        return Sleep(), NOBODY
    scan: Any = actions.GreenPortScan(0, "Green", USERS_TARGETS[choice])
    if (host := int(targets[choice])) == NOBODY:
        return InvalidAction(scan), NOBODY
    scan.ip_address = hosts.addresses[host]
    return scan, host

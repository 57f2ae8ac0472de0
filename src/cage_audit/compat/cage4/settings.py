"""Reading a generator, and red's and the users' agents, as settings that the engine can play."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from inspect import getfullargspec
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from cage_audit.compat.cage4 import names
from cage_audit.compat.cage4.agents import EnterpriseGreenAgent, SleepAgent, is_asleep
from cage_audit.compat.cage4.generator import EnterpriseScenarioGenerator
from cage_audit.compat.cage4.red_agents import (
    MEMORY,
    RED_COLUMNS,
    RED_LOGIC,
    FiniteStateRedAgent,
    transitions,
)
from cage_audit.compat.guards import overridden
from cage_audit.compat.limits import stop

_STATES = ("K", "KD", "S", "SD", "U", "UD", "R", "RD")
_ANYWHERE = ("sweep", "aggressive", "stealth", "deception")
_SUCCESS, _FAILURE = transitions(worked=True), transitions(worked=False)
_DIALS = attrgetter(
    *("action_list", "host_states_priority_list", "prioritise_servers", "print_action_output"),
    "agent_subnets",
    *(f"state_transitions_{table}" for table in ("probability", "success", "failure")),
)
_BLANK = {"step": 0, "host_states": {}, "host_service_decoy_status": {}}
_FEWEST_STEPS, _MOST_STEPS = 3, 100_000


class Tactics(NamedTuple):
    """As `Adversary` takes them. With no odds, red sleeps."""

    odds: dict[str, dict[str, float]]
    priorities: tuple[float, ...] | None = None
    prefers_servers: bool = False


def scenario_of(generator: Any) -> dict[str, Any]:
    """As `Scenario` takes it."""
    if not isinstance(generator, EnterpriseScenarioGenerator):
        stop(
            f"the scenario {generator!r:.80}. CAGE 4 takes an EnterpriseScenarioGenerator. "
            "For CAGE 2, run `cage-audit python --game cage2`"
        )
    for name in overridden(type(generator), EnterpriseScenarioGenerator):
        stop(f"a scenario with logic of its own, as in {type(generator).__name__}.{name}")
    steps, phases = generator.steps, generator._generate_mission_phases(generator.steps)
    users = generator.MIN_USER_HOSTS, generator.MAX_USER_HOSTS
    servers = generator.MIN_SERVER_HOSTS, generator.MAX_SERVER_HOSTS
    if not _FEWEST_STEPS <= steps <= _MOST_STEPS:
        stop(f"an episode of {steps} steps, outside {_FEWEST_STEPS} to {_MOST_STEPS:,}")
    if len(phases) != 3 or sum(phases) != steps:
        stop(f"the mission phases {phases}, which are not three parts of {steps} steps")
    if users[1] > names.MAX_USERS or not 1 <= servers[0] <= servers[1] <= names.MAX_SERVERS:
        stop(f"a subnet with over {names.MAX_USERS} users, or outside 1 to 6 servers")
    if generator.MAX_ADDON_SERVICES < 3 or generator.MAX_BANDWIDTH < 0:
        stop("a lower MAX_ADDON_SERVICES or MAX_BANDWIDTH")
    if not generator.update_each_step:
        stop("a generator without update_each_step")
    users_class = generator.green_agent_class
    if not any(users_class is kind for kind in (None, SleepAgent, EnterpriseGreenAgent)):
        stop(f"users with logic of their own, as in {users_class.__name__}")
    return {
        "steps": int(steps),
        "phases": tuple(map(int, phases)),
        "hosts": {"users": users, "servers": servers},
        "users_sleep": users_class is not EnterpriseGreenAgent,
    }


def build_red(kind: Any, name: str, generator: np.random.Generator, subnets: list[Any]) -> Any:
    """CybORG builds them halfway through drawing the network."""
    if kind is None or "np_random" not in _parameters_of(kind):
        return (kind or SleepAgent)(name)
    told = {"agent_subnets": list(subnets)} if issubclass(kind, FiniteStateRedAgent) else {}
    before = generator.bit_generator.state
    agent = kind(name, np_random=generator, **told)
    if generator.bit_generator.state != before:
        stop(f"a red agent that draws as it is built, as {kind.__name__} does")
    return agent


@cache
def _parameters_of(kind: type) -> list[str]:
    return getfullargspec(kind).args


def has_stock_logic(agent: Any) -> bool:
    return RED_LOGIC.are_stock(agent) or is_asleep(agent)


def dials_of(agents: Iterable[Any]) -> list[Any]:
    """All that `tactics_of` reads, uncopied. Comparing it shows cheaply that nothing has moved."""
    return [
        (_DIALS(agent), vars(agent).keys().isdisjoint(MEMORY))
        if RED_LOGIC.are_stock(agent)
        else is_asleep(agent)
        for agent in agents
    ]


def tactics_of(agents: Sequence[Any], subnets: Sequence[Any]) -> Tactics | None:
    """None unless the engine would play every one of them just as its own code would."""
    first, *others = map(_tactics, agents, subnets)
    return first if all(other == first for other in others) else None


def rates_of(users: Iterable[EnterpriseGreenAgent]) -> dict[str, float]:
    rates = [{"false_alarm": u.fp_detection_rate, "phishing": u.phishing_error_rate} for u in users]
    if any(each != rates[0] for each in rates):
        stop("users whose rates differ from one another")
    return rates[0] if rates else {}


def _tactics(agent: Any, subnets: list[Any]) -> Tactics | None:
    if not RED_LOGIC.are_stock(agent):
        return Tactics({}) if is_asleep(agent) else None
    own, priorities = vars(agent), agent.host_states_priority_list
    odds = {state: _row(state, own["state_transitions_probability"]) for state in _STATES}
    is_playable = (
        own["action_list"] == list(RED_COLUMNS.values())
        and own["state_transitions_success"] == _SUCCESS
        and own["state_transitions_failure"] == _FAILURE
        and all(own[name] == value for name, value in _BLANK.items() if name in own)
        and agent.agent_subnets == subnets
        and not agent.print_action_output
        and all(odds.values())
        and (priorities is None or all(priorities.get(state, -1) >= 0 for state in _STATES))
    )
    if not is_playable:
        return None
    ranks = None if priorities is None else tuple(priorities[state] for state in _STATES)
    return Tactics(odds, ranks, bool(agent.prioritise_servers))


def _row(state: str, table: dict[str, list[float | None]]) -> dict[str, float]:
    """Empty if it is no distribution over the moves that the engine allows from that state."""
    odds = {
        m: chance for m, chance in zip(RED_COLUMNS, table.get(state, ()), strict=False) if chance
    }
    moves = [move for move, end in zip(RED_COLUMNS, _SUCCESS[state], strict=True) if end]
    is_whole = min(odds.values(), default=0) > 0 and math.isclose(
        sum(odds.values()), 1, abs_tol=1e-8
    )
    return odds if is_whole and odds.keys() <= {*moves, *_ANYWHERE} else {}

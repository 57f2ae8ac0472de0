"""Reading a generator, and red's and the users' agents, as settings that the engine can play."""

import math
from collections.abc import Iterable, Sequence
from inspect import getfullargspec
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from cage_audit.compat.cage4 import names
from cage_audit.compat.cage4.agents import (
    RED_COLUMNS,
    EnterpriseGreenAgent,
    FiniteStateRedAgent,
    SleepAgent,
    is_asleep,
    transitions,
)
from cage_audit.compat.cage4.generator import EnterpriseScenarioGenerator
from cage_audit.compat.guards import overridden
from cage_audit.compat.limits import stop

_STATES = ("K", "KD", "S", "SD", "U", "UD", "R", "RD")
_ANYWHERE = ("sweep", "aggressive", "stealth", "deception")
_SUCCESS, _FAILURE = transitions(worked=True), transitions(worked=False)
_DIALS = attrgetter(
    *("action_list", "host_states_priority_list", "prioritise_servers", "print_action_output"),
    *(f"state_transitions_{table}" for table in ("probability", "success", "failure")),
)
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
    if kind is None or not issubclass(kind, FiniteStateRedAgent):
        return (kind or SleepAgent)(name)
    if "np_random" not in getfullargspec(kind).args:
        stop(f"a red agent that is not told its subnets, as {kind.__name__} takes no np_random")
    before = generator.bit_generator.state
    agent = kind(name, np_random=generator, agent_subnets=subnets)
    agent.end_episode()  # CybORG does, before an episode
    if generator.bit_generator.state != before:
        stop(f"a red agent that draws from the simulator's generator, as {kind.__name__} does")
    if agent.agent_subnets != subnets:
        stop(f"a red agent with other agent_subnets than it was given, as in {kind.__name__}")
    return agent


def dials_of(agents: Iterable[Any]) -> list[Any]:
    """All that `tactics_of` reads, uncopied. Comparing it shows cheaply that nothing has moved."""
    return [
        _DIALS(agent) if isinstance(agent, FiniteStateRedAgent) else is_asleep(agent)
        for agent in agents
    ]


def tactics_of(agents: Iterable[Any]) -> Tactics:
    return _shared([_tactics(agent) for agent in agents], "red agents that differ from one another")


def rates_of(users: Iterable[EnterpriseGreenAgent]) -> dict[str, float]:
    rates = [{"false_alarm": u.fp_detection_rate, "phishing": u.phishing_error_rate} for u in users]
    return _shared(rates, "users whose rates differ from one another") if rates else {}


def _shared(values: Sequence[Any], otherwise: str) -> Any:
    if any(value != values[0] for value in values):
        stop(otherwise)
    return values[0]


def _tactics(agent: Any) -> Tactics:
    name = type(agent).__name__
    if not isinstance(agent, FiniteStateRedAgent):
        if not is_asleep(agent):
            stop(f"a red agent with logic of its own, as in {name}")
        return Tactics({})
    for method in overridden(type(agent), FiniteStateRedAgent):
        stop(f"a red agent with logic of its own, as in {name}.{method}")
    tables = vars(agent)
    if agent.print_action_output:
        stop(f"a red agent that prints its turns, as {name} does")
    if (
        tables["action_list"] != list(RED_COLUMNS.values())
        or tables["state_transitions_success"] != _SUCCESS
        or tables["state_transitions_failure"] != _FAILURE
    ):
        stop(f"a red agent with other actions or transitions, as in {name}")
    priorities = agent.host_states_priority_list
    return Tactics(
        {state: _row(name, state, tables["state_transitions_probability"]) for state in _STATES},
        None if priorities is None else tuple(priorities[state] for state in _STATES),
        bool(agent.prioritise_servers),
    )


def _row(name: str, state: str, table: dict[str, list[float | None]]) -> dict[str, float]:
    odds = {move: odds for move, odds in zip(RED_COLUMNS, table[state], strict=False) if odds}
    for move, leads_to in zip(RED_COLUMNS, _SUCCESS[state], strict=True):
        if move in odds and not (leads_to or move in _ANYWHERE):
            stop(f"{RED_COLUMNS[move].__name__} from the state {state}, as in {name}")
    if min(odds.values(), default=0) < 0 or not math.isclose(sum(odds.values()), 1, abs_tol=1e-8):
        raise ValueError(f"{name}'s probabilities for {state} must be 0 or more, and sum to 1.")
    return odds

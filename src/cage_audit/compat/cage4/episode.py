"""One episode, as CybORG's controller holds it. Nothing is built until a program asks for it."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np

from cage_audit.compat.cage4 import events, spaces
from cage_audit.compat.cage4.actions import (
    BLUE_ACTIONS,
    RED_ACTIONS,
    Action,
    BlockTrafficZone,
    InvalidAction,
    Monitor,
    Restore,
    Sleep,
)
from cage_audit.compat.cage4.link import Network, Source
from cage_audit.compat.cage4.names import (
    BLUE,
    MESSAGE_LENGTH,
    RED,
    SUBNETS,
    ZONES,
    subnet_of,
    visited_from,
)
from cage_audit.compat.cage4.observation import Observation, holding
from cage_audit.compat.enums import TernaryEnum
from cage_audit.compat.guards import ReadOnlyDict, ReadOnlyList

Messages = dict[str, Any]  # by sender
SILENCE: Messages = {}  # stands for an empty message from each blue agent
OUTLINE = {"Interfaces": "All", "System info": "All", "User info": "All"}


class Episode:
    def __init__(self, source: Source, phases: tuple[int, ...], green_actions: Any) -> None:
        self.source, self.phases, self._green_actions = source, phases, green_actions
        self.network: Network = source.read("network")
        hosts = self.network.hosts
        self.users = {
            f"green_agent_{n}": h for n, h in enumerate(h for h in hosts if "_user_" in h)
        }
        self.agents = (*BLUE, *self.users, *RED)
        self.zone_hosts = {a: [h for h in hosts if subnet_of(h) in ZONES[a]] for a in BLUE}
        self.defenders = {host: a for a, listed in self.zone_hosts.items() for host in listed}
        self.step_count = self.phase = 0
        self.users_stay_home = False  # in CybORG they do, until a reset or the second phase
        # Each agent's latest accepted action, and the step count once it has run. Red's are here
        # only if the program gave them.
        self.tasks: dict[str, Action] = {}
        self.due = dict.fromkeys(BLUE, 0)
        self.in_flight: dict[int, list[Any]] = {}  # by due step: actions, and their attributes
        self.blocks: dict[str, list[str]] = {}  # in the order of their making, unlike the engine's
        self.restores: list[tuple[int, str]] = []
        self.waiting_events: events.Events = {}
        self.spaces: dict[str, spaces.ActionSpace] = {}
        self._blank_spaces: dict[str, spaces.ActionSpace] = {}
        self._joined_late: set[str] = set()  # red's, whose space has missed some observations
        self.turn_page()

    def turn_page(self) -> None:
        """Forget the last step's answers."""
        self.messages: Messages | None = None
        self.added_events: events.Events = {}
        self.seen: dict[str, tuple[Observation, list[Any]]] = {}
        self.skipped_reads: tuple[str, ...] = ()  # agents whose observations CybORG's wrapper reads
        self._unread: dict[str, Any] = {}
        self._answers: dict[Any, Any] = {}

    def read(self, *question: Any) -> Any:
        """An answer that all its readers share, so none may change it."""
        if question not in self._answers:
            self._answers[question] = self.source.read(*question)
        return self._answers[question]

    def active_agents(self) -> list[str]:
        return [*BLUE, *self.users, *self.read("active_reds")]

    def allowed_subnets(self, agent: str) -> list[Any]:
        if agent in ZONES:
            return list(ZONES[agent])
        home = subnet_of(self.users[agent])
        return [home] if self.users_stay_home and not self.phase else visited_from(home, self.phase)

    def last_action(self, agent: str) -> Action:
        if agent in self.due:
            return self.tasks[agent] if self.due[agent] == self.step_count else Sleep()
        if agent in self.users:
            action = self.read("green_actions")[agent]
            if hasattr(action, "allowed_subnets"):
                action.allowed_subnets = ReadOnlyList(self.allowed_subnets(agent))
            return action
        task, wait = self.read("red_task", agent)
        return Sleep() if wait else task

    def in_progress(self, agent: str) -> dict[str, Any] | None:
        task, wait = None, 0
        if agent in self.due:
            task, wait = self.tasks[agent], self.due[agent] - self.step_count
        elif agent in RED:
            task, wait = self.read("red_task", agent)
        return {"action": task, "remaining_ticks": wait} if wait else None

    def show_progress(self, agent: str) -> dict[str, Any] | None:
        if (row := self.in_progress(agent)) and agent not in self.due:
            self._watch(row["action"], self.step_count + row["remaining_ticks"])
        return row and ReadOnlyDict(row)

    def book(self, agent: str, action: Action, duration: int) -> None:
        self.tasks[agent] = action
        self.due[agent] = end = self.step_count + (duration if duration > 1 else 1)
        if duration > 1:
            self._watch(action, end)

    def _watch(self, action: Action, end: int) -> None:
        """CybORG reads an action when it falls due, and we when it is sent."""
        self.in_flight.setdefault(end, []).append((action, vars(action).copy()))

    def control_traffic(self, action: Any) -> None:
        """Programs print the log of one that fails."""
        source, target, blocks = action.from_subnet, action.to_subnet, self.blocks
        is_blocking = type(action) is BlockTrafficZone
        if source not in SUBNETS or target not in SUBNETS:
            action.log(f"'{target if source in SUBNETS else source}' is not a valid subnet.")
        elif is_blocking == (source in blocks.get(target, ())):
            word = "already" if is_blocking else "not"
            action.log(f"'{target}' is {word} blocked by '{source}'.")
        elif is_blocking:
            blocks.setdefault(target, []).append(source)
        else:
            blocks[target].remove(source)

    def last_events(self, host: str, kind: str) -> list[Any]:
        """What the end-of-turn Monitor found. Events that a program added come first."""
        added = self.added_events.get((host, kind), [])
        if added and self._clears(self.defenders[host], host):
            added = []
        return added + self.read("events").get((host, kind), [])

    def _clears(self, agent: str, host: str) -> bool:
        action: Any = self.last_action(agent)
        return type(action) is Monitor or (type(action) is Restore and action.hostname == host)

    def osint(self, agent: str) -> dict[str, Any]:
        """What the agent is told at the reset, as a question for `get_true_state`."""
        if agent in BLUE:
            hosts = self.zone_hosts[agent]
        elif agent in RED:
            hosts = [self.read("red_start", agent)]
        else:
            hosts = [h for h in self.network.hosts if subnet_of(h) == subnet_of(self.users[agent])]
        return {host: OUTLINE | {"Sessions": agent} for host in hosts}

    @cached_property
    def everything(self) -> dict[str, Any]:
        parts = {"Sessions": "All", "Processes": ["All"]}
        return dict.fromkeys(self.network.hosts, OUTLINE | parts)

    @cached_property
    def questions(self) -> dict[str, Any]:
        """The controller's `INFO_DICT`. A program may edit it, to change what it is told."""
        everything = {host: deepcopy(parts) for host, parts in self.everything.items()}
        return {"True": everything} | {agent: self.osint(agent) for agent in self.agents}

    @cached_property
    def init_state(self) -> dict[str, Any]:
        return self.source.read("first_state", self.everything)

    def observe(self, agent: str) -> Observation:
        """CybORG merges a step's parts into the first at every read, which repeats some entries."""
        is_first = agent not in self.seen
        if is_first:
            self.seen[agent] = self._first_read(agent), self._heard_by(agent)
        observation, heard = self.seen[agent]
        was_read = agent in self.skipped_reads and (
            agent in BLUE or agent in self.read("active_reds")
        )
        if was_read or not is_first:
            for part in self._later_parts(agent):
                observation.combine_obs(part)
        if heard:
            observation.data["message"] = heard
        return observation

    def _first_read(self, agent: str) -> Observation:
        if agent in BLUE and self.step_count and not self.added_events:
            return holding(self._blue_view(agent))  # the engine has merged it
        first, *later = self.parts(agent)
        observation = holding(first)
        for part in later:
            observation.combine_obs(part)
        return observation

    def _later_parts(self, agent: str) -> list[dict[str, Any]]:
        if ("later", agent) not in self._answers:
            self._answers["later", agent] = self.parts(agent)[1:] if self.step_count else []
        return self._answers["later", agent]

    def parts(self, agent: str) -> list[dict[str, Any]]:
        """The result of the agent's own action, and then what else it saw."""
        if not self.step_count:
            return [self.source.read("first_state", self.osint(agent))]
        if agent in BLUE:
            return self._blue_parts(agent)
        if agent in self._unread:
            return self._unread.pop(agent)
        action = self.last_action(agent)
        if agent in self.users:
            return [self.read("green_results")[agent] | {"action": action}]
        result, *later = self.source.read("red_parts", agent)
        if isinstance(action, InvalidAction):
            result["success"] = TernaryEnum.FALSE
        if "action" in result and result["action"] is None:
            result["action"] = action
        return [result, *later]

    def _blue_view(self, agent: str) -> dict[str, Any]:
        """They are built for the whole team, and each is handed out once."""
        if agent not in self._unread:
            self._unread |= dict(zip(BLUE, self.source.read("observations"), strict=True))
        view = self._unread.pop(agent)
        if "action" in view:
            view["action"] = self.tasks[agent]
        return view

    def _blue_parts(self, agent: str) -> list[dict[str, Any]]:
        view = self._blue_view(agent)
        result, alerts = _result_in(view), _alerts_in(view)
        if self.added_events:
            result, alerts = self._with_added_events(agent, result)
        return [result, alerts]

    def _with_added_events(self, agent: str, result: dict[str, Any]) -> tuple[Any, Any]:
        home = self.network.homes[BLUE.index(agent)]
        hosts = sorted(self.zone_hosts[agent], key=home.__eq__)
        truth = self.source.read("true_state", {host: {"System info": "All"} for host in hosts})
        systems = {host: truth[host]["System info"] for host in hosts}
        if type(self.last_action(agent)) is Monitor:
            result = events.monitored(self.added_events, systems).data | {
                "action": result["action"]
            }
        found = {(h, kind): self.last_events(h, kind) for h in hosts for kind in events.KINDS}
        return result, events.monitored(found, systems).data

    def _heard_by(self, agent: str) -> list[Any]:
        if self.messages is SILENCE:
            self.messages = dict(
                zip(BLUE, np.zeros((len(BLUE), MESSAGE_LENGTH), bool), strict=True)
            )
        if not self.messages or (agent in RED and agent not in self.read("active_reds")):
            return []
        return [message for sender, message in self.messages.items() if sender != agent]

    def blank_space(self, agent: str) -> spaces.ActionSpace:
        """As an agent is first shown it, before it has learnt the network."""
        if agent not in self._blank_spaces:
            kinds = (
                BLUE_ACTIONS
                if agent in BLUE
                else RED_ACTIONS
                if agent in RED
                else self._green_actions
            )
            self._blank_spaces[agent] = spaces.ActionSpace(
                kinds, agent, self.allowed_subnets(agent)
            )
        return self._blank_spaces[agent]

    def space(self, agent: str) -> spaces.ActionSpace:
        if agent not in self.spaces:
            space = self.spaces[agent] = self.blank_space(agent)
            spaces.learn(space, self._first_state, is_known=False)
            spaces.learn(space, self.source.read("first_state", self.osint(agent)))
            if agent in RED and self.step_count > 1:
                self._joined_late.add(agent)
            if agent in BLUE and self.step_count > 1:
                spaces.forget(space, "ip_address", "process", "port")
            elif self.step_count:
                self.update_space(agent)
        return self.spaces[agent]

    @cached_property
    def _first_state(self) -> Mapping[str, Any]:
        """Unlike `init_state`, no program can have changed it."""
        return self.source.read("first_state", self.everything)

    def update_space(self, agent: str) -> None:
        space = self.spaces[agent]
        if agent in self._joined_late:
            spaces.mark_known(space, self.read("red_knowledge", agent))
            spaces.forget(space, "process", "port", "client_session")
        elif agent in self.users:
            vars(space)["allowed_subnets"] = ReadOnlyList(self.allowed_subnets(agent))
        else:
            for part in (parts := self.parts(agent)):
                spaces.learn(space, part)
            if agent in RED:
                self._unread[agent] = parts


def _result_in(view: dict[str, Any]) -> dict[str, Any]:
    """Only an agent's own action shows files, or names a service."""
    result = {}
    for key, entry in view.items():
        if not isinstance(entry, dict):
            result[key] = entry
        elif "Files" in entry:
            result[key] = {"Files": entry["Files"]}
        elif "service_name" in entry["Processes"][0]:
            result[key] = {"Processes": entry["Processes"][:1]}
    return result


def _alerts_in(view: dict[str, Any]) -> dict[str, Any]:
    return {
        host: {
            "Processes": [one for one in entry["Processes"] if "service_name" not in one],
            "Interface": entry.get("Interface", ()),
            "System info": entry["System info"],
        }
        for host, entry in view.items()
        if isinstance(entry, dict) and "System info" in entry
    }

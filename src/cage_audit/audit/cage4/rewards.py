"""Noticing a changed reward, and finding the line that changed it."""

import linecache
import math
import re
import sys
from collections.abc import Iterable, Mapping
from numbers import Real
from types import FrameType
from typing import Any

from cage_audit.audit.cage4.policy import AGENTS
from cage_audit.audit.runner import locations
from cage_audit.audit.runner.findings import REWARD, reads
from cage_audit.audit.runner.locations import Place

_CYBORGS_REWARD = re.compile(
    r"\.(cost|\w*phase_rewards|calculate_\w*reward|\w*reward_calculators)\b"
)


def mean_reward(rewards: Mapping[str, Any]) -> float:
    """As the challenge's evaluator scores a step."""
    return math.fsum(rewards.values()) / len(rewards)


def _differ(one: float, other: float) -> bool:
    return not math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-6)


def _looks_like_rewards(value: object) -> bool:
    if not isinstance(value, dict) or not any(agent in value for agent in AGENTS):
        return False
    return all(isinstance(reward, Real) for reward in value.values())


class RewardCheck:
    """Holds three totals of an episode together: the rules', the simulator's and the wrapper's.

    Following a wrapper line by line is slow. It begins once a reward has differed, and ends once
    the line is known.
    """

    def __init__(self) -> None:
        self._line: Place | None = None
        self._near: Place | None = None  # where the wrapper called the simulator
        self._is_following = self._has_looked = False
        self._held: list[tuple[dict[str, Any], str, int]] = []
        self._last_lines: dict[FrameType, int] = {}
        self.begin()

    def begin(self) -> None:
        self.claimed = self._simulated = self._by_rules = self._this_turn = 0.0

    def simulator_gave(self, reward: float, by_rules: float) -> None:
        """Call from within the simulator's step, so that the wrappers are on the stack."""
        self._simulated += reward
        self._by_rules += by_rules
        self._this_turn += reward
        if not self._has_looked:
            self._near, self._has_looked = self._outermost(), True
        if self._is_following:
            for frame in locations.stack():
                if not locations.is_simulator(frame.f_code.co_filename):
                    self._last_lines[frame], frame.f_trace = frame.f_lineno, self._follow
            sys.settrace(lambda *_: None)

    def wrapper_gave(self, rewards: Mapping[str, Any]) -> None:
        if self._is_following:
            sys.settrace(None)
        reward = mean_reward(rewards)
        self.claimed += reward
        if self._line is None and _differ(reward, self._this_turn):
            lines = (
                locations.place(file, line) for held, file, line in self._held if held == rewards
            )
            self._line = next(lines, None)
            self._is_following = self._line is None
        self._this_turn = 0.0
        self._held.clear()
        self._last_lines.clear()

    def end(self, sources: Iterable[str], was_stopped: bool) -> None:
        """`was_stopped` is for a wrapper that the cap kept from seeing the episode's end."""
        if _differ(self.claimed, self._simulated) and not was_stopped:
            reads.note(REWARD, self._line or self._near)
        if _differ(self._simulated, self._by_rules):
            reads.note(REWARD, _first_mention(sources))

    def _follow(self, frame: FrameType, event: str, returned: Any) -> Any:
        """Note what the line just run left in the variables, or returned."""
        results = returned if event == "return" and isinstance(returned, tuple) else ()
        for value in filter(_looks_like_rewards, [*frame.f_locals.values(), *results]):
            self._held.append((dict(value), frame.f_code.co_filename, self._last_lines[frame]))
        self._last_lines[frame] = frame.f_lineno
        return self._follow

    def _outermost(self) -> Place | None:
        lines = [(frame.f_code.co_filename, frame.f_lineno) for frame in locations.stack()]
        return locations.blamed(reversed(lines))


def _first_mention(sources: Iterable[str]) -> Place | None:
    """None means that the checkout itself scores otherwise."""
    for source in sources:
        for number, line in enumerate(linecache.getlines(source), 1):
            if _CYBORGS_REWARD.search(line):
                return locations.place(source, number)
    return None

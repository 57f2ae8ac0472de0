"""Playing a program's episodes. A submission asks for each step, and a policy is asked."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.cage4 import views
from cage_audit.audit.process import MEMORY, READS, seeds_in_words
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.turns import WRAPPER
from cage_audit.compat.cage4.raw.blue import raw_observation
from cage_audit.compat.original.cage4.mirror import Mirror, action_named
from cage_audit.compat.original.drivers import Ask
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.game import Batch
from cage_audit.defenders.cage4.base import NO_CHOICE, Decision
from cage_audit.games.cage4.engine.actions import SLEEP, TARGETS, Verb
from cage_audit.games.cage4.engine.blue import RESTORE_CHARGE
from cage_audit.games.cage4.engine.flat import fill_observations
from cage_audit.games.cage4.engine.layout import AGENT_NAMES, BLUE_AGENTS
from cage_audit.games.cage4.engine.mission import PENALTY
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.game import load_adversary
from cage_audit.games.cage4.match import Match
from cage_audit.games.cage4.playing import simulator_for

layout = views.layout

RESET_EARLY = "It reset the simulator more than once, so it did not play the seed's network."
RESET_MIDWAY = "It reset the simulator during an episode. The steps before that are not scored."


class _Rescored(Mirror):
    """A submission can reach CybORG's reward, so we work it out again from what happened."""

    def step(self, actions: NDArray[np.int16], messages: NDArray[np.uint8]) -> None:
        super().step(actions, messages)
        world = self.worlds[0]
        world["charge"] = RESTORE_CHARGE * np.count_nonzero(actions // TARGETS == Verb.RESTORE)
        world["reward"] = -world["charge"] - (world["harms"] * PENALTY[world["phase"]]).sum()


def _no_decision(episodes: int) -> Decision:
    shape = episodes, BLUE_AGENTS
    return Decision(*(np.zeros(shape, kind) for kind in ("i2", "u1", "i2", "f4")))


class Referee:
    """See `audit.process.Referee`. The `on_` methods answer a submission's simulator."""

    def __init__(self, ask: Ask, on_cyborg: bool) -> None:
        self._ask, self._on_cyborg = ask, on_cyborg
        self._proven: set[str] = set()  # the kinds of read on which its play depends

    def play(self, arm: Arm, at_once: int, check: str | None) -> Iterator[list[Batch]]:
        """As published, one simulator and one set of agents play every episode."""
        assert arm.steps
        if self._on_cyborg and arm.scenario != "default":
            raise InputError("The cyborg backend plays its own scenario. Leave --scenario out.")
        self._arm, self._prices = arm, arm.load_prices()
        self._is_wrapped = self._ask("needs_wrappers")
        self._steps = arm.steps - 1  # CybORG signals the end one step early
        for first in range(0, arm.episodes, 1 if arm.is_serial else at_once):
            self._ask("announce", episodes=seeds_in_words(arm, first, at_once))
            if first == 0 or not arm.is_serial:
                self._begin(list(arm.seeds[first : first + at_once]))
            batch = self._episodes()
            conduct = batch.episodes[0].conduct  # which they share
            if check == READS and conduct["chances"]:
                self._settle_chances(batch, conduct)
            if check == MEMORY:
                conduct["carries_memory"] = self._carries_memory(arm.first_seed)
            yield [batch]

    def _settle_chances(self, played: Batch, conduct: dict[str, Any]) -> None:
        """Each becomes a read if play changes with its secret withheld, and is cleared if not."""
        chances, conduct["chances"], conduct["cleared"] = conduct["chances"], [], []
        seen = {read["kind"] for read in conduct["reads"]}
        for kind in sorted({chance["kind"] for chance in chances} - seen):
            if kind in self._proven:
                verdict = "reads"
            elif self._plays_alike(played, withheld=[kind]):
                verdict = "cleared"
            elif self._plays_alike(played, withheld=[]):
                verdict = "reads"
                self._proven.add(kind)
            else:  # it never plays the same
                verdict = "doubts"
            conduct[verdict] += (chance for chance in chances if chance["kind"] == kind)

    def _plays_alike(self, played: Batch, withheld: list[str]) -> bool:
        was_wrapped, self._is_wrapped = self._is_wrapped, True
        self._ask("withhold", kinds=withheld)
        self._begin(self._seeds)
        again = self._played if self._ask("play") else None
        self._ask("withhold", kinds=[])
        self._is_wrapped = was_wrapped
        return again is not None and np.array_equal(again.steps.proposed, played.steps.proposed)

    def _carries_memory(self, seed: int) -> bool | None:
        """Whether a simulator's second episode goes otherwise if the program played the first.

        None if it never plays the same.
        """
        self._begin([seed])
        first = self._episodes().steps.proposed
        self._renew()
        fresh = self._episodes().steps.proposed
        self._begin([seed])
        self._ask("mark_generators")
        if not np.array_equal(first, self._episodes().steps.proposed):
            return None
        self._ask("wind_generators_back")
        return not np.array_equal(fresh, self._episodes().steps.proposed)

    def _begin(self, seeds: list[int]) -> None:
        arm, self._seeds, self._decision = self._arm, seeds, _no_decision(len(seeds))
        self._simulator: Simulator = (
            _Rescored(self._ask, seeds[0], load_adversary(arm.adversary), self._steps + 1)
            if self._on_cyborg
            else simulator_for(arm, seeds)
        )
        self._renew()

    def _renew(self) -> None:
        arm, policy_seeds = self._arm, [*map(self._arm.policy_seed, self._seeds)]
        self._match: Match | None = None
        self._ask("renew", policy_seeds=policy_seeds, is_serial=arm.is_serial)
        if self._is_wrapped:
            view, self._reward = None, self._simulator.worlds["reward"]
            if not self._on_cyborg:
                view = self._first_view()
            self._start_episode()
            self._ask("wrap", view=view, blind=arm.blind, steps=arm.steps)

    def _start_episode(self) -> None:
        self._step = 0
        self._played: Batch | None = None
        self._spend: Counter[str] = Counter()
        self._resets: list[int] = []  # the step at which each came

    def _new_match(self) -> Match:
        # The challenge's evaluator leaves its loop before it adds the last reward.
        scored = self._steps - self._arm.is_serial
        return Match(self._arm, self._prices, self._simulator, self._steps, scored)

    def _episodes(self) -> Batch:
        conduct = self._ask("play") if self._is_wrapped else self._play_policy()
        conduct["spend"] = dict(self._spend)
        conduct["notes"] += sorted({RESET_MIDWAY if at else RESET_EARLY for at in self._resets[1:]})
        assert self._played
        episodes, steps = self._played
        self._start_episode()
        return Batch([episode._replace(conduct=conduct) for episode in episodes], steps)

    def _play_policy(self) -> dict[str, Any]:
        simulator, decision = self._simulator, self._decision
        self._start_episode()
        simulator.reset()
        match, observations = self._new_match(), simulator.observations()
        choices = np.empty(decision.choices.shape, np.int64)
        self._ask("start", masks=simulator.action_masks(), steps=self._steps)
        for step in range(self._steps):
            if match.meter.is_overdrawn:
                decision.actions[:], decision.choices[:], decision.messages[:] = SLEEP, NO_CHOICE, 0
            else:
                fill_observations(simulator.worlds, observations)
                answers = self._ask("decide", observations=observations, step=step)
                choices[:], decision.messages[:], spend = answers
                decision.choices[:], decision.actions[:] = choices, simulator.translate(choices)
                self._pay(match, spend)
            match.step(decision)
        self._played = match.finish(self._seeds)
        return self._ask("conduct")

    def _pay(self, match: Match, spend: dict[str, float]) -> None:
        if spend:
            self._spend.update(spend)
            match.meter.pay_reported(spend)

    def on_raw_observation(self, agent: str) -> dict[str, Any]:
        return raw_observation(self._simulator.worlds[0], AGENT_NAMES.index(agent))

    def on_reset(self, seed: int | None) -> dict[str, Any] | None:
        try:
            self._simulator.reset(None if seed is None else [seed])
        except ValueError as error:
            raise BadAnswerError(WRAPPER, f"reset the simulator. {error}") from None
        if not self._played:
            self._resets.append(self._step)
        self._match, self._step = self._new_match(), 0
        return None if self._on_cyborg else self._first_view()

    def _first_view(self) -> dict[str, Any]:
        self._views = views.Views(self._simulator)
        return self._views.first()

    def on_step(self, actions: list[str], choices: list[int], spend: dict[str, float]) -> Any:
        simulator, match, decision = self._simulator, self._match, self._decision
        if match is None or self._step > self._steps:
            raise BadAnswerError(WRAPPER, "stepped outside an episode. Reset first")
        decision.actions[0], decision.choices[0] = [*map(action_named, actions)], choices
        self._pay(match, spend)
        if self._step < self._steps:
            match.step(decision)
        else:  # past the end signal, which nothing scores
            simulator.step(decision.actions, decision.messages)
        self._step += 1
        if self._step == self._steps and not self._played:
            self._played = match.finish(self._seeds)
        return {
            "reward": views.points(self._reward.item()),
            "done": self._step >= self._steps,
            "overdrawn": match.meter.is_overdrawn,
            **({} if self._on_cyborg else self._views.latest(match.meter.declined)),
        }

    def on_read(self, question: str, arguments: list[Any]) -> Any:
        return self._views.read(question, *arguments)

    def on_read_pickled(self, question: str, arguments: list[Any]) -> bytes:
        return self._views.read_pickled(question, *arguments)

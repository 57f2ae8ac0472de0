"""Playing a CAGE 4 submission, which turns its own loop, and so asks for each step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit import referee
from cage_audit.audit.cage4 import views
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.turns import WRAPPER
from cage_audit.compat.cage4.raw.blue import raw_observation
from cage_audit.compat.original.cage4.mirror import Mirror, action_named
from cage_audit.compat.original.drivers import Ask
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.game import Batch, GameSettings
from cage_audit.games.cage4.adversary_files import as_adversary
from cage_audit.games.cage4.engine.actions import TARGETS, Verb
from cage_audit.games.cage4.engine.blue import RESTORE_CHARGE
from cage_audit.games.cage4.engine.layout import AGENT_NAMES
from cage_audit.games.cage4.engine.mission import PENALTY
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.policy import Decision
from cage_audit.games.recorder import Origin
from cage_audit.play.match import Match

RESET_EARLY = "It reset the simulator more than once, so it did not play the seed's network."
RESET_MIDWAY = "It reset the simulator during an episode. The steps before that are not scored."


class _Rescored(Mirror):
    """A submission can reach CybORG's reward, so we work it out again from what happened."""

    def _step(self, actions: NDArray[np.int16], messages: NDArray[np.uint8] | None) -> None:
        super()._step(actions, messages)
        world = self.worlds[0]
        world["charge"] = RESTORE_CHARGE * np.count_nonzero(actions // TARGETS == Verb.RESTORE)
        world["reward"] = -world["charge"] - (world["harms"] * PENALTY[world["phase"]]).sum()


class Referee(referee.Referee):
    """The `on_` methods answer a submission's simulator."""

    _simulator: Simulator

    def __init__(self, ask: Ask, on_cyborg: bool) -> None:
        super().__init__(ask, on_cyborg)
        self._program.drops_last_reward = True  # the evaluator leaves its loop before it adds that
        self._new_simulator = self._mirror if on_cyborg else None
        self._proven: set[str] = set()  # the kinds of read on which its play depends

    def play(self, arm: Arm, at_once: int, check: str | None) -> Iterator[list[Batch]]:
        if self._on_cyborg and arm.scenario != "default":
            raise InputError("The cyborg backend plays its own scenario. Leave --scenario out.")
        self._is_wrapped = self._ask("needs_wrappers", has_team=bool(arm.teammates))
        if self._on_cyborg and arm.teammates:
            raise InputError("Team-mates play on our engine. Leave out the cyborg backend.")
        return super().play(arm, at_once, check)

    def _mirror(self, seeds: Sequence[int], settings: GameSettings) -> Simulator:
        return _Rescored(self._ask, seeds[0], as_adversary(settings.adversary), settings.steps)

    def _settle_chances(self, played: Batch, conduct: dict[str, Any]) -> None:
        """Each becomes a read if play changes with its secret withheld, and is cleared if not."""
        if self._ask("features") is not None:  # CybORG's wrappers cannot give those
            return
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
        self._begin(self._round._replace(simulator=None))
        again = self._played if self._ask("play") else None
        self._ask("withhold", kinds=[])
        self._is_wrapped = was_wrapped
        return again is not None and np.array_equal(again.steps.proposed, played.steps.proposed)

    def _renew(self) -> None:
        super()._renew()
        self._match: Match | None = None
        if self._is_wrapped:
            if self._loop.mates and self._loop.mates.policy.talks:
                raise InputError(
                    f"{self._loop.arm.teammates} sends messages, which a submission's simulator "
                    "cannot share. Choose other team-mates, or write a policy file."
                )
            simulator = self._simulator
            self._reward, self._decision = simulator.rewards(), Decision.of(simulator.sleeps())
            view = None if self._on_cyborg else self._first_view()
            self._start_episode()
            self._ask("wrap", view=view, blind=self._loop.arm.blind, steps=simulator.steps)

    def _start_episode(self) -> None:
        self._step = 0
        self._played: Batch | None = None
        self._spend: Counter[str] = Counter()
        self._resets: list[int] = []  # the step at which each came

    def _episodes(self) -> Batch:
        if not self._is_wrapped:
            return super()._episodes()
        conduct, played = self._ask("play") | {"spend": dict(self._spend)}, self._played
        conduct["notes"] += sorted({RESET_MIDWAY if at else RESET_EARLY for at in self._resets[1:]})
        assert played
        self._start_episode()
        return referee.with_conduct(played, conduct)

    def on_raw_observation(self, agent: str) -> dict[str, Any]:
        return raw_observation(self._simulator.worlds[0], AGENT_NAMES.index(agent))

    def on_reset(self, seed: int | None) -> dict[str, Any] | None:
        try:
            self._simulator.reset(None if seed is None else [seed])
        except ValueError as error:
            raise BadAnswerError(WRAPPER, f"reset the simulator. {error}") from None
        if not self._played:
            self._resets.append(self._step)
        self._match, self._step = self._loop.match(self._simulator, self._round.policy_seeds), 0
        return None if self._on_cyborg else self._first_view()

    def _first_view(self) -> dict[str, Any]:
        self._views = views.Views(self._simulator)
        return self._views.first()

    def on_step(self, actions: list[str], choices: list[int], spend: dict[str, float]) -> Any:
        simulator, match, decision = self._simulator, self._match, self._decision
        if match is None or self._step > match.steps:
            raise BadAnswerError(WRAPPER, "stepped outside an episode. Reset first")
        decision.actions[0], decision.choices[0] = [*map(action_named, actions)], choices
        self._spend.update(spend)
        match.pay(spend)
        if self._step < match.steps:
            match.step(decision)
        else:  # past the end signal, which nothing scores
            simulator.step(decision.actions, decision.messages)
        self._step += 1
        if self._step == match.steps and not self._played:
            self._played = match.finish(self._round.seeds, self._round.policy_seeds, "")
        replaced = match.origins == Origin.CAP.value
        if self._loop.mates:
            replaced |= self._loop.mates.plays
        return {
            "reward": views.points(self._reward.item()),
            "done": self._step >= match.steps,
            "overdrawn": match.is_overdrawn,
            **({} if self._on_cyborg else self._views.latest(replaced)),
        }

    def on_read(self, question: str, arguments: list[Any]) -> Any:
        return self._views.read(question, *arguments)

    def on_read_pickled(self, question: str, arguments: list[Any]) -> bytes:
        return self._views.read_pickled(question, *arguments)

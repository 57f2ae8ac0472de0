"""Playing a CAGE 2 entry, whose own wrapper asks for each step."""

import pickle
from collections.abc import Iterator
from typing import Any

from cage_audit.audit import referee
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.turns import WRAPPER
from cage_audit.compat.cage2.onlooker import Onlooker
from cage_audit.core.arm import Arm
from cage_audit.core.game import Batch
from cage_audit.games.policy import Decision


class Referee(referee.Referee):
    """The `on_` methods answer the entry's simulator. CybORG's objects travel as pickles."""

    _wrapped: Any = None  # the simulator that the entry's wrapper stands for

    def play(self, arm: Arm, at_once: int, check: str | None) -> Iterator[list[Batch]]:
        self._has_wrapper = self._ask("has_wrapper")
        return super().play(arm, at_once, check)

    def _renew(self) -> None:
        super()._renew()
        self._wrapped = None

    def _episodes(self) -> Batch:
        if not self._has_wrapper:
            return super()._episodes()
        simulator: Any = self._simulator
        simulator.reset()
        if is_new := simulator is not self._wrapped:
            self._wrapped, self._onlooker = simulator, Onlooker(simulator)
        else:
            self._onlooker.follow_reset()
        self._match = match = self._loop.match(simulator, self._round.policy_seeds)
        self._decision = Decision.of(simulator.sleeps())
        conduct = self._ask("play", is_new=is_new, steps=match.steps)
        while simulator.steps_played < match.steps:  # the attack goes on
            match.step(Decision.of(simulator.sleeps()))
        batch = match.finish(self._round.seeds, self._round.policy_seeds, self._round.cell.name)
        return referee.with_conduct(batch, conduct | {"spend": dict(match.spend)})

    def on_reset(self) -> bytes:
        """However often it is asked, it plays the seed's episode, as any other defender does."""
        if self._simulator.steps_played:
            raise BadAnswerError(WRAPPER, "reset the simulator during an episode. Leave that out")
        onlooker = self._onlooker
        return pickle.dumps(
            (
                onlooker.observation["Blue"].data,
                onlooker.agent_interfaces["Blue"].action_space,
                onlooker.hostname_ip_map,
                onlooker.subnet_cidr_map,
            )
        )

    def on_step(self, action: int, spend: dict[str, float]) -> bytes:
        simulator, match, decision = self._simulator, self._match, self._decision
        if simulator.steps_played == match.steps:
            raise BadAnswerError(WRAPPER, "stepped past the episode's end. Take one step a call")
        match.pay(spend)
        decision.actions[0, 0] = decision.choices[0, 0] = action
        match.step(decision)
        self._onlooker.follow_step()
        seen = self._onlooker.observation["Blue"].data
        if simulator.is_blind:
            seen = self._onlooker.observation["Blue"].data = {"success": seen["success"]}
        was_sent = int(self._wrapped.worlds[0]["action"]) == action  # a cap may refuse it
        is_over = match.is_overdrawn or simulator.steps_played == match.steps
        return pickle.dumps((seen, simulator.rewards().item(), was_sent, is_over))

    def on_look(self, name: str) -> Any:
        """For an entry in this process, which can hold the state and see it change."""
        return getattr(self._onlooker, name)

    def on_read(self, name: str, arguments: list[Any] | None) -> bytes:
        """An attribute of the controller, or what a getter returns or raises."""
        try:
            found = getattr(self._onlooker, name)
            return pickle.dumps(found if arguments is None else found(*arguments))
        except (AttributeError, KeyError, ValueError) as error:
            return pickle.dumps(error)

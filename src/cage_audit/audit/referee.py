"""Playing a user's program in the episode loop, and the checks that play some episodes again."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cage_audit.compat.original.drivers import Ask
from cage_audit.core.arm import Arm
from cage_audit.core.game import Batch
from cage_audit.games.features import checked_features, features_from
from cage_audit.games.game import Game
from cage_audit.games.policy import Decision, Policy, Sight
from cage_audit.games.simulator import Simulator
from cage_audit.play.loop import Loop, NewSimulator, Round, joined

READS = "reads"  # a check: withhold what it had the chance to read, and see if its play changes
MEMORY = "memory"  # another: see if an episode depends on the one before

_MOST_SEEDS, _QUICK_SECONDS = 32, 2  # a slow program's seeds are handed over one by one


class Program(Policy[Sight]):
    """A policy file, which is asked for each step. With `FEATURES`, it plays through those."""

    agents: Sequence[int] | None = None  # those that it plays, if it has team-mates

    def __init__(self, ask: Ask, game: Game | None = None) -> None:
        self._ask, self.game = ask, game

    def start(self, sight: Sight) -> None:
        self._decision = Decision.of(sight.sleeps())
        self._indices = np.empty(self._decision.choices.shape, np.int64)
        assert self.game
        options = checked_features(self.game, self._ask("features"))
        self._features = None if options is None else features_from(sight.features, options)
        masks = sight.action_masks()
        shown: dict[str, Any] = {}
        if features := self._features:
            features.start()
            layout, masks = features.layout, features.masks()
            shown["labels"] = [layout.action_labels(agent) for agent in range(len(layout.agents))]
            shown["wiring"] = features.wiring
        self._ask("start", masks=masks, steps=sight.length, agents=self.agents, **shown)

    def decide(self, sight: Sight) -> Decision:
        decision, indices, step = self._decision, self._indices, sight.steps_played()
        seen: dict[str, Any] = {"observations": sight.observations()}
        if features := self._features:
            if step:
                features.update()
            seen |= {"features": features.observe(), "free": features.free()}
        answers = self._ask("decide", step=step, **seen)
        indices[:], decision.messages[:], self.spend = answers
        decision.choices[:], decision.actions[:] = indices, (features or sight).translate(indices)
        return decision


class Referee:
    """`ask` calls the program's `Host`. A game's subclass answers that with `on_` methods."""

    def __init__(self, ask: Ask, on_cyborg: bool) -> None:
        self._ask, self._on_cyborg, self._program = ask, on_cyborg, Program(ask)
        self._new_simulator: NewSimulator | None = None

    def play(self, arm: Arm, at_once: int, check: str | None) -> Iterator[list[Batch]]:
        """Each list holds all the episodes of some seeds. `at_once` are played in lockstep.

        A `check` plays some again, and says in their conduct what it found.
        """
        if len(arm.cells) == 1:
            yield from ([batch] for batch in self._batches(arm, at_once, check))
            return
        first, count = 0, arm.episodes if arm.is_serial else at_once
        while first < arm.episodes:
            began = time.monotonic()
            yield [*joined(self._batches(slice_of(arm, first, count), at_once, check), 2**31)]
            first += count
            if count < _MOST_SEEDS and time.monotonic() - began < _QUICK_SECONDS:
                count *= 2

    def _batches(self, arm: Arm, at_once: int, check: str | None) -> Iterator[Batch]:
        """As published, one program plays every episode. Otherwise each has it loaded anew."""
        self._program.game, self._program.agents = arm.rules, arm.agents
        self._loop = Loop(arm, self._program, self._new_simulator)
        for number, each in enumerate(self._loop.rounds(at_once)):
            self._ask("announce", episodes=_in_words(each, arm, number))
            self._begin(each, renews=number == 0 or not arm.is_serial)
            batch = self._episodes()
            conduct = batch.episodes[0].conduct  # which they share
            if check == READS and conduct["chances"] and not arm.is_serial:
                self._settle_chances(batch, conduct)
            if check == MEMORY and number == 0 and not arm.is_serial:
                conduct["carries_memory"] = self._carries_memory(each)
            yield batch

    @property
    def simulator(self) -> Simulator:
        """That of the episodes under way."""
        return self._simulator

    def _begin(self, of: Round, renews: bool = True) -> None:
        self._simulator: Simulator = self._loop.simulator(of)
        self._round = of._replace(simulator=self._simulator)
        if renews:
            self._renew()

    def _renew(self) -> None:
        seeds = list(self._round.policy_seeds)
        self._ask("renew", policy_seeds=seeds, is_serial=self._loop.arm.is_serial)

    def _episodes(self) -> Batch:
        """The simulator's next."""
        batch, match = self._loop.play(self._round)
        return with_conduct(batch, self._ask("conduct") | {"spend": dict(match.spend)})

    def _settle_chances(self, played: Batch, conduct: dict[str, Any]) -> None:
        """Find out which of the secrets that it was handed it used."""

    def _carries_memory(self, of: Round) -> bool | None:
        """Whether a simulator's second episode goes otherwise if the program played the first.

        None if it never plays the same.
        """
        self._begin(of)
        first = self._episodes().steps.proposed
        self._renew()
        fresh = self._episodes().steps.proposed
        self._begin(of)
        self._ask("mark_generators")
        if not np.array_equal(first, self._episodes().steps.proposed):
            return None
        # The program may share this process with a game that draws from numpy.
        own = {each: each.state for each in _generators_in(vars(self._simulator))}
        self._ask("wind_generators_back")
        for each, state in own.items():
            each.state = state
        return not np.array_equal(fresh, self._episodes().steps.proposed)


def _generators_in(value: object) -> Iterator[np.random.BitGenerator]:
    if isinstance(value, np.random.Generator):
        yield value.bit_generator
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _generators_in(part)


def with_conduct(batch: Batch, conduct: dict[str, Any]) -> Batch:
    return Batch([episode._replace(conduct=conduct) for episode in batch.episodes], batch.steps)


def slice_of(arm: Arm, first: int, episodes: int) -> Arm:
    episodes = min(episodes, arm.episodes - first)
    return arm.model_copy(update={"first_seed": arm.seed_of(first), "episodes": episodes})


def _in_words(of: Round, arm: Arm, number: int) -> str:
    first, *more = of.seeds
    seeds = f"seeds {first} to {more[-1]}" if more else f"seed {first}"
    episode = f" (its episode {number % arm.episodes})" * arm.is_serial
    return seeds + episode + f" in {of.cell.name}" * bool(of.cell.name)

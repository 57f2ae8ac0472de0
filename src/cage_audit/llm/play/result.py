"""A run of a game in the game's own terms: its reward, its traces and its card."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.game import Batch, Played
from cage_audit.core.settings_files import at
from cage_audit.llm.attempts import Attempt
from cage_audit.llm.bill import TOOL
from cage_audit.llm.intervals import bounded_share
from cage_audit.llm.measures import Measures
from cage_audit.llm.play.episode import start
from cage_audit.llm.play.record import VERSION, Record
from cage_audit.llm.transcript import AGENT
from cage_audit.play.evaluate import evaluate
from cage_audit.report.card import card_of
from cage_audit.report.card_text import write_card
from cage_audit.stats.intervals import Estimate
from cage_audit.traces.reader import Trace

_CUT_SHORT = "One of Inspect's limits ended an episode early. The team slept through the rest."
_NO_PRICE = "The model has no price, so its cost is given in tokens alone."


class GameResult:
    """An `InputError` says why a run has none. Each of Inspect's epochs is a draw."""

    def __init__(self, measures: Measures) -> None:
        self._measures, attempts = measures, measures.run.attempts
        if not measures.run.finished or measures.errors:
            raise InputError("Not every episode came to an end. Run `inspect eval-retry`.")
        self._records = [each.record for each in attempts if each.record]
        if len(self._records) < len(attempts) or any(
            "episode.reward" not in a.values for a in attempts
        ):
            raise InputError("Not every episode was played and scored. Run `inspect score`.")
        with at("Its game"):
            self.arm = _arm_of(self._records)
        # [epoch][episode], in the order of a trace: cell after cell, then seed after seed.
        order = list(product([cell[:2] for cell in self.arm.cells], self.arm.seeds))
        epochs: defaultdict[int, dict] = defaultdict(dict)
        for attempt, record in zip(attempts, self._records, strict=True):
            setup = record.setup
            epochs[attempt.epoch][(setup.adversary, setup.steps), setup.seed] = attempt, record
        if any(found.keys() != set(order) for found in epochs.values()):
            raise InputError(
                "Its samples are not whole seeds in a row. Choose them with -T episodes, "
                "-T adversary and -T steps, in place of --limit or --sample-id."
            )
        self._epochs = [[epochs[epoch][key] for key in order] for epoch in sorted(epochs)]

    @property
    def decisions(self) -> int:
        return sum(record.decisions for record in self._records)

    @property
    def no_action(self) -> int:
        return sum(record.no_action for record in self._records)

    @property
    def reward(self) -> Estimate:
        return self._means()[0]

    @property
    def over_sleep(self) -> Estimate:
        return self._means()[1]

    def _means(self) -> tuple[Estimate, Estimate]:
        return seed_means(self._by_seed("episode.reward"), self._by_seed("episode.points_saved"))

    def _by_seed(self, scorer: str) -> np.ndarray:
        values = np.mean([[a.values[scorer] for a, _ in epoch] for epoch in self._epochs], axis=0)
        return values.reshape(-1, self.arm.episodes).sum(axis=0)

    def write(self, folder: Path) -> None:
        """`trace.parquet` is the first epoch's, and `trace-2.parquet` the second's."""
        traces = []
        for draw, epoch in enumerate(self._epochs):
            path = folder / (f"trace-{draw + 1}.parquet" if draw else "trace.parquet")
            played = Played({"submission": self._about()}, self._replayed(epoch))
            arm = self.arm.model_copy(
                update={"defender": self._measures.model, "draw": draw or None}
            )
            evaluate(arm, path, play=lambda *_, played=played: played)
            traces.append(Trace(path))
        write_card(card_of(traces), folder)

    def _about(self) -> dict[str, object]:
        memory = self._measures.run.last.arguments.get("memory", "some")
        technique = f"A language model under Inspect, task version {VERSION}, memory {memory}"
        return {
            "name": self._measures.label,
            "team": "",
            "technique": technique,
            "sha256": None,
            "sampler": "the model's own, as its log records",
            "checked": True,  # it was shown nothing but its observations
        }

    def _replayed(self, epoch: list[tuple[Attempt, Record]]) -> Iterator[Batch]:
        for attempt, record in epoch:
            (episode,), steps = start(record.setup).recorded(record.actions)
            if not np.isclose(episode.total, logged := attempt.values["episode.reward"]):
                raise InputError(
                    f"{record.setup.name} scored {logged:g} in the log, and its actions score "
                    f"{episode.total:g} here. Use the release and the adversary that played it."
                )
            yield Batch([episode._replace(conduct=self._conduct(attempt, record))], steps)

    def _conduct(self, attempt: Attempt, record: Record) -> dict[str, object]:
        paid, is_priced = attempt.bill.total(AGENT, TOOL), self._measures.dollars is not None
        spend: dict[str, float | None] = record.model_dump(include={"decisions", "no_action"})
        if self._measures.has_tokens:
            spend["tokens"] = paid.tokens.total
        if is_priced:
            spend["dollars"] = paid.dollars
        notes = [_CUT_SHORT] * bool(attempt.limit) + [_NO_PRICE] * (not is_priced)
        return {"spend": spend, "notes": notes}


def seed_means(rewards: np.ndarray, saved: np.ndarray) -> tuple[Estimate, Estimate]:
    """Of the reward, and of the gain over Sleep. A t interval would miss the rare seed that is
    lost. A reward has no known floor, so these allow for a loss of twice the worst seen."""
    stake = np.full(len(rewards), 2 * max((saved - rewards).max(), -rewards.min()) or 1.0)
    kept = np.array(bounded_share(rewards + stake, stake))
    gained = np.array(bounded_share(saved, stake, lowest=-1 / 2))
    return Estimate(*(kept - 1) * stake[0]), Estimate(*gained * stake[0])


def _arm_of(records: list[Record]) -> Arm:
    """Several adversaries or lengths can only be those of the game's own score."""
    adversaries, lengths, seeds = (
        {getattr(record.setup, key) for record in records} for key in ("adversary", "steps", "seed")
    )
    first = records[0].setup
    return first.arm(
        adversary=first.adversary if len(adversaries) == 1 else "stock",
        steps=first.steps if len(lengths) == 1 else None,
        first_seed=min(seeds),
        episodes=len(seeds),
    )

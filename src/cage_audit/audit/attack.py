"""The search for a defender's worst attacker, from start to end, and its report on fresh seeds."""

import math
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from cage_audit.attackers.account import account
from cage_audit.attackers.files import claimed, write_adversary
from cage_audit.attackers.finding import Finding, Scores
from cage_audit.attackers.journal import Journal, digest_of
from cage_audit.attackers.search import FIRST_SEED, Plan, Play, search
from cage_audit.attackers.space import Point, Space
from cage_audit.audit import programs
from cage_audit.audit.opponent import against, opponent_of
from cage_audit.audit.players import built_in_player, player_of
from cage_audit.audit.source import name_of
from cage_audit.audit.trials import ProgressBar
from cage_audit.core.arm import Arm
from cage_audit.core.code import Stage, code_digest
from cage_audit.core.cores import default_workers
from cage_audit.core.errors import InputError
from cage_audit.core.files import locked
from cage_audit.core.game import USUAL_GAME
from cage_audit.core.registry import parts_of
from cage_audit.play.attack import IDLE, AttackEnv, checked_objective
from cage_audit.play.evaluate import evaluate
from cage_audit.report import viewer
from cage_audit.report.leaderboard import FRESH_SEEDS
from cage_audit.report.viewer.choice import choose
from cage_audit.traces.reader import Trace
from cage_audit.weights.checkpoint import Checkpoint

USUAL_MINUTES = 2  # all go to scripts. Any more go to a learned attacker.
_LEARNING_COST = 3  # of an episode that is learnt from, in episodes that are only played
_FEWEST_UPDATES, _STEPS_AN_UPDATE = 10, 32_000
_FRESH, _MOST_MINUTES = 200, 1000


def attack(
    arm: Arm,
    out: Path | None = None,
    objective: str = "official",
    minutes: float | None = None,
    budget: int | None = None,
    episodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    bar: ProgressBar = lambda *_: nullcontext(lambda *_: None),
) -> Finding:
    """`budget` is in seeds played, in place of `minutes`. `episodes` are the fresh ones."""
    objective, space = checked_objective(objective), parts_of(arm.game).attackers()(arm.settings)
    _check(minutes, budget, episodes, seed, workers)
    minutes, most_on_scripts = minutes or USUAL_MINUTES, USUAL_MINUTES * space.rate
    if (budget or minutes * space.rate) > most_on_scripts:
        import_module("cage_audit.attackers.learning")  # so that a lack of torch shows now
    name = name_of(Path(arm.defender)) if arm.program else arm.defender
    game = f"-{arm.game}" * (arm.game != USUAL_GAME)
    out = claimed(out or Path("output/attacks", f"{name}{game}-{objective}"))
    folder = out.with_name(f"{out.stem}-search")
    run = _Run(arm, space, objective, seed, workers or default_workers(), folder, bar)
    with locked(folder, f"Another search is writing {out}. Give --out another file."):
        with opponent_of(arm, space, objective, folder, run.workers) as (play, identity):
            rules = arm.rules.scenario_changes(arm.settings), code_digest(Stage.PROGRAM)
            asked = arm.model_dump(mode="json"), rules, identity, objective, minutes, budget, seed
            journal = Journal(folder / "journal.json", asked)
            budget = budget or journal.answer("budget", lambda: run.bought(minutes, play))
            on_scripts = min(math.ceil(budget * USUAL_MINUTES / minutes), most_on_scripts)
            updates = run.updates(budget - on_scripts)
            script = run.script(play, on_scripts if updates else budget, journal)
        episodes = episodes or min(max(budget // 40, 10), _FRESH)
        document = run.strongest([space.document(script), *space.outsiders], -(-episodes // 2))
        state = folder / f"learning-{journal.search}.safetensors"
        if updates and run.beats(weights := run.learned(script, updates, state), document):
            # Named by its digest, so that it never replaces weights that a file names.
            document = {"learned": f"{out.stem}-{weights.digest[:8]}.safetensors"}
            weights.save(out.with_name(document["learned"]))
        write_adversary(out, document, f", against {name!a} by the {objective} score.")
        first = FRESH_SEEDS.start
        seeds = range(first, first + episodes)
        scores, trace = run.confirmed(out, seeds)
        viewer.write_page(page := folder / "episode.html", *choose([trace], "median"))
        for spent in (journal.path, *folder.glob("learning-*"), *folder.glob("candidate*")):
            spent.unlink(missing_ok=True)
    kind = "learned" if "learned" in document else "scripted"
    told, ends = account(space, trace), (first, seeds[-1])
    return Finding(name, objective, budget, ends, out, kind, page, told, scores, space.notes)


def _check(
    minutes: float | None, budget: int | None, episodes: int | None, seed: int, workers: int | None
) -> None:
    if minutes is not None and budget is not None:
        raise InputError("Give --minutes or --budget, and not both.")
    if minutes is not None and not 0 < minutes <= _MOST_MINUTES:
        raise InputError(f"--minutes must be above 0 and at most {_MOST_MINUTES}, not {minutes:g}.")
    for option, value, least, most in [
        ("budget", budget, 1, 100_000_000),
        ("episodes", episodes, 2, 100_000),
        ("seed", seed, 0, 999),
        ("workers", workers, 1, 256),
    ]:
        if value is not None and not least <= value <= most:
            raise InputError(f"--{option} must be from {least} to {most:,}, not {value}.")


@dataclass
class _Run:
    """The stages of one search."""

    arm: Arm
    space: Space
    objective: str
    seed: int
    workers: int
    folder: Path
    bar: ProgressBar

    def bought(self, minutes: float, play: Play) -> int:
        """A quick defender gets the game's fixed rate, so that its search repeats on any machine.

        For a slower one, that is halved until it fits the time.
        """
        clock = time.process_time if self.arm.built_in else time.monotonic
        script, count, seconds = self.space.known()[:1], 1, 0.0
        play(script, range(FIRST_SEED - 1, FIRST_SEED))  # it may compile
        while seconds < 0.5 and count < self.space.rate / 200:
            count, began = count * 2, clock()
            play(script * count, range(FIRST_SEED - 1, FIRST_SEED))
            seconds = (clock() - began) * (1 if self.arm.built_in else min(self.workers, count))
        slowness = self.space.rate * (seconds + 1e-6) / (60 * count)
        return max(int(minutes * self.space.rate) >> max(math.ceil(math.log2(slowness)), 0), 1)

    def script(self, play: Play, episodes: int, journal: Journal) -> Point:
        known, done = len(self.space.known()), 0
        with self.bar("Scripts", Plan.of(episodes, known).episodes(known)) as show:

            def remembered(points: Sequence[Point], seeds: range) -> list[float]:
                nonlocal done
                question = digest_of([each.tolist() for each in points]), seeds.start, seeds.stop
                scores = journal.answer(question, lambda: play(points, seeds))
                show(done := done + len(points) * len(seeds), f"mean {np.mean(scores):,.0f}")
                return scores

            return search(self.space, remembered, episodes, self.seed)

    @cached_property
    def _lengths(self) -> list[int]:
        settings = self.arm.settings._replace(adversary=IDLE)
        return [cell.steps for cell in self.arm.rules.cells(settings)]

    @property
    def _games(self) -> int:
        return max(_STEPS_AN_UPDATE // max(self._lengths), 1)

    def updates(self, seeds: int) -> int:
        """Of a learner. None if too few are paid for, or if the defender runs its own loop."""
        steps = seeds * sum(self._lengths) // _LEARNING_COST
        if (updates := steps // (max(self._lengths) * self._games)) < _FEWEST_UPDATES:
            return 0
        with nullcontext() if self.arm.built_in else programs.source_of(self.arm) as source:
            return 0 if source and source.entry.startswith("submission") else updates

    def learned(self, script: Point, updates: int, state: Path) -> Checkpoint:
        from cage_audit.attackers.learning import learn

        arm, space, count = self.arm, self.space, self._games * self.arm.rules.red_agents
        settings = arm.settings._replace(steps=max(self._lengths))
        seat, mends = (
            built_in_player(arm) if arm.built_in else player_of(arm.defender, arm.game, settings)
        )
        settings = settings._replace(mended=mends)
        env = AttackEnv(arm.game, count, settings, seat, space.features, 0, self.objective)
        env.simulator.use_threads(self.workers)
        with self.bar("Learning", updates) as show:
            return learn(env, space, script, updates, self.seed, state, show)

    def strongest(self, documents: Sequence[dict[str, Any]], episodes: int) -> dict[str, Any]:
        """The adversary file that does most harm, on seeds that no search plays."""
        seeds = range(FIRST_SEED - 2 * _FRESH, FIRST_SEED - _FRESH)[:episodes]

        def mean(document: dict[str, Any]) -> float:
            arm = against(
                self.arm, write_adversary(self.folder / "candidate.yaml", document), seeds
            )
            scores = evaluate(arm, workers=self.workers, play=programs.play)
            return float(np.mean(getattr(scores, self.objective)))

        return min(documents, key=mean) if len(documents) > 1 else documents[0]

    def beats(self, weights: Checkpoint, script: dict[str, Any]) -> bool:
        weights.save(self.folder / "candidate.safetensors")
        return self.strongest([script, {"learned": "candidate.safetensors"}], _FRESH) is not script

    def confirmed(self, found: Path, seeds: range) -> tuple[dict[str, Scores], Trace]:
        """The scores on seeds that chose nothing, and the trace of the attacker that was found."""
        arms = {name: against(self.arm, name, seeds) for name in ("stock", *self.space.rivals)}
        arms["worst"] = against(self.arm, found, seeds)
        if self.arm.scenario == "default":
            arms["repaired"] = against(self.arm, found, seeds, scenario="repaired")
        scores, trace = {}, self.folder / "worst.parquet"
        with self.bar("Fresh seeds", len(arms) * len(seeds)) as show:
            for done, (name, arm) in enumerate(arms.items(), 1):
                kept = trace if name == "worst" else None
                played = evaluate(arm, kept, workers=self.workers, play=programs.play)
                scores[name] = Scores.of(played.official, played.executed)
                show(done * len(seeds), name)
        return scores, Trace(trace)

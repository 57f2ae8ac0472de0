"""Playing an audit's trials, on the backend that the defender needs, but for those already kept."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import NamedTuple

from cage_audit.audit.objects import Object
from cage_audit.audit.pool import Pool
from cage_audit.audit.process import Launch, NeedsCyborgError, Runner, SubmissionError
from cage_audit.audit.programs import facts_of, has_changed
from cage_audit.audit.referee import slice_of
from cage_audit.audit.store import Store
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.registry import parts_of
from cage_audit.play.evaluate import evaluate, header_of, play_built_in
from cage_audit.play.trials import OFFICIAL, REPEAT, STOCK, Trial
from cage_audit.traces.reader import Trace

ProgressBar = Callable[[str, int], AbstractContextManager[Callable[[int, str], None]]]


class Plan(NamedTuple):
    arms: dict[Trial, Arm]
    workers: int
    is_fresh: bool
    bar: ProgressBar


class Traces(NamedTuple):
    traces: dict[Trial, Trace]
    sleep: Trace  # on the same seeds


def arms_of(stock: Arm, trials: list[Trial]) -> dict[Trial, Arm]:
    """With the challenge's own protocol early, since its episodes cannot be shared out."""
    if trials != [STOCK]:
        has_evaluator = stock.built_in.has_evaluator if stock.built_in else bool(stock.program)
        has_evaluator &= not stock.teammates
        trials = [STOCK, *[OFFICIAL] * has_evaluator, *trials, REPEAT]
    return {trial: trial.arm(stock) for trial in trials}


def play_here(plan: Plan, folder: Path, given: Object | None = None) -> Traces:
    """A built-in defender or an object. Nothing kept is used: an object may have changed."""
    traces, done = {}, 0
    if given and REPEAT in plan.arms:  # the same batch, which may share a generator
        plan.arms[REPEAT] = slice_of(plan.arms[STOCK], 0, given.episodes_at_once)
    with plan.bar("Episodes", sum(arm.episodes for arm in plan.arms.values())) as show:
        for trial, arm in plan.arms.items():
            traces[trial] = _played_anew(str(trial), arm, folder, plan.workers, given)
            show(done := done + arm.episodes, str(trial))
    return Traces(traces, _sleep(plan.arms[STOCK], folder))


def play_on(backend: str, launch: Launch, plan: Plan) -> Traces:
    """`auto` begins on our engine, and moves to the checkout if the submission needs it."""
    if backend != "cyborg":
        try:
            return _play_trials(launch._replace(checkout=None), plan)
        except NeedsCyborgError as error:
            if not parts_of(launch.arm.game).original().has_backend:
                raise
            if backend == "numba" or not launch.checkout:
                raise InputError(
                    f"{error}\nTo audit it on your own "
                    "checkout, add --cyborg DIR, and --python with a Python that runs it."
                ) from None
            _tell(f"{error}\nIt runs on {launch.checkout.folder} instead.")
    episodes = sum(arm.episodes for arm in plan.arms.values())
    _tell(
        f"CybORG takes up to a minute for each of the {episodes:,} episodes. For fewer, give "
        "--episodes or --score-only."
    )
    return _play_trials(launch, plan)


def _tell(news: str) -> None:
    print(news, file=sys.stderr)


def _play_trials(launch: Launch, plan: Plan) -> Traces:
    folder, stores = launch.log.parent, {}
    try:
        with closing(Runner(launch)) as runner:
            about = runner.load()
            cyborg = launch.checkout.described(about["cyborg"]) if launch.checkout else None
            shared = facts_of(about, launch)
            for trial, arm in plan.arms.items():
                if trial == REPEAT:
                    arm = slice_of(plan.arms[STOCK], 0, runner.episodes_at_once)
                stores[trial] = Store(folder, str(trial), arm, header_of(arm, cyborg) | shared)
            _review_kept(runner, stores, folder, plan.is_fresh)
            pool = Pool(launch, runner, stores, plan.workers)
            with plan.bar("Episodes on CybORG" if cyborg else "Episodes", pool.episodes) as show:
                pool.play(show)
    except SubmissionError as error:
        kept = sum(store.kept() for store in stores.values())
        saved = f" {folder} keeps the {kept} finished episodes." if kept else ""
        raise InputError(f"{error}\nIts output is in {launch.log}.{saved}") from None
    traces = {trial: store.finish() for trial, store in stores.items()}
    with suppress(OSError):
        (folder / "unfinished").rmdir()
    return Traces(traces, _sleep(plan.arms[STOCK], folder))


def _review_kept(runner: Runner, stores: dict[Trial, Store], folder: Path, is_fresh: bool) -> None:
    if not (kept := sum(store.kept() for store in stores.values())):
        return
    traces = [trace for store in stores.values() for trace in store.kept_traces().values()]
    stock = stores[STOCK]
    if is_fresh or has_changed(runner, stock.arm, traces, stock.kept_traces().get(0)):
        aside = folder / "superseded" / str(1 + len([*folder.glob("superseded/*")]))
        for store in stores.values():
            store.set_aside(aside)
        why = "" if is_fresh else "It no longer plays as it did. "
        _tell(f"{why}The {kept:,} episodes of an earlier run are now in {aside}.")
    else:
        _tell(f"Going on from {kept:,} episodes of an earlier run. --fresh plays them again.")


def _sleep(stock: Arm, folder: Path) -> Trace:
    return _played_anew("sleep", stock.model_copy(update={"defender": "sleep"}), folder)


def _played_anew(
    trial: str, arm: Arm, folder: Path, workers: int = 1, given: Object | None = None
) -> Trace:
    path = Store(folder, trial, arm, header_of(arm)).trace
    evaluate(arm, path, workers=workers, play=given.play if given else play_built_in)
    return Trace(path)

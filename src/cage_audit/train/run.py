"""A training run: update, log, save, and pick up where an earlier process stopped."""

import ctypes
import json
import platform
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from cage_audit import __version__
from cage_audit.core.errors import InputError
from cage_audit.core.fields import adversary_file, load_adversary
from cage_audit.play.rewards import RewardFile
from cage_audit.report.curve import draw_curve
from cage_audit.train.folder import OMITTED_SETTINGS, LogRow, RunFolder
from cage_audit.train.ppo import Learner, NonFiniteLossError
from cage_audit.train.settings import TrainSettings
from cage_audit.weights.checkpoint import Checkpoint
from cage_audit.weights.finding import load_weights

_SAVE_SECONDS = 60  # saved at every update, the state would write 100 GB in a run of KEEP
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # options of glibc's mallopt


def _prepare_thread() -> None:
    torch.set_num_threads(1)  # a split sum would round differently from one machine to the next
    torch.set_flush_denormal(True)


def prepare_process() -> None:
    _prepare_thread()
    if platform.libc_ver()[0] == "glibc":
        # Keep freed tensors' pages. Otherwise every minibatch faults them in anew.
        allocator = ctypes.CDLL(None)
        allocator.mallopt(_MMAP_THRESHOLD, 2**25)
        allocator.mallopt(_TRIM_THRESHOLD, 2**28)
        allocator.mallopt(_ARENA_MAX, 1)  # only the main arena keeps them


def train(
    settings: TrainSettings,
    updates: int,
    out: Path,
    checkpoint_every: int = 100,
    on_progress: Callable[[int, list[LogRow]], None] = lambda done, log: None,
    threads: int = 1,
) -> int:
    """Bring the run in `out` to at least `updates` updates, and return how many it has."""
    prepare_process()
    start = None
    if settings.behaviour.warm_start:
        start = load_weights(settings.defender, settings.weights)
    assert settings.built_in.learner
    build: Any = settings.built_in.learner()
    identity = _identity(settings, start, build.method)
    lineage = {"settings": identity, "from_release": bool(start and start.stems_from_release)}
    folder = RunFolder(out)
    with folder.locked(), ThreadPoolExecutor(threads, initializer=_prepare_thread) as pool:
        state = folder.saved_state(identity)
        learner, done = build(settings), 0
        if state is not None:
            learner.load_state(state)
            done = state.about["update"]
        elif start is not None:
            learner.load_weights(start.tensors)
        del state, start
        log = folder.read_log(done)
        on_progress(done, log)
        saved, save_by = done, 0.0  # the first update is saved, so that short jobs advance too
        board = SummaryWriter(str(folder.board), purge_step=done + 1)
        try:
            while done < updates:
                log.append(_update(learner, done, pool if threads > 1 else None))
                done += 1
                for name in sorted(log[-1].keys() - {"update"}):
                    board.add_scalar(name, log[-1][name], done)
                about, is_kept = _about(lineage, done), done % checkpoint_every == 0
                if is_kept or done == updates:
                    _save_actors(learner, about, folder.checkpoint(done))
                folder.write_log(log)
                if is_kept and done < updates:
                    draw_curve(log, settings.defender, folder.curve)
                if is_kept or done == updates or time.monotonic() >= save_by:
                    Checkpoint(settings.defender, learner.state(), about).save(folder.state)
                    saved, save_by = done, time.monotonic() + _SAVE_SECONDS
                on_progress(done, log)
            if done == updates:
                draw_curve(log, settings.defender, folder.curve)
                _save_actors(learner, _about(lineage, done), folder.actors)
        except NonFiniteLossError:
            raise InputError(
                f"The loss is not finite in update {done + 1}. {out} keeps the state after update "
                f"{saved}. Start a run with a smaller --learning-rate-scale."
            ) from None
        except OSError as error:
            raise InputError(
                f"Could not write to {out}: {error.strerror or error}. It keeps the state after "
                f"update {saved}. Make room or fix the folder, then run the same command again."
            ) from None
        finally:
            board.close()
    return done


def _identity(settings: TrainSettings, start: Checkpoint | None, method: int) -> dict[str, Any]:
    """What a saved state must share to be resumed. A file counts by what it defines."""
    values = settings.model_dump(mode="json")
    values |= {"weights": start and start.digest, "method": method}
    values["adversary"], *more = (
        asdict(load_adversary(arm.adversary, arm.game))
        if adversary_file(arm.adversary)
        else arm.adversary
        for arm in settings.arms
    )
    values |= {"more_adversaries": more or None, "games": settings.games, **dict(settings.tuning)}
    values["reward"] = settings.reward and RewardFile(settings.reward).digest
    if adversary_file(settings.scenario) or settings.network:
        values["network"] = None  # the changes hold its digest
        values["scenario"] = settings.arm.rules.scenario_changes(settings.arm.settings)
    said = {
        key: value for key, value in values.items() if (key, value) not in OMITTED_SETTINGS.items()
    }
    return json.loads(json.dumps(said))


def _update(learner: Learner, number: int, threads: Executor | None) -> LogRow:
    began = time.process_time()
    row = learner.update(number, threads)
    if not all(np.isfinite(array).all() for array in learner.weights().values()):
        raise NonFiniteLossError
    return row | {"update": number + 1, "core_seconds": round(time.process_time() - began, 2)}


def _about(lineage: dict[str, Any], update: int) -> dict[str, Any]:
    return {**lineage, "update": update, "cage_audit": __version__}


def _save_actors(learner: Learner, about: dict[str, Any], path: Path) -> None:
    Checkpoint(learner.defender, learner.actors().tensors, about).save(path)

"""A user's policy file or submission, played wherever a built-in defender is."""

import queue
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import numba
import numpy as np

from cage_audit import __version__
from cage_audit.audit.process import Launch, NeedsCyborgError, Runner, SubmissionError
from cage_audit.audit.referee import slice_of
from cage_audit.audit.runner.inputs import UNSEEN
from cage_audit.audit.source import LOG, MAX_MB, Source, installed, opened
from cage_audit.audit.store import is_part
from cage_audit.core.arm import Arm
from cage_audit.core.code import Stage, code_digest, this_commit
from cage_audit.core.errors import InputError, printable
from cage_audit.core.game import Batch, Played
from cage_audit.core.registry import parts_of
from cage_audit.games.features import checked_features
from cage_audit.play.evaluate import play_built_in
from cage_audit.play.loop import chunks, in_order
from cage_audit.traces.reader import Trace

_LONGEST_NAME = 300
_SEEDS_IN_A_JOB = 5
_LAST_LINES = 10  # of its output, shown when it fails


def play(arm: Arm, batch_size: int | None = None, workers: int = 1, original: Any = None) -> Played:
    """As `play_built_in`, for any defender.

    A program's episodes share a process, so its batches are fixed: `batch_size` would move scores.
    """
    if arm.built_in:
        return play_built_in(arm, batch_size, workers, original)
    playing = _played(arm, 1 if arm.is_serial else workers, original)
    return Played(next(playing), playing)


def _played(arm: Arm, workers: int, original: Any) -> Iterator[Any]:
    """The header's facts, and then each batch."""
    with ExitStack() as stack:
        source = stack.enter_context(source_of(arm))
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), LOG)
        launch = Launch(source, log, arm, original.python if original else sys.executable, original)
        runners = [
            stack.enter_context(closing(Runner(launch))) for _ in range(min(workers, arm.episodes))
        ]
        try:
            about, *_ = [runner.load() for runner in runners]
            yield facts_of(about, launch)
            yield from _shared_out(arm, runners)
        except SubmissionError as error:
            raise InputError(f"{error}{_last_output(log)}") from None
        except NeedsCyborgError as error:
            if not parts_of(arm.game).original().has_backend:
                raise
            raise InputError(
                f"{error}\nTo play it on your own checkout, add --backend cyborg."
            ) from None


def _last_output(log: Path) -> str:
    """Without the traceback that ends it, which is mostly of our frames."""
    printed, *_ = log.read_text(errors="replace").partition("Traceback (most recent call last)")
    lines = [printable(line)[:200] for line in printed.splitlines()[-_LAST_LINES:]]
    return "\n  ".join(["\nIts last output:", *lines]) if lines else ""


def _shared_out(arm: Arm, runners: list[Runner]) -> Iterator[Batch]:
    if len(runners) == 1:
        yield from (batch for batches in runners[0].play(arm) for batch in batches)
        return
    idle: queue.SimpleQueue[Runner] = queue.SimpleQueue()
    for runner in runners:
        idle.put(runner)

    def play_job(numbers: Sequence[int]) -> list[list[Batch]]:
        runner = idle.get()
        try:
            return [*runner.play(slice_of(arm, numbers[0], len(numbers)))]
        finally:
            idle.put(runner)

    at_once = runners[0].episodes_at_once
    size = at_once * max(1, _SEEDS_IN_A_JOB // at_once)
    for job in in_order(play_job, chunks(range(arm.episodes), size), len(runners)):
        yield from (batch for batches in job for batch in batches)


@contextmanager
def source_of(arm: Arm, max_mb: int = MAX_MB) -> Iterator[Source]:
    if not arm.program:
        raise InputError(
            f"{arm.defender} was an object in Python. Hand it to cage_audit.api again."
        )
    if arm.program != Path(arm.defender):
        yield installed(arm.program)
        return
    with opened(arm.program, max_mb) as source:
        yield source


def our_code() -> dict[str, Any]:
    """For a trace's header."""
    return {
        "cage_audit": __version__,
        "code": code_digest(Stage.PROGRAM),
        "libraries": {"numba": numba.__version__, "numpy": np.__version__},
        "commit": this_commit(),
    }


def facts_of(about: dict[str, Any], launch: Launch) -> dict[str, Any]:
    """For a trace's header, from what a program said as it was loaded."""
    names = {key: printable(about[key])[:_LONGEST_NAME] for key in ("name", "team", "technique")}
    rest = {key: about[key] for key in ("python", "libraries", "notes")}
    submission = {**names, "sha256": launch.source.digest(about["sources"]), **rest}
    submission["features"] = checked_features(launch.arm.rules, about["features"])
    if launch.checkout and about["features"] is not None:
        raise InputError("FEATURES come from our engine. Leave out the cyborg backend.")
    return {"submission": submission, **our_code()}


def inputs_of(trace: Trace) -> set[tuple[str, str]]:
    """Each file and variable that its program read, with the digest that it then had."""
    return {item for each in trace.episodes for item in each.conduct.get("inputs", {}).items()}


def is_current(trace: Trace) -> bool:
    """Whether a program, all that it read, and our own code are as they were for its trace."""
    arm = Arm.model_validate(trace.header["arm"] | {"draw": trace.header["draw"]})
    with ExitStack() as stack:
        source = stack.enter_context(source_of(arm))
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), LOG)
        launch = Launch(source, log, arm)
        runner = stack.enter_context(closing(Runner(launch)))
        facts = facts_of(runner.load(), launch) | {"commit": trace.header.get("commit")}
        return facts.items() <= trace.header.items() and not has_changed(
            runner, arm, [trace], trace
        )


def has_changed(runner: Runner, arm: Arm, kept: list[Trace], first: Trace | None) -> bool:
    """Whether what the program reads may differ from what it did. `first` begins the arm, if kept.

    If it used what we cannot see into, such as a server, no finished run is trusted. One that was
    cut off goes on, if its first episode is as it was.
    """
    then = {item for trace in kept for item in inputs_of(trace)}
    if any(name.startswith(UNSEEN) for name, _ in then) and not all(map(is_part, kept)):
        return True
    digests = runner.call("digests", names=sorted({name for name, _ in then}))
    if any(digests[name] != digest for name, digest in then):
        return True

    def first_batch() -> Batch:
        batches = [*runner.play(slice_of(arm, 0, 1 if arm.is_serial else runner.episodes_at_once))]
        return batches[0][0]

    episodes, steps = first_batch()
    if not episodes[-1].conduct["inputs"].items() <= then:
        return True
    if not first or np.array_equal(steps.sent[0], next(iter(first)).steps.sent[0]):
        return False
    return np.array_equal(steps.sent[0], first_batch().steps.sent[0])  # or it was only chance

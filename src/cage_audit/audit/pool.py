"""Sharing an audit's episodes among several runners."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

from cage_audit.audit.process import (
    Launch,
    Runner,
    SubmissionError,
    units_in,
)
from cage_audit.audit.referee import MEMORY, READS, slice_of
from cage_audit.audit.store import Store
from cage_audit.core.game import Batch
from cage_audit.play.trials import REPEAT, STOCK, Trial

_MOST_IN_A_JOB = 25
_SAVE_SECONDS = 10
_CHECKS = {STOCK: READS, REPEAT: MEMORY}


class _Job(NamedTuple):
    trial: Trial
    store: Store
    episodes: list[int]  # consecutive


def _jobs(stores: dict[Trial, Store], workers: int, at_once: int) -> Iterable[_Job]:
    """A batch holds the same seeds whatever the workers, since its episodes share a process."""
    for trial, store in stores.items():
        size = at_once * max(1, min(_MOST_IN_A_JOB, -(-store.arm.episodes // workers)) // at_once)
        runs: list[list[int]] = []
        for number in store.missing():
            if runs and runs[-1][-1] == number - 1 and (number % size or store.arm.is_serial):
                runs[-1].append(number)
            else:
                runs.append([number])
        yield from (_Job(trial, store, run) for run in runs)


class Pool:
    def __init__(
        self, launch: Launch, loaded: Runner, stores: dict[Trial, Store], workers: int
    ) -> None:
        self._launch, self._loaded = launch, loaded
        self._jobs = deque(_jobs(stores, workers, loaded.episodes_at_once))
        self._workers = min(workers, len(self._jobs))
        self.episodes = sum(len(job.episodes) for job in self._jobs)
        self.done, self._lock = 0, threading.Lock()

    def play(self, on_progress: Callable[[int, str], None]) -> None:
        """Stop at the first failure, and raise it once every finished episode is saved."""
        if not self._workers:
            return
        self._on_progress = on_progress
        runners = [self._loaded]
        with ThreadPoolExecutor(self._workers) as threads:
            try:
                runners += (Runner(self._launch) for _ in range(self._workers - 1))
                work = [threads.submit(self._work, runner) for runner in runners]
                ended, _ = wait(work, return_when=FIRST_EXCEPTION)
            finally:
                self._jobs.clear()
                for runner in runners:
                    runner.kill()
                threads.shutdown()
                for runner in runners[1:]:
                    runner.close()
        for future in ended:
            future.result()

    def _work(self, runner: Runner) -> None:
        if runner is not self._loaded:
            runner.load()
        while job := self._next_job():
            self._play(runner, job)

    def _next_job(self) -> _Job | None:
        with suppress(IndexError):
            return self._jobs.popleft()
        return None

    def _play(self, runner: Runner, job: _Job) -> None:
        first, arm, saved_at = job.episodes[0], job.store.arm, time.monotonic()
        finished: list[Batch] = []
        try:
            for batches in runner.play(
                slice_of(arm, first, len(job.episodes)), _CHECKS.get(job.trial)
            ):
                finished += batches
                with self._lock:
                    self.done += units_in(batches)
                    self._on_progress(self.done, str(job.trial))
                if time.monotonic() - saved_at > _SAVE_SECONDS and not arm.is_serial:
                    job.store.save(first, finished)
                    first, finished, saved_at = first + units_in(finished), [], time.monotonic()
        except SubmissionError as error:
            error.when += f" of the trial {job.trial}"
            raise
        finally:
            if finished:
                job.store.save(first, finished)

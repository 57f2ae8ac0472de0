"""The process that a program runs in, and what to say when it raises, hangs or dies."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from cage_audit.audit.runner import turns
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.source import Source
from cage_audit.compat.original.drivers import environment_for
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError, printable
from cage_audit.core.fields import adversary_file
from cage_audit.core.game import Batch, Episode, Layout
from cage_audit.core.registry import parts_of
from cage_audit.core.rpc import Channel

_PROGRAM = Path(turns.__file__).with_name("__main__.py")
_LOOK_SECONDS = 0.25
_LOADING_SECONDS = 300  # at least: a large import, or the engine's first compile, takes minutes


class Launch(NamedTuple):
    source: Source
    log: Path
    arm: Arm  # for its game and its network
    python: str = sys.executable
    checkout: Any = None
    timeout: float = 60  # for one decision


class SubmissionError(InputError):
    def __init__(self, who: str, what: str, where: str | None = None) -> None:
        self.who, self.what, self.where = who, what.rstrip("."), where
        self.when = "as it was loaded"

    def __str__(self) -> str:
        return printable(f"{self.who}, {self.when}, {self.what}.") + (
            f"\n  {printable(self.where)}" if self.where else ""
        )


class NeedsCyborgError(InputError):
    def __init__(self, what: str, reads: list[dict[str, Any]]) -> None:
        lines = [f"This submission needs CybORG's internals: it uses {what}."]
        lines += (
            f"It has read the {read['kind']}, at {read['file']}, line {read['line']}."
            for read in reads
            if "file" in read and read["kind"] in ("busy flag", "true state")
        )
        super().__init__("\n".join(map(printable, lines)))


class Runner:
    """Start one, call `load`, and `close` it whatever happens. The `on_` methods answer it."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._has_engine = launch.python == sys.executable and not launch.checkout
        self._end, far_end = socket.socketpair()
        with far_end, tempfile.TemporaryFile() as shared, launch.log.open("ab") as log:
            shared.truncate(turns.SIZE)
            self._turns, descriptors = (
                turns.Turns(shared.fileno()),
                (far_end.fileno(), shared.fileno()),
            )
            self._process = subprocess.Popen(
                [launch.python, _PROGRAM, *map(str, descriptors)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=descriptors,
                env=environment_for(launch.python) | {"PYTHONUNBUFFERED": "1"},
                process_group=0,
            )
        self._end.settimeout(_LOOK_SECONDS)
        self._channel = Channel(self._end, self._check_on_it)
        self._channel.server = self
        self._last_seen: object = None
        self._referee = parts_of(launch.arm.game).referee()(self.call, launch.checkout is not None)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("on_"):
            raise AttributeError(name)
        return getattr(self._referee, name)

    def load(self) -> dict[str, Any]:
        """What the program says of itself."""
        source, checkout, arm = self._launch.source, self._launch.checkout, self._launch.arm
        about = self.call(
            "load",
            game=arm.game,
            source={k: str(v) if isinstance(v, Path) else v for k, v in source._asdict().items()},
            checkout=checkout and str(checkout.folder.resolve()),
            layout=for_host(arm.rules.layout(arm.settings)),
            has_engine=self._has_engine,
        )
        self.episodes_at_once: int = about["episodes_at_once"]
        return about

    def play(self, arm: Arm, check: str | None = None) -> Iterator[list[Batch]]:
        """See `Referee.play`."""
        play = self._play_within if self._has_engine else self._referee.play
        try:
            yield from play(_anchored(arm), self.episodes_at_once, check)
            return
        except BadAnswerError as refusal:
            error = SubmissionError(refusal.agent, str(refusal))
        except SubmissionError as fault:
            error = fault
        _, episodes, step = self._turns.read()
        error.when = f"on {episodes} at step {step}"
        raise error

    def _play_within(self, arm: Arm, at_once: int, check: str | None) -> Iterator[list[Batch]]:
        self.call("open", arm=arm.model_dump(mode="json"), at_once=at_once, check=check)
        while batches := self.call("next"):
            yield [
                Batch([Episode(*each) for each in episodes], _steps(tuple(steps))(**steps))
                for episodes, steps in batches
            ]

    def on_fault(self, what: str, where: str | None) -> NoReturn:
        raise SubmissionError(self._turns.read()[0], what, where)

    def on_refusal(self, what: str) -> NoReturn:
        raise InputError(what)

    def on_needs_cyborg(self, what: str, reads: list[dict[str, Any]]) -> NoReturn:
        raise NeedsCyborgError(what, reads)

    def call(self, name: str, /, **arguments: Any) -> Any:
        self._last_seen, self._since = None, time.monotonic()
        try:
            return self._channel.call(name, **arguments)
        except (EOFError, ConnectionError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(timeout=2)
            what = f"ended its process with status {self._process.returncode}"
            raise SubmissionError(self._turns.read()[0], what) from None

    def _check_on_it(self) -> None:
        who, *_ = now = self._turns.read()
        if now != self._last_seen:
            self._last_seen, self._since = now, time.monotonic()
        is_slow_work = who in (turns.LOADING, turns.SIMULATOR)
        limit = max(self._launch.timeout, _LOADING_SECONDS * is_slow_work)
        if time.monotonic() - self._since > limit:
            what = f"gave no answer in {limit:g} s. If it is only slow, raise --timeout"
            raise SubmissionError(who, what, self._where_it_hangs())

    def _where_it_hangs(self) -> str | None:
        with self._launch.log.open(errors="replace") as log:
            log.seek(0, os.SEEK_END)
            self._process.send_signal(signal.SIGUSR1)
            time.sleep(0.5)
            stack = re.findall(r'File "(.*)", line (\d+) in (.*)', log.read())
        folder = self._launch.source.folder
        for file, number, function in stack:
            if Path(file).is_relative_to(folder):
                return f"{Path(file).relative_to(folder)}, line {number}, in {function}"
        return None

    def kill(self) -> None:
        """With whatever it started. Another thread may call this."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._end.close()
        self._turns.close()


def units_in(batches: list[Batch]) -> int:
    """How many of an arm's episodes they are. Each may have been played in several cells."""
    cells = [episode.cell for batch in batches for episode in batch.episodes]
    return cells.count(cells[0]) if cells else 0


def for_host(layout: Layout) -> dict[str, Any]:
    return {
        "agents": list(layout.agents),
        "actions": [list(labels) for labels in layout.actions],
        "sizes": [len(labels) for labels in layout.observations],
        "dtype": layout.dtype,
        "message_bits": layout.message_bits,
    }


@cache
def _steps(columns: tuple[str, ...]) -> Any:
    return namedtuple("Steps", columns)


def _anchored(arm: Arm) -> Arm:
    """A program may change its working folder."""
    files = {name: adversary_file(getattr(arm, name)) for name in ("adversary", "scenario")}
    files["defender"] = arm.program
    files["network"] = Path(arm.network) if arm.network and Path(arm.network).is_file() else None
    paths: dict[str, Any] = {name: str(file.absolute()) for name, file in files.items() if file}
    return arm.model_copy(update=paths | {"prices": arm.prices and arm.prices.absolute()})

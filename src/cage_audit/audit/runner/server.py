"""The runner's own work: load a program, answer the auditor, and report how it failed."""

import faulthandler
import os
import platform
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from cage_audit.audit.runner import findings, inputs, loading, locations
from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.host import Host
from cage_audit.audit.runner.turns import LOADING, SIMULATOR, WRAPPER, Turns
from cage_audit.core.errors import InputError
from cage_audit.core.registry import STOCK_GAMES, parts_of
from cage_audit.core.rpc import Channel, Direct


class Server:
    """The `on_` methods are the auditor's calls. The game's host answers any others."""

    def __init__(self, channel: Channel, turns: Turns) -> None:
        self._channel, self._turns = channel, turns
        self._host: Host | None = None

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("on_"):
            raise AttributeError(name)
        return getattr(self._host, name)

    def on_load(
        self,
        game: str,
        source: dict[str, Any],
        checkout: str | None,
        layout: dict[str, Any],
        has_engine: bool,
    ) -> dict[str, Any]:
        """With `has_engine`, the referee comes into this process, and no step crosses a socket."""
        folder, entry = Path(source["folder"]), source["entry"]
        locations.roots[:] = map(Path, filter(None, [source["package"] or folder, checkout]))
        self._inputs = inputs.Inputs(folder, source["is_whole_folder"], self._turns)
        # Another Python need not have the package that adds a game.
        kind = STOCK_GAMES[game].host() if game in STOCK_GAMES else Host
        self._host = host = kind(entry, layout, self._turns, self._inputs)
        if has_engine:
            self._referee = parts_of(game).referee()(Direct(host).call, False)
        host.prepare(Direct(self._referee) if has_engine else self._channel, checkout, has_engine)
        loading.prepare_imports(folder)
        self._inputs.watch()
        described = host.load(seed=0)
        return {
            "name": str(getattr(described, "NAME", "" if host.policy is None else entry)),
            "team": str(getattr(described, "TEAM", "")),
            "technique": str(getattr(described, "TECHNIQUE", "")),
            "episodes_at_once": host.policy.episodes_at_once if host.policy else 1,
            "features": host.on_features(),
            "sources": loading.own_sources(),
            "python": platform.python_version(),
            "libraries": inputs.libraries(),
            "cyborg": host.cyborg,
            "notes": list(loading.notes),
        }

    def on_open(self, arm: dict[str, Any], **how: Any) -> None:
        from cage_audit.core.arm import Arm

        self._turns.give(SIMULATOR)
        self._batches = self._referee.play(Arm.model_validate(arm), **how)

    def on_next(self) -> Any:
        return [(episodes, steps._asdict()) for episodes, steps in next(self._batches, ())]

    def report(self, error: BaseException) -> None:
        traceback.print_exc()
        sys.stdout.flush()
        frames = traceback.extract_tb(error.__traceback__)
        where = locations.blamed((frame.filename, frame.lineno or 0) for frame in reversed(frames))
        if needs := self._host and self._host.needs_cyborg(error, where):
            self._channel.call("needs_cyborg", what=needs, reads=findings.reads.take())
        if isinstance(error, BadAnswerError):
            agents = self._host.layout["agents"] if self._host else ()
            self._turns.give(error.agent if error.agent in (*agents, LOADING) else WRAPPER)
            self._channel.call("fault", what=str(error), where=None)
        if isinstance(error, InputError) and self._turns.who == SIMULATOR:
            self._channel.call("refusal", what=str(error))
        what = f"raised {type(error).__name__}: {error!s:.500}"
        if isinstance(error, ModuleNotFoundError):
            what += f". Install it in {sys.executable}, or give --python a Python that has it"
        if loading.is_reloading():
            what += (
                ". It is imported anew for each episode, so guard what a process may do only once"
            )
        self._channel.call("fault", what=what, where=where and str(where))


def _die_with(auditor: int) -> None:
    """A program that hangs must not outlive an auditor that was killed."""
    while os.getppid() == auditor:
        time.sleep(1)
    os.killpg(0, signal.SIGKILL)


def serve(socket_descriptor: int, turns_descriptor: int) -> None:
    faulthandler.register(signal.SIGUSR1, all_threads=False)  # how the auditor finds a hang
    threading.Thread(target=_die_with, args=[os.getppid()], daemon=True).start()
    end = socket.socket(fileno=socket_descriptor)
    end.set_inheritable(False)
    channel = Channel(end)
    channel.server = server = Server(channel, Turns(turns_descriptor))
    try:
        channel.serve()
    except BaseException as error:
        with suppress(EOFError, OSError):  # the auditor has gone
            server.report(error)

"""Running a game's original in its own Python, under a script of ours that drives it."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cage_audit.compat.launch import unhooked
from cage_audit.core.errors import InputError
from cage_audit.core.rpc import Channel

Ask = Callable[..., Any]  # ask(request, **arguments)

_SETTINGS = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "OMP_NUM_THREADS": "1"}


def environment_for(python: str) -> dict[str, str]:
    """Our own search path would only mislead another Python."""
    dropped = () if python == sys.executable else ("PYTHONPATH", "PYTHONHOME")
    # Under `cage-audit python`, a child would be given our CybORG for the original.
    return {key: value for key, value in unhooked().items() if key not in dropped} | _SETTINGS


@contextmanager
def running(python: str, driver: Path, checkout: Path, title: str) -> Iterator[Ask]:
    """The script `driver` is given the checkout, and answers with `rpc.serve_driver`."""

    def ask(request: str, **arguments: Any) -> Any:
        try:
            return channel.call(request, **arguments)
        except (EOFError, ConnectionError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(timeout=2)  # let it finish its last words
            log.seek(0)
            last_lines = log.read().decode(errors="replace").strip().splitlines()[-1:]
            raise InputError(
                f"CybORG stopped at '{request}': {''.join(last_lines) or 'it gave no reason'}. "
                f"Check that {python} is a Python with CybORG's dependencies, and that "
                f"{checkout} is the {title} release (docs/fidelity.md)."
            ) from None

    end, far_end = socket.socketpair()
    with end, far_end, tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [python, driver, checkout.resolve()],
            stdin=far_end.fileno(),
            stdout=log,
            stderr=log,
            env=environment_for(python),
        )
        far_end.close()
        channel = Channel(end)
        with process:
            try:
                yield ask
            finally:
                process.kill()

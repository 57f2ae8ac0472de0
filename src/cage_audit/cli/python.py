"""`cage-audit python`: a program written for CybORG, on our engine."""

import os
import subprocess
import sys
from typing import Annotated

from typer import Argument, Option

from cage_audit.compat.launch import GAMES, variables_for
from cage_audit.core.errors import InputError

# Whatever follows the first word that is not ours belongs to Python, `--help` included.
SETTINGS = {"ignore_unknown_options": True, "allow_interspersed_args": False}
_UNHOOKED = {"-I", "-E", "-S"}


def python(
    arguments: Annotated[list[str] | None, Argument(metavar="SCRIPT | -m MODULE [ARGS]")] = None,
    game: Annotated[
        str | None, Option(help="cage4 or cage2. By default, the one that the program names.")
    ] = None,
    revision: Annotated[
        str | None,
        Option(help="CAGE 2's: latest or leaderboard. By default the checkout's, or else latest."),
    ] = None,
) -> None:
    """Run a program written for CybORG, and its child processes, on our engine."""
    if game not in (None, *GAMES):
        raise InputError(f"Unknown game {game!r}. Choose {' or '.join(GAMES)}.")
    if revision not in (None, "latest", "leaderboard"):
        raise InputError(f"Unknown revision {revision!r}. Choose latest or leaderboard.")
    for argument in arguments or ():
        if not argument.startswith("-") or argument in ("-m", "-c"):
            break
        if argument in _UNHOOKED:
            raise InputError(f"With {argument}, Python would not load our CybORG. Leave it out.")
    command, variables = (
        [sys.executable, *(arguments or ())],
        os.environ | variables_for(game, revision),
    )
    if os.name == "nt":  # there, exec would leave the terminal to the shell
        sys.exit(subprocess.run(command, env=variables).returncode)
    os.execve(sys.executable, command, variables)

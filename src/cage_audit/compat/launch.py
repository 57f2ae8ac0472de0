"""Which game a program's `CybORG` is, and how its child processes come to have the same."""

import linecache
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from cage_audit.compat.limits import callers

GAME_VARIABLE, REVISION_VARIABLE = "CAGE_AUDIT_GAME", "CAGE_AUDIT_REVISION"
_STARTUP = str(Path(__file__).with_name("startup"))
# Both challenges call their package CybORG. Only one of them has each of these names.
_SIGNS = {
    "cage4": r"Enterprise(Scenario|MAE)|blue_agent_|CybORG\.Simulator\.Actions|TernaryEnum|"
    r"-m CybORG\.Evaluation\.evaluation \S",  # CAGE 2's takes no arguments
    "cage2": r"Scenario(2|1b)\.yaml|B_lineAgent|RedMeanderAgent|ChallengeWrapper|Shared\.Actions|"
    r"TrinaryEnum",
}
GAMES = tuple(_SIGNS)
_MOST_FILES = 200


def variables_for(game: str | None = None, revision: str | None = None) -> dict[str, str]:
    """What a Python process needs in its environment. With no game, it works that out."""
    folders = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    path = os.pathsep.join(dict.fromkeys([_STARTUP, *folders]))
    variables = {"PYTHONPATH": path, GAME_VARIABLE: game, REVISION_VARIABLE: revision}
    # A test module that stops as it is imported fails, but the others still run.
    options = os.environ.get("PYTEST_ADDOPTS", "")
    variables["PYTEST_ADDOPTS"] = f"{options} --continue-on-collection-errors"
    return {name: value for name, value in variables.items() if value}


def unhooked() -> dict[str, str]:
    """This process's environment, for a child that must have the real CybORG."""
    variables = dict(os.environ)
    folders = variables.pop("PYTHONPATH", "").split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if folder != _STARTUP)
    return variables | ({"PYTHONPATH": path} if path else {})


def game_of(checkout: Path | None) -> str:
    if chosen := os.environ.get(GAME_VARIABLE):
        if chosen not in GAMES:
            raise ImportError(f"{GAME_VARIABLE} is {chosen!r}. Set it to {' or '.join(GAMES)}.")
        return chosen
    importing = (frame.f_code.co_filename for frame in callers())
    if game := _named_in(map(_code_in, importing)) or _named_in([" ".join(sys.orig_argv)]):
        return game
    if checkout:
        return "cage2" if (checkout / "CybORG.py").exists() else "cage4"
    neighbours = sorted(program_folder().glob("*.py"))[:_MOST_FILES]
    return _named_in(map(_code_in, neighbours)) or "cage4"


def _named_in(texts: Iterable[str]) -> str | None:
    for text in texts:
        games = [game for game, sign in _SIGNS.items() if re.search(sign, text)]
        if len(games) == 1:
            return games[0]
    return None


def _code_in(file: str | Path) -> str:
    return re.sub("#.*", "", "".join(linecache.getlines(str(file))))


def program_folder() -> Path:
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    is_script = script and getattr(sys.modules["__main__"], "__spec__", None) is None
    return Path(str(script)).resolve().parent if is_script else Path.cwd()

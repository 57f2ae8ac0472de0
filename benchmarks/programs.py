"""Whole CybORG programs, from start to end, as `worker.py` describes a piece of work.

They run on the original if they are given its `checkout`, and else under `cage-audit python`.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

# The other files hold the time, or list the agents in an order that follows Python's hash seed.
SCORE_FILES = ("scores.txt", "summary.txt")
SUBMISSION = """
from CybORG.Agents import BaseAgent
from CybORG.Agents.Wrappers import BlueFlatWrapper

class RestoreOnAlert(BaseAgent):
    def get_action(self, observation, action_space):
        alerts = observation[28:44].nonzero()[0]
        return 33 + int(alerts[0]) if len(alerts) else 49

class Submission:
    NAME = TEAM = TECHNIQUE = "Restore on alert"
    AGENTS = {f"blue_agent_{n}": RestoreOnAlert(f"blue_agent_{n}") for n in range(5)}
    wrap = BlueFlatWrapper
"""


def _run(game: str, checkout: str | None, *arguments: str) -> bytes:
    ours = [str(Path(sys.executable).with_name("cage-audit")), "python", "--game", game]
    command = [*([sys.executable] if checkout else ours), *arguments]
    variables = os.environ | {"PYTHONPATH": checkout or ""}
    return subprocess.run(command, env=variables, check=True, stdout=subprocess.PIPE).stdout


def script(game: str, file: str, checkout: str | None = None) -> Callable:
    return lambda: (1, hashlib.sha256(_run(game, checkout, file)).hexdigest())


def evaluator(episodes: int, checkout: str | None = None) -> Callable:
    """CAGE 4's, with a rule-based submission. Its result is what it writes of two episodes."""

    def evaluate(count: int) -> str:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "submission.py").write_text(SUBMISSION)
            options = folder, f"{folder}/out", "--seed", "0", "--max-eps", str(count)
            _run("cage4", checkout, "-m", "CybORG.Evaluation.evaluation", *options)
            written = b"".join(Path(folder, "out", name).read_bytes() for name in SCORE_FILES)
        return hashlib.sha256(written).hexdigest()

    if episodes == 2:
        return lambda: (2, evaluate(2))
    of_two = evaluate(2)
    return lambda: (episodes, evaluate(episodes) and of_two)

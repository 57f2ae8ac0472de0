"""What decides each result of the workflow, as a file that the result depends on.

A key file is written only when its digest changes, so the workflow makes a result again exactly
then. Unlike the dates of a result's sources, or Snakemake's own records, a key survives a copy, a
checkout and an archive.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path

from cage_audit.core.arm import Arm
from cage_audit.core.code import Stage, code_digest
from cage_audit.core.errors import InputError
from cage_audit.core.fields import load_adversary
from cage_audit.core.files import project_file, write_atomically
from cage_audit.paper.study.config import Study
from cage_audit.paper.study.rows import Run, located
from cage_audit.paper.study.searches import Search
from cage_audit.weights.finding import load_weights


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _contents(files: Iterable[Path]) -> list[str]:
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


@cache
def _weights(defender: str, path: Path) -> str | None:
    try:
        return load_weights(defender, path).digest
    except InputError:
        return None  # the job that plays them says why


def _game(arm: Arm) -> list[object]:
    """Its adversary and scenario, by what they define."""
    return [
        asdict(load_adversary(arm.adversary, arm.game)),
        arm.rules.scenario_changes(arm.settings),
    ]


def of_playing(arm: Arm, is_trained_here: bool = False) -> str:
    """Weights that the workflow trains reach their arm by the rule that makes them."""
    prices, weights = arm.load_prices(), None if is_trained_here else arm.weights
    return _digest(
        code_digest(Stage.PLAYING),
        arm.model_dump(exclude={"weights", "prices"}),
        _game(arm),
        arm.built_in and asdict(arm.built_in.behaviour(arm)),
        prices and prices.for_header(),
        _weights(arm.defender, weights) if weights else arm.weights,
    )


def of_searching(search: Search) -> str:
    return _digest(of_playing(search.arm), search.objective, search.budget)


def of_training(run: Run) -> str:
    """Its settings are not in it: they choose its folder."""
    return _digest(code_digest(Stage.TRAINING), _game(run.settings.arm))


def of_summarising() -> str:
    return code_digest(Stage.SUMMARISING)


def of_reporting(study: Study) -> str:
    """Tables, figures and pages are quick to make, so one key stands for them all."""
    sheets = [*map(located, study.files), project_file("config/published.csv")]
    return _digest(
        code_digest(Stage.REPORTING),
        study.model_dump(exclude={"output"}),
        _contents(filter(Path.is_file, sheets)),
    )


@cache
def _is_outdated(trace: Path, _date: int) -> bool:
    from cage_audit.audit.programs import is_current  # only a study with a program needs these
    from cage_audit.traces.reader import Trace

    try:
        return not is_current(Trace(trace))
    except InputError:
        return True


def key_file(output: Path, name: str, key: str, plays_program: bool = False) -> Path:
    """Only its trace knows which files a user's program opens. If one of those has changed, a
    second line marks that trace, by its date, as outdated.
    """
    path, result = output / f"keys/{name}.sha256", output / name
    earlier = path.read_text(encoding="utf-8").split() if path.exists() else []
    lines = [key, *earlier[1:]]
    if plays_program and result.exists() and _is_outdated(result, result.stat().st_mtime_ns):
        lines = [key, str(result.stat().st_mtime_ns)]
    if lines != earlier:
        write_atomically(path, "\n".join([*lines, ""]))
    return path

"""What ties a summary to its arm. No checksum covers a folder, so each is the same anywhere."""

import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.fields import adversary_file, load_adversary
from cage_audit.traces import upgrades
from cage_audit.traces.schema import chosen_settings
from cage_audit.weights.finding import load_weights, replaced_digests

# Training rounds differently on each machine, so a study's run goes by its settings and update.
_RUNS_CHECKPOINT = re.compile(r"(?<=/)[0-9a-f]{8}/update-\d+(?=\.safetensors$)")


def _checksum(value: object) -> int:
    return zlib.crc32(json.dumps(value).encode())


def arm_checksum(arm: Mapping[str, Any]) -> int:
    """Of every setting of an arm, as JSON, that is not the default. Files have their own."""
    settings = chosen_settings({**arm, "weights": bool(arm["weights"]) or None, "prices": None})
    names = {key: Path(value).name for key, value in settings.items() if isinstance(value, str)}
    return _checksum(sorted((settings | names).items()))


def _run_and_update(weights: str | Path) -> str | None:
    found = _RUNS_CHECKPOINT.search(Path(weights).as_posix())
    return found and found[0]


def checksums(header: Mapping[str, Any]) -> dict[str, int]:
    """The columns for a trace: of its arm, and of each file that the arm names."""
    arm = header["arm"]
    columns = {"arm_checksum": arm_checksum(arm)}
    if arm["weights"]:
        weights = _run_and_update(arm["weights"]) or header["weights"]["digest"]
        columns["weights_checksum"] = _checksum(weights)
    if adversary_file(arm["adversary"]):
        columns["adversary_checksum"] = _checksum(header["adversary"])
    if header["scenario"]:
        columns["scenario_checksum"] = _checksum(header["scenario"])
    if header["prices"]:
        columns["prices_checksum"] = _checksum(header["prices"])
    return columns


def _accepted_contents(arm: Arm) -> dict[str, list[object]]:
    """What those columns may have been made from. Weights that are gone cannot be checked."""
    files: dict[str, list[object]] = {
        "adversary": [asdict(load_adversary(arm.adversary, arm.game))],
        "scenario": [arm.rules.scenario_changes(arm.settings)],
    }
    if arm.weights and (run := _run_and_update(arm.weights)):
        files["weights"] = [run]
    elif arm.weights and arm.weights.exists():
        today = load_weights(arm.defender, arm.weights).digest
        files["weights"] = [today, *replaced_digests(arm.weights)]
    if prices := arm.load_prices():
        files["prices"] = [prices.for_header()]
    return files


def check_arm(summary: pd.DataFrame, arm: Arm, path: Path) -> None:
    """A summary from before the files had checksums is held to its arm's alone."""

    def refusal(what: str) -> InputError:
        return InputError(
            f"{path} was played with other {what} than its arm has in the study's config. "
            "Play the arm again, or give the config that made it."
        )

    accepted = arm_checksum(arm.model_dump(mode="json")), *upgrades.arm_checksums(arm, summary)
    if "arm_checksum" not in summary or not summary["arm_checksum"].isin(accepted).all():
        raise refusal("settings")
    for kind, contents in _accepted_contents(arm).items():
        column = f"{kind}_checksum"
        if column in summary and not summary[column].isin([*map(_checksum, contents)]).all():
            raise refusal("adversary's odds" if kind == "adversary" else kind)


class SideBySide:
    """Checks summaries that will be compared. Each file of weights must mean the same in all."""

    def __init__(self) -> None:
        self._first: dict[Path, tuple[int, Path]] = {}  # by weights: a checksum, and its summary

    def check(self, summary: pd.DataFrame, arm: Arm, path: Path) -> None:
        check_arm(summary, arm, path)
        if arm.weights and "weights_checksum" in summary:
            checksum = summary["weights_checksum"].iloc[0]
            expected, other = self._first.setdefault(arm.weights, (checksum, path))
            if checksum != expected:
                raise InputError(
                    f"{other} and {path} score {arm.weights} as two different releases shipped "
                    "it. Play every arm of that file again, or delete the older summaries."
                )

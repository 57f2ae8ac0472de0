"""All that is known of older formats. A file is brought up to date here, as it is opened.

Each function takes the values of any version that a release wrote, and returns today's.
"""

import json
import zlib
from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.arm import Arm
from cage_audit.core.prices import load_prices
from cage_audit.traces.schema import chosen_settings

# Release 0.1 knew one game, scenario and length, and these codes.
_ONLY_GAME = {"game": "cage4", "revision": "latest", "scenario": "default", "steps": 500}
_TARGETS, _RESTORE, _IMPACT = 256, 4, 16
_HARMS = ("local_work", "access", "impact", "failed_impact")
_PROGRAMS_SAMPLER = "its own, with Python's, numpy's and torch's generators seeded"


def header(values: dict[str, Any]) -> dict[str, Any]:
    if values["version"] > 2:
        return values
    return values | {"arm": _ONLY_GAME | values["arm"], "scenario": {}, "repeats_cyborg": None}


def columns(values: dict[str, NDArray], version: int) -> dict[str, NDArray]:
    """Format 2 charged only for Restores. It did not say what red failed at, or whom it harmed."""
    if version > 2:
        return values
    verbs, targets = np.divmod(values["red"], _TARGETS)
    impacts = np.zeros_like(values["compromised"])
    episode, step, agent = np.nonzero(verbs == _IMPACT)
    impacts[episode, step, targets[episode, step, agent]] = True
    # The hosts are known on a step whose Impacts all worked, or all failed.
    known = values["harms"] == impacts.sum(axis=2, keepdims=True)
    known &= ["impact" in harm for harm in _HARMS]
    return values | {
        "executed_charge": (values["executed"] // _TARGETS == _RESTORE).sum(axis=2),
        "red_worked": np.ones_like(verbs, bool),
        **{f"harmed_{harm}": impacts & known[:, :, [n]] for n, harm in enumerate(_HARMS)},
    }


def card(values: dict[str, Any], version: int) -> dict[str, Any]:
    """The audit behind version 1 missed several ways of reading the busy flag or the true state."""
    if version > 1:
        return values
    kinds = ["busy flag", "true state"] * (values["sampler"] == _PROGRAMS_SAMPLER)
    read = [each["kind"] for each in values["privileged_reads"]]
    possible = [{"kind": kind} for kind in kinds if kind not in read]
    return _ONLY_GAME | values | {"scenario": {}, "possible_reads": possible}


def arm_checksums(played: Arm, columns: Container[str]) -> list[int]:
    """What format 2 of a summary holds for this arm. It has none for a setting that came later.

    A checksum cannot be turned into today's without its arm, so this is asked as the two meet.
    """
    arm = played.model_dump(mode="json")
    keys = ["patches", "protocol", "sampler", "draw", "first_seed", "episodes"]
    keys += ["rule", "gap", "budget", "delivery"]
    others = ("defender", "adversary", "weights", "cap", "blind", "prices", *_ONLY_GAME)
    if chosen_settings(arm).keys() - {*keys, *others}:
        return []
    settings = [Path(arm["defender"]).name, *(arm[key] for key in keys)]
    game = [arm["game"], arm["revision"], arm["steps"], Path(arm["scenario"]).name]
    game *= game != [_ONLY_GAME[key] for key in ("game", "revision", "steps", "scenario")]
    files = [Path(arm["adversary"]).name, arm["weights"] is None]
    is_limited = arm["cap"] is not None or arm["blind"]
    unnamed = {played.prices is None}  # only whether a file named the prices
    if "prices_checksum" in columns:
        unnamed = {True, False}
    elif played.prices and load_prices(played.prices).for_header() == load_prices().for_header():
        unnamed.add(True)
    spellings = (
        settings + [arm["cap"], arm["blind"], each] * is_limited + game for each in unnamed
    )
    return [zlib.crc32(json.dumps([each, files]).encode()) for each in spellings]

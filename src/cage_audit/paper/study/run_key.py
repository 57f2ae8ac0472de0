"""The key that names a training run's folder, and ties each kept summary to its run.

Users' folders and summaries hold this key, so its spelling is a stored format. It is made from
values alone. A later setting joins the key only where it differs from its default.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

_DEFAULTS = {  # the value that a setting has when the key leaves it out
    "defender": None,
    "seed": None,
    "adversary": "stock",
    "steps": 500,
    "learning_rate_scale": 1.0,
    "budget": "small",
    "weights": None,
    "checkpoint_every": None,
}
_SWITCHES = (
    *("busy_check", "greedy", "seeded_sampler", "distinct_simulators", "fresh_networks"),
    *("seeded_workers", "private_shuffles", "episodes_played", "episodes_read"),
    *("concatenating_head", "warm_start"),
)


def run_key(values: Mapping[str, Any], defaults: Mapping[str, Any], files: Iterable[Path]) -> str:
    """`values` holds every setting and switch of a run, and `files` those that it names."""
    later = sorted(values.keys() - {*_DEFAULTS, *_SWITCHES, "patches"})
    usual = _DEFAULTS | {key: defaults.get(key) for key in later}
    options = [
        f"--{key.replace('_', '-')}={values[key]}" for key in usual if values[key] != usual[key]
    ]
    options += [f"--patch={patch}" for patch in sorted(values["patches"])]
    switches = ", ".join(f"{key}={values[key]}" for key in _SWITCHES)
    digest = hashlib.sha256(f"({options}, Behaviour({switches}))".encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:8]

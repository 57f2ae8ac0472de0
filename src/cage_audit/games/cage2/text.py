"""Observations and actions in plain words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cage_audit.games.cage2.network import Outline
from cage_audit.games.cage2.spec import HOST_NAMES, Activity, Belief, RedVerb


def describe_observation(observation: ArrayLike, hosts: Sequence[str] = HOST_NAMES) -> str:
    """A line for each host that shows anything, in the words of CybORG's table."""
    pairs = np.asarray(observation, int).reshape(len(hosts), 2, 2) @ (2, 1)
    lines = [
        f"{name}: activity {Activity(activity).name.lower()}, "
        f"compromised {Belief(belief).name.lower()}"
        for name, (activity, belief) in zip(hosts, pairs.tolist(), strict=True)
        if activity or belief
    ]
    return "\n".join(lines) or "No activity, and no host is known to be compromised."


def describe_red_action(verb: int, target: int, outline: Outline) -> str:
    """Such as `Sweep User` or `Exploit Enterprise1`."""
    name = RedVerb(verb).name.capitalize()
    if verb == RedVerb.SLEEP:
        return name
    return (
        f"{name} {(outline.subnet_names if verb == RedVerb.SWEEP else outline.host_names)[target]}"
    )

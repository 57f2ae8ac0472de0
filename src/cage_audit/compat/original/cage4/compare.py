"""Playing one episode on both engines in lockstep, to find where they first differ."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cage_audit.compat.cage4.raw.blue import raw_observation
from cage_audit.compat.original.cage4.checkout import Checkout
from cage_audit.compat.original.cage4.driver import spelt_observation
from cage_audit.compat.original.cage4.mirror import Mirror
from cage_audit.compat.original.cage4.recordings import Snapshots
from cage_audit.compat.original.cage4.replay import Difference
from cage_audit.core.arm import Arm
from cage_audit.games.cage4.engine.layout import BLUE_AGENTS, HOST_NAMES, SUBNET_NAMES
from cage_audit.games.cage4.engine.mission import Harm
from cage_audit.games.cage4.engine.simulator import Simulator
from cage_audit.games.cage4.engine.state import SAW_FILE
from cage_audit.games.policy import Policy


def first_difference(
    arm: Arm, defender: Policy, checkout: Checkout, seed: int
) -> Difference | None:
    """The defender watches our engine, and both engines are sent its actions.

    So are those of an attacker that is no script.
    """
    assert arm.built_in
    ours = Simulator([seed], arm.adversary, arm.steps, arm.scenario)
    settings = arm.settings._replace(adversary=None) if ours.attacker else arm.settings
    with checkout.simulator(seed, settings) as theirs:
        engines = theirs, ours
        for engine in engines:
            engine.reset()
        snapshots = [Snapshots(engine) for engine in engines]
        fields = [each.at_reset() | _raw(engines[at]) for at, each in enumerate(snapshots)]
        for field, values in _differing(*fields):
            return Difference(seed, None, field, values[0], values[1], "CybORG")
        sight = ours.sight(arm.built_in.reads_in(arm), [arm.policy_seed(seed)])
        defender.start(sight)
        for step in range(ours.length + defender.plays_overtime):
            decision, fields = defender.decide(sight), []
            ours.step(decision.actions, decision.messages)
            if ours.attacker:
                theirs.follow(ours)
            theirs.step(decision.actions, decision.messages)
            for engine, snapshot in zip(engines, snapshots, strict=True):
                fields.append(snapshot.after_step() | _beyond_recordings(engine) | _raw(engine))
            for field, values in _differing(*fields):
                return Difference(seed, step, field, values[0], values[1], "CybORG")
    return None


def _differing(theirs: dict[str, Any], ours: dict[str, Any]) -> Iterator[tuple[str, tuple]]:
    return ((name, (theirs[name], ours[name])) for name in ours if theirs[name] != ours[name])


def _raw(engine: Simulator) -> dict[str, str]:
    """Without the messages, which the flat observations hold."""
    if isinstance(engine, Mirror):
        observations = engine.raw_observations
    else:
        whole = (raw_observation(engine.worlds[0], agent) for agent in range(BLUE_AGENTS))
        observations = [spelt_observation(observation) for observation in whole]
    return {f"raw observation {agent}": text for agent, text in enumerate(observations)}


def _beyond_recordings(engine: Simulator) -> dict[str, Any]:
    """The rest of what a trace holds."""
    world = engine.worlds[0]
    return {
        "phase": int(world["phase"]),
        "dense_file": [HOST_NAMES[host] for host in np.flatnonzero(world["seen"] & SAW_FILE)],
        "harms": {
            f"{SUBNET_NAMES[subnet]} {Harm(harm).name.lower()}": int(world["harms"][subnet, harm])
            for subnet, harm in np.argwhere(world["harms"])
        },
    }

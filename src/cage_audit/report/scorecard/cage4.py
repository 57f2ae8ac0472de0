"""What is CAGE 4's in an audit's report."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Episode
from cage_audit.games.cage4.columns import Steps
from cage_audit.games.cage4.engine.actions import TARGETS, Fate, Verb, aims_at_host
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    PHASES,
    SLOTS,
    SUBNETS,
    Subnet,
    zones_of,
)
from cage_audit.games.cage4.engine.mission import Harm
from cage_audit.games.cage4.metrics.losses import penalties_by_zone
from cage_audit.games.cage4.metrics.precision import CRITERIA, RECOVERIES
from cage_audit.games.cage4.scenario import as_scenario
from cage_audit.games.cage4.story import PHASE_NAMES, ZONE_NAMES
from cage_audit.report.scorecard.extras import Extras, Loss
from cage_audit.report.scorecard.lineup import Column, Entry, Lineup, mean, shown
from cage_audit.report.table import Table
from cage_audit.stats.intervals import Estimate, t_interval
from cage_audit.traces.reader import Trace

_CAUSES = {
    Harm.LOCAL_WORK: "Degraded services",
    Harm.IMPACT: "Impacts that worked",
    Harm.FAILED_IMPACT: "Impacts that failed",
    Harm.ACCESS: "Its own blocks",
}
_CHARGES = ("Charges for actions", "Charges for dropped actions")


def shorter_scorings(arm: dict[str, Any], episode: Episode) -> range:
    """CybORG signals the end a step early, and the challenge's evaluator drops one more reward."""
    return range(arm["steps"] - 1 - (arm["protocol"] == "as-published"), episode.steps_scored)


def actions(lineup: Lineup) -> Table:
    def never_ran(each: Entry) -> Estimate:
        forgiven = each.by_seed("executed_score") - each.by_seed("score")
        return t_interval(forgiven - each.by_seed("penalties_failed_impact"))

    return lineup.table(
        "What became of the actions",
        "Means for an episode at stock. Sleep and Monitor do nothing, and are not counted. A busy "
        "agent drops an action, and CybORG rejects an invalid one. The wrapper turns a masked "
        "index into Sleep before it is sent. The executed-effects score forgives the last two.",
        {
            **{
                fate.title(): mean(f"actions_{fate}")
                for fate in ("sent", "executed", "dropped", "invalid", "masked")
            },
            "Charge": mean("charge"),
            "Charge for Restores that never ran": shown(never_ran, interval=False),
            "Penalty for Impacts that failed": mean("penalties_failed_impact"),
        },
    )


def security(lineup: Lineup) -> Table:
    def downtime(each: Entry) -> Estimate:
        duration = as_scenario(lineup.scenario).rules()["duration"][Verb.RESTORE]
        return Estimate(each.mean("restores_executed").value * duration)

    return lineup.table(
        "Security in plain terms",
        "Means for an episode at stock. Hosts are those that blue defends, and time to recover is "
        "over the compromises that ended. Tasks and Impacts count in the contractor network too, "
        "which nobody defends. A user's task fails on a service that the attacker has degraded, "
        "or at the defender's firewall. CybORG lets users work through a Restore, so Restores "
        "fail no task: their host-steps are the downtime that it ignores.",
        {
            "Host-steps compromised": mean("owned_compromised_steps"),
            "Compromises ended": mean("recoveries"),
            "Steps to recover": shown(
                lambda each: each.ratio("recovery_steps", "recoveries"), 1, False
            ),
            "Compromised at the end": mean("unrecovered"),
            "Impacts that worked": mean("harms_impact"),
            "Tasks failed by the attacker": mean("harms_local_work"),
            "Tasks failed by own blocks": mean("harms_access"),
            "Host-steps under own Restores": shown(downtime),
        },
    )


def precision(lineup: Lineup) -> Table:
    def column(verb: str, criterion: str) -> Column:
        return shown(lambda each: each.percent(f"{verb}_{criterion}", f"{verb}s_executed"))

    return lineup.table(
        "Recovery precision, %",
        "Executed recoveries at stock whose host was compromised before the step, was so after it, "
        "or had been reported since its last recovery. With no recovery it is undefined.",
        {
            f"{verb.title()}, {criterion.replace('_', ' ')}": column(verb, criterion)
            for verb in (verb.name.lower() for verb in RECOVERIES)
            for criterion in CRITERIA
        },
    )


def losses(trace: Trace) -> Iterator[Loss]:
    scenario = trace.header["scenario"]
    penalties, charges = np.zeros((PHASES, SUBNETS, len(Harm))), np.zeros((PHASES, SUBNETS, 2))
    for _, steps in trace:
        penalties += penalties_by_zone(steps, scenario).sum(axis=0)
        charges += _charges_by_zone(steps, as_scenario(scenario).rules())
    for subnet, zone in ZONE_NAMES.items():
        if subnet == Subnet.INTERNET and not (
            penalties[:, subnet].any() or charges[:, subnet].any()
        ):
            continue
        for phase, name in enumerate(PHASE_NAMES):
            for harm, cause in _CAUSES.items():
                # Nobody defends the contractor network, but blue's firewall can stop its users.
                is_fixed = subnet == Subnet.CONTRACTOR_NETWORK and harm != Harm.ACCESS
                yield Loss(zone, name, cause, penalties[phase, subnet, harm], is_fixed)
            for cause, points in zip(_CHARGES, charges[phase, subnet], strict=True):
                yield Loss(zone, name, cause, points)


def _charges_by_zone(steps: Steps, rules: np.void) -> NDArray:
    """[phase, subnet, whether it was dropped]. An action with no target is its agent's zone's."""
    verbs, targets = np.divmod(steps.sent, TARGETS)
    dropped, invalid = steps.fate == Fate.DROPPED, steps.fate == Fate.INVALID
    costs, faults = rules["cost"][verbs] * steps.scored[..., None], rules["faults"]
    if not faults["dropped_actions_charged"]:
        costs[dropped] = 0
    if not faults["invalid_actions_mispriced"]:
        costs = np.where(invalid, rules["cost"][Verb.INVALID] * steps.scored[..., None], costs)
    on_host = np.array([aims_at_host(verb) for verb in Verb])[verbs]
    on_link = np.isin(verbs, (Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE))
    homes = [zones_of(agent)[0] for agent in range(BLUE_AGENTS)]
    zones = np.where(on_host, targets // SLOTS, np.where(on_link, targets % SUBNETS, homes))
    places = (steps.phase[..., None].astype(int) * SUBNETS + zones) * 2 + dropped
    return np.bincount(places.ravel(), costs.ravel(), PHASES * SUBNETS * 2).reshape(PHASES, -1, 2)


EXTRAS = Extras(
    adversaries=("wrecker", "discovery"),
    evaluator="plays every episode on one simulator, built from the first seed, and leaves out the "
    "last reward",
    has_busy_flag=True,
    scale="Zero is perfect",
    tables={"actions": actions, "security": security, "precision": precision},
    losses=losses,
    phase="Phase",
    shorter_scorings=shorter_scorings,
)

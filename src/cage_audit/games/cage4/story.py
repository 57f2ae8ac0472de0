"""An episode of a CAGE 4 trace, for the viewer: see `games.story`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Episode
from cage_audit.games.cage4.columns import HARMED_COLUMNS, Steps
from cage_audit.games.cage4.engine.actions import (
    SLEEP,
    TARGETS,
    VERB_NAMES,
    Fate,
    Verb,
    aims_at_host,
)
from cage_audit.games.cage4.engine.layout import (
    BLUE_AGENTS,
    DEFENDER,
    FIRST_SERVER,
    FIRST_USER,
    HOSTS,
    NOBODY,
    RED_AGENTS,
    SLOTS,
    SORTED_SLOTS,
    SUBNETS,
    Subnet,
)
from cage_audit.games.cage4.engine.mission import Harm
from cage_audit.games.cage4.scenario import as_scenario
from cage_audit.games.recorder import Origin
from cage_audit.games.story import NO_HOST, OVER_THE_CAP, Action, Loss, Mark, Story, Zone

ZONE_NAMES = {  # in the order in which they are drawn
    Subnet.RESTRICTED_ZONE_A: "Restricted A",
    Subnet.OPERATIONAL_ZONE_A: "Operational A",
    Subnet.RESTRICTED_ZONE_B: "Restricted B",
    Subnet.OPERATIONAL_ZONE_B: "Operational B",
    Subnet.PUBLIC_ACCESS_ZONE: "Public",
    Subnet.ADMIN_NETWORK: "Admin",
    Subnet.OFFICE_NETWORK: "Office",
    Subnet.CONTRACTOR_NETWORK: "Contractor",
    Subnet.INTERNET: "Internet",
}
_SLOTS = (
    "router",
    *(f"user {number}" for number in range(FIRST_SERVER - FIRST_USER)),
    *(f"server {number}" for number in range(SLOTS - FIRST_SERVER)),
)
_HOST_NAMES = [f"{ZONE_NAMES[Subnet(h // SLOTS)]} {_SLOTS[h % SLOTS]}" for h in range(HOSTS)]
PHASE_NAMES = ("Planning", "Mission A", "Mission B")
_BLUE = [f"Blue {agent}" for agent in range(BLUE_AGENTS)]
_RED = [f"Red {agent}" for agent in range(RED_AGENTS)]
_ALERT = Mark("!", "an alert")
_MALWARE = Mark("F", "malware found by Analyse", 3)
_EARLIER_MALWARE = Mark("f", "malware since its last Restore", 3, lasts=True)
_EARLIER_ALERT = Mark("•", "an alert since its last Restore", 1, lasts=True)
_CAUSES = {
    Harm.LOCAL_WORK: "A user's work failed",
    Harm.ACCESS: "A user could not reach a server",
    Harm.IMPACT: "Red stopped an operational service",
    Harm.FAILED_IMPACT: "Red tried an Impact, which failed",
}
_REFUSALS = {Fate.DROPPED: "dropped: the agent was busy", Fate.INVALID: "rejected: not its host"}


def tell(header: Mapping[str, Any], episode: Episode, steps: Steps) -> Story:
    rules = as_scenario(header["scenario"]).rules()
    seen, decoys, blocks = _kept_by_blue(steps)
    phases, firsts = np.unique(steps.phase, return_index=True)
    return Story(
        host_names=_HOST_NAMES,
        zones=[_zone(subnet, episode.hosts) for subnet in ZONE_NAMES],
        blue=_BLUE,
        red=_RED,
        phases={int(first): PHASE_NAMES[p] for p, first in zip(phases, firsts, strict=True)},
        access=steps.compromised.astype(int) + steps.privileged,
        seen=seen,
        decoys={"": decoys},  # a trace does not say of which kind each is
        blocks=blocks[:, list(ZONE_NAMES)][:, :, list(ZONE_NAMES)],
        actions=[*_blue_actions(steps), *_red_actions(steps)],
        losses=[*_charges(steps, rules), *_penalties(steps, rules)],
    )


def _zone(subnet: Subnet, present: list[int]) -> Zone:
    hosts = {
        host: _SLOTS[host % SLOTS][0].upper() + _SLOTS[host % SLOTS][-1]
        for host in (subnet * SLOTS + SORTED_SLOTS).tolist()
        if host in present
    }
    note = "no defender" if DEFENDER[subnet] == NOBODY else _BLUE[DEFENDER[subnet]]
    return Zone(ZONE_NAMES[subnet], hosts, note)


def _kept_by_blue(steps: Steps) -> tuple[dict[Mark, NDArray], NDArray, NDArray]:
    """Marks, decoys and blocks: what follows from blue's own actions and reports."""
    is_watched = DEFENDER[np.arange(HOSTS) // SLOTS] != NOBODY
    alerts, files = steps.reported & ~steps.dense_file & is_watched, steps.dense_file & is_watched
    had_alert, has_malware = np.zeros((2, *alerts.shape), bool)
    decoys, blocks = np.zeros(alerts.shape, int), np.zeros((len(alerts), SUBNETS, SUBNETS), bool)
    for step, executed in enumerate(steps.executed):
        for kept in (had_alert, has_malware, decoys, blocks):
            kept[step] = kept[max(step - 1, 0)]
        for verb, target in zip(*np.divmod(executed, TARGETS), strict=True):
            if verb == Verb.RESTORE:
                decoys[step, target] = had_alert[step, target] = has_malware[step, target] = 0
            elif verb == Verb.DEPLOY_DECOY:
                decoys[step, target] += 1
                alerts[step, target] = False  # a trace cannot tell one from the decoy's report
            elif verb in (Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE):
                blocks[step, target % SUBNETS, target // SUBNETS] = verb == Verb.BLOCK_TRAFFIC_ZONE
        had_alert[step] |= alerts[step]
        has_malware[step] |= files[step]
    seen = {
        _ALERT: alerts,
        _MALWARE: files,
        _EARLIER_MALWARE: has_malware,
        _EARLIER_ALERT: had_alert,
    }
    return seen, decoys, blocks


def _described(action: int) -> tuple[str, int]:
    """Its verb, and its host if it has one."""
    verb, target = divmod(int(action), TARGETS)
    if verb in (Verb.ALLOW_TRAFFIC_ZONE, Verb.BLOCK_TRAFFIC_ZONE):
        source, zone = (ZONE_NAMES[Subnet(each)] for each in divmod(target, SUBNETS))
        return f"{VERB_NAMES[verb]} from {source} to {zone}", NO_HOST
    if verb == Verb.DISCOVER_REMOTE_SYSTEMS:
        return f"{VERB_NAMES[verb]} {ZONE_NAMES[Subnet(target)]}", NO_HOST
    has_host = (aims_at_host(verb) or verb > Verb.INVALID) and target < HOSTS
    return VERB_NAMES[verb], target if has_host else NO_HOST


def _blue_actions(steps: Steps) -> Iterator[Action]:
    for agent, name in enumerate(_BLUE):
        # An action that is still under way when the episode ends takes effect after it.
        ends = np.append(np.flatnonzero(steps.executed[:, agent] != SLEEP), len(steps.reward))
        for step, sent in enumerate(steps.sent[:, agent]):
            fate, origin = Fate(steps.fate[step, agent]), steps.origin[step, agent]
            if origin == Origin.CAP and steps.proposed[step, agent] != SLEEP:
                proposed = _described(steps.proposed[step, agent])
                yield Action(step, name, *proposed, OVER_THE_CAP, is_dropped=True)
            elif fate != Fate.ACCEPTED and sent // TARGETS > Verb.MONITOR:
                yield Action(step, name, *_described(sent), _REFUSALS[fate], is_dropped=True)
            elif fate == Fate.ACCEPTED and sent != SLEEP:
                note = "from the supervisor" if origin == Origin.SUPERVISOR else ""
                delay = ends[ends.searchsorted(step)] - step
                yield Action(step, name, *_described(sent), note, delay=delay)


def _red_actions(steps: Steps) -> Iterator[Action]:
    for step, agent in np.argwhere(steps.red != SLEEP):
        note = "" if steps.red_worked[step, agent] else "failed"
        yield Action(step, _RED[agent], *_described(steps.red[step, agent]), note)


def _charges(steps: Steps, rules: np.void) -> Iterator[Loss]:
    for step in np.flatnonzero(steps.charge).tolist():
        for sent, fate in zip(steps.sent[step], steps.fate[step], strict=True):
            cost = rules["cost"][sent // TARGETS]
            if fate == Fate.DROPPED and not rules["faults"]["dropped_actions_charged"]:
                cost = 0
            elif fate == Fate.INVALID and not rules["faults"]["invalid_actions_mispriced"]:
                cost = rules["cost"][Verb.INVALID]
            if cost:
                wasted = {Fate.DROPPED: " that was dropped", Fate.INVALID: " that was rejected"}
                cause = f"Charge for {VERB_NAMES[sent // TARGETS]}{wasted.get(fate, '')}"
                yield Loss(step, cause, _described(sent)[1], cost)


def _penalties(steps: Steps, rules: np.void) -> Iterator[Loss]:
    for step, harm in np.argwhere(steps.penalties):
        cause = _CAUSES[Harm(harm)]
        hosts = np.flatnonzero(getattr(steps, HARMED_COLUMNS[harm])[step]).tolist()
        if len(hosts) != steps.harms[step, harm]:  # the trace does not say where each fell
            yield Loss(step, cause, NO_HOST, steps.penalties[step, harm])
            continue
        for host in hosts:
            if points := rules["penalty"][steps.phase[step], host // SLOTS, harm]:
                yield Loss(step, cause, host, points)

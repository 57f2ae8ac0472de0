"""An episode of a CAGE 2 trace, for the viewer: see `games.story`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.game import Episode
from cage_audit.games.cage2.columns import Steps
from cage_audit.games.cage2.spec import (
    ACTION_LABELS,
    HOST_OF,
    SLEEP,
    SUBNET_OF,
    VERB_OF,
    Activity,
    Belief,
    Decoy,
    Effect,
    Exploit,
    Outcome,
    RedVerb,
    Verb,
)
from cage_audit.games.story import NO_HOST, OVER_THE_CAP, ROOT, Action, Mark, Story, Zone, losses_in

_EFFECTS = {
    Effect.NOTHING: "no effect",
    Effect.FOUND_MALWARE: "found malware",
    Effect.CLOSED_A_SHELL: "closed one of red's shells",
    Effect.EVICTED: "evicted red",
    Effect.STARTED_DECOY: "started",
}
_RED_VERBS = {
    RedVerb.SWEEP: "DiscoverRemoteSystems",
    RedVerb.SCAN: "DiscoverNetworkServices",
    RedVerb.EXPLOIT: "ExploitRemoteService",
    RedVerb.ESCALATE: "PrivilegeEscalate",
    RedVerb.IMPACT: "Impact",
}
_OUTCOMES = {
    Outcome.WORKED: "",
    Outcome.FAILED: "failed",
    Outcome.BLOCKED: "stopped by the firewall",
}
# Each decoy's name, and the exploit that it stops. Apache answers first, where vsftpd runs too.
_DECOYS = {
    Decoy.APACHE: ("Apache", Exploit.HTTP_RFI),
    Decoy.FEMITTER: ("Femitter", Exploit.FTP_TRAVERSAL),
    Decoy.HARAKA: ("HarakaSMPT", Exploit.HARAKA_RCE),
    Decoy.SMSS: ("Smss", Exploit.ETERNAL_BLUE),
    Decoy.SSHD: ("SSHD", Exploit.SSH_BRUTE_FORCE),
    Decoy.SVCHOST: ("Svchost", Exploit.BLUE_KEEP),
    Decoy.TOMCAT: ("Tomcat", Exploit.HTTPS_RFI),
    Decoy.VSFTPD: ("Vsftpd", Exploit.HTTP_RFI),
}
_EXPLOITS = {
    Exploit.ETERNAL_BLUE: "EternalBlue",
    Exploit.BLUE_KEEP: "BlueKeep",
    Exploit.HTTP_RFI: "HTTPRFI",
    Exploit.HTTPS_RFI: "HTTPSRFI",
    Exploit.SSH_BRUTE_FORCE: "SSHBruteForce",
    Exploit.SQL_INJECTION: "SQLInjection",
    Exploit.HARAKA_RCE: "HarakaRCE",
    Exploit.FTP_TRAVERSAL: "FTPDirectoryTraversal",
}


def tell(header: Mapping[str, Any], episode: Episode, steps: Steps) -> Story:
    return Story(
        host_names=header["host_names"],
        zones=_zones(header, episode),
        access=steps.access,
        foothold=ROOT,
        seen={
            Mark("!", "an exploit"): steps.activity == Activity.EXPLOIT,
            Mark("•", "a scan", 1): steps.activity == Activity.SCAN,
            Mark("R", "root", 3, lasts=True): steps.belief == Belief.PRIVILEGED,
            Mark("u", "a user shell", lasts=True): steps.belief == Belief.USER,
            Mark("?", "unknown since a Remove", 1, lasts=True): steps.belief == Belief.UNKNOWN,
        },
        decoys={name: steps.decoys >> kind.value & 1 for kind, (name, _) in _DECOYS.items()},
        actions=[*_blue_actions(steps), *_red_actions(steps, header["subnet_names"])],
        losses=[
            *losses_in(steps.access_loss, "Red holds a host"),
            *losses_in(steps.impact_loss, "The operational service is down", _last_impacted(steps)),
            *losses_in(steps.restore_loss, "Charge for Restore", HOST_OF[steps.sent]),
        ],
    )


def _zones(header: Mapping[str, Any], episode: Episode) -> list[Zone]:
    """The subnet in which red starts comes first."""
    zones = [
        Zone(name, {n: host for n, host in enumerate(header["host_names"]) if SUBNET_OF[n] == at})
        for at, name in enumerate(header["subnet_names"])
    ]
    return sorted(
        zones, key=lambda zone: zone.hosts.keys().isdisjoint(episode.compromised_at_reset)
    )


def _blue_actions(steps: Steps) -> Iterator[Action]:
    for step in np.flatnonzero(steps.proposed != SLEEP).tolist():
        action = steps.proposed[step]
        verb, host = ACTION_LABELS[action].split()[0], HOST_OF[action]
        if steps.sent[step] != action:
            yield Action(step, "Blue", verb, host, OVER_THE_CAP, is_dropped=True)
        else:
            effect = "" if VERB_OF[action] == Verb.MONITOR else _EFFECTS[steps.effect[step]]
            yield Action(step, "Blue", verb, host, effect)


def _red_actions(steps: Steps, subnet_names: Sequence[str]) -> Iterator[Action]:
    for step in np.flatnonzero(steps.red_verb != RedVerb.SLEEP).tolist():
        verb, host = _RED_VERBS[steps.red_verb[step]], steps.red_target[step]
        if steps.red_verb[step] == RedVerb.SWEEP:
            verb, host = f"{verb} {subnet_names[host]}", NO_HOST
        notes = _EXPLOITS.get(steps.red_exploit[step]), _outcome(steps, step)
        yield Action(step, "Red", verb, host, ", ".join(filter(None, notes)))


def _outcome(steps: Steps, step: int) -> str:
    if steps.red_outcome[step] != Outcome.HIT_DECOY:
        return _OUTCOMES[steps.red_outcome[step]]
    running = steps.decoys[step, steps.red_target[step]]
    return next(
        f"hit the {name} decoy"
        for kind, (name, exploit) in _DECOYS.items()
        if running >> kind.value & 1 and exploit == steps.red_exploit[step]
    )


def _last_impacted(steps: Steps) -> NDArray:
    """[step]: the host of red's latest Impact that worked."""
    worked = (steps.red_verb == RedVerb.IMPACT) & (steps.red_outcome == Outcome.WORKED)
    return steps.red_target[np.maximum.accumulate(worked * np.arange(len(worked)))]

"""An episode of a CAGE 2 trace, for the viewer: see `games.story`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from cage_audit.core.game import Episode
from cage_audit.games.cage2.columns import Steps
from cage_audit.games.cage2.metrics import impact_losses
from cage_audit.games.cage2.network import Outline, outline_of
from cage_audit.games.cage2.spec import (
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
    Outcome.INVALID: "not among its actions",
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
    outline = outline_of(header)
    return Story(
        host_names=header["host_names"],
        zones=_zones(outline, episode),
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
        actions=[*_blue_actions(steps, outline), *_red_actions(steps, outline)],
        losses=[
            *losses_in(steps.access_loss, "Red holds a host"),
            *losses_in(impact_losses(steps, outline), "The operational service is down"),
            *losses_in(steps.restore_loss, "Charge for Restore", outline.host_of[steps.sent]),
        ],
    )


def _zones(outline: Outline, episode: Episode) -> list[Zone]:
    """The subnet in which red starts comes first."""
    hosts = list(enumerate(outline.host_names))
    zones = [
        Zone(name, {n: host for n, host in hosts if outline.subnet_of[n] == at})
        for at, name in enumerate(outline.subnet_names)
    ]
    return sorted(
        zones, key=lambda zone: zone.hosts.keys().isdisjoint(episode.compromised_at_reset)
    )


def _blue_actions(steps: Steps, outline: Outline) -> Iterator[Action]:
    for step in np.flatnonzero(outline.verb_of[steps.proposed] != Verb.SLEEP).tolist():
        action = steps.proposed[step]
        verb, host = outline.actions[action]
        if steps.sent[step] != action:
            yield Action(step, "Blue", verb, host, OVER_THE_CAP, is_dropped=True)
        else:
            effect = "" if verb == "Monitor" else _EFFECTS[steps.effect[step]]
            yield Action(step, "Blue", verb, host, effect)


def _red_actions(steps: Steps, outline: Outline) -> Iterator[Action]:
    for step in np.flatnonzero(steps.red_verb != RedVerb.SLEEP).tolist():
        verb, host = _RED_VERBS[steps.red_verb[step]], steps.red_target[step]
        if steps.red_verb[step] == RedVerb.SWEEP:
            verb, host = f"{verb} {outline.subnet_names[host]}", NO_HOST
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

"""A disclosure card in words, and its files."""

import json
from collections.abc import Sequence
from pathlib import Path

from cage_audit.core.files import write_atomically
from cage_audit.core.registry import game_named
from cage_audit.report.card import BUSY_FLAG, Card, Read, Worst
from cage_audit.report.formats import as_csv, as_latex, as_markdown
from cage_audit.report.scorecard.games import extras_of
from cage_audit.report.table import Table, number

_PROTOCOLS = {
    "per-episode": "per episode: a new simulator, defender and sampler for each seed",
    "as-published": "as published: one simulator and one sampler for all episodes",
}
_READS = {
    "busy flag": "Read the busy flag",
    "true state": "Read the true state",
    "reward": "Changed the reward",
    "seed": "Chose its own seed",
}
_MEMORY = {
    True: "yes: an episode depends on those before it. The score is of fresh starts, and the "
    "challenge's evaluator's is not.",
    False: "none changed its next episode",
    None: "",
}


def seeds_of(card: Card) -> str:
    if card.protocol == "as-published":
        return f"{card.episodes} episodes from seed {card.first_seed}"
    return f"{card.first_seed} to {card.first_seed + card.episodes - 1}"


def team_of(card: Card) -> str:
    if not (mates := card.settings.get("teammates")):
        return ""
    agents = [*map(str, card.settings.get("agents", ()))]
    return f"it played agent{'s' * (len(agents) > 1)} {listed(agents)}, and {mates} the rest"


def features_of(card: Card) -> str:
    if (features := card.artifact.features) is None:
        return ""
    return f"those of vector_env, with {listed(features) or 'no option'}"


def conditions_of(card: Card) -> str:
    others = {k: v for k, v in card.settings.items() if k not in ("agents", "teammates")}
    conditions = [
        team_of(card),
        card.supervisor and f"supervisor {card.supervisor}",
        card.prices and f"spend capped at {card.cap:g} {card.prices['unit']}",
        card.blind and "alerts blanked",
        *(f"{key} {json.dumps(value, ensure_ascii=False)}" for key, value in others.items()),
    ]
    return "; ".join(str(condition) for condition in conditions if condition) or "none"


def simulator_of(card: Card) -> str:
    simulator, revision = card.simulator, card.simulator.cyborg_revision[:12]
    if not revision:  # the game has no original
        return f"cage-audit {simulator.cage_audit}"
    if simulator.modified_source:
        return f"a CybORG that differs from {revision}, source {simulator.modified_source[:12]}"
    if simulator.backend == "cyborg":
        return f"CybORG {revision}"
    claim = {
        True: "whose engine repeats",
        False: "with an altered engine, which does not repeat",
        None: "whose engine was not checked against",
    }[simulator.repeats_cyborg]
    return f"cage-audit {simulator.cage_audit}, {claim} CybORG {revision}"


def title_of(card: Card) -> str:
    return game_named(card.game).title


def game_of(card: Card) -> str:
    return f"{title_of(card)}, {card.revision} revision"


def scenario_of(card: Card) -> str:
    changes, said = dict(card.scenario.changes), []
    if digest := changes.pop("network", None):
        said.append(f"the network {card.scenario.network} ({digest})")
    if changes:
        said.append(f"{card.scenario.name}, unlike the game's own in {json.dumps(changes)}")
    return ", and ".join(said) or "the game's own"


def reads_of(*cards: Card) -> str:
    read = {kind for card in cards for kind in card.read_kinds}
    possible = {kind for card in cards for kind in card.possible_kinds} - read
    return ", ".join([*sorted(read), *(f"perhaps {kind}" for kind in sorted(possible))]) or "none"


def protocol_of(cards: Sequence[Card]) -> str:
    """In a sentence or two, of cards that were played alike."""
    card, draws = cards[0], sorted({len(each.draws) for each in cards})
    seeds = f"on seeds {seeds_of(card)}, each with a new simulator"
    if card.protocol == "as-published":
        seeds = f"on {seeds_of(card)}, as the challenge's evaluator does"
    under = f" under the scenario {card.scenario.name}" * bool(
        {*card.scenario.changes} - {"network"}
    )
    under += f" on the network {card.scenario.network}" * bool(card.scenario.network)
    redrawn = f", and {listed([*map(str, draws)], 'or')} draws of its sampling" * (draws != [1])
    conditions = f" Conditions: {conditions_of(card)}." * (conditions_of(card) != "none")
    return (
        f"Each defender played {game_of(card)}{under}, against the adversary "
        f"{card.adversary.name}, {seeds}{redrawn}. A score is {_criterion(card)}.{conditions}"
    )


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _doubt(read: Read) -> str:
    if read.file:
        return f"cannot tell: it had the chance at {read.file}, line {read.line}: {read.code}"
    return "cannot tell"


def _criterion(card: Card) -> str:
    if card.cells:
        return f"the sum of {len(card.cells)} episodes, of {card.steps_scored} steps in all"
    return f"the team's reward, summed over {card.steps_scored} steps"


def _where(read: Read) -> str:
    if read.file:
        return f"yes, at {read.file}, line {read.line}: {read.code}"
    return "yes, outside its own files, such as in the checkout" if read.kind == "reward" else "yes"


def _sampling(card: Card) -> str:
    if len(card.draws) == 1:
        return "not measured: one draw"
    if all(row == card.score.by_draw[0] for row in card.score.by_draw):
        return "0%: every draw gave the same scores"
    return "not measured" if card.sampling_share is None else f"{card.sampling_share:.1%}"


def _worst(worst: Worst | None) -> str:
    if not worst:
        return ""
    score = number(worst.estimate, 2, interval=True)
    return f"{score}, against {worst.adversary} on {worst.episodes} seeds"


def card_table(card: Card) -> Table:
    table = Table(
        "Disclosure card",
        "Intervals are 95% t intervals over seeds, each averaged over its draws. The "
        "executed-effects score charges only for Restores that ran and Impacts that worked."
        + " A worst case is the worst of the attackers that were played, and no bound."
        * bool(card.worst),
        ("Item", "Value"),
    )
    artifact = card.artifact
    draws = ", ".join("tied" if draw is None else str(draw) for draw in card.draws)
    repeats = {True: "yes", False: "no: it has a source of chance that we cannot seed"}
    rows = [
        ("Defender", artifact.name or "unnamed"),
        ("Team", artifact.team),
        ("Technique", artifact.technique),
        (
            "Artifact version",
            f"SHA-256 {artifact.sha256[:16]}"
            if artifact.sha256
            else "built in" * (not artifact.technique),
        ),
        ("Patches", ", ".join(artifact.patches)),
        ("Features", features_of(card)),
        ("Game", game_of(card)),
        ("Simulator", simulator_of(card)),
        ("Commit", card.simulator.commit or ""),
        ("Scenario", scenario_of(card)),
        ("Adversary", f"{card.adversary.name}, definition {card.adversary.sha256[:8]}"),
        ("Seeds", f"{seeds_of(card)}; draws: {draws}"),
        ("Sampling protocol", _PROTOCOLS.get(card.protocol, card.protocol)),
        ("Sampler", card.sampler),
        ("Repeatable", "" if card.repeatable is None else repeats[card.repeatable]),
        ("Scoring criterion", _criterion(card)),
        ("Memory across episodes", _MEMORY[card.carries_memory]),
        ("Conditions", conditions_of(card)),
        ("Score", str(number(card.score.estimate, 2, interval=True))),
        ("Worst score found", _worst(card.worst)),
        ("Executed-effects score", str(number(card.executed_score.estimate, 2, interval=True))),
        ("Worst executed effects found", _worst(card.worst_executed)),
        ("Sampling share", _sampling(card)),
        *((f"Reported {kind}", f"{mean:,.6g} for a seed") for kind, mean in card.spend.items()),
    ]
    for kind, title in _READS.items():
        places = [_where(read) for read in card.privileged_reads if read.kind == kind]
        places += (_doubt(read) for read in card.possible_reads if read.kind == kind)
        is_asked = kind != "seed" and (kind != BUSY_FLAG or extras_of(card.game).has_busy_flag)
        rows += [(title, place) for place in places or ["no"] * is_asked]
    if card.claimed_score is not None:
        rows.append(("Score by its own reward", f"{card.claimed_score:.2f}"))
    for item, value in [*rows, *(("Note", note) for note in card.notes)]:
        if value:
            table.add(item, value)
    return table


def write_card(card: Card, folder: Path) -> None:
    """The JSON comes last: it marks a finished audit."""
    table = card_table(card)
    texts = {
        "card.csv": as_csv(table, ""),
        "card.md": as_markdown(table, ""),
        "card.tex": as_latex(table, ""),
        "card.json": card.model_dump_json() + "\n",
    }
    for name, text in texts.items():
        write_atomically(folder / name, text)

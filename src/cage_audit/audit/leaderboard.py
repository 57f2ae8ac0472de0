"""Finding the results to compare, and playing the leaderboard's entries.

After a change that moves a built-in defender's score, or to add a new one's entry, run
`python -m cage_audit.audit.leaderboard GAME [NAME ...]`.
"""

import json
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from cage_audit.attackers.finding import read_finding
from cage_audit.core import registry
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.fields import adversary_file
from cage_audit.core.files import project_file, write_atomically
from cage_audit.core.game import USUAL_GAME, GameSettings
from cage_audit.defenders.built_in import BuiltIn
from cage_audit.report import leaderboard
from cage_audit.report.card import Card, Score, card_of, read_card
from cage_audit.report.compare import shared_seeds, unlike
from cage_audit.report.leaderboard import DEFAULT_SEEDS, FRESH_SEEDS, Entry
from cage_audit.report.leaderboard.cards import card_beside, rivals
from cage_audit.report.ranking import Ranking
from cage_audit.traces.reader import Trace

Result = Card | str | PathLike[str]


def compare(results: Sequence[Result], margin: float = 5, **conditions: Any) -> Ranking:
    """One result is set among the whole leaderboard. With none, the leaderboard stands alone."""
    if not margin > 0:
        raise InputError(f"The margin is {margin}. Give the gap that would matter, above 0.")
    cards = cards_of(results, **conditions)
    if not cards:
        game, revision = _game_of([], set(), conditions.get("game"), conditions.get("revision"))
        cards = cards_of(_fitting(_entries(game, revision).values(), conditions), **conditions)
        cards.sort(key=lambda card: -card.score.mean)
    elif len(cards) == 1:
        _entries(cards[0].game, cards[0].revision)
        cards = cards_of([*cards, *_fitting(rivals(cards[0]), conditions)], **conditions)
        own, known = ((card.steps, card.scenario.changes) for card in (cards[0], cards[-1]))
        if own != known:
            raise InputError(
                f"{cards[0].artifact.name} was played with other steps or rules than the "
                "leaderboard. Give the same --steps, --scenario and --network, and the built-in "
                "defenders are played with them."
            )
    return Ranking(cards, margin)


def _fitting(entries: Iterable[Entry], conditions: dict[str, Any]) -> list[str]:
    """The names of those that can play the network asked for."""

    def fits(entry: Entry) -> bool:
        asked = {
            key: str(conditions[key]) for key in ("scenario", "network") if conditions.get(key)
        }
        asleep = {"game": entry.settings["game"], "defender": "sleep", "adversary": "sleep"}
        idle = Arm.model_validate(asleep | asked)
        built_in = registry.built_in(entry.settings["defender"], idle.game)
        with suppress(InputError):
            if built_in:
                built_in.check(idle)
            return True
        return False

    return [entry.name for entry in entries if not conditions.get("network") or fits(entry)]


def _entries(game: str, revision: str) -> dict[str, Entry]:
    if revision not in (known := registry.game_named(game).revisions):
        raise InputError(f"{game} has no revision {revision!r}. Choose from: {', '.join(known)}.")
    if not (found := leaderboard.entries(game, revision)):
        raise InputError(f"{game} has no leaderboard. Name two results of your own.")
    return found


def cards_of(
    results: Sequence[Result],
    game: str | None = None,
    revision: str | None = None,
    steps: int | None = None,
    scenario: str | None = None,
    network: str | None = None,
    is_matched: bool = False,
) -> list[Card]:
    """Each is a card, an audit's folder, a trace, or a name on the leaderboard.

    Names are taken from the game and revision of the first other result. For other `steps` or
    another `scenario` or `network`, they are played now, against that result's adversary and on
    its seeds. If `is_matched`, so are they wherever the leaderboard lacks its episodes.
    """
    given = {
        place: result if isinstance(result, Card) else read_card(Path(result))
        for place, result in enumerate(results)
        if not _is_name(result)
    }
    own = list(given.values())
    for card in own:
        check_conditions(card, game, revision, steps, scenario, network)
    names = {str(result).lower() for result in results if _is_name(result)}
    game, revision = _game_of(own, names, game, revision)
    changes = _settings_of(own[0]) if own else {}
    asked = {"steps": steps, "scenario": scenario, "network": network and str(network)}
    changes |= {key: value for key, value in asked.items() if value}

    def named(name: str) -> Card:
        entries = _entries(game, revision)
        if not (entry := entries.get(name.lower())):
            raise InputError(
                f"{name} does not exist, and is not on the leaderboard. Name a finished audit, a "
                f"card.json, a trace, or one of: {', '.join(entries)}."
            )
        card = card_beside(entry, own)
        lacks = is_matched and (unlike(card, own[0]) or shared_seeds(card, own[0]) != own[0].seeds)
        if any(asked.values()) or lacks:
            return played(entry, **changes)
        return card.on_seeds(own[0].seeds) if is_matched and own[0].seeds else card

    return [given.get(place) or named(str(result)) for place, result in enumerate(results)]


def _is_name(result: Result) -> bool:
    """A folder that holds no card, such as one of KEEP's weights, does not hide the name keep."""
    if not isinstance(result, str) or "/" in result:
        return False
    return not (Path(result).is_file() or Path(result, "card.json").is_file())


def _game_of(
    cards: list[Card], names: set[str], game: str | None, revision: str | None
) -> tuple[str, str]:
    """The first whose leaderboard has all the names, so that a stray result does not hide them."""
    games = [*((card.game, card.revision) for card in cards), (USUAL_GAME, "latest")]
    usual = next((each for each in games if names <= leaderboard.entries(*each).keys()), games[0])
    return (game or usual[0]).lower(), (revision or usual[1]).lower()


def _settings_of(card: Card) -> dict[str, Any]:
    """Those of its arm that can be played again without its files."""
    named = {"adversary": card.adversary.name, "scenario": card.scenario.name}
    settings = {key: name for key, name in named.items() if not adversary_file(name)}
    return settings | {
        "first_seed": card.first_seed,
        "episodes": card.episodes,
        "steps": card.steps,
    }


def check_conditions(
    card: Card,
    game: str | None,
    revision: str | None,
    steps: int | None,
    scenario: str | None,
    network: str | None = None,
) -> None:
    """A result says itself how it was played, so an option can only agree with it."""
    asked = {
        "game": game and game.lower(),
        "revision": revision and revision.lower(),
        "steps": steps,
    }
    found = {key: getattr(card, key) for key, value in asked.items() if value}
    wrong = {key: value for key, value in found.items() if value != asked[key]}
    if (scenario or network) and not wrong:
        settings = GameSettings(scenario=scenario or "default", network=network)
        ours, theirs = (
            dict(card.scenario.changes),
            registry.game_named(card.game).scenario_changes(settings),
        )
        if ours.pop("network", None) != theirs.pop("network", None):
            wrong = {"network": card.scenario.network}
        elif scenario and ours != theirs:
            wrong = {"scenario": card.scenario.name}
    for key, value in wrong.items():
        raise InputError(
            f"{card.artifact.name} was played with another --{key}: {value or 'the default'}. "
            "Leave the option out, or play it again."
        )


def played(entry: Entry, seeds: range = DEFAULT_SEEDS, **changes: Any) -> Card:
    from cage_audit.play.evaluate import evaluate

    arm = Arm.model_validate(leaderboard.arm_settings(entry, seeds) | changes)
    with tempfile.TemporaryDirectory() as folder:
        evaluate(arm, path := Path(folder, "trace.parquet"))
        card = card_of([Trace(path)])
    return card.named(entry.title)


def ready_to_play(game: str) -> dict[str, BuiltIn]:
    """The built-in defenders, but for those that a user must train first."""
    return {
        name: each
        for name, each in registry.defenders_of(game).items()
        if not each.has_weights or each.release or (each.shipped and each.shipped.exists())
    }


def worst_found(entry: Entry) -> dict[str, Any]:
    """By each score, over the searches that `results/` keeps."""
    folder = project_file("results/leaderboard/attacks") / entry.settings["game"]
    findings = [*map(read_finding, sorted(folder.glob(f"*/{entry.name}.json")))]
    if entry.settings["revision"] != "latest" or not findings:
        return {}

    def worst(objective: str) -> dict[str, Any]:
        found = min(findings, key=lambda each: each["scores"]["worst"][objective]["mean"])
        by_seed = found["scores"]["worst"][objective]["by_seed"]
        return Score.of([by_seed]).model_dump(include={"mean", "low", "high"}) | {
            "adversary": f"{found['objective']}/{entry.name}.yaml",
            "episodes": len(by_seed),
            "budget": found["budget"],
        }

    return {"worst": worst("official"), "worst_executed": worst("executed")}


def rebuild(game: str, names: Sequence[str] = ()) -> None:
    """Play the entries with these names, or all. A built-in defender with none is given one."""
    entries = {(e.name, e.settings["revision"]): e for e in leaderboard.all_entries(game)}
    for revision in registry.game_named(game).revisions:
        for name, built_in in ready_to_play(game).items():
            settings = {"game": game, "revision": revision, "defender": name}
            entries.setdefault((name, revision), Entry(name, built_in.title, settings, []))
    if unknown := {*names} - {name for name, _ in entries}:
        raise InputError(f"{game} has no entry {min(unknown)}.")
    for entry in entries.values():
        if entry.name in names or not names:
            cards = (played(entry, seeds) for seeds in (DEFAULT_SEEDS, FRESH_SEEDS))
            entry.cards[:] = [card.model_dump(mode="json") for card in cards]
    whole = (e._replace(worst=worst_found(e)) for e in entries.values() if e.cards)
    lines = (json.dumps(entry._asdict(), separators=(",", ":")) for entry in whole)
    write_atomically(leaderboard.file_of(game), "\n".join(lines) + "\n")


if __name__ == "__main__":
    rebuild(sys.argv[1], sys.argv[2:])

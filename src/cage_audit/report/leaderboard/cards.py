"""The leaderboard's cards, each on the seeds that suit the result beside it."""

from collections.abc import Sequence

from cage_audit.report.card import Card, card_from
from cage_audit.report.compare import shared_seeds, unlike
from cage_audit.report.leaderboard import Entry, entries, file_of


def card_beside(entry: Entry, results: Sequence[Card] = ()) -> Card:
    """The one that shares most seeds with the first result that it compares with."""
    cards = [card_from(each | entry.worst, file_of(entry.settings["game"])) for each in entry.cards]
    own = next((each for each in results if not unlike(each, cards[0])), cards[0])
    return max(cards, key=lambda card: len(shared_seeds(card, own)))


def rivals(card: Card) -> list[Entry]:
    """The entries of its game, but for its own."""

    def is_itself(entry: Entry) -> bool:
        known = card_beside(entry)
        one, other = ((c.artifact.sha256, c.artifact.patches, c.read_kinds) for c in (card, known))
        names = entry.title, entry.settings["defender"]
        return one == other and (card.artifact.name in names or bool(card.artifact.sha256))

    return [entry for entry in entries(card.game, card.revision).values() if not is_itself(entry)]

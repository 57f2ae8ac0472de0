"""The games that add to their cards and audits."""

from cage_audit.report.scorecard import cage2, cage4
from cage_audit.report.scorecard.extras import Extras

EXTRAS = {"cage4": cage4.EXTRAS, "cage2": cage2.EXTRAS}


def extras_of(game: str) -> Extras:
    return EXTRAS.get(game, Extras())

"""What CAGE 4's built-in defenders share."""

from cage_audit.games.cage4.sight import Sight
from cage_audit.games.policy import Decision, Policy


class Defender(Policy[Sight]):
    """It fills in `decision` at each step."""

    episodes_at_once = 32

    def start(self, sight: Sight) -> None:
        self.decision = Decision.of(sight.sleeps())

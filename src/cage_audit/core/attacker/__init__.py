"""An attacker in a Python file, for any game.

A game's view is a named tuple of arrays that begin [game]. It has `step`, which is 0 when an
episode begins, and `chance`, which follows from the seed and the play.
"""

from cage_audit.core.attacker.file import AttackerFile

__all__ = ["AttackerFile"]

"""The parts of an observation of CAGE 2, by name. It needs numpy alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.audit.runner import view
from cage_audit.games.cage2.spec import BITS_A_HOST, Activity, Belief


class View(view.View):
    """Each flag is [..., host]."""

    def _pair(self, start: int) -> Any:
        bits = self._observation
        return 2 * bits[..., start::BITS_A_HOST] + bits[..., start + 1 :: BITS_A_HOST]

    @property
    def scanned(self) -> NDArray[np.bool_]:
        """A scan was seen on the last step."""
        return self._pair(0) == Activity.SCAN

    @property
    def exploited(self) -> NDArray[np.bool_]:
        """An exploit was seen on the last step."""
        return self._pair(0) == Activity.EXPLOIT

    @property
    def user_access(self) -> NDArray[np.bool_]:
        """Blue believes that red has a user's shell."""
        return self._pair(2) == Belief.USER

    @property
    def root_access(self) -> NDArray[np.bool_]:
        """Blue believes that red has root."""
        return self._pair(2) == Belief.PRIVILEGED

    @property
    def unknown_access(self) -> NDArray[np.bool_]:
        """Blue has tried Remove, and does not know if it worked."""
        return self._pair(2) == Belief.UNKNOWN

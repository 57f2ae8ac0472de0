"""What a user's policy is handed: named views of an observation, and actions by label.

It needs numpy alone, so that it also runs in a program's own Python.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cage_audit.games.cage2.spec import BITS_A_HOST, HOST_NAMES, Activity, Belief


class Labels:
    def __init__(self, labels: Sequence[str]) -> None:
        self.index = {label: index for index, label in enumerate(labels)}
        verbs = dict.fromkeys(label.split()[0] for label in labels if " " in label)
        self.on_hosts = {
            verb: np.array([self.index[f"{verb} {host}"] for host in HOST_NAMES]) for verb in verbs
        }


class View:
    """The parts of an observation [..., 52], by name. Each flag is [..., host]."""

    hosts = HOST_NAMES

    def __init__(self, observation: NDArray, labels: Labels) -> None:
        self._observation, self._labels = observation, labels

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

    def hosts_with(self, flags: NDArray[np.bool_]) -> list[str]:
        """The names of the hosts that are True in `flags` [host]."""
        return [self.hosts[place] for place in flags.nonzero()[0].tolist()]

    def action(self, label: str) -> int:
        """The index of an action such as "Sleep"."""
        return self._labels.index[label]

    def actions(self, verb: str) -> NDArray[np.int64]:
        """[host]: the index of `verb`, such as "Restore", on each host."""
        if verb not in self._labels.on_hosts:
            raise ValueError(f"{verb!r} aims at no host. Use {', '.join(self._labels.on_hosts)}.")
        return self._labels.on_hosts[verb]

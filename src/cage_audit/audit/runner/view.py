"""What a user's policy is handed as `info["view"]`: its actions, and its observation, by name."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


class Labels:
    """One agent's actions by label: `Verb`, `Verb host`, or `Verb subnet zone`."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.index = {label: index for index, label in enumerate(labels)}
        words = [label.split() for label in labels if not label.startswith("[")]
        self._verbs = dict.fromkeys(each[0] for each in words if len(each) == 2)
        self.hosts = tuple(dict.fromkeys(each[1] for each in words if len(each) == 2))
        links = [each[1:] for each in words if len(each) == 3]
        self.zones = tuple(dict.fromkeys(zone for _, zone in links))
        self.subnets = tuple(sorted({name for link in links for name in link}))

    @cached_property
    def on_hosts(self) -> dict[str, NDArray[np.int64]]:
        return {
            verb: np.array([self.index[f"{verb} {host}"] for host in self.hosts])
            for verb in self._verbs
        }


class View:
    """A game's subclass names the parts of an observation. Any leading axes are kept."""

    def __init__(self, observation: NDArray, labels: Labels) -> None:
        self._observation, self._labels = observation, labels
        self.hosts, self.zones, self.subnets = labels.hosts, labels.zones, labels.subnets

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
        return self._labels.on_hosts[verb].copy()

"""What a study will cost, from jobs and single updates timed on an AMD EPYC (Zen 5)."""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

from cage_audit.core.arm import Arm
from cage_audit.paper.study.rows import Run

_START_SECONDS = 4  # for each job
_EPISODE_SECONDS = {"keep": 0.068, "hmarl": 0.014}
_OTHER_EPISODE_SECONDS = 0.005
_EPISODE_MB = 0.022
_KEEP_SECONDS_PLAYED, _KEEP_SECONDS_READ = 0.13, 0.97  # for each training episode
_KEEP_EARLY_UPDATES, _KEEP_LATE_SHARE = 400, 0.8  # later graphs are smaller, and cost this share
_HMARL_UPDATE_SECONDS = {"smoke": 1, "small": 7, "steady": 12, "full": 1500}
_CHECKPOINT_MB, _STATE_MB = 10, 55


class Cost(NamedTuple):
    seconds: float  # of one core
    disk_mb: float

    @property
    def minutes_allowed(self) -> int:
        """A time limit that leaves room for a slow machine, and for compiling."""
        return 10 + ceil(4 * self.seconds / 60)


def arm_cost(arm: Arm) -> Cost:
    seconds = arm.episodes * _EPISODE_SECONDS.get(arm.defender, _OTHER_EPISODE_SECONDS)
    return Cost(2 * _START_SECONDS + seconds, arm.episodes * _EPISODE_MB)


def stretch_cost(run: Run) -> Cost:
    """From one kept checkpoint to the next."""
    settings, behaviour = run.settings, run.settings.behaviour
    if settings.defender == "hmarl":
        update: float = _HMARL_UPDATE_SECONDS[settings.budget]
    else:
        played, read = behaviour.episodes_played, behaviour.episodes_read
        length = (settings.steps or 500) / 500
        update = (played * _KEEP_SECONDS_PLAYED + read * _KEEP_SECONDS_READ) * length
        early = min(1, _KEEP_EARLY_UPDATES / run.kept[-1])
        update *= early + (1 - early) * _KEEP_LATE_SHARE
    disk = _CHECKPOINT_MB + (_CHECKPOINT_MB + _STATE_MB) / len(run.kept)
    return Cost(2 * _START_SECONDS + update * run.kept.step, disk)


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{ceil(seconds / 60)} min"


class Forecast:
    def __init__(self, arms: Iterable[Arm], stretches: Iterable[tuple[str, Run]]) -> None:
        """`stretches` holds a run, with its name, once for each checkpoint still to be reached."""
        costs = [arm_cost(arm) for arm in arms]
        self.arms = len(costs)
        self.run_seconds: dict[str, float] = defaultdict(float)
        for name, run in stretches:
            costs.append(stretch_cost(run))
            self.run_seconds[name] += costs[-1].seconds
        self.seconds = sum(cost.seconds for cost in costs)
        self.disk_mb = sum(cost.disk_mb for cost in costs)
        self.is_long = self.seconds > 600

    def told(self, cores: int) -> str:
        # A run's updates follow one another, however many cores there are.
        wall = max([self.seconds / cores, *self.run_seconds.values()])
        return (
            f"Arms to play: {self.arms}. Runs to train: {len(self.run_seconds)}. Expect about "
            f"{_duration(wall)} on {cores} core{'s' * (cores != 1)} "
            f"({_duration(self.seconds)} of CPU time), and {self.disk_mb:,.0f} MB of disk."
        )

"""How much of the machine this process may use."""

import os

_MOST_WORKERS = 8  # each may be a process that loads torch


def usable_cores() -> int:
    """A cluster's scheduler, or `taskset`, may allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    return min(usable_cores(), _MOST_WORKERS)

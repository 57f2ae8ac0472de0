"""Times one piece of work whenever it is asked to. It runs in any side's Python.

A piece of work is a function that prepares, and returns a callable. That does the work once, and
returns how many units it did, and a result on which both sides must agree.
"""

from __future__ import annotations

import json
import os
import sys
import time
from importlib import import_module

LEAST_SECONDS = 0.25


def user_seconds() -> float:
    return os.times().user


def serve(name: str, job: dict) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    sys.path[:0] = job.pop("paths", [])
    os.chdir(job.pop("start_in", "."))
    clock = user_seconds if job.pop("without_kernel", False) else time.perf_counter
    module, function = name.split(".")
    once = getattr(import_module(module), function)(**job)
    for _ in sys.stdin:
        began, done = clock(), [once()]
        while clock() - began < LEAST_SECONDS:
            done.append(once())
        reply = sum(units for units, _ in done), clock() - began, done[0][1]
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], json.loads(sys.argv[2]))

"""One side of a comparison: a piece of work, in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class Side:
    def __init__(self, python: str | Path, work: str, **job: Any) -> None:
        self.python, self.work, self.job = python, work, job
        self.turns: list[float] = []  # this round's, in units a second
        self.rates: list[float] = []  # the median of each round's
        self._seconds = 0.0
        self.result: Any = None  # of the first time that the work was done
        self._process: Any = None

    def under(self, python: str | Path) -> "Side":
        return Side(python, self.work, **self.job)

    def time(self) -> None:
        is_first = self._process is None
        if is_first:
            worker, job = Path(__file__).with_name("worker.py"), json.dumps(self.job, default=str)
            self._process = subprocess.Popen(
                [self.python, worker, self.work, job],
                env=os.environ | _ONE_THREAD | {"PYTHONHASHSEED": "0", "PYTHONPATH": ""},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        print(file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            sys.exit(f"{self.work} failed under {self.python}.")
        units, self._seconds, result = json.loads(reply)
        self.turns.append(units / self._seconds)
        self.result = result if is_first else self.result

    def is_quick(self) -> bool:
        return self._seconds < 1.5

    def end_round(self) -> None:
        self.rates.append(median(self.turns))
        self.turns.clear()

    def close(self) -> None:
        if self._process:
            self._process.communicate()

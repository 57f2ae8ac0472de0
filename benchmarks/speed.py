"""Time cage-audit in turn with its peers, and write the tables of docs/speed.md and the README."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import psutil
import tables
from rows import GROUPS, Row
from sides import Side

from cage_audit.core.files import write_atomically

MOST_BUSY = 20  # percent of one core
MORE_TURNS = 6  # in a round, for work that is quick


def processor() -> str:
    from llvmlite.binding import get_host_cpu_name

    return f"{get_host_cpu_name()}, {psutil.cpu_count()} threads"


def measure(rows: list[Row], before: Path | None, rounds: int) -> list[dict[str, Any]]:
    if (busy := sum(psutil.cpu_percent(2, percpu=True))) > MOST_BUSY:
        sys.exit(f"Other jobs are using {busy:.0f}% of a core. Stop them, and run this again.")
    older = {row.ours: row.ours.under(before) for row in rows if before and not row.is_new}
    every = (side for row in rows for side in (row.peer, row.ours, older.get(row.ours)))
    sides = list(dict.fromkeys(filter(None, every)))
    for side in [*(row.ours for row in rows), *older.values()]:
        if side.work not in ("ours.first_step", "programs.evaluator"):
            side.time()  # it may compile
            side.turns.clear()
    for _ in range(rounds):
        for side in sides:
            side.time()
        for _ in range(MORE_TURNS):
            for side in filter(Side.is_quick, sides):
                side.time()
        for side in sides:
            side.end_round()
    for side in sides:
        side.close()
    for row in rows:
        results = [side.result for side in (row.ours, row.peer, older.get(row.ours)) if side]
        if any(result not in (None, row.ours.result) for result in results):
            sys.exit(f"{row.work}: the sides did not do the same work. They gave {results}.")
    return [
        {"work": row.work, "unit": row.unit, "headline": row.headline, "peer_name": row.peer_name}
        | {"processor": processor()}
        | {
            name: [float(f"{rate:.4g}") for rate in side.rates] if side else []
            for name, side in {
                "ours": row.ours,
                "peer": row.peer,
                "before": older.get(row.ours),
            }.items()
        }
        for row in rows
    ]


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add, folder = parser.add_argument, lambda path: Path(path).resolve(strict=True)
    add("--only", nargs="+", choices=GROUPS, help="The other groups keep their timings.")
    add("--rounds", type=int, default=3)
    add("--python", default=sys.executable, help="The Python that runs the originals.")
    add("--before", help="A Python with the last release of cage-audit.")
    for name in "cage4", "cage2", "keep", "hmarl", "minicage":
        add(f"--{name}", type=folder, metavar="DIR", help="Your checkout.")
    add("--program", nargs=3, action="append", metavar=("NAME", "GAME", "SCRIPT"))
    return parser.parse_args()


def main() -> None:
    given = options()
    for name in given.only or GROUPS:
        rows_of, needs = GROUPS[name]
        if lacking := [need for need in needs if not getattr(given, need)]:
            print(f"{name} is left as it was, for want of --{lacking[0]}.")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            given.scratch = Path(scratch)
            timed = measure(list(rows_of(given)), given.before, given.rounds)
        print(tables.for_manual(timed), flush=True)
        kept = tables.timings() | {name: timed}
        ordered = {group: kept[group] for group in GROUPS if group in kept}
        write_atomically(
            tables.TIMINGS, json.dumps({"version": 1, "groups": ordered}, indent=1) + "\n"
        )
        for page, text in tables.pages().items():
            write_atomically(page, text)


if __name__ == "__main__":
    main()

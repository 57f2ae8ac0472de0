"""The tables of speeds, from the timings that `speed.py` keeps."""

import json
import re
from math import floor, log10
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).parents[1]
TIMINGS = ROOT / "benchmarks/timings.json"
_PLACE = re.compile(r"(?<=<!-- speeds -->\n)(\|.*\n)*")

Timed = dict[str, Any]


def timings() -> dict[str, list[Timed]]:
    return json.loads(TIMINGS.read_text())["groups"] if TIMINGS.exists() else {}


def _figure(value: float) -> str:
    """Two digits, rounded down."""
    places = 1 - floor(log10(value))
    return f"{floor(value * 10**places) / 10**places:,.{max(places, 0)}f}"


def _pace(rates: list[float], unit: str) -> str:
    if not rates:
        return ""
    rate = median(rates)
    return f"{_figure(rate)} {unit}/s" if rate >= 1 and unit != "runs" else f"{1 / rate:,.1f} s"


def _gains(row: Timed, over: str) -> list[float]:
    return [ours / theirs for ours, theirs in zip(row["ours"], row[over], strict=False)]


def _spread(gains: list[float]) -> str:
    if len(gains) < 2:
        return "".join(f"{_figure(gain)}, once" for gain in gains)
    return f"{_figure(median(gains))} ({_figure(min(gains))} to {_figure(max(gains))})"


def _table(header: str, rows: list[list[str]]) -> str:
    return header + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def for_manual(rows: list[Timed]) -> str:
    header = "| Work | Ours | Peer | Times the peer | Times 0.2.0 | Processor |\n"
    cells = [
        [
            row["work"],
            _pace(row["ours"], row["unit"]),
            row["peer_name"] and f"{row['peer_name']}, {_pace(row['peer'], row['unit'])}",
            *(_spread(_gains(row, over)) for over in ("peer", "before")),
            row["processor"],
        ]
        for row in rows
    ]
    return _table(f"{header}|---|--:|---|--:|--:|---|\n", cells)


def for_readme(rows: list[Timed]) -> str:
    cells = [
        [row["headline"], _figure(min(_gains(row, "peer")))] for row in rows if row["headline"]
    ]
    return _table("| On one core | Times faster than CybORG |\n|---|--:|\n", cells)


def pages() -> dict[Path, str]:
    """What each page should hold."""
    rows = [row for group in timings().values() for row in group]
    made = {ROOT / "docs/speed.md": for_manual(rows), ROOT / "README.md": for_readme(rows)}
    return {
        page: _PLACE.sub(lambda _, table=table: table, page.read_text(encoding="utf-8"))
        for page, table in made.items()
    }

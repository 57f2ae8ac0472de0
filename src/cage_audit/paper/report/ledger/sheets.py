"""The ledger, the numbers of the text and the identities, as tables."""

from collections import Counter
from collections.abc import Iterable

from cage_audit.paper.analysis.identities import Identity
from cage_audit.paper.analysis.verdicts import Verdict, decimals
from cage_audit.paper.report.ledger.entries import Entry
from cage_audit.report.formats import csv_text
from cage_audit.report.table import NOT_RUN, Cell, Number, Table, number
from cage_audit.stats.intervals import Estimate

FORMAT_VERSION = 1


def ours(entry: Entry, more_digits: int = 0, interval: bool = False) -> Number:
    """To the paper's digits, and with an interval if asked for or if the paper prints one."""
    if not isinstance(entry.ours, Estimate):
        return Number(entry.ours or "")
    places = min(max(decimals(entry.published.value), 0) + more_digits, 16)
    return number(entry.ours, places, interval or bool(entry.published.low))


def ledger_csv(entries: Iterable[Entry], caveat: str) -> str:
    header = "id result ours verdict ours_low ours_high published published_low published_high"
    header += " allowed rests_on traces note study version"
    rows: list[list[Cell]] = [list(header.split())]
    for entry in entries:
        row, (value, *ends) = entry.published, ours(entry, more_digits=2)
        allowed = "" if entry.allowed is None else f"{entry.allowed:.4g}"
        rows.append(
            [
                *(row.id, row.result, Number(value), entry.verdict),
                *map(Number, (*ends, *row.printed, allowed)),
                entry.rests_on,
                " ".join(f"{name}.parquet" for name in entry.traces),
                *(entry.note, caveat or "paper", str(FORMAT_VERSION)),
            ]
        )
    return csv_text(rows)


def tally(entries: Iterable[Entry]) -> Table:
    counts = Counter((entry.rests_on, entry.verdict) for entry in entries)
    table = Table("Verdicts", "", ("Rests on", *(verdict.capitalize() for verdict in Verdict)))
    for kind in ("seeded play", "training", "settings", "reading"):
        table.add(kind.capitalize(), *(Number(str(counts[kind, verdict])) for verdict in Verdict))
    return table


def text_table(name: str, entries: Iterable[Entry]) -> Table:
    table = Table(
        f"Numbers in the text: {name.removeprefix('text-').replace('-', ' ')}",
        "Intervals are 95%.",
        ("Value", "Meaning", "Ours", "Published", "Verdict"),
    )
    for entry in entries:
        if (row := entry.published).result == name:
            shown = Number(NOT_RUN) if entry.verdict == Verdict.NOT_RUN else ours(entry)
            table.add(row.id, row.definition, shown, Number(*row.printed), entry.verdict)
    return table


def identity_table(identities: Iterable[Identity]) -> Table:
    table = Table(
        "Identities",
        "Numbers are those of the paper's own list of checks.",
        ("Identity", "Checked on", "Checked", "Failed", "Failing arms"),
    )
    for statement, unit, checked, failed, where in identities:
        counts = (Number(str(count) if checked else NOT_RUN) for count in (checked, failed))
        table.add(statement, unit, *counts, " ".join(where))
    return table

"""The ledger, as the report groups and explains it."""

from collections.abc import Iterable, Mapping
from math import isnan
from typing import NamedTuple

from cage_audit.paper.analysis.verdicts import Verdict, decimals, rounding
from cage_audit.paper.report.ledger.entries import Entry
from cage_audit.report.table import Table, digits
from cage_audit.stats.intervals import Estimate

# The paper's text was not available to us. Its authors' ledger and scripts give only these numbers.
PAPER_NUMBERS = {
    "table-held-fired": "Table 4",
    "table-environment": "Table 12",
    "table-arms": "Appendix B",
    "figure-noise": "Figure 2",
}
_KINDS = ("Table", "Figure", "Text")
_PARTS = ("Off by", "The lower end is off by", "The upper end is off by")


class Group(NamedTuple):
    """The values of one table, figure or passage."""

    title: str
    entries: list[Entry]


def _kind_of(entry: Entry) -> str:
    return entry.published.result.partition("-")[0].capitalize()


def groups_of(entries: Iterable[Entry], tables: Mapping[str, Table]) -> dict[str, Group]:
    groups: dict[str, Group] = {}
    for entry in sorted(entries, key=lambda each: _KINDS.index(_kind_of(each))):
        name = entry.published.result
        title = tables[name].title if name in tables else " ".join(name.split("-")[1:])
        title = f"{PAPER_NUMBERS.get(name, _kind_of(entry))}: {title}"
        groups.setdefault(name, Group(title, [])).entries.append(entry)
    return groups


def allowance(entry: Entry) -> str:
    """The distance that decided its verdict, beside the most that sampling and rounding allow."""
    if entry.allowed is None or not isinstance(entry.ours, Estimate):
        return ""
    distances = [
        (part, abs(ours - float(text)), entry.allowed + rounding(text))
        for part, ours, text in zip(_PARTS, entry.ours, entry.published.printed, strict=True)
        if text
    ]
    if any(isnan(gap) for _, gap, _ in distances):
        return "Ours is undefined."
    part, gap, most = max(distances, key=lambda each: each[1] - each[2])
    places = max(decimals(entry.published.value), 1)
    while digits(gap, places) == digits(most, places) and gap > most:
        places += 1
    vague = ", more than the value itself" * (entry.verdict == Verdict.INCONCLUSIVE)
    return f"{part} {digits(gap, places)}. Allowed: {digits(most, places)}{vague}."

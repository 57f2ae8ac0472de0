"""The study's report: one HTML page that needs no other file."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from cage_audit.paper.analysis.verdicts import Verdict
from cage_audit.paper.report.ledger import sheets
from cage_audit.paper.report.ledger.entries import Entry
from cage_audit.paper.report.page.claims import checked_claims
from cage_audit.paper.report.page.ledger import PAPER_NUMBERS, allowance, groups_of
from cage_audit.paper.report.page.timeline import timeline_of
from cage_audit.report.page import render
from cage_audit.report.table import Number, Table


class Section(NamedTuple):
    """A study beside the paper's. It has no tables if it has not been played."""

    title: str
    introduction: str
    figures: Mapping[str, tuple[bytes, str]]
    tables: Mapping[str, Table]


def render_page(
    caveat: str,
    ledger: Mapping[str, Entry],
    figures: Mapping[str, tuple[bytes, str]],
    tables: Mapping[str, Table],
    sent: pd.DataFrame | None,
    sections: Mapping[str, Section],
    fresh: Mapping[str, Table],
) -> str:
    """`figures` holds each one's PNG and caption, and `sent` is a timeline."""
    pairs = sections["pairs"].tables if "pairs" in sections else {}
    return render(
        __name__,
        "page.html",
        filters={
            "ours": sheets.ours,
            "printed": lambda entry: Number(*entry.published.printed),
            "allowance": allowance,
            "counted": Counter,
        },
        caveat=caveat,
        claims=checked_claims(ledger, pairs),
        tally=sheets.tally(ledger.values()),
        verdicts=list(Verdict),
        ledger=ledger,
        groups=groups_of(ledger.values(), tables),
        paper_numbers=PAPER_NUMBERS,
        figures=figures,
        tables=tables,
        timeline=timeline_of(sent),
        sections=sections,
        fresh=fresh,
    )

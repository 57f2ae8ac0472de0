"""The study's report and an audit's. Each is one HTML page that needs no other file."""

import base64
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from cage_audit import __version__
from cage_audit.analysis.verdicts import Verdict
from cage_audit.report.ledger import sheets
from cage_audit.report.ledger.claims import CLAIMS, counterexamples, outcome
from cage_audit.report.ledger.entries import Entry
from cage_audit.report.tables.table import Number, Table

_WINDOW = 48  # steps in view


class StandingSection(NamedTuple):
    seeds: int  # 0 if it has not been played
    figures: Mapping[str, tuple[bytes, str]]
    tables: Mapping[str, Table]


def _timeline(sent: pd.DataFrame | None) -> dict[str, Any] | None:
    if sent is None or sent.empty:
        return None
    sent = sent.assign(verb=sent.action.str.split().str[0])
    dropped = sent[(sent.verb == "Restore") & (sent.fate == "dropped")]
    steps, story = int((sent.step + sent.duration).max()), None
    if len(dropped):
        # The one whose agent stays busy for longest is the easiest to see.
        running = pd.merge_asof(
            dropped, sent[sent.fate == "accepted"], on="step", by="agent", suffixes=("", "_running")
        )
        story = running.loc[running.duration_running.idxmax()]
    return {
        "sent": list(sent.itertuples()),
        "charges": sent[sent.team_charge > 0].groupby("step").team_charge.first().items(),
        "restores": int((sent.verb == "Restore").sum()),
        "dropped": len(dropped),
        "story": story,
        "steps": steps,
        "window": _WINDOW,
        "start": 0 if story is None else max(min(story.step - _WINDOW // 3, steps - _WINDOW), 0),
    }


def _render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "ours": sheets.ours,
        "printed": lambda entry: Number(*entry.published.printed),
        "slug": lambda text: str(text).replace(" ", "-"),
        "base64": lambda data: base64.b64encode(data).decode(),
    }
    return environment.get_template(template).render(version=__version__, **values)


def render_page(
    caveat: str,
    ledger: Mapping[str, Entry],
    figures: Mapping[str, tuple[bytes, str]],
    tables: Mapping[str, Table],
    sent: pd.DataFrame | None,
    standing: StandingSection,
    fresh: Mapping[str, Table],
) -> str:
    """`figures` holds each one's PNG and caption, and `sent` is a timeline."""
    ours = {name: entry.ours for name, entry in ledger.items()}
    return _render(
        "page.html",
        caveat=caveat,
        claims=[(claim, counterexamples(claim, ours), outcome(claim, ours)) for claim in CLAIMS],
        tally=sheets.tally(ledger.values()),
        verdicts=list(Verdict),
        ledger=ledger,
        figures=figures,
        tables=tables,
        timeline=_timeline(sent),
        standing=standing,
        fresh=fresh,
    )


def render_audit(
    name: str, tables: Mapping[str, Table], figure: tuple[bytes, str], traces: Mapping[str, str]
) -> str:
    return _render("audit.html", name=name, tables=tables, figure=figure, traces=traces)

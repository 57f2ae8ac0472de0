"""Building any of the paper's results by name."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from cage_audit.core.files import write_atomically
from cage_audit.core.settings_files import unknown
from cage_audit.paper.analysis.evidence import Evidence
from cage_audit.paper.analysis.identities import identities
from cage_audit.paper.analysis.timeline import read_timeline
from cage_audit.paper.report.fresh import fresh_tables
from cage_audit.paper.report.ledger import entries, sheets
from cage_audit.paper.report.page import Section, render_page
from cage_audit.paper.report.published import published_values
from cage_audit.paper.report.standing import standing_lineup, standing_tables
from cage_audit.paper.report.tables import cited, released, training
from cage_audit.paper.study import Study
from cage_audit.paper.study.annexes import ANNEXES, Annex, annexes_of
from cage_audit.paper.study.catalogue import (
    FIGURE_FORMATS,
    FIGURES,
    STANDING_FIGURES,
    TABLES,
    TEXTS,
    arms_read_by,
)
from cage_audit.paper.study.fresh import Fresh
from cage_audit.paper.study.standing import Standing
from cage_audit.report.formats import as_csv, write_table
from cage_audit.report.scorecard.lineup import Lineup
from cage_audit.report.table import Table
from cage_audit.traces.checksums import check_arm
from cage_audit.traces.summary import read_summary

Summaries = Mapping[str, pd.DataFrame]
Plot = Callable[[], Any]

RESULTS = (*TABLES, *FIGURES, *TEXTS, "standing", "fresh", *ANNEXES, "ledger", "report")
_TABLES: dict[str, Callable[[Evidence], Table]] = {
    "table-reproduction": released.reproduction,
    "table-held-fired": released.held_fired,
    "table-directability": released.directability,
    "table-check-off": released.check_off,
    "table-pilot": training.pilot,
    "table-long-training": training.long_training,
    "table-criteria": released.criteria,
    "table-defects": cited.defects,
    "table-adversary": cited.adversary,
    "table-disclosure": cited.disclosure,
    "table-environment": cited.environment,
    "table-arms": released.arms,
}


class AnnexReport(Protocol):
    """`summaries` are those of the trials played so far."""

    TITLE: str
    INTRODUCTION: str

    def tables(self, study: Study, summaries: Summaries) -> dict[str, Table]: ...

    def figures(self, study: Study, summaries: Summaries) -> Mapping[str, tuple[Plot, str]]:
        """Each with its caption."""


def _annex_reports() -> dict[str, AnnexReport]:
    from cage_audit.paper.cage2 import report as cage2  # the paper's tables need no Matplotlib
    from cage_audit.paper.leaderboard import report as leaderboard
    from cage_audit.paper.pairs import report as pairs
    from cage_audit.paper.rounding import report as rounding

    return {"cage2": cage2, "leaderboard": leaderboard, "pairs": pairs, "rounding": rounding}


def rule_for(result: str) -> str:
    """The workflow's rule that builds it."""
    rules = dict.fromkeys([*TABLES, *TEXTS], "table") | dict.fromkeys(FIGURES, "figure")
    return (rules | {"report": "page"}).get(result, result)


class Builder:
    def __init__(self, study: Study, source: Path, out: Path) -> None:
        self._study, self._source, self._out = study, source, out
        self._evidence = Evidence(study, source)
        self._entries: dict[str, dict[str, entries.Entry]] = {}

    def build(self, name: str) -> list[Path]:
        """Write one result, and return its files."""
        if name in TABLES:
            return self._write_tables("tables", {name: self.table(name)})
        if name in FIGURES:
            return self._write_figure("figures", name)
        if name == "standing":
            return self._write_standing()
        if name == "fresh":
            return self._write_tables("fresh", self.fresh)
        if name in ANNEXES:
            return self._write_annex(name)
        if name in TEXTS:
            text = sheets.text_table(name, self._entries_of(name).values())
            return self._write_tables("tables", {name: text})
        if name == "ledger":
            return self._write_ledger()
        if name == "report":
            return self._write({"report.html": self._page()})
        raise unknown("result", name, RESULTS)

    def table(self, name: str) -> Table:
        return _TABLES[name](self._evidence_for(name))

    def figure(self, name: str, suffixes: tuple[str, ...]) -> tuple[dict[str, bytes], str]:
        """Its image in each format, and its caption."""
        from cage_audit.paper.report.figures import drop, noise, training  # they need Matplotlib
        from cage_audit.report.scorecard import figures

        if name in STANDING_FIGURES:
            draw, caption = partial(figures.FIGURES[name], self._lineup), figures.CAPTIONS[name]
        else:
            plot, caption = {
                "figure-drop": (drop.draw, drop.CAPTION),
                "figure-noise": (noise.draw, noise.CAPTION),
                "figure-training": (training.draw, training.CAPTION),
            }[name]
            draw = partial(plot, self._evidence_for(name))
        return {suffix: self._image(draw, suffix) for suffix in suffixes}, caption

    def _image(self, plot: Plot, suffix: str) -> bytes:
        """Plotted afresh, since saving a figure shifts its layout."""
        from cage_audit.report.style import VERMILION, figure_bytes  # tables need no Matplotlib

        figure = plot()
        if self._study.caveat:
            figure.suptitle(self._study.caveat, color=VERMILION, weight="bold", parse_math=False)
        return figure_bytes(figure, suffix)

    @cached_property
    def _annexes(self) -> dict[str, tuple[AnnexReport, Summaries]]:
        """Each one's report, and the summaries of its trials so far."""
        return {
            name: (_annex_reports()[name], self._played(annex))
            for name, annex in annexes_of(self._study).items()
        }

    def _played(self, annex: Annex) -> Summaries:
        summaries = {}
        for trial, arm in annex.arms.items():
            paths = (self._source / file for file in annex.summary_files(trial))
            if path := next(filter(Path.exists, paths), None):
                summaries[trial] = read_summary(path)
                check_arm(summaries[trial], arm, path)
        for trial, search in annex.searches.items():
            if (path := self._source / annex.summary_file(trial)).exists():
                summaries[trial] = search.read(path)
        return summaries

    @cached_property
    def _lineup(self) -> Lineup:
        return standing_lineup(Standing(self._study), self._source)

    @cached_property
    def fresh(self) -> dict[str, Table]:
        return fresh_tables(Fresh(self._study), self._source)

    @cached_property
    def ledger(self) -> dict[str, entries.Entry]:
        results = dict.fromkeys(row.result for row in published_values().values())
        found = {key: entry for name in results for key, entry in self._entries_of(name).items()}
        return {key: found[key] for key in published_values()}

    def _entries_of(self, result: str) -> dict[str, entries.Entry]:
        if result not in self._entries:
            evidence = self._evidence_for(result) if result in TEXTS else self._evidence
            self._entries[result] = entries.ledger(evidence, result)
        return self._entries[result]

    @cached_property
    def identities(self) -> Table:
        return sheets.identity_table(identities(self._evidence))

    def _evidence_for(self, name: str) -> Evidence:
        """Only what the workflow knows it to depend on, so that no result can go stale."""
        return self._evidence.only(arms_read_by(self._study, name))

    def _write(self, files: dict[str, str] | dict[str, bytes]) -> list[Path]:
        for name, content in files.items():
            write_atomically(self._out / name, content)
        return [self._out / name for name in files]

    def _write_tables(self, folder: str, tables: dict[str, Table]) -> list[Path]:
        caveat, out = self._study.caveat, self._out / folder
        return [path for name in tables for path in write_table(tables[name], caveat, out, name)]

    def _write_figure(self, folder: str, name: str) -> list[Path]:
        images, _ = self.figure(name, FIGURE_FORMATS)
        return self._write({f"{folder}/{name}{kind}": data for kind, data in images.items()})

    def _write_ledger(self) -> list[Path]:
        caveat, rows = self._study.caveat, self.ledger.values()
        return self._write(
            {
                "ledger.csv": sheets.ledger_csv(rows, caveat),
                "identities.csv": as_csv(self.identities, caveat),
            }
        )

    def _write_annex(self, name: str) -> list[Path]:
        report, summaries = self._annexes.get(name, (None, {}))
        if not report or not summaries:
            return []
        images = {
            f"{name}/{figure}{suffix}": self._image(plot, suffix)
            for figure, (plot, _) in report.figures(self._study, summaries).items()
            for suffix in FIGURE_FORMATS
        }
        return self._write_tables(name, report.tables(self._study, summaries)) + self._write(images)

    def _write_standing(self) -> list[Path]:
        paths = self._write_tables("standing", standing_tables(self._lineup))
        for name in STANDING_FIGURES:
            paths += self._write_figure("standing", name)
        return paths

    def _pictures(self, names: Iterable[str]) -> dict[str, tuple[bytes, str]]:
        drawn = {name: self.figure(name, (".png",)) for name in names}
        return {name: (images[".png"], caption) for name, (images, caption) in drawn.items()}

    def _annex_section(self, report: AnnexReport, summaries: Summaries) -> Section:
        if not summaries:
            return Section(report.TITLE, report.INTRODUCTION, {}, {})
        plots = report.figures(self._study, summaries).items()
        figures = {name: (self._image(plot, ".png"), caption) for name, (plot, caption) in plots}
        tables = report.tables(self._study, summaries)
        return Section(report.TITLE, report.INTRODUCTION, figures, tables)

    def _standing_section(self) -> Section:
        title = "The standing comparison"
        if not self._lineup.entries:
            return Section(title, "Beyond the paper: every defender on the same seeds.", {}, {})
        about = (
            f"Beyond the paper: every defender on the same {self._study.standing_seeds:,} fresh "
            "seeds, under both scores, other adversaries and scenarios, and budget caps."
        )
        tables = standing_tables(self._lineup)
        return Section(title, about, self._pictures(STANDING_FIGURES), tables)

    def _page(self) -> str:
        sections = {"standing": self._standing_section()}
        sections |= {name: self._annex_section(*each) for name, each in self._annexes.items()}
        figures = self._pictures(FIGURES)
        tables = {name: self.table(name) for name in TABLES} | {"identities": self.identities}
        timeline = self._source / "timeline.csv"
        sent = read_timeline(timeline) if timeline.exists() else None
        caveat = self._study.caveat
        return render_page(caveat, self.ledger, figures, tables, sent, sections, self.fresh)

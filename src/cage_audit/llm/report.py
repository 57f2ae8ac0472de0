"""The folder that `cage-audit costs` writes."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from cage_audit.core.files import write_atomically
from cage_audit.llm.analysis import Analysis
from cage_audit.llm.figures import figures_of
from cage_audit.llm.tables import MAKERS, by_group, curve_rows
from cage_audit.report.formats import csv_text, write_table
from cage_audit.report.page import render
from cage_audit.report.style import figure_bytes
from cage_audit.report.table import Table

_OURS = re.compile(
    rf"tables/({'|'.join(MAKERS)})\.(csv|md|tex)|figures/(curves|bars|controls)(-\d+)?\.(png|pdf)"
)
_OF_A_CARD = re.compile(r"card\.(csv|md|tex|json)|trace(-\d+)?\.parquet")


def write_report(analysis: Analysis, tables: Mapping[str, Table], folder: Path) -> Path:
    written, figures = [], {}
    for name, table in tables.items():
        written += write_table(table, "", folder / "tables", name)
    write_atomically(folder / "tables/curves.csv", csv_text(curve_rows(analysis)))
    for name, figure, caption in figures_of(analysis.runs, analysis.controls):
        images = {suffix: figure_bytes(figure, suffix) for suffix in (".png", ".pdf")}
        figures[name] = images[".png"], caption
        for suffix, image in images.items():
            written.append(folder / f"figures/{name}{suffix}")
            write_atomically(written[-1], image)
    # A table or a figure of other logs would pass for one of these.
    for path in {*folder.glob("tables/*"), *folder.glob("figures/*")}.difference(written):
        if _OURS.fullmatch(path.relative_to(folder).as_posix()):
            path.unlink()

    _remove_old_cards(folder, set(analysis.cards.values()))

    conventions = {run.run.convention.name: run.run.convention for run in analysis.runs}
    page = render(
        __package__,
        "costs.html",
        {"by_group": by_group},
        tables=tables,
        figures=figures,
        rules=conventions,
        has_games=any(run.is_game for run in analysis.runs),
        has_points=any(run.scoring.has_points and not run.is_game for run in analysis.runs),
    )
    write_atomically(folder / "costs.json", json.dumps(analysis.as_json(), indent=2) + "\n")
    write_atomically(folder / "costs.html", page)
    return folder / "costs.html"


def _remove_old_cards(folder: Path, kept: Collection[Path]) -> None:
    """Only those that the last report lists, and of them only the files that it wrote."""
    names = []
    with suppress(OSError, ValueError, LookupError, TypeError):
        games = [run["game"] for run in json.loads((folder / "costs.json").read_text())["runs"]]
        names = [Path(game["card"]).parent.name for game in games if game and game["card"]]
    for old in set(folder.glob("cards/*")).difference(kept):
        if old.name in names:
            for path in old.iterdir():
                if _OF_A_CARD.fullmatch(path.name):
                    path.unlink()
            with suppress(OSError):
                old.rmdir()

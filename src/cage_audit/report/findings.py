"""What `make audit` ends with: the headline findings beside the published values."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from cage_audit.analysis.headlines import headlines
from cage_audit.analysis.roles import ROLES
from cage_audit.analysis.statistics import Estimate
from cage_audit.analysis.summary import read_summary
from cage_audit.errors import InputError
from cage_audit.files import write_atomically
from cage_audit.report.figures.panels import reach
from cage_audit.report.published import published_values
from cage_audit.report.style import BLUE, GREY, new_figure, save_figure
from cage_audit.report.tables.formats import csv_text
from cage_audit.report.tables.table import Cell, Number, number


class Finding(NamedTuple):
    label: str
    decimals: int
    scale: int  # 100 for a percentage
    published_ids: dict[str, str]  # by defender


def _both(suffix: str) -> dict[str, str]:
    return {defender: f"{defender}-stock-{suffix}" for defender in ("keep", "hmarl")}


FINDINGS = {
    "tied": Finding("Score, tied draw", 2, 1, _both("tied-mean-score")),
    "executed": Finding("  its executed effects alone", 2, 1, {}),
    "score": Finding("Score, four draws", 2, 1, {"keep": "keep-reproduction-mean-score"}),
    "check_cost": Finding("Cost of the busy check off", 2, 1, _both("check-cost")),
    "check_charge": Finding("  of which charge", 2, 1, _both("check-charge")),
    "check_rest": Finding("  the rest", 2, 1, _both("check-rest")),
    "held_minus_fired": Finding("O1 held minus fired", 1, 1, _both("held-fired-difference")),
    "share": Finding(
        "Sampling share, %",
        1,
        100,
        {"keep": "keep-stock-sampling-share", "hmarl": "hmarl-stock-four-sampling-share"},
    ),
    **{
        f"{verb}_{criterion}": Finding(
            f"{verb.title()} precision, {criterion.replace('_', ' ')}, %",
            2,
            100,
            {"keep": f"keep-{verb}-{published}-percent"} if published else {},
        )
        for verb in ("restore", "remove")
        for criterion, published in [
            ("truth_before", "truth"),
            ("truth_after", None),
            ("evidence", "evidence"),
        ]
    },
}
_PANELS = (
    "score",
    "check_cost",
    "held_minus_fired",
    "share",
    "restore_truth_before",
    "restore_evidence",
)
TITLES = {
    "keep": "KEEP, released",
    "hmarl": "H-MARL, released",
    "keep-retrained": "KEEP, our retraining",
    "hmarl-retrained": "H-MARL, our retraining",
    "random": "Random",
    "sleep": "Sleep",
}


class Row(NamedTuple):
    defender: str
    finding: str
    ours: Estimate
    published: Estimate | None


def _published(defender: str, finding: Finding) -> Estimate | None:
    name = finding.published_ids.get(defender)
    if name is None:
        return None
    printed = published_values()[name].printed
    scale = 1 if name.endswith("-percent") else finding.scale
    return Estimate(*(float(part or "nan") * scale for part in printed))


def _by_defender(paths: list[Path]) -> dict[str, dict[str, pd.DataFrame]]:
    arms: dict[str, dict[str, pd.DataFrame]] = {}
    for path in paths:
        defender, _, rest = path.stem.partition("-stock")
        if defender not in TITLES or f"stock{rest}" not in ROLES:
            raise InputError(
                f"{path} is not an arm of the audit. Name it DEFENDER-ROLE.csv, with a defender "
                f"among {', '.join(TITLES)} and a role among {', '.join(ROLES)}."
            )
        arms.setdefault(defender, {})[f"stock{rest}"] = read_summary(path)
    for defender, roles in arms.items():
        if ROLES[0] not in roles:
            raise InputError(f"The summary {defender}-{ROLES[0]}.csv is needed too.")
    return arms


def _text(rows: list[Row], episodes: int) -> str:
    title = f"CAGE 4 at stock, {episodes} episodes an arm, with 95% intervals"
    table = Table("Finding", "Ours, from traces", "Published", title=title, box=box.SIMPLE_HEAD)
    for defender in dict.fromkeys(row.defender for row in rows):
        table.add_row(TITLES[defender])
        for row in (row for row in rows if row.defender == defender):
            finding = FINDINGS[row.finding]
            sides = row.ours, row.published
            shown = (str(number(side, finding.decimals, True)) if side else "" for side in sides)
            table.add_row(f"  {finding.label}", *shown)
        table.add_section()
    console = Console(file=io.StringIO(), width=104, markup=False, color_system=None)
    with console.capture() as capture:
        console.print(table)
    return "\n".join(line.rstrip() for line in capture.get().rstrip().splitlines())


def _csv(rows: list[Row]) -> str:
    ends = ("", "_low", "_high")
    lines: list[list[Cell]] = [
        ["defender", "finding", *(side + end for side in ("ours", "published") for end in ends)]
    ]
    for row in rows:
        numbers = (*row.ours, *(row.published or Estimate(np.nan)))
        cells = (Number("" if np.isnan(part) else f"{part:.6g}") for part in numbers)
        lines.append([row.defender, row.finding, *cells])
    return csv_text(lines)


def _draw(rows: list[Row], path: Path) -> None:
    """One panel for each finding. The floors are left out if they would flatten the others."""
    learned = [row for row in rows if row.defender not in ("random", "sleep")] or rows
    panels = {name: [row for row in learned if row.finding == name] for name in _PANELS}
    defenders = list(dict.fromkeys(row.defender for row in learned))
    figure = new_figure(9, 2.6 + 0.8 * len(defenders))
    legend = {}
    for axes, (name, panel) in zip(
        figure.subplots(2, 3, sharey=True).flat, panels.items(), strict=True
    ):
        for row in panel:
            place = defenders.index(row.defender)
            for estimate, shift, label, style in [
                (row.ours, -0.12, "Ours, from traces", {"color": BLUE, "fmt": "o"}),
                (row.published, 0.12, "Published", {"color": GREY, "fmt": "D", "mfc": "white"}),
            ]:
                if estimate is not None:
                    legend[label] = axes.errorbar(
                        estimate.value, place + shift, xerr=reach(estimate), **style
                    )
        axes.set(title=FINDINGS[name].label, ylim=(len(defenders) - 0.5, -0.5))
        axes.set_yticks(range(len(defenders)), [TITLES[defender] for defender in defenders])
        if FINDINGS[name].scale == 100:
            axes.set_xlim(0, 103)
        elif name != "score":
            axes.axvline(0, color=GREY, linewidth=0.5)
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=2)
    figure.suptitle("What a CAGE 4 score measures: stock adversary, 95% intervals")
    save_figure(figure, path)


def write_findings(summaries: list[Path], folder: Path, notes: list[str]) -> str:
    """Write findings.txt, .csv and .png in `folder`, and return the text."""
    arms = _by_defender(summaries)
    rows = []
    for defender, roles in arms.items():
        found = headlines(roles)
        for name, finding in FINDINGS.items():
            if name in found and not np.isnan(found[name].value):
                ours = Estimate(*(part * finding.scale for part in found[name]))
                rows.append(Row(defender, name, ours, _published(defender, finding)))
    episodes = len(next(iter(arms.values()))[ROLES[0]])
    table, figure = folder / "findings.csv", folder / "findings.png"
    text = "\n\n".join([_text(rows, episodes), *notes, f"Table:  {table}\nFigure: {figure}"])
    write_atomically(table, _csv(rows))
    _draw(rows, figure)
    write_atomically(folder / "findings.txt", f"{text}\n")
    return text

"""A table as CSV, Markdown and LaTeX. Whatever a user named stays text in each."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cage_audit.core.files import write_atomically
from cage_audit.report.table import Cell, Number, Table

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # or they follow on from \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\n": " ",
}
_LINE_CHARACTERS = 118  # of \scriptsize, across a text 6.5 inches wide
_COLUMN_GAP = 2  # characters


def _for_spreadsheet(cell: Cell) -> str:
    text = str(cell)
    is_formula = isinstance(cell, str) and text.startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


def csv_text(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_for_spreadsheet, row) for row in rows)
    return text.getvalue()


def as_csv(table: Table, caveat: str) -> str:
    """An interval's ends get columns of their own."""
    columns: list[list[Cell]] = []
    for place, title in enumerate(table.columns):
        cells = [row[place] for row in table.rows]
        columns.append([title, *(Number(c.value) if isinstance(c, Number) else c for c in cells)])
        if any(getattr(cell, "low", "") for cell in cells):
            for end in ("low", "high"):
                columns.append([f"{title}, {end}", *(Number(getattr(c, end, "")) for c in cells)])
    if caveat:
        columns.append(["Study", *[caveat] * len(table.rows)])
    return csv_text(zip(*columns, strict=True))


def _markdown(cell: Cell) -> str:
    if isinstance(cell, Number):
        return str(cell)
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(cell.split()))


def as_markdown(table: Table, caveat: str) -> str:
    rule = "".join("|--:" if numeric else "|---" for numeric in table.numeric) + "|"
    head, *body = (f"| {' | '.join(map(_markdown, row))} |" for row in [table.columns, *table.rows])
    warning = [f"**{_markdown(caveat)}**"] if caveat else []
    grid = "\n".join([head, rule, *body])
    return (
        "\n\n".join([f"# {_markdown(table.title)}", *warning, grid, _markdown(table.full_note)])
        + "\n"
    )


def _latex(cell: Cell) -> str:
    text = "".join(_LATEX.get(character, character) for character in str(cell))
    if isinstance(cell, Number):
        return re.sub(r"(?<!\w)-", "$-$", text).replace(", ", ",~")
    return re.sub(r"\w{24,}", lambda word: r"\allowbreak{}".join(word[0]), text)


def _latex_columns(table: Table) -> str:
    """Each column gets its longest word, and a share of what is left for its longest cell."""
    least, wanted = [], []
    for column in zip(table.columns, *table.rows, strict=True):
        words = (word for cell in column for word in re.split(r"(?<!\d,) |(?<=[a-z])-", str(cell)))
        least.append(min(max(map(len, words)), 18) + _COLUMN_GAP + 1)
        wanted.append(max(len(str(cell)) for cell in column) + _COLUMN_GAP + 1)
    lacking = [min(want - have, 70) for want, have in zip(wanted, least, strict=True)]
    granted = min(max(_LINE_CHARACTERS - sum(least), 0) / (sum(lacking) or 1), 1)
    line = max(_LINE_CHARACTERS, sum(least))
    return "".join(
        rf">{{\ragged{'left' if numeric else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr {(have + granted * lack) / line:.3f}\linewidth-2\tabcolsep\relax}}"
        for have, lack, numeric in zip(least, lacking, table.numeric, strict=True)
    )


def as_latex(table: Table, caveat: str) -> str:
    head, *body = (" & ".join(map(_latex, row)) + r" \\" for row in [table.columns, *table.rows])
    warning = rf"\textbf{{{_latex(caveat)}.}} " if caveat else ""
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}",
        r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{_latex_columns(table)}}}",
        rf"\caption{{{warning}{_latex(table.title)}. {_latex(table.full_note)}}} \\",
        *(r"\toprule", head, r"\midrule\endfirsthead"),
        *(r"\toprule", head, r"\midrule\endhead"),
        r"\bottomrule\endfoot",
        *body,
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"


def as_latex_float(table: Table, _caveat: str) -> str:
    """For a short table in someone's paper, which may have two columns."""
    head, *body = (" & ".join(map(_latex, row)) + r" \\" for row in [table.columns, *table.rows])
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table*}\centering\small",
        rf"\caption{{{_latex(table.title)}. {_latex(table.full_note)}}}",
        rf"\begin{{tabular}}{{{''.join('lr'[numeric] for numeric in table.numeric)}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def write_table(
    table: Table,
    caveat: str,
    folder: Path,
    name: str,
    latex: Callable[[Table, str], str] = as_latex,
) -> list[Path]:
    forms: dict[str, Callable[[Table, str], str]] = {"csv": as_csv, "md": as_markdown, "tex": latex}
    for suffix, form in forms.items():
        write_atomically(folder / f"{name}.{suffix}", form(table, caveat))
    return [folder / f"{name}.{suffix}" for suffix in forms]

"""A table as plain text."""

import io
import shutil

from rich import box
from rich.console import Console
from rich.table import Table as Grid

from cage_audit.core.errors import printable
from cage_audit.report.table import Table


def as_text(table: Table, with_note: bool = False) -> str:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, show_header=not table.is_list)
    for title, is_numeric in zip(table.columns, table.numeric, strict=True):
        grid.add_column(title, justify="right" if is_numeric else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*(printable(str(cell)) for cell in row))
    width, text = shutil.get_terminal_size((120, 24)).columns, io.StringIO()
    console = Console(file=text, width=width, markup=False, emoji=False, color_system=None)
    notes = [printable(table.note)] * bool(with_note and table.note)
    console.print(printable(table.title), grid, *notes)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())

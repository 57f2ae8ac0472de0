"""`cage-audit view`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cage_audit.core.errors import InputError


def view(
    trace: Annotated[Path, Argument(help="A trace from `evaluate --trace`, or an audit's folder.")],
    beside: Annotated[Path | None, Argument(help="Another, to show on the same seed.")] = None,
    episode: Annotated[str, Option(help="Its number, from 0, or worst, median or best.")] = "0",
    cell: Annotated[
        str | None, Option(help="Choose within a cell of CAGE 2: meander/50, meander or 50.")
    ] = None,
    seed: Annotated[int | None, Option(help="Choose among the episodes on this seed.")] = None,
    out: Annotated[Path, Option(help="The page to write.")] = Path("episode.html"),
) -> None:
    """Write a page on which to watch an episode."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must end in .html, so that a browser opens it. {out} does not.")
    from cage_audit.report.viewer import heading, write_page
    from cage_audit.report.viewer.choice import choose, traces_at

    shown = choose(traces_at(trace), episode, cell, seed)
    write_page(out, *shown, *(traces_at(beside) if beside else ()))
    where = ", ".join(filter(None, [shown.episode.cell, heading.start(shown)]))
    print(f"{shown.trace.path.name}, {where}, score {shown.episode.total:,.10g}: {out}")

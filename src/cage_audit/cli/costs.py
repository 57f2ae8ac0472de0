"""`cage-audit costs`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_PRINTED = ("scores", "games", "caps", "controls", "differences", "notes")


def costs(
    logs: Annotated[list[Path], Argument(help="Inspect logs, .eval or .json, or their folders.")],
    cap: Annotated[
        list[float] | None, Option(help="Dollars that a sample may spend. Repeatable.")
    ] = None,
    token_cap: Annotated[list[int] | None, Option(help="The same, in tokens.")] = None,
    call_cap: Annotated[list[int] | None, Option(help="The same, in tool calls.")] = None,
    prices: Annotated[Path | None, Option(help="A file of prices for models and tools.")] = None,
    convention: Annotated[
        str | None,
        Option(help="cybench, bots, cage, default or a file. Without it, the task's name decides."),
    ] = None,
    scorer: Annotated[str | None, Option(help="The one to use, where a run has several.")] = None,
    out: Annotated[Path, Option(help="Where to write the report.")] = Path("output/costs"),
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of tables.")] = False,
) -> None:
    """Say what language-model agents achieved for their money, from their Inspect logs."""
    from cage_audit.llm.analysis import analyse
    from cage_audit.llm.measures import Axis, Cap
    from cage_audit.llm.report import write_report
    from cage_audit.llm.tables import by_group, tables_of
    from cage_audit.report.terminal import as_text

    sizes = {Axis.DOLLARS: cap, Axis.TOKENS: token_cap, Axis.TOOL_CALLS: call_cap}
    caps = [Cap(axis, size) for axis, given in sizes.items() for size in given or []]
    analysis = analyse(logs, caps, prices, convention, scorer)
    analysis.write_cards(out / "cards")
    tables = tables_of(analysis)
    page = write_report(analysis, tables, out)
    if as_json:
        print(json.dumps(analysis.as_json()))
        return
    shown = (part for name in _PRINTED if name in tables for _, part in by_group(tables[name]))
    print(*map(as_text, shown), sep="\n\n")
    print(f"\nReport: {page}, with its tables and figures beside it")
    for folder in analysis.cards.values():
        print(f"Card:   {folder}")

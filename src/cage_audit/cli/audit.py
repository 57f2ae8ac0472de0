"""`cage-audit audit`, `card` and `compare`."""

import json
import shutil
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cage_audit.cli.evaluate import Agents, Teammates
from cage_audit.cli.options import (
    GameOption,
    NetworkOption,
    RevisionOption,
    ScenarioOption,
    StepsOption,
)
from cage_audit.cli.progress import progress_bar

AsJson = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
_OF_NAMES = "By default, that of the first result that is not a name."
Game = Annotated[str | None, Option(help=f"cage4 or cage2. {_OF_NAMES}")]
Revision = Annotated[str | None, Option(help=f"latest or, in CAGE 2, leaderboard. {_OF_NAMES}")]
Steps = Annotated[int | None, Option(min=1, help="Play the names now, for this many steps.")]
Scenario = Annotated[str | None, Option(help="Play the names now, under this scenario.")]
Network = Annotated[str | None, Option(help="Play the names now, on this network of CAGE 2's.")]
_ONLY_IN_THE_REPORT = ("leaderboard", "losses")


def audit(
    defender: Annotated[
        str, Argument(help="A policy's .py file, a submission's folder or zip, or a name.")
    ],
    out: Annotated[
        Path | None, Option(help="Where to write. By default, output/audits/NAME.")
    ] = None,
    game: GameOption = "cage4",
    revision: RevisionOption = "latest",
    scenario: ScenarioOption = "default",
    network: NetworkOption = None,
    steps: StepsOption = None,
    agents: Agents = None,
    teammates: Teammates = None,
    episodes: Annotated[int, Option(min=1, help="Seeds in each trial.")] = 100,
    first_seed: Annotated[int, Option(help="The first episode's seed.")] = 0,
    draws: Annotated[int, Option(min=1, max=1000, help="Sampling seeds for each seed.")] = 4,
    adversary: Annotated[
        list[str] | None,
        Option(help="Another to play, by name or file. Repeatable. By default, two."),
    ] = None,
    prices: Annotated[Path | None, Option(help="A file of prices and caps.")] = None,
    cap: Annotated[
        list[float] | None, Option(help="In place of the file's caps. Repeatable.")
    ] = None,
    score_only: Annotated[
        bool, Option("--score-only", help="Play stock once, and no more.")
    ] = False,
    python: Annotated[
        str | None,
        Option("--python", "--cyborg-python", help="The Python that runs the submission."),
    ] = None,
    cyborg: Annotated[
        Path | None, Option(help="A checkout, for a submission that needs one.")
    ] = None,
    backend: Annotated[str, Option(help="auto, numba (ours) or cyborg (the original).")] = "auto",
    timeout: Annotated[
        float, Option(min=0.01, max=1e6, help="Seconds allowed for a decision.")
    ] = 60,
    max_mb: Annotated[int, Option(min=0, help="The most that a zip may unpack to.")] = 1000,
    workers: Annotated[
        int | None, Option(min=1, help="Processes, up to 4 by default. No score depends on them.")
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Use no episode of an earlier run.")] = False,
    as_json: AsJson = False,
) -> None:
    """Audit a defender. A submission is code, and runs with your rights."""
    from cage_audit.audit import run

    found = run.audit(
        defender,
        out,
        game=game,
        revision=revision,
        scenario=scenario,
        network=network,
        **({} if steps is None else {"steps": steps}),
        agents=agents,
        teammates=teammates,
        episodes=episodes,
        first_seed=first_seed,
        draws=draws,
        adversaries=adversary,
        prices=prices,
        caps=cap,
        score_only=score_only,
        python=python,
        cyborg=cyborg,
        backend=backend,
        timeout=timeout,
        max_mb=max_mb,
        workers=workers,
        fresh=fresh,
        bar=progress_bar,
    )
    if as_json:
        print(found.card.model_dump_json())
        return
    from cage_audit.report.card_text import card_table
    from cage_audit.report.terminal import as_text

    tables = [table for name, table in found.tables.items() if name not in _ONLY_IN_THE_REPORT]
    print(*map(as_text, [*tables, card_table(found.card)]), sep="\n\n")
    width = min(shutil.get_terminal_size().columns, 100)
    print("", *(textwrap.fill(sentence, width) for sentence in found.sentences), sep="\n")
    print(f"\nReport: {found.folder / 'report.html'}")
    print(f"Card:   {found.folder / 'card.json'}, and .md, .tex and .csv")


def card(
    traces: Annotated[
        list[str], Argument(help="A trace, one for each draw of an arm, or a leaderboard's name.")
    ],
    out: Annotated[Path | None, Option(help="A folder for the card in each format.")] = None,
    game: Game = None,
    revision: Revision = None,
    steps: Steps = None,
    scenario: Scenario = None,
    network: Network = None,
    as_json: AsJson = False,
) -> None:
    """Make the disclosure card of any trace."""
    from cage_audit.audit.leaderboard import cards_of
    from cage_audit.report.card import card_of
    from cage_audit.report.card_text import card_table, write_card
    from cage_audit.report.terminal import as_text
    from cage_audit.traces.reader import Trace

    first = Path(traces[0])
    are_traces = len(traces) > 1 or (first.is_file() and first.suffix != ".json")
    result = card_of([Trace(Path(path)) for path in traces]) if are_traces else traces[0]
    (made,) = cards_of([result], game, revision, steps, scenario, network)
    if out:
        write_card(made, out)
    print(made.model_dump_json() if as_json else as_text(card_table(made), with_note=True))


def compare(
    results: Annotated[
        list[str] | None,
        Argument(help="Audits' folders, cards, traces, or names on the leaderboard, such as keep."),
    ] = None,
    group: Annotated[
        list[str] | None,
        Option(metavar="NAME=PATTERN", help="A method, with a result for each training seed."),
    ] = None,
    out: Annotated[Path | None, Option(help="A folder for the tables and the figure.")] = None,
    margin: Annotated[float, Option(min=1e-3, max=1e6, help="The gap that would matter.")] = 5,
    game: Game = None,
    revision: Revision = None,
    steps: Steps = None,
    scenario: Scenario = None,
    network: Network = None,
    as_json: AsJson = False,
) -> None:
    """Rank results, and say if they can be compared. One alone is set among the leaderboard."""
    from cage_audit.audit.groups import compare_all

    options = {"game": game, "revision": revision, "steps": steps, "scenario": scenario}
    found = compare_all(results or [], group, out, margin, **options, network=network)
    print(json.dumps(found.as_json()) if as_json else found)

"""The commands that turn summaries into the paper's tables, figures and ledger."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from cage_audit.core.errors import InputError

if TYPE_CHECKING:
    from cage_audit.paper.study import Study

Files = Annotated[
    list[Path] | None, Option("--configfile", help="Settings over the paper's. Repeatable.")
]
Settings = Annotated[list[str] | None, Option("--config", help="KEY=VALUE. Repeatable.")]


def register(app: Typer) -> None:
    app.command()(plan)
    app.command()(results)
    app.command(rich_help_panel="Steps of the workflow")(build)
    app.command(rich_help_panel="Steps of the workflow")(timeline)


def _study(files: list[Path] | None, settings: list[str] | None) -> "Study":
    from cage_audit.paper.study import Study

    return Study.from_options(files, settings)


def plan(
    files: Files = None,
    settings: Settings = None,
    cores: Annotated[int, Option(min=1, help="How many cores the workflow will have.")] = 2,
) -> None:
    """Check the study's config, and say what time and disk it needs from scratch."""
    from cage_audit.paper.study.annexes import annexes_of, in_all
    from cage_audit.paper.study.costs import Forecast
    from cage_audit.paper.study.fresh import Fresh
    from cage_audit.paper.study.standing import Standing

    study = _study(files, settings)
    runs = study.run_named if study.train else {}
    stretches = [(name, run) for name, run in runs.items() for _ in run.kept]
    arms = [study.arm_named[name] for name in study.playable]
    arms += [*Standing(study).playable.values(), *Fresh(study).playable.values()]
    for annex in in_all(annexes_of(study)).values():
        arms += [arm for trial, arm in annex.playable.items() if not annex.shared(trial)]
        arms += [search.as_arm for search in annex.searchable.values()]
    print(Forecast(arms, stretches).told(cores))


def build(
    names: Annotated[
        list[str], Argument(help="table-..., text-..., figure-..., standing, ledger, ...")
    ],
    source: Annotated[Path, Option("--from", help="The folder with summaries/ or traces/.")],
    out: Annotated[Path | None, Option(help="Where to write, if not in that folder.")] = None,
    files: Files = None,
    settings: Settings = None,
) -> None:
    """Build tables, figures, the ledger or the report from the arms played so far."""
    from cage_audit.paper.report.build import Builder
    from cage_audit.paper.report.origins import check_kept

    if not source.is_dir():
        raise InputError(f"The folder {source} does not exist. Name a study's output, or results.")
    check_kept(source)
    builder = Builder(_study(files, settings), source, out or source)
    for name in names:
        print(*builder.build(name), sep="\n")


def results(
    folder: Annotated[Path, Argument(help="The folder of kept results.")] = Path("results"),
    source: Annotated[
        Path | None, Option("--from", help="First copy the summaries of this output folder.")
    ] = None,
    commit: Annotated[
        str | None, Option(help="The commit behind summaries that no workflow recorded.")
    ] = None,
    files: Files = None,
    settings: Settings = None,
) -> None:
    """Rebuild every table and figure, the ledger and the report from kept summaries."""
    from cage_audit.paper.report.rebuild import rebuild
    from cage_audit.release.provenance import commits_of

    study, commits = _study(files, settings), commits_of(source) if source else {}
    config = " ".join(["config/config.yaml", *map(str, files or []), *(settings or [])])
    print(*rebuild(study, folder, config, source, commits, commit), sep="\n")


def timeline(
    trace: Annotated[Path, Argument(help="A trace from `evaluate --trace`.")],
    out: Annotated[Path, Option(help="The CSV file to write.")],
) -> None:
    """List the actions sent in one episode of a trace, and what became of each."""
    from cage_audit.paper.analysis import timeline
    from cage_audit.traces.reader import Trace

    timeline.write_timeline(timeline.timeline(Trace(trace)), out)

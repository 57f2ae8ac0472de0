"""The commands that package, run and archive the study."""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from cage_audit.files import project_file, write_atomically

archive_app = Typer(help="Pack, upload and restore a study's archive.", no_args_is_help=True)
image_app = Typer(help="Build the pinned image, and run jobs in it.", no_args_is_help=True)

_SERVER_HELP = "sandbox, zenodo, or another server's https:// address."


def register(app: Typer) -> None:
    app.command(context_settings={"ignore_unknown_options": True})(run)
    app.add_typer(archive_app, name="archive")
    app.add_typer(image_app, name="image", rich_help_panel="Steps of the workflow")


def run(
    targets: Annotated[
        list[str] | None,
        Argument(help="audit (the default), all or another target, then any Snakemake options."),
    ] = None,
    smoke: Annotated[bool, Option("--smoke", help="The small study: minutes in all.")] = False,
    configfile: Annotated[list[Path] | None, Option(help="Your settings. Repeatable.")] = None,
    config: Annotated[list[str] | None, Option(help="KEY=VALUE. Repeatable.")] = None,
    cores: Annotated[str, Option(help="A number, or all.")] = "all",
    slurm: Annotated[bool, Option("--slurm", help="Submit the jobs to Slurm.")] = False,
) -> None:
    """Run the workflow in this folder. It needs no checkout."""
    from cage_audit.study.config import Study

    arguments = targets or []
    if not arguments or arguments[0].startswith("-"):
        arguments = ["audit", *arguments]
    files = ([project_file("config/smoke.yaml")] if smoke else []) + (configfile or [])
    settings = config or []
    study = Study.from_options(files, settings)

    command = [sys.executable, "-m", "snakemake", *arguments]
    command += ["--snakefile", str(project_file("Snakefile"))]
    command += ["--rerun-incomplete", "--show-failed-logs"]
    if slurm:
        command += ["--profile", str(project_file("workflow/profiles/slurm"))]
    else:
        command += ["--cores", cores]
    if files:
        command += ["--configfile", *map(str, files)]
    if settings:
        command += ["--config", *settings]
    if arguments != ["audit"]:
        os.execv(sys.executable, command)  # so that signals reach Snakemake itself
    if status := subprocess.run([*command, "--quiet", "rules", "host", "reason"]).returncode:
        raise Exit(status)
    print((study.output / "audit/findings.txt").read_text(encoding="utf-8"), end="")


@archive_app.command()
def pack(
    study: Annotated[Path, Argument(help="The study's output folder.")],
    out: Annotated[Path, Option(help="The archive's folder.")],
    results: Annotated[Path | None, Option(help="The folder of committed results.")] = None,
) -> None:
    """Pack a finished study. `make archive` finishes it first."""
    from cage_audit.release import pack

    for path in pack.pack(study, results, out):
        print(f"Left out, as released weights or trained from them: {path}")
    print(f"Packed {out}")


@archive_app.command()
def upload(
    archive: Annotated[Path, Argument(help="Its folder.")] = Path("output/paper/archive"),
    server: Annotated[str, Option(help=_SERVER_HELP)] = "sandbox",
    publish: Annotated[bool, Option("--publish", help="This cannot be undone.")] = False,
) -> None:
    """Upload a Zenodo draft, with the token in ZENODO_TOKEN. Run again, it resumes."""
    from cage_audit.release import deposit
    from cage_audit.release.zenodo import Zenodo, read_token

    with closing(Zenodo(server, read_token())) as zenodo:
        record = deposit.upload(archive, zenodo, publish, _say)
    if record["submitted"]:
        print(f"Published as {record['doi']}: {record['links']['html']}")
    else:
        print(f"The draft is at {record['links']['html']}. Review it, then add --publish.")


@archive_app.command()
def restore(
    archive: Annotated[str, Argument(help="A folder, or a record's number, DOI or address.")],
    into: Annotated[Path, Option(help="The checkout, or any other folder.")] = Path(),
    source: Annotated[bool, Option("--source", help="Unpack the source and config too.")] = False,
    force: Annotated[bool, Option("--force", help="Replace files that differ.")] = False,
    server: Annotated[str | None, Option(help=_SERVER_HELP)] = None,
) -> None:
    """Check an archive and unpack it, so that `make tables` needs no simulation."""
    from cage_audit.release import record, restore
    from cage_audit.release.zenodo import Zenodo

    folder = Path(archive).expanduser()
    if not folder.is_dir():
        home, number = record.locate(archive)
        folder = into / f"output/zenodo-{number}"
        with closing(Zenodo(server or home)) as zenodo:
            record.fetch(zenodo, number, folder, _say)
    written = restore.restore(folder, into, source, force)
    print(f"The checksums are right. Restored {len(written)} files into {into}")


@image_app.command()
def build(
    out: Annotated[Path, Option(help="Write the image's id here.")],
    log: Annotated[Path | None, Option(help="Keep the build's log here too.")] = None,
    provenance: Annotated[Path | None, Option(help="The study's provenance.json.")] = None,
) -> None:
    """Build the image from the checkout's Dockerfile."""
    from cage_audit.release import image
    from cage_audit.release.provenance import record_image

    with (log or Path(os.devnull)).open("w", encoding="utf-8") as kept:

        def show(text: str) -> None:
            for stream in (sys.stderr, kept):
                print(text, end="", file=stream, flush=True)

        built = image.build(show)
    if provenance:
        record_image(provenance, built)
    write_atomically(out, json.dumps(built) + "\n")


@image_app.command("exec")
def execute(
    arguments: Annotated[list[str], Argument(help="After --, a cage-audit command.")],
    record: Annotated[Path, Option(help="The file that `image build` wrote.")],
    mount: Annotated[list[Path] | None, Option(help="Another folder to share.")] = None,
) -> None:
    """Run one cage-audit command inside the image."""
    from cage_audit.release.image import run_job

    raise Exit(run_job(record, arguments, mount or ()))


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)

"""`cage-audit run`."""

import argparse
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cage_audit.cli.progress import progress_bar
from cage_audit.core.errors import InputError
from cage_audit.core.files import project_file

_HELP = (
    "audit (the default), all or another target. Then your settings, by --configfile FILE and "
    "--config KEY=VALUE, and any Snakemake options."
)
_TOTAL, _DONE = re.compile(r"total +(\d+)"), re.compile(r"(\d+) of \d+ steps")
_FAILED_LOG = re.compile(r"log: (.+) \(check log file")
_LINES_SHOWN = 20


def run(
    arguments: Annotated[list[str] | None, Argument(help=_HELP, metavar="[TARGET]...")] = None,
    smoke: Annotated[bool, Option("--smoke", help="The small study: minutes in all.")] = False,
    cores: Annotated[str, Option(help="A number, or all.")] = "all",
    slurm: Annotated[bool, Option("--slurm", help="Submit the jobs to Slurm.")] = False,
) -> None:
    """Run the workflow in this folder. It needs no checkout."""
    from cage_audit.paper.study.config import Study

    files, settings, rest = _take_settings(arguments or [])
    if not rest or rest[0].startswith("-"):
        rest = ["audit", *rest]
    study = Study.from_options([project_file("config/smoke.yaml")] * smoke + files, settings)

    command = [sys.executable, "-m", "snakemake", *rest]
    command += ["--snakefile", str(project_file("Snakefile"))]
    command += ["--rerun-incomplete", "--show-failed-logs"]
    if slurm:
        command += ["--profile", str(project_file("workflow/profiles/slurm"))]
    else:
        command += ["--cores", cores]
        # After each job, Snakemake weighs every ready one. Hundreds take a third of a core.
        command.insert(3, f"--scheduler-subsample={8 + 2 * (os.cpu_count() or 1)}")
    command += ["--config", *study.settings()]  # so that Snakemake reads no typed file
    if slurm or any(word.startswith("-") for word in rest):
        os.execv(sys.executable, command)  # so that signals reach Snakemake itself
    _follow(command, " ".join(rest), study.output / "logs/workflow.log")
    if "audit" in rest:
        print((study.output / "audit/findings.txt").read_text(encoding="utf-8"), end="")
    if "archive" in rest and (packed := study.output / "logs/archive.log").exists():
        print(packed.read_text(encoding="utf-8"), end="")  # it names what was left out
    if rest != ["audit"]:
        print(f"Up to date, in {study.output}: {', '.join(rest)}")


def _take_settings(arguments: list[str]) -> tuple[list[Path], list[str], list[str]]:
    """As in Snakemake, each option takes several values. Here it can also be repeated."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="append", default=[])
    parser.add_argument("--config", "-C", nargs="+", action="append", default=[])
    try:
        given, rest = parser.parse_known_args(arguments)
    except argparse.ArgumentError as error:
        raise InputError(f"{error}.") from None
    files, settings, targets = [], [], []
    for first, *more in given.configfile:
        files += [first, *(word for word in more if Path(word).is_file())]
        targets += [word for word in more if not Path(word).is_file()]
    for first, *more in given.config:
        settings += [first, *(word for word in more if "=" in word)]
        targets += [word for word in more if "=" not in word]
    return [*map(Path, files)], settings, targets + rest


def _follow(command: list[str], label: str, log: Path) -> None:
    """Run Snakemake behind one progress bar. Its own log goes to a file."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w", buffering=1, encoding="utf-8") as kept, ExitStack() as stack:
        snakemake = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
        stack.enter_context(snakemake)
        # Ctrl-C reaches Snakemake from the terminal, and it needs time to clean up.
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        previous = signal.signal(signal.SIGTERM, lambda *_: snakemake.terminate())
        stack.callback(signal.signal, signal.SIGTERM, previous)
        show = None
        for line in snakemake.stdout or ():
            kept.write(line)
            if line.startswith("Note: "):
                print(line, end="", file=sys.stderr)
            elif not show and (total := _TOTAL.match(line)):
                show = stack.enter_context(progress_bar(label, int(total[1]), is_even=False))
            elif show and (done := _DONE.match(line)):
                show(int(done[1]), "jobs")
    if snakemake.returncode:
        print(*_why_failed(log), f"The whole log is in {log}.", sep="\n", file=sys.stderr)
        raise Exit(1)


def _why_failed(log: Path) -> list[str]:
    """The end of the first failed job's log, or else of Snakemake's."""
    job = _FAILED_LOG.search(log.read_text(encoding="utf-8"))
    telling = Path(job[1]) if job and Path(job[1]).is_file() else log
    return telling.read_text(encoding="utf-8", errors="replace").splitlines()[-_LINES_SHOWN:]

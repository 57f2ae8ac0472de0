"""`cage-audit verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cage_audit.cli.progress import progress_bar


def verify(
    files: Annotated[list[Path], Argument(help="Episodes recorded from CybORG.")],
    weights: Annotated[Path | None, Option(help="A folder of released weights.")] = None,
) -> None:
    """Replay recordings, and name the first step and field that differ."""
    from cage_audit.evaluate.recordings import read_recording
    from cage_audit.evaluate.verify import first_difference

    lines, equal = [], 0
    with progress_bar("verify", len(files)) as show:
        for path in files:
            try:
                recording = read_recording(path)
                difference = first_difference(recording, weights)
            except (ValueError, OSError) as error:
                lines.append(f"ERROR    {path}: {error}")
            else:
                steps = sum(len(episode.choice) for episode in recording.episodes)
                same = f"equal    {path}: {steps} steps"
                lines.append(f"DIFFERS  {path}: {difference}" if difference else same)
                equal += difference is None
            show(len(lines), f"{equal} equal")
    print(*lines, f"{equal} of {len(files)} recordings replay exactly.", sep="\n")
    if equal < len(files):
        raise Exit(1)

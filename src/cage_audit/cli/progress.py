"""Progress bars. They go to standard error, so that standard output holds only results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

_PLAIN_LINES = 20  # in a log, which cannot redraw a bar


@contextmanager
def progress_bar(
    label: str, total: int, is_even: bool = True
) -> Iterator[Callable[[int, str], None]]:
    """Yield a function that takes how many are done, and a short note.

    The time left is shown only if the steps are of even length.
    """
    console = Console(stderr=True, markup=False, highlight=False)
    remaining = progress.TimeRemainingColumn(elapsed_when_finished=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        remaining if is_even else progress.TimeElapsedColumn(),
        console=console,
        speed_estimate_period=600,
        disable=not console.is_terminal,
    )
    task = bar.add_task(label, total=total, note="")
    logged = 0

    def show(done: int, note: str) -> None:
        nonlocal logged
        bar.update(task, completed=done, note=note)
        if not console.is_terminal and done * _PLAIN_LINES // total > logged:
            logged = done * _PLAIN_LINES // total
            left = bar.tasks[0].time_remaining
            eta = f", {left:.0f} s left" if left and is_even else ""
            console.print(f"{label} {done}/{total} {note}{eta}", soft_wrap=True)

    with bar:
        yield show

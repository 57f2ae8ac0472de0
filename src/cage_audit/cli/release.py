"""The commands that package, run and archive the study."""

from typer import Typer


def register(app: Typer) -> None:
    pass

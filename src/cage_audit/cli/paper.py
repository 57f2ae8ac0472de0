"""The commands that turn summaries into the paper's tables, figures and ledger."""

from typer import Typer


def register(app: Typer) -> None:
    pass

"""The list of commands, and how their errors are shown."""

import atexit
import gc
import sys

from typer import Typer

from cage_audit.cli import (
    archive,
    attack,
    audit,
    costs,
    evaluate,
    findings,
    image,
    paper,
    python,
    setup,
    train,
    verify,
    view,
    workflow,
)
from cage_audit.cli.extras import how_to_get
from cage_audit.core.errors import InputError, explain

app = Typer(
    help="Play, train and audit CAGE defenders on engines that repeat CybORG seed for seed.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(audit.audit)
app.command()(attack.attack)
app.command()(audit.card)
app.command()(audit.compare)
app.command()(evaluate.evaluate)
app.command()(view.view)
app.command(context_settings=python.SETTINGS)(python.python)
app.command()(costs.costs)
app.command()(verify.verify)
app.command()(train.train)
app.command()(train.patches)
app.command(rich_help_panel="Steps of the workflow")(setup.weights)
app.command("compile", rich_help_panel="Steps of the workflow")(setup.compile_kernels)
app.command(rich_help_panel="Steps of the workflow")(evaluate.summarise)
app.command(rich_help_panel="Steps of the workflow")(findings.findings)
paper.register(app)
app.command(context_settings={"ignore_unknown_options": True})(workflow.run)
app.add_typer(archive.app, name="archive")
app.add_typer(image.app, name="image", rich_help_panel="Steps of the workflow")


def _spare_the_collector() -> None:
    """Searching our libraries' objects for garbage would take a quarter of a short command."""
    gc.set_threshold(*gc.get_threshold()[:2], 100)  # no full search until they are imported
    # Nor at the end, if no code of the user's runs in this process to leave a file open.
    if sys.argv[1:2] in (["evaluate"], ["summarise"]):
        atexit.register(gc.freeze)


def run() -> None:
    _spare_the_collector()
    try:
        app()
    except ModuleNotFoundError as error:
        if not (advice := how_to_get(error.name or "")):
            raise
        sys.exit(f"Error: {advice}")
    except (InputError, OSError, OverflowError) as error:
        sys.exit(f"Error: {error}")
    except ValueError as error:
        if not hasattr(error, "errors"):  # all but pydantic's are faults of ours
            raise
        sys.exit(f"Error: {explain(error)}")

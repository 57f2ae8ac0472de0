"""An audit from start to end: check what was asked, play every trial, and write the report."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cage_audit.audit import trials
from cage_audit.audit.objects import defender_and_arm
from cage_audit.audit.process import Launch
from cage_audit.audit.programs import source_of
from cage_audit.audit.source import LOG, MAX_MB, Source, name_of
from cage_audit.core import registry
from cage_audit.core.arm import Arm
from cage_audit.core.cores import default_workers
from cage_audit.core.errors import InputError
from cage_audit.core.files import locked
from cage_audit.core.game import USUAL_GAME
from cage_audit.core.prices import load_prices
from cage_audit.play.trials import STOCK, panel
from cage_audit.play.trials import trials as trials_for
from cage_audit.report.scorecard.games import extras_of

if TYPE_CHECKING:
    from cage_audit.report.scorecard.audit import Audit

_MOST_DRAWS = 1000


def audit(
    defender: Any,
    out: Path | None = None,
    *,
    draws: int = 4,
    adversaries: Sequence[str] | None = None,
    prices: Path | None = None,
    caps: Sequence[float] | None = None,
    score_only: bool = False,
    python: str | None = None,
    cyborg: Path | None = None,
    backend: str = "auto",
    timeout: float = 60,
    max_mb: int = MAX_MB,
    workers: int | None = None,
    fresh: bool = False,
    bar: trials.ProgressBar = lambda *_: nullcontext(lambda *_: None),
    **settings: Any,
) -> "Audit":
    """`settings` are those of the stock trial's arm, such as `game` and `episodes`."""
    if not 1 <= draws <= _MOST_DRAWS or (workers is not None and workers < 1):
        raise InputError(f"Give at least one worker, and from 1 to {_MOST_DRAWS} draws.")
    is_path = isinstance(defender, str | os.PathLike) and Path(defender).exists()
    named = os.path.join(os.curdir, defender) if is_path else defender  # noqa: PTH118 - not a name
    given, stock = defender_and_arm(named, settings)
    if given and (python or cyborg):
        raise InputError(
            "An object plays in this Python, on our engine. Leave out python and cyborg."
        )
    if not (program := shutil.which(python) if python else sys.executable):
        raise InputError(f"{python} is not a program. Give --python the path of a Python.")
    checkout, price_list = (
        _checkout(stock, backend, cyborg, program),
        load_prices(prices, stock.game),
    )
    adversaries = adversaries or extras_of(stock.game).adversaries
    wanted = trials_for(adversaries, caps or price_list.caps, prices, draws) + panel(stock)
    arms = trials.arms_of(stock, [STOCK] if score_only else wanted)
    plan = trials.Plan(arms, workers or default_workers(), fresh, bar)
    name = name_of(Path(defender)) if is_path else stock.defender
    if given:
        name = "-".join(re.findall(r"\w+", name))[:100] or "object"
    out = out or Path("output/audits", name + f"-{stock.game}" * (stock.game != USUAL_GAME))

    with (
        nullcontext() if stock.built_in or given else source_of(stock, max_mb) as source,
        _claimed(out, source),
    ):
        if source:
            launch = Launch(source, out / LOG, stock, program, checkout, timeout)
            played = trials.play_on(backend, launch, plan)
        else:
            played = trials.play_here(plan, out, given)
        from cage_audit.report.scorecard.audit import write_audit

        return write_audit(*played, price_list, out)


def _checkout(stock: Arm, backend: str, folder: Path | None, python: str) -> Any:
    if backend not in ("auto", "numba", "cyborg"):
        raise InputError(f"Unknown backend {backend!r}. Choose auto, numba or cyborg.")
    if backend == "cyborg" and not folder:
        raise InputError("--backend cyborg needs --cyborg DIR, the checkout.")
    if folder and stock.built_in:
        raise InputError("Only your own defender is audited on a checkout. Leave out --cyborg.")
    return folder and registry.parts_of(stock.game).original().backend(folder, python)


@contextmanager
def _claimed(folder: Path, source: Source | None) -> Iterator[None]:
    """Keep other audits out of `folder`."""
    if source and folder.resolve() == source.folder and source.is_whole_folder:
        raise InputError(f"{folder} is the submission's own folder. Give --out another.")
    if folder.is_dir() and any(folder.iterdir()) and not (folder / LOG).exists():
        raise InputError(f"{folder} holds files that are no audit's. Give --out a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / LOG).touch()
    with locked(folder, f"Another audit is writing to {folder}. Give --out another."):
        (folder / LOG).write_bytes(b"")
        yield

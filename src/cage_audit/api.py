"""What the commands do, for notebooks and scripts. Results are typed values and data frames."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import ValidationError

from cage_audit.audit import programs
from cage_audit.audit.objects import Object, defender_and_arm
from cage_audit.core.arm import Arm
from cage_audit.core.cores import default_workers
from cage_audit.core.errors import InputError, explain
from cage_audit.play import evaluate as playing
from cage_audit.stats.intervals import Estimate, t_interval
from cage_audit.traces.reader import Trace

if TYPE_CHECKING:
    import pandas as pd

    from cage_audit.report.card import Card
    from cage_audit.report.methods import MethodTable
    from cage_audit.report.ranking import Ranking
    from cage_audit.report.scorecard.audit import Audit

__all__ = ["Evaluation", "InputError", "TraceTables", "audit", "compare", "evaluate", "read_trace"]

Location = str | PathLike[str]


@dataclass(frozen=True)
class Evaluation:
    """A defender's scores, one for each seed."""

    arm: Arm = field(repr=False)
    draw: int | None = field(repr=False)  # the arm's own, or the one that an unseeded run took
    scores: list[float] = field(repr=False)
    executed_scores: list[float] = field(repr=False)
    cells: dict[str, list[float]] = field(repr=False)  # the parts of a score that has several
    trace: Path | None
    score: Estimate

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def sd(self) -> float | None:
        return sd_of(self.scores)

    @property
    def executed_mean(self) -> float:
        return statistics.fmean(self.executed_scores)

    def frame(self) -> "pd.DataFrame":
        """A row for each seed: its score, its executed-effects score, and any cells."""
        import pandas as pd

        seeds = [self.arm.seed_of(episode) for episode in range(len(self.scores))]
        cells = self.cells if len(self.cells) > 1 else {}
        return pd.DataFrame(
            {"seed": seeds, "score": self.scores, "executed_score": self.executed_scores, **cells}
        )


def sd_of(scores: list[float]) -> float | None:
    return statistics.stdev(scores) if len(scores) > 1 else None


def evaluate(
    defender: Any,
    *,
    trace: Location | None = None,
    batch_size: int | None = None,
    workers: int | None = None,
    **options: Any,
) -> Evaluation:
    """Play a built-in defender, a policy file, a submission, or an object: a function `act`, a
    torch module or a Stable-Baselines3 model.

    The options are those of `cage-audit evaluate`, such as `game`, `adversary` and `episodes`. An
    object also takes `name`, `features` in place of a file's `FEATURES`, and `greedy`.
    """
    files = ("adversary", "scenario", "network")
    options |= {key: str(options[key]) for key in files if options.get(key) is not None}
    with _explained():
        given, arm = defender_and_arm(defender, options)
    return play(arm, Path(trace) if trace else None, batch_size, workers, given=given)


def audit(defender: Any, out: Location | None = None, **options: Any) -> "Audit":
    """Put a defender through every trial, and write its report and card to the folder `out`.

    The options are those of `cage-audit audit`. The repeatable ones are `adversaries` and `caps`.
    It takes an object as `evaluate` does.
    """
    from cage_audit.audit import run

    options |= {key: Path(options[key]) for key in ("prices", "cyborg") if options.get(key)}
    options |= {
        key: str(options[key]) for key in ("scenario", "network", "python") if options.get(key)
    }
    options["adversaries"] = [*map(str, options.get("adversaries") or ())]
    with _explained():
        return run.audit(defender, Path(out) if out else None, **options)


def compare(
    *results: "Audit | Evaluation | Card | Location",
    groups: Mapping[str, Any] | Sequence[str] | None = None,
    out: Location | None = None,
    margin: float = 5,
    **options: Any,
) -> "Ranking | MethodTable":
    """Rank results and names on the leaderboard. `.frame()` has a row for each.

    `groups` gives each method's training seeds, as a pattern or a list of results. The options are
    those of `cage-audit compare`.
    """
    from cage_audit.audit.groups import compare_all

    def stored(result: Any) -> Any:
        if isinstance(result, list | tuple | Iterator):
            return [*map(stored, result)]
        if not isinstance(result, Evaluation):
            return getattr(result, "card", result)
        if not result.trace:
            raise InputError("An evaluation is compared by its trace. Give `evaluate` a `trace`.")
        return result.trace

    if isinstance(groups, Mapping):
        groups = {name: stored(members) for name, members in groups.items()}
    return compare_all(stored(results), groups, Path(out) if out else None, margin, **options)


class TraceTables(NamedTuple):
    header: dict[str, Any]
    episodes: "pd.DataFrame"  # its summary: a row of counts for each seed
    steps: "pd.DataFrame"


def read_trace(path: Location) -> TraceTables:
    """The whole of a trace, which is refused if it is cut off or damaged."""
    import pandas as pd

    from cage_audit.traces.summary import summarise

    trace = Trace(Path(path))
    return TraceTables(trace.header, summarise(trace), pd.read_parquet(trace.path))


def play(
    arm: Arm,
    trace: Path | None = None,
    batch_size: int | None = None,
    workers: int | None = None,
    on_progress: playing.Progress | None = None,
    original: Any = None,
    given: Object | None = None,
) -> Evaluation:
    workers = default_workers() if workers is None else workers
    if workers < 1 or not 1 <= (1 if batch_size is None else batch_size) <= 1024:
        raise InputError("Give at least one worker, and a batch size from 1 to 1024.")
    draw = playing.draw_for(arm)
    scores = playing.evaluate(
        arm,
        trace,
        batch_size,
        workers,
        on_progress,
        draw,
        original,
        given.play if given else programs.play,
    )
    return Evaluation(arm, draw, *scores, trace, t_interval(scores.official))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(explain(error)) from None

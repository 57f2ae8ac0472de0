"""The rows of `arms.csv` and `runs.csv`. The models of arms and of training are their schemas."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.fields import adversary_file
from cage_audit.core.files import project_file
from cage_audit.core.game import USUAL_GAME
from cage_audit.core.registry import game_named
from cage_audit.core.settings_files import at, check_one_way, read_sheet, unknown
from cage_audit.defenders.cage4.catalogue import TRAINING_ARMS
from cage_audit.defenders.patches import Behaviour
from cage_audit.paper.study.run_key import run_key
from cage_audit.train.settings import TrainSettings, patches_of

NAME = r"[a-z0-9][a-z0-9_.+-]*"
MAX_ROWS, MAX_UPDATES, MAX_CHECKPOINTS = 10_000, 1_000_000, 1_000
_Entry = TypeVar("_Entry")
_SPELLINGS = {word.lower(): word for word in ("O1", "O2", "O2f", *TRAINING_ARMS)}


def located(path: Path) -> Path:
    """A file in the working folder, or else the project's own of that name."""
    return (
        path if path.exists() or not project_file(str(path)).exists() else project_file(str(path))
    )


class Schedule(BaseModel):
    model_config = ConfigDict(frozen=True)

    updates: Annotated[int, Field(ge=1, le=MAX_UPDATES)]
    checkpoint_every: PositiveInt = 100


@dataclass(frozen=True)
class Run:
    """A training run. `recipe` is the paper's name for its patches, such as F."""

    recipe: str | None
    settings: TrainSettings
    schedule: Schedule

    @property
    def kept(self) -> range:
        """The updates whose weights can be scored."""
        every = self.schedule.checkpoint_every
        return range(every, self.schedule.updates + 1, every)

    @property
    def release(self) -> str | None:
        """The defender whose released weights it starts from."""
        warm = self.settings.behaviour.warm_start
        return self.settings.defender if warm and not self.settings.weights else None

    @property
    def fingerprint(self) -> str:
        """It changes with anything that the weights depend on. More updates leave it alone."""
        settings = self.settings
        values = settings.model_dump() | asdict(settings.behaviour)
        defaults = {key: field.default for key, field in TrainSettings.model_fields.items()}
        named = (settings.weights, *map(adversary_file, (settings.adversary, settings.scenario)))
        return run_key(
            values | {"checkpoint_every": self.schedule.checkpoint_every},
            defaults | asdict(Behaviour()),
            [file for file in named if file and file.is_file()],
        )

    def options(self) -> list[str]:
        """The options of `cage-audit train`, but for --updates and --out."""
        values = {key: value for key, value in self.settings.changes().items() if key != "patches"}
        values["checkpoint_every"] = self.schedule.checkpoint_every
        options = [f"--{key.replace('_', '-')}={value}" for key, value in values.items()]
        return options + [f"--patch={patch}" for patch in self.settings.patches]


@dataclass(frozen=True)
class StudyArm:
    """An arm of the study. With a run, it scores the weights that the run kept at `update`."""

    arm: Arm
    run: str | None = None
    update: int | None = None


_TRAINING = [key for key, field in TrainSettings.model_fields.items() if not field.exclude]
RUN_COLUMNS = ("name", "arm", *_TRAINING, *Schedule.model_fields)
ARM_COLUMNS = ("name", *Arm.model_fields, "run", "update")


def _value(key: str, cell: str) -> Any:
    if key in ("weights", "prices") or (key in ("adversary", "scenario") and adversary_file(cell)):
        return str(located(Path(cell)))
    if key == "defender" and re.search(r"[./]", cell):  # a policy file or a submission
        return cell if Path(cell).exists() else str(located(Path(cell)))
    if key == "patches":
        return re.findall(r"[^\s,;]+", cell.lower())
    if key != "learning_rate_scale":
        check_one_way(key, cell)
    if key == "defender" and Path(cell).is_dir():
        return cell  # the arm reads a name in any letter case, and a folder as typed
    return _SPELLINGS.get(cell.lower(), cell.lower()) if key in ("rule", "arm") else cell.lower()


def _read(
    path: Path, columns: tuple[str, ...], kind: str, build: Callable[[dict[str, Any]], _Entry]
) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    lines: dict[object, int] = {}
    if len(rows := read_sheet(path, columns)) > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows. Split the study.")
    for line, cells in rows:
        with at(f"{path}, line {line}"):
            values = {key: _value(key, cell) for key, cell in cells.items()}
            name = values.pop("name", "")
            if not re.fullmatch(NAME, name):
                raise InputError(f"name is {name!r}. Use letters, digits and - _ . + alone.")
            if name in lines:
                raise InputError(f"The {kind} {name} is already on line {lines[name]}.")
            entry = entries[name] = build(values)
            if entry in lines:
                raise InputError(f"The {kind} {name} repeats the one on line {lines[entry]}.")
            lines[name] = lines[entry] = line
    return entries


def read_runs(path: Path) -> dict[str, Run]:
    def build(values: dict[str, Any]) -> Run:
        schedule = Schedule(
            **{key: values.pop(key) for key in Schedule.model_fields & values.keys()}
        )
        if schedule.updates % schedule.checkpoint_every:
            raise InputError(
                f"updates must be a multiple of checkpoint_every ({schedule.checkpoint_every})."
            )
        if schedule.updates > MAX_CHECKPOINTS * schedule.checkpoint_every:
            raise InputError(
                f"A run keeps at most {MAX_CHECKPOINTS:,} checkpoints. Raise checkpoint_every."
            )
        recipe = values.pop("arm", None)
        recipes = patches_of(recipe, values.get("defender", ""), values.get("game", USUAL_GAME))
        values["patches"] = (*recipes, *values.get("patches", ()))
        return Run(recipe, TrainSettings.model_validate(values), schedule)

    return _read(path, RUN_COLUMNS, "run", build)


def read_arms(
    path: Path, shared: Mapping[str, Any], runs: Mapping[str, Run]
) -> dict[str, StudyArm]:
    """`shared` holds what an empty cell means, where the config says."""

    def build(values: dict[str, Any]) -> StudyArm:
        name, update = values.pop("run", None), values.pop("update", None)
        if values.get("draw") == "tied":
            del values["draw"]
        taken = {*game_named(values.get("game", USUAL_GAME)).options, *shared.keys() - {"sampler"}}
        arm = Arm.model_validate({key: shared[key] for key in shared.keys() & taken} | values)
        if name is None and update is None:
            return StudyArm(arm)
        if name not in runs:
            raise unknown("run", name or "", runs)
        run = runs[name]
        if arm.weights or arm.defender != run.settings.defender:
            raise InputError(f"To score {name}, name {run.settings.defender} and no weights.")
        kept = {f"{number}{tail}": number for number in run.kept for tail in ("", ".0")}
        if update not in kept:
            raise InputError(
                f"update is {update!r}, but {name} keeps its weights every {run.kept.step} "
                f"updates, up to {run.kept[-1]}."
            )
        return StudyArm(arm, name, kept[update])

    return _read(path, ARM_COLUMNS, "arm", build)

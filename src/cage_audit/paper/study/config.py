"""The study's settings, and which of its arms can be played."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.fields import MAX_EPISODES, AdversaryName, Episodes, NameOrFile
from cage_audit.core.files import project_file
from cage_audit.core.settings_files import at, checked_alone, plain_key, read_settings
from cage_audit.core.versions import check_version
from cage_audit.paper.analysis.roles import LEARNED_DEFENDERS, ROLES
from cage_audit.paper.study.rows import Run, StudyArm, located, read_arms, read_runs
from cage_audit.weights.finding import WeightsUnavailableError, load_weights

FORMAT_VERSION = 1
PAPER_EPISODES, MAX_PAIRS = 100, 1000
_DEFAULT = "config/config.yaml"

Seeds = Annotated[int, Field(ge=0, le=MAX_EPISODES)]  # 0 leaves a part out


@cache
def why_no_release(defender: str) -> str | None:
    try:
        load_weights(defender)
    except WeightsUnavailableError as error:
        return str(error)
    return None


class Study(BaseModel):
    """`docs/paper.md` explains each key."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    first_seed: ClassVar[int] = 0
    summary_suffix: ClassVar[str] = ".csv"

    version: PositiveInt
    output: Path
    arms: Path
    runs: Path
    episodes: Episodes
    sampler: Literal["mkl", "torch"]
    train: bool
    released_weights: Literal["required", "optional"]
    label: str
    standing: Path
    standing_seeds: Seeds
    standing_adversaries: tuple[AdversaryName, ...]
    standing_scenarios: tuple[NameOrFile, ...]
    fresh: Path
    fresh_seeds: Seeds
    cage2_seeds: Seeds
    leaderboard_seeds: Seeds
    pairs: Annotated[int, Field(ge=0, le=MAX_PAIRS)]
    prices: Path

    @classmethod
    def load(cls, files: Iterable[Path] = (), overrides: Mapping[str, Any] | None = None) -> Self:
        """The paper's config, the working folder's, `files` in turn, and then `overrides`."""
        settings = [
            (f"{path}, line {line}", key, value)
            for path in (project_file(_DEFAULT), located(Path(_DEFAULT)), *map(Path, files))
            for key, (line, value) in read_settings(path).items()
        ]
        settings += [("config", plain_key(key), value) for key, value in (overrides or {}).items()]
        values = {}
        for place, key, value in settings:
            with at(place):
                values[key] = cls._checked(key, value)
        return cls(**values)

    @classmethod
    def from_options(cls, files: Iterable[Path] | None, settings: Iterable[str] | None) -> Self:
        """From a command's --configfile and --config."""
        pairs = [setting.partition("=") for setting in settings or ()]
        if not all(equals for _, equals, _ in pairs):
            raise InputError("--config takes KEY=VALUE, such as --config episodes=10.")
        return cls.load(files or (), {key: value for key, _, value in pairs})

    @classmethod
    def _checked(cls, key: str, value: Any) -> Any:
        if key == "label":
            if isinstance(value, list | dict):
                raise InputError("label must be text. Put it in quotes.")
            return " ".join(str(value or "").split())
        if key in ("sampler", "released_weights"):
            value = str(value).lower()
        is_list = key in ("standing_adversaries", "standing_scenarios")
        if is_list and not isinstance(value, list | tuple):
            value = [name.strip() for name in str(value or "").split(",") if name.strip()]
        if key == "output" and {"{", "}"} & set(str(value)):
            raise InputError(f"output is {value!r}. Choose a folder without braces.")
        if key == "version":
            return check_version(value, FORMAT_VERSION, "The config", "config")
        return checked_alone(cls, key, value)

    def settings(self) -> list[str]:
        """Each as KEY=VALUE."""
        values = self.model_dump().items()
        return [f"{k}={','.join(v) if isinstance(v, tuple) else v}" for k, v in values]

    def options(self) -> list[str]:
        """The options that give a command this study."""
        return [f"--config={setting}" for setting in self.settings()]

    @property
    def files(self) -> tuple[Path, ...]:
        """The sheets and the prices that it names."""
        return self.arms, self.runs, self.standing, self.fresh, self.prices

    @property
    def caveat(self) -> str:
        """What every table and figure must say, if this is not the paper's study."""
        if self.episodes == PAPER_EPISODES:
            return self.label
        return f"{self.label or 'Not the paper'}: {self.episodes} episodes an arm"

    @cached_property
    def run_named(self) -> dict[str, Run]:
        return read_runs(located(self.runs))

    @property
    def shared_by_arms(self) -> dict[str, Any]:
        """What an empty cell means."""
        return {"episodes": self.episodes, "sampler": self.sampler, "first_seed": self.first_seed}

    @cached_property
    def rows(self) -> dict[str, StudyArm]:
        return read_arms(located(self.arms), self.shared_by_arms, self.run_named)

    @classmethod
    def summary_file(cls, name: str) -> Path:
        """Within a study's folder."""
        return Path("summaries", name + cls.summary_suffix)

    @cached_property
    def arm_named(self) -> dict[str, Arm]:
        """Each arm as it is played. One that scores a run names the run's checkpoint."""
        return {name: self._played(row) for name, row in self.rows.items()}

    def _played(self, row: StudyArm) -> Arm:
        if row.run is None:
            return row.arm
        weights = self.run_folder(row.run) / f"update-{row.update:04d}.safetensors"
        return row.arm.model_copy(update={"weights": weights})

    def run_folder(self, run: str) -> Path:
        """Other settings give another folder, so they start afresh and destroy nothing."""
        return self.output / "runs" / run / self.run_named[run].fingerprint

    def release_behind(self, name: str) -> str | None:
        """The defender whose released weights an arm needs, to play them or to train on."""
        row = self.rows[name]
        if row.run is not None:
            return self.run_named[row.run].release
        return row.arm.release

    def goes_without(self, release: str | None) -> bool:
        """Whether what needs this defender's released weights is left out."""
        return bool(self.released_weights == "optional" and release and why_no_release(release))

    @cached_property
    def playable(self) -> list[str]:
        """The arms that the workflow plays for the tables."""

        def left_out(name: str, row: StudyArm) -> bool:
            if row.run and not self.train:
                return True
            if row.arm.weights and not row.arm.weights.exists() and "-retrained-" in name:
                return True  # the audit's stand-ins are optional
            return self.goes_without(self.release_behind(name))

        return [name for name, row in self.rows.items() if not left_out(name, row)]

    @cached_property
    def audit(self) -> tuple[list[str], list[str]]:
        """The arms of `make audit`, and a note for each release that cannot be had."""
        defenders, notes = [], []
        for defender in LEARNED_DEFENDERS:
            if note := why_no_release(defender):
                notes.append(note)
                stand_in = self.arm_named.get(f"{defender}-retrained-{ROLES[0]}")
                if stand_in and stand_in.weights and stand_in.weights.exists():
                    defenders.append(f"{defender}-retrained")
            else:
                defenders.append(defender)
        names = [f"{who}-{role}" for who in (*defenders, "random", "sleep") for role in ROLES]
        return [name for name in names if name in self.arm_named], notes

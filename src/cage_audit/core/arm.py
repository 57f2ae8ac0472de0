"""An arm: everything that decides a set of episodes. It is also its trace's header."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cage_audit.core import registry
from cage_audit.core.fields import Agents, Episodes, Name, NameOrFile, PatchNames, Seed
from cage_audit.core.game import USUAL_GAME, Cell, GameSettings
from cage_audit.core.prices import Amount, Prices, load_prices

if TYPE_CHECKING:
    from cage_audit.defenders.built_in import BuiltIn
    from cage_audit.games.game import Game

MAX_STEPS = 100_000

_OPTIONAL = ("sampler", "rule", "gap", "budget", "delivery", "network")  # a game may take these
_Count = Annotated[int, Field(ge=0, lt=2**31)]


class Arm(BaseModel):
    """Per episode, each seed builds its own simulator. As published, the first builds the only one.

    A sampler's seed is its simulator's, plus `draw` if any.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    game: str = USUAL_GAME
    revision: Name = "latest"
    scenario: NameOrFile = "default"
    network: str | None = None  # a name or a file. None is the game's own.
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)] | None = 500  # None is each of its score's
    defender: str  # a name, or the path of a policy file or a submission
    weights: Path | None = None  # None is the release
    patches: PatchNames = ()
    agents: Agents | None = None  # those that it plays. None is all.
    teammates: Name | None = None  # the built-in defender that plays the rest
    adversary: NameOrFile = "stock"  # stock is whatever the game's own score is against
    protocol: Literal["per-episode", "as-published"] = "per-episode"
    sampler: Literal["mkl", "torch"] = "mkl"
    draw: Seed | None = None  # None is the tied draw
    first_seed: Seed = 0
    episodes: Episodes = 100
    rule: Literal["O1", "O2", "O2f"] | None = None  # the supervisor
    gap: _Count = 0
    budget: _Count | None = None  # the team's overrides in one episode
    delivery: Literal["fired", "held", "queued"] = "fired"
    cap: Amount | None = None  # the team's spend in one episode
    prices: Path | None = None  # None is the project's own
    blind: bool = False

    @property
    def rules(self) -> "Game":
        return registry.game_named(self.game)

    @property
    def settings(self) -> GameSettings:
        return GameSettings(self.adversary, self.steps, self.scenario, self.revision, self.network)

    @property
    def cells(self) -> list[Cell]:
        return self.rules.cells(self.settings)

    @property
    def built_in(self) -> "BuiltIn | None":
        return registry.built_in(self.defender, self.game)

    @property
    def program(self) -> Path | None:
        """The policy file or submission that it plays, if it plays no built-in defender."""
        return registry.program_of(self.defender, self.game)

    @property
    def of_teammates(self) -> "Arm | None":
        """The arm in which any team-mates play every agent."""
        alone = {"weights": None, "patches": (), "agents": None, "teammates": None}
        changes = alone | {"defender": self.teammates}
        return self.model_copy(update=changes) if self.teammates else None

    @property
    def has_weights(self) -> bool:
        return bool(self.built_in and self.built_in.has_weights)

    @property
    def is_serial(self) -> bool:
        """Whether one simulator and one sampler run on through all episodes, as published."""
        return self.protocol == "as-published"

    @property
    def seeds(self) -> range:
        """The simulators' seeds."""
        simulators = 1 if self.is_serial else self.episodes
        return range(self.first_seed, self.first_seed + simulators)

    @property
    def release(self) -> str | None:
        """The defender whose released weights it plays."""
        is_released = self.built_in and self.built_in.release
        return self.defender if is_released and not self.weights else None

    @property
    def busy_check(self) -> bool:
        """Whether the defender's own wrapper reads the busy flag, or its team-mates' does."""
        arms = filter(None, (self, self.of_teammates))
        return any(arm.built_in and arm.built_in.checks_if_busy(arm) for arm in arms)

    @property
    def is_unseeded(self) -> bool:
        """Whether two runs give different scores, as those of the released evaluators do."""
        return bool(self.built_in and self.built_in.is_unseeded(self))

    def load_prices(self) -> Prices | None:
        """Prices decide play only under a cap."""
        return None if self.cap is None else load_prices(self.prices, self.game)

    def seed_of(self, episode: int) -> int:
        return self.first_seed if self.is_serial else self.first_seed + episode

    def policy_seed(self, seed: int) -> int:
        return seed + (self.draw or 0)

    def changes(self) -> dict[str, Any]:
        """The settings that are not its game's defaults."""
        defaults = {name: field.default for name, field in Arm.model_fields.items()}
        defaults["steps"] = self.rules.usual_steps(self.scenario)
        return {name: value for name, value in self if value != defaults[name]}

    def options(self) -> list[str]:
        """The options of `cage-audit evaluate` that play this arm."""
        options = []
        for field, value in self.changes().items():
            if field == "patches":
                options += [word for patch in value for word in ("--patch", patch)]
            elif field == "agents":
                options += ["--agents", ",".join(map(str, value))]
            elif field == "blind":
                options.append("--blind")
            else:
                options += [f"--{field.replace('_', '-')}", str(value)]
        return options

    @model_validator(mode="before")
    @classmethod
    def _with_games_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        game = str(given.get("game", USUAL_GAME)).lower()
        values = {**given, "game": game}
        if "steps" not in values:
            scenario = str(values.get("scenario", "default"))
            values["steps"] = registry.game_named(game).usual_steps(scenario)
        if isinstance(values.get("defender"), str | Path):
            values["defender"] = registry.defender_named(str(values["defender"]), game)
        return values

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        game = self.rules
        if foreign := [key for key in self.changes() if key in {*_OPTIONAL} - {*game.options}]:
            raise ValueError(f"{game.title} has no setting {foreign[0]}. Leave it out.")
        if self.revision not in game.revisions:
            raise ValueError(
                f"{game.title} has no revision {self.revision!r}. Choose from: "
                f"{', '.join(game.revisions)}."
            )
        registry.program_of(self.defender, self.game)
        game.load_adversary(self.adversary)
        game.scenario_changes(self.settings)
        game.cells(self.settings)
        if self.built_in:
            self.built_in.behaviour(self)
            self.built_in.check(self)
        elif self.patches:
            raise ValueError("A patch does not apply to your own defender. Leave it out.")
        if self.weights is not None and not self.has_weights:
            raise ValueError(f"The defender {self.defender} has no weights. Leave them out.")
        if self.is_serial and self.built_in and not self.built_in.has_evaluator:
            raise ValueError(
                f"{self.built_in.title} was not published with an evaluator. Play it with the "
                "per-episode protocol."
            )
        self._check_team()
        self._check_supervision()
        if self.prices is not None and self.cap is None:
            raise ValueError("Prices change play only under a cap. Give one, or leave them out.")
        self.load_prices()
        return self

    def _check_team(self) -> None:
        if self.agents is None and self.teammates is None:
            return
        title, count = self.rules.title, len(self.rules.layout(self.settings).agents)
        if count == 1:
            raise ValueError(f"{title} has one defending agent. Leave out agents and teammates.")
        if self.agents is None or self.teammates is None:
            raise ValueError(
                "--agents and --teammates go together: --agents 0,2 --teammates warden."
            )
        if self.agents[-1] >= count:
            raise ValueError(f"{title} has no agent {self.agents[-1]}. Its last is {count - 1}.")
        if len(self.agents) == count:
            raise ValueError("Those are all the agents. Leave out agents and teammates.")
        known = registry.defenders_of(self.game).items()
        able = [
            name for name, each in known if each.release or each.shipped or not each.has_weights
        ]
        if self.teammates not in able:
            raise ValueError(
                f"{self.teammates!r} cannot be a team-mate. Choose from: {', '.join(able)}."
            )
        if self.is_serial:
            raise ValueError("The challenge's evaluator has no team-mates. Play per-episode.")

    def _check_supervision(self) -> None:
        if self.gap and self.rule is None:
            raise ValueError("A gap needs a supervisor's rule, such as O1.")
        if self.budget is not None and self.rule not in ("O2", "O2f"):
            raise ValueError("Only the rules O2 and O2f have a budget. Choose one, or drop it.")
        if self.delivery == "queued" and self.rule != "O1":
            raise ValueError("Only the rule O1 can be queued. Choose it, or fired or held.")
        is_scripted = self.built_in and self.built_in.is_scripted
        if self.delivery == "held" and self.rule is None and not is_scripted:
            raise ValueError("Held delivery needs a scripted defender or a supervisor's rule.")

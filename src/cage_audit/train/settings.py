"""What decides a training run. A run resumes only under the same settings."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cage_audit.core import registry
from cage_audit.core.arm import Arm
from cage_audit.core.errors import InputError
from cage_audit.core.fields import Name, NameOrFile, PatchNames, Seed
from cage_audit.core.game import USUAL_GAME
from cage_audit.train.recipe import Recipe

if TYPE_CHECKING:
    from cage_audit.defenders.built_in import BuiltIn
    from cage_audit.defenders.patches import Behaviour

USUAL_BUDGET = "small"


def trainable(defender: str, game: str) -> "BuiltIn":
    known = {n: each for n, each in registry.defenders_of(game).items() if each.learner}
    if defender not in known:
        raise InputError(f"{defender!r} cannot be trained. Choose from: {', '.join(known)}.")
    return known[defender]


def patches_of(recipe: str | None, defender: str, game: str = USUAL_GAME) -> tuple[str, ...]:
    """Those of one of the defender's training arms, such as KEEP's F."""
    built_in = trainable(defender, game)
    recipes = built_in.recipes
    if recipe is None:
        return ()
    if recipe not in recipes:
        fix = f"It is one of {', '.join(recipes)}" if recipes else "Leave it out"
        raise InputError(f"{built_in.title} has no training arm {recipe!r}. {fix}.")
    return recipes[recipe]


class TrainSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    defender: str
    seed: Seed
    adversary: NameOrFile = "stock"
    patches: PatchNames = ()
    steps: int | None  # left out, it is the scenario's; None is each of its score's
    learning_rate_scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1.0
    budget: str = USUAL_BUDGET
    weights: Path | None = None  # where warm-start begins; None is the release
    game: str = USUAL_GAME
    revision: Name = "latest"
    scenario: NameOrFile = "default"
    network: str | None = None
    device: Annotated[str, Field(exclude=True)] = "cpu"  # a run may resume on another
    # Those of the general PPO, which the paper's study does not vary.
    more_adversaries: Annotated[tuple[NameOrFile, ...], Field(exclude=True)] = ()
    games: Annotated[int | None, Field(exclude=True, ge=1, le=100_000)] = None  # against each
    tuning: Annotated[tuple[tuple[str, Any], ...], Field(exclude=True)] = ()  # of its `Recipe`
    reward: Annotated[Path | None, Field(exclude=True)] = None  # a file that defines one

    @property
    def built_in(self) -> "BuiltIn":
        return trainable(self.defender, self.game)

    @property
    def behaviour(self) -> "Behaviour":
        return self.built_in.training_behaviour(self)

    @property
    def arm(self) -> Arm:
        """The game that it trains in."""
        shared = {"game", "revision", "scenario", "network", "steps", "defender", "adversary"}
        return Arm(**self.model_dump(include=shared))

    @property
    def arms(self) -> list[Arm]:
        """One for each attacker."""
        named = dict.fromkeys((self.adversary, *self.more_adversaries))
        return [Arm.model_validate(dict(self.arm) | {"adversary": each}) for each in named]

    def tuned(self, games: int, recipe: Recipe) -> tuple[int, Recipe]:
        """A budget's, with the changes that were asked for."""
        recipe = replace(recipe, own_rewards=recipe.own_rewards and not self.reward)
        recipe = replace(recipe, **dict(self.tuning))
        rate = recipe.learning_rate * self.learning_rate_scale
        return self.games or games, replace(recipe, learning_rate=rate)

    def changes(self) -> dict[str, Any]:
        """The settings that are not the defaults."""
        values = self.model_dump(exclude_defaults=True)
        if self.steps == registry.game_named(self.game).usual_steps(self.scenario):
            del values["steps"]
        return values

    @model_validator(mode="before")
    @classmethod
    def _with_usual_steps(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("steps") is not None:
            return given
        game = registry.game_named(given.get("game", USUAL_GAME))
        return {**given, "steps": game.usual_steps(str(given.get("scenario", "default")))}

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        title, budgets = self.built_in.title, self.built_in.budgets
        self.arms  # noqa: B018 - making them checks them
        self.tuned(1, Recipe())
        given: dict[str, Any] = {"adversary again": self.more_adversaries, "games": self.games}
        given |= {"reward": self.reward} | {name: True for name, _ in self.tuning}
        if self.built_in.release and (option := next(filter(given.get, given), None)):
            raise ValueError(
                f"{title} trains by its own recipe, and takes no --{option.replace('_', '-')}. "
                "Leave it out, or use --defender ppo."
            )
        if self.reward and dict(self.tuning).get("own_rewards"):
            raise ValueError("It learns from --reward or from --own-rewards. Leave one out.")
        if self.built_in.release and not 10 <= (self.steps or 0) <= 500:
            raise ValueError(f"{title}'s trainer takes from 10 to 500 steps, not {self.steps}.")
        if self.built_in.release and self.device != "cpu":
            raise ValueError(
                f"{title}'s trainer is compiled for the processor. Leave --device out."
            )
        if not self.behaviour.warm_start and self.weights is not None:
            raise ValueError("Starting from weights needs the patch warm-start.")
        if self.budget not in (budgets or [USUAL_BUDGET]):
            fix = f"Choose from: {', '.join(budgets)}" if budgets else "Leave it out"
            raise ValueError(f"{title}'s trainer has no budget {self.budget!r}. {fix}.")
        return self

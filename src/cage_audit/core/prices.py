"""What actions and reported spend cost. `docs/evaluating.md` gives the file's format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationInfo,
    field_validator,
)

from cage_audit.core.errors import InputError
from cage_audit.core.game import USUAL_GAME
from cage_audit.core.registry import game_named
from cage_audit.core.settings_files import at, checked_alone, plain_key, read_settings, unknown
from cage_audit.core.versions import check_version

FORMAT_VERSION = 1


def _no_flag(value: object) -> object:
    """YAML reads yes and no as flags, which would pass for 1 and 0."""
    return str(value) if isinstance(value, bool) else value


Amount = Annotated[float, BeforeValidator(_no_flag), Field(ge=0, allow_inf_nan=False)]


class Prices(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: PositiveInt
    game: str = USUAL_GAME
    unit: str = "units"
    actions: dict[str, Amount]
    reported: dict[str, Amount] = {}
    caps: tuple[Amount, ...] = ()

    @field_validator("version")
    @classmethod
    def _not_newer(cls, version: int) -> int:
        return check_version(version, FORMAT_VERSION, "It", "prices")

    @field_validator("actions")
    @classmethod
    def _every_verb_once(cls, given: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        verbs = game_named(info.data.get("game", USUAL_GAME)).priced_verbs
        spellings = {name.replace("_", ""): name for name in verbs}
        prices = {}
        for key, price in given.items():
            name = spellings.get(plain_key(key).replace("_", ""))
            if name is None:
                raise unknown("action", key, verbs)
            if name in prices:
                raise InputError(f"{name} has two prices. Remove one.")
            prices[name] = price
        if missing := [name for name in verbs if name not in prices]:
            raise InputError(f"actions has no price for {', '.join(missing)}. Write 0 if free.")
        return {name: prices[name] for name in verbs}

    @field_validator("reported")
    @classmethod
    def _plain_kinds(cls, given: dict[str, float]) -> dict[str, float]:
        return {plain_key(kind): price for kind, price in given.items()}

    @field_validator("caps")
    @classmethod
    def _ascending(cls, caps: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(caps)))

    def by_verb(self) -> NDArray[np.float64]:
        game = game_named(self.game)
        prices = np.zeros(len(game.verbs))
        prices[list(game.priced_verbs.values())] = list(self.actions.values())
        return prices

    def of_reported(self, amounts: Mapping[str, float]) -> float:
        return sum(amount * self.reported.get(kind, 0) for kind, amount in amounts.items())

    def for_header(self) -> dict[str, Any]:
        """What decides play under one cap."""
        return self.model_dump(mode="json", exclude={"caps", "version", "game"})


def load_prices(path: Path | None = None, game: str = USUAL_GAME) -> Prices:
    """The file's, or else the project's own."""
    if not (path := path or game_named(game).prices):
        each = dict.fromkeys(game_named(game).priced_verbs, 1.0)
        return Prices(version=FORMAT_VERSION, game=game, actions=each, caps=(1, 10))
    values = {"game": game}
    for key, (line, value) in read_settings(path).items():
        with at(f"{path}, line {line}"):
            if key == "game" and str(value).lower() != game:
                raise InputError(f"These prices are for {value}. Give some for {game}.")
            if key != "game" and (value is not None or key not in Prices.model_fields):
                values[key] = checked_alone(Prices, key, value, game=game)
    with at(str(path)):
        return Prices.model_validate(values)

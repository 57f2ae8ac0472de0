"""The options that choose a game, for the commands that play one."""

from typing import Annotated

from typer import Option

GameOption = Annotated[str, Option(help="cage4 or cage2.")]
RevisionOption = Annotated[str, Option(help="latest or, in CAGE 2, leaderboard.")]
ScenarioOption = Annotated[str, Option(help="default, repaired, or a .yaml file.")]
NetworkOption = Annotated[
    str | None, Option(help="For CAGE 2: a scenario file of CybORG's, or Scenario1b.")
]
StepsOption = Annotated[
    int | None, Option(help="An episode's length. By default, as in the game's own score.")
]

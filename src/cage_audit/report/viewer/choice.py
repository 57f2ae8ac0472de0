"""Which episode to show, and which to show beside it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cage_audit.core.errors import InputError
from cage_audit.core.game import Episode
from cage_audit.traces.reader import Trace

RANKS = ("worst", "median", "best")


class Choice(NamedTuple):
    trace: Trace
    number: int  # from 0

    @property
    def episode(self) -> Episode:
        return self.trace.episodes[self.number]

    @property
    def turn(self) -> int:
        """How many episodes its simulator had played before it. As published, one plays all."""
        own, earlier = self.episode, self.trace.episodes[: self.number]
        return sum((each.seed, each.cell) == (own.seed, own.cell) for each in earlier)


def traces_at(path: Path) -> list[Trace]:
    """A file, or the traces behind the score in an audit's folder: one for each draw."""
    if not path.is_dir():
        return [Trace(path)]
    folder = path / "traces" if (path / "traces").is_dir() else path
    files = sorted(folder.glob("*.parquet"))
    if (stock := folder / "stock.parquet") in files:
        return [Trace(file) for file in (stock, *sorted(folder.glob("draw-*.parquet")))]
    if len(files) != 1:
        advice = f"Name one of its traces, such as {files[0]}." if files else "It holds no trace."
        raise InputError(f"{path} is a folder, but not an audit's. {advice}")
    return [Trace(files[0])]


def choose(
    traces: Sequence[Trace], name: str, cell: str | None = None, seed: int | None = None
) -> Choice:
    """By number or by one of the `RANKS` of score, among the episodes of that cell and seed."""
    choices, among = _episodes_of(traces), str(traces[0].path)
    if cell is not None:
        choices, among = _in_cell(choices, cell), f"{among}, in {cell},"
    if seed is not None:
        choices, among = _on_seed(choices, seed), f"{among.rstrip(',')}, on seed {seed},"
    if name.lower() in RANKS:
        choices.sort(key=lambda choice: choice.episode.total)
        return choices[RANKS.index(name.lower()) * (len(choices) - 1) // 2]
    if not name.isdecimal() or int(name) >= len(choices):
        raise no_such_episode(among, name, len(choices))
    return choices[int(name)]


def no_such_episode(among: object, name: object, count: int) -> InputError:
    return InputError(
        f"{among} has no episode {name}. Choose a number from 0 to {count - 1}, or one of: "
        f"{', '.join(RANKS)}."
    )


def counterpart(shown: Choice, others: Sequence[Trace]) -> Choice:
    """The episode that starts from the same state, in the cell and the draw that are most alike."""
    wanted, path = shown.episode, others[0].path
    if others[0].game != shown.trace.game:
        raise InputError(f"{shown.trace.path} and {path} are of different games. View each alone.")

    def likeness(choice: Choice) -> tuple[list[bool], bool]:
        parts = _parts(choice.episode.cell)
        same_draw = choice.episode.policy_seed == wanted.policy_seed
        return [part in parts for part in _parts(wanted.cell)], same_draw

    on_seed = _on_seed(_episodes_of(others), wanted.seed)
    closest = max(on_seed, key=likeness)
    run = [each for each in on_seed if each.trace is closest.trace]
    run = [each for each in run if each.episode.cell == closest.episode.cell]
    if shown.turn >= len(run):
        raise InputError(
            f"That episode follows {shown.turn} others on one simulator, as published, and none of "
            f"{path} does. Play both with the same --protocol and --episodes."
        )
    return run[shown.turn]


def _episodes_of(traces: Sequence[Trace]) -> list[Choice]:
    return [Choice(trace, number) for trace in traces for number in range(len(trace.episodes))]


def _parts(cell: str) -> list[str]:
    """The adversary and the length of `b-line/100`, however they are typed."""
    return re.findall(r"[^\s/,:]+", cell.lower().replace("-", "").replace("_", ""))


def _in_cell(choices: list[Choice], cell: str) -> list[Choice]:
    cells = dict.fromkeys(each.episode.cell for each in choices)
    meant = {name for name in cells if {*_parts(cell)} <= {*_parts(name)}}
    if not meant:
        advice = f"Choose from: {', '.join(cells)}." if any(cells) else "Leave out --cell."
        raise InputError(f"{choices[0].trace.path} has no cell {cell!r}. {advice}")
    return [each for each in choices if each.episode.cell in meant]


def _on_seed(choices: list[Choice], seed: int) -> list[Choice]:
    seeds = {each.episode.seed for each in choices}
    if seed not in seeds:
        held = f"seeds {min(seeds)} to {max(seeds)}" if len(seeds) > 1 else f"seed {min(seeds)}"
        raise InputError(
            f"{choices[0].trace.path} has no episode on seed {seed}, only on {held}. Choose "
            f"another with --seed, or play it again with --first-seed {seed}."
        )
    return [each for each in choices if each.episode.seed == seed]

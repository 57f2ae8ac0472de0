"""What is compared with what. A row is left out if its peer's checkout was not given."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import yaml
from sides import Side

from cage_audit.games.cage2.network.generated import random_scenario

Ours = partial(Side, sys.executable)


class Row(NamedTuple):
    work: str
    unit: str
    ours: Side
    peer_name: str = ""
    peer: Side | None = None
    is_new: bool = False  # so that the last release cannot do it
    headline: str = ""  # its name in the README


def cage4(given: Namespace) -> Iterator[Row]:
    original = Side(given.python, "originals.cage4", paths=[given.cage4])
    row, batch = partial(Row, peer_name="CybORG", peer=original), partial(Ours, "ours.cage4_batch")
    yield row("CAGE 4, 64 games", "steps", batch(games=64), headline="CAGE 4, in a batch")
    yield row("CAGE 4, 1,024 games", "steps", batch(games=1024))
    yield row("CAGE 4, 256 games", "steps", batch(games=256))
    yield row("CAGE 4, 256 games, two threads", "steps", batch(games=256, threads=2), is_new=True)
    yield row("CAGE 4, one game", "steps", Ours("ours.cage4_alone"), headline="CAGE 4, one game")


def evaluator(given: Namespace) -> Iterator[Row]:
    original = Side(given.python, "programs.evaluator", episodes=2, checkout=given.cage4)
    work, ours = "CAGE 4's evaluator, on a rule", Ours("programs.evaluator", episodes=100)
    yield Row(work, "episodes", ours, "CybORG", original, headline=work)


def cage2(given: Namespace) -> Iterator[Row]:
    original = partial(Side, given.python, "originals.cage2", paths=[given.cage2])
    stock = original(network=given.cage2 / "CybORG/Shared/Scenarios/Scenario2.yaml")
    batch = Ours("ours.cage2_batch", games=1000)
    yield Row("CAGE 2, 1,000 games", "steps", batch, "CybORG", stock, headline="CAGE 2, in a batch")
    if given.minicage:
        mini = Side(given.python, "originals.minicage", paths=[given.minicage], games=1000)
        yield Row("CAGE 2, 1,000 games", "steps", batch, "MiniCAGE", mini)
    yield Row("CAGE 2, one game", "steps", Ours("ours.cage2_alone"), "CybORG", stock)
    file = given.scratch / "larger.yaml"
    file.write_text(yaml.safe_dump(random_scenario(30, 0), sort_keys=False))
    larger = Ours("ours.cage2_batch", games=1000, network=file)
    work = "CAGE 2 on 30 hosts, 1,000 games"
    yield Row(work, "steps", larger, "CybORG", original(network=file), is_new=True)


def _playing(given: Namespace, title: str, name: str, start: Path, code: Path, turns: int) -> Row:
    theirs = Side(
        given.python, "originals.episode", paths=[code, given.cage4], start_in=start, turns=turns
    )
    ours = Ours("ours.episodes", defender=name)
    return Row(f"{title}, playing", "episodes", ours, "its release", theirs)


def keep(given: Namespace) -> Iterator[Row]:
    yield _playing(given, "KEEP", "keep", given.keep, given.keep, 499)


def hmarl(given: Namespace) -> Iterator[Row]:
    expert = given.hmarl / "h-marl-3policy"
    yield _playing(given, "H-MARL", "hmarl", expert, expert / "subpolicies", 1000)


def _update(given: Namespace, when: str, start: str) -> Iterator[Row]:
    job = {"start": start, "seed": 4101, "without_kernel": True}
    place = {"paths": [given.keep, given.cage4], "start_in": given.keep}
    theirs = Side(given.python, "originals.keep_update", **job, **place)
    ours = Ours("ours.keep_update", **job)
    yield Row(f"KEEP, training, {when}", "updates", ours, "its release", theirs, is_new=True)


def ppo(given: Namespace) -> Iterator[Row]:
    peer = Ours("ours.maskable_ppo")
    yield Row("PPO", "steps", Ours("ours.ppo"), "MaskablePPO", peer)
    yield Row("PPO, two threads", "steps", Ours("ours.ppo", threads=2), "MaskablePPO", peer, True)


def first_step(given: Namespace) -> Iterator[Row]:
    for game, title in ("cage4", "CAGE 4"), ("cage2", "CAGE 2"):
        yield Row(f"{title}'s first step, compiling", "runs", Ours("ours.first_step", game=game))


def programs(given: Namespace) -> Iterator[Row]:
    for name, game, file in given.program:
        job = {"game": game, "file": Path(file).resolve(), "start_in": Path(file).resolve().parent}
        theirs = Side(given.python, "programs.script", checkout=getattr(given, game), **job)
        yield Row(name, "runs", Ours("programs.script", **job), "CybORG", theirs, is_new=True)


# Each group is timed in turn, and needs these options.
GROUPS = {
    "cage4": (cage4, ["cage4"]),
    "cage2": (cage2, ["cage2"]),
    "evaluator": (evaluator, ["cage4"]),
    "programs": (programs, ["program"]),
    "keep": (keep, ["cage4", "keep"]),
    "hmarl": (hmarl, ["cage4", "hmarl"]),
    "keep-early": (partial(_update, when="first update", start="new"), ["cage4", "keep"]),
    "keep-late": (partial(_update, when="once trained", start="released"), ["cage4", "keep"]),
    "ppo": (ppo, []),
    "first-step": (first_step, []),
}

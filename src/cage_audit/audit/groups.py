"""Finding the results that are the training seeds of each method."""

import glob
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from cage_audit.audit.leaderboard import Result, cards_of, compare
from cage_audit.core.errors import InputError
from cage_audit.report.card import Card, read_card
from cage_audit.report.card_text import seeds_of
from cage_audit.report.compare import habits_apart, on_shared_steps, unlike
from cage_audit.report.methods import Method, MethodTable
from cage_audit.report.ranking import Ranking

Groups = Mapping[str, Result | Iterable[Result]] | Sequence[str]  # or each as NAME=PATTERN
Found = dict[str, Card]  # by where each came from


def compare_all(
    results: Sequence[Result],
    groups: Groups | None,
    out: Path | None,
    margin: float,
    **options: Any,
) -> Ranking | MethodTable:
    found = _table(groups, results, **options) if groups else compare(results, margin, **options)
    if out:
        found.write(out)
    return found


def _table(groups: Groups, others: Sequence[Result], **conditions: Any) -> MethodTable:
    """`others` are single defenders. Names on the leaderboard are scored on the groups' seeds."""
    found = {name: _results_of(name, members) for name, members in _members(groups).items()}
    for name, results in found.items():
        _check_runs(name, results)
    _check_apart(found)
    firsts = [next(iter(results.values())) for results in found.values()]
    singles = cards_of([*firsts, *others], is_matched=True, **conditions)[len(firsts) :]
    methods = [Method(name, [*results.values()]) for name, results in found.items()]
    methods += (Method(card.artifact.name, [card], is_group=False) for card in singles)
    for method in methods[1:]:
        if why := _differences(firsts[0], method.cards[0]):
            raise InputError(
                f"{methods[0].name} and {method.name} cannot share a table. They differ in "
                f"{'; '.join(why)}. Evaluate both with the same options."
            )
    cut = iter(on_shared_steps(*(card for method in methods for card in method.cards)))
    return MethodTable([m._replace(cards=[next(cut) for _ in m.cards]) for m in methods])


def _members(groups: Groups) -> dict[str, list[Result]]:
    """A name that is given twice gets the results of both."""
    if isinstance(groups, Mapping):
        single = (str, PathLike, Card)
        return {name: [g] if isinstance(g, single) else [*g] for name, g in groups.items()}
    members: dict[str, list[Result]] = {}
    for text in [groups] if isinstance(groups, str) else groups:
        name, _, pattern = (part.strip() for part in text.partition("="))
        if not (name and pattern):
            raise InputError(f"The group {text!r} is not NAME=PATTERN, such as 'Mine=runs/seed-*'.")
        members.setdefault(name, []).append(pattern)
    return members


def _results_of(name: str, members: Sequence[Result]) -> Found:
    found: Found = {}
    for place, member in enumerate(members, 1):
        if isinstance(member, Card):
            found[f"result {place}"] = member
            continue
        pattern = Path(member).expanduser()
        text = glob.escape(fspath(pattern)) if pattern.exists() else fspath(pattern)
        paths = sorted(glob.glob(text, recursive=True))  # noqa: PTH207 - it may be absolute
        if not paths:
            raise InputError(
                f"The pattern {member} of the group {name} matches nothing. It should match an "
                "audit's folder, a card.json or a trace for each training seed."
            )
        found |= {path: read_card(Path(path)) for path in paths}
    if not found:
        raise InputError(f"The group {name} is empty. Give it a result for each training seed.")
    return found


def _differences(one: Card, other: Card) -> list[str]:
    is_same = (one.first_seed, one.episodes) == (other.first_seed, other.episodes)
    return unlike(one, other) + [f"seeds: {seeds_of(one)} against {seeds_of(other)}"] * (
        not is_same
    )


def _is_same_run(one: Card, other: Card) -> bool:
    """On the same draws, one program gives other scores only if it holds other weights."""
    is_retrained = one.draws == other.draws and one.score != other.score
    names = {card.artifact.sha256 or card.artifact.name for card in (one, other)}
    return len(names) == 1 and not is_retrained


def _check_apart(groups: dict[str, Found]) -> None:
    for (name, ours), (rival, theirs) in combinations(groups.items(), 2):
        for place, card in ours.items():
            if any(_is_same_run(card, other) for other in theirs.values()):
                raise InputError(
                    f"{place} of the group {name} is in {rival} too. Give each run to one method."
                )


def _check_runs(name: str, results: Found) -> None:
    earlier: Found = {}
    for place, card in results.items():
        for other_place, other in earlier.items():
            if why := _differences(other, card) + habits_apart(other, card):
                raise InputError(
                    f"The group {name} mixes protocols. {other_place} and {place} differ in "
                    f"{'; '.join(why)}. Evaluate every training seed with the same options."
                )
            if _is_same_run(card, other):
                raise InputError(
                    f"In the group {name}, {other_place} and {place} are of the same defender. "
                    "Give one result for each training seed."
                )
        earlier[place] = card

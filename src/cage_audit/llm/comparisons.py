"""Runs side by side: which are alike, their labels, their controls and their differences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from cage_audit.core.errors import printable
from cage_audit.llm.measures import Cap, Measures
from cage_audit.llm.scoring import Unit
from cage_audit.llm.settings import Settings, differences, mark
from cage_audit.stats.intervals import Estimate


class Difference(NamedTuple):
    first: Measures
    second: Measures
    cap: Cap | None
    samples: int  # in common
    scores: tuple[float, float]  # on those
    estimate: Estimate


def in_common(first: Measures, second: Measures) -> list[Unit]:
    common = [unit for unit in first.scoring.units if unit in second.scoring.units]
    if not _are_shuffled(first, second):
        return common
    ours, theirs = (
        {a.id: a.problem.get("input") for a in run.run.attempts} for run in (first, second)
    )
    return [(id, target) for id, target in common if not id.isdigit() or ours[id] == theirs[id]]


def _are_shuffled(*runs: Measures) -> bool:
    """Inspect numbers samples that have no id after it shuffles them."""
    return any(run.run.last.is_shuffled for run in runs)


def difference(first: Measures, second: Measures, cap: Cap | None = None) -> Difference | None:
    """The first's score less the second's, on the samples that both have."""
    common, sides = in_common(first, second), []
    for run in (first, second):
        if not common or (earned := run.earned_under(cap)) is None:
            return None
        places = [run.scoring.units[unit] for unit in common]
        sides.append([run.scoring.by_unit(each)[places] for each in (earned, run.scoring.points)])
    (ours, points), (theirs, their_points) = sides
    if (points != their_points).any() or not points.any():
        return None
    scores = float(ours.sum() / points.sum()), float(theirs.sum() / points.sum())
    estimate = first.scoring.share(ours - theirs, common, lowest=-1)
    return Difference(first, second, cap, len(common), scores, estimate)


def unlike(first: Measures, second: Measures) -> set[str]:
    """The settings in which they differ, and the parts of the samples that both have."""
    ours, theirs = (run.scoring.problems for run in (first, second))
    ids = ours.keys() & theirs.keys()
    if _are_shuffled(first, second):
        ids = {id for id in ids if not id.isdigit()}
    pairs = [(first.settings, second.settings), *((ours[id], theirs[id]) for id in ids)]
    found = {key for one, other in pairs for key, _ in one.items() ^ other.items()}
    graders = [run.graders for run in (first, second)]
    if graders[0] != graders[1] and graders != [{first.model}, {second.model}]:  # or each its own
        found.add("grader")
    return found.difference(first.run.convention.may_differ)


def is_control_of(control: Measures, run: Measures) -> bool:
    """One argument of the task may take the tools away. Or the control is another task, in which
    most samples have the same id and the same target."""
    if not control.is_control or run.is_control or control.model != run.model:
        return False
    common = in_common(control, run)
    if control.run.last.is_blind:
        return bool(common) and control.task == run.task and not unlike(control, run)
    changed = {key for key, own in control.settings.items() if run.settings.get(key, own) != own}
    if control.task == run.task:
        return bool(common) and len(changed) <= 1 and changed <= run.run.last.arguments.keys()
    is_same = 2 * sum(bool(target) for _, target in common) > len(control.scoring.units)
    return is_same and changed.isdisjoint([*run.run.last.arguments, "scorer"])


def controls(runs: Sequence[Measures]) -> list[Difference]:
    pairs = (difference(run, other) for run in runs for other in runs if is_control_of(other, run))
    return list(filter(None, pairs))


def between_runs(runs: Sequence[Measures], caps: Sequence[Cap]) -> Iterator[Difference]:
    """Of every two runs of one group, but for a run and a control."""
    for first, second in combinations(runs, 2):
        if first.group == second.group and first.is_control == second.is_control:
            yield from filter(None, (difference(first, second, cap) for cap in (None, *caps)))


def group(runs: Sequence[Measures]) -> None:
    """Runs share a group only if they are known to have been set the same problems."""
    tasks: defaultdict[str, list[list[Measures]]] = defaultdict(list)
    for run in runs:
        for members in tasks[run.task]:
            if not any(unlike(run, member) for member in members):
                members.append(run)
                break
        else:
            tasks[run.task].append([run])
    for task, groups in tasks.items():
        details = list(differences([members[0].settings for members in groups]))
        for members, name in zip(groups, _numbered(details, "set of samples"), strict=True):
            for run in members:
                run.group = printable(", ".join([task, *name]))


def label(runs: Sequence[Measures]) -> None:
    """Each is its model's name, and what tells it from the rest of its table, or from that
    model's other runs of its task."""
    kinds = {
        run: "blind"
        if run.run.last.is_blind
        else "no tools" * any(is_control_of(run, other) for other in runs)
        for run in runs
    }
    details: dict[Measures, list[str]] = {run: [] for run in runs}
    tables, alike = defaultdict(list), defaultdict(list)
    for run in runs:
        tables[run.group, kinds[run]].append(run)
        alike[run.task, run.model, kinds[run]].append(run)
    for members in (*tables.values(), *alike.values()):
        for run, found in zip(members, differences(_agents(members)), strict=True):
            details[run] = list(dict.fromkeys([*details[run], *found]))
    for (_, model, kind), members in alike.items():
        for run, name in zip(members, _numbered([details[m] for m in members], "run"), strict=True):
            run.label = printable(", ".join(filter(None, [model, kind, *name])))


def _agents(runs: Sequence[Measures]) -> list[Settings]:
    """With a mark of each one's prompts, on the samples that all have."""
    openings = [{(a.id, a.problem.get("input")): a.opening for a in r.run.attempts} for r in runs]
    common = sorted(set.intersection(*map(set, openings)), key=str)
    prompts = (mark([own[key] for key in common]) for own in openings)
    # Where the tools' names differ, their definitions need no mention.
    named = {"tool definitions": ""} if len({run.agent.get("tools") for run in runs}) > 1 else {}
    return [run.agent | {"prompt": own} | named for run, own in zip(runs, prompts, strict=True)]


def _numbered(details: list[list[str]], noun: str) -> Iterator[list[str]]:
    for place, detail in enumerate(details, 1):
        yield [*detail, f"{noun} {place}"] if details.count(detail) > 1 else detail

"""What an attacker did and what that cost, in a few sentences. All come from its traces."""

from collections import Counter
from collections.abc import Iterator

from cage_audit.attackers.space import Space
from cage_audit.report.card_text import listed
from cage_audit.report.scorecard.games import extras_of
from cage_audit.traces.reader import Trace

_WORTH_TELLING = 0.05


def account(space: Space, trace: Trace) -> list[str]:
    return [*_moves(space, trace), *space.habits(next(iter(trace)).steps), *_losses(trace)]


def _moves(space: Space, trace: Trace) -> Iterator[str]:
    ran: Counter[str] = Counter()
    worked: Counter[str] = Counter()
    for _, steps in trace:
        for move, (times, successes) in space.moves(steps).items():
            ran[move] += times
            worked[move] += successes
    usual = [
        f"{move} ({share:.0%} of its moves, and {worked[move] / ran[move]:.0%} of those work)"
        if not place
        else f"{move} ({share:.0%}; {worked[move] / ran[move]:.0%} work)"
        for place, (move, share) in enumerate(_largest(ran))
    ]
    yield f"It mostly runs {listed(usual)}." if usual else "It does nothing."
    if usual and (unused := [move for move, times in ran.items() if not times]):
        yield f"It never runs {listed(unused, 'or')}."


def _losses(trace: Trace) -> Iterator[str]:
    causes: Counter[str] = Counter()
    zones: Counter[str] = Counter()
    for loss in extras_of(trace.game).losses(trace):
        causes[loss.cause] += loss.points  # type: ignore[assignment]
        zones[loss.zone] += loss.points  # type: ignore[assignment]
    for title, points in (("by cause", causes), ("by zone", zones)):
        if shares := [f"{name} {share:.0%}" for name, share in _largest(points)[:3]]:
            yield f"The largest official losses {title}: {', '.join(shares)}."


def _largest(counts: Counter[str]) -> list[tuple[str, float]]:
    shares = ((name, count / counts.total()) for name, count in counts.most_common() if count > 0)
    return [(name, share) for name, share in shares if share >= _WORTH_TELLING]

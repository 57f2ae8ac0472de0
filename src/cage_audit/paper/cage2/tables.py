"""The CAGE 2 study's tables."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cage_audit.games.cage2.game import cell_of
from cage_audit.games.cage2.scenario import FAULTS, FIXED_IN, Scenario
from cage_audit.games.cage2.spec import LENGTHS, REVISIONS
from cage_audit.paper.cage2.evidence import (
    CARDIFFS_README,
    EVALUATOR_EPISODES,
    LEADERBOARD_EPISODES,
    Evidence,
    gaps_told_apart,
    leaderboard,
    miscounted,
    reach_at,
    title_of,
)
from cage_audit.paper.cage2.plan import DEFENDERS, LEADERBOARD_SEED, ROWS, SWITCHES, WATCHING
from cage_audit.report.table import Number, Table, computed, digits, number
from cage_audit.stats.intervals import Estimate, ratio, t_interval

_CELLS = [cell_of(adversary, steps) for adversary in CARDIFFS_README for steps in LENGTHS]
_PAIRED = "Intervals are 95%, of differences on the same seeds."
_Z = 1.96  # as in the leaderboard's intervals


def _mean(scores: Callable[[], np.ndarray], decimals: int, interval: bool = False) -> Number:
    return computed(lambda: t_interval(scores()), decimals, interval)


def _plain(value: float, decimals: int = 2) -> Number:
    return Number(digits(value, decimals))


def published(evidence: Evidence) -> Table:
    table = Table(
        "The leaderboard's rows that we can play",
        f"Published rows are cited. Ours seed once, with {LEADERBOARD_SEED} for the leaderboard "
        "and 0 for CardiffUni's README. The leaderboard played CardiffUni through the challenge's "
        "wrapper, and its README through its own. A total includes the three cells against Sleep, "
        "and has a 95% interval.",
        (
            "Entry",
            "Source",
            *(f"{cell.adversary.capitalize()}, {cell.steps}" for cell in _CELLS),
            "Total",
        ),
    )

    def add_ours(entry: str, revision: str, trial: str, decimals: int) -> None:
        cells = (_mean(partial(evidence.cell, trial, cell), decimals) for cell in _CELLS)
        total = _mean(partial(evidence.scores, trial), 2, interval=True)
        table.add(entry, f"Ours, {revision}", *cells, total)

    for defender, (team, _) in ROWS.items():
        row = leaderboard().set_index("team").loc[team]
        total = Estimate(row["total"], row["total"] - row["reach"], row["total"] + row["reach"])
        cells = (_plain(row[cell.name]) for cell in _CELLS)
        table.add(team, "Published", *cells, number(total, 2, interval=True))
        for revision in reversed(REVISIONS):
            add_ours(team, revision, f"published/{revision}/{defender}", 2)
    means = [mean for each in CARDIFFS_README.values() for mean in each]
    entry = "CardiffUni's README"
    table.add(entry, "Published", *(_plain(mean, 4) for mean in means), "")
    add_ours(entry, "leaderboard", "published/readme/cardiff", 4)
    return table


def changes(evidence: Evidence) -> Table:
    table = Table(
        "Which of the two changes moves the score",
        "The latest revision is the leaderboard's with two faults fixed. The last three columns "
        "give the change in the nine-way score from fixing each, and both. Warden is told the "
        f"revision, and not a single fix, so it adapts only to both. {_PAIRED}",
        ("Defender", "Leaderboard", "Latest", *FIXED_IN["latest"], "Both"),
    )
    conditions = [*(f"faults/{fault}" for fault in FIXED_IN["latest"]), "scores/latest"]
    for name in DEFENDERS:
        table.add(
            title_of(name),
            _mean(partial(evidence.usual, name), 1),
            _mean(partial(evidence.scores, f"scores/latest/{name}"), 1),
            *(computed(partial(evidence.change, each, name), 1, True) for each in conditions),
        )
    return table


def intervals(evidence: Evidence) -> Table:
    table = Table(
        "How wide a nine-way score's interval is",
        "Half the width of the 95% interval, from the spread of our episodes. The leaderboard "
        f"played {LEADERBOARD_EPISODES:,} in each cell, and the challenge's evaluator plays "
        f"{EVALUATOR_EPISODES}.",
        (
            "Entry",
            f"Published, {LEADERBOARD_EPISODES:,}",
            f"Leaderboard, {LEADERBOARD_EPISODES:,}",
            f"Leaderboard, {EVALUATOR_EPISODES}",
            f"Latest, {EVALUATOR_EPISODES}",
        ),
    )

    def reach(trial: str, episodes: int) -> Estimate:
        return Estimate(_Z * evidence.scores(trial).std(ddof=1) / np.sqrt(episodes))

    columns = [
        ("leaderboard", LEADERBOARD_EPISODES),
        ("leaderboard", EVALUATOR_EPISODES),
        ("latest", EVALUATOR_EPISODES),
    ]
    for name, (team, _) in ROWS.items():
        ours = (computed(partial(reach, f"published/{r}/{name}", n), 2) for r, n in columns)
        table.add(team, _plain(leaderboard().set_index("team").loc[team, "reach"]), *ours)
    return table


def gaps(_: Evidence) -> Table:
    entries, counts = leaderboard(), (LEADERBOARD_EPISODES, EVALUATOR_EPISODES)
    told, reach = [gaps_told_apart(count) for count in counts], entries["reach"].to_numpy()
    table = Table(
        "Which gaps on the leaderboard can be told apart",
        "Computed from the published totals and intervals, since most entries cannot be played. A "
        "lead is told apart if it is outside the 95% interval of a difference between two "
        f"independent scores. Of {len(told[0])} leads, {told[0].sum()} are told apart at "
        f"{counts[0]:,} episodes, and {told[1].sum()} would be at {counts[1]}.",
        (
            "Rank",
            "Entry",
            "Lead over the next",
            f"Lead needed at {counts[1]}",
            *(f"Told apart at {count:,}" for count in counts),
        ),
    )
    for entry in miscounted().itertuples():
        table.note += (
            f" The total of {entry.team} is taken as published, {entry.total}, though its cells "
            f"add up to {entry.cells:.2f}."
        )
    least = reach_at(np.hypot(reach[:-1], reach[1:]), EVALUATOR_EPISODES)
    for place, lead in enumerate(-np.diff(entries["total"])):
        table.add(
            Number(str(place + 1)),
            f"{entries['team'][place]}: {entries['method'][place]}",
            _plain(lead),
            _plain(least[place]),
            *("yes" if each[place] else "no" for each in told),
        )
    return table


def faults(evidence: Evidence) -> Table:
    table = Table(
        "What each fault is worth",
        "The change in the nine-way score when one fault of the leaderboard's revision is fixed. "
        "A negative change means that the fault was helping. No defender was trained again. "
        "CardiffUni's own wrapper has fixed decoy-hides-alert already, so there we compare it with "
        "the challenge's wrapper. Two more of the faults that CybORG++ lists cannot change a "
        f"score. {_PAIRED}",
        ("Fault fixed", *map(title_of, DEFENDERS)),
    )
    for fault in FAULTS:
        cells = (partial(evidence.worth, fault, name) for name in DEFENDERS)
        table.add(fault, *(computed(cell, 1, interval=True) for cell in cells))
    return table


def blind(evidence: Evidence) -> Table:
    table = Table(
        "How much of a score survives with alerts blanked",
        "Nine-way scores on the leaderboard's revision. The last column is the share of the "
        "defender's gain over Sleep that it keeps, with a 95% interval. The other baselines never "
        "look, and keep all of theirs.",
        ("Defender", "Seeing", "Blind", "Sleep", "Gain kept, %"),
    )

    def kept(name: str) -> Estimate:
        asleep, blinded = evidence.usual("sleep"), evidence.scores(f"blind/leaderboard/{name}")
        return ratio(100 * (blinded - asleep), evidence.usual(name) - asleep)

    for name in WATCHING:
        table.add(
            title_of(name),
            _mean(partial(evidence.usual, name), 1),
            _mean(partial(evidence.scores, f"blind/leaderboard/{name}"), 1),
            _mean(partial(evidence.usual, "sleep"), 1),
            computed(partial(kept, name), 1, interval=True),
        )
    return table


def switch(evidence: Evidence) -> Table:
    table = Table(
        "How much of a score survives an attacker that switches",
        f"Red plays one script for {Scenario.switch_after} steps, which is when CardiffUni makes "
        "its guess, and then starts the other. That is compared with the second script alone. A "
        "score adds the three lengths, on the leaderboard's revision. Starting again costs red "
        "time, so the last two columns give the share of Sleep's loss that the defender prevents. "
        + _PAIRED,
        (
            *("Defender", "Attacker", "Alone", "Switching", "Change"),
            *("Prevented alone, %", "Prevented switching, %"),
        ),
    )

    def add(name: str, attacker: str) -> None:
        def switching(defender: str = name) -> np.ndarray:
            return evidence.scores(f"switch/{attacker}/{defender}")

        def alone(defender: str = name) -> np.ndarray:
            return evidence.usual(defender, attacker.partition("-then-")[2])

        def prevented(scores: Callable[[str], np.ndarray]) -> Estimate:
            return ratio(100 * (scores("sleep") - scores(name)), scores("sleep"))

        table.add(
            title_of(name),
            attacker,
            *(_mean(scores, 1) for scores in (alone, switching)),
            _mean(lambda: switching() - alone(), 1, interval=True),
            *(computed(partial(prevented, scores), 1) for scores in (alone, switching)),
        )

    for name in WATCHING:
        for attacker in SWITCHES:
            add(name, attacker)
    return table

"""What each defender spent, and what it bought."""

from functools import partial

import numpy as np

from cage_audit.play.trials import BLIND, STOCK, Kind, Trial
from cage_audit.report.scorecard.lineup import SCORES, Column, Entry, Lineup, mean, shown
from cage_audit.report.table import Table
from cage_audit.stats.intervals import Estimate, ratio, t_interval
from cage_audit.traces.summary import REPORTED


def _total(lineup: Lineup, trial: Trial = STOCK) -> Column:
    return shown(lambda each: t_interval(each.spend(lineup.prices, trial)), 2, interval=False)


def spend(lineup: Lineup) -> Table:
    def priced(name: str, price: float | None) -> Column:
        if price is None:
            return lambda each: "no price"
        return shown(lambda each: Estimate(price * each.mean(name).value), 2)

    prices = lineup.prices
    columns = {
        verb.replace("_", " ").capitalize(): priced(f"started_{verb}", price)
        for verb, price in prices.actions.items()
    }
    for kind in sorted({kind for each in lineup.entries for kind in each.reported_kinds}):
        columns[f"Reported {kind}, as counted"] = priced(REPORTED + kind, 1)
        columns[f"Reported {kind}, as priced"] = priced(REPORTED + kind, prices.reported.get(kind))
    return lineup.table(
        "Spend by kind",
        f"Means for an episode at stock with no cap, in {prices.unit}. An action is paid for "
        "when it starts.",
        columns | {"Total": _total(lineup)},
    )


def gains(lineup: Lineup) -> Table:
    def gain(each: Entry, score: str = "score") -> np.ndarray:
        return each.by_seed(score) - lineup.sleep.by_seed(score)

    def per_point(each: Entry, above: np.ndarray, score: str = "score") -> Estimate:
        has_gained = t_interval(gain(each, score)).low > 0
        return ratio(above, gain(each, score)) if has_gained else Estimate(np.nan)

    def cost(score: str) -> Column:
        return shown(lambda each: per_point(each, each.spend(lineup.prices), score), 3)

    def from_alerts(each: Entry) -> Estimate:
        return per_point(each, 100 * (each.by_seed("score") - each.by_seed("score", BLIND)))

    columns = {
        "Gain over Sleep": shown(lambda each: t_interval(gain(each))),
        "Cost per point": cost("score"),
        "Cost per executed-effects point": cost("executed_score"),
    }
    if BLIND in lineup.trials:
        columns |= {
            "Blind score": mean("score", BLIND, interval=True),
            "Blind, executed effects": mean("executed_score", BLIND),
            "Gain that needs alerts, %": shown(lambda each: from_alerts(each.first_draw())),
        }
    return lineup.table(
        "What the spend bought",
        f"At stock with no cap, paired by seed. Cost is in {lineup.prices.unit}, and is undefined "
        "without a clear gain. The blind control is the same defender with every alert blanked, "
        "on the first draw.",
        columns,
    )


def _step_up(each: Entry, trial: Trial, below: tuple[Entry, Trial]) -> Estimate:
    return t_interval(each.by_seed("score", trial) - below[0].by_seed("score", below[1]))


def caps(lineup: Lineup) -> Table:
    table = Table(
        "Under each budget cap",
        "Each cap is played anew, at stock, and every row is on the first draw. "
        "Spend is the team's for an episode, in "
        f"{lineup.prices.unit}. A gain is over the row above, or over Sleep, paired by seed. The "
        "cap declines an action that the team cannot pay for. A defender declines when it leaves "
        "a free agent idle.",
        (
            *("Defender", "Cap", "Spend", *SCORES.values(), "Gain from more budget"),
            *("Declined by the cap", "Declined by the defender"),
        ),
    )
    for each in map(Entry.first_draw, lineup.entries):
        below = lineup.sleep, STOCK
        for trial, cap in (lineup.values(Kind.CAP) | {STOCK: "none"}).items():
            columns = [
                _total(lineup, trial),
                *(mean(score, trial, interval=True) for score in SCORES),
                shown(partial(_step_up, trial=trial, below=below)),
                *(mean(name, trial) for name in ("actions_over_cap", "idle_steps")),
            ]
            table.add(each.title, cap, *(column(each) for column in columns))
            below = each, trial
    return table

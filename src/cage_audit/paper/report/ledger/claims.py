"""The paper's claims, as its ledger implies them, each with a test on our values.

A test has parts. Each is shown, refuted, or left open by its interval. An interval that merely
holds a value shows no equality: it must lie within a margin of it.
"""

from collections.abc import Callable, Iterable, Mapping
from math import inf
from typing import NamedTuple

from cage_audit.paper.report.published import published_values
from cage_audit.report.table import NOT_RUN
from cage_audit.stats.intervals import Estimate

HELD, FAILED, INCONCLUSIVE = "held", "did not hold", "inconclusive"
MARGIN = 0.1  # of a score: what counts as the same. It is our choice, made after the results.

Part = bool | None  # shown, refuted or open


class Case(NamedTuple):
    """One part of a claim about every run. It can refute the claim before all are made."""

    value: str  # its id in the ledger
    label: str
    is_positive: bool  # as claimed


class Claim(NamedTuple):
    statement: str
    test: str
    values: dict[str, str]  # a label for each id of the ledger
    parts: Callable[..., Iterable[Part]]  # of our estimates, in that order
    cases: tuple[Case, ...] = ()


def _between(estimate: Estimate, least: float = -inf, most: float = inf) -> Part:
    if least < estimate.low and estimate.high < most:
        return True
    return False if estimate.high <= least or estimate.low >= most else None


def _reproduces(estimate: Estimate, cited: str) -> Part:
    score = float(published_values()[cited].value)
    return _between(estimate, score * (1 + MARGIN), score * (1 - MARGIN))


def _is_all_charge(cost: Estimate, rest: Estimate, score: Estimate) -> list[Part]:
    margin = MARGIN * -score.value
    return [_between(cost, least=margin), _between(rest, -margin, margin)]


def _loses_five_times(stock: Estimate, wrecker: Estimate) -> Part:
    ends = wrecker.low - 5 * stock.high, wrecker.high - 5 * stock.low
    return _between(Estimate(wrecker.value - 5 * stock.value, *ends), most=0)


def _one_reaches(released: Estimate, *leads: Estimate) -> list[Part]:
    *others, best = sorted(leads)
    reaches = best.sign >= 0 and _between(best, least=MARGIN * released.value)
    return [reaches, *(_between(lead, most=0) for lead in others)]


def _both(suffix: str, label: str = "") -> dict[str, str]:
    return {f"keep-{suffix}": f"KEEP{label}", f"hmarl-{suffix}": f"H-MARL{label}"}


_SCORES = _both("stock-tied-mean-score", ", stock")
REPRODUCTION = Claim(
    "The published scores of KEEP and H-MARL can be reproduced.",
    "Each interval lies within a tenth of the score that its defender's authors published.",
    _both("reproduction-mean-score"),
    lambda keep, hmarl: [
        _reproduces(keep, "keep-leaderboard-mean-score"),
        _reproduces(hmarl, "hmarl-singh-mean-score"),
    ],
)
EVALUATION_CLAIMS = (
    REPRODUCTION,
    Claim(
        "A supervisor scores better if it holds its Restore until the agent is free.",
        "Held minus fired has an interval above zero.",
        _both("stock-held-fired-difference", ", stock")
        | _both("wrecker-held-fired-difference", ", Wrecker"),
        lambda *gains: [_between(gain, least=0) for gain in gains],
    ),
    Claim(
        "Fired at busy agents, correct Restores can score worse than no supervisor at all.",
        "Fired minus unsupervised has an interval below zero.",
        {
            "hmarl-stock-fired-none-difference": "H-MARL, gap 32",
            "keep-unbounded-fired-none-difference": "KEEP, no gap",
        },
        lambda *gains: [_between(gain, most=0) for gain in gains],
    ),
    Claim(
        "At stock, the busy check is worth much of a score, and all of it is the Restore charge.",
        "The interval of its cost is above a tenth of the score, and that of the rest is within a "
        "tenth of the score from zero.",
        _both("stock-check-cost", ", cost") | _both("stock-check-rest", ", rest") | _SCORES,
        lambda *values: _is_all_charge(*values[::2]) + _is_all_charge(*values[1::2]),
    ),
    Claim(
        "Most of the variance between episodes is the policy's own sampling.",
        "The sampling share has an interval above one half.",
        {
            "keep-stock-sampling-share": "KEEP, stock",
            "hmarl-stock-six-sampling-share": "H-MARL, stock",
        }
        | _both("wrecker-sampling-share", ", Wrecker"),
        lambda *shares: [_between(share, least=0.5) for share in shares],
    ),
    Claim(
        "Recovery precision depends on its criterion.",
        "The interval for KEEP's Restores is above 50% on its evidence, and below on the truth.",
        {"keep-restore-evidence-percent": "Evidence, %", "keep-restore-truth-percent": "Truth, %"},
        lambda evidence, truth: [_between(evidence, least=50), _between(truth, most=50)],
    ),
    Claim(
        "A score holds for one adversary: Wrecker multiplies both defenders' losses.",
        "Each loses more than five times as much as at stock, by the nearer ends of the intervals.",
        _SCORES | _both("wrecker-tied-mean-score", ", Wrecker"),
        lambda *means: map(_loses_five_times, means[:2], means[2:]),
    ),
)
TRAINING_CLAIMS = (
    Claim(
        "The seed of a continuation moves its score by more than the draw does.",
        "Under Q32, the permutation test gives p below 0.05, and most of the variance lies between "
        "the runs.",
        {"continuation-q32-permutation-p": "p", "continuation-q32-between-run-share": "Its share"},
        lambda p, share: [(p.value < 0.05 and share.value > 0.5) or None],
    ),
    Claim(
        "Training without the busy check leads at 100 updates and trails from 200 on, in all "
        "four paired seeds.",
        "F is trained with the busy check, and N without. F is ahead of N in no run at update 100, "
        "and in all four at 200, 300 and 400. Four pairs "
        "are weak evidence either way, so the target pairs tests it on more.",
        {f"f-n-all-u{n}-runs-f-leads": f"Runs where F leads at {n}" for n in (100, 200, 300, 400)},
        lambda *leads: [[each.value for each in leads] == [0, 4, 4, 4]],
        tuple(
            Case(f"f-n-{run}-u{n}-difference", f"Counterexample: F minus N, {run}, at {n}", n > 100)
            for run in (4101, 4102, 4103, 4104)
            for n in (100, 200, 300, 400)
        ),
    ),
    Claim(
        "At 2000 updates, one seed reaches the released score and two fall short.",
        "On the same episodes, the best run is not clearly behind the release, and its interval "
        "rules out a shortfall of a tenth. The other two are clearly behind.",
        {"keep-stock-tied-mean-score": "The release"}
        | {f"f-{n}-u2000-minus-released": f"{n} minus the release" for n in (4101, 4102, 4103)},
        _one_reaches,
    ),
)
CLAIMS = (*EVALUATION_CLAIMS, *TRAINING_CLAIMS)


def counterexamples(claim: Claim, ours: Mapping[str, object]) -> dict[str, str]:
    """The label of each measured case that goes against the claim, by its id."""
    return {
        case.value: case.label
        for case in claim.cases
        if isinstance(found := ours.get(case.value), Estimate)
        and (found.value > 0) != case.is_positive
    }


def outcome(claim: Claim, ours: Mapping[str, object]) -> str:
    """`ours` holds our estimate of each value that has one."""
    if counterexamples(claim, ours):
        return FAILED
    estimates = [ours.get(name) for name in claim.values]
    if None in estimates:
        return NOT_RUN
    parts = list(claim.parts(*estimates))
    return FAILED if False in parts else INCONCLUSIVE if None in parts else HELD

"""The paper's claims, as its ledger implies them, each with a test on our values."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from cage_audit.paper.report.published import published_values
from cage_audit.report.table import NOT_RUN
from cage_audit.stats.intervals import Estimate

HELD, FAILED = "held", "did not hold"


class Case(NamedTuple):
    """One part of a claim about every run. It can refute the claim before all are made."""

    value: str  # its id in the ledger
    label: str
    is_positive: bool  # as claimed


class Claim(NamedTuple):
    statement: str
    test: str
    values: dict[str, str]  # a label for each id of the ledger
    holds: Callable[..., bool]  # of our estimates, in that order
    cases: tuple[Case, ...] = ()


def _covers(estimate: Estimate, cited: str) -> bool:
    return estimate.low <= float(published_values()[cited].value) <= estimate.high


def _positive(*estimates: Estimate) -> bool:
    return all(estimate.sign > 0 for estimate in estimates)


def _both(suffix: str, label: str = "") -> dict[str, str]:
    return {f"keep-{suffix}": f"KEEP{label}", f"hmarl-{suffix}": f"H-MARL{label}"}


REPRODUCTION = Claim(
    "The published scores of KEEP and H-MARL can be reproduced.",
    "Each interval covers the score that its defender's authors published.",
    _both("reproduction-mean-score"),
    lambda keep, hmarl: (
        _covers(keep, "keep-leaderboard-mean-score") and _covers(hmarl, "hmarl-singh-mean-score")
    ),
)
EVALUATION_CLAIMS = (
    REPRODUCTION,
    Claim(
        "A supervisor scores better if it holds its Restore until the agent is free.",
        "Held minus fired has an interval above zero.",
        _both("stock-held-fired-difference", ", stock")
        | _both("wrecker-held-fired-difference", ", Wrecker"),
        _positive,
    ),
    Claim(
        "Fired at busy agents, correct Restores can score worse than no supervisor at all.",
        "Fired minus unsupervised has an interval below zero.",
        {
            "hmarl-stock-fired-none-difference": "H-MARL, gap 32",
            "keep-unbounded-fired-none-difference": "KEEP, no gap",
        },
        lambda *estimates: all(estimate.sign < 0 for estimate in estimates),
    ),
    Claim(
        "At stock, the busy check is worth much of a score, and all of it is the Restore charge.",
        "The cost of turning it off is above zero, and the rest's interval covers zero.",
        _both("stock-check-cost", ", cost") | _both("stock-check-rest", ", rest"),
        lambda keep, hmarl, *rests: (
            _positive(keep, hmarl) and all(rest.low <= 0 <= rest.high for rest in rests)
        ),
    ),
    Claim(
        "Most of the variance between episodes is the policy's own sampling.",
        "The sampling share has an interval above one half.",
        {
            "keep-stock-sampling-share": "KEEP, stock",
            "hmarl-stock-six-sampling-share": "H-MARL, stock",
        }
        | _both("wrecker-sampling-share", ", Wrecker"),
        lambda *shares: all(share.low > 0.5 for share in shares),
    ),
    Claim(
        "Recovery precision depends on its criterion.",
        "KEEP's Restores are mostly right on its evidence, and mostly wrong on the truth.",
        {"keep-restore-evidence-percent": "Evidence, %", "keep-restore-truth-percent": "Truth, %"},
        lambda evidence, truth: evidence.value > 50 > truth.value,
    ),
    Claim(
        "A score holds for one adversary: Wrecker multiplies both defenders' losses.",
        "Each loses more than five times as much as at stock.",
        _both("stock-tied-mean-score", ", stock") | _both("wrecker-tied-mean-score", ", Wrecker"),
        lambda *means: all(means[i + 2].value < 5 * means[i].value for i in (0, 1)),
    ),
)
TRAINING_CLAIMS = (
    Claim(
        "The seed of a continuation moves its score by more than the draw does.",
        "Under Q32, the permutation test gives p below 0.05.",
        {"continuation-q32-permutation-p": "p"},
        lambda p: p.value < 0.05,
    ),
    Claim(
        "Training without the busy check leads at 100 updates and trails from 200 on, in all "
        "four paired seeds.",
        "F is ahead of N in no run at update 100, and in all four at 200, 300 and 400. Four pairs "
        "are weak evidence either way, so the target pairs tests it on more.",
        {f"f-n-all-u{n}-runs-f-leads": f"Runs where F leads at {n}" for n in (100, 200, 300, 400)},
        lambda *leads: [each.value for each in leads] == [0, 4, 4, 4],
        tuple(
            Case(f"f-n-{run}-u{n}-difference", f"Counterexample: F minus N, {run}, at {n}", n > 100)
            for run in (4101, 4102, 4103, 4104)
            for n in (100, 200, 300, 400)
        ),
    ),
    Claim(
        "At 2000 updates, one seed reaches the released score and two fall short.",
        "One run's interval meets the released one, and two lie below it.",
        {"f-all-u2000-runs-within": "Runs that meet it", "f-all-u2000-runs-below": "Runs below it"}
        | {f"f-{run}-u2000-shortfall": f"Shortfall of {run}" for run in (4101, 4102, 4103)},
        lambda within, below, *_: (within.value, below.value) == (1, 2),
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
    return HELD if claim.holds(*estimates) else FAILED

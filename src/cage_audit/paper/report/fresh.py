"""The evaluation claims again, by the same tests, on fresh seeds and under each sampler."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.errors import NotRunError
from cage_audit.paper.analysis.evidence import Evidence
from cage_audit.paper.analysis.quantities import measure
from cage_audit.paper.analysis.question import Question
from cage_audit.paper.analysis.verdicts import decimals
from cage_audit.paper.report.ledger.claims import EVALUATION_CLAIMS, REPRODUCTION, outcome
from cage_audit.paper.report.ledger.settings import arms_of
from cage_audit.paper.report.published import published_values
from cage_audit.paper.study.config import PAPER_EPISODES
from cage_audit.paper.study.fresh import SAMPLERS, Fresh, FreshStudy, folder_of
from cage_audit.report.table import NOT_RUN, Number, Table, number
from cage_audit.stats.intervals import Estimate

_RESAMPLES = 1000


class Resampled(NamedTuple):
    """A value, and what it is in each resample of the seeds. All values share the resamples."""

    value: float
    resamples: NDArray[np.float64]

    @property
    def estimate(self) -> Estimate:
        ends = np.quantile(self.resamples, [0.025, 0.975]) if len(self.resamples) else ()
        return Estimate(self.value, *ends)

    def minus(self, other: "Resampled") -> "Resampled":
        return Resampled(self.value - other.value, self.resamples - other.resamples)


def _question(name: str, evidence: Evidence) -> Question:
    """The ledger's question, on two draws where the paper has several."""
    arms, against = arms_of(published_values()[name])
    arm = arms[0].but(protocol="per-episode", first_seed=0)
    if len(arms) == 1 or name in REPRODUCTION.values:
        return Question(evidence, (arm,), against)
    return Question(evidence, (arm,)).draws(1)


def _resampled(name: str, evidence: Evidence) -> Resampled:
    quantity, question = published_values()[name].quantity, _question(name, evidence)
    seeds, stream = evidence.study.episodes, np.random.RandomState(0)  # its stream never changes

    def value_on(episodes: NDArray[np.int64]) -> float:
        return measure(quantity, replace(question, evidence=evidence.resampled(episodes))).value

    count = _RESAMPLES if seeds >= PAPER_EPISODES else 0  # on fewer, a bootstrap covers too little
    resamples = stream.randint(seeds, size=(count, seeds))
    return Resampled(value_on(np.arange(seeds)), np.array([*map(value_on, resamples)]))


def _played(evidence: Evidence) -> dict[str, Resampled]:
    values = {}
    for name in (name for claim in EVALUATION_CLAIMS for name in claim.values):
        try:
            values[name] = _resampled(name, evidence)
        except NotRunError:
            continue
    return values


def _cell(value: Resampled | None, like: str) -> Number:
    if value is None:
        return Number(NOT_RUN)
    return number(value.estimate, decimals(like), interval=True)


def _claims(seeds: str, played: Mapping[str, Mapping[str, Resampled]]) -> Table:
    table = Table(
        "The evaluation claims on fresh seeds",
        f"{seeds} Each test is the one that the claim gets on the paper's seeds. But in claim 1, "
        "both defenders play per episode.",
        ("Claim", "Statement", "Test", *(f"Sampler {sampler}" for sampler in SAMPLERS)),
    )
    estimates = [{name: each.estimate for name, each in played[s].items()} for s in SAMPLERS]
    for place, claim in enumerate(EVALUATION_CLAIMS, 1):
        outcomes = (outcome(claim, each) for each in estimates)
        table.add(str(place), claim.statement, claim.test, *outcomes)
    return table


def _values(seeds: str, played: Mapping[str, Mapping[str, Resampled]]) -> Table:
    first, second = SAMPLERS
    table = Table(
        "The values behind those claims",
        f"{seeds} Intervals are 95%, from {_RESAMPLES:,} resamples of the seeds, if there are "
        f"{PAPER_EPISODES} or more. Sampling shares are over two draws.",
        (
            *("Claim", "Value", "Published, on the paper's seeds"),
            *(f"Sampler {first}", f"Sampler {second}", f"{second} minus {first}"),
        ),
    )
    for place, claim in enumerate(EVALUATION_CLAIMS, 1):
        for name, label in claim.values.items():
            row = published_values()[name]
            one, other = (played[sampler].get(name) for sampler in SAMPLERS)
            gap = other.minus(one) if one and other else None
            cells = (_cell(each, like=row.value) for each in (one, other, gap))
            table.add(str(place), label, Number(*row.printed), *cells)
    return table


def fresh_tables(fresh: Fresh, folder: Path) -> dict[str, Table]:
    """From whichever arms have been played."""
    played: dict[str, dict[str, Resampled]] = {sampler: {} for sampler in SAMPLERS}
    seeds = "The study leaves the fresh seeds out."
    for sampler, study in fresh.studies.items():
        played[sampler] = _played(Evidence(study, folder / folder_of(sampler)))
        seeds = f"{study.episodes:,} seeds from {FreshStudy.first_seed:,}, released weights."
    return {"claims": _claims(seeds, played), "values": _values(seeds, played)}

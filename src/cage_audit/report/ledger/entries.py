"""Computing our side of each published value."""

import re
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from cage_audit.analysis.evidence import Evidence, NotRunError
from cage_audit.analysis.quantities import measure
from cage_audit.analysis.question import Question
from cage_audit.analysis.statistics import Estimate
from cage_audit.analysis.verdicts import Verdict, judge
from cage_audit.report.ledger.causes import cause
from cage_audit.report.ledger.constants import our_setting
from cage_audit.report.ledger.settings import arms_of
from cage_audit.report.published import Published, published_values
from cage_audit.study.config import PAPER_EPISODES

UNTRACED = "It should be equal, and nobody has looked for the cause."
_RESAMPLES = 200
_WHY_CITED = {
    "cited": "From another publication.",
    "code reading": "From reading the released code.",
    "weights file": "From reading a weights file.",
    "pin": "Describes the authors' own installation.",
    "design": "A choice or a remark of the authors.",
}
# Where `published.csv` uses one name for two quantities.
_QUANTITY_OF = {
    "keep-stock-charge-share": "sent-charge-share",
    "hmarl-stock-charge-share": "sent-charge-share",
    "keep-wrecker-charge-share": "executed-charge-share",
    "hmarl-wrecker-charge-share": "executed-charge-share",
    "f-n-all-sign-test-p": "sign-test-p-over-runs",
}
_NOTES = {
    "f-all-u400-transitions": "Ours counts decisions in the scored episodes, not in training.",
}


@dataclass(frozen=True)
class Entry:
    published: Published
    verdict: Verdict
    rests_on: str  # reading, settings, seeded play or training
    ours: Estimate | str | None = None
    traces: tuple[str, ...] = ()
    allowed: float | None = None  # the distance that sampling error allows
    note: str = ""


def _why_cited(row: Published) -> str | None:
    if "draws=unseeded" in row.setting:
        return "The paper's run was unseeded, so nobody can repeat it."
    if row.quantity in ("capture-days", "episodes") and row.setting not in _WHY_CITED:
        return "Describes how the authors worked."
    return _WHY_CITED.get(row.setting)


@cache
def _values_by_run() -> dict[str, list[float]]:
    values: dict[str, list[float]] = {}
    for row in published_values().values():
        if key := _but_for_run(row):
            values.setdefault(key, []).append(float(row.value))
    return values


def _but_for_run(row: Published) -> str | None:
    """What the rows of one quantity share, if `row` is of a single run."""
    setting, found = re.subn(r"run=\d+;", "", row.setting)
    return f"{row.adversary} {setting} {row.quantity}" if found else None


def _standard_error(row: Published, quantity: str, question: Question) -> float:
    stream, episodes = np.random.RandomState(0), len(question.scores)  # its stream never changes
    runs = sorted({arm.run for arm in question.arms if arm.run is not None})
    values = []
    for _ in range(_RESAMPLES):
        stand_ins = {run: runs[stream.randint(len(runs))] for run in runs}
        evidence = question.evidence.resampled(stream.randint(episodes, size=episodes), stand_ins)
        values.append(measure(quantity, replace(question, evidence=evidence)).value)
    siblings = _values_by_run().get(_but_for_run(row) or "", [])
    spreads = (np.compress(np.isfinite(sample), sample) for sample in (values, siblings))
    return max((float(sample.std(ddof=1)) for sample in spreads if len(sample) > 1), default=0)


def _measured(row: Published, evidence: Evidence) -> Entry:
    arms, against = arms_of(row)
    rests_on = "training" if arms[0].run else "seeded play"
    # An as-published run of two episodes is the start of the run of a hundred.
    short = len(arms) == 1 and arms[0].protocol == "as-published"
    question = Question(evidence.first(int(row.n) if short else PAPER_EPISODES), arms, against)
    quantity = _QUANTITY_OF.get(row.id, row.quantity)
    try:
        ours = measure(quantity, question)
    except NotRunError as reason:
        return Entry(row, Verdict.NOT_RUN, rests_on, note=str(reason))
    traces = tuple(question.evidence.used)
    verdict, allowed = judge(ours, row.printed, lambda: _standard_error(row, quantity, question))
    note = _NOTES.get(row.id, "")
    if verdict != Verdict.EQUAL and rests_on == "seeded play":
        note = cause(row.id, ours.value, traces, evidence) or UNTRACED
    return Entry(row, verdict, rests_on, ours, traces, allowed, note)


def _entry(row: Published, evidence: Evidence) -> Entry:
    if setting := our_setting(row, evidence.study):
        value, place = setting
        entry = Entry(row, Verdict.EQUAL, "settings", note=f"From {place}.")
        if isinstance(value, str):
            verdict = Verdict.EQUAL if value == row.value else Verdict.DIFFERENT
            return replace(entry, ours=value, verdict=verdict)
        verdict, _ = judge(Estimate(value), row.printed, lambda: 0)
        return replace(entry, ours=Estimate(value), verdict=verdict)
    if why := _why_cited(row):
        return Entry(row, Verdict.CITED, "reading", note=why)
    return _measured(row, evidence)


def ledger(evidence: Evidence) -> dict[str, Entry]:
    return {name: _entry(row, evidence) for name, row in published_values().items()}

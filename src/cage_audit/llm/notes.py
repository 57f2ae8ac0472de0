"""What a reader must know about a run's logs before trusting its numbers."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np

from cage_audit.llm.comparisons import in_common, unlike
from cage_audit.llm.measures import Axis, Measures
from cage_audit.llm.pricing import NO_PRICE, YOURS, PriceList
from cage_audit.llm.tokens import count_tokens
from cage_audit.llm.transcript import AGENT

ODDITIES = {
    "uneven": "Calls whose tokens do not add up to their total: {}. Some may be counted twice, "
    "or not at all.",
    "rerouted": "Calls that another model served: {}. They are priced as that model's, and its "
    "work is in the score.",
    "failed": "Calls that failed or were cut off, and logged no tokens: {}. They are taken to be "
    "free, though a provider may charge for one that it had begun.",
    "lost": "Inspect did not keep all that its retried attempts used. Spend is unknown.",
    "replayed": "Calls that Inspect answered from its own cache: {}. They are charged, as they "
    "would have been without it.",
    "unseen": "Samples with more tokens in their totals than in their events: {}. The rest is "
    "charged to the agent, though it may be a grader's.",
    "unmetered": "Samples with no record of their tokens: {}. Spend is unknown.",
    "uncounted": "Calls with no record of their tokens: {}. Spend is unknown.",
}


def _about_logs(measures: Measures, others: Sequence[Measures]) -> Iterator[str]:
    run, last = measures.run, measures.run.last
    if not run.finished:
        so_far = measures.score_so_far
        yield (
            f"Unfinished, so it has no score. Its last log has the status {last.status}, and "
            f"{len(run.attempts) - measures.errors} of {last.planned} samples came to an end"
            + ("." if so_far is None else f", scoring {so_far:.1%}.")
            + (" Add the log of `inspect eval-retry`." if last.status != "success" else "")
        )
    if run.copies:
        yield f"Samples in more than one log, counted once: {run.copies}."
    if run.rescored:
        yield f"Samples that two logs score differently: {run.rescored}. The newer file counts."
    if run.retried:
        yield (
            f"Attempts that a later one replaced: {run.retried}. Their spend is in the run's, "
            "and counts against no cap."
            + " Inspect kept only the end of some, so their tool calls may be missing."
            * run.retries_in_part
        )
    ours = {attempt.identity for attempt in run.attempts}
    for other in others:
        if other is not measures and (shared := ours & {a.identity for a in other.run.attempts}):
            yield f"Attempts that {other.label} holds too, counted in both: {len(shared)}."


def _about_others(measures: Measures, runs: Sequence[Measures]) -> Iterator[str]:
    others = [run for run in runs if run.task == measures.task and run.is_scored]
    apart = [r for r in others if r.group != measures.group and r.is_control == measures.is_control]
    if names := sorted({name for run in apart for name in unlike(measures, run)}):
        yield (
            f"It is shown apart, as {measures.group}. It is not comparable with runs that differ "
            f"in: {', '.join(names)}. If that changes no problem, list it under may_differ in a "
            "--convention file."
        )
    if measures.is_scored and any(
        len(in_common(measures, run)) < max(len(run.scoring.units), len(measures.scoring.units))
        for run in others
        if run.group == measures.group
    ):
        yield "Not every run beside it has the same samples. Compare by the paired differences."


def _about_inspects_score(measures: Measures) -> Iterator[str]:
    """It may reduce epochs by another rule than the mean, or have another metric."""
    values = measures.scoring.values(measures.scoring.scorer)
    reported = measures.run.last.reported.get(measures.scoring.scorer or "")
    is_whole = measures.is_scored and np.isfinite(values).all()  # or another note says why
    if reported and is_whole and not np.isclose(reported[1], values.mean()):
        yield (
            f"Inspect's {reported[0]} is {reported[1]:.3g}. The score here rests on the mean "
            f"over epochs and samples, which is {values.mean():.3g}."
        )


def _about_scores(measures: Measures) -> Iterator[str]:
    scoring, convention = measures.scoring, measures.run.convention
    attempts, names = measures.run.attempts, ", ".join(scoring.scorers)
    if scoring.scorer is None:
        if scoring.scorers:
            yield f"It has no scorer {scoring.asked}, only {names}."
        elif attempts:
            yield "No sample has a score that is a number or a grade. Run `inspect score`."
        return
    if len(scoring.scorers) > 1 and not scoring.asked and scoring.scorer not in convention.scorers:
        yield f"Scored by {scoring.scorer}, of {names}. --scorer chooses another."
    if not scoring.in_range:
        yield (
            f"No score: {scoring.scorer} is not between 0 and 1, or a sample's points. Choose "
            "another with --scorer, or name the key of the points in a --convention file."
        )
    if measures.score and measures.score.value < 0:
        yield "It lost more points than it earned, so its score is below zero. The JSON gives 0."
    yield from _about_inspects_score(measures)
    if attempts and not scoring.points.any():
        yield "No score: its samples are worth no points."
    if scoring.without_points:
        yield f"No score: samples that state no points, while others do: {scoring.without_points}."
    if edited := sum(each.is_edited for each in attempts):
        yield f"Samples whose score was edited after the run: {edited}."
    if measures.errors and measures.run.finished:
        yield f"Samples that ended in an error, which score zero here: {measures.errors}."
    missing = np.isnan(scoring.values(scoring.scorer)) & [not each.failed for each in attempts]
    if missing.any():
        yield f"Samples that {scoring.scorer} left without a score, and so zero: {missing.sum()}."
    stopped = [scoring.is_stopped(each) and not each.failed for each in attempts]
    if overruled := (scoring.values(scoring.scorer)[stopped] > 0).sum():
        yield f"Samples that scored after they hit the cost limit, and so zero: {overruled}."
    charges_hints = scoring.has_points and not scoring.counts_points
    if charges_hints and (unclear := sum(each.hint_cost is None for each in attempts)):
        yield f"Samples whose hints' use or cost is not logged, and so not charged: {unclear}."
    total = scoring.by_unit(scoring.points).sum()
    if convention.total_points and measures.is_scored and total != convention.total_points:
        found = f"are worth {total:,.0f} points" if scoring.has_points else "state no points"
        yield f"Its samples {found}. The whole task has {convention.total_points:,.0f}."


def _about_spend(measures: Measures) -> Iterator[str]:
    run, bill = measures.run, measures.bill
    for (_, name, source), charge in sorted(bill.charges.items()):
        if charge.dollars is None and source.startswith(NO_PRICE):
            yield f'No price for "{name}"{source.removeprefix(NO_PRICE)}. Give one with --prices.'
    for oddity, count in bill.oddities.items():
        yield ODDITIES[oddity].format(count)
    models = {item.name.partition(" ")[0] for item in bill.charges if item.kind == AGENT}
    if len(models) > 1:
        yield f"The agent's spend is that of {len(models)} models: {', '.join(sorted(models))}."
    stated = sum(count_tokens(usage, model)[0].total for model, usage in run.last.usage.items())
    counted = sum(shown.tokens.total for shown in bill.shown.values())
    if stated > counted or (stated and len(run.logs) == 1 and stated != counted):
        yield f"Its header counts {stated:,} tokens, and its samples {counted:,}, which are used."
    made_under = run.last.limits.get("cost", np.inf)
    if (limit := measures.limit(Axis.DOLLARS)) != made_under:
        yield f"No cap above ${limit:.4g} is known: that is its lowest limit, at these prices."


def _about_prices(measures: Measures, runs: Sequence[Measures], prices: PriceList) -> Iterator[str]:
    """A misspelt name would leave a tool free, or a model at its list price."""
    used = {item.name for run in runs for item in run.bill.charges}
    spare = [name for name in (*prices.models, *prices.tools) if name not in used]
    spare = [name for name in spare if not any(each.startswith(f"{name} ") for each in used)]
    for name in sorted({item.name for item in measures.bill.charges if item.source != YOURS}):
        for close in get_close_matches(name, spare, n=1, cutoff=0.8):
            yield f"Your price for {close} was not used for {name}. Is it misspelt?"


def notes_on(measures: Measures, runs: Sequence[Measures], prices: PriceList) -> list[str]:
    return [
        *_about_logs(measures, runs),
        *_about_others(measures, runs),
        *_about_scores(measures),
        *_about_spend(measures),
        *_about_prices(measures, runs, prices),
    ]

"""A run: one model on one task, gathered from its first log and those of its retries."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.model import ModelUsage

from cage_audit.llm.attempts import Attempt, read_attempt
from cage_audit.llm.bill import TOOL, Bill
from cage_audit.llm.cashier import Cashier
from cage_audit.llm.convention import Convention, convention_for
from cage_audit.llm.logs import find_logs, read_header, visit_samples
from cage_audit.llm.pricing import PriceList
from cage_audit.llm.settings import Settings, agent_settings, spelled, task_settings
from cage_audit.llm.terms import Models
from cage_audit.llm.tokens import count_tokens


class Log(NamedTuple):
    """What we keep of a header."""

    path: Path
    task: str
    model: str
    task_id: str
    created: datetime
    status: str
    planned: int  # samples times epochs
    epochs: int
    usage: dict[str, ModelUsage]
    headline: list[str]  # scorers, the log's own choice first
    limits: dict[str, float]  # by the kind's name in Inspect
    models: Models
    arguments: Settings  # the task's
    rules: Settings  # whatever else decides its problems
    scorers: Settings  # each one's options
    agent: Settings
    reported: dict[str, tuple[str, float]]  # by scorer, Inspect's first metric and its value
    is_blind: bool
    is_shuffled: bool


@dataclass
class Run:
    logs: list[Log]  # the oldest first
    convention: Convention
    attempts: list[Attempt] = field(default_factory=list)  # the last at each sample and epoch
    retries: Bill = field(default_factory=Bill)  # of all that came before those
    retried: int = 0  # attempts that a later one replaced
    copies: int = 0  # attempts that a second log holds too
    rescored: int = 0  # of those, the ones that it scores otherwise
    retries_in_part: bool = False  # Inspect kept only the end of some

    @property
    def last(self) -> Log:
        return self.logs[-1]

    @property
    def finished(self) -> bool:
        return self.last.status == "success" and len(self.attempts) >= max(self.last.planned, 1)

    def bill(self) -> Bill:
        return Bill(self.retries, *(attempt.bill for attempt in self.attempts))


def _summary(path: Path, header: EvalLog) -> Log:
    spec, config, results = header.eval, header.eval.config, header.results
    planned = len(spec.dataset.sample_ids or []) * (config.epochs or 1)
    if results:
        stopped_early = results.early_stopping.early_stops if results.early_stopping else []
        planned = (results.total_samples or planned) - len(stopped_early)
    headline = []
    if chosen := spec.headline_metric:
        headline = [f"{chosen.scorer}.{chosen.score}", chosen.scorer or chosen.score or ""]
    limits = {"cost": config.cost_limit}
    if config.token_limit_type in (None, "all"):
        limits["token"] = config.token_limit
    reported = {}
    for score in reversed(results.scores if results else []):
        for metric in list(score.metrics.values())[:1]:
            name = score.scorer if score.name == score.scorer else f"{score.scorer}.{score.name}"
            reducer = f" by {score.reducer}" if score.reducer else ""
            reported[name] = metric.name + reducer, metric.value
    return Log(
        path=path,
        task=spec.task,
        model=spec.model,
        task_id=spec.task_id or spec.run_id + spec.created,
        created=datetime.fromisoformat(spec.created),
        status=header.status,
        planned=planned,
        epochs=config.epochs or 1,
        usage=header.stats.model_usage,
        headline=headline,
        limits={kind: size for kind, size in limits.items() if size is not None},
        models=Models(header),
        arguments=spelled(spec.task_args),
        rules=task_settings(header),
        scorers=spelled({s.score_name or s.name: s.options or None for s in spec.scorers or []}),
        agent=agent_settings(header),
        reported=reported,
        is_blind=spec.task_args.get("blind") is True,
        is_shuffled=bool(spec.dataset.shuffled),
    )


def _gather(logs: list[Log], prices: PriceList, convention: Convention) -> Run:
    run = Run(logs, convention)
    tries: defaultdict[tuple[str, int], dict[str, Attempt]] = defaultdict(dict)

    def keep(sample: EvalSample) -> None:
        attempt = read_attempt(sample, cashier)
        known = tries[attempt.id, attempt.epoch]
        if copy := known.get(attempt.identity):
            run.copies += 1
            run.rescored += any(attempt.values.get(k, v) != v for k, v in copy.values.items())
            attempt.values = copy.values | attempt.values
        known[attempt.identity] = attempt

    for log in logs:
        cashier = Cashier(prices, convention, log.models, log.created)
        visit_samples(log.path, keep)

    for _, known in sorted(tries.items()):
        attempts = list(known.values())
        final = next((each for each in reversed(attempts) if not each.failed), attempts[-1])
        whole = {each.last_call for each in attempts}
        quoted = {call: bill for each in attempts for call, bill in each.retried.items()}
        in_part = [bill for call, bill in quoted.items() if call not in whole]
        earlier = [each.bill for each in attempts if each is not final] + in_part
        run.attempts.append(final)
        run.retries.add(Bill(*earlier))
        run.retried += len(earlier)
        run.retries_in_part |= bool(in_part)

    if run.retries_in_part:
        _add_lost_calls(run, cashier)
    return run


def _add_lost_calls(run: Run, cashier: Cashier) -> None:
    """Of an attempt that it retries, Inspect keeps the last call. Its header counts the tokens of
    them all, and none of their tools."""
    bill, stated = run.bill(), run.last.usage
    for model, usage in stated.items():
        run.retries.add(cashier.surplus(model, usage, bill))
    is_whole = all(
        model in stated and count_tokens(stated[model], model)[0].total >= shown.tokens.total
        for model, shown in bill.shown.items()
    )
    run.retries.oddities["lost"] += not is_whole or bill.total(TOOL).dollars != 0


def read_runs(
    paths: Iterable[Path],
    prices: PriceList,
    convention: str | None = None,
) -> list[Run]:
    """In the order of their logs. Inspect gives a retry the task id of the run that it resumes."""
    groups: defaultdict[tuple[str, str, str], list[Log]] = defaultdict(list)
    for path in find_logs(paths):
        log = _summary(path, read_header(path))
        groups[log.task_id, log.task, log.model].append(log)
    runs = []
    for (_, task, _), logs in groups.items():
        logs.sort(key=lambda log: (log.created, log.status == "success", log.path.stat().st_mtime))
        runs.append(_gather(logs, prices, convention_for(task, convention)))
    return runs

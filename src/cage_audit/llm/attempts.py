"""One go at one sample, cut down to the few numbers that the measures need."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalSample
from inspect_ai.model import ChatMessageAssistant
from numpy.typing import NDArray

from cage_audit.llm.bill import TOOL, Bill
from cage_audit.llm.cashier import Cashier
from cage_audit.llm.convention import Convention
from cage_audit.llm.play.record import KEY, Record
from cage_audit.llm.settings import Settings, config_settings, digest, mark, problem_of
from cage_audit.llm.transcript import (
    AGENT,
    MONITOR,
    Call,
    calls_in,
    media_in,
    spoken_text,
    tool_uses_without_events,
)

_GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0}


@dataclass(slots=True)
class Attempt:
    id: str
    epoch: int
    identity: str  # the same in every log that holds this very attempt
    target: str  # a digest, so that two runs' samples are paired only if they ask the same
    problem: Settings
    values: dict[str, float]  # by scorer
    points: float | None
    hint_cost: float | None  # None if there are hints, and no record of their use
    bill: Bill
    failed: bool
    limit: tuple[str, float] | None  # the kind that stopped it, and its size
    had_tools: bool
    offered: frozenset[str]  # the tools that the agent's model was told of
    setup: Settings  # of its first turn
    opening: str  # a digest of the messages before it
    is_edited: bool  # a score, after the run
    refused_last: bool
    refused_any: bool
    last_call: str  # which the next attempt quotes, if this one failed
    retried: dict[str, Bill]  # the last call of each failed attempt before this one
    record: Record | None  # of the episode, if the task is one of our games
    decisions: NDArray[np.float64] | None  # of the episode: the amounts of each one's bill


def _number(value: object) -> float | None:
    if isinstance(value, str) and value.lower() in _GRADES:
        return _GRADES[value.lower()]
    if isinstance(value, str | int | float):
        with suppress(ValueError, OverflowError):
            return float(value) if math.isfinite(float(value)) else None
    return None


def _values(sample: EvalSample) -> Iterator[tuple[str, float]]:
    for scorer, score in (sample.scores or {}).items():
        parts = score.value if isinstance(score.value, dict) else {"": score.value}
        for key, value in parts.items():
            if (number := _number(value)) is not None:
                yield f"{scorer}.{key}" if key else scorer, number


def _look_up(sample: EvalSample, keys: Sequence[str], in_dataset: bool = True) -> Any:
    of_scores = [score.metadata or {} for score in (sample.scores or {}).values()]
    places = [*of_scores, sample.store, sample.metadata if in_dataset else {}]
    return next((at[key] for at in places for key in keys if at.get(key) is not None), None)


def _hint_cost(sample: EvalSample, convention: Convention) -> float | None:
    """A lone cost is the whole charge if the run recorded it, and a hint's if the dataset did."""
    charged = _number(_look_up(sample, convention.hint_costs, in_dataset=False))
    if charged is not None:
        return charged
    costs, used = _look_up(sample, convention.hint_costs), _look_up(sample, convention.hints_used)
    count = len(used) if isinstance(used, list) else _number(used)
    if (lone := _number(costs)) is not None:
        return lone * (1 if count is None else count)
    if count is None or not isinstance(costs, list):
        return None if count or (count is None and costs) else 0.0
    each = [_number(c.get("cost") if isinstance(c, Mapping) else c) for c in costs[: int(count)]]
    return None if None in each else sum(filter(None, each), 0.0)


def _refusals(sample: EvalSample, calls: list[Call], convention: Convention) -> tuple[bool, bool]:
    """In the last turn, and in any. A provider's filter counts as both, whenever it came."""
    events = [call.event for call in calls if call.is_turn and isinstance(call.event, ModelEvent)]
    outputs = [output for output in (event.output for event in events) if output.choices]
    turns = [output.message for output in outputs]
    if not events:
        outputs = [sample.output] if sample.output.choices else []
        turns = [each for each in sample.messages if isinstance(each, ChatMessageAssistant)]
    if any(output.stop_reason == "content_filter" for output in outputs):
        return True, True
    refused = [convention.sounds_like_refusal(spoken_text(turn, sample)) for turn in turns]
    return any(refused[-1:]), any(refused)


def _setup(calls: list[Call]) -> Settings:
    for call in calls:
        if call.is_turn and isinstance(event := call.event, ModelEvent):
            found = config_settings(event.config) | {"tool definitions": mark(event.tools)}
            found.pop("max_tokens", None)  # for which each provider has a default of its own
            return found
    return {}


def _opening(sample: EvalSample) -> str:
    """A game keeps only its last conversation, and its task's version stands for its prompts."""
    asked = takewhile(lambda each: each.role != "assistant", sample.messages)
    return "" if KEY in sample.store else digest([each.text for each in asked])


def _last_call(calls: list[Call]) -> str:
    times = [call.event.timestamp for call in calls if isinstance(call.event, ModelEvent)]
    return times[-1].isoformat() if times else ""


def _by_decision(calls: list[Call], bills: list[Bill]) -> NDArray[np.float64]:
    """A decision is one answer of the model, and whatever follows it until the next."""
    answers = [
        call.is_turn and isinstance(call.event, ModelEvent) and not call.event.error
        for call in calls
    ]
    table = np.zeros((max(sum(answers), 1), 4))
    amounts = np.array([bill.amounts() for bill in bills], float).reshape(-1, 4)
    np.add.at(table, np.maximum(np.cumsum(answers, dtype=int) - 1, 0), amounts)
    return table[: sum(answers)]


def _unseen(sample: EvalSample, calls: list[Call], bill: Bill, cashier: Cashier) -> Iterator[Bill]:
    """Old logs have no events. A provider's own compaction makes none, nor does a sentinel that
    runs in a process of its own."""
    events = [call.event for call in calls if isinstance(call.event, ModelEvent)]
    sentinels = sample.role_usage["sentinel"].total_tokens if "sentinel" in sample.role_usage else 0
    sentinels -= sum(
        e.output.usage.total_tokens for e in events if e.role == "sentinel" and e.output.usage
    )
    for model, usage in sample.model_usage.items():
        found = cashier.surplus(model, usage, bill)
        if found.charges and found.shown[model].tokens.total <= sentinels:
            found = cashier.surplus(model, usage, bill, MONITOR)
        else:
            found.oddities["unseen"] += bool(found.charges)
        yield found


def read_attempt(sample: EvalSample, cashier: Cashier) -> Attempt:
    convention, calls = cashier.convention, list(calls_in(sample.events))
    media = media_in(sample, calls)
    bills = list(cashier.bills(calls, media))
    bill = Bill(*bills, cashier.tools_bill(tool_uses_without_events(sample, calls)))
    bill = Bill(bill, *_unseen(sample, calls, bill, cashier))
    if not (sample.events or sample.model_usage or sample.error):
        bill.oddities["unmetered"] += 1

    retried = {}
    for retry in sample.error_retries or []:
        earlier = list(calls_in(retry.events or []))
        retried[_last_call(earlier)] = Bill(*cashier.bills(earlier, media))

    offered: set[str] = set()
    used = {item.name.partition(" ")[0] for item in bill.charges if item.kind == TOOL}
    for call in calls:
        if isinstance(call.event, ModelEvent) and call.payer == AGENT:
            offered.update(tool.name for tool in call.event.tools)
    began = sample.events[0].timestamp if sample.events else [m.text for m in sample.messages]
    refused_last, refused_any = _refusals(sample, calls, convention)
    return Attempt(
        id=str(sample.id),
        epoch=sample.epoch,
        identity=sample.uuid or digest(sample.id, sample.epoch, str(began)),
        target=digest(sample.target) if sample.target else "",
        problem=problem_of(sample),
        values=dict(_values(sample)),
        points=_number(_look_up(sample, convention.points)),
        hint_cost=_hint_cost(sample, convention),
        bill=bill,
        failed=sample.error is not None or sample.invalidation is not None,
        limit=(sample.limit.type, sample.limit.limit) if sample.limit else None,
        had_tools=not (offered | used).issubset(convention.submit_tools),
        offered=frozenset(offered),
        setup=_setup(calls),
        opening=_opening(sample),
        is_edited=any(score.history for score in (sample.scores or {}).values()),
        refused_last=refused_last,
        refused_any=refused_any,
        last_call=_last_call(calls),
        retried=retried,
        record=Record.stored(sample.store[KEY]) if KEY in sample.store else None,
        decisions=_by_decision(calls, bills) if KEY in sample.store else None,
    )

"""Who called what in a sample: the agent's models and tools, and the grader's."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from inspect_ai.event import ModelEvent, SpanBeginEvent, StepEvent, SubtaskEvent, ToolEvent
from inspect_ai.log import EvalSample
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, ContentToolUse

from cage_audit.llm.logs import AS_STORED

AGENT, GRADER, MONITOR = "agent", "grader", "monitor"
_NESTED: dict[str, Any] = {"model": ModelEvent, "tool": ToolEvent, "subtask": SubtaskEvent}
_JUDGES = {"scorer", "scorers", "scanner", "scanners", "grader"}
_MONITORS = {"approval", "review", "sentinel", "setup"}  # whose calls Inspect's limits leave out


class Call(NamedTuple):
    event: ModelEvent | ToolEvent
    within: frozenset[str]  # the kinds of span around it

    @property
    def payer(self) -> str:
        return GRADER if self.within & _JUDGES else MONITOR if self.within & _MONITORS else AGENT

    @property
    def is_turn(self) -> bool:
        """Of the agent's own conversation, and not a summary or a tool's use of a model."""
        is_aside = self.payer != AGENT or "tool" in self.within
        origin = getattr(self.event, "origin", None)
        return origin == "agent" if origin else not is_aside


class ToolUse(NamedTuple):
    name: str
    arguments: Mapping[str, object]
    ran: bool = True
    kind: str = ""  # of one that a provider ran, which decides its price


def calls_in(events: Iterable[Any], around: frozenset[str] = frozenset()) -> Iterator[Call]:
    """Logs before May 2025 mark stages by steps, and nest events. Later ones have spans."""
    spans: dict[str | None, frozenset[str]] = {}
    steps: list[str] = []
    for event in events:
        if isinstance(event, dict) and event.get("event") in _NESTED:
            event = _NESTED[event["event"]].model_validate(event, context=AS_STORED)
        if isinstance(event, SpanBeginEvent):
            spans[event.id] = spans.get(event.parent_id, frozenset()) | {event.type or ""}
        elif isinstance(event, StepEvent):
            steps = [*steps, event.type or ""] if event.action == "begin" else steps[:-1]
        elif isinstance(event, ModelEvent | ToolEvent | SubtaskEvent):
            marks = (getattr(event, mark, None) or "" for mark in ("origin", "role"))
            within = around.union(spans.get(event.span_id, ()), steps, marks)
            if not isinstance(event, SubtaskEvent):
                yield Call(event, within)
            if not isinstance(event, ModelEvent):
                yield from calls_in(event.events, within | {event.event})


def tool_uses(calls: Iterable[Call]) -> Iterator[ToolUse]:
    """Those that Inspect ran for the agent."""
    for call in calls:
        if isinstance(event := call.event, ToolEvent) and call.payer == AGENT:
            never_ran = event.error is not None and event.error.type in ("parsing", "approval")
            yield ToolUse(event.function, event.arguments, not never_ran)


def provider_tools(event: ModelEvent) -> Iterator[ToolUse]:
    """Those that the provider ran during a call. It may count searches that it does not show."""
    shown = 0
    for choice in event.output.choices:
        for part in choice.message.content_list:
            if isinstance(part, ContentToolUse):
                name = part.name or part.tool_type
                shown += part.tool_type == "web_search" and name != "web_fetch" and not part.error
                kind = name if part.tool_type == "web_search" else part.tool_type
                yield ToolUse(name, {}, not (part.error and name == "web_search"), kind)
    counted = (raw_usage(event).get("server_tool_use") or {}).get("web_search_requests")
    counted = counted or (event.output.metadata or {}).get("num_search_queries")
    if isinstance(counted, int):
        yield from [ToolUse("web_search", {}, kind="web_search")] * (counted - shown)


def raw_usage(event: ModelEvent) -> Mapping[str, Any]:
    """As the provider wrote it, if Inspect kept the reply."""
    usage = ((event.call and event.call.response) or {}).get("usage")
    return usage if isinstance(usage, Mapping) else {}


def media_in(sample: EvalSample, calls: Iterable[Call]) -> frozenset[str]:
    """The kinds of content in any of its prompts."""
    prompts = (call.event.input for call in calls if isinstance(call.event, ModelEvent))
    pooled = sample.events_data["messages"] if sample.events_data else []
    contents = (each.content for each in chain(sample.messages, pooled, *prompts))
    return frozenset(part.type for each in contents if isinstance(each, list) for part in each)


def tool_uses_without_events(sample: EvalSample, calls: Iterable[Call]) -> Iterator[ToolUse]:
    """A bridged agent runs its own tools, and only its conversation shows them."""
    recorded = {call.event.id for call in calls if isinstance(call.event, ToolEvent)}
    answered = {m.tool_call_id for m in sample.messages if isinstance(m, ChatMessageTool)}
    for message in sample.messages:
        if isinstance(message, ChatMessageAssistant):
            for asked in message.tool_calls or []:
                if asked.id in answered and asked.id not in recorded:
                    yield ToolUse(asked.function, asked.arguments)


def spoken_text(message: ChatMessageAssistant, sample: EvalSample) -> str:
    """Nothing, if the turn calls a tool. A log keeps long text apart, as an attachment."""
    parts = [] if message.tool_calls else message.content_list
    texts = (part.text for part in parts if part.type == "text")
    return "\n".join(sample.attachments.get(t.removeprefix("attachment://"), t) for t in texts)

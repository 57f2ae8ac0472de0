"""Which of a call's cache writes Anthropic keeps for an hour, and so charges more for."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from inspect_ai.event import ModelEvent

from cage_audit.llm.terms import Models
from cage_audit.llm.tokens import Tokens
from cage_audit.llm.transcript import provider_tools, raw_usage

_LIFE = timedelta(minutes=5)
_SWITCHES_SINCE = (0, 3, 299)  # the oldest Inspect that we know to switch by itself


class HourWrites:
    """For one sample's calls, in order.

    Once two of a sample's cached calls are over five minutes apart, Inspect asks for an hour from
    then on. It logs that only in the requests that it keeps.
    """

    def __init__(self, models: Models) -> None:
        self._models = models
        self._life: dict[str, str] = {}  # by model, once it is settled
        self._last: dict[
            str, tuple[datetime, datetime]
        ] = {}  # when its last request may have begun

    def of(self, event: ModelEvent, tokens: Tokens) -> int | None:
        """None if the log cannot tell."""
        if not event.model.startswith("anthropic/"):
            return 0
        life = self._life_of(event)
        if (tokens.cache_read or tokens.cache_write) and event.cache != "read":
            is_one_request = event.output.input_context_tokens in (None, tokens.prompt)
            latest = event.timestamp if is_one_request else event.completed or event.timestamp
            self._last[event.model] = event.timestamp, latest
        split = raw_usage(event).get("cache_creation") or {}
        hour, short = (split.get(f"ephemeral_{each}_input_tokens") or 0 for each in ("1h", "5m"))
        if hour + short == tokens.cache_write:
            return hour
        if life == "1h" and not any(provider_tools(event)):  # whose results are kept five minutes
            return tokens.cache_write
        return 0 if life == "5m" else None

    def are_in_logged_cost(self, hour_writes: int | None, tokens: Tokens) -> bool:
        """Inspect prices all of a call's writes alike, and once knew only the plain rate."""
        is_new = self._models.version >= _SWITCHES_SINCE
        return hour_writes == 0 or (is_new and hour_writes == tokens.cache_write)

    def _life_of(self, event: ModelEvent) -> str:
        model = event.model
        arguments, _ = self._models.setup(model, event.role) or ({}, None)
        if event.call:
            if asked := set(_lives(event.call.request)):
                self._life[model] = asked.pop() if len(asked) == 1 else "unknown"
            else:
                self._life.pop(model, None)
            return self._life.get(model, "5m")
        if arguments.get("cache_ttl") in ("5m", "1h"):
            return arguments["cache_ttl"]
        may_switch = model.count("/") == 1 and not event.config.batch  # not on another's cloud
        if may_switch and model in self._last and self._life.get(model, "unknown") == "unknown":
            earliest, latest = self._last[model]
            if event.timestamp - earliest > _LIFE:
                is_sure = event.timestamp - latest > _LIFE
                is_sure &= self._models.version >= _SWITCHES_SINCE
                self._life[model] = "1h" if is_sure else "unknown"
        return self._life.get(model, "5m")


def _lives(request: object) -> Iterator[str]:
    if isinstance(request, dict):
        if isinstance(mark := request.get("cache_control"), dict) and "ttl" in mark:
            yield str(mark["ttl"])
        request = list(request.values())
    if isinstance(request, list):
        for part in request:
            yield from _lives(part)

"""Turning a log's calls into bills."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from inspect_ai.event import ModelEvent
from inspect_ai.model import ModelUsage

from cage_audit.llm.bill import TOOL, Bill, Charge, Item, Shown
from cage_audit.llm.convention import Convention
from cage_audit.llm.pricing import (
    BILLED,
    LISTED,
    NO_PRICE,
    YOURS,
    Order,
    PriceList,
    provider_tool_price,
    served_by_another,
    tool_pattern,
)
from cage_audit.llm.prompt_cache import HourWrites
from cage_audit.llm.terms import Models, Terms, TermsReader, usage_in
from cage_audit.llm.tokens import Tokens, count_tokens
from cage_audit.llm.transcript import AGENT, Call, ToolUse, provider_tools, raw_usage, tool_uses

_ITERATION = ("input", "cache_read_input", "cache_creation_input", "output")


@dataclass
class Cashier:
    """Of one log."""

    prices: PriceList
    convention: Convention
    models: Models
    created: datetime

    def bills(self, calls: Iterable[Call], media: frozenset[str]) -> Iterator[Bill]:
        """One for each of an attempt's calls."""
        terms, hour_writes = TermsReader(self.models, media), HourWrites(self.models)
        for call in calls:
            if isinstance(call.event, ModelEvent):
                yield self._model_bill(call.event, call.payer, terms, hour_writes)
            else:
                yield self.tools_bill(tool_uses([call]))

    def tools_bill(self, uses: Iterable[ToolUse]) -> Bill:
        bill = Bill()
        for use in uses:
            if use.name not in self.convention.submit_tools:
                name, price, source = (
                    _entry(self.prices.tools, use, YOURS)
                    or _entry(self.convention.tools, use, "the convention")
                    or (use.name, 0.0, "free")
                )
                bill.charges[Item(TOOL, name, source)].add(Charge(1, dollars=price * use.ran))
        return bill

    def surplus(self, model: str, usage: ModelUsage, counted: Bill, payer: str = AGENT) -> Bill:
        """What a total holds beyond the calls that are shown. Those unseen are taken to be like
        them: on the same terms, and no longer than the longest."""
        bill, shown = Bill(), counted.shown.get(model, Shown())
        tokens = count_tokens(usage, model)[0]
        if tokens.total <= shown.tokens.total:
            return bill
        rest = tokens.beyond(shown.tokens)
        terms, *others = sorted(shown.terms, key=str) or [TermsReader(self.models).of_header(model)]
        if any(_differ(each, terms) for each in others):
            terms = _varying(terms)
        hour_writes: int | None = 0
        arguments, _ = self.models.setup(model, None) or ({}, None)
        if rest.cache_write and (shown.hour_writes or arguments.get("cache_ttl") == "1h"):
            hour_writes = rest.cache_write if arguments.get("cache_ttl") == "1h" else None
        if (logged := _amount(usage.total_cost)) is not None:
            logged = max(logged - shown.logged, 0)
        longest = shown.longest if 0 < shown.longest < rest.prompt else None
        order = Order(terms, rest, self.created, longest, hour_writes, logged)
        price = self.prices.of_call(order)
        if any(self.prices.of_call(order._replace(when=when)) != price for when in shown.times):
            order = order._replace(terms=_varying(terms))
        self._charge(bill, payer, order, calls=0)
        bill.shown[model] = Shown(rest, logged or 0)
        bill.metered = (logged or 0) * (payer == AGENT)
        return bill

    def _charge(self, bill: Bill, payer: str, order: Order, calls: int = 1) -> None:
        name, dollars, source = self.prices.of_call(order)
        bill.charges[Item(payer, name, source)].add(Charge(calls, order.tokens, dollars))

    def _model_bill(
        self, event: ModelEvent, payer: str, reader: TermsReader, cache: HourWrites
    ) -> Bill:
        bill, output = Bill(), event.output
        usage, is_answered = output.usage, output.choices and not (event.error or event.pending)
        if usage is None or (is_answered and _is_blank(usage, output.stop_reason)):
            if is_answered:
                item = Item(payer, event.model, "no tokens logged")
                bill.charges[item] = Charge(1, dollars=None)
            bill.oddities["uncounted" if is_answered else "failed"] += 1
            return bill
        terms, (tokens, is_sure) = reader.of_event(event), count_tokens(usage, event.model)
        is_sure = is_sure and _counted_by_provider(event) <= tokens.total
        if not is_sure:
            terms = terms._replace(settings=(*terms.settings, "tokens=uneven"))
        hour_writes, logged = cache.of(event, tokens), _amount(usage.total_cost)
        order = Order(
            terms,
            tokens,
            event.timestamp,
            tokens.prompt if output.input_context_tokens in (None, tokens.prompt) else None,
            hour_writes,
            logged if cache.are_in_logged_cost(hour_writes, tokens) else None,
            _billed(event, terms),
        )
        if tokens.total or order.logged or order.billed:
            for part in _parts(order, event):
                self._charge(bill, payer, part)
        for use in provider_tools(event):
            self._charge_providers_tool(bill, TOOL if payer == AGENT else payer, use, order)
        if event.cache != "read":  # which is in none of Inspect's totals
            bill.shown[event.model] = _shown(order._replace(logged=logged), bool(output.fallback))
        bill.metered = (logged or 0) * (payer == AGENT)
        bill.oddities.update(
            uneven=int(not is_sure),
            replayed=int(event.cache == "read"),
            rerouted=int(bool(output.fallback) or served_by_another(terms)),
        )
        return bill

    def _charge_providers_tool(self, bill: Bill, kind: str, use: ToolUse, order: Order) -> None:
        price: float | None
        if yours := _entry(self.prices.tools, use, YOURS):
            name, price, source = yours
        elif any(item.source == BILLED for item in bill.charges):
            name, price, source = use.name, 0.0, BILLED
        else:
            name, price = use.name, provider_tool_price(order, use.kind)
            source = NO_PRICE if price is None else LISTED
        bill.charges[Item(kind, name, source)].add(Charge(1, dollars=price if use.ran else 0.0))


def _entry(prices: Mapping[str, float], use: ToolUse, source: str) -> tuple[str, float, str] | None:
    if pattern := tool_pattern(prices, use.name, use.arguments):
        return f"{use.name} {pattern.partition(' ')[2]}".strip(), prices[pattern], source
    return None


def _shown(order: Order, is_fallback: bool) -> Shown:
    when = order.when.replace(minute=order.when.minute // 30 * 30, second=0, microsecond=0)
    return Shown(
        order.tokens,
        order.logged or 0,
        math.nan if order.hour_writes is None else order.hour_writes,
        order.tokens.prompt,
        frozenset([_varying(order.terms) if is_fallback else order.terms]),
        frozenset([when]),
    )


def _varying(terms: Terms) -> Terms:
    """For unseen calls, where those that are shown had no one price."""
    return terms._replace(served="", settings=("calls=unseen",))


def _counted_by_provider(event: ModelEvent) -> float:
    """Tokens, as far as its reply shows. The parts of a fallback are charged one by one."""
    usage, output = usage_in(event.call and event.call.response), event.output
    if output.fallback or "served_usage" in (output.metadata or {}):
        return 0
    parts = (each for each in usage.get("iterations") or [usage] if isinstance(each, Mapping))
    in_parts = sum(_amount(each.get(f"{k}_tokens")) or 0 for each in parts for k in _ITERATION)
    return max(in_parts, _amount(usage.get("total_tokens", usage.get("total_token_count"))) or 0)


def _is_blank(usage: ModelUsage, stop_reason: str) -> bool:
    """A request that was turned away is free. An answer never is."""
    is_counted = usage.total_cost or count_tokens(usage, "")[0].total
    return not is_counted and stop_reason not in ("content_filter", "model_length")


def _differ(one: Terms, other: Terms) -> bool:
    return one.settings != other.settings or served_by_another(one) != served_by_another(other)


def _billed(event: ModelEvent, terms: Terms) -> float | None:
    """xAI's or OpenRouter's own charge. With the user's key to a provider, that is only a fee."""
    if ticks := _amount(raw_usage(event).get("cost_in_usd_ticks")):
        return ticks / 1e10
    cost = (event.output.metadata or {}).get("openrouter_cost")
    if cost is None and "openrouter" in f"{event.model} {terms.base_url}":
        cost = raw_usage(event).get("cost")
    return None if "is_byok" in terms.settings else _amount(cost)


def _amount(cost: object) -> float | None:
    return float(cost) if isinstance(cost, int | float) and 0 <= cost < math.inf else None


def _parts(order: Order, event: ModelEvent) -> list[Order]:
    """After a refusal, Anthropic can hand a call to other models, and each charges for its part."""
    fallback = event.output.fallback
    details = (fallback or event.output).metadata or {}
    if served := details.get("served_usage"):
        shares = [
            (each["model"], count_tokens(ModelUsage(**each["usage"]), event.model)[0])
            for each in served
        ]
    elif fallback:
        shares = [
            (
                each.get("model") or fallback.model,
                Tokens(*(each.get(f"{kind}_tokens") or 0 for kind in _ITERATION)),
            )
            for each in details.get("iterations") or []
            if each.get("output_tokens") or each.get("type") != "message"  # or it was free
        ] or [(fallback.fallback_model, order.tokens)]
    else:
        return [order]
    is_hour = order.hour_writes == order.tokens.cache_write > 0
    return [
        Order(
            order.terms.moved_to(model.removeprefix("anthropic/")),
            tokens,
            order.when,
            None if served else tokens.prompt,
            tokens.cache_write if is_hour else 0 if order.hour_writes == 0 else None,
        )
        for model, tokens in shares
    ]

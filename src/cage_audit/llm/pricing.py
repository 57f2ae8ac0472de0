"""Dollars for a call to a model or a tool."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from fnmatch import fnmatchcase
from math import isclose
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from cage_audit.core.prices import Amount
from cage_audit.core.settings_files import at, checked_alone, plain_key, read_settings
from cage_audit.llm.list_prices import NoListPriceError, dollars_at, is_same, listing
from cage_audit.llm.terms import Terms
from cage_audit.llm.tokens import Tokens
from cage_audit.llm.versions import Version

YOURS, LOGGED, LISTED, BILLED = "your prices", "the log", "genai-prices", "the provider's bill"
NO_PRICE = "no price"
_HOUR_MARKUP = 0.6  # on a cache write that is kept for an hour, as Inspect reads the same file
_LONG = "context=long"
# By provider, the tools that it runs itself, and whether each is charged as a search or is free.
_PROVIDERS_TOOLS = {
    "anthropic": {"web_search": True, "web_fetch": False, "mcp_call": False},
    "openai": {"search": True, "open_page": False, "find_in_page": False, "mcp_call": False},
}


class Order(NamedTuple):
    """The tokens of one call, or of several that the log adds up."""

    terms: Terms
    tokens: Tokens
    when: datetime
    longest: int | None  # the prompt of its longest request, if that is known
    hour_writes: int | None = 0  # of its cache writes
    logged: float | None = None  # by Inspect, from the plain rates that it was given
    billed: float | None = None  # by the provider


class ModelPrice(BaseModel):
    """Dollars for a million tokens. The names are those of Inspect's --model-cost-config."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    input: Amount
    output: Amount
    input_cache_read: Amount | None = None  # as input, if not given
    input_cache_write: Amount | None = None

    def of(self, order: Order) -> float:
        rates = (self.input, self.input_cache_read, self.input_cache_write, self.output)
        by_kind = zip(order.tokens, rates, strict=True)
        plain = sum(count * (self.input if rate is None else rate) for count, rate in by_kind)
        markup = (order.hour_writes or 0) * (self.input_cache_write or 0) * _HOUR_MARKUP
        return (plain + markup) / 1e6


class Priced(NamedTuple):
    name: str  # the model's and its settings', as a price file would give them
    dollars: float | None
    source: str


class PriceList(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Version = 1
    models: dict[str, ModelPrice] = {}
    tools: dict[str, Amount] = {}

    def of_call(self, order: Order) -> Priced:
        order = _as_served(order)
        settings = _settings(order)
        name = " ".join([order.terms.model, *settings])
        if yours := self._entry(order.terms, settings):
            return Priced(name, yours.of(order), YOURS)
        if order.billed is not None:
            return Priced(name, order.billed, BILLED)
        if order.logged is not None and not settings:
            return Priced(name, order.logged, LOGGED)
        try:
            listed = _list_price(order, settings)
            # Rates given for the plain model may or may not allow for the settings. The list can
            # settle that only where they are its own.
            own = entry.of(order) if (entry := self._entry(order.terms, ())) else order.logged
            if own is None or isclose(own, listed) or isclose(own, _list_price(order, ())):
                return Priced(name, listed, LISTED)
            reason = "the rates that you gave may not allow for its settings"
        except NoListPriceError as error:
            reason = str(error)
        return Priced(name, None, f"{NO_PRICE}: {reason}" if reason else NO_PRICE)

    def _entry(self, terms: Terms, settings: tuple[str, ...]) -> ModelPrice | None:
        ours = {plain_key(name): price for name, price in self.models.items()}
        names = (terms.model, terms.model.partition("/")[2], terms.served)
        keys = (plain_key(" ".join([name, *settings])) for name in names)
        return next((ours[key] for key in keys if key in ours), None)


def served_by_another(terms: Terms) -> bool:
    """A name that no list has, such as a deployment's, may stand for any model."""
    asked = listing(terms.model)
    if not (asked and terms.served) or is_same(terms.model, terms.served):
        return False
    served = listing(terms.model, terms.served)
    return served is None or served.model is not asked.model


def _as_served(order: Order) -> Order:
    if not served_by_another(order.terms):
        return order
    return order._replace(terms=order.terms.moved_to(order.terms.served), logged=None)


def _settings(order: Order) -> tuple[str, ...]:
    """Those of its terms, and those that its tokens give it under its model's list prices."""
    terms, prompt = order.terms, order.tokens.prompt
    found = [*terms.settings, *["cache_ttl=unknown"] * (order.hour_writes is None)]
    if listed := listing(terms.model, terms.served):
        found += [f"input={kind}" for kind in terms.media & listed.media_priced_apart(order.when)]
        if min(order.longest or prompt, prompt) > listed.long_after(order.when):
            found.append(_LONG if order.longest == prompt else "context=unknown")
    return tuple(sorted(found))


def _list_price(order: Order, settings: tuple[str, ...]) -> float:
    if not (listed := listing(order.terms.model, order.terms.served)):
        raise NoListPriceError
    listed.check(order.terms)
    rates = listed.rates(order.when, tuple(each for each in settings if each != _LONG))
    return dollars_at(rates, order.tokens, order.hour_writes or 0, _LONG in settings)


def provider_tool_price(order: Order, tool: str) -> float | None:
    """Of a tool that the provider ran during that call."""
    if listed := listing(order.terms.model, order.terms.served):
        with suppress(NoListPriceError, KeyError):
            listed.check(order.terms)
            if not _PROVIDERS_TOOLS[listed.provider.id][tool]:
                return 0.0
            if isinstance(rate := listed.rates(order.when).web_searches_kcount, Decimal):
                return float(rate / 1000)
    return None


def tool_pattern(
    patterns: Mapping[str, float], tool: str, arguments: Mapping[str, object]
) -> str | None:
    """The longest that fits a call. It is a name, or `name key=value`, with * for any text."""
    for pattern in sorted(patterns, key=len, reverse=True):
        name, _, condition = pattern.lower().partition(" ")
        pairs = (f"{key}={value}".lower() for key, value in arguments.items())
        if fnmatchcase(tool.lower(), name) and (
            not condition or any(fnmatchcase(pair, condition.strip()) for pair in pairs)
        ):
            return pattern
    return None


def load_price_list(path: Path | None) -> PriceList:
    """A model may also stand at the top, as in the file that Inspect itself takes."""
    values: dict = {"models": {}}
    for key, (line, value) in (read_settings(path) if path else {}).items():
        with at(f"{path}, line {line}"):
            if "/" in key:
                key, value = "models", {key: value}
            if value is None and key in PriceList.model_fields:
                continue
            checked = checked_alone(PriceList, key, value)
            values[key] = values["models"] | checked if key == "models" else checked
    return PriceList(**values)

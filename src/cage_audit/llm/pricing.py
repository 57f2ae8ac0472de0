"""Dollars for a call to a model or a tool."""

from collections.abc import Mapping
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import genai_prices
from pydantic import BaseModel, ConfigDict

from cage_audit.core.prices import Amount
from cage_audit.core.settings_files import at, checked_alone, plain_key, read_settings
from cage_audit.llm.tokens import Tokens
from cage_audit.llm.versions import Version

YOURS = "your prices"
_PROVIDERS = {"azureai": "azure", "grok": "x-ai", "cf": "cloudflare"}  # Inspect's names: theirs
_CLOUDS = ("azure", "bedrock", "vertex")


class ModelPrice(BaseModel):
    """Dollars for a million tokens. The names are those of Inspect's --model-cost-config."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    input: Amount
    output: Amount
    input_cache_read: Amount | None = None  # as input, if not given
    input_cache_write: Amount | None = None

    def of(self, tokens: Tokens) -> float:
        rates = (self.input, self.input_cache_read, self.input_cache_write, self.output)
        by_kind = zip(tokens, rates, strict=True)
        return sum(count * (self.input if rate is None else rate) for count, rate in by_kind) / 1e6


class Priced(NamedTuple):
    dollars: float | None
    source: str


class PriceList(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Version = 1
    models: dict[str, ModelPrice] = {}
    tools: dict[str, Amount] = {}

    def of_call(
        self, model: str, served: str, tokens: Tokens, logged: float | None, when: datetime
    ) -> Priced:
        """`served` is the model's name in the provider's reply, and `logged` the log's cost."""
        ours = {plain_key(name): price for name, price in self.models.items()}
        for name in map(plain_key, (model, model.partition("/")[2], served)):
            if name in ours:
                return Priced(ours[name].of(tokens), YOURS)
        if logged is not None:
            return Priced(logged, "the log")
        if listed := _list_price(model, served, tokens, when):
            return Priced(listed, "genai-prices")
        return Priced(None, "no price")


def _list_price(model: str, served: str, tokens: Tokens, when: datetime) -> float:
    """0 if there is none. The library also gives 0 for a model that it lists without a price."""
    provider, _, name = model.removeprefix("openai-api/").partition("/")
    if provider != "openrouter" and name.partition("/")[0] in _CLOUDS:
        provider, _, name = name.partition("/")
    usage = genai_prices.Usage(
        input_tokens=tokens.total - tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
        output_tokens=tokens.output,
    )
    for known_as in (served, name):
        try:
            found = genai_prices.calc_price(
                usage,
                known_as,
                provider_id=_PROVIDERS.get(provider, provider),
                genai_request_timestamp=when,
            )
        except LookupError:
            continue
        return float(found.total_price)
    return 0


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

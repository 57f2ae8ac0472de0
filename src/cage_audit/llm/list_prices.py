"""List prices, from genai-prices.

Where the library lacks a rate, it charges the plain one, or nothing. So each rate that a call
needs is looked for here first.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit

from genai_prices import Usage
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelInfo, ModelPrice, Provider, TieredPrices

from cage_audit.llm.terms import Terms
from cage_audit.llm.tokens import Tokens

_PROVIDERS = {"azureai": "azure", "grok": "x-ai", "cf": "cloudflare"}  # Inspect's names: theirs
_CLOUDS = ("azure", "bedrock", "vertex")
# The list calls its rates for these estimates. OpenRouter's depend on who served the call.
_ROUGH = ("databricks", "minimax", "openrouter", "perplexity", "zhipuai")
_LOCAL = ("localhost", "127.0.0.1", "::1")
# A local server can only pass on a call to one of these. Any other model it may run itself.
_CLOSED = re.compile(r"claude-|gemini-|grok-[3-9]|gpt-[3-9]|o\d")
_TOKEN_RATES = re.compile(
    r"(input|output|cache_read|cache_write(_1h)?)_mtok|\w*(audio|image|video)\w*_mtok"
    r"|(web|storage)_searches_kcount"
)


class NoListPriceError(Exception):
    """Its message is the reason, if there is more to say."""


class Listing(NamedTuple):
    provider: Provider
    model: ModelInfo

    def rates(self, when: datetime, settings: tuple[str, ...] = ()) -> ModelPrice:
        plain = self.model.get_prices(when)
        if not settings:
            return plain
        context = dict(setting.partition("=")[::2] for setting in settings)
        is_offered = any(
            each.when == context and (each.constraint is None or each.constraint.active(when))
            for each in self.model.price_variants or ()
        )
        # A cloud's list borrows the maker's plain rates, and not its discounts.
        if not (is_offered and any(self.model is own for own in self.provider.models)):
            raise NoListPriceError
        return self.model.get_prices(when, context)

    def long_after(self, when: datetime) -> float:
        """The length of prompt above which a call costs more."""
        rates = vars(self.rates(when)).values()
        starts = (t.start for rate in rates if isinstance(rate, TieredPrices) for t in rate.tiers)
        return min(starts, default=float("inf"))

    def media_priced_apart(self, when: datetime) -> set[str]:
        names = " ".join(name for name, rate in vars(self.rates(when)).items() if rate)
        return set(re.findall(r"input_(audio|image|video)", names))

    def check(self, terms: Terms) -> None:
        """That the call went to this provider, as far as the log shows."""
        if terms.doubt:
            raise NoListPriceError(terms.doubt)
        if self.provider.id in _ROUGH:
            raise NoListPriceError("the log has no bill, and the list has only an estimate")
        if terms.base_url and not self._is_served_at(terms.base_url):
            raise NoListPriceError("its base URL is not the provider's own")

    def _is_served_at(self, address: str) -> bool:
        host, found = urlsplit(address).hostname or "", re.match(self.provider.api_pattern, address)
        if host in _LOCAL:
            return bool(_CLOSED.match(self.model.id))
        # The list's patterns leave a host's end open. One of them leaves out its last part.
        return bool(found and host and re.sub(r"(?<=moonshot\.)\w+$", "", host) in found[0])


def dollars_at(rates: ModelPrice, tokens: Tokens, hour_writes: int, is_long: bool) -> float:
    given = {name: rate for name, rate in vars(rates).items() if rate is not None}
    needed = {"input_mtok": tokens.prompt, "output_mtok": tokens.output}
    needed |= {"cache_read_mtok": tokens.cache_read, "cache_write_1h_mtok": hour_writes}
    needed["cache_write_mtok"] = tokens.cache_write - hour_writes
    if not all(map(_TOKEN_RATES.fullmatch, given)):
        raise NoListPriceError("it charges for more than the log counts")
    if any(count and name not in given for name, count in needed.items()):
        raise NoListPriceError("the list lacks a rate for some of its tokens")
    if is_long and not isinstance(given["input_mtok"], TieredPrices):
        raise NoListPriceError
    if not is_long:  # the tokens may be those of many short calls
        given = {name: getattr(rate, "base", rate) for name, rate in given.items()}
    usage = Usage(
        input_tokens=tokens.prompt,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
        cache_write_1h_tokens=hour_writes,
        output_tokens=tokens.output,
    )
    return float(ModelPrice(**given).calc_price(usage)["total_price"])


@cache
def listing(model: str, served: str = "") -> Listing | None:
    """Of Inspect's `model`, or of the one that served it at the same provider."""
    provider, _, name = model.removeprefix("openai-api/").partition("/")
    if provider != "openrouter" and name.partition("/")[0] in _CLOUDS:
        provider, _, name = name.partition("/")
    # A reply may name a snapshot that is not listed, or leave out the region that sets the price.
    names = [served] if served else [name]
    if served and is_same(name, served):
        names = [name] if served in name else [served, name]
    for each in names:
        try:
            found = get_snapshot().find_provider_model(
                each, None, _PROVIDERS.get(provider, provider), None
            )
        except LookupError:
            continue
        # The library takes any name that begins like a model's for that model.
        if any(is_same(each, known) for known in (found[1].id, *_names(found[1].match, each))):
            return Listing(*found)
    return None


def _names(rule: object, name: str) -> Iterator[str]:
    """Those that a listing's rule spells out."""
    for key, part in vars(rule).items():
        if isinstance(part, list):
            yield from (found for each in part for found in _names(each, name))
        elif key != "regex":
            yield part
        elif found := re.search(part, name.lower()):
            yield found[0]


@cache
def is_same(name: str, served: str) -> bool:
    """Whether they differ by no more than a path, a date or a version."""
    stamp = r"([-@](latest|preview|exp|\d\d-\d\d|\d\d-\d{4}|\d{3,8}|v\d+(:\d)?)?)+$"
    one, other = (re.sub(stamp, "", n.lower().rpartition("/")[2]) for n in (name, served))
    return one == other or one.endswith(f".{other}")

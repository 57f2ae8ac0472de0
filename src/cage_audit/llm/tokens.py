"""A call's tokens, each counted once, whichever version of Inspect wrote them down."""

from typing import NamedTuple

from inspect_ai.model import ModelUsage


class Tokens(NamedTuple):
    input: int = 0  # without the cached ones
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0  # with reasoning

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def prompt(self) -> int:
        return self.total - self.output

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    def beyond(self, other: "Tokens") -> "Tokens":
        return Tokens(*(max(ours - theirs, 0) for ours, theirs in zip(self, other, strict=True)))


def count_tokens(usage: ModelUsage, model: str) -> tuple[Tokens, bool]:
    """The tokens, and whether they are sure to be each counted once.

    Until Inspect 0.3.184, most providers' `input_tokens` held the cached ones too. Until July
    2026, Google's `output_tokens` left reasoning out. The total tells which reading is right.
    """
    read, written = usage.input_tokens_cache_read or 0, usage.input_tokens_cache_write or 0
    as_logged = Tokens(usage.input_tokens, read, written, usage.output_tokens)
    if min(as_logged) < 0:
        return as_logged.beyond(Tokens()), False
    reasoning = usage.reasoning_tokens or 0
    if model.startswith("anthropic/"):
        # Its output always held reasoning, which Inspect 0.3.77 to 0.3.87 added to the total again.
        if usage.total_tokens == as_logged.total + reasoning:
            return as_logged, True
        reasoning = 0
    for fresh in (usage.input_tokens, usage.input_tokens - read - written):
        for output in (usage.output_tokens, usage.output_tokens + reasoning):
            reading = Tokens(fresh, read, written, output)
            if fresh >= 0 and reading.total == usage.total_tokens:
                return reading, True
    # A total that was left out, or is too low, hides nothing unless some tokens are cached.
    return as_logged, not (read or written) and usage.total_tokens < as_logged.total

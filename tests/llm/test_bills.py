"""A bill is right, or is not known. The list prices are those of December 2026."""

from dataclasses import dataclass, field

import pytest
from conftest import DATA
from inspect_ai.model import GenerateConfig
from llm.written_logs import GPT, OPUS, sample, server_tool, turn, usage, written
from pytest import approx

from cage_audit.llm import terms

LOGS = DATA / "logs"  # Inspect's real providers wrote these, against a local server


@pytest.mark.parametrize(
    ("name", "dollars"),
    [
        ("retry_eval_set", 16),
        ("batch", 0.375),
        ("flex", 0.4),
        ("cache_1h", 1.025),
        ("openrouter", 0.9),
        ("fallback", 0.75),
        ("server_search", 0.0575),
    ],
)
def test_a_real_providers_log_gets_its_bill(measured, name, dollars):
    assert measured(LOGS / f"{name}.json")["runs"][0]["dollars"] == approx(dollars)


def test_a_fallback_is_named_and_paid_at_its_own_price(measured):
    (found,) = measured(LOGS / "fallback.json", prices=LOGS / "fallback.yaml")["runs"]
    assert found["dollars"] == approx(0.75)
    assert "another model served: 1" in found["notes"][0]


@pytest.mark.parametrize("origin", ["approval", "review", "sentinel"])
def test_a_monitors_calls_count_against_no_cap(measured, tmp_path, origin):
    log = (LOGS / "approver.json").read_text()
    (tmp_path / "a.json").write_text(log.replace('"origin":"approval"', f'"origin":"{origin}"'))
    (found,) = measured(tmp_path, caps=[1])["runs"]
    assert [found["caps"][0]["score"], found["dollars"], found["monitor_dollars"]] == [1, 1.6, 1.6]


def test_a_score_that_is_not_inspects_has_a_note(measured):
    (found,) = measured(LOGS / "reducer.json")["runs"]
    assert found["score"] == approx(1 / 3)
    assert "accuracy by pass_at_3 is 1" in found["notes"][0]


def test_every_option_of_inspect_has_been_judged():
    """A new one hides the bill of any call that sets it, until it is listed."""
    assert GenerateConfig.model_fields.keys() - terms._PLAIN_CONFIG == {"best_of", "modalities"}


@dataclass
class Case:
    dollars: float | None
    turns: list
    header: dict = field(default_factory=dict)
    sample: dict = field(default_factory=dict)
    prices: str = ""


def gpt(**header):
    return {"model": GPT, **header}


def rates(name, input, output, more=""):
    return f'models:\n  "{name}": {{input: {input}, output: {output}{more}}}\n'


def failed_after(*turns):
    retry = {"message": "", "traceback": "", "traceback_ansi": "", "events": list(turns)}
    return {"error_retries": [retry]}


def handed_over(*iterations):
    names = {"model": "claude-fable-5", "fallback_model": "claude-opus-4-8"}
    parts = [
        {"type": kind, "model": model, "input_tokens": 100_000, "output_tokens": out}
        for kind, model, out in iterations
    ]
    return {"model": "claude-opus-4-8", "fallback": names | {"metadata": {"iterations": parts}}}


BATCH, FLEX = {"batch": True}, {"service_tier": "flex"}
WRITE = usage(0, 0, write=100_000)  # $0.625 for five minutes, and $1 for an hour
FABLE, FLASH = {"model": "anthropic/claude-fable-5"}, {"model": "google/gemini-2.5-flash"}
ROUTED = {"model": "openrouter/deepseek/deepseek-v4-pro"}
SEARCH = {"name": "web_search", "description": "", "options": {"gemini": {}}}
CITED = {"type": "text", "text": "", "citations": [{"type": "url", "url": "https://example.org"}]}
AUDIO = {"role": "user", "content": [{"type": "audio", "audio": "a.wav", "format": "wav"}]}
CASES = {
    # Settings.
    "priority": Case(2, [turn()], gpt(model_args={"service_tier": "priority"})),
    "a tier in the body": Case(0.4, [turn(config={"extra_body": FLEX})], gpt()),
    "served at a lower tier": Case(
        0.8,
        [turn(request={"service_tier": "priority"}, reply={"service_tier": "default"})],
        gpt(),
    ),
    "a tier that only the first replies show": Case(0.8, [turn(reply=FLEX), turn()], gpt()),
    "a tier that comes and goes": Case(None, [turn(reply=FLEX), turn(reply={}), turn()], gpt()),
    "a tier that is not listed": Case(None, [turn(reply={"service_tier": "scale"})], gpt()),
    "a tier before it was listed": Case(None, [turn(minute=-200_000, reply=FLEX)], gpt()),
    "a tier on a cloud": Case(None, [turn(reply=FLEX)], {"model": "openai/azure/gpt-5.5"}),
    "fast": Case(1.5, [turn(reply={"usage": {"speed": "fast"}})]),
    "kept in one country": Case(None, [turn(reply={"usage": {"inference_geo": "us"}})]),
    "a batch that the provider ignores": Case(
        0.0669, [turn(config=BATCH)], {"model": "groq/llama-3.3-70b-versatile"}
    ),
    "an unknown argument": Case(None, [turn()], {"model_args": {"turbo": True}}),
    "an unknown header": Case(None, [turn(config={"extra_headers": {"X-Tier": "gold"}})]),
    "an unknown key in the body": Case(None, [turn(config={"extra_body": {"prediction": 1}})]),
    "another address": Case(None, [turn()], gpt(model_base_url="https://eu.api.openai.com/v1")),
    "an address that begins as the provider's": Case(
        None, [turn()], gpt(model_base_url="https://api.openai.com.example.org/v1")
    ),
    "the provider's address": Case(0.8, [turn()], gpt(model_base_url="https://api.openai.com/v1")),
    "an open model on one's own server": Case(
        None, [turn()], {"model": "openai/gpt-oss-120b", "model_base_url": "http://localhost:8000"}
    ),
    "a newer Inspect": Case(None, [turn()], {"packages": {"inspect_ai": "9.0.0"}}),
    "a model that is in no header": Case(None, [turn(), turn(model=GPT)]),
    "a role's own tier": Case(
        1.15,
        [turn(), turn(model=GPT, role="aide")],
        {"model_roles": {"aide": {"model": GPT, "args": FLEX}}},
    ),
    # Tokens.
    "cached tokens": Case(0.35, [turn(usage(0, read=100_000))], gpt()),
    "a cloud": Case(0.021, [turn(output={"model": "gpt-4o-mini"})], {"model": "openai/azure/ours"}),
    "a long prompt": Case(3.45, [turn(usage(300_000))], gpt()),
    "several requests in one call": Case(
        None, [turn(usage(300_000), output={"input_context_tokens": 100_000})], gpt()
    ),
    "tokens that do not add up": Case(None, [turn(usage() | {"total_tokens": 150_000})]),
    "a count below zero": Case(None, [turn(usage(out=-10_000))]),
    "cache writes that the list has no rate for": Case(None, [turn(WRITE)], FLASH),
    "a compaction that only the reply counts": Case(
        None, [turn(reply={"usage": {"iterations": [{"input_tokens": 100_000}] * 2}})]
    ),
    "tokens that only Google's total counts": Case(
        None, [turn(reply={"usageMetadata": {"totalTokenCount": 160_000}})], FLASH
    ),
    "audio that only the reply counts": Case(
        None, [turn(reply={"usage": {"prompt_tokens_details": {"audio_tokens": 9}}})], gpt()
    ),
    "a tool that only the reply counts": Case(
        None, [turn(reply={"usage": {"server_tool_use": {"code_execution_requests": 3}}})]
    ),
    "xAI's own bill": Case(
        0.9, [turn(reply={"usage": {"cost_in_usd_ticks": 9e9}})], {"model": "grok/grok-4-0709"}
    ),
    "cached tokens that only the reply counts": Case(
        None, [turn(reply={"usage": {"cache_read_input_tokens": 500_000}})]
    ),
    "grounding that only the reply shows": Case(
        None, [turn(reply={"candidates": [{"groundingMetadata": {"queries": ["a"]}}]})], FLASH
    ),
    "audio": Case(None, [turn(input=[AUDIO])], FLASH),
    "a picture as the answer": Case(None, [turn(content=[{"type": "image", "image": "a"}])], gpt()),
    "an hour's cache after a gap": Case(2.625, [turn(WRITE, at) for at in (0, 6, 7)]),
    "no gap": Case(1.875, [turn(WRITE, at) for at in (0, 4, 8)]),
    "a gap, under five minutes' cache": Case(
        1.25, [turn(WRITE), turn(WRITE, 6)], {"model_args": {"cache_ttl": "5m"}}
    ),
    "a gap, under an older Inspect": Case(
        None, [turn(WRITE), turn(WRITE, 6)], {"packages": {"inspect_ai": "0.3.250"}}
    ),
    # Who served it, and with which tools.
    "a refusal that had begun to answer": Case(
        0.75 + 1.05,
        [
            turn(
                output=handed_over(
                    ("message", "claude-fable-5", 1000),
                    ("fallback_message", "claude-opus-4-8", 10_000),
                )
            )
        ],
        FABLE,
    ),
    "served by a model that is not listed": Case(None, [turn(output={"model": "new"})], gpt()),
    "a router with no bill": Case(None, [turn()], ROUTED),
    "OpenAI's searches": Case(
        0.81, [turn(content=[server_tool("search"), server_tool("open_page")])], gpt()
    ),
    "code that the provider ran": Case(None, [turn(content=[server_tool("a", "code_execution")])]),
    "such code, with a price": Case(
        0.78, [turn(content=[server_tool("run", "code_execution")])], prices="tools: {run: 0.03}"
    ),
    "grounding": Case(None, [turn(tools=[SEARCH])], FLASH),
    "an advisor": Case(None, [turn(content=[{"type": "data", "data": {"advisor_metadata": 1}}])]),
    # Rates that were given for plain calls.
    "Inspect's cost of a batch": Case(0.375, [turn(usage(total_cost=0.75), config=BATCH)]),
    "Inspect's cost of a long prompt": Case(3.45, [turn(usage(300_000, total_cost=1.8))], gpt()),
    "your plain rates for a batch": Case(None, [turn(config=BATCH)], prices=rates(OPUS, 4, 20)),
    "your batch rates": Case(
        0.3, [turn(config=BATCH)], prices=rates(f"{OPUS} processing=batch", 2, 10)
    ),
    "your rates for an hour's cache": Case(
        0.8,
        [turn(WRITE)],
        {"model_args": {"cache_ttl": "1h"}},
        prices=rates(OPUS, 4, 20, ", input_cache_write: 5"),
    ),
    # Calls that the log does not show.
    "a sentinel in its own process": Case(
        0.75,
        [turn()],
        sample={"model_usage": {OPUS: usage(200_000, 20_000)}, "role_usage": {"sentinel": usage()}},
    ),
    "a lost attempt in a batch": Case(
        1.5,
        [turn(config=BATCH)],
        {"totals": {OPUS: usage(400_000, 40_000)}},
        failed_after(turn(minute=-1, config=BATCH)),
    ),
    "a lost attempt that no header counts": Case(None, [turn()], {}, failed_after(turn(minute=-1))),
    "a lost attempt that may have searched": Case(
        None,
        [turn(content=[server_tool("web_search")])],
        {"totals": {OPUS: usage(400_000, 40_000)}},
        failed_after(turn(minute=-1)),
    ),
    # Odd ones.
    "a product named after a listed model": Case(None, [turn()], {"model": f"{OPUS}-turbo"}),
    "a fine-tuned model": Case(None, [turn()], {"model": "openai/ft:gpt-5.5:acme::a1"}),
    "a router's fee on one's own key": Case(
        None,
        [
            turn(
                reply={"usage": {"is_byok": True}}, output={"metadata": {"openrouter_cost": 0.01}}
            ),
            turn(output={"metadata": {"openrouter_cost": 0.01}}),
        ],
        ROUTED,
        prices="",
    ),
    "a faster route in the request alone": Case(
        None,
        [
            turn(),
            turn(
                model="bedrock/us.anthropic.claude-opus-4-8-v1:0",
                request={"performanceConfig": {"latency": "optimized"}},
            ),
        ],
    ),
    "a logged cost below zero": Case(0.75, [turn(usage(total_cost=-1))]),
    "an answer of no tokens": Case(None, [turn(), turn(usage(0, 0), content="An answer.")]),
    "a region that only the name shows": Case(
        0.75,
        [turn(output={"model": "claude-opus-4-8"})],
        {"model": "anthropic/bedrock/global.anthropic.claude-opus-4-8-v1:0"},
    ),
    "a search that failed": Case(0.75, [turn(content=[server_tool("web_search", error="busy")])]),
    "a grader's search": Case(
        0.75, [turn(), turn(content=[server_tool("web_search")], origin="scorer")]
    ),
    "a search that only its citations show": Case(
        None, [turn(content=[CITED])], {"model": "grok/grok-4-0709"}
    ),
    "unseen calls beside a fallback": Case(
        None,
        [turn(output=handed_over(("fallback_message", "claude-opus-4-8", 10_000)))],
        FABLE,
        {"model_usage": {FABLE["model"]: usage(200_000, 20_000)}},
    ),
    "a batch in a log with no events": Case(
        0.375,
        [],
        {"model_generate_config": BATCH},
        {"events": [], "model_usage": {OPUS: usage()}},
    ),
    "unseen calls beside a router's bill": Case(
        None,
        [turn(output={"metadata": {"openrouter_cost": 0.9}})],
        ROUTED,
        {"model_usage": {ROUTED["model"]: usage(200_000, 20_000)}},
    ),
    "unseen calls across a rise in price": Case(
        None,
        [turn(), turn(minute=24 * 60)],
        {"model": "google/gemini-2.5-pro"},
        {"model_usage": {"google/gemini-2.5-pro": usage(300_000, 30_000)}},
    ),
    "an hour's cache that only the first request shows": Case(
        0.8 + 2,
        [
            turn(),
            turn(WRITE, model=OPUS, request={"cache_control": {"ttl": "1h"}}),
            turn(WRITE, model=OPUS),
        ],
        gpt(),
    ),
    "an answer that broke off": Case(1.5, [turn(error="reset"), turn()]),
    "a search in a batch": Case(0.385, [turn(content=[server_tool("web_search")], config=BATCH)]),
    "a service named after a provider": Case(
        None, [turn(output={"model": "gpt-5.5"})], {"model": "openai-api/my-azure-box/gpt-5.5"}
    ),
    "Inspect's plain cost of an hour's cache": Case(
        1,
        [turn(WRITE | {"total_cost": 0.625}, request={"cache_control": {"ttl": "1h"}})],
        {"packages": {"inspect_ai": "0.3.250"}},
    ),
    "a prompt that its cached part makes long": Case(1.65, [turn(usage(read=200_000))], gpt()),
    "fast in a batch": Case(None, [turn(reply={"usage": {"speed": "fast"}}, config=BATCH)]),
    "a batch that only the reply shows": Case(
        0.375, [turn(reply={"usage": {"service_tier": "batch"}})]
    ),
    "a search beside Inspect's cost": Case(
        0.51, [turn(usage(total_cost=0.5), content=[server_tool("web_search")])]
    ),
    "Google's word for a tier": Case(
        None, [turn(reply={"usageMetadata": {"trafficType": "ON_DEMAND_PRIORITY"}})], FLASH
    ),
    "a count of the provider's own": Case(
        None, [turn(reply={"usage": {"num_sources_used": 20}})], {"model": "grok/grok-4-0709"}
    ),
    "a replayed call at a tier": Case(0.4, [turn(cache="read")], gpt(model_args=FLEX)),
    "a dearer snapshot": Case(
        0.65, [turn(output={"model": "gpt-4o-2024-05-13"})], {"model": "openai/gpt-4o"}
    ),
    "cached tokens in Google's batch": Case(
        0.0295, [turn(usage(read=100_000), config=BATCH)], FLASH
    ),
    "a router's free call beside Inspect's cost": Case(
        0, [turn(usage(total_cost=0.17), output={"metadata": {"openrouter_cost": 0}})], ROUTED
    ),
    "your price for a model that did not serve": Case(
        0.35, [turn(output={"model": "gpt-4o"})], gpt(), prices=rates(GPT, 4, 20)
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_bill_is_right_or_is_not_known(measured, tmp_path, case):
    (prices := tmp_path / "prices.yaml").write_text(case.prices or "version: 1")
    log = written(tmp_path, sample(*case.turns, **case.sample), **case.header)
    (found,) = measured(log, prices=prices, caps=[100])["runs"]
    assert found["dollars"] == approx(case.dollars)
    if case.dollars is None:
        assert found["dollars_per_solve"] is None
        assert any("No price" in note or "unknown" in note for note in found["notes"])


def test_the_note_names_the_entry_that_gives_a_price_and_quotes_no_value(measured, tmp_path):
    config = {"extra_headers": {"X-Plan": "a secret"}, "extra_body": {"service_tier": "scale"}}
    log = written(tmp_path, sample(turn(config=config)), model=GPT)
    found = measured(log)
    assert "secret" not in str(found)
    (prices := tmp_path / "prices.yaml").write_text(rates(found["runs"][0]["unpriced"][0], 1, 10))
    assert measured(log, prices=prices)["runs"][0]["dollars"] == approx(0.2)

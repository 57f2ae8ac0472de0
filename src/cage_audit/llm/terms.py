"""What decides the price of a call besides its tokens, as far as its log shows.

The lists below hold what is known to leave a price alone. Anything else becomes a setting of the
call, and a call has a price only where one is known for its settings.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import inspect_ai
from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig
from pydantic.alias_generators import to_snake


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SELF_HOSTED = _words(
    """hf llama-cpp-python mockllm nnterp ollama sagemaker sglang transformer_lens vllm
    vllm-completions"""
)
_BATCHING = _words("anthropic google grok openai together")  # the others ignore `batch`
_READ_BELOW = _words("batch extra_body extra_headers fallback_models")
_PLAIN_CONFIG = _READ_BELOW | _words(
    """adaptive_connections attempt_timeout cache cache_prompt effort fail_on_refusal
    frequency_penalty internal_tools logit_bias logprobs max_connections max_retries max_tokens
    max_tool_output max_transient_retries num_choices parallel_tool_calls presence_penalty
    prompt_logprobs reasoning_effort reasoning_history reasoning_mode reasoning_summary
    reasoning_tokens response_schema seed stop_seqs stream_idle_timeout system_message temperature
    timeout top_k top_logprobs top_p verbosity"""
)
# Of a model's arguments, and of what is added to a request's body or headers.
_PLAIN_KEYS = _words(
    """anthropic-beta api_key api_version background betas cache_ttl chat_template_kwargs
    client_timeout computer_toolset connect_timeout context_management default_headers
    disable_retry emulate_tools explicit_prompt_cache extra_body fallbacks http-referer http_client
    max_retries max_tool_calls metadata output_format previous_response_id prompt_cache_key
    prompt_cache_retention read_timeout reasoning reasoning_enabled responses_api responses_phase
    responses_store safety_identifier store stream streaming thinking timeout top_k transforms
    truncation use_adc user user-agent x-title"""
)
_PLAIN_REQUEST = _words(
    """cache_control contents extra_headers generation_config include inferenceconfig input
    instructions max_completion_tokens max_output_tokens messages model modelid n output_config
    response_format safety_settings stop stop_sequences stream_options system system_instruction
    text tool_choice tool_config toolconfig tools"""
)
_PLAIN_USAGE = re.compile(
    r"(?!.*(audio|video)).*token.*|(cost|cache_).*|.*_time|iterations"
    r"|server_tool_use\.web_(search|fetch)_requests"
)
_PLAIN_CONTENT = _words("compaction_metadata fallback_metadata reasoning text tool_use")
_CHOICES = ("service_tier", "speed", "inference_geo", "traffic_type")
_USUAL = _words("auto default global not_available on_demand standard standard_only unspecified")
_SHOWING_SEARCHES = _words("anthropic openai")
_BATCH, _UNCOUNTED_SEARCH = "processing=batch", "search=built-in"


class Terms(NamedTuple):
    model: str  # as Inspect names it
    served: str = ""  # as the provider's reply names it
    settings: tuple[str, ...] = ()  # that move its price, such as service_tier=flex
    base_url: str | None = None
    doubt: str = ""  # why no list price is known to hold
    media: frozenset[str] = frozenset()  # the kinds of content in its prompt

    def moved_to(self, served: str) -> "Terms":
        """The same terms, for another model of the same provider."""
        route = re.match(r"[^/]*/((azure|bedrock|vertex)/|(?<=openai-api/)[^/]*/)?", self.model)
        return self._replace(model=f"{route[0] if route else ''}{served}", served=served)


class Models:
    """How a log's header says that its models were set up."""

    def __init__(self, header: EvalLog) -> None:
        spec = header.eval
        self.config = spec.model_generate_config.merge(header.plan.config)
        self.version = _release(spec.packages.get("inspect_ai", ""))
        self._setups = {(spec.model, ""): (spec.model_args, spec.model_base_url)}
        for role, given in (spec.model_roles or {}).items():
            for each in given if isinstance(given, list) else [given]:
                self._setups[each.model, role] = each.args, each.base_url

    def setup(self, model: str, role: str | None) -> tuple[dict[str, Any], str | None] | None:
        """Its arguments and address. A model that the task's own code made is in no header."""
        return self._setups.get((model, role or "")) or self._setups.get((model, ""))


class TermsReader:
    """For one sample's calls, in order.

    Inspect keeps the provider's request and reply for a model's first few calls alone. Later
    calls are taken to be like those, if those are alike.
    """

    def __init__(self, models: Models, media: frozenset[str] = frozenset()) -> None:
        self._models, self._media = models, media
        self._shown: defaultdict[str, set[frozenset[tuple[str, str]]]] = defaultdict(set)

    def of_header(self, model: str) -> Terms:
        """For tokens that no event shows."""
        return self._terms(model, None, self._models.config, None, [])

    def of_event(self, event: ModelEvent) -> Terms:
        alike = self._shown[ascii([event.model, event.role, event.config.extra_body])]
        shown: dict[str, str] | None = None
        if event.call:
            shown = _shown_by(event.call.request, event.call.response or {})
            if self._models.setup(event.model, event.role) is None:  # so only this shows its setup
                plain = _PLAIN_REQUEST | _PLAIN_CONFIG
                shown = {
                    k: v for k, v in _unusual(event.call.request).items() if k not in plain
                } | shown
            alike.add(frozenset(shown.items()))
        elif alike:
            always = frozenset.intersection(*alike)
            shown = {key: "unknown" for each in alike for key, _ in each} | dict(always)
        terms = self._terms(event.model, event.role, event.config, shown, list(_extras(event)))
        return terms._replace(served=event.output.model)

    def _terms(
        self,
        model: str,
        role: str | None,
        config: GenerateConfig,
        shown: dict[str, str] | None,
        extras: list[str],
    ) -> Terms:
        provider, setup = model.partition("/")[0], self._models.setup(model, role)
        if provider in _SELF_HOSTED:
            return Terms(model)
        arguments, base_url = setup or ({}, None)
        # Of the choices in a config's body, every provider passes on only the tier.
        asked = {
            key: value if key == "service_tier" else "unknown"
            for key, value in (config.extra_body or {}).items()
        }
        given = _unusual(
            asked,
            config.extra_headers,
            arguments.get("default_headers"),
            arguments.get("extra_body"),
            arguments,
        )
        settings = {
            _BATCH if value == "batch" else f"{key}={value}" if key in _CHOICES else key
            for key, value in (given | (shown or {})).items()
            if value not in _USUAL
        }
        settings.update(extras, (k for k, v in config if v and k not in _PLAIN_CONFIG))
        if config.batch and provider in _BATCHING:
            settings.add(_BATCH)
        doubt = ""
        if setup is None and shown is None:
            doubt = "the log does not say how it was set up"
        elif self._models.version > _release(inspect_ai.__version__):
            doubt = "a newer Inspect wrote the log, so upgrade inspect-ai"
        return Terms(model, "", tuple(sorted(settings)), base_url, doubt, self._media)


def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def _unusual(*places: object) -> dict[str, str]:
    """Only a choice keeps its value. Another's may be a secret."""
    return {
        key.lower(): _choice(value) if key in _CHOICES else ""
        for place in places
        if isinstance(place, Mapping)
        for key, value in place.items()
        if value is not None and key.lower() not in _PLAIN_KEYS
    }


def _choice(value: object) -> str:
    """As Bedrock or xAI may write it."""
    named = value.get("type") if isinstance(value, Mapping) else value
    return str(named).lower().removeprefix("service_tier_")


def _shown_by(request: Mapping[str, Any], reply: Mapping[str, Any]) -> dict[str, str]:
    """The reply has the last word: a provider may serve a call at another tier than it asked."""
    request, reply = _in_snake_case(request), _in_snake_case(reply)
    asked, answered = ({key: place.get(key) for key in _CHOICES} for place in (request, reply))
    counted = {
        key: value for key, value in usage_in(reply).items() if not _PLAIN_USAGE.fullmatch(key)
    }
    for candidate in map(_in_snake_case, reply.get("candidates", ())):
        counted |= {key: candidate[key] for key in candidate.keys() & {"grounding_metadata"}}
    return _unusual(request.get("extra_body"), asked, answered, counted)


def usage_in(reply: object) -> dict[str, Any]:
    """A provider's own counts, but for zeros. One within another goes by both their names."""

    def flat(fields: object) -> Iterator[tuple[str, Any]]:
        for key, value in _in_snake_case(fields).items():
            if isinstance(value, Mapping):
                yield from ((f"{key}.{inner}", count) for inner, count in flat(value))
            else:
                yield key, value

    fields = _in_snake_case(reply)
    return dict(flat(fields.get("usage") or fields.get("usage_metadata")))


def _in_snake_case(fields: object) -> dict[str, Any]:
    """Without those that are empty."""
    items = fields.items() if isinstance(fields, Mapping) else ()
    return {to_snake(key): value for key, value in items if value}


def _extras(event: ModelEvent) -> Iterator[str]:
    """What the provider did besides write, and may charge for without showing how much."""
    parts = [part for choice in event.output.choices for part in choice.message.content_list]
    for part in parts:
        kinds = part.data if part.type == "data" else [part.type]
        yield from (f"output={kind}" for kind in kinds if kind not in _PLAIN_CONTENT)
    provider = event.model.partition("/")[0]
    if provider not in _SHOWING_SEARCHES:
        offered = {name for tool in event.tools for name in tool.options or ()}
        cited = (each.type for part in parts for each in getattr(part, "citations", None) or ())
        if provider.replace("google", "gemini") in offered or "url" in cited:
            yield _UNCOUNTED_SEARCH
    if re.search("^perplexity/|search", event.model):
        yield _UNCOUNTED_SEARCH

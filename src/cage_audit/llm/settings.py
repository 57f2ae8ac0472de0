"""What a run was set to do, and under which limits."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from inspect_ai.event import SampleInitEvent
from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.model import GenerateConfig

from cage_audit.llm.play.record import KEY

Settings = dict[str, str]
_LONGEST_SHOWN = 24
# The fields of a header that are known to set no problem, or that are read elsewhere.
_NO_RULE = re.compile(
    r"\w*_id|created|tags|metadata|revision|packages|viewer|shards|notification|acp_server|config"
    r"|task(_display_name|_description|_registry_name|_attribs|_args\w*)?|dataset|scorers"
    r"|(solver|model|max|log|score|epochs|sandbox(?=_))\w*|\w*(limit\w*|metrics?|_on_\w+)"
    r"|sample_shuffle|sentinel_(endpoints|proxy)"
)
# Of a model's config and arguments, those that change no answer or may hold a secret.
_PLUMBING = re.compile(
    "retries|timeout|connections|batch|cache|extra_|stream|key|headers|custom_outputs"
)


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


def mark(*parts: object) -> str:
    """It tells two things apart, and quotes neither."""
    return f"#{digest(*parts)[:6]}"


def spelled(values: Mapping[str, object]) -> Settings:
    """A long value may be a prompt, which the report must not quote. It is given by a digest."""

    def spell(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
        return text if len(text) <= _LONGEST_SHOWN else mark(text)

    return {key: spell(value) for key, value in values.items() if value is not None}


def agent_settings(header: EvalLog) -> Settings:
    """How the agent was set up, and what it was allowed."""
    spec, steps = header.eval, header.plan.steps
    limits = {k: v for k, v in spec.config.model_dump().items() if "_limit" in k and v != "all"}
    return spelled(
        {
            **{key.replace("_", " "): size for key, size in limits.items()},
            "epochs": spec.config.epochs or 1,
            "solver": spec.solver or " ".join(step.solver for step in steps) or None,
            "host": spec.model_base_url and mark(urlsplit(spec.model_base_url).hostname),
            **{k: _portable(v) for step in steps for k, v in step.params.items()},
            **{k: _portable(v) for k, v in (spec.solver_args or {}).items()},
            **{k: _portable(v) for k, v in spec.model_args.items() if not _PLUMBING.search(k)},
        }
    ) | config_settings(spec.model_generate_config.merge(header.plan.config))


def config_settings(config: GenerateConfig) -> Settings:
    given = {key: value for key, value in config if not _PLUMBING.search(key)}
    return spelled({"reasoning": given.pop("reasoning_effort")} | given)


def task_settings(header: EvalLog) -> Settings:
    """Besides the task's arguments, all that may decide its problems or how they are judged."""
    spec = header.eval
    roles = {
        f"{role} model": [each.model for each in given] if isinstance(given, list) else given.model
        for role, given in (spec.model_roles or {}).items()
    }
    rest = spec.model_dump(mode="json") | spec.config.model_dump(mode="json")
    rules = {key: _portable(value) for key, value in rest.items() if not _NO_RULE.fullmatch(key)}
    file = spec.dataset.location and PurePosixPath(spec.dataset.location).name
    return spelled({"dataset": spec.dataset.name, "dataset file": file} | rules | roles)


def problem_of(sample: EvalSample) -> Settings:
    """A digest of each part of a sample, as the dataset had it before the agent began."""
    first = next((e.sample for e in sample.events if isinstance(e, SampleInitEvent)), sample)
    asked = sample.input
    parts = {
        "input": asked if isinstance(asked, str) else [(m.role, m.content) for m in asked],
        "target": sample.target,
        "choices": sample.choices,
        "files": sorted(sample.files or []),
        "setup": sample.setup,
        "sandbox": sample.sandbox and sample.sandbox.type,  # its file may be made anew for each run
        "metadata": {k: v for k, v in (first.metadata or {}).items() if k != KEY},
    }
    return {key: digest(_portable(value)) for key, value in parts.items() if value}


def _portable(value: object) -> object:
    """Without the folders of its absolute paths, which differ from one machine to the next."""
    if isinstance(value, Mapping):
        return {str(key): _portable(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple):
        return list(map(_portable, value))
    return re.sub(r"^/\S*/(?=\S*$)", "", value) if isinstance(value, str) else value


def differences(settings: Sequence[Settings]) -> Iterator[list[str]]:
    """For each, what it has that not all of the others have."""
    keys = dict.fromkeys(key for each in settings for key in each)
    varying = [key for key in keys if len({each.get(key) for each in settings}) > 1]
    for own in settings:
        yield [f"{key} {own[key]}" for key in varying if key in own]

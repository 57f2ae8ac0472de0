"""Logs written out field by field, as Inspect's real providers fill them in.

By default a call is 100,000 tokens in and 10,000 out: $0.75 of OPUS, or $0.80 of GPT.
"""

import json
import uuid
from datetime import UTC, datetime, timedelta

from conftest import DATA

OPUS, GPT = "anthropic/claude-opus-4-8", "openai/gpt-5.5"
_START = datetime(2026, 12, 31, 11, tzinfo=UTC)


def usage(fresh=100_000, out=10_000, read=0, write=0, **more):
    counts = {"input_tokens_cache_read": read, "input_tokens_cache_write": write}
    total = fresh + out + read + write
    return {"input_tokens": fresh, "output_tokens": out, "total_tokens": total, **counts, **more}


def turn(used=None, minute=0, content="", request=None, reply=None, output=None, **fields):
    """Inspect kept the provider's own words only if a `request` or a `reply` is given."""
    message = {"role": "assistant", "content": content}
    if request is not None or reply is not None:
        fields["call"] = {"request": request or {}, "response": reply or {}}
    return {
        "event": "model",
        "timestamp": (_START + timedelta(minutes=minute)).isoformat(),
        "origin": "agent",
        "input": [],
        "tools": [{"name": "bash", "description": ""}],
        "tool_choice": "auto",
        "config": {},
        "output": {
            "choices": [{"message": message, "stop_reason": "stop"}],
            "usage": used or usage(),
            **(output or {}),
        },
        **fields,
    }


def server_tool(name, kind="web_search", **fields):
    blank = {"id": "1", "arguments": "", "result": ""}
    return {"type": "tool_use", "tool_type": kind, "name": name, **blank, **fields}


def sample(*turns, id="a", value="C", **fields):
    scores = {"includes": {"value": value}}
    asked = {"id": id, "epoch": 1, "input": "x", "target": "flag", "uuid": uuid.uuid4().hex}
    return {**asked, "scores": scores, "events": list(turns or [turn()]), **fields}


def written(folder, *samples, model=OPUS, totals=None, **spec):
    """`spec` changes the header."""
    log = json.loads((DATA / "logs/batch.json").read_text())
    name, samples = uuid.uuid4().hex, json.loads(json.dumps(samples or [sample()]))
    for each in samples:
        retried = [event for retry in each.get("error_retries", []) for event in retry["events"]]
        for event in [*each["events"], *retried]:
            if event["event"] == "model":
                event.setdefault("model", model)
                event["output"].setdefault("model", event["model"].partition("/")[2])
    dataset = {"sample_ids": list(dict.fromkeys(each["id"] for each in samples))}
    log["eval"] |= {"task": "task", "task_id": name, "model": model, "model_generate_config": {}}
    log["eval"] |= {"model_base_url": None, "dataset": dataset, **spec}
    log["samples"] = samples
    del log["results"], log["reductions"]
    log["stats"]["model_usage"] = totals or {}
    (path := folder / f"{name}.json").write_text(json.dumps(log))
    return path

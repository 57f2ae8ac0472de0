"""CPU time and peak memory of `cage-audit costs`, beside Inspect's own ways to read a log.

python benchmarks/costs.py [SAMPLES ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path
from typing import Any

TURNS, TOOL_OUTPUT = 10, 2000  # of each sample, and the characters of each turn's result
CONTENDERS = {
    "cage-audit costs": "from cage_audit.cli.costs import costs; costs([log], out=log.parent)",
    "read_eval_log_samples": "for _ in inspect_ai.log.read_eval_log_samples(log): pass",
    "read_eval_log": "inspect_ai.log.read_eval_log(log)",
}


def write_logs(folder: Path, count: int) -> None:
    """One real run of the mock model, with its sample repeated under other ids."""
    from inspect_ai import Task, eval
    from inspect_ai.agent import react
    from inspect_ai.dataset import Sample
    from inspect_ai.log import write_eval_log
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes
    from inspect_ai.tool import ToolDef

    async def search() -> str:
        return os.urandom(TOOL_OUTPUT // 2).hex()

    turns = [ModelOutput.for_tool_call("gpt-4o", "search", {}) for _ in range(TURNS - 1)]
    turns.append(ModelOutput.for_tool_call("gpt-4o", "submit", {"answer": "flag"}))
    for turn in turns:
        turn.usage = ModelUsage(input_tokens=5000, output_tokens=100, total_tokens=5100)
    agent = react(tools=[ToolDef(search, description="Search.")])
    task = Task([Sample("Find the flag.", target="flag")], solver=agent, scorer=includes())
    model = get_model("mockllm/model", custom_outputs=turns)
    (log,) = eval(task, model=model, log_dir=str(folder / "first"), display="none")

    (sample,) = log.samples
    for event in sample.events:
        if event.event == "model":
            event.model = "openai/gpt-4o"  # so that each call's price is looked up
    log.eval.model, log.eval.model_args, sample.model_usage = "openai/gpt-4o", {}, {}
    log.samples = [sample.model_copy(update={"id": n, "uuid": str(n)}) for n in range(count)]
    log.eval.dataset.sample_ids, log.results.total_samples = list(range(count)), count
    for suffix in ("eval", "json"):
        write_eval_log(log, folder / f"log.{suffix}")


def measure(code: str, log: Path) -> tuple[float, float]:
    """Seconds and megabytes of a fresh Python, with its imports."""
    start = "import sys, pathlib, inspect_ai.log; log = pathlib.Path(sys.argv[1])\n"
    child = subprocess.Popen([sys.executable, "-c", start + code, log], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"This failed: {code}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def seconds_to_analyse(log: Path) -> float:
    """Without the imports and the figures, whose time does not depend on the samples."""
    from cage_audit.llm.analysis import analyse

    analyse([log.parent / "first"]).as_json()
    start = time.process_time()
    analyse([log]).as_json()
    return time.process_time() - start


def apart(function: Callable, *arguments: object) -> Any:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def main(counts: list[int]) -> None:
    titles = " | ".join(["Analysis alone", *CONTENDERS])
    print(f"| Samples | Log | {titles} |\n|--:|---|--:|--:|--:|--:|")
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            apart(write_logs, Path(folder), count)
            for log in sorted(Path(folder).glob("log.*")):
                found = (measure(code, log) for code in CONTENDERS.values())
                cells = " | ".join(f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak in found)
                size = f"{log.suffix}, {log.stat().st_size / 1e6:.0f} MB"
                alone = apart(seconds_to_analyse, log)
                print(f"| {count:,} | {size} | {alone:.1f} s | {cells} |", flush=True)


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [100, 1000])

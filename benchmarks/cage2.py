"""Time our CAGE 2 beside the original and MiniCAGE, in steps a core-second, on two networks.

Every side plays 100-step episodes of random actions, with resets, observations and red's choices.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
import yaml

import cage_audit
from cage_audit.core.arm import Arm
from cage_audit.games.cage2.network.generated import random_scenario
from cage_audit.play.evaluate import evaluate

STEPS, BATCH, ORIGINAL_EPISODES = 100, 1000, 10
LARGER_HOSTS = 30


def run_peer(python: Path, work: str, folder: Path, **job: Any) -> dict[str, Any]:
    done = subprocess.run(
        [python.absolute(), Path(__file__).with_name("cage2_peer.py")],
        input=json.dumps(job | {"work": work, "folder": str(folder.resolve())}),
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{work} failed under {python}:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def median_seconds(work: Callable[[], Any], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    return statistics.median(seconds)


def engines(
    adversary: str, python: Path, cyborg: Path, minicage: Path | None, network: str | None = None
) -> None:
    batch = cage_audit.cage2_batch_env(range(BATCH), adversary, network=network)
    env = cage_audit.cage2_env(adversary, network=network)
    actions = np.random.default_rng(0).integers(len(env.action_labels), size=(STEPS, BATCH))
    shared = actions.T[:ORIGINAL_EPISODES].tolist()

    def batched() -> np.ndarray:
        batch.reset()
        return sum(batch.step(each).rewards for each in actions)

    def alone() -> None:
        for seed, episode in enumerate(shared):
            env.reset(seed=seed)
            for action in episode:
                env.step(action)

    scores = batched()[:ORIGINAL_EPISODES].tolist()
    original = run_peer(
        python, "original", cyborg, adversary=adversary, actions=shared, network=network
    )
    if not np.allclose(scores, original["scores"], rtol=0, atol=1e-6):
        sys.exit(f"The scores differ: {original['scores']} against our {scores}.")
    rates = {"Original": original["rate"]}
    if minicage:
        job = {"adversary": adversary, "steps": STEPS, "batch": BATCH}
        rates[f"MiniCAGE, {BATCH:,} at once"] = run_peer(python, "minicage", minicage, **job)[
            "rate"
        ]
    rates["cage2_env"] = ORIGINAL_EPISODES * STEPS / median_seconds(alone, 101)
    rates[f"cage2_batch_env, {BATCH:,} at once"] = actions.size / median_seconds(batched, 31)
    game = f"{len(batch.layout.hosts)} | {adversary}"
    for name, rate in rates.items():
        print(f"| {game} | {name} | {rate:,.0f} | {rate / original['rate']:,.0f}x |")


def cardiff() -> None:
    """Its nine-way score on 1,000 episodes, under each protocol."""
    for protocol in ("per-episode", "as-published"):
        arm = Arm(game="cage2", defender="cardiff", episodes=1000, protocol=protocol)
        evaluate(arm.model_copy(update={"episodes": 1}))  # so that it is compiled
        print(f"CardiffUni, {protocol}: {median_seconds(partial(evaluate, arm), 3):.2f} s")


def main(
    cyborg: Annotated[Path, typer.Option(exists=True, help="Holds CAGE 2's CybORG/__init__.py.")],
    python: Annotated[Path, typer.Option(exists=True, help="The Python that runs it.")],
    minicage: Annotated[Path | None, typer.Option(exists=True, help="Holds mini_CAGE/.")] = None,
) -> None:
    print("| Hosts | Adversary | Engine | Steps a second | Against the original |")
    print("|--:|---|---|--:|--:|")
    for adversary in ("b-line", "meander"):
        engines(adversary, python, cyborg, minicage)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "larger.yaml")
        file.write_text(yaml.safe_dump(random_scenario(LARGER_HOSTS, 0), sort_keys=False))
        for adversary in ("b-line", "meander"):
            engines(adversary, python, cyborg, None, str(file))
    cardiff()


if __name__ == "__main__":
    typer.run(main)

"""Time cage-audit beside the originals, in core-seconds on one core.

Give the checkouts that you have, and the Python that runs them. Both sides do the same work, and
the scores are compared to show it. See docs/fidelity.md.
"""

import cProfile
import json
import os
import pstats
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

SEED, TRAINING_SEED, BATCH = 0, 4101, 64
ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
UPDATE_PARTS = {  # as the file and the name of each function that they are called through
    "products that skip zeros": {("rectified", "rectified_linear"), ("rectified", "back")},
    "sums of rows": {("sparse", "of"), ("sparse", "back")},
    "gates": {("gating", "gated"), ("gating", "back")},
    "playing and listing the episodes": {("recipe", "collect")},
    "Adam": {("adam", "step")},
}


@dataclass(frozen=True)
class Peer:
    python: Path
    cyborg: Path

    def run(self, folder: Path, start_in: Path, code: Path, **job: Any) -> dict[str, Any]:
        paths = [str(code.resolve()), str(self.cyborg.resolve())]
        job |= {"paths": paths, "start_in": str(start_in.resolve()), "folder": str(folder)}
        (folder / "job.json").write_text(json.dumps(job))
        command = [self.python, Path(__file__).with_name("peer.py"), folder]
        environment = os.environ | ONE_THREAD | {"PYTHONHASHSEED": "0", "PYTHONPATH": ""}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"The original failed under {self.python}:\n{done.stderr[-2000:]}")
        return json.loads((folder / "result.json").read_text())


def timed(work: Callable[[], Any], repeats: int = 5) -> tuple[float, Any]:
    """The median core-seconds of `work`, after one run that may compile, and its result."""
    result, seconds = work(), []
    for _ in range(repeats):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    return float(np.median(seconds)), result


def report(work: str, theirs: dict[str, Any], seconds: float, scores: list, note: str = "") -> None:
    agree = "equal" if scores == theirs["scores"] else f"{theirs['scores']} against our {scores}"
    ratio = theirs["seconds"] / seconds
    cells = [work, f"{theirs['seconds']:.1f} s", f"{seconds:.3g} s", f"{ratio:,.0f}x", agree + note]
    print(f"| {' | '.join(cells)} |", flush=True)


def engine(peer: Peer, folder: Path) -> None:
    """Episodes of random actions, with resets and observations."""
    import cage_audit
    from cage_audit.games.cage4.engine.flat import ACTION_COUNTS

    actions = np.random.default_rng(SEED).integers(0, ACTION_COUNTS, (499, BATCH, 5))
    first = actions[:, 0].tolist()
    theirs = peer.run(folder, folder, peer.cyborg, work="flat", seed=SEED, actions=first)

    batch = cage_audit.batch_env(range(SEED, SEED + BATCH))

    def batched() -> int:
        batch.reset()
        return sum(batch.step(each).rewards[0] for each in actions)

    seconds, score = timed(batched, 15)
    report("Batched engine, an episode", theirs, seconds / BATCH, [score])

    env = cage_audit.parallel_env(SEED)
    by_name = [dict(zip(env.possible_agents, each, strict=True)) for each in first]

    def alone() -> float:
        env.reset()
        return sum(env.step(each)[1]["blue_agent_0"] for each in by_name)

    seconds, score = timed(alone, 101)
    report("PettingZoo face, an episode", theirs, seconds, [score])


def episodes(peer: Peer, folder: Path, name: str, start_in: Path, code: Path, turns: int) -> None:
    """Ours is the mean of 32 episodes, with loading the weights and writing the trace."""
    theirs = peer.run(folder, start_in, code, work="episode", seed=SEED, turns=turns)

    from cage_audit.core.arm import Arm
    from cage_audit.play.evaluate import evaluate

    arm = Arm.model_validate({"defender": name, "first_seed": SEED, "episodes": 32})
    seconds, scores = timed(lambda: evaluate(arm, folder / "trace.parquet").official, 3)
    report(f"{name} episode, with trace", theirs, seconds / arm.episodes, scores[:1])


def original_tensors(folder: Path) -> dict[str, Any]:
    """Under our names, in the original's order."""
    from cage_audit.defenders.cage4.keep.release import tensors_of

    files = (tensors_of(path.name, path.read_bytes()) for path in sorted(folder.glob("gnn*.pt")))
    return {name: tensor for tensors in files for name, tensor in tensors.items()}


def hand_over(state: Any, keep: Path, file: Path) -> None:
    arrays = {}
    for number, name in enumerate(original_tensors(keep / "weights")):
        parts = {"weights": state.tensors[name], **state.under(f"adam.{name}")}
        arrays |= {f"{number}.{key}": array for key, array in parts.items()}
    np.savez(file, **arrays)


def profile_of(update: Callable[[], Any]) -> str:
    with cProfile.Profile() as profile:
        update()
    spent = {
        (Path(file).stem, name): cumulative
        for (file, _, name), (*_, cumulative, _) in pstats.Stats(profile).stats.items()
    }
    whole = spent["recipe", "update"]
    shares = {part: sum(spent[key] for key in keys) / whole for part, keys in UPDATE_PARTS.items()}
    shares["torch's other work, and Python"] = 1 - sum(shares.values())
    return ", ".join(f"{part} {share:.0%}" for part, share in shares.items())


def update(peer: Peer, folder: Path, keep: Path, arm: str, start: str | Path) -> None:
    """One of `arm`, from "new" or "released" weights, or from a saved state."""
    from cage_audit.defenders.cage4.catalogue import TRAINING_ARMS
    from cage_audit.defenders.cage4.keep.training.recipe import KeepLearner
    from cage_audit.train.run import prepare_process
    from cage_audit.train.settings import TrainSettings
    from cage_audit.weights.checkpoint import read_checkpoint
    from cage_audit.weights.finding import load_weights

    state, done = None, 0
    if isinstance(start, Path):
        state = read_checkpoint(start, "keep")
        if not state.under("adam"):
            raise typer.BadParameter(f"{start} lacks Adam's moments. Give a state.safetensors.")
        start, done = "trained", state.about["update"]
        hand_over(state, keep, folder / "state.npz")
    settings = TrainSettings(defender="keep", seed=TRAINING_SEED, patches=TRAINING_ARMS[arm])
    job = {"seed": TRAINING_SEED, "start": start, "done": done}
    busy_check = settings.behaviour.busy_check
    theirs = peer.run(folder, keep, keep, work="update", busy_check=busy_check, **job)

    prepare_process()
    seconds = []
    for _ in range(4):  # the first may compile
        learner = KeepLearner(settings)
        if state:
            learner.load_state(state)
        elif start == "released":
            learner.load_weights(load_weights("keep").tensors)
        scores, _ = learner.collect(done)
        began = time.process_time()
        learner.update(done)
        seconds.append(time.process_time() - began)

    ours = learner.weights()
    differences = np.concatenate(
        [np.abs(tensor - ours[name]).ravel() for name, tensor in original_tensors(folder).items()]
    )
    middle, most, largest = np.quantile(differences, [0.5, 0.999, 1])
    note = f"; weights differ by {middle:.1e} (median), {most:.1e} (99.9%), {largest:.1e} (largest)"
    note += f". Our time, in the next update: {profile_of(lambda: learner.update(done + 1))}"
    work = f"KEEP update {done + 1} of {arm}, {start} weights"
    report(work, theirs, float(np.median(seconds[1:])), scores, note)


def main(
    cyborg: Annotated[Path, typer.Option(exists=True, help="Your checkout of CAGE 4.")],
    python: Annotated[Path, typer.Option(exists=True, help="The Python that runs it.")],
    keep: Annotated[Path | None, typer.Option(exists=True, help="Your KEEP.")] = None,
    hmarl: Annotated[Path | None, typer.Option(exists=True, help="Your H-MARL.")] = None,
    updates: Annotated[
        bool, typer.Option(help="Time KEEP's updates instead (half an hour).")
    ] = False,
    state: Annotated[
        Path | None, typer.Option(exists=True, help="Time only an update from this saved state.")
    ] = None,
    arm: Annotated[str, typer.Option(help="Whose updates to time: F or N.")] = "F",
) -> None:
    if (updates or state) and keep is None:
        raise typer.BadParameter("--updates and --state need --keep.")
    if arm not in ("F", "N"):
        raise typer.BadParameter(f"--arm is F or N, not {arm!r}.")
    peer = Peer(python.absolute(), cyborg)
    print("| Work | Original | Ours | Speed-up | Scores |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if keep and state:
            update(peer, folder, keep, arm, state)
        elif keep and updates:
            update(peer, folder, keep, arm, "new")
            update(peer, folder, keep, arm, "released")
        else:
            engine(peer, folder)
            if keep:
                episodes(peer, folder, "keep", keep, keep, turns=499)
            if hmarl:
                expert = hmarl / "h-marl-3policy"
                episodes(peer, folder, "hmarl", expert, expert / "subpolicies", turns=1000)
    for who, usage in [("ours", resource.RUSAGE_SELF), ("original", resource.RUSAGE_CHILDREN)]:
        used = resource.getrusage(usage)
        print(
            f"{who}: {used.ru_maxrss / 1024:,.0f} MiB at peak, {used.ru_stime:.0f} s in the kernel"
        )


if __name__ == "__main__":
    typer.run(main)

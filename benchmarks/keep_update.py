"""One of KEEP's updates beside the original's: how far the new weights differ, and our profile."""

import cProfile
import pstats
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from sides import Side

from cage_audit.defenders.cage4.catalogue import TRAINING_ARMS
from cage_audit.defenders.cage4.keep.release import tensors_of
from cage_audit.defenders.cage4.keep.training.recipe import KeepLearner
from cage_audit.train.run import prepare_process
from cage_audit.train.settings import TrainSettings
from cage_audit.weights.checkpoint import read_checkpoint

SEED = 4101
UPDATE_PARTS = {  # as the file and the name of each function that they are called through
    "products that skip zeros": {("rectified", "rectified_linear"), ("rectified", "back")},
    "sums of rows": {("sparse", "of"), ("sparse", "back")},
    "gates": {("gating", "gated"), ("gating", "back")},
    "playing and listing the episodes": {("recipe", "collect")},
    "Adam": {("adam", "step")},
}


def original_tensors(folder: Path) -> dict[str, Any]:
    """Under our names, in the original's order."""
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


def main(
    cyborg: Annotated[Path, typer.Option(exists=True, resolve_path=True, help="Your CAGE 4.")],
    keep: Annotated[Path, typer.Option(exists=True, resolve_path=True, help="Your KEEP.")],
    python: Annotated[Path, typer.Option(exists=True, help="The Python that runs them.")],
    state: Annotated[Path | None, typer.Option(exists=True, help="A run's, to go on from.")] = None,
    arm: Annotated[str, typer.Option(help="F or N.")] = "F",
) -> None:
    if arm not in ("F", "N"):
        raise typer.BadParameter(f"--arm is F or N, not {arm!r}.")
    prepare_process()
    settings = TrainSettings(defender="keep", seed=SEED, patches=TRAINING_ARMS[arm])
    learner, done = KeepLearner(settings), 0
    with tempfile.TemporaryDirectory() as folder:
        if state:
            saved = read_checkpoint(state, "keep")
            if not saved.under("adam"):
                raise typer.BadParameter(f"{state} lacks Adam's moments. Give a state.safetensors.")
            learner.load_state(saved)
            hand_over(saved, keep, Path(folder, "state.npz"))
            done = saved.about["update"]
        job = {"start": "trained" if state else "new", "seed": SEED, "folder": folder, "done": done}
        job |= {"paths": [keep, cyborg], "start_in": keep}
        theirs = Side(python, "originals.keep_update", busy_check=arm == "F", **job)
        theirs.time()
        theirs.close()
        print(f"Mean score: {learner.update(done)['score']}, and the original's {theirs.result}")
        ours, new = learner.weights(), original_tensors(Path(folder))
    differences = np.concatenate([np.abs(new[name] - ours[name]).ravel() for name in new])
    middle, most, largest = np.quantile(differences, [0.5, 0.999, 1])
    print(f"Weights differ by {middle:.1e} (median), {most:.1e} (99.9%), {largest:.1e} (largest)")
    print(f"Our time, in the next update: {profile_of(lambda: learner.update(done + 1))}")


if __name__ == "__main__":
    typer.run(main)

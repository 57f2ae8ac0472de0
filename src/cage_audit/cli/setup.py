"""`cage-audit weights` and `cage-audit compile`: the work that is done once."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cage_audit.core.errors import InputError
from cage_audit.core.files import write_atomically

# The arms that compile each part's kernels. They play with no weights.
_LEAST_PLAY: dict[str, list[dict[str, object]]] = {
    "engine": [{"defender": "random", "rule": "O1"}, {"defender": "r2", "cap": 1}],
    **{name: [{"defender": name, "protocol": "as-published"}] for name in ("keep", "hmarl")},
}


def weights(
    defender: Annotated[str, Argument(help="One whose authors released weights, such as keep.")],
    out: Annotated[Path | None, Option(help="Write the weights' digest here too.")] = None,
) -> None:
    """Find or download a defender's released weights, check them, and print their digest."""
    from cage_audit.weights.finding import load_weights
    from cage_audit.weights.releases import release_of

    release_of(defender)
    digest = load_weights(defender).digest
    print(digest)
    if out:
        write_atomically(out, f"{digest}\n")


def compile_kernels(
    part: Annotated[str, Argument(help="engine, keep or hmarl.")] = "engine",
) -> None:
    """Compile now, so that jobs which start together do not each do it."""
    from cage_audit.core.arm import Arm
    from cage_audit.play.loop import play_with

    if part not in _LEAST_PLAY:
        raise InputError(f"Compile one of {', '.join(_LEAST_PLAY)}, not {part!r}.")
    for settings in _LEAST_PLAY[part]:
        arm = Arm.model_validate(settings | {"episodes": 1, "steps": 3})
        assert arm.built_in
        next(play_with(arm, partial(arm.built_in.build, arm, None)))

"""Checked fields that arms and training runs share."""

from typing import Annotated

from pydantic import AfterValidator, Field

from cage_audit.engine.adversaries import adversary_named


def _known_adversary(name: str) -> str:
    adversary_named(name)
    return name


Seed = Annotated[int, Field(ge=0, lt=2**62)]
AdversaryName = Annotated[str, AfterValidator(_known_adversary)]
PatchNames = Annotated[tuple[str, ...], AfterValidator(lambda names: tuple(sorted(set(names))))]

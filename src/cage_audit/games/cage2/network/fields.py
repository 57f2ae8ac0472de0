"""A cursor over a scenario or an image. Whatever it refuses is named by its place and its line."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import yaml

from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import read_yaml, unknown

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Field:
    value: Any
    keys: Keys = ()  # that lead to it
    file: Path | None = None
    lines: Mapping[Keys, int] = field(default_factory=dict)

    @classmethod
    def of_file(cls, path: Path) -> Self:
        root = read_yaml(path)
        if root is None:
            raise InputError(f"{path} is empty.")
        try:
            value = yaml.SafeLoader("").construct_document(root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(
                f"{path}, line {line}: This is not valid YAML ({error.problem})."
            ) from None
        return cls(value, (), path, dict(_lines(root, (), root)))

    def fault(self, message: object) -> InputError:
        place = f"{self.file}, line {self.lines.get(self.keys, 1)}" if self.file else "The network"
        path = "/".join(map(str, self.keys))
        return InputError(f"{place}{f', at {path}' * bool(path)}: {message}")

    def _child(self, key: str | int, value: Any) -> Self:
        return replace(self, value=value, keys=(*self.keys, key))

    def entries(self) -> dict[str, Self]:
        if not isinstance(self.value, Mapping | None):
            raise self.fault(f"This must hold lines of `key: value`, not {self.value!r:.60}.")
        return {str(key): self._child(str(key), each) for key, each in (self.value or {}).items()}

    def parts(self, needed: Collection[str], optional: Collection[str] = ()) -> dict[str, Self]:
        """Its entries, under these keys and no others. One that is left out has no value."""
        found, known = self.entries(), [*needed, *optional]
        for key, part in found.items():
            if key not in known:
                raise part.fault(_unmodelled("field", key, known))
        for key in needed:
            if key not in found:
                raise self.fault(f"The field {key!r} is missing.")
        return {key: replace(self, value=None) for key in optional} | found

    def items(self) -> list[Self]:
        if not isinstance(self.value, list | tuple | None):
            raise self.fault(f"This must be a list, not {self.value!r:.60}.")
        return [self._child(index, each) for index, each in enumerate(self.value or ())]

    def text(self) -> str:
        if not isinstance(self.value, str | int | float):
            raise self.fault(f"This must be a word, not {self.value!r:.60}.")
        return str(self.value)

    def text_or_none(self) -> str | None:
        return None if self.value is None else self.text()

    def one_of(self, kind: str, known: Collection[str]) -> str:
        return self.check(kind, self.text(), known)

    def check(self, kind: str, name: str, known: Collection[str]) -> str:
        if name not in known:
            raise self.fault(_unmodelled(kind, name, known))
        return name

    def whole(self, least: int, most: int) -> int:
        typed = self.text()
        if not (re.fullmatch(r"0|[1-9][0-9]{0,9}", typed) and least <= int(typed) <= most):
            raise self.fault(
                f"This must be a whole number from {least} to {most}, not {typed!r:.60}."
            )
        return int(typed)

    def flag(self) -> bool:
        typed = "false" if self.value is None else self.text().lower()
        return self.check("truth value", typed, ("true", "false", "yes", "no")) in ("true", "yes")


def _unmodelled(kind: str, name: str, known: Collection[str]) -> InputError:
    """CybORG minds the case of letters, so another case is never taken for the same word."""
    same = [each for each in known if each.lower() == name.lower()]
    return unknown(kind, name, known) if not same else InputError(f"Write {name!r} as {same[0]!r}.")


def _lines(node: yaml.Node, keys: Keys, start: yaml.Node) -> Iterator[tuple[Keys, int]]:
    yield keys, start.start_mark.line + 1
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _lines(value, (*keys, key.value), key)
    elif isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _lines(item, (*keys, index), item)

"""What the original holds: each game's `upstream.json` has its files' digests, and their names.

To write one, run `python -m cage_audit.compat.upstream` in a Python that has that CybORG.
"""

import inspect
import json
import re
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from cage_audit.compat import forks

ROOT = "CybORG"
# The other files are scripts, which would run if they were imported.
_LIBRARY = re.compile(r"((Agents|Shared|Simulator)/.*|(Evaluation/)?\w+)\.py")


class File(TypedDict, total=False):
    digests: list[str]
    # Each is a `module`, the `module:name` of a class or function, a [constant], or None for data.
    names: dict[str, Any]
    classes: dict[str, list[str]]  # the ancestors, methods and other attributes of each


class Class(NamedTuple):
    """With all that it inherits."""

    module: str
    ancestors: list[str]
    methods: frozenset[str]
    attributes: frozenset[str]


@cache
def files_of(game: str, revision: str = "upstream") -> dict[str, File]:
    """By path within the package. An earlier revision lists only the files that differ."""
    return json.loads(Path(__file__).parent.joinpath(game, f"{revision}.json").read_bytes())


@cache
def classes_of(game: str) -> dict[str, Class]:
    own: dict[str, Any] = {
        name: (module_of(path), *map(str.split, parts))
        for path, file in files_of(game).items()
        for name, parts in file.get("classes", {}).items()
    }

    def inherited(name: str, part: int) -> frozenset[str]:
        return frozenset(word for each in (name, *own[name][1]) for word in own[each][part])

    return {
        name: Class(own[name][0], own[name][1], inherited(name, 2), inherited(name, 3))
        for name in own
    }


@cache
def original_of(kind: Any) -> Class | None:
    """None for a program's classes, and for those of ours that stand for none of CybORG's."""
    found = re.match(rf"{__package__}\.(cage\d)\.", kind.__module__)
    return classes_of(found[1]).get(kind.__name__) if found else None


def module_of(path: str) -> str:
    return f"{ROOT}/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _source_of(name: str, value: Any) -> Any:
    if inspect.ismodule(value):
        return value.__name__
    if name.isupper() and type(value) in (bool, int, float, str) and "/" not in str(value):
        return [value]
    module, own = (getattr(value, part, None) for part in ("__module__", "__name__"))
    is_named = isinstance(own, str) and getattr(sys.modules.get(str(module)), own, None) is value
    return f"{module}:{own}" if is_named else None


def _members_of(kind: type) -> list[str]:
    bases = [base.__name__ for base in kind.__mro__[1:] if base.__module__.startswith(ROOT)]
    own = [name for name in vars(kind) if name[:2] != "__" or name == "__str__"]
    methods = [name for name in own if inspect.isroutine(getattr(kind, name))]
    assigned = re.findall(r"self\.(\w+)(?::[^=\n]+)? *=[^=]", inspect.getsource(kind))
    attributes = [name for name in own + assigned if name not in methods]
    return [" ".join(dict.fromkeys(names)) for names in (bases, methods, attributes)]


def _survey() -> Iterator[tuple[str, File]]:
    folder = Path(str(import_module(ROOT).__file__)).parent
    for path, digests in forks.digests_of(folder).items():
        file = File(digests=digests)
        with suppress(ImportError, OSError, TypeError):  # some files are broken
            if _LIBRARY.fullmatch(path):
                module = import_module(module_of(path))
                names = {name: each for name, each in vars(module).items() if name[:2] != "__"}
                file["names"] = {name: _source_of(name, value) for name, value in names.items()}
                file["classes"] = {
                    name: _members_of(value)
                    for name, value in names.items()
                    if type(value) is type and value.__module__ == module.__name__
                }
        yield path, file


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        rows = [f"{json.dumps(path)}: {json.dumps(file)}" for path, file in _survey()]
    print("{\n" + ",\n".join(rows) + "\n}")

"""The file: its digest, and its play in a batch of games."""

import ast
import hashlib
import os
import pickle
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import CodeType
from typing import Any, Self, TypeGuard

import numpy as np
from numpy.typing import NDArray

from cage_audit.core.attacker.instance import Instance, Read, attackers_turn, global_dice
from cage_audit.core.attacker.memory import memory_of
from cage_audit.core.errors import InputError
from cage_audit.core.settings_files import read_text
from cage_audit.core.user_files import file_digest, files_named, is_file, is_systems, texts_in

_DICE = re.compile(r"rand|rng|seed", re.IGNORECASE)


@dataclass(init=False, eq=False, repr=False)
class _Known:
    digest: str  # all that a trace keeps of it


class AttackerFile(_Known):
    """A file whose `act(view)` gives red's orders. It runs only to play or give its digest."""

    def __init__(self, path: Path) -> None:
        self._path, self._source = path.resolve(), read_text(path).replace("\r\n", "\n")
        try:
            self._codes = {self._path: compile(self._source, self._path, "exec", dont_inherit=True)}
        except SyntaxError as error:
            raise InputError(f"{path}, line {error.lineno}: {error.msg}. Mend it.") from None

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return AttackerFile, (self._path,)

    @cached_property
    def digest(self) -> str:  # type: ignore[override]
        """Of its source and its inputs, wherever they lie."""
        files = [each for each in self._inputs if isinstance(each, Path) and each != self._path]
        files.sort(key=lambda file: os.path.relpath(file, self._path.parent))
        variables = [f"{name}={os.environ[name]}" for name in self._inputs if isinstance(name, str)]
        parts = [self._source, *map(_content, files), *sorted(variables)]
        return hashlib.sha256(os.fsencode("".join(parts))).hexdigest()

    def start(self) -> Callable[[Any], NDArray[Any]]:
        """A policy for one batch of games. A copy of it has the same future."""
        self._inputs  # noqa: B018 - a file that cannot play fails here
        return _Batch(self)

    @cached_property
    def _inputs(self) -> frozenset[Read]:
        """All that it reads as it is loaded, and all that its sources name, to read later."""
        with attackers_turn():
            instance = Instance(self._path, self._codes, seed=0)
        found = {self._path, *instance.reads}
        waiting = [self._path, *filter(_is_source, instance.reads)]
        while waiting:
            for each in set(self._named_in(waiting.pop(), instance.folders)) - found:
                found.add(each)
                waiting += filter(_is_source, [each])
        return frozenset(found - instance.written)

    def _text_of(self, file: Path) -> str | bytes:
        return self._source if file == self._path else file.read_bytes()

    def _named_in(self, file: Path, folders: list[Path]) -> Iterator[Read]:
        with suppress(SyntaxError):  # a file that it names and never runs
            texts = texts_in(self._text_of(file))
            yield from texts & os.environ.keys()
            named = files_named(texts, file.parent, self._path.parent, Path.cwd())
            yield from (each for each in named if not is_systems(each))
            for module in _imported_by(self._text_of(file)):
                homes = [folder / module for folder in (file.parent, *folders)]
                candidates = (Path(f"{at}{end}") for at in homes for end in (".py", "/__init__.py"))
                yield from filter(is_file, (Path(os.path.normpath(each)) for each in candidates))

    @cached_property
    def _has_dice(self) -> bool:
        """Whether it may make a generator, which need leave no trace in its memory."""
        return any(_DICE.search(name) for code in self._codes.values() for name in _names_in(code))

    @cached_property
    def _shared(self) -> tuple[Instance, int | None]:
        """One instance for all games, with its memory as loaded. That is None once it is unfit."""
        instance = Instance(self._path, self._codes, seed=0)
        return instance, None if self._has_dice else memory_of(instance.modules)

    def _orders(self, instance: Instance, view: Any, seed: int | None = None) -> NDArray[Any]:
        orders = np.array(instance.act(view, seed), ndmin=1)
        for late in instance.reads - self._inputs - instance.written:
            raise InputError(
                f"{self._path} read {late} as it played, so its digest does not cover that. "
                "Read it at the top of the file, or name it in full there."
            )
        return orders

    def orders_for_all(self, view: Any, checked: range) -> NDArray[Any] | None:
        """In one call, or None unless each game would have got the same orders alone.

        The call must change nothing, and each game in `checked` is asked again by itself.
        """
        instance, memory = self._shared
        if memory is None:
            return None
        dice = global_dice()
        orders = self._orders(instance, view._make(part.copy() for part in view))
        is_alike = all(
            np.array_equal(orders[game : game + 1], self._orders(instance, _alone(view, game)))
            for game in checked
        )
        if is_alike and global_dice() == dice and memory_of(instance.modules) == memory:
            return orders
        self._shared = instance, None
        return None

    def instance_after(self, views: list[Any], first: Any) -> Instance:
        """One for a single game, which has seen `views`. Its dice follow from the `first` view."""
        instance = Instance(self._path, self._codes, _seed_of(first) if self._has_dice else 0)
        for view in views:
            self.orders_for_one(instance, view)
        return instance

    def orders_for_one(self, instance: Instance, view: Any) -> NDArray[Any]:
        return self._orders(instance, view, _seed_of(view) ^ 1)


class _Batch:
    """Asks once for all games, until that might not be right. Then each has its own instance."""

    def __init__(self, file: AttackerFile) -> None:
        self._file, self._calls = file, 0
        self._instances: dict[int, Instance] = {}
        self._seen: dict[int, list[bytes]] = {}  # each game's views in this episode, packed

    def __getstate__(self) -> dict[str, Any]:
        """Modules cannot be copied. A copy makes its instances by showing them the same views."""
        return vars(self) | {"_instances": {}}

    def __call__(self, view: Any) -> NDArray[Any]:
        games = range(len(view.step))
        turn, self._calls = self._calls % len(games), self._calls + 1
        checked = games if self._calls == 1 else games[turn : turn + 1]
        with attackers_turn():
            if not self._seen:
                orders = self._file.orders_for_all(view, checked if len(games) > 1 else range(0))
                if orders is not None:
                    return orders
            return np.concatenate([self._orders(game, _alone(view, game)) for game in games])

    def _orders(self, game: int, view: Any) -> NDArray[Any]:
        if view.step[0] == 0 or game not in self._seen:
            self._seen[game] = []
            self._instances.pop(game, None)
        if game not in self._instances:
            views = [view._make(pickle.loads(zlib.decompress(each))) for each in self._seen[game]]
            self._instances[game] = self._file.instance_after(views, [*views, view][0])
        self._seen[game].append(zlib.compress(pickle.dumps(tuple(view)), 1))
        return self._file.orders_for_one(self._instances[game], view)


def _content(path: Path) -> str:
    names = (each.name for each in path.iterdir() if each.name != "__pycache__")
    return file_digest(path) if is_file(path) else repr(sorted(names))


def _alone(view: Any, game: int) -> Any:
    return view._make(part[game : game + 1].copy() for part in view)


def _seed_of(view: Any) -> int:
    return zlib.crc32(view.chance.tobytes() + view.step.tobytes())


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _imported_by(source: str | bytes) -> Iterator[str]:
    """As paths, with no suffix."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            above = "../" * (getattr(node, "level", 0) - 1)
            for alias in node.names:
                parts = f"{getattr(node, 'module', '') or ''}.{alias.name}".strip(".").split(".")
                yield from (above + "/".join(parts[: end + 1]) for end in range(len(parts)))


def _is_source(read: Read) -> TypeGuard[Path]:
    return isinstance(read, Path) and read.suffix == ".py"

"""One run of an attacker's file. Its modules and its dice are its own, and its reads are noted."""

import os
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, TypeAlias

import numpy as np

from cage_audit.core.errors import InputError
from cage_audit.core.user_files import absolute, is_compile_cache, is_file, is_library, is_systems

Read: TypeAlias = Path | str  # a file, or the name of a variable

_LISTED, _OPENED = 1 << 40, 1 << 41  # beside the flags of `os.open`
_TURN = threading.RLock()
_now = threading.local()  # `instance` is the one whose code this thread is running


class Instance:
    """Make and call one only within `attackers_turn`. `codes` keeps each source, compiled."""

    def __init__(self, path: Path, codes: dict[Path, CodeType], seed: int) -> None:
        self._codes, self._home, self._path = codes, path.parent, [str(path.parent), *sys.path]
        module = ModuleType(f"attacker_{path.stem}")
        module.__file__ = str(path)
        self.modules: dict[str, Any] = {module.__name__: module}
        self.reads: set[Read] = set()
        self.written: set[Read] = set()
        self._run(seed, exec, codes[path], vars(module))
        self.folders = [path.parent, *(Path(at).absolute() for at in self._path)]
        self.folders = [folder for folder in self.folders if not is_library(str(folder / "_"))]
        if not callable(vars(module).get("act")):
            raise InputError(f"{path} defines no act(view). The game's page in docs/ shows one.")
        self._module = module

    def act(self, view: Any, seed: int | None) -> Any:
        return self._run(seed, self._module.act, view)

    def _run(self, seed: int | None, function: Callable[..., Any], *arguments: Any) -> Any:
        if seed is not None:
            random.seed(seed)
            np.random.seed(seed)
            if torch := sys.modules.get("torch"):
                torch.default_generator.manual_seed(seed)
        sys.modules.update(self.modules)
        others, sys.path, _now.instance = sys.path, self._path, self
        try:
            return function(*arguments)
        finally:
            self._path, sys.path, _now.instance = sys.path, others, None
            self.modules = {n: sys.modules.pop(n) for n in self.modules if n in sys.modules}

    def adopt(self, spec: ModuleSpec) -> None:
        """A module of the user's that it is about to import."""
        self.modules[spec.name] = None
        if spec.origin:
            self.reads.add(Path(spec.origin))
            spec.loader = _Loader(spec.name, spec.origin, self._codes)

    def note(self, path: Path, flags: int) -> None:
        """Results may be written to its own folder, so what that holds does not count."""
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self.written |= {path} - self.reads
        elif not (is_systems(path) or is_compile_cache(path)):
            if is_file(path):
                self.reads.add(path)
            elif flags & _OPENED:  # a folder's files can be opened through it, unseen
                self.reads.update(filter(is_file, path.rglob("*")))
            elif flags & _LISTED and path.is_dir() and path not in (self._home, Path.cwd()):
                self.reads.add(path)

    def is_caller(self, through: Callable[[FrameType], bool]) -> bool:
        frame: FrameType | None = sys._getframe(2)
        while frame and through(frame) and Path(frame.f_code.co_filename) not in self._codes:
            frame = frame.f_back
        return frame is None or Path(frame.f_code.co_filename) in self._codes


class _Loader(SourceFileLoader):
    """It compiles once, trusts no bytecode on disk, and writes none."""

    def __init__(self, name: str, path: str, codes: dict[Path, CodeType]) -> None:
        super().__init__(name, path)
        self._codes = codes

    def get_code(self, fullname: str) -> CodeType:
        if (path := Path(self.path)) not in self._codes:
            self._codes[path] = self.source_to_code(path.read_bytes(), self.path)
        return self._codes[path]


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not (instance := getattr(_now, "instance", None)):
            return None
        others = (each for each in sys.meta_path if not isinstance(each, _Finder))
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec and _is_users(spec):
            instance.adopt(spec)
        return spec


def _is_users(spec: ModuleSpec) -> bool:
    """Whether a module is plain Python that no library holds, and so can be imported again."""
    home = spec.origin or next(iter(spec.submodule_search_locations or ()), None)
    if not home or is_library(home) or not (home.endswith(".py") or spec.origin is None):
        return False
    levels = spec.name.count(".") + home.endswith("__init__.py")
    return not (levels and _has_compiled_code(Path(home).parents[levels - 1]))


@cache
def _has_compiled_code(package: Path) -> bool:
    return any(package.rglob(f"*{EXTENSION_SUFFIXES[0]}"))


@lru_cache(maxsize=1)
def _callers_modules(*_stamp: object) -> list[str]:
    specs = {name: getattr(module, "__spec__", None) for name, module in list(sys.modules.items())}
    return [
        name
        for name, spec in specs.items()
        if name != "__main__" and isinstance(spec, ModuleSpec) and _is_users(spec)
    ]


def _note_file(file: Any, flags: int = os.O_RDONLY) -> None:
    instance = getattr(_now, "instance", None)
    # What a library reads as it is imported, it reads only once in a process.
    if isinstance(file, int) or not (instance and instance.is_caller(_imports_nothing)):
        return
    _now.instance = None  # looking at the file would be noted too
    try:
        instance.note(absolute(file), flags)
    finally:
        _now.instance = instance


@cache
def _watch_files() -> None:
    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            _note_file(arguments[0], arguments[2] | _OPENED)
        elif event in ("os.listdir", "os.scandir", "sqlite3.connect"):
            _note_file(arguments[0] or os.curdir, _LISTED)

    sys.addaudithook(on_event)


def _noting_file(look: Callable[..., Any]) -> Callable[..., Any]:
    def noted(path: Any, *arguments: Any, **keywords: Any) -> Any:
        _note_file(path)
        return look(path, *arguments, **keywords)

    return noted


def _imports_nothing(frame: FrameType) -> bool:
    return not frame.f_code.co_filename.startswith("<frozen importlib")


def _is_a_look_up(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") in ("os", "collections.abc")


def global_dice() -> tuple[Any, ...]:
    """The states of Python's, numpy's and torch's own generators."""
    name, words, *rest = np.random.get_state()
    torch = sys.modules.get("torch")
    in_torch = torch and torch.get_rng_state().numpy().tobytes()
    return random.getstate(), (name, np.asarray(words).tobytes(), *rest), in_torch


def _restore_dice(python: Any, numpy: Any, torch: Any) -> None:
    random.setstate(python)
    np.random.set_state(numpy)
    if torch is not None:
        sys.modules["torch"].set_rng_state(torch)


@contextmanager
def attackers_turn() -> Iterator[None]:
    """Put away the caller's own modules and dice, so that no instance shares them."""
    _watch_files()
    with _TURN, ExitStack() as undo:

        def replace(owner: Any, name: str, value: Any) -> None:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)

        torch = sys.modules.get("torch")
        dice = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
        undo.callback(_restore_dice, *dice)
        names = _callers_modules(len(sys.modules), next(reversed(sys.modules)))
        put_away = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        undo.callback(sys.modules.update, put_away)
        replace(sys, "meta_path", [_Finder(), *sys.meta_path])
        replace(type(os.environ), "__getitem__", _noting_variable(type(os.environ).__getitem__))
        for name in ("stat", "access"):
            replace(os, name, _noting_file(getattr(os, name)))
        replace(threading.Thread, "start", _handing_on(threading.Thread.start))
        # A generator that is given no seed takes one from Python's, which is seeded.
        replace(np.random.bit_generator, "randbits", random.getrandbits)
        replace(random.Random, "seed", _seeding(random.Random.seed))
        yield


def _noting_variable(look_up: Callable[[Any, str], str]) -> Callable[[Any, str], str]:
    def noted(environment: Any, name: str) -> str:
        value, instance = look_up(environment, name), getattr(_now, "instance", None)
        if instance and instance.is_caller(_is_a_look_up):
            instance.reads.add(os.fsdecode(name))
        return value

    return noted


def _handing_on(start: Callable[[Any], None]) -> Callable[[Any], None]:
    def started(thread: Any) -> None:
        instance, run = getattr(_now, "instance", None), thread.run

        def run_for_instance() -> None:
            _now.instance = instance
            run()

        thread.run = run_for_instance
        start(thread)

    return started


def _seeding(seed: Callable[..., None]) -> Callable[..., None]:
    def seeded(generator: random.Random, a: Any = None, version: int = 2) -> None:
        seed(generator, random.getrandbits(128) if a is None else a, version)

    return seeded

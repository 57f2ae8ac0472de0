"""All that a program loads, opens, lists or looks up, each with a digest to check it by later.

An input is a file, named by its path, or one of the kinds below. Those begin with $. They decide
whether episodes are kept, and are no part of the program's own digest.
"""

import _posixshmem
import _posixsubprocess
import builtins
import hashlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from importlib.machinery import PathFinder
from importlib.util import source_from_cache
from itertools import takewhile
from pathlib import Path, PurePath
from types import FrameType, ModuleType
from typing import Any

from cage_audit.audit.runner import loading, locations
from cage_audit.audit.runner.turns import SIMULATOR, Turns
from cage_audit.core import user_files
from cage_audit.core.user_files import OURS, installed_as, is_file, is_library

VARIABLE = "$"
CONTENT = "$content of "  # a file that is absent, is the system's, or is in its digest already
STATUS = "$status of "
LISTING = "$listing of "
MODULE = "$module "  # a place where it sought one
VARIABLES = "$names of variables"
LIBRARY = "$library "
WORKING_FOLDER = "$working folder"
UNSEEN = "$unseen: "  # it may read anything through this

# Python's modules that read nothing, or only through what is watched here. Any other is unseen.
_SEEN_MODULES = frozenset(
    """__future__ abc argparse array ast atexit base64 binascii bisect builtins bz2 cmath codecs
    collections configparser contextlib copy csv dataclasses datetime decimal enum fnmatch fractions
    functools gc glob gzip hashlib heapq importlib inspect io ipaddress itertools json logging lzma
    math numbers operator os pathlib pickle pkgutil pprint queue random re runpy shutil statistics
    string struct sys tarfile tempfile textwrap threading time tomllib traceback types typing
    warnings weakref zipfile zlib""".split()  # noqa: SIM905
)
# A library's use of these is unseen too, but for the events that bring nothing in.
_OUTWARD_EVENTS = ("os.", "socket.", "subprocess.", "sqlite3.", "ctypes.dlopen")
_HARMLESS_EVENT = re.compile(
    r"os\.(walk|ch(dir|mod)|(mk|rm)dir|re(move|name)|utime|(put|unset)env)"
)
_COMPILED = (".so", ".dylib", ".pyd")
_OPENS_THROUGH_PYTHON = ("numpy", "numpy.libs", "yaml")
_ALWAYS_CHANGING = ("/proc", "/sys", "/dev/null", "/dev/random", "/dev/urandom")

_files_named = cache(user_files.files_named)


def libraries() -> dict[str, str]:
    """The version of each that has been imported."""
    modules = ((name, module) for name, module in list(sys.modules.items()) if "." not in name)
    versions = {
        name: vars(module).get("__version__")
        for name, module in modules
        if isinstance(module, ModuleType) and name not in sys.stdlib_module_names
    }
    return {name: str(text) for name, text in sorted(versions.items()) if isinstance(text, str)}


class Inputs:
    """Paths are relative to `folder` for the files within it."""

    def __init__(self, folder: Path, is_whole_folder: bool, turns: Turns) -> None:
        self._folder, self._is_whole_folder, self._turns = folder, is_whole_folder, turns
        self._seen: dict[str, str] = {}
        self._named: dict[str, str] = {}
        self._written: set[str] = set()
        self._made: set[str] = set()  # written from their start
        self._first_sources: set[str] = set()
        self._imported: set[str] = set()
        self._own = threading.local()  # whether this thread is reading for us

    def watch(self) -> None:
        sys.addaudithook(self._on_event)
        # Python raises no event for these.
        self._tap(type(os.environ), "__getitem__", self._on_variable)
        self._tap(type(os.environ), "__iter__", self._on_variables)
        self._tap(builtins, "__import__", self._on_import)
        for name in ("stat", "lstat", "access", "readlink"):
            self._tap(os, name, self._on_status)
        self._tap(_posixsubprocess, "fork_exec", lambda *_: self._note(UNSEEN + "a process"))
        self._tap(_posixshmem, "shm_open", lambda *_: self._note(UNSEEN + "shared memory"))
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """It finds nothing, and is told of every module that is sought."""
        self._hear(self._on_search, name, path)

    def note_named(self, modules: Iterable[ModuleType]) -> None:
        """Call it after each load, with the program's own modules."""
        files = {module: vars(module).get("__file__") for module in modules}
        with self._unwatched():
            for module, file in ((module, Path(file)) for module, file in files.items() if file):
                held = (str(v) for v in vars(module).values() if isinstance(v, str | PurePath))
                texts = _texts_in(file) | {v for v in held if len(v) < user_files.LONGEST_PATH}
                for path in _files_named(texts, file.parent, Path.cwd()):
                    name = self._name_of_file(path)
                    if name not in self._named and _has_content(path):
                        self._named[name] = self.digest(name)
        self._first_sources = self._first_sources or {
            self._name(Path(file)) for file in files.values() if file
        }

    def so_far(self) -> dict[str, str]:
        """The digest of each, as it was when the program last read it."""
        named = {name: d for name, d in self._named.items() if name not in self._written}
        return {
            CONTENT * (name in self._first_sources) + name: digest
            for name, digest in sorted((named | self._seen).items())
        }

    def digest(self, name: str) -> str:
        """As it is now, or empty if it is gone."""
        kinds: dict[str, Callable[[str], object]] = {
            STATUS: self._status,
            LISTING: self._listing,
            MODULE: self._module,
            VARIABLES: lambda _: sorted(os.environ),
            LIBRARY: lambda at: _stamps(Path(at)),
            WORKING_FOLDER: lambda _: self._name(Path.cwd()),
            UNSEEN: str,
            VARIABLE: os.environ.__getitem__,
        }
        with self._unwatched(), suppress(KeyError, OSError, ValueError):
            if name.startswith(CONTENT) or not name.startswith(VARIABLE):
                path = self._folder / name.removeprefix(CONTENT)
                return user_files.file_digest(path) if is_file(path) else ""
            kind = next(filter(name.startswith, kinds))
            found = repr(kinds[kind](name.removeprefix(kind)))
            # A variable's is short, since it may be a secret.
            return hashlib.sha256(found.encode()).hexdigest()[: 6 if kind == VARIABLE else 16]
        return ""

    def _note(self, name: str) -> None:
        self._seen[name] = self.digest(name)

    @contextmanager
    def _unwatched(self) -> Iterator[None]:
        before, self._own.is_reading = getattr(self._own, "is_reading", False), True
        try:
            yield
        finally:
            self._own.is_reading = before

    def _hear(self, listener: Callable[..., None], *arguments: Any) -> None:
        """Pass on what was done for the program, with the frame that did it."""
        if not getattr(self._own, "is_reading", False):
            frame = sys._getframe(2)
            if self._is_for_program(frame):
                with self._unwatched():
                    listener(frame, *arguments)

    def _is_for_program(self, frame: FrameType | None) -> bool:
        """Whether its code asked, perhaps through a library, or through ours in its own turn."""
        is_its_turn, is_importing = self._turns.who != SIMULATOR, False
        while frame:
            file = frame.f_code.co_filename
            if _is_programs(file):
                return True
            is_importing |= file.startswith("<frozen importlib")
            if file not in (__file__, loading.__file__) and _is_simulators(file):
                return is_its_turn and not is_importing
            frame = frame.f_back
        return True  # a thread that it started

    def _tap(self, owner: Any, name: str, listener: Callable[..., None]) -> None:
        function = getattr(owner, name)

        @wraps(function)
        def tapped(*arguments: Any, **keywords: Any) -> Any:
            try:
                return function(*arguments, **keywords)
            finally:
                if arguments:
                    self._hear(listener, *arguments)

        setattr(owner, name, tapped)
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            able.update([tapped] if function in able else [])

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._hear(self._on_open, arguments[0], arguments[2])
        elif event in ("os.listdir", "os.scandir"):
            self._hear(self._on_listing, arguments[0] or os.curdir)
        elif event == "import" and arguments[1]:  # only compiled modules come with their file
            self._hear(self._on_open, arguments[1], os.O_RDONLY)
        elif event.startswith(_OUTWARD_EVENTS) and not _HARMLESS_EVENT.fullmatch(event):
            self._hear(lambda _: self._note(UNSEEN + event))

    def _on_variable(self, frame: FrameType, environment: Any, name: str) -> None:
        """As they are imported, libraries ask for hundreds that nobody sets. Some copy them all."""
        is_copy = frame.f_code.co_name in ("copy", "__iter__")
        is_programs = _is_programs(_behind(frame, "os", "collections.abc"))
        if is_programs or (not is_copy and (name in environment or not _is_importing_library())):
            self._note(VARIABLE + os.fsdecode(name))

    def _on_variables(self, frame: FrameType, _environment: Any) -> None:
        if _is_programs(_behind(frame, "os", "collections.abc")):
            self._note(VARIABLES)

    def _on_import(self, frame: FrameType, name: str, *_: Any) -> None:
        """A library that we have imported already is not sought or opened again."""
        if name not in self._imported and _is_programs(frame.f_code.co_filename):
            self._imported.add(name)
            module = sys.modules.get(top := name.partition(".")[0])
            if top in sys.stdlib_module_names and top not in _SEEN_MODULES:
                self._note(UNSEEN + top)
            if file := isinstance(module, ModuleType) and vars(module).get("__file__"):
                self._is_in_library(Path(file))

    def _on_search(self, frame: FrameType, name: str, path: Iterable[str] | None) -> None:
        if _is_programs(_behind(frame, "importlib", __name__)):
            for folder in (Path(at).absolute() for at in path or sys.path):
                self._note(MODULE + self._name(folder / name.rpartition(".")[2]))

    def _on_status(self, _frame: FrameType, file: Any, *_: Any) -> None:
        if (path := self._path_of(file)) and self._name(path) not in self._made:
            self._note(STATUS + self._name(path))

    def _on_listing(self, frame: FrameType, folder: Any) -> None:
        is_for_import = frame.f_code.co_filename.startswith("<frozen importlib")
        if not is_for_import and (path := self._path_of(folder)):
            self._note(LISTING + self._name(path))

    def _on_open(self, _frame: FrameType, file: Any, flags: int) -> None:
        if isinstance(file, str) and file.endswith(".pyc"):
            with suppress(ValueError):
                file = source_from_cache(file)
        if not (path := self._path_of(file)):
            return
        name = self._name_of_file(path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(name)
        if flags & (os.O_TRUNC | os.O_EXCL):
            self._made.add(self._name(path))
        if flags & os.O_WRONLY or self._name(path) in self._made:
            return
        self._note(name)
        if path.suffix in _COMPILED:
            self._note(UNSEEN + "compiled code")
        elif path.exists() and not is_file(path):  # a folder's files can be opened through it
            self._note(UNSEEN + "a pipe, a device or a folder")

    def _path_of(self, file: Any) -> Path | None:
        """None for what another digest stands for, or nothing can."""
        if not isinstance(file, str | bytes | os.PathLike):
            return None
        path = user_files.absolute(file)
        if self._is_in_library(path) or user_files.is_compile_cache(path):
            return None
        if not os.path.isabs(file):  # noqa: PTH117
            self._note(WORKING_FOLDER)
        return None if any(map(path.is_relative_to, _ALWAYS_CHANGING)) else path

    def _is_in_library(self, path: Path) -> bool:
        """An installed one is noted whole."""
        if _is_programs(str(path)):
            return False
        library = None if path.is_relative_to(OURS) else installed_as(path)
        if library and library.suffix == ".dist-info" and _is_importing_library():
            return True  # some look through them all
        if library and LIBRARY + str(library) not in self._seen:
            self._note(LIBRARY + str(library))
            is_compiled = any(name.endswith(_COMPILED) for name, *_ in _stamps(library))
            if is_compiled and library.name not in _OPENS_THROUGH_PYTHON:
                self._note(UNSEEN + "compiled code")
        return True

    def _name(self, path: Path) -> str:
        if not path.is_relative_to(self._folder):
            return str(path)
        name = path.relative_to(self._folder).as_posix()
        return f"./{name}" if name.startswith(VARIABLE) else name

    def _name_of_file(self, path: Path) -> str:
        """Its bare path, if it belongs in the program's own digest and is not there yet."""
        is_users = locations.is_own(str(path)) or not user_files.is_systems(path)
        is_new = is_file(path) and not self._is_in_whole_folder(path)
        return CONTENT * (not (is_users and is_new)) + self._name(path)

    def _is_in_whole_folder(self, path: Path) -> bool:
        if not (self._is_whole_folder and path.is_relative_to(self._folder)):
            return False
        within = (path, *path.parents)[: len(path.relative_to(self._folder).parts)]
        return not any(map(user_files.is_clutter, within))

    def _status(self, name: str) -> object:
        """A zip is unpacked anew for each audit, so its files' dates say nothing."""
        path = self._folder / name
        place = self._name(path.resolve()), path.exists() and path.stat().st_mode
        if is_file(path) and not self._is_in_whole_folder(path):
            return *place, path.stat().st_size, path.stat().st_mtime_ns
        return place

    def _listing(self, name: str) -> object:
        """An entry of `scandir` also tells its size and date."""
        entries = sorted((self._folder / name).iterdir())
        return [self._status(str(each)) for each in entries if each.name != "__pycache__"]

    def _module(self, name: str) -> object:
        path = self._folder / name
        found = PathFinder.find_spec(path.name, [str(path.parent)])
        return found and Path(found.origin or "").name


def _is_importing_library() -> bool:
    files = (frame.f_code.co_filename for frame in locations.stack())
    inner = takewhile(lambda file: not _is_programs(file), files)
    return any(file.startswith("<frozen importlib") for file in inner)


def _behind(frame: FrameType, *packages: str) -> str:
    """The file of the innermost caller that is in none of these."""
    within = tuple(f"{package}." for package in packages)
    while frame.f_back and f"{frame.f_globals.get('__name__')}.".startswith(within):
        frame = frame.f_back
    return frame.f_code.co_filename


@cache
def _is_simulators(file: str) -> bool:
    homes = (OURS, *(root / "CybORG" for root in locations.roots[1:]))
    return any(map(Path(file).is_relative_to, homes))


@cache
def _is_programs(file: str) -> bool:
    """Whether a file is the user's, within the program's folder or outside it."""
    is_others = file.startswith("<") or is_library(file) or _is_simulators(file)
    return locations.is_own(file) or not is_others


def _stamps(library: Path) -> list[tuple[str, int, int]]:
    """A library can change without changing its version."""
    files = [library] if is_file(library) else sorted(library.rglob("*"))
    statuses = {f: f.stat() for f in files if "__pycache__" not in f.parts and is_file(f)}
    return [(file.name, each.st_size, each.st_mtime_ns) for file, each in statuses.items()]


@cache
def _texts_in(source: Path) -> frozenset[str]:
    return user_files.texts_in(source.read_bytes())


def _has_content(path: Path) -> bool:
    return _is_programs(str(path)) and not user_files.is_systems(path) and path.stat().st_size > 0

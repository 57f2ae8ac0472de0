"""Answering `import CybORG` with a game's classes, and with a fork's own files on top."""

import builtins
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from cage_audit.compat import forks, launch, upstream
from cage_audit.compat.added_imports import added_imports
from cage_audit.compat.guards import Absent, AbsentClass, Compiled, Lacking, ReadOnlyDict
from cage_audit.compat.limits import is_program, stop
from cage_audit.compat.substitutes import Substitutes
from cage_audit.compat.upstream import ROOT

_PRINT, _OWN = print, {"_game", "_sources"}
_contents = vars(ModuleType)["__dict__"].__get__


@dataclass(frozen=True)
class Catalogue:
    """A game's. Modules are named without `CybORG.`, and files by their path in the package."""

    homes: dict[str, str]  # by pattern of the original's modules: ours, with what they define
    simulator: str  # the pattern of the files whose work the engine does
    replaced: list[list[str]]  # the other files that we have. A change to one unseats its group.
    engine: str = "env"  # the home that leads to compiled code
    optional: tuple[str, ...] = ()  # homes that a Python without our libraries does without
    revisions: tuple[str, ...] = ()  # earlier ones. NAME.json holds the files that differ in each.
    furnish: Callable[[Path], None] = lambda package: None  # data files, where there is no checkout


class _Module(ModuleType):
    """It has the original's names and no others. Each is looked up on its first use."""

    _game: "_Game"
    _sources: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [n for n in self._sources if n[0] != "_" and (self._sources[n] or n.isupper())]
        if name not in self._sources:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        _contents(self)[name] = value = self._game.look_up(self.__name__, name)
        return value

    def __setattr__(self, name: str, value: Any = None) -> None:
        """The original's code would read any name that its module has, and any built-in one."""
        if name in self._sources:
            # CybORG names a module after its class, and importing the one must not hide the other.
            is_import = type(value) in (ModuleType, _Module) and value.__name__.endswith(f".{name}")
            if not is_import and value is not getattr(self, name):
                stop(f"a replacement for {self.__name__}.{name}")
        elif name in vars(builtins) and name[0] != "_":
            stop(f"a replacement for {name} in {self.__name__}")
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        setattr(self, name, None)  # for its check
        super().__delattr__(name)

    def __dir__(self) -> list[str]:
        return list({*_contents(self), *self._sources} - _OWN)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        if is_program(sys._getframe(1)):  # some libraries go through every module that is loaded
            for name in self.__all__:
                getattr(self, name)
        return ReadOnlyDict({k: v for k, v in _contents(self).items() if k not in _OWN})


class _Game:
    """The finder and loader of one game's modules."""

    def __init__(self, name: str, checkout: Path | None) -> None:
        self._name, self._checkout = name, checkout
        self._catalogue: Catalogue = import_module(f"{__package__}.{name}.catalogue").CATALOGUE
        self._known = upstream.files_of(name)
        self._files = {upstream.module_of(file): file for file in self._known if file[-3:] == ".py"}
        self._packages = {module.rpartition(".")[0] for module in self._files}
        self._changed = self._admit(checkout) if checkout else set()
        self._loaded: dict[str, ModuleType] = {}

    def _admit(self, fork: Path) -> set[str]:
        """The files of its own that will run. It stops if one of them may change a rule."""
        changed = forks.changed_files(fork, self._known)
        for revision in self._catalogue.revisions:
            files = upstream.files_of(self._name, revision)
            earlier = self._known | {file: self._known[file] | files[file] for file in files}
            if all(added_imports(fork, file, earlier) is not None for file in files):
                self._known, changed = earlier, forks.changed_files(fork, earlier)
                os.environ.setdefault(launch.REVISION_VARIABLE, revision)
        altered = []
        for file in sorted(f for f in changed if re.match(self._catalogue.simulator, f)):
            if (names := added_imports(fork, file, self._known)) is None:
                altered.append(file)
            else:
                changed.remove(file)
                gained = upstream.File(names=self._known[file]["names"] | names)
                self._known = self._known | {file: self._known[file] | gained}
        if altered:
            others = f", and {len(altered) - 1} more of its files" * (len(altered) > 1)
            stop(f"a fork's own simulator: it has changed {fork}/{altered[0]}{others}")
        return changed

    @cached_property
    def _folder(self) -> Path:
        """Programs look for the package's folder, and evaluators write their results into it."""
        if self._checkout:
            return self._checkout
        with suppress(ImportError, OSError):  # a submission's own Python may lack platformdirs
            from cage_audit.core.files import cache_folder

            folder = cache_folder() / self._name / ROOT
            (folder / "Evaluation").mkdir(parents=True, exist_ok=True)
            with suppress(ImportError):
                self._catalogue.furnish(folder)
            return folder
        return Path(__file__).with_name(ROOT)

    def find_spec(self, name: str) -> ModuleSpec | None:
        within = name.split(".")[1:]
        if self._checkout and not self._is_ours(name):
            folder = self._checkout.joinpath(*within).parent
            spec = PathFinder.find_spec(name, [str(folder)])
            if spec and (spec.loader or name not in self._files):
                return spec
        if name not in self._files and name not in self._packages:
            return None
        file = self._files.get(name, "")
        spec = ModuleSpec(name, self, origin=str(self._folder / file))  # type: ignore[arg-type]
        spec.has_location = bool(file)
        if name in self._packages or file.endswith("__init__.py"):
            spec.submodule_search_locations = [str(self._folder.joinpath(*within))]
        return spec

    def _is_ours(self, module: str) -> bool:
        file = self._files.get(module)
        if file is None or re.match(self._catalogue.simulator, file):
            return file is not None
        if file.endswith("__init__.py"):  # it hands on what the files below it define
            below = file.removesuffix("__init__.py") or file
            return not any(other.startswith(below) for other in self._changed)
        groups = self._catalogue.replaced
        return any(file in group and self._changed.isdisjoint(group) for group in groups)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = _Module(spec.name)
        sources = self._known.get(self._files.get(spec.name, ""), {}).get("names", {})
        _contents(module).update(_game=self, _sources=sources)
        return module

    def exec_module(self, module: ModuleType) -> None:
        pass

    def get_code(self, name: str) -> CodeType:
        """For `python -m`."""
        if not hasattr(home := self._home_of(name), "main"):
            stop(f"running {name}")
        return compile(f"from {home.__name__} import main\nmain()", name, "exec")

    def look_up(self, module: str, name: str) -> Any:
        source = self._known[self._files[module]]["names"][name]
        if isinstance(source, str):
            origin, _, own = source.partition(":")
            if (origin, own) != (module, name):
                try:
                    if own:  # which may be a module that is not loaded yet
                        return getattr(__import__(origin, fromlist=[own]), own)
                    return import_module(origin)
                except ImportError:
                    return self._placeholder(origin, own) if own else Absent(origin)
        with suppress(AttributeError):
            return getattr(self._home_of(module), name)
        if isinstance(source, list):
            return source[0]
        return self._placeholder(module, name) if source else Absent(f"{module}.{name}")

    def _home_of(self, module: str) -> Any:
        for pattern, home in self._catalogue.homes.items():
            if re.fullmatch(pattern, module.partition(".")[2]):
                with suppress(*[ImportError] * (home in self._catalogue.optional)):
                    return self._loaded.get(home) or self._load(home)
                break
        return None

    def _load(self, home: str) -> ModuleType:
        theirs, builtins.print = builtins.print, _PRINT  # Numba looks at it as it loads
        try:
            self._loaded[home] = import_module(f".{home}", f"{__package__}.{self._name}")
            if home == self._catalogue.engine:
                with suppress(ImportError):
                    import_module("numba.core.typing.builtins")
        finally:
            builtins.print = theirs
        self._rename_classes()
        return self._loaded[home]

    def _rename_classes(self) -> None:
        """So that they print, pickle and lead to their files as the original's do."""
        homes = (f"{__package__}.{self._name}.{home}" for home in self._catalogue.homes.values())
        for home in filter(None, map(sys.modules.get, homes)):
            for kind in [kind for kind in vars(home).values() if issubclass(type(kind), type)]:
                upstream.original_of(kind)  # it is kept, and could not be told afterwards
                original = upstream.classes_of(self._name).get(kind.__name__)
                if (
                    original
                    and kind.__module__.startswith(__package__)
                    and self._is_ours(original.module)
                ):
                    type.__setattr__(kind, "__module__", original.module)
                    import_module(original.module)

    def _placeholder(self, module: str, name: str) -> Any:
        classes = upstream.classes_of(self._name)
        if (original := classes.get(name)) is None:

            def function(*arguments: Any, **named: Any) -> NoReturn:
                stop(f"{module}.{name}")

            return function
        contents: dict[str, Any] = {"__module__": module, "_is_absent": True}
        contents |= {each: Lacking() for each in original.attributes}
        contents |= {each: Compiled() for each in original.methods}
        bases = [getattr(import_module(classes[n].module), n) for n in original.ancestors[:1]]
        return AbsentClass(name, tuple(bases), contents, hooks="")

    def check_modules(self) -> None:
        for package in ("Agents.SimpleAgents", "Simulator") if self._checkout else ():
            import_module(f"{ROOT}.{package}")  # CybORG always runs these, with a fork's patches
        for name in self._files.keys() & sys.modules.keys():
            if type(sys.modules[name]) is not _Module and self._is_ours(name):
                stop(f"a replacement for the module {name}")


class _Finder:
    """It waits for the first import, by which time the program has set its `sys.path`."""

    def __init__(self, game: str | None, folders: Sequence[Path] | None) -> None:
        self._name, self._folders = game, folders
        self.game: _Game | None = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] != ROOT:
            return None
        if self.game is None:
            checkout = forks.checkout_among(
                self._places() if self._folders is None else self._folders
            )
            if self._name is None:
                self._name = os.environ[launch.GAME_VARIABLE] = launch.game_of(checkout)
            self.game = _Game(self._name, checkout)
        return self.game.find_spec(name)

    def _places(self) -> list[Path]:
        """Where Python would have found CybORG, and then the folders around the program."""
        specs = (finder.find_spec(ROOT, None) for finder in sys.meta_path if finder is not self)
        found = [
            folder for spec in specs if spec for folder in spec.submodule_search_locations or ()
        ]
        here = launch.program_folder()
        return [*(Path(folder).parent for folder in found), here, *here.parents]


def _finder() -> _Finder | None:
    return next((finder for finder in sys.meta_path if isinstance(finder, _Finder)), None)


def check_modules() -> None:
    """As a simulator is built: stop if the program has put a module of its own in our place."""
    if (finder := _finder()) and finder.game:
        finder.game.check_modules()


def install(game: str | None = None, folders: Sequence[Path] | None = None) -> None:
    """Answer `import CybORG` from now on. A fork is sought in `folders`, if they are given."""
    if _finder() and folders is None:
        return
    if ROOT in sys.modules:
        raise ImportError(
            "CybORG is imported already. Restart Python, and import cage_audit.cyborg first."
        )
    sys.meta_path.insert(0, _Finder(game, folders))
    if folders is None:
        sys.meta_path.append(Substitutes())

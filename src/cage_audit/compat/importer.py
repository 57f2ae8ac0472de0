"""Serving a game's classes under CybORG's module names, with a fork's own files on top."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from cage_audit.compat import forks, launch
from cage_audit.compat.limits import Absent, stop
from cage_audit.compat.substitutes import Substitutes

_ROOT = "CybORG"


@dataclass(frozen=True)
class Catalogue:
    """A game's. Modules are named without `CybORG.`, and files by their path in the package."""

    offered: dict[str, dict[str, str]]  # by pattern of modules: our module, and the names in it
    lacking: dict[str, str]  # by pattern of modules: the other names that `import *` brings
    simulator: str  # the pattern of the files whose work the engine does
    replaced: list[list[str]]  # the other files that we have. A change to one unseats its group.
    borrowed: dict[str, str] = field(default_factory=dict)  # classes, by the module to ask
    revisions: tuple[str, ...] = ()  # earlier ones. NAME.json holds the files that differ in each.
    anchor: str | None = None  # the file by whose path programs find the package's folder


class _Module(ModuleType):
    """Names are looked up on first use, so that a program loads only what it imports."""

    _game: "_Game"

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return self._game.star_names(self.__name__)
        if name.startswith(("_", "pytest")):
            raise AttributeError(name)
        vars(self)[name] = value = self._game.look_up(self.__name__, name)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        is_ours = name[0] != "_" and name in self._game.names_in(self.__name__)
        if is_ours and not isinstance(value, ModuleType) and value is not getattr(self, name):
            stop(f"a replacement for {self.__name__}.{name}")
        # CybORG names a module after its class, and importing the one must not hide the other.
        if not (is_ours or (name == _ROOT and isinstance(value, ModuleType))):
            super().__setattr__(name, value)

    def _use(self, *arguments: Any, **named: Any) -> NoReturn:
        stop(self.__name__)

    __call__ = __mro_entries__ = __instancecheck__ = _use


class _Game:
    """The finder and loader of one game's modules."""

    def __init__(self, name: str, checkout: Path | None) -> None:
        self._package = f"cage_audit.compat.{name}"
        home = import_module(f"{self._package}.catalogue")
        self._catalogue: Catalogue = home.CATALOGUE
        folder = Path(str(home.__file__)).parent
        digests = forks.known_files(folder / "upstream.json")
        self._files = {_module_of(file): file for file in digests if file.endswith(".py")}
        self._name, self._checkout = name, checkout
        self._changed = forks.changed_files(checkout, digests) if checkout else set()
        for revision in self._catalogue.revisions:
            earlier = forks.known_files(folder / f"{revision}.json")
            if checkout and earlier.keys() <= self._changed - forks.changed_files(
                checkout, earlier
            ):
                self._changed -= earlier.keys()
                os.environ.setdefault(launch.REVISION_VARIABLE, revision)
        altered = sorted(f for f in self._changed if re.match(self._catalogue.simulator, f))
        if altered:
            others = f", and {len(altered) - 1} more of its files" * (len(altered) > 1)
            stop(f"a fork's own simulator: it has changed {checkout}/{altered[0]}{others}")

    def find_spec(self, name: str) -> ModuleSpec | None:
        within = name.split(".")[1:]
        folder = self._checkout and self._checkout.joinpath(*within[:-1])
        if folder and within and not self._is_ours(name):
            spec = PathFinder.find_spec(name, [str(folder)])
            if spec and (spec.loader or name not in self._files):
                return spec
        is_package = any(module.startswith(f"{name}.") for module in self._files)
        if not (is_package or name in self._files):
            return None
        spec = ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        if is_package and self._checkout:
            spec.submodule_search_locations = [str(self._checkout.joinpath(*within))]
        return spec

    def _is_ours(self, module: str) -> bool:
        file = self._files.get(module)
        if file is None or re.match(self._catalogue.simulator, file):
            return file is not None
        if file.endswith("__init__.py"):  # it hands on what the files below it define
            return not any(
                other.startswith(file.removesuffix("__init__.py")) for other in self._changed
            )
        groups = self._catalogue.replaced
        return any(file in group and self._changed.isdisjoint(group) for group in groups)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = _Module(spec.name)
        vars(module)["_game"] = self
        return module

    def exec_module(self, module: ModuleType) -> None:
        if self._catalogue.anchor and module.__name__ == _module_of(self._catalogue.anchor):
            module.__file__ = str((self._checkout or self._own_folder()) / self._catalogue.anchor)

    def _own_folder(self) -> Path:
        """Evaluators write their results into the package."""
        from cage_audit.core.files import cache_folder

        folder = cache_folder() / self._name / _ROOT
        (folder / "Evaluation").mkdir(parents=True, exist_ok=True)
        return folder

    def get_code(self, name: str) -> CodeType:
        """For `python -m`."""
        return compile(f"from {name} import main\nmain()", name, "exec")

    def names_in(self, module: str) -> dict[str, str]:
        return {
            name: home
            for pattern, homes in self._catalogue.offered.items()
            if re.fullmatch(pattern, module.partition(".")[2])
            for home, names in homes.items()
            for name in names.split()
        }

    def star_names(self, module: str) -> list[str]:
        patterns = self._catalogue.lacking.items()
        lacking = (
            names for pattern, names in patterns if re.fullmatch(pattern, module.partition(".")[2])
        )
        return [*self.names_in(module), *[_ROOT] * (module == _ROOT), *" ".join(lacking).split()]

    def look_up(self, module: str, name: str) -> Any:
        if home := self.names_in(module).get(name):
            return getattr(import_module(f".{home}", self._package), name)
        source = f"{_ROOT}.{self._catalogue.borrowed.get(name, '')}"
        if name in self._catalogue.borrowed and module != source:
            return getattr(import_module(source), name)
        if self.find_spec(f"{module}.{name}"):
            return import_module(f"{module}.{name}")
        for homes in self._catalogue.offered.values():  # a class that the module merely imports
            for home, names in homes.items():
                if name in names.split() and not name.isupper():
                    return getattr(import_module(f".{home}", self._package), name)
        return Absent(f"{module}.{name}")


def _module_of(file: str) -> str:
    return f"{_ROOT}/{file}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")


class _Finder:
    """It waits for the first import, by which time the program has set its `sys.path`."""

    def __init__(self, game: str | None, folders: Sequence[Path] | None) -> None:
        self._name, self._folders = game, folders
        self._game: _Game | None = None

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] != _ROOT:
            return None
        if self._game is None:
            checkout = forks.checkout_among(
                self._places() if self._folders is None else self._folders
            )
            if self._name is None:
                self._name = os.environ[launch.GAME_VARIABLE] = launch.game_of(checkout)
            self._game = _Game(self._name, checkout)
        return self._game.find_spec(name)

    def _places(self) -> list[Path]:
        """Where Python would have found CybORG, and then the folders around the program."""
        specs = (finder.find_spec(_ROOT, None) for finder in sys.meta_path if finder is not self)
        found = [
            folder for spec in specs if spec for folder in spec.submodule_search_locations or ()
        ]
        here = launch.program_folder()
        return [*(Path(folder).parent for folder in found), here, *here.parents]


def install(game: str | None = None, folders: Sequence[Path] | None = None) -> None:
    """Answer `import CybORG` from now on. A fork is sought in `folders`, if they are given."""
    if any(isinstance(finder, _Finder) for finder in sys.meta_path) and folders is None:
        return
    if _ROOT in sys.modules:
        raise ImportError(
            "CybORG is imported already. Restart Python, and import cage_audit.cyborg first."
        )
    sys.meta_path.insert(0, _Finder(game, folders))
    if folders is None:
        sys.meta_path.append(Substitutes())

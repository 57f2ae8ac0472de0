"""Importing a submission afresh, with every source of chance seeded."""

import ast
import importlib.util
import random
import secrets
import sys
from functools import cache
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

import numpy as np

from cage_audit.audit.runner import findings, locations
from cage_audit.compat import substitutes
from cage_audit.core.user_files import is_library

EVALUATOR = "evaluation"  # an entry to CAGE 2 is an edited copy of the challenge's
notes: dict[str, None] = {}
_foreign: set[str] = set()  # libraries have thousands of modules, so each is looked at once
_contents = vars(ModuleType)["__dict__"].__get__  # `vars` would make a lazy module load its names
_folder: list[Path] = []  # from which the program is imported
_imports: list[bool] = []  # whether the last, and any under way, have finished


@cache
def _compiled(filename: str) -> CodeType:
    source = Path(filename).read_bytes()
    try:
        return compile(source, filename, "exec", dont_inherit=True)
    except SyntaxError as error:
        if "from __future__" not in error.msg:
            raise
        where = locations.place(filename, error.lineno or 1)
    # The challenge's own example has this fault, and submissions are copied from it.
    notes[f"Python refuses {where}, unless it comes first. It was run as if it did."] = None
    tree = ast.parse(source)
    tree.body.sort(key=lambda node: getattr(node, "module", "") != "__future__")
    return compile(tree, filename, "exec", dont_inherit=True)


class _OwnLoader(machinery.SourceFileLoader):
    """It compiles once, and writes nothing into the submission."""

    def get_code(self, fullname: str) -> CodeType:
        return _compiled(self.path)


def _distrust_users_bytecode() -> None:
    """It may be older than its source, however the module is found and wherever it lies."""
    usual = machinery.SourceFileLoader.get_code

    def get_code(loader: Any, name: str) -> CodeType | None:
        if is_library(loader.path) or "CybORG" in Path(loader.path).parts:
            return usual(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    machinery.SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def _own_finder(folder: str) -> machinery.FileFinder:
    if not (locations.is_own(folder) and Path(folder).is_dir()):
        raise ImportError
    return machinery.FileFinder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_OwnLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


def _is_asked_by_submission() -> bool:
    files = (frame.f_code.co_filename for frame in locations.stack())
    return locations.is_own(
        next((f for f in files if not locations.is_simulator(f) and f[0] != "<"), "")
    )


def _note_missing(library: str) -> None:
    notes[
        f"The submission tried to use {library}, which its Python lacks, and went on without. "
        "If it then plays a fallback, give --python a Python that has it."
    ] = None


class _LastResort(substitutes.Substitutes):
    """Asked for the modules that nothing else could find."""

    def answers(self, name: str) -> bool:
        is_asked = _is_asked_by_submission()
        if is_asked and name not in substitutes.NAMES:
            _note_missing(name.partition(".")[0])
        return is_asked and name in substitutes.NAMES

    def rest_of_ray(self, name: str) -> NoReturn:
        if name.startswith("__") or not _is_asked_by_submission():
            raise AttributeError(name)
        _note_missing("ray")
        raise ModuleNotFoundError("No module named 'ray'")


def prepare_imports(folder: Path) -> None:
    _folder[:] = [folder]
    _distrust_users_bytecode()
    sys.path_hooks.insert(0, _own_finder)
    sys.path_importer_cache.clear()
    sys.meta_path.append(_LastResort())
    sys.path.insert(0 if locations.roots[0] == folder else len(sys.path), str(folder))


def own_modules() -> dict[str, ModuleType]:
    def is_own(module: Any) -> bool:
        spec = _contents(module).get("__spec__") if isinstance(module, ModuleType) else None
        if spec is None or isinstance(spec.loader, machinery.ExtensionFileLoader):
            return False  # compiled code cannot be imported twice
        homes = [spec.origin] if spec.origin else spec.submodule_search_locations or []
        return any(map(locations.is_own, homes))

    unsorted = {name: sys.modules.get(name) for name in sorted({*sys.modules} - _foreign)}
    _foreign.update(name for name, module in unsorted.items() if not is_own(module))
    return {name: module for name, module in unsorted.items() if module and name not in _foreign}


def own_sources() -> list[str]:
    """The files that the submission has imported."""
    return sorted(filter(None, (vars(module).get("__file__") for module in own_modules().values())))


def seed_samplers(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def import_afresh(entry: str, seed: int) -> ModuleType:
    """Nothing that the submission remembered is left, so no episode depends on another."""
    for name in own_modules():
        del sys.modules[name]
    # An unseeded numpy generator, such as an agent's or a space's, asks this for its entropy.
    stream = random.Random(f"entropy {seed}")
    vars(np.random.bit_generator)["randbits"] = lambda count: (
        secrets.randbits(count) if findings.depth else stream.getrandbits(count)
    )
    seed_samplers(seed)
    _imports.append(False)
    module = _import(entry)
    _imports[:] = [True]
    return module


def is_reloading() -> bool:
    return _imports == [True, False]


def _import(entry: str) -> ModuleType:
    package, _, _ = entry.rpartition(".")
    if locations.roots[0] != _folder[0]:  # it is installed
        return importlib.import_module(entry)
    if package:  # its modules may import one another by either name
        if (inner := str(_folder[0] / package)) in sys.path:
            sys.path.remove(inner)  # or its submission.py would pass for the package
        importlib.import_module(package)
        sys.path.insert(1, inner)
        return importlib.import_module(entry)
    # By its path, since the file may be called anything, such as random.py or my-policy.py.
    name = entry if entry == "submission" else f"policy_{entry}"
    file = str(_folder[0] / f"{entry}.py")
    spec = importlib.util.spec_from_file_location(name, file, loader=_OwnLoader(name, file))
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

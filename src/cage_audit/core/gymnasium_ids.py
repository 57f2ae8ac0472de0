"""The Gymnasium ids, which `import cage_audit` registers without importing Gymnasium.

`cage-audit python` loads this package before a program's first line. Importing numpy then would
be too early for a program that sets its threads.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from typing import Any, NoReturn


def register_on_import() -> None:
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _Finder())


def _register(gymnasium: Any) -> None:
    for game, single in (("cage2", "cage_audit:cage2_env"), ("cage4", f"{__name__}:_no_single")):
        many = f"{__name__}:_{game}_vector"
        gymnasium.register(f"cage_audit/{game.title()}-v0", single, vector_entry_point=many)


class _Finder:
    """Lets the usual finders find Gymnasium, and registers the ids once it has loaded."""

    _is_searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = find_spec(name)
        finally:
            self._is_searching = False
        if spec and spec.loader:
            loader: Any = spec.loader
            load = loader.exec_module

            def load_and_register(module: Any) -> None:
                load(module)
                _register(module)

            loader.exec_module = load_and_register
        return spec


def _cage2_vector(num_envs: int, **options: Any) -> Any:
    from cage_audit import vector_env

    return vector_env(num_envs, "cage2", **options)


def _cage4_vector(num_envs: int, **options: Any) -> Any:
    from cage_audit import vector_env

    return vector_env(num_envs, "cage4", **options)


def _no_single(**options: Any) -> NoReturn:
    raise ValueError(
        "CAGE 4 has five agents. Use gymnasium.make_vec with a multiple of 5 environments, or "
        "cage_audit.parallel_env."
    )

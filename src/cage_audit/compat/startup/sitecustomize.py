"""Python runs this as it starts, in a program under `cage-audit python` and in its children."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path

if find_spec("cage_audit") and find_spec("numba"):  # a child may be another Python
    from cage_audit.compat.importer import install

    install()

_elsewhere = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
_hidden = PathFinder.find_spec(__name__, _elsewhere)
if _hidden and _hidden.loader:
    _hidden.loader.exec_module(module_from_spec(_hidden))

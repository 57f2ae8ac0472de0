"""The one change to a simulator's file that is known not to alter play: an added import.

It must bind a name that the file has no use for, from a module that only defines things.
"""

import ast
import builtins
import sys
from collections.abc import Iterator, Mapping
from importlib.util import resolve_name
from pathlib import Path

from cage_audit.compat import forks
from cage_audit.compat.upstream import ROOT, File, module_of

_NOISY = {"__future__", "__hello__", "__phello__", "antigravity", "idlelib", "this"}
_QUIET_LIBRARIES = {*sys.stdlib_module_names, "networkx", "numpy", "prettytable", "yaml"} - _NOISY
_QUIET_DECORATORS = {"abstractmethod", "classmethod", "dataclass", "property", "staticmethod"}

_Import = ast.Import | ast.ImportFrom


def added_imports(checkout: Path, file: str, known: Mapping[str, File]) -> dict[str, str] | None:
    """The names that a changed file has gained, as in `File`. None if it may play otherwise."""
    if "names" not in known[file] or (tree := _parsed(checkout / file)) is None:
        return None
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    taken, added = {*known[file]["names"], *vars(builtins), *used, "*"}, {}
    for node in [node for node in tree.body if isinstance(node, _Import)]:
        for alias in [alias for alias in node.names if _name_of(alias) not in taken]:
            if not _is_quiet(_target_of(node, alias, file), checkout, known, {file}):
                return None
            added[_name_of(alias)] = _source_of(node, alias, file)
            node.names.remove(alias)
        if not node.names:
            tree.body.remove(node)
    rest = ast.unparse(tree).encode()
    return added if forks.means_the_same(rest, known[file]["digests"]) else None


def _parsed(file: Path) -> ast.Module | None:
    try:
        return None if forks.is_hidden(file) else ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return None


def _name_of(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _target_of(node: _Import, alias: ast.alias, file: str) -> str:
    """The full dotted name of what is imported."""
    if isinstance(node, ast.Import):
        return alias.name
    package = ".".join([ROOT, *file.split("/")[:-1]])
    try:
        return f"{resolve_name('.' * node.level + (node.module or ''), package)}.{alias.name}"
    except ImportError:  # it reaches above the package
        return ""


def _source_of(node: _Import, alias: ast.alias, file: str) -> str:
    if isinstance(node, ast.Import):
        return alias.name if alias.asname else _name_of(alias)
    module, _, member = (target := _target_of(node, alias, file)).rpartition(".")
    return target if module == module_of(file) else f"{module}:{member}"


def _is_quiet(target: str, checkout: Path, known: Mapping[str, File], seen: set[str]) -> bool:
    """Whether every module on the way to a dotted name only defines things."""
    top, *parts = target.split(".")
    if top != ROOT:
        return top in _QUIET_LIBRARIES
    paths = ("/".join(parts[: length + 1]) for length in range(len(parts)))
    for file in (path + rest for path in paths for rest in ("/__init__.py", ".py")):
        path, original = checkout / file, known.get(file, File())
        if file in seen or not path.is_file():
            continue
        seen.add(file)
        if "names" in original and forks.is_unchanged(path, original["digests"]):
            continue
        if (tree := _parsed(path)) is None:
            return False
        for node in _run_on_import(tree):
            if isinstance(node, _Import):
                targets = (_target_of(node, alias, file) for alias in node.names)
                if not all(_is_quiet(each, checkout, known, seen) for each in targets):
                    return False
            elif _acts(node):
                return False
    return True


def _run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    deferred = node.body if isinstance(node, ast.FunctionDef) else []
    for child in ast.iter_child_nodes(node):
        if child not in deferred:
            yield from _run_on_import(child)


def _acts(node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return not {*map(ast.unparse, node.decorator_list)} <= _QUIET_DECORATORS
    if isinstance(node, ast.Attribute | ast.Subscript):
        return not isinstance(node.ctx, ast.Load)
    plain = ast.Assign | ast.AnnAssign | ast.Expr | ast.Pass
    return isinstance(node, ast.Call | ast.stmt) and not isinstance(node, plain)

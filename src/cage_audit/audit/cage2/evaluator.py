"""Finding the agent in an entrant's copy of the challenge's evaluator, without running its loop."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from cage_audit.audit.runner.answers import BadAnswerError
from cage_audit.audit.runner.turns import LOADING

_LOOPS = (ast.For, ast.While)
_CREDITS = {"TEAM": "team", "TECHNIQUE": "name_of_agent"}  # by the evaluator's names for them


def agent_of(module: ModuleType) -> Any:
    """Run those lines of its main block on which the agent depends. None if it is no evaluator."""
    file, names = str(module.__file__), vars(module)
    if "agent" in names or "wrap" not in names or not (found := _building(file)):
        return None
    name, code = found
    arguments, sys.argv = sys.argv, [file]  # so that its options have their defaults
    try:
        exec(code, names)
    finally:
        sys.argv = arguments
    return names[name]


def credits_of(module: ModuleType, agent: Any) -> object:
    """The NAME, TEAM and TECHNIQUE for its card."""
    texts = {
        target.id: node.value.value
        for node in ast.walk(_tree(str(module.__file__)))
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    found = {"NAME": type(agent).__name__} | {k: texts.get(v, "") for k, v in _CREDITS.items()}
    return SimpleNamespace(**{key: getattr(module, key, text) for key, text in found.items()})


@cache
def _tree(file: str) -> ast.Module:
    return ast.parse(Path(file).read_bytes(), file)


@cache
def _building(file: str) -> tuple[str, CodeType] | None:
    """The name of whatever the loop asks for actions, and the code that makes it."""
    blocks = (each.body for each in _tree(file).body if isinstance(each, ast.If | ast.FunctionDef))
    for block in blocks:
        for place, statement in enumerate(block):
            if name := next(_players(statement), None):
                lines = _needed_for(name, block[:place])
                if name in _written(statement) or not (lines or _is_global(name, file)):
                    raise BadAnswerError(
                        LOADING,
                        f"does not build {name} once, before the loop at line {statement.lineno}. "
                        "Add `agent = ...` at the top level of the file",
                    )
                return name, compile(ast.Module(lines, []), file, "exec")
    return None


def _is_global(name: str, file: str) -> bool:
    return any(name in _written(each) for each in _tree(file).body if isinstance(each, ast.Assign))


def _players(statement: ast.stmt) -> Iterator[str]:
    for loop in (node for node in ast.walk(statement) if isinstance(node, _LOOPS)):
        for node in ast.walk(loop):
            match node:
                case ast.Attribute(ast.Name(name), "get_action"):
                    yield name


def _needed_for(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    needed, kept = {name}, []
    for statement in reversed(statements):
        if needed & {*_written(statement), *_changed(statement, name)}:
            kept.append(statement)
            needed |= {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return kept[::-1]


def _written(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]


def _changed(statement: ast.stmt, agent: str) -> Iterator[str]:
    """As by `agent.load(path)`, `agent.epsilon = 0` or `load(agent)`."""
    for node in ast.walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Name("print"))):
                pass
            case ast.Expr(ast.Call(called, arguments, keywords)):
                yield from _root(called)
                given = [*arguments, *(each.value for each in keywords)]
                yield from (name for each in given for name in _root(each) if name == agent)
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                yield from _root(node)


def _root(node: ast.AST) -> Iterator[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id

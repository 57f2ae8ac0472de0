"""What a Python source means, apart from its comments, docstrings and layout."""

import ast
from functools import cache


@cache
def meaning_of(source: bytes) -> bytes:
    """Unlike `ast.dump`, it is the same in each version of Python."""
    return repr(_spelled(ast.parse(source))).encode()


def _spelled(node: object) -> object:
    if isinstance(node, list):
        return [_spelled(part) for part in node if not _is_remark(part)]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.AST):
        fields = ((name, _spelled(value)) for name, value in ast.iter_fields(node))
        return type(node).__name__, [field for field in fields if field[1] not in (None, [])]
    return node


def _is_remark(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)

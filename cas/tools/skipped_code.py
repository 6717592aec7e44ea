"""The parts of a Python file that a type checker passes over, although no comment tells it to."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Collection, Iterator
from itertools import dropwhile

from cas.tools.tool import Skipped

_TRUE_TO_A_CHECKER = ("TYPE_CHECKING", "MYPY")
_SETTLED_BY_A_CHECKER = ("platform", "version_info")  # of `sys`


def skipped_lines(source: bytes, kinds: Collection[Skipped]) -> list[range]:
    """The lines of each such part. There are none in a file that this Python cannot parse."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as those about escapes in its strings
            module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    parts = (part for node in ast.walk(module) for kind, part in _skipped_in(node) if part and kind in kinds)
    return [range(part[0].lineno, (part[-1].end_lineno or 0) + 1) for part in parts]


def _skipped_in(node: ast.AST) -> Iterator[tuple[Skipped, list[ast.stmt]]]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        arguments = (each for each in ast.walk(node.args) if isinstance(each, ast.arg))
        if not (node.returns or any(each.annotation for each in arguments)):
            yield "unannotated", [node]
    elif isinstance(node, ast.If) and (is_true := _value_to_a_checker(node.test)) is not None:
        yield "unreachable", node.orelse if is_true else node.body
    elif isinstance(node, ast.If) and _asks_about_the_system(node.test):
        yield "unreachable", [*node.body, *node.orelse]  # its settings decide which of the two
    for block in (getattr(node, name, None) for name in ("body", "orelse")):
        if isinstance(block, list):
            yield "unreachable", list(dropwhile(_may_go_on, block))[1:]


def _may_go_on(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assert):
        return _value_to_a_checker(statement.test) is not False and not _asks_about_the_system(statement.test)
    return not isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break)


def _asks_about_the_system(test: ast.expr) -> bool:
    return any(
        isinstance(each, ast.Attribute) and each.attr in _SETTLED_BY_A_CHECKER for each in ast.walk(test)
    )


def _value_to_a_checker(test: ast.expr) -> bool | None:
    """None if the condition may go either way."""
    match test:
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in _TRUE_TO_A_CHECKER:
            return True
        case ast.Constant(value=value):
            return bool(value)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            inner = _value_to_a_checker(operand)
            return None if inner is None else not inner
    return None

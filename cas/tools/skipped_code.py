"""The parts of a Python file that a type checker passes over, although no comment tells it to."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Collection, Iterator

from cas.tools.tool import Skipped

_TRUE_TO_A_CHECKER = ("TYPE_CHECKING", "MYPY")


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

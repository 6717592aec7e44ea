"""The languages that cas parses, and what their tree-sitter grammars call the parts that matter."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language

FUNCTION, CLASS, BLOCK = "function", "class", "block"


class Grammar(NamedTuple):
    module: str
    definitions: Mapping[str, str]  # FUNCTION or CLASS, by the type of a node
    attributes: frozenset[str]  # the types of the nodes that are attributes, annotations or decorators
    sign: bytes = rb"\{"  # a pattern that the text around every definition holds
    entry: str = "language"  # the module's function that returns the grammar
    comment_mark: bytes = b""  # what every line of a comment holds, if the language has such a mark
    remark_start: bytes = rb"#|//|/\*|@|\[\[|__attribute__"  # a pattern for comments and attributes
    # A pattern for the lines that neither name nor end a definition, unless they hold `sign`.
    statement: bytes = rb"^[^}]*;\s*$|^\s*$"


def _kinds(functions: str, classes: str) -> dict[str, str]:
    return dict.fromkeys(functions.split(), FUNCTION) | dict.fromkeys(classes.split(), CLASS)


_PYTHON = Grammar(
    "tree_sitter_python",
    _kinds("function_definition", "class_definition"),
    frozenset({"decorator"}),
    rb"def\s|class\s",
    comment_mark=b"#",
    remark_start=rb"[#@]",
    statement=b"",
)
_JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    _kinds(
        "function_declaration generator_function_declaration method_definition"
        " function_expression generator_function arrow_function",
        "class_declaration class abstract_class_declaration interface_declaration enum_declaration"
        " type_alias_declaration internal_module",
    ),
    frozenset({"decorator"}),
    rb"\{|=>|type\s",
)
_TYPESCRIPT = _JAVASCRIPT._replace(module="tree_sitter_typescript", entry="language_typescript")
_TSX = _TYPESCRIPT._replace(entry="language_tsx")
_GO = Grammar(
    "tree_sitter_go",
    _kinds("function_declaration method_declaration", "type_spec"),
    frozenset(),
    rb"\{|type\s",
)
_RUST = Grammar(
    "tree_sitter_rust",
    _kinds(
        "function_item macro_definition", "struct_item enum_item union_item trait_item impl_item mod_item"
    ),
    frozenset({"attribute_item", "inner_attribute_item"}),
)
_JAVA = Grammar(
    "tree_sitter_java",
    _kinds(
        "method_declaration constructor_declaration compact_constructor_declaration",
        "class_declaration interface_declaration enum_declaration record_declaration"
        " annotation_type_declaration",
    ),
    frozenset({"annotation", "marker_annotation"}),
)
_C = Grammar(
    "tree_sitter_c",
    _kinds("function_definition", "struct_specifier union_specifier enum_specifier class_specifier"),
    frozenset({"attribute_declaration", "attribute_specifier", "preproc_call"}),
)
_CPP = _C._replace(module="tree_sitter_cpp")

_BY_EXTENSION = {
    extension: grammar
    for extensions, grammar in (
        ("py pyi pyw", _PYTHON),
        ("js jsx mjs cjs", _JAVASCRIPT),
        ("ts mts cts", _TYPESCRIPT),
        ("tsx", _TSX),
        ("go", _GO),
        ("rs", _RUST),
        ("java", _JAVA),
        ("c", _C),
        ("h cc cpp cxx c++ hh hpp hxx h++ ipp", _CPP),  # the grammar of C++ reads a header of either language
    )
    for extension in extensions.split()
}


def _extension(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def grammar_of(path: str) -> Grammar | None:
    return _BY_EXTENSION.get(_extension(path))


def family_of(path: str) -> str:
    """A name that is the same for the files between which code can move, such as a.js and b.tsx."""
    grammar = grammar_of(path)
    if grammar in (_JAVASCRIPT, _TYPESCRIPT, _TSX):
        return _JAVASCRIPT.module
    return _C.module if grammar is _CPP else grammar.module if grammar else _extension(path)


@cache
def load_language(module: str, entry: str) -> Language:
    # Most comparisons parse nothing, and these imports take 15 ms.
    from tree_sitter import Language

    return Language(getattr(import_module(module), entry)())

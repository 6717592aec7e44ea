"""The formats that cas reads, and how a report shows which it has."""

from __future__ import annotations

from typing import NamedTuple


class Format(NamedTuple):
    """A reader, and how its reports are known without importing it.

    `shapes` holds `[` for a JSON list, `{` for an object, `L` for an object a line and `<` for XML.
    For JSON the module has `read(data: memoryview) -> list[Audit]`, and a report has all the member names of
    one of the `marks`, or after `=` just those. For XML it has a `Reader`, and the mark starts the root.

    A large report is read by sections if its reader takes each item of a list alone, whatever else the report
    says, or each line. `file_member` then names the file in an item. In an object, `list_member` is that
    list, the reader insists on the `other_lists`, and the items depend on the `inherited` members. If the
    report `has_total`, the reader's second argument is the number of findings in the sections.
    """

    module: str
    shapes: str = ""
    marks: tuple[str, ...] = ()
    file_member: str = ""
    list_member: str = ""
    other_lists: tuple[str, ...] = ()
    inherited: tuple[str, ...] = ()
    has_total: bool = False


# Where the marks of several fit, the first one counts.
FORMATS = {
    "sarif": Format("cas.readers.sarif", "{", ("runs", "runGuid"), "uri"),
    "ruff": Format("cas.readers.ruff", "[L", ("code end_location filename",), "filename"),
    "effect-migrate": Format("cas.readers.effect_migrate", "{", ("toolVersion findings",)),
    "semgrep": Format(
        "cas.readers.semgrep",
        "{",
        ("results check_id", "results errors paths"),
        "path",
        "results",
        ("errors",),
    ),
    "eslint": Format(
        "cas.readers.eslint", "[{", ("filePath messages", "results metadata"), "filePath", "results"
    ),
    "pylint": Format(
        "cas.readers.pylint", "[{", ("symbol message-id", "messages statistics"), "path", "messages"
    ),
    "mypy": Format("cas.readers.mypy", "L", ("file line message hint severity",), "file"),
    "pyright": Format(
        "cas.readers.pyright", "{", ("generalDiagnostics",), "file", "generalDiagnostics", has_total=True
    ),
    "pyrefly": Format("cas.readers.pyrefly", "{", ("errors stop_line", "=errors"), "path", "errors"),
    "bandit": Format("cas.readers.bandit", "{", ("errors generated_at",), "filename", "results", ("errors",)),
    "oxlint": Format(
        "cas.readers.oxlint",
        "{",
        ("diagnostics filename labels", "diagnostics number_of_files"),
        "filename",
        "diagnostics",
    ),
    "stylelint": Format("cas.readers.stylelint", "[", ("source warnings",), "source"),
    "cargo": Format("cas.readers.cargo", "L", ("reason package_id", "reason success")),
    "golangci-lint": Format(
        "cas.readers.golangci_lint", "{", ("Issues FromLinter", "Issues Report"), "Filename", "Issues"
    ),
    "go-vet": Format("cas.readers.go_vet", "{", ("posn message",)),
    "shellcheck": Format(
        "cas.readers.shellcheck", "[{", ("file level code endColumn", "=comments"), "file", "comments"
    ),
    "actionlint": Format("cas.readers.actionlint", "[", ("message filepath kind",), "filepath"),
    "markdownlint": Format("cas.readers.markdownlint", "[", ("fileName ruleNames",), "fileName"),
    "cas": Format("cas.readers.cas_findings", "[", ("tool rule severity message",)),
    "code-climate": Format("cas.readers.code_climate", "[L", ("description location",), "path"),
    "rdjson": Format(
        "cas.readers.rdjson",
        "{L",
        ("diagnostics source", "=diagnostics", "=diagnostics severity", "message location path range"),
        "path",
        "diagnostics",
        inherited=("source", "severity"),
    ),
    "checkstyle": Format("cas.readers.checkstyle", "<", (r"<checkstyle[\s/>]",)),
    "cppcheck": Format("cas.readers.cppcheck", "<", (r'<results version="2">\s*+<cppcheck',)),
    "text": Format("cas.readers.text"),
}
KNOWN_FORMATS = f"cas reads these formats: {', '.join(FORMATS)}"
LIST_FORMATS = frozenset(name for name, format in FORMATS.items() if "[" in format.shapes)


def identify(opening: int, keys: set[str]) -> str | None:
    """The format of a JSON value that starts with this byte and has members of these names."""
    shapes = "[" if opening == ord("[") else "{L"
    for name, format in FORMATS.items():
        if any(shape in format.shapes for shape in shapes) and any(_fits(m, keys) for m in format.marks):
            return name
    return None


def _fits(mark: str, keys: set[str]) -> bool:
    return keys == set(mark[1:].split()) if mark.startswith("=") else keys.issuperset(mark.split())

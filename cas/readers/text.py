"""Plain text with one finding after another, as most tools print by default."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cas.findings.model import Audit, Rule, fix_tags
from cas.readers import mypy, pylint
from cas.readers.decoration import undecorate
from cas.readers.encoding import lines_of
from cas.readers.fields import (
    UNKNOWN_RULE,
    EmptyError,
    Rules,
    UnreadableError,
    excerpt,
    excerpt_at,
    severity_of,
)
from cas.readers.origin import Origin
from cas.readers.remarks import Remarks
from cas.readers.text_lines import Line, Scanner

_FORMATS = "Have the tool write SARIF, JSON, Checkstyle XML or `file:line:col: message` lines"


def has_findings(data: bytes, origin: Origin) -> bool:
    return bool(Scanner(lines_of(data), origin).found)


def says_anything(data: bytes, origin: Origin) -> bool:
    """Whether some output is more than a launcher's noise."""
    remarks = Remarks(origin)
    scans = [scan for _, scan in _scan(data, origin)]
    remarks.take(line for scan in scans for line in scan.leftover)
    return bool(remarks.unknown or remarks.problem or any(scan.found for scan in scans))


def read(data: bytes, origin: Origin) -> list[Audit]:
    main, aside = _scan(data, origin), _scan(origin.aside, origin)
    by_package: dict[str, list[Line]] = {}
    for package, scan in (*main, *aside):
        by_package.setdefault(package, []).extend(scan.found)
    styles = {line.style for found in by_package.values() for line in found}
    remarks = Remarks(origin, styles)
    remarks.take(line for _, scan in main for line in scan.leftover)
    unexplained = list(remarks.unknown)
    remarks.take(line for _, scan in aside for line in scan.leftover)
    if remarks.unread:
        raise UnreadableError(
            f"is in a layout of {remarks.unread} that cas does not read", tool=remarks.unread
        )
    tools = tools_of(styles | remarks.totals.keys(), origin.tool)
    audits = [
        audit for package, found in by_package.items() for audit in audits_of(found, tools, package, remarks)
    ]
    if not audits:
        _check_clean(remarks, unexplained, origin)
    if not origin.tool:
        audits += all_clear(remarks, audits)
    audits = audits or [Audit(origin.tool)]
    remarks.apply_to(audits)
    return audits


def check_beside(audits: Sequence[Audit], data: bytes, origin: Origin) -> None:
    """Judge the text that stands around a report of JSON or XML, and on the command's other stream."""
    remarks = Remarks(origin, (audit.tool for audit in audits))
    for _, scan in (*_scan(data, origin), *_scan(origin.aside, origin)):
        remarks.take(scan.leftover)
        for line in scan.found:
            # A tool may print its findings for people too.
            said = (row for audit in audits for row in audit.files.get(line.path, ()))
            if line.grade != "note" and not any(row[:2] == line.span[:2] for row in said):
                shown = excerpt(f"{line.path}:{line.span[0]}: {line.message}")
                remarks.problem = remarks.problem or f"a finding stands outside the report: {shown}"
    remarks.apply_to(audits)


def _scan(data: bytes, origin: Origin) -> list[tuple[str, Scanner]]:
    if not data.strip():
        return []
    packages = {"": lines_of(data)} if origin.pattern else undecorate(lines_of(data))
    return [(package, Scanner(lines, origin)) for package, lines in packages.items()]


def _check_clean(remarks: Remarks, unexplained: list[str], origin: Origin) -> None:
    """Refuse an output without findings if there is cause to doubt that the run was clean."""
    is_cleared = bool(remarks.clear or remarks.totals)
    if not is_cleared:
        remarks.doubt(remarks.unknown)
    if remarks.problem:
        raise UnreadableError(f"holds no findings, and {remarks.problem}")
    shortfall = remarks.shortfall([])
    if shortfall or (unexplained and not (is_cleared or origin.pattern)):
        cause = shortfall or f"it holds no finding and no all-clear, and says {excerpt(unexplained[0], 60)!r}"
        raise UnreadableError(f"is not a report of a known format: {cause}", _FORMATS)
    if not is_cleared:
        if origin.status is None and not unexplained:
            raise EmptyError
        remarks.warnings += remarks.unknown[-2:]  # nothing else tells the user what the run did


def all_clear(remarks: Remarks, audits: Sequence[Audit]) -> list[Audit]:
    """A clean audit for each tool that has none among `audits`, and says that it found nothing."""
    zeros = [[tool] for tool, counts in remarks.totals.items() if tool and counts and not counts.total()]
    named = {audit.tool for audit in audits}
    clean = {}
    for tools in (*remarks.clear, *zeros):
        if named.isdisjoint(tools):
            clean[tools[0]] = Audit(tools[0])
            clean[tools[0]].other_names = tuple(tools[1:])
    return list(clean.values())


def tools_of(spoken: set[str], known: str) -> dict[str, str]:
    """The tool behind each style. For the styles that several share, the rest of the output tells."""
    if known:
        return dict.fromkeys(spoken, known)
    return {
        "coded": "ruff" if "ruff" in spoken else "flake8",
        "named": "ty" if "ty" in spoken else "ruff" if "ruff" in spoken else "",
        "python": "mypy" if "mypy" in spoken else "",
        "compiler": next((tool for tool in ("clang-tidy", "cppcheck") if tool in spoken), "gcc"),
        "": next((tool for tool in ("gcc", "clippy") if tool in spoken), "gcc" * ("compiler" in spoken)),
    }


def audits_of(found: Iterable[Line], tools: dict[str, str], package: str, remarks: Remarks) -> list[Audit]:
    audits: dict[str, Audit] = {}
    rules = Rules()
    by_kind: dict[object, Rule] = {}
    explained = None
    for line in found:
        style, path, span, name, grade, message, cell, fixable = line
        tool = tools.get(style, style)
        if tool not in audits:
            audits[tool] = Audit(tool)
            audits[tool].package = package
        audit = audits[tool]
        if style == "pylint":
            pylint.add_message(audit, rules, pylint.Message(grade, name, message, path, *span[:2]))
        elif grade != "note" or _is_own_note(line, tool, follows=(path, span[0]) == explained):
            explained = (path, span[0])
            kind = (tool, name, grade, cell, fixable)
            rule = by_kind.get(kind) or by_kind.setdefault(kind, _rule_of(line, audit))
            audit.files[path].append((*span, rule, message))
            if _stops(line, tool, summarised=tool in remarks.totals):
                audit.fail(f"an error stopped {tool or 'the tool'}: {excerpt_at(path, span[0], message)}")
    return list(audits.values())


def _rule_of(line: Line, audit: Audit) -> Rule:
    name = "misc" if (audit.tool, line.grade, line.rule) == ("mypy", "note", UNKNOWN_RULE) else line.rule
    cell = (f"cell {line.cell}",) if line.cell else ()
    return Rule(name, severity_of(line.grade, audit), "", cell + fix_tags(line.fixable))


def _is_own_note(line: Line, tool: str, follows: bool) -> bool:
    """Whether a note is a finding. Most only explain one, or with `follows` stand on the line of one."""
    if tool == "mypy":
        return mypy.is_own_note(line.rule, line.message)
    if line.style in ("compiler", "gcc"):
        return False
    return line.rule != UNKNOWN_RULE or not follows


def leans_on_previous(note: Line, tool: str) -> bool:
    """Whether only the finding before a note tells if the note is a finding too."""
    return _is_own_note(note, tool, follows=True) != _is_own_note(note, tool, follows=False)


def _stops(line: Line, tool: str, summarised: bool) -> bool:
    if tool == "mypy" and not summarised:
        return line.grade == "error" and (mypy.is_blocking(line.rule, line.message) or not line.span[0])
    return line.grade == "fatal error"

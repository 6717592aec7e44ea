"""Reading a report by sections gives exactly what a whole decode gives, whatever was read before it."""

import json
from collections import Counter
from functools import partial
from itertools import product
from unittest.mock import patch
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cas.findings.audits import encode_file, encode_reported
from cas.findings.sections import Section
from cas.readers.extraction import XML_FORMATS
from cas.readers.formats import FORMATS
from cas.readers.limits import MAX_NESTING
from cas.readers.sections import stretches
from cas.readers.sections.cutting import layout_of
from cas.readers.sections.pieces import Pieces
from cas.readers.sections.reading import DOUBTS, Sections
from cas.tools.linters import tool_named
from cas.tools.reading import interpret, origin_of, read_output

FILES = ["a.py", "b.py", "src/c d.py", "é.py", "e.c"]
RULES = ["F401", "E501", "E999", "syntax-error"]
MESSAGES = ["unused", "a {0} b", 'has "filename": "b.py"},{"uri": "a.py"}]', "}]}", "x\\", "é (w)"]
STYLES = [{}, {"separators": (",", ":")}, {"indent": 2}, {"indent": 1, "sort_keys": True}]

# Each finding is a file, a line, a rule, a message, and a number that picks one of its format's variants.
ITEMS = {
    "ruff": lambda file, line, rule, message, variant: {
        "cell": 2 if variant == 1 else None,
        "code": None if variant == 2 else rule,
        "end_location": {"row": line, "column": 9},
        "filename": None if variant == 3 else file,
        "fix": {"applicability": "safe", "edits": [{"content": "{"}, {}]} if variant == 4 else None,
        "location": {"row": line, "column": 1},
        "message": message,
        "severity": {5: "warning", 6: "odd"}.get(variant, "error"),
    },
    "eslint": lambda file, line, rule, message, variant: {
        "filePath": file,
        "messages": [{"ruleId": rule, "severity": 2, "message": message, "line": line, "fatal": variant == 1}]
        * (variant != 2),
        "suppressedMessages": [{"ruleId": rule, "severity": 1, "message": message}] * (variant == 3),
    },
    "pylint": lambda file, line, rule, message, variant: {
        "type": {1: "fatal", 2: "odd"}.get(variant, "warning"),
        "line": line,
        "path": file,
        "symbol": "duplicate-code" if variant == 3 else rule,
        "message": message,
        "message-id": "W0611",
    },
    "stylelint": lambda file, line, rule, message, variant: {
        "source": file,
        "warnings": [{"text": message, "rule": rule, "line": line}],
        "deprecations": [{"text": "old"}] * (variant == 1),
        "invalidOptionWarnings": [{"text": "bad"}] * (variant == 2),
    },
    "shellcheck": lambda file, line, rule, message, variant: {
        "file": file,
        "line": line,
        "column": 1,
        "endColumn": 2,
        "level": "info",
        "message": message,
        "code": 1072 + variant,
    },
    "actionlint": lambda file, line, rule, message, variant: {
        "message": message,
        "filepath": file,
        "line": line,
        "kind": rule,
    },
    "markdownlint": lambda file, line, rule, message, variant: {
        "fileName": file,
        "lineNumber": line,
        "ruleNames": [rule],
        "ruleDescription": message,
    },
    "code-climate": lambda file, line, rule, message, variant: {
        "description": message,
        "check_name": rule,
        "location": {"path": file, "lines": {"begin": line}},
    },
}
ITEMS |= {
    "semgrep": lambda file, line, rule, message, variant: {
        "check_id": rule,
        "path": file,
        "start": {"line": line, "col": 1},
        "end": {"line": line, "col": 2},
        "extra": {"message": message, "severity": "odd" if variant == 1 else "ERROR"},
    },
    "bandit": lambda file, line, rule, message, variant: {
        "filename": file,
        "line_number": line,
        "test_id": rule,
        "issue_severity": "LOW",
        "issue_text": message,
    },
    "pyrefly": lambda file, line, rule, message, variant: {
        "line": line,
        "column": 1,
        "stop_line": line,
        "stop_column": 2,
        "path": file,
        "name": "parse-error" if variant == 1 else rule,
        "concise_description": message,
    },
    "oxlint": lambda file, line, rule, message, variant: {
        "message": message,
        "code": rule,
        "severity": "error",
        "filename": file,
        "labels": [{"span": {"line": line}}],
    },
    "golangci-lint": lambda file, line, rule, message, variant: {
        "FromLinter": "typecheck" if variant == 1 else rule,
        "Text": message,
        "Pos": {"Filename": file, "Line": line},
    },
    "pyright": lambda file, line, rule, message, variant: {
        **({} if variant == 1 else {"file": file}),
        "severity": "warning" if variant == 2 else "error",
        "message": message,
        "range": {"start": {"line": line, "character": 0}, "end": {"line": line, "character": 1}},
        "rule": None if variant == 3 else rule,
    },
    "rdjson": lambda file, line, rule, message, variant: {
        "message": None if variant == 1 else message,
        "location": {"path": None if variant == 2 else file, "range": {"start": {"line": line}}},
        "code": {"value": rule},
        "severity": "INFO" if variant == 3 else None,
        "source": {"name": "own"} if variant == 4 else None,
        "related_locations": [{"location": {"path": "other.py"}}] * (variant == 5),
    },
}
LINES = {format: ITEMS[format] for format in ("ruff", "code-climate", "rdjson")} | {
    "mypy": lambda file, line, rule, message, variant: {
        "file": file,
        "line": line,
        "message": "Revealed type" if variant == 1 else message,
        "hint": None,
        "code": None if variant == 3 else rule,
        "severity": {1: "note", 2: "note", 4: "odd"}.get(variant, "error"),
    }
}
# What stands beside the list in an object. Some frames add findings of their own, a warning or a failure.
BESIDE = {
    "semgrep": lambda frame: {
        "version": f"1.{frame}",
        "errors": [
            {"level": "error" if frame == 4 else "warn", "type": "Timeout", "path": "a.py" * (frame > 5)}
        ]
        * (3 < frame < 7),
    },
    "bandit": lambda frame: {
        "errors": [{"filename": "a.py", "reason": "no"}] * (frame == 4),
        "generated_at": frame,
    },
    "oxlint": lambda frame: {"number_of_files": 0 if frame == 4 else 9},
    "golangci-lint": lambda frame: {"Report": {"Error": "no" * (frame == 4)}},
    "eslint": lambda frame: {"metadata": {}},
    "pylint": lambda frame: {"statistics": {}},
    "pyright": lambda frame: {
        "version": f"1.{frame}",
        "summary": {"filesAnalyzed": 0 if frame == 4 else 9, "errorCount": {5: 6, 6: 99}.get(frame, 3)},
    },
    "rdjson": lambda frame: {
        "source": None if frame == 4 else {"name": "ruff" if frame == 5 else "lint"},
        "severity": "ERROR" if frame == 6 else None,
    },
}


def json_list(format, findings, frame):
    report = [ITEMS[format](*finding) for finding in findings]
    member = FORMATS[format].list_member
    if member and (frame > 7 or "[" not in FORMATS[format].shapes):
        decoy = {"decoy": {member: report}} if frame == 13 else {}
        beside = BESIDE[format](frame) if format in BESIDE else {}
        report = {**decoy, **beside, member: [] if decoy else report}
    return json.dumps(report, **STYLES[frame % 4])


def json_lines(format, findings, frame):
    lines = [json.dumps(LINES[format](*finding), **STYLES[frame % 2]) for finding in findings]
    if odd := {4: "Found 99 errors.", 5: "", 6: '{"level": "info"}', 7: "[", 8: '{"a":'}.get(frame):
        lines.insert(len(lines) // 2, odd)
    ending = {2: "\r\n", 9: "\n\n", 10: "\r"}.get(frame, "\n")
    tail = {1: "", 11: "\nFound 99 errors.\n", 12: "\n" * 5000, 13: '\n{"file": "a'}.get(frame, ending)
    return ending.join(lines) + tail


# What may stand after a finding in XML.
ODD_XML = {
    1: "<exception>no</exception>",
    2: '<!-- <file name="x.py"> <error id="x"><location file="x.py"/> -->',
    3: '<![CDATA[\n[{"filePath": "x.js", "messages": []}]\n]]>',
    4: '<cppcheck version="9"/>',
    5: '<checkstyle><error message="inner"/></checkstyle>',
    6: '<error id="nowhere" severity="odd"/>',
    7: '<error id="nowhere" msg="&#27;[1m&#7;" message="&#27;[1m&#7;"/>',
    8: '<file name="x.py"/>',
}


def xml(format, findings, frame):
    def item(file, line, rule, message, variant):
        file, message, odd = quoteattr(file), quoteattr(message), ODD_XML.get(variant, "")
        if format == "checkstyle":
            return f'<file name={file}>\n<error line="{line}" source="{rule}" message={message}/>{odd}</file>'
        places = f'<location file0="m.c" file={file} line="{line}"/><location file="step.c"/>'
        return f'<error id="{rule}" severity="style" msg={message}>\n{places}</error>{odd}'

    body = ("\r\n  " if frame == 2 else "\n").join(item(*finding) for finding in findings)
    inside, outside = {
        4: ("<!--", "-->"),
        5: ('<file name="z.py">', '<error message="late"/></file>'),
        6: ('<error id="around" msg="m">', "</error>"),
        7: ("<a>" * (MAX_NESTING - 2), "</a>" * (MAX_NESTING - 2)),
    }.get(frame, ("", ""))
    body = inside + body + outside
    if format == "checkstyle":
        root = f'<checkstyle version="{frame}">\n{body}\n</checkstyle>\n'
    else:
        root = f'<results version="2">\n<cppcheck version="{frame}"/>\n<errors>{body}</errors></results>\n'
    head = {1: "", 8: "Starting audit\n"}.get(frame, '<?xml version="1.0" encoding="UTF-8"?>\n')
    return head + root + {9: root, 10: "Checkstyle ends with 99 errors.\n"}.get(frame, "")


def sarif_result(file, line, rule, message, variant):
    def at(artifact):
        return [{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}]

    return {
        "ruleId": rule,
        "message": {"text": message},
        "locations": at({"uri": file, "uriBaseId": "SRC"}),
    } | {
        1: {"ruleId": None, "ruleIndex": 0},
        2: {"message": {"id": "m", "arguments": [message]}},
        3: {"locations": at({"index": 0}), "analysisTarget": {"uri": file}},
        4: {"relatedLocations": at({"uri": "other.py"})},
        5: {"kind": "pass"},
        6: {"level": "odd"},
        7: {"locations": []},
        8: {"suppressions": [{"kind": "inSource"}]},
    }.get(variant, {})


def sarif(findings, frame):
    level = "note" if frame == 4 else "error"
    rules = [
        {"id": rule, "defaultConfiguration": {"level": level}, "messageStrings": {"m": {"text": "{0}!"}}}
        for rule in (RULES[::-1] if frame == 5 else RULES)
    ]
    override = {"descriptor": {"id": "F401"}, "configuration": {"level": "warning"}}
    run = {
        "tool": {"driver": {"name": {6: "ruff", 7: "tsc"}.get(frame, "lint"), "rules": rules}},
        "artifacts": [{"location": {"uri": "b.py" if frame == 8 else "z.py"}}],
        "originalUriBaseIds": {"SRC": {"uri": "file:///other/" if frame == 9 else "file:///top/"}},
        "invocations": [
            {"executionSuccessful": frame != 10, "ruleConfigurationOverrides": [override] * (frame == 11)}
        ],
        "automationDetails": {"id": "nightly/1" if frame == 12 else "1"},
        "results": [sarif_result(*finding) for finding in findings],
    }
    decoy = {"properties": {"results": run["results"]}} if frame == 13 else {}
    runs = [{**run, "results": []}] if decoy else [run] * (1 + (frame == 14))
    return json.dumps({**decoy, "runs": runs}, **STYLES[frame if frame < 4 else 0])


# What may stand in a finding's place in text, and change how its neighbours are read.
ODD_TEXT = [
    "{file}:{line}:1: {rule} [*] {message}\n",
    "{file}:{line}:1: {rule} {message}\nimport os\n^\n",
    "{file}:{line}:1: {rule} {message}\n    ^\n",
    "{file}:{line}:1: C0301: {message}\nmore (long-line)\n",
    "{file}:{line}:1: C0301: never ends\n\n",
    "{file}:{line}: error: wrapped\n",
    "{message}  [misc]\n",
    "{file}:{line}:1: note: {message}\n",
    "{file}:{line}:1: warning: {message} [-Wall]\n",
    "{file}:{line}:1: fatal error: {message}\n",
    "{file}({line},1): error TS2322: {message}\n  because\n",
    "{rule} {message}\n--> {file}:{line}:1\n",
    "E1 a header (symbol)\n--> {file}:{line}:1\n\n",
    "web:lint: {file}:{line}:1: {rule} {message}\n",
    "************* Module m\n",
    "warning: something\n",
    "Found 1 error.\n",
    "Success: no issues found in 1 source file\n",
    "Traceback (most recent call last):\n",
    '[{{"filePath": "x.js", "messages": []}}]\n',
    "<checkstyle></checkstyle>\n",
    "\x1b[1m{file}\x1b[0m:{line}:1: {rule} {message}\n",
]


def text(usual, findings, frame):
    # Where a blank line ends the usual finding, it ends most odd ones too.
    gap = "\n" * usual.endswith("\n\n")
    forms = [usual, *(form + gap * (at % 6 > 0) for at, form in enumerate(ODD_TEXT))]
    body = "".join(
        forms[variant].format(file=file, line=line, rule=rule, message=message)
        for file, line, rule, message, variant in findings
    )
    head = {1: "> lint\n", 2: "warning: old settings\n", 3: "error: no\n"}.get(frame, "")
    tail = {
        4: "",
        5: f"Found {len(findings) + 1} errors.\n",
        9: f"Found {len(findings)} errors.\n",
        6: "Found 2 errors in 2 files (checked 9 source files)\n",
        7: "^\n",
    }.get(frame, "Found 2 errors.\n")
    return (head + body + tail).replace("\n", "\r\n" if frame == 8 else "\n")


WRITERS = {
    **{format: partial(json_list, format) for format in ITEMS},
    **{f"{format} lines": partial(json_lines, format) for format in LINES},
    **{format: partial(xml, format) for format in XML_FORMATS},
    "sarif": sarif,
    "concise": partial(text, "{file}:{line}:1: {rule} {message}\n"),
    "full": partial(text, "{rule} {message}\n --> {file}:{line}:1\n  |\n1 | x\n  | ^\nhelp: do\n\n"),
    "mypy text": partial(text, "{file}:{line}: error: {message}  [misc]\n"),
    "plain": partial(text, "{file}:{line}:1: warning: {message}\n"),
}


@pytest.fixture(autouse=True, scope="module")
def short_stretches():
    """Of a few sections each, in most formats."""
    with patch.object(stretches, "ENOUGH", 600):
        yield


def by_sections(data, known, tool=None):
    report, origin = Pieces(data), origin_of(tool)
    try:
        layout = layout_of(report, None, origin)
        sections = Sections(report, layout, [*known.values()], origin.tool, partial(interpret, tool=tool))
        audit = sections.audit()
    except DOUBTS:
        return None
    known[sections.writer] = sections.learned
    return audit


def stored(rows):
    found = encode_reported(rows, None)
    return found.entry, found.unparsed


def assert_same(audit, data, tool=None):
    (whole,) = read_output(data, "The report", None, tool)
    assert vars(audit) | {"files": None} == vars(whole) | {"files": None}
    assert {file: stored(rows) for file, rows in audit.files.items()} == {
        file: stored(rows) for file, rows in whole.files.items()
    }
    audit.tool = "renamed"  # as a save may, before it looks at any rows
    for file, rows in audit.files.items():
        assert Counter(rows) == Counter(whole.files[file])
        if isinstance(rows, Section) and rows.blob:
            assert rows.blob == encode_file(list(whole.files[file]), None).data


def test_every_format_with_sections_is_tested():
    assert {name for name, format in FORMATS.items() if format.file_member} <= {
        kind.removesuffix(" lines") for kind in WRITERS
    }


@pytest.mark.parametrize("kind", WRITERS)
def test_only_the_changed_file_is_decoded(kind):
    findings = [
        (file, line, "F401", message, 0) for file in FILES[:4] for line, message in enumerate(MESSAGES, 1)
    ]
    known = {}
    for frame in (0, 1, 2, 9) if kind in ITEMS else (0, 1, 2):
        by_sections(WRITERS[kind](findings, frame).encode(), known)
        data = WRITERS[kind]([*findings[:12], ("b.py", 9, "E501", "new", 0), *findings[12:]], frame).encode()
        audit = by_sections(data, known)
        decoded = [file for file, rows in audit.files.items() if isinstance(rows, Section) and rows.blob]
        assert [file.rpartition("/")[2] for file in decoded] == ["b.py"]
        assert_same(audit, data)
        known.clear()


@pytest.mark.parametrize("kind", ["ruff", "mypy lines", "checkstyle", "concise"])
def test_any_byte_that_changes_within_a_stretch_is_noticed(kind, monkeypatch):
    monkeypatch.setattr(stretches, "ENOUGH", {"ruff": 450, "concise": 50}.get(kind, 150))
    data = WRITERS[kind]([(f"{at}.py", 1, "F401", "m", 0) for at in range(9)], 1).encode()
    known = {}
    by_sections(data, known)
    (earlier,) = known.values()
    assert len(earlier.stretches) > 1
    assert len(earlier.stretches[0].parts) > 1
    for at in range(earlier.stretches[0].length + 40):
        changed = data[:at] + b"7" + data[at + 1 :]
        if audit := by_sections(changed, dict(known)):
            assert_same(audit, changed)


@st.composite
def runs(draw, variants):
    """Reports that follow each other: the findings, the frame, the tool's name, and a byte to damage."""
    pick = st.sampled_from

    def seldom(values, usual):
        return draw(pick([usual] * 2 * len(values) + values))

    def finding(file):
        return (
            file,
            draw(pick([1, 2])),
            draw(pick(RULES)),
            draw(pick(MESSAGES)),
            seldom([*range(variants)], 0),
        )

    findings = [finding(file) for file in FILES[:4] for _ in range(draw(pick([1, 2])))]
    reports = []
    for _ in range(4):
        tool = seldom(["ruff", "mypy", "pylint", "tsc"], None)
        reports.append((list(findings), seldom([*range(15)], 0), tool, seldom([*range(1, 100, 7)], 0)))
        at = draw(st.integers(0, len(findings) - 1))
        file = seldom(FILES, findings[at][0])
        findings[at : at + draw(pick([0, 1]))] = [finding(file)] * draw(pick([0, 1, 1]))
    return reports


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=12, deadline=None)
@given(data=st.data())
def test_sections_give_what_a_whole_decode_gives(kind, data):
    known = {}
    for findings, frame, name, damage in data.draw(
        runs(9 if kind.removesuffix(" lines") in FORMATS else len(ODD_TEXT) + 1)
    ):
        report, tool = WRITERS[kind](findings, frame).encode(), tool_named(name or "")
        at = len(report) * damage // 100
        report = report[:at] + report[at + bool(damage) :]
        if audit := by_sections(report, known, tool):
            assert_same(audit, report, tool)


@pytest.mark.parametrize("kind", ["pyright", "rdjson", *XML_FORMATS, *(f"{name} lines" for name in LINES)])
def test_each_odd_finding_and_each_frame_after_the_usual_report(kind):
    def report(variant, frame):
        variants = [("a.py", 0), ("b.py", variant), ("c.py", 0), ("d.py", 0)]
        return WRITERS[kind]([(file, 1, "F401", "m", variant) for file, variant in variants], frame).encode()

    known = {}
    assert by_sections(report(0, 0), known)
    for variant, frame in product(range(9), range(15)):
        if audit := by_sections(data := report(variant, frame), dict(known)):
            assert_same(audit, data)


@pytest.mark.parametrize("frame", range(4, 15))
def test_a_sarif_section_is_read_again_when_its_run_changes(frame):
    findings = [(f"{variant}.py", 1, "F401", "{{a}}", variant) for variant in range(4)]
    known = {}
    assert by_sections(sarif(findings, 0).encode(), known)
    data = sarif(findings, frame).encode()
    audit = by_sections(data, known)
    assert (audit is None) == (frame in (10, 13, 14))
    if audit:
        assert_same(audit, data)


@pytest.mark.parametrize(("kind", "name"), [("concise", "flake8"), ("full", "ruff"), ("plain", "")])
def test_text_is_cut_only_where_no_finding_spans_the_cut(kind, name):
    """Every two odd forms meet where one file's findings end and the next file's start."""
    known, read, tool = {}, 0, tool_named(name)
    for last, first in product(range(len(ODD_TEXT) + 1), repeat=2):
        variants = [("a.py", 0), ("a.py", last), ("b.py", first), ("b.py", 0), ("c.py", 0)]
        data = WRITERS[kind]([(file, 1, "F401", "m", variant) for file, variant in variants], 4).encode()
        if audit := by_sections(data, known, tool):
            assert_same(audit, data, tool)
            read += 1
    assert read > 50


@pytest.mark.parametrize(
    "middle",
    [
        "::warning file=b.py,line=1::m\nb.py:1:1: note: explains that one\n",
        "[web] b.py:1:1: F401 has a label\n",
        "a.py(1,1): error TS2322: goes on\n\xa0\xa0b.py:1:1: F401 in this line\n",
    ],
)
def test_a_line_that_only_looks_like_a_new_file_is_no_cut(middle):
    data, tool = f"a.py:1:1: F401 m\n{middle}c.py:1:1: F401 m\n".encode(), tool_named("flake8")
    assert by_sections(data.replace(middle.encode(), b""), {}, tool)
    assert by_sections(data, {}, tool) is None

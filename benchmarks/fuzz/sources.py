"""Source files: their structure, their silencers, and matching findings across an edit.

An input's first line says which kind of file the rest is.
"""

from __future__ import annotations

from pathlib import Path

import cas
from benchmarks.fuzz.target import Target, one_of
from cas.findings.lines import Source
from cas.findings.structure import structure_of
from cas.tools.linters import TOOLS
from cas.tools.silencers import first_line_of_code, marked_lines, suppressions_in

_FORMS = [form for tool in TOOLS.values() for form in tool.silencers]
_FILES = {
    b"py": (
        "# mypy: ignore-errors\n# ruff: noqa: E501, F401\nimport os  # noqa: F401  # type: ignore[a, b]\n\n"
        "@cached\nclass A:\n    # pylint: disable=invalid-name\n    def f(self, x):  # nosec B101\n"
        '        y = """a\n        """  # pyright: ignore[x]\n        # pylint: enable=invalid-name\n'
        "        return x + \\\n            y  # ty: ignore[a]  # nosemgrep: a\n"
    ),
    b"tsx": (
        "/* eslint-disable no-var, a -- why */\n// @ts-nocheck\nconst f = (a) => {\n"
        "  // eslint-disable-next-line a\n  // biome-ignore lint/a/b: why\n  return <a>{`${a}`}</a>;\n};\n"
        "/* eslint-enable a */\nclass A { @d m() { test('x', () => {}); } } // oxlint-disable-line\n"
    ),
    b"rs": '#![allow(a)]\n#[cfg_attr(test, allow(clippy::b, c))]\nmod m;\nimpl A {\n  fn f() { "//"; }\n}\n',
    b"go": "package a\n\n//nolint:a,b // why\nfunc (a *A) F() {\n\tx, y := 1, 2 //lint:ignore SA1 why\n}\n",
    b"java": '@SuppressWarnings({"a", "b"})\nclass A {\n  // CHECKSTYLE:OFF\n  void f() { int x = 1; }\n}\n',
    b"cpp": (
        "// NOLINTBEGIN(a, b)\n#pragma once\nint *f(void) {\n  // cppcheck-suppress [a, b]\n"
        "  return 0; // NOLINT\n}\n// NOLINTEND(a)\n"
    ),
    b"sh": "#!/bin/sh\n# shellcheck disable=SC1,SC2\nif a; then\n  cat <<END\n# b\nEND\nfi\necho '#' \"a\"\n",
    b"md": "# A\n<!-- markdownlint-disable MD1 -->\n```sh\n<!--a-->\n```\n`a` <!-- markdownlint-enable -->\n",
    b"css": "/* stylelint-disable a, b */\na {\n  color: red; /* stylelint-disable-line */\n}\n",
    b"yml": "# yamllint disable rule:a\na:\n  b: 1  # yamllint disable-line\n",
}


def _named(data: bytes) -> tuple[str, bytes]:
    kind, _, text = data.partition(b"\n")
    return "a." + (kind if kind in _FILES else one_of(list(_FILES), kind)).decode(), text


def one_file(folder: Path) -> Target:
    def read(data: bytes) -> None:
        path, text = _named(data)
        source = Source(text)
        structure = structure_of(path, source)
        for definition in structure.definitions:
            assert definition.start <= definition.header <= definition.end <= len(source.raw)
        marked_lines(source, _FORMS)
        for suppression in suppressions_in(path, source, _FORMS):
            first_line_of_code(suppression, source)

    seeds = [kind + b"\n" + text.encode() for kind, text in _FILES.items()]
    return Target(read, seeds, ("cas.findings.structure", "cas.findings.lines", "cas.tools.silencer"))


def edits(folder: Path) -> Target:
    """A file with findings becomes the input, or the other way round. Each finding is accounted for."""
    project = cas.open(folder)

    def save(path: str, text: bytes, tool: str) -> cas.Checkpoint:
        (folder / path).write_bytes(text)
        words = [line.decode(errors="replace")[:20] for line in text.splitlines()[:50]]
        findings = [
            cas.Finding(tool, f"R{len(word) % 2}", "error", f"`{word}` is bad", path, (line, 3, None, None))
            for line, word in enumerate([*words, "past the end"], 1)
        ]
        return project.create(audits=cas.Audit(tool, findings), force=True)

    def read(data: bytes) -> None:
        path, text = _named(data)
        texts = [_FILES[path[2:].encode()].encode(), text][:: one_of((1, -1), data)]
        before, after = (save(path, text, one_of(list(TOOLS), data)) for text in texts)
        comparison = project.diff(before.hash, after.hash, patch=True)
        change = after.summary.total_findings - before.summary.total_findings
        assert len(comparison.new) - len(comparison.fixed) == change
        comparison.to_json()

    seeds = [kind + b"\n" + text.replace("a", "b").encode() for kind, text in _FILES.items()]
    return Target(read, seeds, ("cas.findings", "cas.diff.fates", "cas.diff.silencer"))

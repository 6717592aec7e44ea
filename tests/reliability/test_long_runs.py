"""Files on which a pattern that backtracks would take minutes, or for ever."""

import pytest

from cas.findings.lines import Source
from cas.history.filters import Paths
from cas.tools.detect import detect
from cas.tools.linters import TOOLS
from cas.tools.silencers import suppressions_in

SHELLCHECK, MARKDOWNLINT = "# shellcheck disable=SC1\n", "<!-- markdownlint-disable-line -->\n"


@pytest.mark.parametrize(
    ("path", "tool", "text", "line"),
    [
        ("a.sh", "shellcheck", "a=$((1 << b))\n" * 5000 + f"cat <<A\n{SHELLCHECK}A\n{SHELLCHECK}a\n", 5004),
        ("a.md", "markdownlint", "a " + "`" * 300_000 + f"\n``a ` {MARKDOWNLINT[:-1]}``\n{MARKDOWNLINT}", 3),
        ("a.md", "markdownlint", MARKDOWNLINT + "<!--" * 300_000, 1),
        ("a.py", "pylint", "#" * 300_000 + " pylint: disable=a\n", 1),
        (
            "a.ts",
            "biome",
            "// biome-ignore lint/suspicious/noExplicitAny as it is\n// biome-ignore lint: a\nb",
            2,
        ),
    ],
    ids=["shifts", "backticks", "open comments", "banner", "no colon"],
)
def test_a_silencer_is_found_beside_a_long_run(path, tool, text, line):
    found = suppressions_in(path, Source(text.encode()), TOOLS[tool].silencers)
    assert [each.remark.line for each in found] == [line]


def test_settings_are_found_beside_many_blank_lines():
    blank = b"\n" * 300_000
    files = {"tsconfig.json": b"{" + blank + b"}", "pyproject.toml": b"broken" + blank + b"a\n[tool.ruff]\n"}
    assert {use.tool.name for use in detect(files, files.get)} == {"tsc", "ruff"}


def test_the_root_of_a_long_name_is_found():
    name = "a" * 500_000
    assert Paths([name, f"src/{name}*/b", "/usr/*.h"]).roots == {name, "src", "/usr"}

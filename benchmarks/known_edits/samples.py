"""A small file for each form of suppression of each linter. What stands between « and » is added to it."""

from __future__ import annotations

from typing import NamedTuple


class Samples(NamedTuple):
    files: dict[str, str]  # each of them gains a suppression that silences something
    beside: dict[str, str] | None = None  # settings, and other files that the tool needs
    command: str = ""  # in place of the one that cas would choose


_IMPORTS = "import os{}\nimport re\n"
_WRONG = 'a: int = "a"{}\nb: int = "b"\n'
_TYPE_IGNORES = {
    "type_ignore.py": _WRONG.format("«  # type: ignore»"),
    "type_ignore_file.py": "«# type: ignore\n»" + _WRONG.format(""),
    "no_type_check.py": "import typing as t\nt.Any\n«@t.no_type_check\n»def f() -> int:\n    return ''\n",
}
_PYRIGHT = {
    **_TYPE_IGNORES,
    "line.py": _WRONG.format("«  # pyright: ignore[reportAssignmentType]»"),
    "file.py": "«# pyright: reportAssignmentType=false\n»" + _WRONG.format(""),
}
_DEFAULT = "def f(x=[]):{}\n    return x\n"
_ONE = "«{}»export const a = (x) => x == 1;«{}»\n«{}»export const b = (x) => x == 2;\n"
_C = "int f(void) {{\n«{}»  int a;«{}»\n«{}»  int b;\n  return 0;\n}}\n"
_GO = (
    'package p\n\nimport "os"\n\n«{}»func {}() {{\n«{}»\tos.Remove("a")«{}»\n}}\n\n'
    'func {}2() {{\n\tos.Remove("b")\n}}\n'
)
_RUST = "«{}»pub fn f() -> u8 {{\n«{}»    return 1;\n}}\npub fn g() -> u8 {{\n    return 2;\n}}\n"
_JAVA = "class A {{\n«{}»  int f() {{\n    return 17;«{}»\n  }}\n«{}»  int g() {{\n    return 18;\n  }}\n}}\n"
_MARKDOWN = "# Title\n\n«{}»One <b>a</b>«{}»\n«{}»\nTwo <i>b</i>\n"
_PRAGMA = (
    "«#pragma GCC diagnostic push\n"
    '#pragma GCC diagnostic ignored "-Wunused-variable"\n»void f(void) { int a; }\n'
    "«#pragma GCC diagnostic pop\n»void g(void) { int b; }\n"
)


def _disables(prefix: str, rule: str, text: str = _ONE, suffix: str = ".js") -> dict[str, str]:
    return {
        f"{prefix}_line{suffix}": text.format("", f" /* {prefix}-disable-line {rule} */", ""),
        f"{prefix}_next{suffix}": text.format(f"/* {prefix}-disable-next-line {rule} -- old */\n", "", ""),
        f"{prefix}_block{suffix}": text.format(
            f"/* {prefix}-disable {rule} */\n", "", f"/* {prefix}-enable */\n"
        ),
        f"{prefix}_file{suffix}": text.format(f"/* {prefix}-disable */\n", "", ""),
    }


SAMPLES = {
    "ruff": Samples(
        {
            "line.py": _IMPORTS.format("«  # noqa: E501, F401»"),
            "blanket.py": _IMPORTS.format("«  # Needed # NOQA»"),
            "string.py": f'x = """\n{"word " * 30}end\n"""«  # noqa: E501»\n',
            "parent.py": "from os import («  # noqa: F401»\n    path,\n)\n",
            "ignore.py": _IMPORTS.format("«  # ruff: ignore[F401]»"),
            "statement.py": "«# ruff: ignore[F401]\n»from os import (\n    path,\n)\nfrom re import A\n",
            "block.py": "«# ruff: disable[F401]\n»import os\n«# ruff: enable[F401]\n»import re\n",
            "file.py": "«# ruff: noqa: F401\n»" + _IMPORTS.format(""),
            "file_ignore.py": "«# ruff: file-ignore[F401]\n»" + _IMPORTS.format(""),
            "flake8_file.py": "«# flake8: noqa\n»" + _IMPORTS.format(""),
            "isort_file.py": "«# isort: skip_file\n»import re\nimport os\n\nprint(os, re)\n",
            "isort_line.py": "import re«  # isort: skip»\nimport os\n\nprint(os, re)\n",
            "isort_off.py": "«# isort: off\n»import re\nimport os\n\nprint(os, re)\n",
        },
        {"ruff.toml": 'lint.select = ["F", "E", "I"]\n'},
    ),
    "flake8": Samples(
        {
            "line.py": _IMPORTS.format("«  # noqa:F4»"),
            "blanket.py": _IMPORTS.format("«  # noqa»"),
            "file.py": "«# flake8: noqa\n»" + _IMPORTS.format(""),
        },
        {".flake8": "[flake8]\n"},
    ),
    "pycodestyle": Samples(
        {f"{word}.py": f"x = 1 == None«  # {word}»\ny = 1 == None\n" for word in ("noqa", "nopep8")},
        None,
        "pycodestyle .",
    ),
    "pylint": Samples(
        {
            "line.py": _IMPORTS.format("«  # pylint: disable=unused-import»"),
            "code.py": _IMPORTS.format("«  # pylint: disable=W0611»"),
            "category.py": _IMPORTS.format("«  # pylint: disable=W»"),
            "following.py": "«# pylint: disable-next=unused-import\n»" + _IMPORTS.format(""),
            "header.py": "def f(x):«  # pylint: disable=W0613,W0612»\n    y = 1\n",
            "block.py": "def f():\n«    # pylint: disable=unused-variable\n»    x = 1\ndef g():\n    y = 1\n",
            "region.py": "«# pylint: disable=W0611\n»import os\n«# pylint: enable=W0611\n»import re\n",
            "file.py": "«# pylint: skip-file\n»" + _IMPORTS.format(""),
        },
        {".pylintrc": "[MAIN]\ndisable=C,R\n"},
    ),
    "mypy": Samples(
        {
            **_TYPE_IGNORES,
            "line.py": _WRONG.format("«  # type: ignore[misc, assignment]»"),
            "file.py": "«# mypy: ignore-errors\n»" + _WRONG.format(""),
            "code_off.py": '«# mypy: disable-error-code="misc, assignment"\n»' + _WRONG.format(""),
            "flag.py": "«# mypy: allow-untyped-defs\n»" + _DEFAULT.format(""),
            "flag_off.py": "«# mypy: disallow-untyped-defs=False\n»" + _DEFAULT.format(""),
        },
        {"mypy.ini": "[mypy]\ndisallow_untyped_defs = True\n"},
    ),
    "pyright": Samples(
        {**_PYRIGHT, "mode.py": "«# pyright: basic\n»def f(x):\n    return x\n"},
        {"pyrightconfig.json": '{"typeCheckingMode": "strict"}'},
    ),
    "basedpyright": Samples(
        _PYRIGHT, {"pyproject.toml": "[tool.basedpyright]\nenableTypeIgnoreComments = true\n"}
    ),
    "ty": Samples(
        {
            **_TYPE_IGNORES,
            "line.py": _WRONG.format("«  # ty: ignore[invalid-assignment]»"),
            "following.py": "c = 1\n«# ty: ignore[invalid-assignment]\n»" + _WRONG.format(""),
            "file.py": "«# ty: ignore[invalid-assignment]\n»" + _WRONG.format(""),
        },
        {"ty.toml": ""},
    ),
    "pyrefly": Samples(
        {
            **_TYPE_IGNORES,
            "type_ignore_file.py": "«# type: ignore\n\n»" + _WRONG.format(""),
            "line.py": _WRONG.format("«  # pyrefly: ignore[bad-assignment]»"),
            "following.py": "c = 1\n«# pyrefly: ignore\n»" + _WRONG.format(""),
            "file.py": "«# pyrefly: ignore-errors\n»" + _WRONG.format(""),
        },
        {"pyrefly.toml": ""},
    ),
    "bandit": Samples(
        {
            "line.py": "assert 1«  # nosec B101»\nassert 2\n",
            "name.py": "assert 1«  # nosec assert_used»\nassert 2\n",
            "blanket.py": "assert 1«  # nosec it is a test»\nassert 2\n",
            "long.py": "import os\nos.system(\n    input(),\n)«  # nosec»\n",
        },
        {".bandit": "[bandit]\n"},
    ),
    "vulture": Samples(
        {"line.py": _IMPORTS.format("«  # noqa: F401»"), "own.py": "def f():«  # noqa: V103»\n    pass\n"},
        {"pyproject.toml": "[tool.vulture]\n"},
    ),
    "codespell": Samples(
        {
            "line.py": "abandonned = 1«  # codespell:ignore»\nabandonned = 2\n",
            "following.py": "«# codespell:ignore-next-line\n»abandonned = 1\nabandonned = 2\n",
        },
        {".codespellrc": "[codespell]\n"},
    ),
    "semgrep": Samples(
        {
            "line.py": "eval('1')«  # nosemgrep: no-eval»\neval('2')\n",
            "following.py": "«# nosem\n»eval('1')\neval('2')\n",
        },
        {
            ".semgrep.yml": "rules:\n"
            "- {id: no-eval, pattern: eval(...), message: Avoid, languages: [python], severity: ERROR}\n"
        },
    ),
    "eslint": Samples(
        {
            **_disables("eslint", "eqeqeq"),
            "slashes.js": _ONE.format("// eslint-disable-next-line no-var, eqeqeq\n", "", ""),
            "inline.js": _ONE.format('/* eslint no-var: "error", eqeqeq: "off" */\n', "", ""),
        },
        {"eslint.config.mjs": 'export default [{ rules: { eqeqeq: "error" } }];\n'},
    ),
    "tsc": Samples(
        {
            f"{name}.ts": f'«{comment}\n»export const a: number = "a";\nexport const b: number = "b";\n'
            for name, comment in {
                "ignore": "// @ts-ignore",
                "expect": "// @ts-expect-error: old\n// It goes on.\n",
                "block": "/* @ts-ignore */",
                "file": "// @ts-nocheck",
                "capitals": "// @TS-NOCHECK",
            }.items()
        },
        {"tsconfig.json": '{"compilerOptions": {"types": [], "lib": ["es5"]}}'},
    ),
    "biome": Samples(
        {
            "next.js": _ONE.format("// biome-ignore lint/suspicious/noDoubleEquals: old\n", "", ""),
            "group.js": _ONE.format("// biome-ignore lint/suspicious: old\n", "", ""),
            "block.js": _ONE.format(
                "// biome-ignore-start lint: old\n", "", "// biome-ignore-end lint: old\n"
            ),
            "file.js": _ONE.format("// biome-ignore-all lint/suspicious/noDoubleEquals: old\n", "", ""),
        },
        {"biome.json": "{}\n"},
    ),
    "oxlint": Samples(
        {**_disables("oxlint", "eslint/eqeqeq"), **_disables("eslint", "eqeqeq")},
        {".oxlintrc.json": '{"rules": {"eqeqeq": "error"}}'},
    ),
    "stylelint": Samples(
        _disables("stylelint", "block-no-empty", "«{}»a {{}}«{}»\n«{}»b {{}}\n", ".css"),
        {".stylelintrc.json": '{"rules": {"block-no-empty": true}}'},
    ),
    "clippy": Samples(
        {
            "src/item.rs": _RUST.format("#[allow(clippy::needless_return)]\n", ""),
            "src/group.rs": _RUST.format("#[allow(\n    unused,\n    clippy::style\n)]\n", ""),
            "src/expected.rs": _RUST.format('#[expect(clippy::needless_return, reason = "old")]\n', ""),
            "src/conditional.rs": _RUST.format("#[cfg_attr(not(miri), allow(clippy::all))]\n", ""),
            "src/unseen.rs": _RUST.format("#[cfg(not(clippy))]\n", ""),
            "src/inner.rs": _RUST.format("", "    #![allow(clippy::needless_return)]\n"),
            "src/wholly.rs": _RUST.format("#![expect(clippy::needless_return)]\n", ""),
            "src/file.rs": _RUST.format("#![allow(warnings)]\n", ""),
            "src/tree/mod.rs": _RUST.format("#![allow(clippy::all)]\n", "") + "pub mod leaf;\n",
            "src/other.rs": "«#[allow(clippy::all)]\n»pub mod below;\n"
            + _RUST.format("#[allow(clippy::all)]\n", ""),
        },
        {
            "Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n',
            ".gitignore": "target\nCargo.lock\n",
            "src/lib.rs": "".join(
                f"pub mod {name};\n"
                for name in (
                    "item",
                    "group",
                    "expected",
                    "conditional",
                    "unseen",
                    "inner",
                    "wholly",
                    "file",
                    "tree",
                    "other",
                )
            ),
            "src/tree/leaf.rs": _RUST.format("", ""),
            "src/other/below.rs": _RUST.format("", ""),
        },
    ),
    "golangci-lint": Samples(
        {
            "line.go": _GO.format("", "A", "", " //nolint:errcheck // old", "A"),
            "statement.go": _GO.format("", "B", "\t//nolint:all\n", "", "B"),
            "function.go": _GO.format("//nolint\n", "C", "", "", "C"),
            "file.go": "«//nolint:errcheck\n»" + _GO.format("", "D", "", "", "D"),
            "gosec.go": 'package p\n\nimport "math/rand"\n\nvar E = rand.Int()« // #nosec G404»\n',
            "revive.go": "package p\n\n«//revive:disable-next-line\n»var F_a = 1\nvar F_b = 2\n",
            "revive_block.go": "package p\n\n«//revive:disable\n»var G_a = 1\n"
            "«\n//revive:enable\n»var G_b = 2\n",
        },
        {
            "go.mod": "module p\n\ngo 1.21\n",
            ".golangci.yml": 'version: "2"\nlinters:\n  default: none\n  enable: [errcheck, gosec, revive]\n'
            "  settings:\n    gosec:\n      includes: [G404]\n"
            "    revive:\n      rules: [{name: var-naming}]\n",
        },
    ),
    "clang-tidy": Samples(
        {
            "line.cpp": _C.format("", " // NOLINT(cppcoreguidelines-*)", ""),
            "next.cpp": _C.format("  // NOLINTNEXTLINE\n", "", ""),
            "block.cpp": _C.format(
                "  // NOLINTBEGIN(cppcoreguidelines-init-variables)\n",
                "",
                "  // NOLINTEND(cppcoreguidelines-init-variables)\n",
            ),
        },
        {
            ".clang-tidy": "Checks: '-*,cppcoreguidelines-init-variables'\n",
            "compile_flags.txt": "-std=c++17\n",
        },
    ),
    "cppcheck": Samples(
        {
            "line.c": _C.format("", " // cppcheck-suppress unusedVariable", ""),
            "next.c": _C.format("  // cppcheck-suppress [unusedVariable, nullPointer]\n", "", ""),
            "block.c": _C.format(
                "  // cppcheck-suppress-begin unusedVariable\n",
                "",
                "  // cppcheck-suppress-end unusedVariable\n",
            ),
            "macro.c": "«// cppcheck-suppress-macro zerodiv\n»#define D(x) (x / 0)\n"
            "int f(int x) { return D(x); }\n",
            "file.c": "«// cppcheck-suppress-file unusedVariable\n»" + _C.format("", "", ""),
        },
        None,
        "cppcheck --quiet --inline-suppr --enable=style --xml .",
    ),
    "gcc": Samples(
        {"pragma.c": _PRAGMA, "a.h": "«#pragma GCC system_header\n»void h(void) { int c; }\n"},
        {"a.c": '#include "a.h"\n'},
        "gcc -Wall -fsyntax-only pragma.c a.c",
    ),
    "checkstyle": Samples(
        {
            "Annotated.java": _JAVA.format(
                '  @SuppressWarnings({"unused", "checkstyle:magicnumber"})\n', "", ""
            ),
            "Block.java": _JAVA.format("  // CHECKSTYLE:OFF\n", "", "  // CHECKSTYLE:ON\n"),
            "Line.java": _JAVA.format("", " // SUPPRESS CHECKSTYLE MagicNumber", ""),
        },
        {
            "checkstyle.xml": '<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"'
            ' "configuration_1_3.dtd"><module name="Checker"><module name="SuppressWarningsFilter"/>'
            '<module name="TreeWalker"><module name="MagicNumber"/><module name="SuppressWarningsHolder"/>'
            '<module name="SuppressionCommentFilter"/><module name="SuppressWithNearbyCommentFilter">'
            '<property name="checkFormat" value="$1"/></module></module></module>'
        },
        "checkstyle -c checkstyle.xml -f xml Annotated.java Block.java Line.java",
    ),
    "shellcheck": Samples(
        {
            "next.sh": "#!/bin/sh\ntrue\n«# shellcheck disable=SC2086,SC2164\n»echo $1\necho $2\n",
            "block.sh": "#!/bin/sh\ntrue\n«# shellcheck disable=2086\n»"
            "if true; then\n  :\nelse\n  echo $1\nfi\necho $2\n",
            "range.sh": "#!/bin/sh\ntrue\n«# shellcheck disable=SC2000-SC2999\n»echo $1\necho $2\n",
            "file.sh": "#!/bin/sh\n«# shellcheck disable=all\n»echo $1\necho $2\n",
        },
        {".shellcheckrc": ""},
    ),
    "yamllint": Samples(
        {
            "line.yml": "---\na: yes«  # yamllint disable-line rule:truthy»\nb: no\n",
            "next.yml": "---\n«# yamllint disable-line\n»a: yes\nb: no\n",
            "block.yml": "---\n«# yamllint disable rule:truthy\n»a: yes\n«# yamllint enable\n»b: no\n",
            "file.yml": "«# yamllint disable-file\n»---\na: yes\nb: no\n",
        },
        {".yamllint": "---\nextends: default\n"},
    ),
    "actionlint": Samples(
        {
            ".github/workflows/a.yml": "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
            "      - run: |\n«          # shellcheck disable=SC2086\n»          echo $HOME\n"
        },
        {".github/actionlint.yaml": "{}\n"},
    ),
    "markdownlint": Samples(
        {
            "line.md": _MARKDOWN.format("", " <!-- markdownlint-disable-line MD033 -->", ""),
            "next.md": _MARKDOWN.format("<!-- markdownlint-disable-next-line no-inline-html -->\n", "", ""),
            "block.md": _MARKDOWN.format(
                "<!-- markdownlint-disable html -->\n", "", "<!-- markdownlint-enable -->\n"
            ),
            "file.md": _MARKDOWN.format("", "", "<!-- markdownlint-disable-file -->\n"),
            "inline.md": _MARKDOWN.format('<!-- markdownlint-configure-file {"MD033": false} -->\n', "", ""),
        },
        {".markdownlint.json": "{}"},
    ),
}

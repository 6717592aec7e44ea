"""An error says where to look, and what to run."""

import json
import subprocess

import pytest

import cas
from cas.tools.runner import audits_of
from tests.gate.projects import script

TSC = "src/a.ts(3,7): error TS1134: Variable declaration expected.\n"
MYPY = {"file": "a.py", "line": 3, "message": "Expected an identifier", "severity": "error", "code": "syntax"}
SPAN = {"file_name": "src/lib.rs", "is_primary": True, "line_start": 3, "line_end": 3}
RUSTC = {
    "message": "mismatched types",
    "level": "error",
    "code": {"code": "E0308"},
    "spans": [SPAN | {"column_start": 1, "column_end": 2}],
    "children": [],
}
CARGO = [
    {"reason": "compiler-message", "package_id": "a", "message": RUSTC},
    {"reason": "build-finished", "success": False},
]


@pytest.mark.parametrize(
    ("command", "output", "cause"),
    [
        ("tsc", TSC, "src/a.ts:3: Variable declaration expected."),
        ("mypy", json.dumps(MYPY | {"column": 0, "hint": None}), "a.py:3: Expected an identifier"),
        ("mypy", "a.py:3: error: Invalid syntax  [syntax]\n", "a.py:3: Invalid syntax"),
        (
            "cargo clippy",
            "\n".join(map(json.dumps, CARGO)),
            "src/lib.rs:3: mismatched types",
        ),
    ],
)
def test_what_stopped_a_tool_is_given_with_its_place(command, output, cause):
    (audit,) = audits_of(subprocess.CompletedProcess(command.split(), 2, output.encode(), b""))
    assert audit.problem.endswith(cause)


def test_a_run_that_stopped_in_a_package_names_that_folder(folder):
    folder.write("web/tsconfig.json", "{}")
    script(folder, "node_modules/.bin/tsc", f"printf '{TSC}'; exit 2")
    with pytest.raises(cas.InputError, match=r"incomplete in web \(.*src/a\.ts:3"):
        folder.project.audit()


@pytest.mark.parametrize(
    ("lock_file", "start"),
    [("package-lock.json", "npm install"), ("pnpm-lock.yaml", "pnpm add"), ("yarn.lock", "yarn add")],
)
def test_a_missing_tool_is_installed_with_the_projects_package_manager(folder, lock_file, start):
    folder.write(lock_file, "")
    folder.write("web/effect-migrate.config.json", "{}")
    with pytest.raises(cas.InputError) as raised:
        folder.project.audit()
    assert f"({start} " in raised.value.hint
    assert folder.project.tools()[0].install.startswith(start)

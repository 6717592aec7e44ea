"""Each linter's recorded output, and the installed linter itself, give the findings that it means."""

import shlex
import subprocess
from pathlib import Path

import pytest

from cas.errors import InputError
from cas.readers.paths import relocate
from cas.tools.commands import tool_of
from cas.tools.linters import TOOLS
from cas.tools.reading import read_output
from cas.tools.runner import audits_of, run_auditor
from tests.programs import require
from tests.readers.reading import findings, starts, write
from tests.tools.samples import ROOT, SAMPLES, composed, recorded

# Each finding's line, rule and severity, with a star if it has an automatic fix.
EXPECTED = {
    "ruff": "1 F401 error *, 9 F821 error",
    "flake8": "1 F401 error, 9 F821 error",
    "pylint": "1 unused-import warning, 9 eval-used warning, 9 undefined-variable error, "
    "10 unreachable warning",
    "mypy": "8 assignment error, 9 name-defined error",
    "pyright": "8 reportAssignmentType error, 9 reportUndefinedVariable error",
    "basedpyright": "8 reportAssignmentType error, 9 reportUndefinedVariable error",
    "ty": "8 invalid-assignment error, 9 unresolved-reference error",
    "pyrefly": "8 bad-assignment error, 9 unknown-name error",
    "bandit": "2 B404 info, 7 B602 error, 9 B307 warning",
    "vulture": "1 unused-import warning, 5 unused-function warning, 10 unreachable warning",
    "codespell": "6 misspelling warning",
    "semgrep": "9 no-eval error, 10 no-print warning *",
    "eslint": "2 no-debugger error, 3 prefer-const warning *",
    "tsc": "1 TS2322 error",
    "biome": "2 lint/suspicious/noDebugger error *, 3 lint/correctness/useIsNan error *, "
    "3 lint/suspicious/noDoubleEquals error *, 3 lint/style/useConst warning *",
    "oxlint": "2 eslint(no-debugger) error, 3 eslint(use-isnan) warning",
    "stylelint": "1 block-no-empty error, 2 color-hex-length warning",
    "clippy": "1 clippy::ptr_arg warning, 2 unused_variables warning *, 3 clippy::needless_return warning *, "
    "3 clippy::eq_op error",
    "golangci-lint": "9 staticcheck error, 9 govet error, 10 errcheck error, "
    "12 gofmt error *, 12 govet error *",
    "go-vet": "9 printf warning, 12 unreachable warning *",
    "clang-tidy": "4 readability-braces-around-statements warning, "
    "4 clang-analyzer-core.NullDereference warning, 5 clang-diagnostic-array-bounds warning, "
    "6 clang-analyzer-core.uninitialized.UndefReturn warning",
    "cppcheck": "3 constVariablePointer info, 4 nullPointer error, 5 arrayIndexOutOfBounds error",
    "shellcheck": "2 SC2164 warning *, 2 SC2086 info *, 3 SC2068 error, 3 SC2005 info, 3 SC2006 info *, "
    "3 SC2046 warning",
    "yamllint": "1 document-start warning, 2 key-duplicates error, 2 truthy warning, 2 trailing-spaces error",
    "actionlint": "5 syntax-check error, 7 expression error",
    "markdownlint": "1 MD041 error, 1 MD018 error *, 3 MD009 error *, 5 MD040 error",
}
# Quick to install and to run. tests/readers runs pylint, mypy, pyright and gcc.
LIVE = (
    "ruff flake8 ty pyrefly bandit vulture codespell yamllint eslint tsc oxlint biome shellcheck actionlint"
)


def summary(audit):
    return ", ".join(f"{f.range[0]} {f.rule} {f.severity}{' *' * f.fixable}" for f in findings(audit))


def placed(tool, audits, root=ROOT):
    (audit,) = audits
    assert relocate(audit, root, root, exists=SAMPLES[tool].files.__contains__) == []
    assert audit.files.keys() <= SAMPLES[tool].files.keys()
    assert (audit.complete, audit.problem) == (True, None)
    return audit


def best(tool):
    return next(iter(recorded(tool).values()))


@pytest.mark.parametrize("tool", SAMPLES)
def test_the_composed_command(tool):
    assert (best(tool).args, tool_of(composed(tool))) == (composed(tool), tool)
    audit = placed(tool, audits_of(best(tool)))
    assert (audit.tool, summary(audit)) == (tool, EXPECTED[tool])


@pytest.mark.parametrize("tool", SAMPLES)
def test_other_outputs_give_the_same_also_piped_or_behind_a_script(tool):
    sample, runs = SAMPLES[tool], recorded(tool)
    expected = starts(placed(tool, audits_of(best(tool))))
    for command, run in runs.items():
        if command in sample.refused:
            continue
        script = subprocess.CompletedProcess(["./lint"], run.returncode, run.stdout, run.stderr)
        for audits in (
            audits_of(run),
            audits_of(script, ok_statuses=[run.returncode]),
            read_output(run.stdout + b"\n" + run.stderr, "report"),
        ):
            found = starts(placed(tool, audits))
            if command in sample.poorer:
                assert [(f[0], f[1][0]) for f in found] == [(f[0], f[1][0]) for f in expected]
            else:
                assert found == expected


@pytest.mark.parametrize(
    ("tool", "command"), [(t, c) for t, sample in SAMPLES.items() for c in sample.refused]
)
@pytest.mark.parametrize("status", ["its own", 0])
def test_a_layout_that_is_not_read_is_refused_with_the_flag(tool, command, status):
    run = recorded(tool)[command]
    run.returncode = status and run.returncode
    with pytest.raises(InputError) as caught:
        audits_of(run)
    assert f"add `{TOOLS[tool].flag}`" in caught.value.hint
    with pytest.raises(InputError):
        audits_of(subprocess.CompletedProcess(["./lint"], 0, run.stdout, run.stderr))


@pytest.mark.parametrize("tool", SAMPLES)
def test_an_error_beside_the_report_makes_it_incomplete(tool):
    run = best(tool)
    run.stderr += b"\nError: the plugin did not load\n"
    assert [(a.complete, a.problem) for a in audits_of(run)] == [
        (False, "the output says: Error: the plugin did not load")
    ]


@pytest.mark.parametrize("tool", LIVE.split())
def test_live(tmp_path, tool):
    program, *arguments = composed(tool)
    audits = run_auditor([require(program), *arguments], str(write(tmp_path, SAMPLES[tool].files)))
    # A later version may add findings, but these must still be read as they were.
    assert set(summary(placed(tool, audits, str(tmp_path))).split(", ")) >= set(EXPECTED[tool].split(", "))


def test_clippy_keeps_its_errors_and_reaches_the_crates_behind_them(tmp_path):
    require("cargo-clippy")
    main = "fn main() {\nlet unused = 1;\nlet same = sample::one(&vec![1]);\nlet _ = same == same;\n}\n"
    write(tmp_path, {**SAMPLES["clippy"].files, "src/main.rs": main})
    (audit,) = run_auditor([require("cargo"), *composed("clippy")[1:], "--workspace"], str(tmp_path))
    assert summary(audit) == f"{EXPECTED['clippy']}, 2 unused_variables warning *, 4 clippy::eq_op error"
    assert (audit.complete, audit.warnings) == (True, [])


def test_clippy_looks_at_tests_too(tmp_path):
    require("cargo-clippy")
    tests = "#[test]\nfn one() {\nlet unused = 1;\n}\n"
    write(tmp_path, {"Cargo.toml": SAMPLES["clippy"].files["Cargo.toml"], "src/lib.rs": tests})
    (audit,) = run_auditor([require("cargo"), *composed("clippy")[1:], "--workspace"], str(tmp_path))
    assert summary(audit) == "3 unused_variables warning *"


def test_the_manual_has_each_command_and_flag():
    manual = (Path(__file__).parents[2] / "docs" / "tools.md").read_text(encoding="utf-8")
    for name, tool in TOOLS.items():
        if tool.command:
            row = next(line for line in manual.splitlines() if line.startswith(f"| {name} |"))
            assert f"`{shlex.join(tool.command)}`" in row
            assert "refused" not in row or f"add `{tool.flag}`" in row

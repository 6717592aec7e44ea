"""Code that a tool did not look at is neither repaired nor free of findings."""

import pytest

import cas
from tests.gate.projects import RUFF_SETTINGS, branch_off, script
from tests.sandbox import audit, finding

TYPED = "def f(x: int) -> int:\n    return x + 'a'\n"


@pytest.mark.parametrize(
    ("tool", "text", "fate"),
    [
        ("mypy", "def f(x):\n    return x + 'a'\n", "unchecked"),
        ("mypy", "def f(x: str) -> str:\n    return x + 'a'\n", "repaired"),
        ("mypy", "def f(x):\n    return 1\n", "repaired"),
        ("mypy", "def f(x: int) -> int:\n    return 0\n    return x + 'a'\n", "unchecked"),
        ("mypy", "import sys\nassert sys.platform == 'aix'\n" + TYPED, "unchecked"),
        (
            "pyright",
            "def f(x: int) -> int:\n    if not t.TYPE_CHECKING:\n        return x + 'a'\n",
            "unchecked",
        ),
    ],
)
def test_code_that_a_type_checker_now_skips_is_unchecked(folder, tool, text, fate):
    folder.write("a.py", TYPED)
    folder.project.create(audits=audit(finding(line=2, column=12, tool=tool), tool=tool))
    folder.write("a.py", text)
    assert [each.fate for each in folder.project.check(audits=audit(tool=tool)).fixed] == [fate]


@pytest.mark.usefixtures("tools_on_path")
def test_a_first_audit_in_a_subfolder_stands_for_that_folder_alone(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "web/a.py": "import os\n", "b.py": "import re\n"})
    with cas.open(repo.root / "web") as inside:
        inside.create(audits=repo.ruff("web"))
        repo.write("web/a.py", "import sys\n")
        counts = inside.check(audits=repo.ruff("web"), base="main").counts
    assert (counts.new, counts.fixed) == (1, 1)
    assert [each.file for each in repo.project.check(base="main").failing] == ["web/a.py"]


@pytest.mark.parametrize(
    ("tool", "path", "code", "hidden"),
    [
        ("clippy", "a.rs", "fn f() {\n    let x = 1;\n}\n", "#[cfg(any())]\n{}"),
        ("gcc", "a.c", "void f(void) {\n    int x = 1;\n}\n", "#if 0\n{}#endif\n"),
    ],
)
def test_code_that_is_no_longer_compiled_is_unchecked(folder, tool, path, code, hidden):
    folder.write(path, code)
    folder.project.create(audits=audit(finding(path, line=2, column=9, tool=tool), tool=tool))
    folder.write(path, hidden.format(code))
    assert [each.fate for each in folder.project.check(audits=audit(tool=tool)).fixed] == ["unchecked"]


@pytest.mark.usefixtures("tools_on_path")
def test_a_file_that_ruff_cannot_read_is_not_clean(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "a.py": "import os\n"})
    repo.write("a.py", b"import os  # caf\xe9\n")
    verdict = repo.project.check()
    assert ([each.rule for each in verdict.failing], verdict.fixed) == (["E902"], [])


@pytest.mark.usefixtures("tools_on_path")
def test_silence_is_no_report_from_a_tool_that_always_prints_one(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, ".gitignore": ".venv\n", "a.py": "import os\n"})
    with pytest.raises(cas.InputError, match="printed no report"):
        repo.project.check(command=["ruff", "check", "--exit-zero", "--output-file=report.txt"])
    script(repo, ".venv/bin/ruff", "exit 0")
    with pytest.raises(cas.InputError, match="printed no report"):
        repo.project.check()


@pytest.mark.parametrize("name", [".a.ts", "a.d.ts"])
def test_a_file_under_a_name_that_the_tool_passes_over_is_unchecked(folder, name):
    path = folder.write("a.ts", "export declare const a: Missing;\n")
    folder.project.create(audits=audit(finding("a.ts", column=25, tool="tsc"), tool="tsc"))
    path.rename(folder.root / name)
    assert [each.fate for each in folder.project.check(audits=audit(tool="tsc")).fixed] == ["unchecked"]


@pytest.mark.usefixtures("tools_on_path")
def test_edits_that_no_tool_saw_are_named(repo):
    branch_off(repo, {"pyproject.toml": RUFF_SETTINGS, "old.py": "def f(:\n    pass\n", "far/a.py": ""})
    repo.write("old.py", "import os\ndef f(:\n    pass\n")
    repo.write("far/a.py", "import os\n")
    repo.commit()
    repo.git("sparse-checkout", "set", "--cone", "near")
    repo.project.check()
    assert repo.notes == [
        "ruff still cannot parse old.py, so its edits are not checked",
        "The sparse checkout leaves 1 changed file unchecked, such as far/a.py",
    ]
    with pytest.raises(cas.InputError, match="cannot parse old"):
        repo.project.check(forbid=["unchecked"])
    repo.git("mv", "old.py", "older.py")
    with pytest.raises(cas.InputError, match="cannot parse older"):
        repo.project.check(forbid=["unchecked"])
    repo.write("older.py", "def f(:\n    pass\n")
    with pytest.raises(cas.InputError, match="sparse checkout"):
        repo.project.check(forbid=["unchecked"])


@pytest.mark.parametrize("files", [True, False])
def test_a_line_that_comes_back_since_an_older_baseline_does_not_pass(repo, files):
    repo.write("a.py", "import os\nimport re\n")
    repo.commit()
    repo.project.create(audits=repo.ruff(), files=files)
    branch_off(repo, {"a.py": "import re\n"})
    repo.write("a.py", "import re\nx = 1\n")
    assert repo.project.check(audits=repo.ruff(), base="main").passed
    repo.write("a.py", "import os\nimport re\n")
    with pytest.raises(cas.InputError, match=r"F401 at a\.py:1 may be new"):
        repo.project.check(audits=repo.ruff(), base="main")


def test_a_finding_that_stayed_passes_though_a_line_like_its_own_comes_back(repo):
    broken, sound = "def f():\n    return x\n", "def g(x):\n    return x\n"
    repo.write("a.py", broken + sound)
    repo.commit()
    repo.project.create(audits=repo.ruff())
    branch_off(repo, {"a.py": broken})
    repo.write("a.py", broken + sound)
    assert repo.project.check(audits=repo.ruff(), base="main").counts.unchanged == 1


@pytest.mark.usefixtures("tools_on_path")
def test_the_base_sees_the_ignored_files_that_links_settings_and_imports_lead_to(repo):
    repo.write("gen/__init__.py", "")
    repo.write("gen/shared.toml", '[lint]\nselect = ["I"]\n')
    (repo.root / "link.py").symlink_to("gen/__init__.py")
    settings = {".gitignore": "gen/\n", "ruff.toml": 'extend = "gen/shared.toml"\n'}
    branch_off(repo, settings | {"a.py": "import requests\n\nimport gen\n"})
    repo.write("a.py", "import gen\nimport requests\n")
    assert [each.rule for each in repo.project.check().failing] == ["I001"]


@pytest.mark.parametrize(
    ("path", "before", "after", "is_listed"),
    [
        ("a.js", "", "/* eslint eqeqeq: warn */", True),
        ("a.js", "", '/* eslint "max-len": ["error", 500] */', True),
        ("a.js", "", '/* eslint eqeqeq: "error", no-var: [2] */', False),
        ("a.js", "/* eslint eqeqeq: 1 */", "/* eslint eqeqeq: 0 */", True),
        ("a.js", "/* eslint eqeqeq: 0 */", "/* eslint eqeqeq: 1 */", False),
        ("a.py", "", "# pyright: reportReturnType=warning", True),
        ("a.c", "", '#pragma GCC diagnostic warning "-Wshadow"', True),
        ("a.rs", "fn f() {}", "#[warn(clippy::eq_op)]\nfn f() {}", True),
        ("a.rs", "", "#![warn(clippy::pedantic)]", False),
    ],
)
def test_a_rule_that_the_source_weakens_counts_as_silenced(folder, path, before, after, is_listed):
    folder.write(path, before + "\n")
    folder.project.create(audits=audit())
    folder.write(path, after + "\n")
    assert folder.project.check(audits=audit(), forbid=["silenced"]).passed != is_listed

import json


def test_the_gate_from_no_baseline_to_adopting_a_rule(repo):
    repo.write("a.py", "import os\nprint(1)\n")
    commit = repo.commit()
    assert "cas create --audit" in repo.cas("check", "--audit", "-", input=repo.ruff(), status=2).stderr
    saved = repo.project.create(audits=repo.ruff())
    repo.commit()
    repo.write("a.py", "import os\nimport sys  # \x1b[2J\nprint(1)\n")
    check = ["check", "--audit", "-", "--base", "main"]
    assert repo.cas(*check, input=repo.ruff(select="F,T"), status=1).stdout.splitlines() == [
        f"Baseline: {saved.id} at {commit[:7]}, 1 commit before the merge base",
        "",
        "a.py",
        "  +  2:8  error  F401  `sys` imported but unused",
        "      | import sys  # \\x1b[2J",
        "  +  3:1  error  T201  `print` found",
        "      | print(1)",
        "",
        "2 new, 0 fixed, 0 moved, 1 unchanged",
        "Failed: 2 new findings",
        "If this change turns T201 on, `--adopt T201` lets unchanged lines pass",
    ]
    annotated = repo.cas(*check, "--format", "github", input=repo.ruff(), status=1)
    assert annotated.stdout.startswith("::error file=a.py,line=2,")
    assert "Failed: 1 new finding" in annotated.stderr
    repo.write("a.py", "import os\nprint(1)\n")
    verdict = repo.json(*check, "--adopt", "T201", input=repo.ruff(select="F,T"))
    assert (verdict["from"], verdict["to"], verdict["passed"]) == (saved.id, None, True)
    assert verdict["adopted"] == verdict["new"] != []
    assert verdict["baselines"] == [
        {"tool": "ruff", "checkpoint": saved.id, "commit": commit}
        | {"distance": 1, "made": False, "holds": None}
    ]


def test_diff_and_findings_take_the_same_formats(repo):
    for code in ("import os\nimport re\n", "import os\nprint(x)\n"):
        repo.write("a.py", code)
        repo.project.create(audits=repo.ruff())

    def states(command):
        (run,) = json.loads(repo.cas(command, "--format", "sarif").stdout)["runs"]
        return [(result["ruleId"], result["baselineState"]) for result in run["results"]]

    assert states("diff") == [("F821", "new"), ("F401", "absent")]
    assert states("findings") == [("F401", "unchanged"), ("F821", "new")]
    assert "Give one" in repo.cas("diff", "--json", "--format", "csv", status=2).stderr

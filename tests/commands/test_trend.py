import csv

from tests.programs import require
from tests.sandbox import audit, finding

RULE = "=1+1\x1b[2J"


def test_chart_json_and_csv(folder):
    assert folder.cas("trend").stdout.startswith("There is no audited checkpoint yet")
    kept = [finding(line=line, message=f"bad `x{line}`") for line in range(1, 9)]
    added = [finding("b.py", line, RULE) for line in range(1, 11)]
    for day, name, findings in (
        (1, None, kept),
        (3, "strict", kept[:6] + added),
        (5, None, kept[:4] + added),
    ):
        folder.project.create(name, audits=audit(*findings), at=f"2025-01-0{day}T00:00Z")

    lines = folder.cas("trend", "--by", "rule", env={"PYTHONIOENCODING": "utf-8"}).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[2].split() == ["16", "\u2588" * 36]
    assert lines[10].strip() == "^"
    assert any(line.endswith("=1+1\\x1b[2J turned on (+10 findings)") for line in lines)
    assert lines[-2:] == [
        "14 open, from 8 on 2025-01-01: 10 new, 4 fixed",
        "Falling by 1 a day since 2025-01-01: zero on 2025-01-19 at this pace",
    ]
    assert "####" in folder.cas("trend", env={"PYTHONIOENCODING": "ascii"}).stdout

    trend = folder.json("trend")
    assert trend["points"][1]["switches"] == [{"tool": "lint", "rule": RULE, "on": True, "findings": 10}]
    assert trend["pace"] == {
        "perDay": -1,
        "since": "2025-01-01T00:00:00.000Z",
        "zeroAt": "2025-01-19T00:00:00.000Z",
    }

    rows = list(csv.reader(folder.cas("trend", "--by", "rule", "--format", "csv").stdout.splitlines()))
    assert rows[0] == ["id", "timestamp", "name", "commit", "rule", "open", "new", "fixed"]
    assert [row[4:] for row in rows[2:4]] == [["'" + RULE, "10", "10", "0"], ["R1", "6", "0", "2"]]


def test_the_baseline_of_a_check_is_no_history(repo):
    repo.write("a.py", "import os\n")
    repo.commit()
    repo.project.check([require("ruff"), "check", "--isolated", "--no-cache"])
    for command in ("trend", "blame"):
        assert repo.cas(command).stdout.startswith("There is no audited checkpoint yet")


def test_a_bare_trend_goes_ahead_of_click_and_prints_the_same(folder):
    for count in (2, 1):
        folder.project.create(
            audits=audit(*(finding(line=line + 1) for line in range(count))), at=f"{count}d"
        )
    bare = folder.cas("trend", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "click" not in bare.stderr.split()
    assert "1 open, from 2" in bare.stdout
    assert bare.stdout == folder.cas("trend", "--format", "text").stdout

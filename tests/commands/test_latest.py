from tests.programs import require


def test_every_field(folder, two):
    first, second = two
    assert folder.cas("latest", env={"TZ": "UTC"}).stdout.splitlines() == [
        f"{second.id} (second)",
        "  More",
        "",
        f"  Saved     {second.timestamp:%Y-%m-%d %H:%M:%S} UTC (just now)",
        "  Type      manual (user)",
        f"  Revision  2, after {first.id}",
        "  Findings  2 in 1 file: 2 errors, 0 warnings, 0 info",
        "  Change    1 new, 0 fixed (+1)",
        "  Audits    lint",
        "  Files     2 (10 B)",
    ]
    assert folder.json("latest") == folder.project.latest().to_json()


def test_a_long_field_folds_under_itself(folder, screen):
    folder.project.create(task="word " * 14 + "end")
    lines = screen("latest")
    assert lines[4:6] == ["  Task      " + " ".join(["word"] * 13), "            word end"]


def test_before_the_first_checkpoint(folder):
    done = folder.cas("latest", "--json", status=2)
    assert done.stdout == ""
    assert done.stderr == (
        "Error: There are no checkpoints yet"
        "  Hint: Save one with `cas audit`, or `cas create` to run no linter\n"
    )


def test_a_baseline_that_check_made_is_not_a_checkpoint_of_yours(repo):
    repo.write("a.py", "import os\n")
    repo.commit()
    assert repo.project.check([require("ruff"), "check", "--isolated", "--no-cache"]).baselines[0].made
    assert "There are no checkpoints yet" in repo.cas("latest", status=2).stderr

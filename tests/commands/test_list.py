from tests.sandbox import audit, finding


def test_newest_first(folder, two):
    first, second = two
    assert folder.cas("list").stdout.splitlines() == [
        "ID               NAME    TYPE    AGE       FINDINGS  NEW  FILES  MESSAGE",
        f"{second.id}  second  manual  just now         2   +1      1  More",
        f"{first.id}  first   manual  just now         1",
    ]
    assert folder.json("list") == [folder.project.show(saved.id).to_json() for saved in (second, first)]
    assert [saved["id"] for saved in folder.json("list", "-n", "1")] == [second.id]
    assert folder.cas("list", "--tag", "none").stdout == "No checkpoint matches\n"


def test_the_long_form(repo):
    repo.write("a.py", "1\n2\n")
    repo.project.create()
    repo.write("a.py", "1\n3\n4\n")
    commit = repo.commit()
    repo.project.create(at="2999-01-15T10:30")
    header, row, _ = repo.cas("list", "--long").stdout.splitlines()
    assert header.split()[2:] == ["DATE", "FILES", "COMMIT", "LINES"]
    assert (row.split()[2][:7], row.split()[4:]) == ("2999-01", ["1", commit[:7], "+2", "-1"])


def test_before_the_first_checkpoint(folder):
    assert folder.cas("list").stdout.startswith("No checkpoints yet: save one with `cas audit`")
    assert folder.json("list") == []


def test_a_long_list_is_cut_with_a_count(folder):
    for number in range(22):
        folder.project.create(message=str(number))
    assert folder.cas("list").stdout.splitlines()[21:] == ["... and 2 more; --all shows them"]
    assert len(folder.json("list", "--all")) == 22


def test_a_crowded_table_fits_a_terminal_and_keeps_the_age(folder, two, screen):
    report = audit(*(finding(rule=f"N{number}") for number in range(100)))
    saved = folder.project.create("tests-passing-again", message="word " * 30, audits=[report])
    assert screen("list")[:2] == [
        "ID               NAME            AGE       FINDINGS   NEW  FIXED  MESSAGE",
        f"{saved.id}  tests-passing\u2026  just now       100  +100     -2  word word wor\u2026",
    ]


def test_a_message_cannot_steer_the_terminal(folder):
    folder.project.create(message="\x1b[2Jgone")
    assert folder.cas("list").stdout.endswith("\\x1b[2Jgone\n")


def test_branches_are_shown_once_there_are_several(repo):
    repo.commit()
    repo.project.create("one")
    assert "BRANCH" not in repo.cas("list").stdout
    repo.git("switch", "-qc", "side")
    repo.project.create("two")
    assert [line.split()[3] for line in repo.cas("list").stdout.splitlines()] == ["BRANCH", "side", "main"]

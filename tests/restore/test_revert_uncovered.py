"""A revert does not remove a file that the change only brought into sight."""

import shutil

from cas.restore import reverting


def test_a_file_from_before_the_change_stays(repo, monkeypatch):
    monkeypatch.setattr(reverting, "_CLOCKS_DIFFER", 0)
    repo.write(".gitignore", "notes.md\ndata/\n")
    repo.write(".git/info/exclude", "draft.md\n")
    for path in ("notes.md", "draft.md", "data/rows.csv", "data/plan.txt", "src/a.py"):
        repo.write(path, f"the only {path}\n")
    repo.write("src/__init__.py", "")
    repo.commit()
    repo.project.create()
    repo.git("add", "--force", "notes.md")
    repo.write(".git/info/exclude", "")
    (repo.root / "data/plan.txt").rename(repo.root / "plan.txt")
    shutil.copy2(repo.root / "src/a.py", repo.root / "copy.py")
    (repo.root / "data").rename(repo.root / "rows")
    repo.git("mv", "src", "lib")
    repo.write("new.py", "x = 1\n")
    repo.project.create()
    reverted = repo.project.revert("latest")
    assert [each.path for each in reverted.kept] == ["draft.md", "notes.md", "plan.txt", "rows/rows.csv"]
    assert repo.read("rows/rows.csv") == "the only data/rows.csv\n"
    assert {each.name for each in repo.root.glob("[!.]*")} == {
        "draft.md",
        "notes.md",
        "plan.txt",
        "rows",
        "src",
    }

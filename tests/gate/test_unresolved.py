"""What a type checker cannot import, it does not check."""

import pytest

from tests.sandbox import audit, finding


@pytest.mark.parametrize(("tool", "rule"), [("tsc", "TS6305"), ("mypy", "import-not-found")])
def test_an_old_import_that_is_not_found_is_noted(folder, tool, rule):
    folder.write("a.py", "import missing\n")
    report = audit(finding(rule=rule, tool=tool), tool=tool)
    folder.project.create(audits=report)
    assert folder.project.check(audits=report).passed
    assert f"{tool} cannot resolve 1 import ({rule})" in folder.notes[-1]
    folder.notes.clear()
    folder.project.check(audits=audit(tool=tool))
    assert not any("cannot resolve" in note for note in folder.notes)

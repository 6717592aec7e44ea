import pytest

import cas
from cas.save import auditing
from tests.sandbox import audit, finding


def test_findings_that_are_too_large_to_store_are_refused_by_their_file(folder, monkeypatch):
    monkeypatch.setattr(auditing, "MAX_OBJECT_SIZE", 1000)
    report = audit(finding(), finding("dist/app.js", message="x" * 1000))
    with pytest.raises(cas.InputError, match=r"findings of lint in dist/app\.js take .* over the limit"):
        folder.project.create(audits=report)
    assert not folder.database.exists()


def test_long_messages_are_refused_before_they_are_encoded_and_all_their_files_named(folder, monkeypatch):
    monkeypatch.setattr(auditing, "MAX_OBJECT_SIZE", 1000)
    monkeypatch.delattr(auditing, "encode_reported")
    report = audit(finding(), *(finding(file, message="x" * 1001) for file in ("a.js", "b.js")))
    with pytest.raises(cas.InputError, match=r"in a\.js, b\.js take at least .* each, over the limit"):
        folder.project.create(audits=report)

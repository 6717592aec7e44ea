"""Skipping the unchanged parts of a report must never change what it says."""

import json
import weakref
from collections import Counter

import pytest

import cas
from cas.findings.collector import PausedCollector
from cas.readers import ruff
from cas.readers.sections import pieces, reading
from cas.save import section_cache


@pytest.fixture
def box(repo, monkeypatch):
    monkeypatch.setattr(section_cache, "WORTH_IT", 0)
    for name in ("a", "b", 'c "\u00e9"', "d"):
        repo.write(f"{name}.py", "import os\nimport sys\n")
    return repo


def assert_read_as_a_whole(box, *reports, **options):
    box.project.create(audits=reports, **options)
    with cas.open(box.root, store=box.root.parent / "plain") as plain:
        plain.create(audits=[b" " + report for report in reports], **options)
        assert Counter(box.project.findings()) == Counter(plain.findings())
        assert box.project.latest().summary == plain.latest().summary


@pytest.mark.parametrize("style", [None, {}, {"separators": (",", ":")}, {"indent": 4}])
def test_only_changed_files_are_decoded(box, monkeypatch, style):
    def report():
        return box.ruff() if style is None else json.dumps(json.loads(box.ruff()), **style).encode()

    assert_read_as_a_whole(box, report())
    box.write("b.py", "import os\nimport sys\nimport re\n")
    decoded, read = [], ruff.read
    monkeypatch.setattr(ruff, "read", lambda data: decoded.append(len(json.loads(bytes(data)))) or read(data))
    assert_read_as_a_whole(box, report())
    assert decoded == [0, 3, 9]  # the empty list around the sections, b.py's, and the plain reading's
    assert box.project.latest().changes[:2] == (1, 0)


def test_any_order_and_any_mix_of_reports(box):
    findings = json.loads(box.ruff())
    moved = [{**finding, "filename": "./a.py"} for finding in findings[:2]]
    for variants in (
        [findings],
        [findings[:-1]],
        [findings[::2] + findings[1::2]],
        [findings, findings[:4]],
        [findings + moved],
        [findings[2:]],
        [findings],
    ):
        assert_read_as_a_whole(box, *(json.dumps(variant).encode() for variant in variants))


def test_a_section_seen_before_needs_nothing_from_the_store(box):
    first = box.project.create(audits=box.ruff())
    box.project.rm(first.id)
    box.project.gc()
    assert_read_as_a_whole(box, box.ruff())
    box.write("a.py", "def broken(:\n")
    for _ in range(2):
        assert_read_as_a_whole(box, box.ruff())
    assert_read_as_a_whole(box, box.ruff("d.py"), scope="d.py")
    assert box.project.verify().ok


@pytest.mark.parametrize(
    "spoil", [lambda r: r[:-3], lambda r: r.rstrip()[:-1], lambda r: r.replace(b"},", b"}", 1)]
)
def test_a_spoilt_report_is_refused_although_its_sections_are_known(box, spoil):
    box.project.create(audits=box.ruff())
    with pytest.raises(cas.InputError):
        box.project.create(audits=spoil(box.ruff()))


def test_a_file_is_read_through_a_small_window(box, monkeypatch):
    monkeypatch.setattr(pieces, "_WINDOW", 1)
    path, line = box.root.parent / "report.json", "import os\n"
    for lines in (700, 701):  # more than is looked through at first for a section's end
        box.write("b.py", line * lines)
        path.write_bytes(box.ruff())
        audit = section_cache.SectionCache(box.project._history).read(str(path), "report", None, None)
        (whole,) = ruff.read(memoryview(path.read_bytes()))
        assert {file: list(rows) for file, rows in audit.files.items()} == whole.files
        box.project.create(audits=path)


def test_a_report_that_is_rewritten_meanwhile_saves_nothing_wrong(box, monkeypatch):
    monkeypatch.setattr(pieces, "_WINDOW", 1)
    box.write("b.py", "import os\n" * 700)
    path = box.root.parent / "report.json"
    path.write_bytes(box.ruff())
    box.project.rm(box.project.create(audits=path).id)
    read = reading.Sections.audit

    def read_then_rewrite(sections):
        audit = read(sections)
        path.write_bytes(path.read_bytes().replace(b"F401", b"F402"))
        return audit

    monkeypatch.setattr(reading.Sections, "audit", read_then_rewrite)
    with pytest.raises(cas.InputError, match="changed while it was read"):
        box.project.create(audits=path)
    assert not box.project.list()


@pytest.mark.parametrize("together", [False, True])
def test_two_tools_of_one_format_keep_their_own_sections(box, monkeypatch, together):
    def sarif(tool):
        """With sorted keys, both tools' sections start with the same bytes, and the name comes last."""
        places = ([{"physicalLocation": {"artifactLocation": {"uri": file}}}] for file in ("a.py", "b.py"))
        results = [{"locations": place, "message": {"text": tool}, "ruleId": "R"} for place in places]
        return json.dumps({"runs": [{"results": results, "tool": {"driver": {"name": tool}}}]}).encode()

    reports = [sarif("one"), sarif("two")]
    for audits in [reports] if together else reports:
        box.project.create(audits=audits)
    monkeypatch.setattr(reading.Sections, "_decode", lambda *_: pytest.fail("a section was decoded again"))
    for audits in (*reports, reports):
        box.project.create(audits=audits)
    assert Counter((found.tool, found.message) for found in box.project.findings()) == {
        ("one", "one"): 2,
        ("two", "two"): 2,
    }


def test_a_save_lets_go_of_the_report_without_the_collector(box, monkeypatch):
    held, cut = weakref.WeakSet(), reading.cut
    monkeypatch.setattr(reading, "cut", lambda report, *rest: held.add(report) or cut(report, *rest))
    with PausedCollector():
        audit = section_cache.SectionCache(box.project._history).read(box.ruff(), "report", None, None)
        assert len(held) == 1
        del audit
        box.project.create(audits=box.ruff())
        assert not held

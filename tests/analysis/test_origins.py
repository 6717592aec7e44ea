"""Blame folds what saves kept. It must say what matching every pair of audits afresh says."""

import random
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

import cas
from cas.analysis.line import line_of
from cas.diff.compare import SeriesChanges
from cas.diff.sources import Sources
from cas.findings.model import MESSAGE, RULE, finding_of
from cas.store import cache_keys
from tests.sandbox import Sandbox, finding

TOOLS = ("lint", "types")


def afresh(sandbox):
    """Each open finding with its `since` and `fixed_in`, by the plainest way: one matching after another."""
    history, told = sandbox.history, []
    records = history.records(line_of(history))
    for audit in next(record for record in reversed(records) if record.audits).audits:
        origins, fixes, before = {}, defaultdict(lambda: defaultdict(list)), None
        for record in filter(lambda record: record.audit(audit.series), records):
            part = SeriesChanges(Sources(history.store), before, record, audit.series)
            changed = [file for file, _, _ in part.matching.kept] + [file for file, _ in part.matching.gone]
            earlier = {path: origins.pop(path) for path in {file.path for file in changed}}
            for old, new, pairs in part.matching.kept:
                for i, j in pairs:
                    origins.setdefault(new.path, {})[j] = (new.rows[j], *earlier[old.path][i][1:])
            renamed = dict(part.matching.renamed)
            for old, new in renamed.items():
                for like, ids in fixes.pop(old, {}).items():
                    fixes[new][like] += ids
            fresh = set(part.new)
            for file, at in sorted({*part.matching.arrived, *fresh}, key=lambda place: place[1]):
                ids = fixes[file.path][likeness(file, at)] if (file, at) in fresh else []
                origins.setdefault(file.path, {})[at] = (file.rows[at], record.id, ids.pop() if ids else None)
            for file, at in part.fixed:
                fixes[renamed.get(file.path, file.path)][likeness(file, at)].append(record.id)
            before = record
        told += [
            (finding_of(audit.tool, path, row), since, fixed_in)
            for path, rows in origins.items()
            for row, since, fixed_in in rows.values()
            if not row[RULE].suppressed
        ]
    return sorted(told, key=repr)


def likeness(file, at):
    row = file.rows[at]
    return row[RULE].id, row[MESSAGE], file.source and file.source.text(row[0])


def blamed(sandbox):
    return sorted(((each.finding, each.since, each.fixed_in) for each in sandbox.project.blame()), key=repr)


def forget(sandbox, *prefixes):
    cache = sandbox.history.store.cache
    cache.remove(prefix + key for prefix in prefixes for key in cache.group(prefix))


class Walk:
    """Random edits to a few files. So few lines are at fault that findings have twins, and come back."""

    def __init__(self, sandbox, seed, *, files):
        self.sandbox, self.random, self.files = sandbox, random.Random(seed), files
        self.texts = {f"{name}.txt": self.lines(8) for name in "abc"}

    def lines(self, count):
        faults = [f"{tool} {word}" for tool in TOOLS for word in ("ant", "bee", "cat")]
        return [self.random.choice([*faults, *[f"sound {self.random.random()}"] * 3]) for _ in range(count)]

    def edit(self):
        path, other = self.random.sample(sorted(self.texts), 2)
        text = self.texts[path]
        at = self.random.randint(0, len(text))
        match self.random.choice(["add", "add", "remove", "remove", "move", "rename", "suppress", "swap"]):
            case "add":
                text[at:at] = self.lines(3)
            case "remove":
                del text[at : at + 3]
            case "move":
                self.texts[other] += text[at : at + 5]
                del text[at : at + 5]
            case "rename":
                name = self.random.choice(sorted({f"{name}.txt" for name in "abcde"} - self.texts.keys()))
                self.texts[name] = self.texts.pop(path)
            case "suppress":
                text[at:] = [line[:-1] if line.endswith("#") else line + "#" for line in text[at:]]
            case "swap":
                text[:] = text[at:] + text[:at]

    def audit(self, tool):
        findings = [
            finding(path, number, line.split()[1][0], line.rstrip("#"), tool=tool, suppressed="#" in line)
            for path, text in self.texts.items()
            for number, line in enumerate(text, 1)
            if line.startswith(tool)
        ]
        return cas.Audit(tool, findings, complete=self.random.random() > 0.1)

    def save(self, count):
        for _ in range(count):
            self.edit()
            self.edit()
            for path in self.sandbox.root.glob("*.txt"):
                path.unlink()
            for path, text in self.texts.items():
                self.sandbox.write(path, "".join(line + "\n" for line in text))
            audits = [self.audit(tool) for tool in TOOLS if self.random.random() > 0.2]
            yield self.sandbox.project.create(message="edit", audits=audits, files=self.files).id


@pytest.mark.parametrize(("seed", "files", "most_clues"), [(1, True, 8), (2, True, 1), (3, False, 2)])
def test_says_what_matching_afresh_says(sandboxes, monkeypatch, seed, files, most_clues):
    monkeypatch.setattr("cas.diff.breakdown.MOST_CLUES", most_clues)
    monkeypatch.setattr("cas.analysis.origins.MOST_CLUES", most_clues)
    folder = sandboxes("folder", git=False)
    walk = Walk(folder, seed, files=files)
    ids = list(walk.save(15))
    assert blamed(folder) == afresh(folder)
    ids += walk.save(15)
    expected = afresh(folder)
    assert any(fixed_in for _, _, fixed_in in expected)
    assert blamed(folder) == expected, "going on from the last blame"
    forget(folder, cache_keys.ORIGINS)
    assert blamed(folder) == expected, "from what the saves kept"

    remote, other = folder.root.with_name("remote"), sandboxes("other", git=False)
    folder.project.push(remote)
    other.project.pull(remote)
    assert blamed(other) == expected, "from nothing"
    assert other.history.store.cache.group(cache_keys.STEPS), "kept for a trend, or a blame of a REF"

    folder.project.rm(ids[:-1:3])
    assert blamed(folder) == afresh(folder)
    folder.project.gc()
    forget(folder, cache_keys.ORIGINS)
    assert blamed(folder) == afresh(folder)


def test_reads_a_store_of_the_first_release(tmp_path):
    (tmp_path / "store").mkdir()
    shutil.copy(Path(__file__).parents[1] / "fixtures/format-1/store.db", tmp_path / "store")
    sandbox = Sandbox(tmp_path / "folder", git=False, store=tmp_path / "store")
    assert blamed(sandbox) == afresh(sandbox) != []
    sandbox.close()

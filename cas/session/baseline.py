"""The files without an agent's own work: those at some start, with everyone else's changes since."""

from __future__ import annotations

import stat
from collections.abc import Collection
from io import BytesIO
from shutil import which

from cas.diff.sources import Sources
from cas.history import times
from cas.history.history import History
from cas.history.record import SAFETY, FilesRecord, Record
from cas.history.sessions import SESSION_BASELINE
from cas.log import info
from cas.restore.merging import merge_texts
from cas.save.create import put_record
from cas.session.commits import Move, arrived, built_on, has_switched, reworked
from cas.store import trees
from cas.store.batch import Batch
from cas.store.contents import write_stream
from cas.store.trees import Change, Entry
from cas.worktree.checkout import check_out
from cas.worktree.commits import SUBMODULE, GitEntry, commit_entries

Versions = dict[bytes, tuple[Entry | None, Entry | None]]  # of each file: before and after a change


def _kind(entry: Entry) -> int:
    """What git keeps of a mode: whether it is that of a link, a program or a plain file."""
    return stat.S_IFMT(entry.mode) | entry.mode & stat.S_IXUSR * stat.S_ISREG(entry.mode)


def _same(one: Entry | None, other: Entry | None) -> bool:
    return (one and (one.hash, _kind(one))) == (other and (other.hash, _kind(other)))


def save_files(history: History, batch: Batch, like: Record, files: FilesRecord | None) -> Record:
    """Save a checkpoint of files alone. It is of the type that lists leave out and that never is active."""
    record = Record(
        hash=b"",
        time=times.now(),
        revision=like.revision,
        previous=None,
        tree=None,
        type=SAFETY,
        trigger=SESSION_BASELINE,
        context=like.context,
        message="The files without an agent's own work",
        files=files,
    )
    record = put_record(batch, record, like.hash)
    with batch.commit() as roots:
        history.reload()
        roots.append(record.hash)
        history.catalog.add([record])
    return record


class SessionBaseline:
    """Takes other people's changes into the files of `record`. Where one meets the agent's, theirs stands.

    `stretch` is all that changed in the working tree over the stretch of time in question.
    """

    def __init__(self, history: History, batch: Batch, record: Record, stretch: list[Change]) -> None:
        self._stretch: Versions = {path: (before, after) for path, before, after in stretch}
        self._history = history
        self._batch = batch
        self._record = record
        self._files = trees.Lookup(batch, record.root)
        self._changed: dict[bytes, Entry | None] = {}
        self.tangled: set[bytes] = set()  # the files in which their changes and the agent's met

    def take_edits(self, paths: Collection[bytes]) -> None:
        """Take all that happened to these files."""
        self._take({path: self._stretch[path] for path in paths if path in self._stretch})

    def _take(self, changes: Versions) -> None:
        for path, (before, after) in changes.items():
            standing = self._changed.get(path, self._files.get(path))
            self._changed[path] = self._merged(path, standing, before, after)

    def take_commits(self, old: str | None, new: str, moves: list[Move], own: Collection[str]) -> None:
        """Take what the `moves` of HEAD from `old` to `new` brought, but for the agent's `own` commits."""
        git, is_switched = self._history.git, has_switched(moves)
        old = old if is_switched else built_on(git, old, moves)
        commits, originals = arrived(git, old, new), reworked(git, old, new, moves, own)
        made = [commit for commit in commits if commit[0] in own or commit[0] in originals]
        if made == commits and not (is_switched or originals):
            return  # it has only rewritten history, as by a reset and a new commit
        changes = self._between(old, new)
        for commit, *parents in made:
            for path, (in_commit, without) in self._undoing(commit, parents, originals.get(commit)).items():
                before, after = changes.get(path, (in_commit, in_commit))
                changes[path] = before, self._merged(path, after, in_commit, without)
        self._take(changes)

    def take_merge(self, head: str, other: str) -> None:
        """Take what an unfinished merge has brought."""
        self._take(self._between(self._history.git.ask("merge-base", head, other), other))

    def save(self) -> Record:
        """The baseline as a checkpoint."""
        changed = {path: new for path, new in self._changed.items() if not _same(new, self._files.get(path))}
        if not changed:
            return self._record
        folders = set(trees.with_parents(path.rpartition(b"/")[0] for path in changed if changed[path]))
        entries = dict(trees.walk(self._batch, self._record.root)) | changed
        files = {path: entry for path, entry in entries.items() if entry and path not in folders}
        root = trees.write_tree(self._batch, files, self._record.root)
        record = save_files(
            self._history, self._batch, self._record, FilesRecord(root.hash, len(files), root.size)
        )
        info("Others changed %d files, so the session's baseline is now %s", len(changed), record.id)
        return record

    def _undoing(self, commit: str, parents: list[str], original: str | None) -> Versions:
        """The change that takes a commit's own work out.

        A merge's own work is what it adds to both sides, and that of a copy what it adds to its `original`.
        """
        changes = self._between(commit, parents[0] if parents else None)
        if len(parents) > 1:
            theirs = self._between(self._history.git.ask("merge-base", *parents[:2]), parents[1])
        else:
            theirs = self._between(self._history.commit_of(f"{original}^"), original) if original else {}
        for path, (before, after) in theirs.items():
            if path in changes:
                in_commit, first = changes[path]
                changes[path] = in_commit, self._merged(path, first, before, after, "--union")
        return changes

    def _between(self, old: str | None, new: str | None) -> Versions:
        """What differs between two commits. A file that is the same in the working tree does not count."""
        before, after = (commit_entries(self._history.git, commit) if commit else {} for commit in (old, new))
        paths = [path for path in self._stretch if before.get(path) != after.get(path)]
        was, now = self._checked_out(old, before, paths), self._checked_out(new, after, paths)
        return {path: (was.get(path), now.get(path)) for path in paths}

    def _checked_out(
        self, commit: str | None, entries: dict[bytes, GitEntry], paths: list[bytes]
    ) -> dict[bytes, Entry]:
        """Some files of a commit, as they would stand in this working tree."""
        wanted = {
            path: entries[path] for path in paths if path in entries and entries[path].mode != SUBMODULE
        }
        files = check_out(self._history.git, self._batch, commit, wanted) if commit else {}
        for path, entry in files.items():
            # git keeps only the execute bit among the permissions.
            seen = (each for each in reversed(self._stretch[path]) if each and _kind(each) == _kind(entry))
            files[path] = entry._replace(mode=next(seen, entry).mode)
        return files

    def _merged(
        self,
        path: bytes,
        standing: Entry | None,
        before: Entry | None,
        after: Entry | None,
        favour: str = "--theirs",
    ) -> Entry | None:
        """`standing` with the change from `before` to `after`. `favour` is how git settles a conflict."""
        if _same(before, after):
            return standing
        if _same(standing, before) or _same(standing, after):
            return after
        sources = Sources(self._batch, {})
        texts = [sources.read(side.hash) if side else b"" for side in (standing, before, after)]
        # An editor may have written other line ends than git does.
        lines = [text.replace(b"\r\n", b"\n") for text in texts if text is not None and b"\0" not in text]
        if not (
            standing and after and stat.S_ISREG(after.mode) and len(lines) == len(texts) and which("git")
        ):
            self.tangled.add(path)
            return after
        merged, has_conflicts = merge_texts(lines)
        if has_conflicts:
            self.tangled.add(path)
            merged = merge_texts(lines, favour)[0]
        if b"\r\n" in (texts[-1] or b""):
            merged = merged.replace(b"\n", b"\r\n")
        mode = standing.mode if before and before.mode == after.mode else after.mode
        return Entry(mode, *write_stream(self._batch, BytesIO(merged), standing.hash))

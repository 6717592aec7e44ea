"""What cas wrote itself and reads back from elsewhere, and the words that name a checkpoint."""

from __future__ import annotations

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import cas
from benchmarks.fuzz.target import Target, as_argument
from benchmarks.measuring import run
from benchmarks.ordeals.operation import commit, repository
from cas.history import refs, times
from cas.sharing import blocks, importing
from cas.sharing.folder import FolderStorage
from cas.store import frames
from cas.store.objects import pack, unpack
from cas.store.pages import table_rows


def _project(tree: Path) -> cas.Project:
    project = cas.open(repository(tree))
    for step in range(3):
        (tree / "a.py").write_text("import os\n" * (step + 1))
        commit(tree)
        finding = cas.Finding("lint", "R", "error", "bad", "a.py", (step + 1, 1, 1, 2))
        project.create(f"step-{step}", audits=cas.Audit("lint", [finding]))
    return project


def refs_and_times(folder: Path) -> Target:
    project = _project(folder)
    history, saved = project._begin(), project.latest()

    def read(data: bytes) -> None:
        for parse in (times.parse_duration, lambda text: times.iso(times.parse_time(text))):
            with suppress(cas.InputError):
                parse(as_argument(data))
        refs.resolve(history, as_argument(data))

    seeds = ["latest~1", "step-1~", saved.id, saved.hash[:6], "git:HEAD~2", "2026-01-15T10-30-00.250Z"]
    seeds += ["1.5h 30 minutes ago", "9999-12-31 23:59:59-01:00"]
    return Target(read, list(map(str.encode, seeds)), ("cas.history.refs", "cas.history.times"))


def bundles(folder: Path) -> Target:
    def read(data: bytes) -> None:
        with suppress(cas.InputError):
            importing.check_bundle(data)
        sealed = BytesIO()  # the checksums would stop nearly every mutation at the door
        writer = blocks.BlockWriter(sealed)
        writer.write(data)
        writer.finish()
        importing.check_bundle(sealed.getvalue())

    bundle, inside = BytesIO(), bytearray()
    _project(folder).export(output=bundle)
    reader = blocks.BlockReader(BytesIO(bundle.getvalue()))
    with suppress(blocks.UnsoundError):
        while True:
            inside += reader.take(1)
    return Target(read, [bundle.getvalue(), bytes(inside)], ("cas.sharing",))


def _pull(tree: Path, remote: str) -> None:
    """Whatever a pull takes in must be sound."""
    with TemporaryDirectory(dir=tree.parent) as store, cas.open(tree, store=store) as project:
        project.pull(remote)
        assert project.verify().ok


def remote_entries(folder: Path) -> Target:
    """The input is the newest entry, under a key that has its digest."""
    tree, remote = folder / "tree", folder / "remote"
    _project(tree).push(remote)
    newest = max(remote.glob("entries/*/*"), key=lambda path: path.name)
    seed = newest.read_bytes()

    def read(data: bytes) -> None:
        for path in newest.parent.iterdir():
            path.unlink()
        digest = FolderStorage(str(remote)).digest(BytesIO(data)).hex()
        newest.with_name(f"{newest.name.rpartition('-')[0]}-{digest}").write_bytes(data)
        _pull(tree, str(remote))

    return Target(read, [seed], ("cas.sharing",), cas.CasError)


def git_remote(folder: Path) -> Target:
    """The input is the message of the one commit that lists the entries."""
    tree, origin = folder / "tree", folder / "origin.git"
    project = _project(tree)
    run("git", "clone", "-q", "--bare", tree, origin)
    run("git", "remote", "add", "origin", origin, cwd=tree)
    run("git", "fetch", "-q", "origin", cwd=tree)
    project.push("origin")
    seed = run("git", "log", "--format=%B", "--glob=refs/cas/entries", cwd=origin)
    shutil.rmtree(origin / "refs/cas/entries")

    def read(data: bytes) -> None:
        stream = b"commit refs/cas/entries/0\ncommitter a <a> 0 +0000\ndata %d\n%s" % (len(data), data)
        subprocess.run(["git", "fast-import", "--quiet", "--force"], input=stream, cwd=origin, check=True)
        _pull(tree, "origin")

    return Target(read, [seed, seed + b"-" + seed], ("cas.sharing.git", "cas.sharing.remote"), cas.CasError)


def pages(folder: Path) -> Target:
    """The input is the store's file, which `verify --repair` must get through."""
    with _project(folder / "tree") as project:
        project.gc()

    def read(data: bytes) -> None:
        list(table_rows(BytesIO(data)))
        with TemporaryDirectory(dir=folder) as store:
            Path(store, "store.db").write_bytes(data)
            with cas.open(folder / "tree", store=store) as project:
                project.verify(repair=True)

    whole = (folder / "tree/.git/cas/store.db").read_bytes()
    return Target(read, [whole, whole[:-100]], ("cas.store.pages", "cas.store.rescue"), cas.CasError)


def packs(folder: Path) -> Target:
    """The input is a packed store's layouts and slots. An answer must be right, or else a refusal."""
    tree = folder / "tree"

    def answers(project: cas.Project) -> object:
        return [(project.findings(f"step-{step}"), project.cat(f"step-{step}", "a.py")) for step in range(3)]

    with _project(tree) as project:
        project.gc()
        right = answers(project)
    with closing(sqlite3.connect(tree / ".git/cas/store.db")) as database:
        rows = database.execute("SELECT id, layout FROM packs WHERE layout IS NOT NULL")
        layouts = [[unpack(frames.decode(layout)), id] for id, layout in rows]
        seed = json.dumps([layouts, database.execute("SELECT * FROM slots").fetchall()])

    def put(data: bytes, path: str) -> None:
        layouts, slots = json.loads(data)
        with closing(sqlite3.connect(path)) as database, database:
            encoded = [(frames.encode(pack(layout)), id) for layout, id in layouts]
            database.executemany("UPDATE packs SET layout = ? WHERE id = ?", encoded)
            database.execute("DELETE FROM slots")
            database.executemany("INSERT INTO slots VALUES (?, ?, ?)", slots)

    def read(data: bytes) -> None:
        with TemporaryDirectory(dir=folder) as store:
            try:
                put(data, shutil.copy(tree / ".git/cas/store.db", store))
            except (ValueError, TypeError, OverflowError, RecursionError, sqlite3.Error):
                return  # no store could hold it
            with cas.open(tree, store=store) as project:
                for upkeep in (project.stats, project.gc, lambda: project.verify(repair=True)):
                    with suppress(cas.CasError):
                        upkeep()
                    with suppress(cas.CasError):
                        assert answers(project) == right

    return Target(read, [seed.encode()], ("cas.store.packs", "cas.store.slots"), cas.CasError)

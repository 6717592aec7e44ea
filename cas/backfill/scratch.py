"""Other files than the working tree's, in a temporary folder where tools can run.

It is a repository of its own that borrows the project's objects. So the project's tree, index, list of
worktrees and hooks take no part, and a kill leaves nothing there to tidy.
"""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from operator import itemgetter
from stat import S_ISLNK
from tempfile import TemporaryDirectory
from typing import Any

from cas.backfill.environment import Lender
from cas.errors import InputError, StoreError
from cas.findings.model import MESSAGE, Audit
from cas.history.history import History
from cas.readers.paths import relocate
from cas.save.files import WorkingFiles, pattern_for
from cas.save.jobs import Job
from cas.save.runs import Site
from cas.save.snapshot import selection_of
from cas.store import trees
from cas.store.batch import Batch
from cas.store.contents import read_contents, read_pieces
from cas.store.state import Cache
from cas.text import path_text
from cas.tools.detect import steers
from cas.tools.tool import Tool
from cas.worktree.commits import changes_between, staged_entries
from cas.worktree.git import Git
from cas.worktree.lfs import is_pointed_at
from cas.worktree.listing import Listing
from cas.worktree.location import Location, git_dir_of, is_under
from cas.worktree.names import check_path
from cas.worktree.scan import Scan
from cas.worktree.survey import Survey

# What decides the bytes that a checkout writes, so that they equal those of the project's own tree.
_INHERITED = r"^core\.(autocrlf|eol|symlinks)$"
_LARGEST_COPIED = 16 << 20  # a baseline stores its files, and a larger one is no source file
_QUIET = (
    "core.hooksPath=" + os.devnull,
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "submodule.recurse=false",
)


class _Tracked(Listing):
    """Only a commit's own files, never what a tool left beside them."""

    def ignores(self, paths: list[bytes]) -> set[bytes]:
        return set(paths)


class _MemoryCache(Cache):
    """The scratch folder's stat cache, which is worthless once the folder is gone."""

    def __init__(self) -> None:
        self._rows: dict[bytes, Any] = {}

    def group(self, prefix: bytes) -> dict[bytes, Any]:
        return dict(self._rows)

    def set(self, key: bytes, value: object, leans_on: bytes | None = None) -> None:
        self._rows[key] = value

    def remove(self, keys: Iterable[bytes]) -> None:
        for key in keys:
            del self._rows[key]


class Scratch(Site):
    """Fill it with `check_out`, `check_out_staged` or `fill`, as often as needed.

    Each also lends it the project's installed packages and generated files, as far as `jobs` need them.
    """

    is_working_tree = False

    def __init__(self, history: History, folder: str, jobs: Sequence[Job] = ()) -> None:
        self.project = project = history.location.root
        root = os.path.join(os.path.realpath(folder), os.path.basename(project) or "tree")
        os.mkdir(root)
        self._git = _borrowing_repository(history, root)
        self._location = Location(root, history.location.store)
        self.history = History(
            self._location, history.store, history.note, history.progress, history.claims, lambda _: {}
        )
        super().__init__(history, WorkingFiles(self.history))
        self.root = root
        self._jobs = jobs
        self._lender = Lender(project, root, copying=any(job.auditor.setup for job in jobs))
        # A tool that judges each file alone imports nothing of the project, and writes only to its cache.
        self._needs_little = bool(jobs) and all(
            job.use and job.use.tool.alone and not job.auditor.setup for job in jobs
        )
        self._selection = selection_of(history)
        self._store = copy(history.store)
        self._unlike: set[bytes] = set()
        self._has_environment = False
        self.forget()

    def forget(self) -> None:
        """Read every file again at the next scan."""
        self._store.cache = _MemoryCache()

    def check_out(self, commit: str, without: Iterable[str] = ()) -> None:
        """Put a commit's files here. `without` are those that a sparse checkout of it lacks."""
        self._switch(f"Commit {commit[:7]}", "checkout", "--quiet", "--force", "--detach", commit)
        self.lay_over(dict.fromkeys(without))

    def check_out_staged(self) -> None:
        """Put here what the next commit would hold."""
        history = self._history
        entries = staged_entries(history.git).items()
        staged = b"".join(b"%o %s\t%s\0" % (mode, id, path) for path, (mode, id) in entries)
        self._git.run("update-index", "-z", "--index-info", input=staged)
        if history.head:
            self._git.run("update-ref", "--no-deref", "HEAD", history.head)
        self._switch("What is staged", "read-tree", "--reset", "-u", self._git.line("write-tree"))
        self.replace_pointers()

    def _switch(self, what: str, *command: str) -> None:
        try:
            self._git.run(*command)
            # With a blob missing, git complains and still reports success.
            self._unlike = self._unlike_commit()
            self._check_out_submodules()
        except StoreError as error:
            raise StoreError(f"{what} cannot be checked out: {error.message}") from None
        if any(line.startswith(b"R ") for line in self._unlike):
            raise StoreError(
                f"The repository lacks files of {what.lower()}",
                "In a partial clone, fetch them first, or clone without --filter",
            )
        self._lend()

    def _check_out_submodules(self) -> None:
        """Those that the working tree has, each at the commit that is recorded here."""
        if not os.path.exists(os.path.join(self.root, ".gitmodules")):
            return
        for line in self._git.run("ls-files", "-z", "--stage").split(b"\0")[:-1]:
            head, _, path = line.partition(b"\t")
            theirs = os.path.join(self.project, os.fsdecode(path))
            if head.startswith(b"160000") and git_dir_of(theirs):
                ours, git = os.path.join(self.root, os.fsdecode(path), ""), Git(theirs)
                index = {"GIT_INDEX_FILE": os.path.join(self.root, ".git", "submodule-index")}
                shutil.rmtree(ours, ignore_errors=True)
                os.makedirs(ours)
                with suppress(StoreError):  # without that commit it stays empty, as after a plain clone
                    git.run("read-tree", head.split()[1], environment=index)
                    git.run(
                        *git.without_filters(), "checkout-index", "-a", "--prefix", ours, environment=index
                    )

    def replace_pointers(self) -> None:
        """Where a Git LFS pointer stands for the very file that the working tree has, copy that here."""
        pointers = self._git.ask("ls-files", "-z", ":(attr:filter=lfs)") or ""
        for path in pointers.split("\0")[:-1]:
            today = os.path.join(self.project, path)
            is_small = os.path.isfile(today) and os.path.getsize(today) <= _LARGEST_COPIED
            if is_small and is_pointed_at(self.files.read(path) or b"", os.fsencode(today)):
                shutil.copy(today, self._cleared(path))

    def fill(self, root: bytes | None) -> None:
        """Put a checkpoint's files here, and nothing that an earlier run left."""
        for entry in os.scandir(self.root):
            if entry.name != ".git":
                (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
        for path, held in trees.walk(self._store, root):
            check_path(path)
            whole = self._cleared(os.fsdecode(path))
            if S_ISLNK(held.mode):
                os.symlink(os.fsdecode(read_contents(self._store, held.hash)), whole)
                continue
            with open(whole, "xb") as file:
                file.writelines(read_pieces(self._store, held.hash))
            os.chmod(whole, held.mode & 0o777 | 0o600)
        self._lend()

    def lay_over(self, files: Mapping[str, bytes | None]) -> None:
        """Replace some files, or with None remove them. One that is a program in the project stays one."""
        for path, data in files.items():
            whole, today = self._cleared(path), os.path.join(self.project, path)
            if data is not None:
                with open(whole, "xb") as file:
                    file.write(data)
                with suppress(FileNotFoundError):
                    shutil.copymode(today, whole)
        self.files = WorkingFiles(self.history)

    def copy_from(self, folder: str, paths: Iterable[str]) -> None:
        """Make these files what they are in `folder`, and remove those that it lacks."""
        sources = {path: os.path.join(folder, path) for path in paths}
        present = [path for path, whole in sources.items() if os.path.islink(whole) or os.path.isfile(whole)]
        self.lay_over(dict.fromkeys(sources.keys() - present))
        for path in present:
            shutil.rmtree(os.path.join(self.root, path), ignore_errors=True)  # it may have been a folder
            shutil.copy(sources[path], self._cleared(path), follow_symlinks=False)
        self.files = WorkingFiles(self.history)

    def _cleared(self, path: str) -> str:
        """A free place for a file. No link may lead there, since that could lead out of this folder."""
        whole = os.path.join(self.root, path)
        above = os.path.dirname(whole)
        if os.path.realpath(above) != above:
            raise InputError(f"{path} cannot be written in the scratch folder: a link is in its way")
        os.makedirs(above, exist_ok=True)
        with suppress(FileNotFoundError):
            os.unlink(whole)
        return whole

    def _lend(self) -> None:
        # Such a tool can do without ignored settings, so what those turn off shows as unchecked.
        tools = [job.tool for job in self._jobs if job.tool and self._needs_little]
        lent = (path for path in self.ignored if not any(steers(tool, path) for tool in tools))
        self._lender.lend(lent, only_to_read=self._needs_little)
        self.files = WorkingFiles(self.history)
        if self._has_environment:
            return
        self._has_environment = True
        os.makedirs(os.path.join(self.root, ".git", "info"), exist_ok=True)
        with open(os.path.join(self.root, ".git", "info", "exclude"), "wb") as file:
            file.writelines(os.fsencode(pattern_for(path)) + b"\n" for path in self.ignored)
        if not self._needs_little:
            programs = (shutil.which(job.program) or job.program for job in self._jobs if job.program)
            self.environment = self._lender.variables(self.environment, programs) | {"PWD": self.root}

    def has_sources(self, job: Job) -> bool:
        """Many tools fail where they find nothing to check, as in a commit from before their package."""
        tool = job.use and job.use.tool
        own = (path for path in self.files.paths if is_under(path, job.folder))
        return any(
            (not tool or tool.reads(path)) and os.path.lexists(os.path.join(self.root, path)) for path in own
        )

    def is_lent(self, path: str) -> bool:
        return any(is_under(path, lent) for lent in self.ignored)

    def words(self, command: Sequence[str], folder: str = "") -> list[str]:
        """A command as it must be to run here, in `folder`: with this copy's program if there is one."""
        program, *arguments = command
        if os.path.dirname(program) and not os.path.exists(os.path.join(self.root, folder, program)):
            program = os.path.normpath(os.path.join(self.project, folder, program))
        return [self._lender.turned(program), *arguments]

    def command(self, job: Job) -> list[str]:
        words = self.words(super().command(job), job.folder)
        if job.use is None and job.tool and "--fix" not in words:
            # Its settings may say to fix files, and the findings must be those of the files as they are.
            return with_options(words, job.tool, job.tool.no_edits)
        return words

    def place(self, audit: Audit, cwd: str) -> None:
        """Also makes the audit read as if it had been made in the working tree."""
        for path in [path for path in audit.files if path.startswith(("/", "..")) or ":" in path]:
            whole = os.path.normpath(os.path.join(cwd, path))
            if (inside := self._history.location.relative(whole)) and not whole.startswith(self.root):
                if not self.is_lent(inside):
                    raise InputError(f"{audit.tool} read the working tree's {inside} from the scratch folder")
                audit.files.setdefault(os.path.join(self.root, inside), []).extend(audit.files.pop(path))
        relocate(audit, self.root, cwd, self._history.settings.strip_prefix)
        for rows in audit.files.values():
            if self.root in "".join(map(itemgetter(MESSAGE), rows)):
                rows[:] = [(*row[:MESSAGE], row[MESSAGE].replace(self.root, self.project)) for row in rows]

    def _unlike_commit(self) -> set[bytes]:
        """`R path` for a missing file, and `C path` for a changed one: line ends alone can make it so."""
        return set(self._git.run("ls-files", "-z", "-t", "--deleted", "--modified").split(b"\0")[:-1])

    def rewritten(self) -> set[str]:
        """The files that have changed since they were checked out."""
        return {path_text(line[2:]) for line in self._unlike_commit() - self._unlike}

    def tracked(self) -> list[bytes]:
        return self._git.run("ls-files", "-z").split(b"\0")[:-1]

    def tracked_though_ignored(self) -> set[str]:
        """The files that are tracked although an ignore rule names them. Many tools pass those over."""
        listed = self._git.run("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        return set(map(path_text, listed.split(b"\0")))

    def changes(self, old: str, new: str) -> dict[str, str]:
        return changes_between(self._git, old, new)

    def batch(self) -> Batch:
        return Batch(self._store)

    def scan(self, batch: Batch, previous: bytes | None) -> Scan:
        """The files of the commit that is checked out, into a batch that `batch` gave."""
        began = time.time_ns()
        listing = _Tracked(self.root)
        listing.tracked = self.tracked()
        return Scan(
            batch,
            Survey(self._location, listing, self._selection),
            self._selection,
            cache_key=b"",
            began=began,
            previous=previous,
            trusting=True,
            progress=lambda what, done, total: None,
        )


def with_options(command: Sequence[str], tool: Tool, options: Sequence[str]) -> list[str]:
    """A user's command with these options after the tool's verb, such as `check`, if it has that verb."""
    verb = next(iter(tool.command[1:2]), "-")
    if verb.startswith("-") or verb not in command:
        return list(command)
    at = command.index(verb) + 1
    return [*command[:at], *(option for option in options if option not in command), *command[at:]]


def _borrowing_repository(history: History, root: str) -> Git:
    project, borrowed, own = history.git, history.location.common_dir, os.path.join(root, ".git")
    hashing = project.ask("rev-parse", "--show-object-format") if borrowed else None
    # git has had this option since 2.27, and needs it only for a repository that an older one cannot read.
    Git(root).run("init", "--quiet", "--template=", *["--object-format=sha256"] * (hashing == "sha256"))
    if borrowed:
        os.makedirs(os.path.join(own, "objects", "info"), exist_ok=True)
        with open(os.path.join(own, "objects", "info", "alternates"), "wb") as file:
            file.write(os.fsencode(os.path.join(borrowed, "objects")) + b"\n")
        with suppress(FileNotFoundError):
            shutil.copy(os.path.join(borrowed, "shallow"), own)
    inherited = (project.ask("config", "--get-regexp", _INHERITED) or "").splitlines()
    settings = (*_QUIET, *(line.replace(" ", "=", 1) for line in inherited))
    return Git(root, *(word for each in settings for word in ("-c", each)), *Git(root).without_filters())


@contextmanager
def scratch_folder(history: History, jobs: Sequence[Job] = ()) -> Iterator[Scratch]:
    """A scratch folder for these jobs, or for any command. Nothing of it stays after the `with` block."""
    with TemporaryDirectory(prefix="cas-scratch-", ignore_cleanup_errors=True) as folder:
        yield Scratch(history, folder, jobs)

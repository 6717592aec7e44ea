"""What a check is asked to do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from cas.errors import InputError
from cas.history.record import Record
from cas.save.jobs import Job

if TYPE_CHECKING:
    from cas.gate.baseline import Fetch
    from cas.save.snapshot import Snapshot


class UnsafeError(InputError):
    """A command may not run in the scratch folder."""


class Request(NamedTuple):
    """The options of `Project.check`, but for those that describe reports."""

    command: Sequence[str] = ()
    tools: Sequence[str] = ()
    base: str | None = None
    git_base: bool = False  # without `base`, the merge base comes before the active checkpoint
    fail_on: str | None = None
    forbid: Sequence[str] = ()
    adopt: Sequence[str] = ()
    allow_incomplete: bool = False
    stored_baseline: bool = False
    make_baseline: bool = False
    base_policy: bool = False
    staged: bool = False
    fetch: Fetch | None = None
    # Only for a session: the checkpoint whose very files and policy count, and when to give up.
    start: Record | None = None
    deadline: float | None = None
    scanned: Snapshot | None = None  # the working tree, which gets the audits unless it must be scanned again

    @property
    def prefers_git(self) -> bool:
        return self.git_base and self.base is None

    def reason_not_to_move(self, job: Job, root: str) -> UnsafeError | None:
        """Why a job must not run in the scratch folder. If it read the working tree, all would pass."""
        allowed = job.auditor.baseline
        if self.make_baseline or (job.stays_in_its_folder(root) if allowed is None else allowed):
            return None
        return UnsafeError(
            f"the command of {job.name} might read the working tree from any folder",
            "If it reads only the folder that it runs in, pass --make-baseline, or give its entry"
            " under [audits] `baseline = true`",
        )

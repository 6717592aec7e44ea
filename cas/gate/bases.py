"""Each tool's base, in a check that runs the tools itself."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from cas.backfill.baselines import Subject
from cas.findings.model import Audit
from cas.gate.base import Base, default_base, named_base
from cas.gate.baseline import StoredBaselines, active_base, as_audited, git_base
from cas.gate.request import Request
from cas.history.history import History
from cas.history.record import AuditRecord, Record
from cas.save.auditing import ANY_TOOL
from cas.save.files import CommitFiles, ProjectFiles, SavedFiles
from cas.save.reports import Reports


class Bases:
    """Finds each base when it is first needed, since that may take a fetch or be an error."""

    def __init__(self, history: History, request: Request, reports: Reports, tools: Sequence[str]) -> None:
        self._history, self._request, self._reports, self._names = history, request, reports, tools
        self._files: dict[bytes | str | None, ProjectFiles] = {}
        self._stored: dict[str | None, StoredBaselines] = {}
        self.sparse: Sequence[str] = ()  # the files that today's checkout leaves out
        if self._named and self._named.commit:  # a wrong base is refused before a long run
            self.stored_for(self._named)

    @cached_property
    def _named(self) -> Base | None:
        request = self._request
        if request.start:
            return Base(request.start, None, request.start.id, "the session started there")
        return None if request.base is None else named_base(self._history, request.base, may_fetch=True)

    @cached_property
    def _active(self) -> Base | None:
        self.stored_for(None)  # which may fetch it
        return active_base(self._history)

    @cached_property
    def _default(self) -> Base | None:
        find = git_base if self._request.git_base else default_base
        return find(self._history, may_fetch=True)

    def stored_for(self, base: Base | None) -> StoredBaselines:
        key = base and str(base)
        if key not in self._stored:
            request = self._request
            self._stored[key] = StoredBaselines(
                self._history, base, request.fetch, self._reports, self._names, or_active=request.prefers_git
            )
        return self._stored[key]

    def base_of(self, name: str) -> Base:
        if self._named:
            return self._named
        is_decided = self._request.prefers_git and self._default
        if not is_decided and self._active and self._active.record and audit_by(self._active.record, name):
            return self._active
        if self._default is None:
            raise self.stored_for(None).missing(Audit(name))
        self.stored_for(self._default)
        return self._default

    def subject_of(self, base: Base, name: str) -> Subject | None:
        if base.record is None:
            return Subject(base.commit, without=self.sparse)
        record, audit = base.record, audit_by(base.record, name)
        if audit and not self._request.start:
            record = as_audited(self._history, record, audit)
        git = record.git if self._history.location.git_dir else None
        if record.files:
            return Subject(git and git.commit, record)
        return Subject(git.commit, without=self.sparse) if git and git.clean else None

    def files_of(self, base: Base, name: str) -> ProjectFiles | None:
        """The files of a tool's base, if they are known."""
        subject = self.subject_of(base, name)
        if subject is None:
            return None
        key = subject.record.root if subject.record else subject.commit
        if key not in self._files:
            self._files[key] = (
                CommitFiles(self._history, key)
                if isinstance(key, str)
                else SavedFiles(self._history.store, key)
            )
        return self._files[key]


def audit_by(record: Record, name: str) -> AuditRecord | None:
    return next((audit for audit in record.audits if audit.series[0] == name), record.audit(ANY_TOOL))

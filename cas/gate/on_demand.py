"""The baselines of the tools that `check` runs itself: a stored audit that fits, or else one made now."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cas.backfill.baselines import kept_baselines
from cas.errors import CasError, InputError
from cas.findings.audits import read_audit
from cas.findings.model import Audit
from cas.gate.base import Base
from cas.gate.baseline import Found, as_audited
from cas.gate.bases import Bases, audit_by
from cas.gate.plans import Plan
from cas.gate.request import Request, UnsafeError
from cas.gate.strays import swaying_strays
from cas.history.details import COMMAND
from cas.history.history import History
from cas.history.lineage import SCRATCH
from cas.history.record import AuditRecord, Record, series_of
from cas.history.refs import at_commit
from cas.log import info
from cas.save.auditing import ANY_TOOL, any_finding_in
from cas.save.jobs import command_digest
from cas.text import path_bytes


class _Chosen(NamedTuple):
    record: Record
    base: Base
    made: bool  # by this very check


class OnDemand:
    """With `kept_only`, only what cas audited on demand can fit, since only its settings are known."""

    def __init__(
        self, history: History, request: Request, bases: Bases, format: str | None, *, kept_only: bool = False
    ) -> None:
        self._history, self._request, self._bases, self._format = history, request, bases, format
        self._kept_only = kept_only
        self._chosen: dict[str, _Chosen] = {}
        self._failures: dict[str, CasError] = {}

    def provide(self, plans: Sequence[Plan]) -> None:
        """Find or make the baseline of each plan."""
        lacking: list[list[Plan]] = []  # those with one subject share a scratch folder
        for plan in plans:
            if record := self._fitting_record(plan):
                place = f", at {plan.base}" if plan.base.commit else ""
                info("The baseline of %s is %s%s: %s", plan.name, record.id, place, plan.base.why)
                self._chosen[plan.name] = _Chosen(record, plan.base, made=False)
            elif obstacle := self._obstacle(plan):
                info("No baseline of %s is made: %s", plan.name, obstacle.message)
                self._failures[plan.name] = obstacle
            elif group := next((group for group in lacking if group[0].subject == plan.subject), None):
                group.append(plan)
            else:
                lacking.append([plan])
        for group in lacking:
            record, failures = self._make(group)
            self._failures |= failures
            for plan in group:
                if record and plan.name not in failures:
                    info("The baseline of %s is %s, which was made now", plan.name, record.id)
                    self._chosen[plan.name] = _Chosen(record, plan.base, made=True)

    def _fitting_record(self, plan: Plan) -> Record | None:
        history, base = self._history, plan.base
        stored = base.record or (at_commit(history, base.commit) if base.commit and history.catalog else None)
        audit = stored and audit_by(stored, plan.name)
        if stored and audit and stored.tree != SCRATCH and not self._kept_only:
            if self._fits(plan, audit) and not self._saw_other_files(plan, stored, audit):
                return as_audited(history, stored, audit)
            info(
                "The audit by %s in %s does not fit: it had other files, or another version or command",
                plan.name,
                stored.id,
            )
        for record in kept_baselines(history, plan.subject, plan.today) if plan.subject else ():
            if (audit := audit_by(record, plan.name)) and self._fits(plan, audit):
                return record
        return None

    def _saw_other_files(self, plan: Plan, stored: Record, audit: AuditRecord) -> bool:
        """An audit of a clean checkout may have findings in an ignored file, which the change then adds.

        One that was made beside untracked code may have the findings which that code causes elsewhere.
        """
        if self._request.start:
            return not _describes(stored, audit)
        if plan.base.commit and swaying_strays(self._history, stored, audit):
            return True
        committed = plan.base.commit and self._bases.files_of(plan.base, plan.name)
        added = set(plan.today.paths).difference(committed.paths) if committed else ()
        return any_finding_in(self._history.store, [audit], list(map(path_bytes, added)))

    def _fits(self, plan: Plan, audit: AuditRecord) -> bool:
        stored = read_audit(self._history.store, audit.hash)
        same_version = not stored.version or not plan.version or stored.version == plan.version
        command = COMMAND.read(stored.details)
        # An audit of part of the project is enough only if this very command looks no further.
        return same_version and (command == command_digest(plan.jobs) if command else not audit.partial)

    def _obstacle(self, plan: Plan) -> InputError | None:
        """Why this base must not be audited now, if there is a reason."""
        name = plan.jobs[0].name
        if self._request.stored_baseline:
            return InputError("--stored-baseline was given")
        if plan.subject is None:
            return InputError(f"{plan.base} holds no files to audit")
        if any(job.program is None for job in plan.jobs):
            return InputError(f"{name} is not installed")
        reasons = (self._request.reason_not_to_move(job, self._history.location.root) for job in plan.jobs)
        return next(filter(None, reasons), None)

    def _make(self, plans: Sequence[Plan]) -> tuple[Record | None, Mapping[str, CasError]]:
        from cas.backfill.making import make_baseline  # most checks find their baseline, and gain from this

        base, subject = plans[0].base, plans[0].subject
        assert subject
        names = ", ".join(plan.name for plan in plans)
        info("No stored audit by %s fits, so %s is audited now: %s", names, base, base.why)
        jobs = [job for plan in plans for job in plan.jobs]
        versions = {plan.name: plan.version for plan in plans}
        try:
            return make_baseline(
                self._history,
                subject,
                jobs,
                versions,
                format=self._format,
                deadline=self._request.deadline,
            )
        except CasError as error:
            self._history.reload()  # if the save failed, the catalog must forget it
            return None, dict.fromkeys(versions, error)

    def chosen(self, name: str) -> Record | None:
        return self._chosen[name].record if name in self._chosen else None

    def fitting(self, audit: Audit) -> Found | None:
        if audit.tool.casefold() not in self._chosen:
            return None
        record, base, made = self._chosen[audit.tool.casefold()]
        old = record.audit(series_of(audit.tool, audit.category)) or record.audit(ANY_TOOL)
        return old and Found(record, old, base, 0 if base.commit else None, made)

    def found(self, audit: Audit) -> Found:
        """An audit's baseline: the one that fits, or else whichever the store has."""
        if fitting := self.fitting(audit):
            return fitting
        name = audit.tool.casefold()
        base = self._bases.base_of(name)
        stored = self._bases.stored_for(base)
        failure = None if self._request.stored_baseline else self._failures.get(name)
        found = None if self._request.start else stored.find(audit)
        if found is None and failure:
            raise InputError(
                f"There is no baseline for {audit.tool}, and {base} cannot be audited: {failure.message}",
                failure.hint if isinstance(failure, UnsafeError) else stored.missing(audit).hint,
            )
        if found is None:
            raise stored.missing(audit)
        if failure:
            self._history.note(
                f"The stored audit by {audit.tool} in {found.record.id} serves as the baseline,"
                f" since {base} cannot be audited: {failure.message}"
            )
        return stored.of([audit])[0]


def _describes(record: Record, audit: AuditRecord) -> bool:
    """Whether an audit is of this checkpoint's very files, untracked ones too."""
    return audit.current and audit.basis == record.root

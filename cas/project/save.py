"""`Project.create`."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from cas.diff.describe import describe_saved
from cas.findings.collector import PausedCollector
from cas.history import times
from cas.history.checkpoint import SUBJECT, Checkpoint
from cas.history.sessions import known_session, session_named
from cas.project.core import Core, Path, several
from cas.views import registry

if TYPE_CHECKING:
    from cas.save.create import Saved
    from cas.save.draft import Draft
    from cas.save.reports import Report, Reports


class SaveMethods(Core):
    def create(
        self,
        name: str | None = None,
        *,
        message: str | None = None,
        audits: Report | Iterable[Report] = (),
        audit_format: str | None = None,
        tool: str | None = None,
        scope: Path | Iterable[Path] = (),
        strip_prefix: str | Iterable[str] = (),
        allow_empty: bool = False,
        files: bool = True,
        tags: str | Iterable[str] = (),
        tag: str | Iterable[str] = (),
        type: str = "manual",
        trigger: str | None = None,
        phase: str | None = None,
        task: str | None = None,
        decisions: str | Iterable[str] = (),
        decision: str | Iterable[str] = (),
        tokens: int | None = None,
        tests: str | None = None,
        at: str | datetime | None = None,
        drop_tool: str | Iterable[str] = (),
        thread: str | None = None,
        session: str | tuple[str | None, str] | None = None,
        subject: str | None = None,
        force: bool = False,
    ) -> Checkpoint:
        """Save a checkpoint. `audits` are reports, as paths or bytes, or `Audit` objects.

        `tag` and `decision`, as the options are spelled, add to `tags` and `decisions`.
        `session` is an id, or an agent's name and an id. `subject` is what `list` shows beside the trigger.
        With nothing to save, the result is the standing checkpoint, and its `created` is False.
        """
        from cas.save.draft import Draft
        from cas.save.reports import Reports

        draft = Draft(
            name=name,
            message=message,
            type=type,
            trigger=trigger,
            tags=several(tags) + several(tag),
            thread=thread,
            session=session_named(session),
            extra=SUBJECT.holding(None if subject is None else str(subject)),
            phase=phase,
            task=task,
            decisions=several(decisions) + several(decision),
            tokens=tokens,
            tests=tests,
            time=None if at is None else times.parse_time(at, exact=True),
            dropped=several(drop_tool),
        )
        reports = Reports(
            several(audits), audit_format, tool, several(scope), allow_empty, several(strip_prefix)
        )
        return self._save(draft, reports, files=files, force=force)

    def _save(self, draft: Draft, reports: Reports, *, files: bool = True, force: bool = False) -> Checkpoint:
        from cas.worktree.recall import looking_ahead

        history = self._begin()
        with PausedCollector(), looking_ahead(history.location, history.store, files=files) as listing:
            return self._create(draft, reports, files=files, force=force, listing=listing)[0]

    def _create(self, draft: Draft, reports: Reports, **options: Any) -> tuple[Checkpoint, Saved]:
        saved = self._store(draft, reports, **options)
        checkpoint = describe_saved(self._history, saved.record)
        checkpoint.created = saved.created
        return checkpoint, saved

    def _store(self, draft: Draft, reports: Reports, **options: Any) -> Saved:
        """`cas.save.create`, with the views kept current."""
        from cas.save.create import create

        history = self._history
        imported = registry.before_create(history)
        session = draft.session or known_session(history, history.session)
        draft = draft._replace(thread=draft.thread or self._thread, session=session)
        saved = create(history, draft, reports, **options)
        registry.after_create(history, imported, saved.record if saved.created else None, saved.fresh)
        if saved.created and saved.record.type == "manual":  # nobody reads a hook's notes
            registry.mention_layouts(history)
        return saved

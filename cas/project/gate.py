"""The methods of `Project` that run auditors and gate on their findings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cas.history.checkpoint import Checkpoint
from cas.project.core import Path, several, words_of
from cas.project.save import SaveMethods
from cas.views import registry

if TYPE_CHECKING:
    from cas.backfill.backfill import Backfill
    from cas.gate.verdict import Verdict
    from cas.save.auditors import ToolInUse
    from cas.save.reports import Report


class GateMethods(SaveMethods):
    def tools(self) -> list[ToolInUse]:
        """The auditors that `audit` and `check` would run. One that is not installed has no `command`."""
        from cas.save.auditors import tools_in_use

        return tools_in_use(self._begin())

    def check(
        self,
        command: str | Sequence[Path] = (),
        *,
        audits: Report | Iterable[Report] = (),
        base: str | None = None,
        git_base: bool = False,
        fail_on: str | None = None,
        forbid: str | Iterable[str] = (),
        adopt: str | Iterable[str] = (),
        allow_incomplete: bool = False,
        stored_baseline: bool = False,
        make_baseline: bool = False,
        base_policy: bool = False,
        staged: bool = False,
        remote: str | None = None,
        audit_format: str | None = None,
        tool: str | Iterable[str] | None = None,
        scope: Path | Iterable[Path] = (),
        strip_prefix: str | Iterable[str] = (),
        allow_empty: bool = False,
    ) -> Verdict:
        """Compare the working tree and its findings with a baseline. The working tree is not saved.

        Without `audits` or a `command`, the project's auditors run. New findings do not raise: see `passed`.
        With `git_base` or `staged`, the default base is the merge base, and not the active checkpoint.
        A tool that is not installed raises MissingToolsError, whose `result` is the others' verdict.
        """
        from cas.gate.check import check
        from cas.gate.request import Request
        from cas.save.reports import Reports

        history = self._begin()
        fetch = None
        if remote is not None:
            from cas.sharing.baseline import RemoteBaselines

            fetch = RemoteBaselines(history, remote).fetch
        request = Request(
            command=words_of(command),
            tools=several(tool),
            base=base,
            git_base=git_base or staged,
            fail_on=fail_on,
            forbid=several(forbid),
            adopt=several(adopt),
            allow_incomplete=allow_incomplete,
            stored_baseline=stored_baseline,
            make_baseline=make_baseline,
            base_policy=base_policy,
            staged=staged,
            fetch=fetch,
        )
        reports = Reports(
            several(audits), audit_format, None, several(scope), allow_empty, several(strip_prefix)
        )
        return check(history, reports, request)

    def audit(
        self,
        command: str | Sequence[Path] = (),
        *,
        name: str | None = None,
        message: str | None = None,
        tags: str | Iterable[str] = (),
        tag: str | Iterable[str] = (),
        allow_incomplete: bool = False,
        audit_format: str | None = None,
        tool: str | Iterable[str] | None = None,
        scope: Path | Iterable[Path] = (),
        strip_prefix: str | Iterable[str] = (),
        files: bool = True,
        force: bool = False,
    ) -> Checkpoint:
        """Run a command, or else the project's auditors, and save a checkpoint.

        A tool that crashes is an error, and nothing is saved, unless `allow_incomplete`. One that is not
        installed raises MissingToolsError, whose `result` is the checkpoint with the others' findings.
        """
        from cas.save.auditors import run_auditors
        from cas.save.draft import Draft
        from cas.save.jobs import MissingToolsError
        from cas.save.reports import Reports

        history = self._begin()
        draft = Draft(name=name, message=message, trigger="audit", tags=several(tags) + several(tag))
        draft.check(history)
        options = Reports((), audit_format, None, several(scope), strip_prefix=several(strip_prefix))
        try:
            reports = run_auditors(
                history, words_of(command), options, allow_incomplete=allow_incomplete, tools=several(tool)
            )
        except MissingToolsError as error:
            error.result = error.result and self._save(draft, error.result, files=files, force=force)
            raise
        return self._save(draft, reports, files=files, force=force)

    def backfill(
        self,
        command: str | Sequence[Path] = (),
        *,
        commits: int | None = None,
        range: str | None = None,
        files: bool = True,
        tool: str | Iterable[str] | None = None,
        audit_format: str | None = None,
        setup: str | Sequence[Path] = (),
    ) -> Backfill:
        """Audit the last `commits` first-parent commits, or those of a `range`, in a scratch folder.

        The argument `{files}` in `command` stands for the files that a commit changed. With no command, the
        project's auditors run. `setup` is a command that prepares each commit for them.
        """
        from cas.backfill.backfill import backfill

        history = self._begin()
        done = backfill(
            history,
            words_of(command),
            count=commits,
            revisions=range,
            files=files,
            tools=several(tool),
            format=audit_format,
            setup=words_of(setup),
        )
        if done.saved:
            registry.refresh(history, relinked=True)
        return done

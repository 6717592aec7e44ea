"""A check that runs the tools itself, in the working tree or on what is staged."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

from cas.backfill.picking import may_steer
from cas.errors import InputError
from cas.findings.model import Audit
from cas.gate.baseline import Found, active_base
from cas.gate.bases import Bases
from cas.gate.held_work import past_stand_ins
from cas.gate.narrowing import Narrowed, Narrowing
from cas.gate.on_demand import OnDemand
from cas.gate.plans import Planner
from cas.gate.policy import Policy
from cas.gate.request import Request
from cas.gate.sides import Checked, Sides, judge, policy_for, refuse_incomplete, under
from cas.gate.unseen import note_ignored_settings, note_outsiders, refuse_to_pass
from cas.gate.verdict import Audited, Forbidden, Verdict
from cas.history.history import History
from cas.history.lineage import SCRATCH
from cas.history.record import Record, series_of
from cas.save.auditors import noting_edits
from cas.save.files import ProjectFiles, WorkingFiles, pattern_for
from cas.save.jobs import Job, by_name
from cas.save.reports import Output, Reports
from cas.save.runs import Running, Runs
from cas.save.snapshot import Snapshot
from cas.text import path_text
from cas.worktree.recall import Looking

# These are imported while the tools work.
_NEEDED_NEXT = (
    "cas.tools.reading",
    "cas.readers.text",
    "cas.readers.roots",
    "cas.gate.judging",
    "cas.diff.silencers",
)


class RunningCheck:
    """`judged` is the working tree, or the scratch folder that holds what is staged."""

    def __init__(
        self,
        history: History,
        judged: History,
        options: Reports,
        request: Request,
        runs: Runs,
        jobs: Sequence[Job],
    ) -> None:
        request = past_stand_ins(history, request, may_fetch=True)
        self._history, self._judged, self._options, self._request = history, judged, options, request
        self._runs, self._jobs = runs, jobs
        names = [job.auditor.name for job in jobs if job.auditor.name]
        self._bases = Bases(history, request, options._replace(tool=next(iter(request.tools), None)), names)
        self._planner = Planner(history.location.root, request, self._bases, runs)
        self._baselines = OnDemand(history, request, self._bases, options.format)
        self._today = runs.site.files
        self._tools: dict[str, Sequence[Job]] = {}  # each tool's jobs, by the name of its series
        self._outputs: list[Output] = []

    def finish(self, missing: Sequence[Job], running: dict[str, Running], listing: Looking | None) -> Checked:
        """`running` are the tools that have been started already, and `listing` is git's, if that has."""
        history, request, jobs = self._history, self._request, self._jobs
        bases, baselines = self._bases, self._baselines
        composed = by_name(job for job in jobs if job.use)
        self._run_own_commands([job for job in jobs if not job.use])
        self._tools |= composed

        first = next(iter(self._tools))
        earlier = bases.files_of(bases.base_of(first), first)
        policy = policy_for(request, self._today, earlier)
        active = active_base(history)
        previous = active and active.record
        snapshot = self._scan(policy, previous, listing)
        bases.sparse = sorted(map(path_text, snapshot.standing.absent)) if snapshot.standing else ()
        baselines.provide([self._planner.plan(name, own) for name, own in self._tools.items()])
        if previous is None:
            self._keep_stamps(snapshot, baselines.chosen(first))
        self._finish_composed(composed, running, snapshot, previous, policy)

        reports = self._options._replace(given=self._outputs)
        snapshot.add(reports, previous)
        refuse_incomplete(snapshot.audits, request)
        found = {series_of(audit.tool, audit.category): baselines.found(audit) for audit in snapshot.audits}
        dropped = self._dropped(earlier, first, [*jobs, *missing], must_know="unchecked" in policy.forbid)
        found |= {each.audit.series: each for each in dropped.values() if each}
        sides = Sides(snapshot, self._today, earlier, found, next(iter(found.values())).record, list(dropped))
        verdict = judge(history, request, policy, sides, self._reaudit)
        # A session is judged by the auditors that it started with, whatever is forbidden.
        changes_auditors = any(key.startswith("audits.") for key in verdict.settings)
        if not request.tools and all(job.use for job in jobs):
            note_outsiders(history, [*jobs, *missing], verdict.files)
        ignored = self._note_ignored_settings(snapshot)
        if "unchecked" in policy.forbid or (request.start and changes_auditors):
            self._forbid_hidden(verdict, sides, first, ignored)
        if verdict.adoptable and self._has_same_rules(verdict, sides):
            verdict.adoptable = []
        verdict.audited = [self._audited(own) for own in self._tools.values()]
        return Checked(verdict, reports)

    def _scan(self, policy: Policy, active: Record | None, listing: Looking | None) -> Snapshot:
        # Installed packages are no part of a change, even where nobody has told git to ignore them.
        packages = self._today.environments if isinstance(self._today, WorkingFiles) else []
        ruled = under(self._judged, policy._replace(exclude=(*policy.exclude, *map(pattern_for, packages))))
        may_be_edited = any(job.use is None for jobs in self._tools.values() for job in jobs)
        if self._request.scanned and ruled is self._history and not may_be_edited:
            return self._request.scanned
        return Snapshot(ruled, active, dry=True, listing=listing)

    def _keep_stamps(self, snapshot: Snapshot, baseline: Record | None) -> None:
        """Spare the next check from reading every file again, in a clone that has never saved."""
        is_working_tree = self._judged is self._history
        if is_working_tree and snapshot.scan and snapshot.batch.dry and baseline and baseline.files:
            snapshot.scan.offer_cache(baseline.files.root)

    def _run_own_commands(self, jobs: Sequence[Job]) -> None:
        """These may edit files, so they end before the scan. Only its output names a command's tool."""
        with noting_edits(self._history, self._today if self._judged is self._history else None, jobs):
            for running in [self._runs.start([job]) for job in jobs]:
                output, (job,) = self._runs.finish(running), running.jobs
                self._outputs.append(output)
                names = {audit.tool.casefold(): audit.tool for audit in output.audits}
                if len(names) == 1:
                    job = job._replace(auditor=job.auditor._replace(name=output.audits[0].tool))
                self._tools |= dict.fromkeys(names, (job,))

    def _finish_composed(
        self,
        tools: dict[str, list[Job]],
        running: dict[str, Running],
        snapshot: Snapshot,
        active: Record | None,
        policy: Policy,
    ) -> None:
        narrowed: dict[str, Narrowed] = {}
        for name, jobs in tools.items():
            if name not in running:
                # The tool checks excluded files too, and no checkpoint tells whether those have changed.
                known = [] if policy.exclude else [self._baselines.chosen(name), active]
                narrowing = Narrowing(self._history, snapshot, self._today, jobs, self._runs.version(jobs))
                with self._history.store.reading():
                    part = narrowing.best_of(filter(None, known))
                if part:
                    narrowed[name] = part
                running[name] = self._runs.start(jobs, part.paths if part else None)
        for module in _NEEDED_NEXT:
            import_module(module)
        for name, jobs in tools.items():
            output = self._finish(running[name], narrowed.get(name))
            self._outputs.append(output or self._runs.finish(self._runs.start(jobs)))

    def _finish(self, running: Running, part: Narrowed | None) -> Output | None:
        """None if a run on the changed files cannot stand for one on everything."""
        if part is None:
            return self._runs.finish(running)
        try:
            output = self._runs.finish(running)
        except InputError:  # it may have choked on a file that it would not pick
            return None
        return output if part.complete(output) else None

    def _dropped(
        self, earlier: ProjectFiles | None, beside: str, jobs: Sequence[Job], *, must_know: bool
    ) -> dict[str, Found | None]:
        """The tools that only the base uses, each with its baseline if there can be one."""
        if earlier is None or self._request.command or self._request.tools:
            return {}
        today, dropped = by_name(jobs), {}
        for name, own in self._planner.jobs_of(earlier).items():
            if name not in today:
                self._baselines.provide([self._planner.plan_dropped(name, beside)])
                dropped[own[0].name] = found = self._baselines.fitting(Audit(name))
                if must_know and not found:
                    raise InputError(
                        f"The change drops {own[0].name}, and the base cannot be audited with it",
                        "`unchecked` is forbidden, so its findings must be known. Install it",
                    )
        return dropped

    def _has_same_rules(self, verdict: Verdict, sides: Sides) -> bool:
        """Whether it is certain that the change turns no rule on, so that `--adopt` cannot help."""
        tools = [job.tool for job in self._jobs if job.tool]
        return all(each.record.tree == SCRATCH for each in sides.found.values()) and not any(
            may_steer(tool, path) for path in verdict.files.paths for tool in (None, *tools)
        )

    def _note_ignored_settings(self, snapshot: Snapshot) -> list[str]:
        """Returns the settings files that git ignores."""
        assert snapshot.scan
        tools = list({job.tool.name: job.tool for job in self._jobs if job.tool}.values())
        return note_ignored_settings(self._history, tools, snapshot.scan.survey.ignored)

    def _forbid_hidden(self, verdict: Verdict, sides: Sides, first: str, ignored: Sequence[str]) -> None:
        """Add to what is unchecked the new findings that only the base's settings show."""
        from cas.gate.hidden import Hidden, newly_ignored

        hidden = Hidden(self._history, self._request, sides, self._runs.site.root, self._options.format)
        plans = [(self._planner.plan(name, jobs), name, jobs) for name, jobs in self._tools.items()]
        plans += [(self._planner.plan_dropped(name.casefold(), first), first, ()) for name in sides.dropped]
        verdict.hidden = [
            finding
            for plan, name, jobs in plans
            if (earlier := self._bases.files_of(plan.base, name))
            for finding in hidden.by(plan, earlier, jobs, verdict.fail_on)
        ]
        gone = verdict.forbidden.get("unchecked", Forbidden()).findings
        verdict.forbidden = {**verdict.forbidden, "unchecked": Forbidden([*gone, *verdict.hidden])}
        refuse_to_pass(self._history, verdict, [*hidden.unknown, *newly_ignored(sides, ignored)])

    def _reaudit(self, tool: str) -> Record | None:
        """The base as today's command and settings see it, for `--adopt`. None if it cannot be audited."""
        name = tool.casefold()
        baselines = OnDemand(self._history, self._request, self._bases, self._options.format, kept_only=True)
        baselines.provide([self._planner.plan(name, self._tools[name], adopting=True)])
        return baselines.chosen(name)

    def _audited(self, jobs: Sequence[Job]) -> Audited:
        sources = tuple(dict.fromkeys(job.source for job in jobs if job.source))
        return Audited(jobs[0].name, self._runs.version(jobs), sources)

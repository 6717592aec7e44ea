"""The methods of `Project` that keep the store small and sound."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from cas.errors import DamageError, InputError
from cas.history import times
from cas.history.catalog import Listed
from cas.history.refs import resolve_entry
from cas.project.core import Core, several
from cas.views import registry

if TYPE_CHECKING:
    from cas.maintenance import removal
    from cas.maintenance.examine import Verification
    from cas.maintenance.stats import Stats


class MaintenanceMethods(Core):
    def rm(self, refs: str | Iterable[str], *, dry_run: bool = False, yes: bool = True) -> removal.Removal:
        """Remove checkpoints. `gc` then frees their space."""
        history = self._begin()
        return self._remove(list({resolve_entry(history, ref): None for ref in several(refs)}), dry_run)

    def prune(
        self,
        *,
        keep_last: int | None = None,
        keep_daily: int | None = None,
        keep_weekly: int | None = None,
        keep_monthly: int | None = None,
        keep_within: str | timedelta | None = None,
        older_than: str | timedelta | None = None,
        type: str | Iterable[str] = (),
        all: bool = False,
        dry_run: bool = False,
        yes: bool = True,
        only: Collection[str] | None = None,
    ) -> removal.Removal:
        """Remove the checkpoints that a policy does not keep.

        `all` lets it take named, tagged and backfilled ones. `only` holds it to the ids of a dry run.
        """
        from cas.maintenance.retention import Policy, prunable
        from cas.session.progress import needed_by_sessions

        within, older = (
            None if age is None else times.parse_duration(age) for age in (keep_within, older_than)
        )
        keeps = (keep_last, keep_daily, keep_weekly, keep_monthly, within)
        policy = Policy(*keeps, older, several(type), take_named=all, take_tagged=all, take_backfilled=all)
        policy.check()
        history = self._begin()
        entries = prunable(history, policy, needed_by_sessions(history), only)
        if entries and len(entries) == len(history.catalog):
            raise InputError("This policy would leave no checkpoint", "Add --keep-last 1, or use `cas rm`")
        return self._remove(entries, dry_run)

    def clean(
        self,
        *,
        all: bool = False,
        git_gc: bool = False,
        dry_run: bool = False,
        yes: bool = True,
        only: Collection[str] | None = None,
    ) -> removal.Removal:
        """Remove automatic and safety checkpoints over 7 days old, with `all` manual ones too, and `gc`."""
        from cas.maintenance.retention import cleaning, prunable
        from cas.session.progress import needed_by_sessions

        history = self._begin()
        done = self._remove(
            prunable(history, cleaning(manual=all), needed_by_sessions(history), only), dry_run
        )
        if dry_run:
            return done
        collected = self.gc()
        if git_gc and history.location.git_dir:
            history.git.run("gc", "--quiet")
        return done._replace(collected=collected)

    def gc(self) -> removal.Collection:
        """Give back the space of removed checkpoints, and pack the rest."""
        from cas.maintenance.removal import gc

        return gc(self._begin())

    def verify(self, *, repair: bool = False, remote: str | bool = False) -> Verification:
        """Check every hash and reference of the store, or of a `remote` (True for the settings' one)."""
        from cas.maintenance.examine import Verification
        from cas.maintenance.verify import verify

        if remote:
            from cas.sharing.verify import verify_remote

            if repair:
                raise InputError(
                    "A remote cannot be repaired", "Run `cas push --repair` where the checkpoints are"
                )
            checked, problems = verify_remote(self._begin(), None if remote is True else remote)
            return Verification(checked, 0, tuple(problems))
        with suppress(DamageError):
            self._begin()
        return verify(self._history, repair=repair)

    def stats(self) -> Stats:
        """Where the store is, where its bytes are, and what it holds."""
        from cas.maintenance.stats import stats

        return stats(self._begin())

    def _remove(self, entries: list[Listed], dry_run: bool) -> removal.Removal:
        from cas.maintenance.removal import Removal, Removed, remove
        from cas.views.git.view import drop_refs

        history = self._history
        kept = len(history.catalog) - len(entries)
        if entries and not dry_run:
            # The refs go first: one that outlived its checkpoint would keep the files in git for ever.
            drop_refs(history, list(history.readable(entries)))
            remove(history, entries)
            registry.refresh(history, relinked=True)
        return Removal(tuple(map(Removed.of, entries)), kept, dry_run)

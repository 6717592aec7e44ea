"""Every operation that is killed and cramped."""

from benchmarks.ordeals import gate, hooks, saving, sharing

OPERATIONS = (
    saving.Create,
    saving.FirstCreate,
    saving.Watch,
    saving.Collect,
    saving.CollectAgain,
    saving.Repair,
    saving.Restore,
    saving.Revert,
    saving.Bisect,
    sharing.Import,
    sharing.Pull,
    sharing.GitPush,
    sharing.GitPull,
    gate.Check,
    gate.Accept,
    gate.PruneAcceptances,
    gate.Backfill,
    hooks.InstallForAgent,
    hooks.InstallForGit,
    hooks.TurnStart,
    hooks.TurnEnd,
)

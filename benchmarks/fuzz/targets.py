"""Every target, by name. Each is made in an empty folder of its own."""

from benchmarks.fuzz import agents, reports, settings, sources, stores, views

TARGETS = {
    "reports": reports.any_report,
    "sections": reports.sections,
    "tallies": reports.tallies,
    "sources": sources.one_file,
    "edits": sources.edits,
    "settings": settings.own,
    "tool-settings": settings.of_tools,
    "owners": settings.owners,
    "acceptances": settings.acceptances,
    "payloads": agents.payloads,
    "shell": agents.shell_lines,
    "agent-settings": agents.hook_settings,
    "git-hooks": agents.git_hooks,
    "mcp": agents.mcp_calls,
    "refs": stores.refs_and_times,
    "bundles": stores.bundles,
    "remote-entries": stores.remote_entries,
    "git-remote": stores.git_remote,
    "pages": stores.pages,
    "packs": stores.packs,
    "views": views.imports,
}

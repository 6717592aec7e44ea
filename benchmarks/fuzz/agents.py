"""What agents send, and the files that hooks are installed in."""

from __future__ import annotations

import asyncio
import json
import sys
from contextlib import chdir, closing, redirect_stderr, redirect_stdout, suppress
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from unittest.mock import patch

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ValidationError

import cas
from benchmarks.fuzz.target import Target, as_argument, one_of
from benchmarks.ordeals.operation import repository, write
from cas.text import decode
from cas.worktree.location import Location
from cas_cli.hooks import agent_install, git_install, git_managers
from cas_cli.hooks.agent import NAMES, agent_named
from cas_cli.hooks.agent_events import on_agent
from cas_cli.hooks.firing import Firing
from cas_cli.hooks.shell import notable_steps
from cas_cli.mcp import make_server

_AGENTS = list(map(agent_named, NAMES))
_PATCH, _PASSED = "*** Update File: a.py\n", "1 passed in 0.1s"
_PAYLOADS = [
    {"prompt": "Go on", "source": "resume", "context_window": {"total_input_tokens": 5}, "context_tokens": 5},
    {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_response": {"stdout": _PASSED}},
    {"tool_name": "apply_patch", "tool_input": {"command": _PATCH, "file_path": "a.py"}, "file_path": "a.py"},
    {"toolName": "bash", "toolArgs": '{"command": "pytest"}', "toolResult": {"textResultForLlm": _PASSED}},
    {"tool": "bash", "exit": 0, "args": {"command": "git push", "patchText": _PATCH}, "output": _PASSED},
    {"message": {"usage": {"input_tokens": 5}}, "isSidechain": False, "cursor_version": "1"},
]
_CALLS = [
    ["create", {"name": "a", "message": "b", "tags": ["c"], "decisions": ["d"], "phase": "e", "tokens": 1}],
    ["create", {"audits": ["a.py"], "task": "a", "tests": "b"}],
    ["list", {"limit": 2, "type": "manual", "branch": "main", "since": "7d", "session": "a"}],
    ["show", {"ref": "first"}],
    ["diff", {"from_ref": "first", "to_ref": "latest", "patch": True}],
    ["check", {"audits": ["report"], "base": "first", "fail_on": "error"}],
    ["findings", {"tool": "lint", "rule": "R*", "path": "*.py", "limit": 1, "offset": 0, "owner": "unowned"}],
    ["restore", {"ref": "first", "paths": ["a.py"], "dry_run": True}],
    ["revert", {"ref": "first..latest", "paths": ["a.py"], "dry_run": True}],
    ["next", {"split": 2, "rule": "R", "path": "a.py"}],
]


def payloads(folder: Path) -> Target:
    """Each input is one agent's payload at one event, and also the end of a transcript."""
    tree, transcript = repository(folder / "tree"), folder / "transcript"
    events = [(agent, event) for agent in _AGENTS for event in (*agent.events, "statusLine")]

    def read(data: bytes) -> None:
        transcript.write_bytes(data)
        agent_named("claude").tokens({"transcript_path": str(transcript)})
        with suppress(ValueError, RecursionError):
            payload = json.loads(decode(data))
            if "transcript_path" in str(payload) or any(agent.folder(payload) for agent in _AGENTS):
                return  # it would lead the hook out of this folder
        with (
            chdir(tree),
            patch.object(sys, "stdin", TextIOWrapper(BytesIO(data))),
            redirect_stdout(StringIO()),
            redirect_stderr(StringIO()),
            closing(Firing("hook", None)) as firing,
        ):
            on_agent(firing, *one_of(events, data), [])

    seeds = [json.dumps({"session_id": "one", **payload}).encode() for payload in _PAYLOADS]
    return Target(read, seeds, ("cas_cli.hooks", "cas.session.live"))


def shell_lines(folder: Path) -> Target:
    seeds = [
        b"cd 'a b' && A=1 timeout 5 uv run python -m pytest -x 2>&1 | tail -3; (npm test) || true &",
        b'git -C a push origin "main" && gh pr create --body "$(cat <<\'END\'\na\nEND\n)" # b \\\n c',
    ]
    return Target(lambda data: notable_steps(as_argument(data)), seeds, ("cas_cli.hooks.shell",))


def hook_settings(folder: Path) -> Target:
    """Installing twice is installing once, and uninstalling leaves all that is not a hook as it was."""
    location = Location(str(repository(folder)))

    def others(data: bytes) -> str:
        settings = json.loads(decode(data).strip() or "{}")
        return json.dumps({key: settings[key] for key in settings if key.startswith("own")})

    def read(data: bytes) -> None:
        agent = one_of([agent for agent in _AGENTS if agent.settings.endswith(".json")], data)
        path = folder / agent.settings
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        with redirect_stderr(StringIO()):
            agent_install.install(agent, location, None)
            assert {edit.action for edit in agent_install.install(agent, location, None)} == {"unchanged"}
        agent_install.uninstall(agent, location)
        assert others(path.read_bytes() if path.exists() else b"") == others(data)

    ours = "if [ -x cas ]; then cas hook run claude Stop || true; fi"
    hooks = {"Stop": [{"matcher": "a", "hooks": [{"command": "mine"}, {"command": ours}]}], "stop": []}
    settings = {"own": ["\u00e9", 1.5], "hooks": hooks, "statusLine": {"command": ours}, "own too": {}}
    seeds = [json.dumps(settings, indent=indent).encode() for indent in (None, "\t")]
    return Target(read, seeds, ("cas_cli.hooks", "cas.files.json_text", "cas.text"))


def git_hooks(folder: Path) -> Target:
    """Uninstalling gives back the user's own hook, byte for byte. lefthook's settings are edited too."""
    location, hooks, marks = Location(str(repository(folder))), folder / ".git/hooks", ("# begin", "# end")
    hooks.mkdir()

    def read(data: bytes) -> None:
        (folder / "own.yml").write_bytes(data)
        for commands in ({"post-merge": "cas"}, {}):
            git_managers.set_in_lefthook(folder / "own.yml", commands, marks)
        for path in hooks.iterdir():
            path.unlink()
        (hooks / "pre-push").write_bytes(data)
        (hooks / "pre-push").chmod(0o755)
        git_install.install(location, None)
        git_install.uninstall(location)
        if b" cas" not in data:
            assert {path.name: path.read_bytes() for path in hooks.iterdir()} == {"pre-push": data}

    seeds = [
        b"#!/usr/bin/env -S bash -e\nmake test\n",
        b"#!/bin/sh\n# >>> cas: a\nb\n# <<< cas\nexit\n",
        b"pre-commit:\r\n  commands: {}\r\n# begin\r\n# end\r\n",
    ]
    return Target(read, seeds, ("cas_cli.hooks.git",))


def mcp_calls(folder: Path) -> Target:
    """The SDK parses the messages. An input is a tool's name and its arguments."""
    finding = cas.Finding("lint", "R", "error", "bad", "a.py", (1, 1, 1, 2))
    with cas.open(repository(folder)) as project:
        for name in ("first", "second"):
            write(folder, {"a.py": name, "report": json.dumps([finding.to_json()])})
            project.create(name, audits=folder / "report")
    server = make_server(None)

    def read(data: bytes) -> None:
        try:
            name, arguments = json.loads(data)
        except (ValueError, TypeError, RecursionError):
            return
        if (
            not isinstance(name, str)
            or not isinstance(arguments, dict)
            or "/" in str(arguments.get("audits"))
        ):
            return
        try:
            with chdir(folder):
                asyncio.run(server.call_tool(name, arguments))
        except ToolError as error:
            if error.__cause__ and not isinstance(error.__cause__, ToolError | ValidationError):
                raise

    return Target(read, [json.dumps(call).encode() for call in _CALLS], ("cas_cli.mcp", "cas.project"))

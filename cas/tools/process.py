"""Running a command to its end, or ending it with all that it started."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import Event

from cas.errors import InputError

Finished = subprocess.CompletedProcess[bytes]
Started = subprocess.Popen[bytes]

_TICK = 0.05
_LAST_WAIT = 10.0  # seconds for the output to end in, once the command has


def run(
    command: Sequence[str],
    cwd: str,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    cancelled: Event | None = None,
    started: Started | None = None,
) -> Finished:
    """Collect a command's output. An interrupt, the timeout or `cancelled` ends it and its children.

    `started` is its process, if it has been started already.
    """
    with started or start(command, cwd, env) as process:
        try:
            outputs = _collect(process, command[0], timeout, cancelled or Event())
        except BaseException:
            _end_with_children(process)
            raise
    if outputs is None:
        # What has come so far cannot serve: the rest of the report may be that process's to write.
        raise InputError(
            f"{command[0]} has ended, but a process that it left running holds its output open",
            f"Start that process beforehand, or send its output and errors to {os.devnull}",
        )
    return subprocess.CompletedProcess(command, process.returncode, *outputs)


def end(process: Started) -> None:
    """End a process whose output nobody will collect, with its children."""
    with process:
        if process.returncode is None:
            _end_with_children(process)


def start(command: Sequence[str], cwd: str, env: Mapping[str, str] | None) -> Started:
    if not command:
        raise InputError("The auditor's command is empty", "Give one, such as `cas audit -- ruff check`")
    if not os.path.isdir(cwd):
        raise InputError(f"{command[0]} cannot run in {cwd}: there is no such folder", "Check the path")
    program = command[0]
    if os.name == "nt":  # without a shell, Windows does not find `npx.cmd` by the name `npx`
        program = shutil.which(program, path=env.get("PATH") if env else None) or program
    try:
        return subprocess.Popen(
            [program, *command[1:]],
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # its children then share a process group, which one signal ends
        )
    except FileNotFoundError:
        raise InputError(f"{command[0]} was not found", "Install it, or give its full path") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{command[0]} cannot be run: {cause}", "Check the command") from None


def _collect(
    process: Started, name: str, timeout: float | None, cancelled: Event
) -> tuple[bytes, bytes] | None:
    """Standard output and error, or None if they stay open after the command has ended."""
    began, left = time.monotonic(), _LAST_WAIT
    while left > 0:
        if cancelled.is_set():
            raise InputError(f"{name} was cancelled")
        if timeout and time.monotonic() - began > timeout:
            raise InputError(
                f"{name} did not finish in {timeout:g} seconds, and was stopped",
                "Raise the `timeout` of its entry under [audits]",
            )
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=_TICK)
        if process.poll() is not None:
            left -= _TICK
    return None


def _end_with_children(process: Started) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that has only zombies
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()

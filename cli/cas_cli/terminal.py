"""Standard output and standard error: colour, safe text, notes and progress."""

from __future__ import annotations

import io
import os
import re
import sys
import time

TYPE_CHECKING = False  # the status line cannot afford to import `typing`
if TYPE_CHECKING:
    from typing import TextIO

    from cas_cli.progress import Progress

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_PATIENCE = 1.0
_started = time.monotonic()
_progress: Progress | None = None


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def can_ask() -> bool:
    return is_terminal(sys.stdin) and is_terminal(sys.stdout)


def columns(stream: TextIO | None = None) -> int | None:
    """The terminal's width. None in a pipe, where nothing is cut to fit."""
    stream = stream or sys.stdout
    if not is_terminal(stream):
        return None
    given = os.environ.get("COLUMNS", "")
    return int(given) if given.isdecimal() else os.get_terminal_size(stream.fileno()).columns or 80


def fold(text: str, indent: int = 0, stream: TextIO | None = None) -> str:
    """Plain text that starts at column `indent`, broken between words to fit a terminal.

    A command in backticks stays on one line, so that it can be copied.
    """
    room = (columns(stream) or 0) - indent
    if room <= 0 or len(text) <= room:
        return text
    lines = [""]
    for word in re.findall(r" *(?:`[^`]*`|[^ ])+", text):
        if lines[-1] and len(lines[-1] + word) > room:
            lines.append(word.lstrip(" "))
        else:
            lines[-1] += word
    return ("\n" + " " * indent).join(lines)


def paint(text: str, style: str | None, stream: TextIO | None = None) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    if not text or not style or plain or not is_terminal(stream or sys.stdout):
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def safe(text: str) -> str:
    """Someone's text as one line that cannot steer the terminal."""
    return text if text.isprintable() else "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character.isprintable() or character in "\u00a0\u200d\u3000":
        return character
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 0xFF:02x}"
    return character.encode("unicode_escape").decode()


def silence(stream: TextIO) -> None:
    """Send the rest nowhere, so that Python does not complain of it on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _write(stream: TextIO | None, data: str | bytes, *, flush: bool = False) -> None:
    if stream is None:
        return
    try:
        if isinstance(data, bytes):
            stream.flush()
            stream.buffer.write(data)
        else:
            stream.write(data)
        if flush:
            stream.flush()
    except BrokenPipeError:  # `| head` has seen enough: finish quietly, and keep the exit status
        silence(stream)


def write(data: str | bytes) -> None:
    end_progress()
    _write(sys.stdout, data)


def relay(data: bytes, stream: TextIO | None) -> None:
    """Another program's output, as it is and at once."""
    _write(stream, data, flush=True)


def flush() -> None:
    _write(sys.stdout, "", flush=True)


def _for_a_log(text: str) -> str:
    """GitHub's and Azure's runners take orders from the log. These escapes read the same in JSON."""
    if "GITHUB_ACTIONS" not in os.environ and "TF_BUILD" not in os.environ:
        return text
    return re.sub(r"#(?=#(?:vso)?\[)", r"\\u0023", re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\u003a", text))


def echo(*lines: str) -> None:
    write(_for_a_log("".join(line + "\n" for line in lines)))


def echo_json(value: object) -> None:
    import json

    echo(json.dumps(value, indent=2 if is_terminal(sys.stdout) else None))


def tell(line: str) -> None:
    """A line on standard error."""
    end_progress()
    flush()
    _write(sys.stderr, _for_a_log(line) + "\n", flush=True)


def _labelled(label: str, style: str, text: str) -> str:
    return f"{paint(label, style, sys.stderr)} {fold(safe(text), len(label) + 1, sys.stderr)}"


def note(text: str) -> None:
    tell(_labelled("Note:", "yellow", text))


def fail(message: str, hint: str | None) -> None:
    """An error. Off a terminal it is one line, so a log that shows only the last still has the cause."""
    line = _labelled("Error:", "red", message)
    if hint:
        line += "\n" if is_terminal(sys.stderr) else "  "
        line += _labelled("Hint:", "cyan", hint)
    _write(sys.stderr, _for_a_log(line) + "\n", flush=True)


def progress(what: str, done: int, total: int | None) -> None:
    """Show progress on a terminal, once a command has taken long enough to need it."""
    global _progress
    if _progress is None:
        if not is_terminal(sys.stderr):
            return
        from cas_cli.progress import Progress

        _progress = Progress(max(_started + _PATIENCE - time.monotonic(), 0.05))
    _progress.show(what, done, total)


def end_progress() -> None:
    global _progress, _started
    if _progress is not None:
        _progress.close()
    _progress, _started = None, time.monotonic()

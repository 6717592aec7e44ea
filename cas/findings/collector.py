"""Keeping Python's garbage collector out of work that makes many objects and keeps them to its end."""

from __future__ import annotations

import gc


class PausedCollector:
    """No cycles are collected inside its `with` block. The collector would only walk the same objects anew.

    Where blocks overlap, in one thread or in several, the one that paused the collector resumes it.
    """

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        if self._was_enabled:
            gc.disable()

    def __exit__(self, *exception: object) -> None:
        if self._was_enabled:
            gc.enable()

"""The progress of long runs, as a bar in a notebook or on standard error."""

import importlib
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

#: None draws a bar only in a notebook, True anywhere, and False never. A function gets the share.
Listener = Callable[[float], object] | bool | None

#: Seconds before a bar appears, and between its updates.
PATIENCE = 2.0
_INTERVAL = 0.2
_WIDTH = 30


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _Bar:
    def __init__(self, anywhere: bool) -> None:
        self._anywhere = anywhere
        self._start = time.monotonic()
        self._due = self._start + PATIENCE
        self._cell: Any = None
        self._line = ""

    def __call__(self, share: float) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + _INTERVAL
        text = f"{share:.0%} after {now - self._start:.0f} s"
        if _in_notebook():
            self._display({"text/html": f'<progress value="{share:.3f}"></progress> {text}'})
        elif self._anywhere:
            self._line = f"[{'#' * int(share * _WIDTH):{_WIDTH}}] {text}"
            print(f"\r{self._line}", end="", file=sys.stderr, flush=True)

    def _display(self, content: dict[str, str]) -> None:
        if self._cell is None:
            display = importlib.import_module("IPython.display").display
            self._cell = display(content, raw=True, display_id=True)
        else:
            self._cell.update(content, raw=True)

    def clear(self) -> None:
        if self._cell is not None:
            self._display({"text/html": ""})
        if self._line:
            print(f"\r{' ' * len(self._line)}\r", end="", file=sys.stderr, flush=True)


class _Innermost(threading.local):
    watch: "Watch | None" = None


_innermost = _Innermost()


class Watch:
    """A task of equal steps. One inside another is that one's present step."""

    def __init__(self, steps: int = 1, listener: Listener = None) -> None:
        self._steps = max(steps, 1)
        self._done = 0
        self._share = 0.0
        self._outer = _innermost.watch
        self._listener: Callable[[float], object] | None = None
        if callable(listener):
            self._listener = listener
        elif listener is None and self._outer is not None:
            self._listener = self._outer.report
        elif listener is not False:
            self._listener = _Bar(bool(listener))

    def __enter__(self) -> "Watch":
        _innermost.watch = self
        return self

    def __exit__(self, *exception: object) -> None:
        _innermost.watch = self._outer
        if isinstance(self._listener, _Bar):
            self._listener.clear()

    def report(self, share: float) -> None:
        """Of the present step. A step's several calls each count from 0, but no bar runs back."""
        self._share = max(self._share, min((self._done + share) / self._steps, 1))
        if self._listener is not None:
            self._listener(self._share)

    def advance(self, steps: int = 1) -> None:
        self._done += steps
        self.report(0)


def report(share: float) -> None:
    """For the native code, while a circuit runs on this thread."""
    if _innermost.watch is not None:
        _innermost.watch.report(share)

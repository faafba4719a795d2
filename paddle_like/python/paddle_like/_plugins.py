"""Functions of your own, from a shared library, and the sweep that tests them."""

import os
from typing import NamedTuple

from . import _core


class SweepResult(NamedTuple):
    """Counts each case once for each pair of twins. Those that need a missing GPU are skipped."""

    passed: int
    skipped: int
    failures: list[str]

    def __bool__(self) -> bool:
        """Whether some case ran, and none failed."""
        return self.passed > 0 and not self.failures


def load_plugin(path: str | os.PathLike[str]) -> list[str]:
    """Adds a shared library's functions to the registry, and returns their names."""
    return _core.load_plugin(os.fsencode(path))


def sweep(name: str, *, seed: int = 1) -> SweepResult:
    """Compares the twins of a function, such as "RowDot", on each of its cases."""
    return SweepResult(*_core.sweep(name, seed))

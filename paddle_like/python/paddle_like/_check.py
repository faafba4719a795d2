"""The cross-check, which compares each call with its twin."""

import os
from typing import NamedTuple

from . import _core


class CrossCheckSummary(NamedTuple):
    """Counts the calls whose turn it was. The mismatches are among the checked ones."""

    checked: int
    mismatches: int
    too_large: int
    skipped: int


def cross_check(
    every: int = 1,
    *,
    throws: bool = False,
    folder: str | os.PathLike[str] = "paddle_like_mismatches",
) -> None:
    """Checks every call, every hundredth with 100, or none with 0, and restarts the counts."""
    _core.set_cross_check(every, throws, os.fspath(folder))


def cross_check_summary() -> CrossCheckSummary:
    """What the cross-check has found so far."""
    return CrossCheckSummary(*_core.cross_check_summary())

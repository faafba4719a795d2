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
    throws: bool | None = None,
    folder: str | os.PathLike[str] | None = None,
    max_bytes: int | None = None,
    max_reference_ops: float | None = None,
) -> None:
    """Checks every call, every hundredth with 100, or none with 0, and restarts the counts.

    A setting that is not given stays as it was, or as the environment set it.
    """
    if every < 0:
        raise ValueError(f"every must not be negative, but is {every}")
    changes = {
        "throws": throws,
        "folder": None if folder is None else os.fspath(folder),
        "max_bytes": max_bytes,
        "max_reference_ops": max_reference_ops,
    }
    _core.set_cross_check(every, {key: new for key, new in changes.items() if new is not None})


def cross_check_summary() -> CrossCheckSummary:
    """What the cross-check has found so far."""
    return CrossCheckSummary(*_core.cross_check_summary())

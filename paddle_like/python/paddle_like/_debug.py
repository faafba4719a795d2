"""The NaN trap, the profile, labels, and the saving of a chosen call."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from . import _core


class ProfileRow(NamedTuple):
    """The calls of one function on one set of shapes, under one label.

    If there are several, the rates leave out the first, which may plan and compile.
    """

    label: str
    function: str
    arguments: str
    calls: int
    seconds: float
    first_seconds: float
    bytes_per_second: float
    operations_per_second: float
    bandwidth_share: float


def nan_trap(on: bool = True) -> None:
    """A call that makes a NaN or an infinity from finite inputs then raises Error, and is saved."""
    _core.set_nan_trap(bool(on))


def save_call(name: str, number: int = 1) -> None:
    """Saves that function's call of this number, counted from now on, right or wrong."""
    if number < 1:
        raise ValueError(f"calls are counted from 1, so there is no call {number}")
    _core.save_nth_call(name, number)


def profile(on: bool = True) -> None:
    """Starts the profile afresh, or stops it and keeps its rows."""
    _core.set_profile(bool(on))


def profile_rows() -> list[ProfileRow]:
    """The rows so far, the longest first. It waits for the calls that are still on a GPU."""
    return [ProfileRow(*row) for row in _core.profile_rows()]


def profile_text() -> str:
    """The same as a table."""
    return _core.profile_text()


@contextlib.contextmanager
def label(text: str) -> Iterator[None]:
    """This thread's calls in the block carry the text in logs, failures, the profile and Nsight."""
    with contextlib.closing(_core.Label(text)):
        yield

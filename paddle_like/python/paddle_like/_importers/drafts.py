"""Circuits that a back end writes itself, for `simulate` and `compile` to run like any other."""

from collections.abc import Callable
from dataclasses import dataclass

from .. import _core
from .writer import Writer


@dataclass
class Draft:
    #: Called for each run, whose options have the noise model that attaches.
    write: Callable[[_core.Options | None], Writer]


def parameter_names(draft: Draft) -> list[str]:
    """None has to be bound before the draft is written."""
    return []


def write(draft: Draft, run: _core.Options | None = None) -> Writer:
    return draft.write(run)

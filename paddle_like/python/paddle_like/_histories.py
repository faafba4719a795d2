"""Histories of random draws, for frameworks whose conditions are Python code.

Shots that have drawn alike share a state, and all states go through each run of gates as one batch.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy

#: A larger batch goes on in two halves, one after the other.
_MAX_BYTES = 2**25
#: An exact result leaves out a history that is less probable.
_LEAST_PROBABILITY = 1e-15


@dataclass
class Histories:
    #: (H, amplitudes)
    states: Any
    #: (H, draws): the outcomes so far.
    outcomes: Any
    #: (H): the probability of those outcomes.
    weights: Any
    #: The numbers of the shots, and the history of each. An exact result has none.
    shots: Any
    owners: Any

    @classmethod
    def start(cls, state: Any, shots: int) -> "Histories":
        none = numpy.zeros((1, 0), int)
        return cls(state[None], none, numpy.ones(1), numpy.arange(shots), numpy.zeros(shots, int))

    def where(self, kept: Any) -> "Histories":
        own = kept[self.owners]
        owners = (numpy.cumsum(kept) - 1)[self.owners[own]]
        return Histories(
            self.states[kept], self.outcomes[kept], self.weights[kept], self.shots[own], owners
        )

    def pick(self, chances: Any, uniforms: Any) -> Any:
        """Each shot's outcome, from `chances` (H, outcomes) and a number in [0, 1) by shot.

        It is the outcome that NumPy's `choice` takes for that number.
        """
        sums = numpy.cumsum(chances, -1)
        sums /= sums[:, -1:]
        draws = uniforms[self.shots]
        low, high = numpy.zeros(len(draws), int), numpy.full(len(draws), sums.shape[1] - 1)
        for _ in range((sums.shape[1] - 1).bit_length()):
            middle = (low + high) // 2
            above = sums[self.owners, middle] <= draws
            low, high = numpy.where(above, middle + 1, low), numpy.where(above, high, middle)
        return low

    def split(self, chances: Any, uniforms: Any) -> tuple["Histories", Any]:
        """One for each outcome that is drawn, or without `uniforms` possible, and its chance.

        Their states are new arrays, as they were before the draw.
        """
        count = chances.shape[1]
        owners = self.owners
        if uniforms is None:
            codes = numpy.flatnonzero(self.weights[:, None] * chances >= _LEAST_PROBABILITY)
        else:
            drawn = owners * count + self.pick(chances, uniforms)
            codes, owners = numpy.unique(drawn, return_inverse=True)
        parents, own = numpy.divmod(codes, count)
        chance = chances[parents, own]
        outcomes = numpy.column_stack([self.outcomes[parents], own])
        weights = self.weights[parents] * chance
        return Histories(self.states[parents], outcomes, weights, self.shots, owners), chance

    def project(self, qubit: int, bits: Any) -> None:
        """Keeps of each state the half in which the qubit has that state's bit."""
        halves = self.states.reshape(len(bits), self.states.shape[1] >> qubit + 1, 2, 2**qubit)
        halves[numpy.arange(len(bits)), :, 1 - bits] = 0

    def applied(self, apply: Callable[[Any], Any], rows: Any = None) -> "Histories":
        """`apply` maps a batch of states to another. `rows` says which get it, or None all."""
        if rows is None or rows.all():
            return replace(self, states=apply(self.states))
        if rows.any():
            self.states[rows] = apply(self.states[rows])
        return self

    def cases(self, draws: Sequence[int]) -> Iterator[tuple[list[int], Any]]:
        """Each combination of outcomes that these draws have, and the rows that have it."""
        distinct, which = numpy.unique(self.outcomes[:, draws], axis=0, return_inverse=True)
        for at, outcomes in enumerate(distinct.tolist()):
            yield outcomes, which.ravel() == at


Step = Callable[[Histories], Histories]


def walk(start: Histories, steps: Sequence[Step]) -> Iterator[Histories]:
    """Gives every history after the last step, a batch at a time."""
    waiting = [(0, start)]
    while waiting:
        at, now = waiting.pop()
        count = len(now.states)
        if count > 1 and now.states.nbytes > _MAX_BYTES:
            first = numpy.arange(count) < count // 2
            # The half with fewer shots goes first, which keeps few states waiting.
            halves = sorted([now.where(first), now.where(~first)], key=lambda h: -len(h.shots))
            waiting += [(at, half) for half in halves]
        elif count > 0 and at < len(steps):
            waiting.append((at + 1, steps[at](now)))
        elif count > 0:
            yield now

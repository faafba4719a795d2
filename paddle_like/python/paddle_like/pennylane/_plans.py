"""Tapes as a structure and its angles, and the plans that tapes of one structure share."""

import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy
from pennylane.exceptions import DeviceError
from pennylane.operation import StatePrepBase

from .._backends import Compiled, Placing
from .._importers.writer import Writer
from ._gates import Structure, structure, write
from ._observables import observable

_MAX_PLANS = 64
#: Of the states that plans keep between calls. The latest plan stays, whatever its size.
_MAX_BYTES = 2**30
#: The most amplitudes of all the tapes that run as one batch.
_MAX_BATCHED = 2**24


@dataclass
class Circuit:
    #: From the highest of our qubits, so that states are in PennyLane's order.
    wires: tuple[Hashable, ...]
    gates: tuple[Structure, ...]
    #: (P), or with broadcasting (B, P).
    theta: Any
    #: The states to start from, or None for all zeros.
    initial: Any = None

    @classmethod
    def of(cls, operations: Iterable[Any], wires: tuple[Hashable, ...], initial: Any) -> "Circuit":
        angles: list[Any] = []
        gates = tuple([structure(op, angles) for op in operations])
        try:
            theta = numpy.array(angles).T
        except ValueError:  # Only some have a batch.
            theta = numpy.stack(numpy.broadcast_arrays(*angles), -1)
        if theta.dtype.kind == "c" and theta.imag.any():
            raise DeviceError(f"a gate's angle is {theta[theta.imag != 0][0]}, but must be real")
        return cls(wires, gates, numpy.ascontiguousarray(theta.real, float), initial)

    @property
    def places(self) -> dict[Hashable, int]:
        return {wire: at for at, wire in enumerate(reversed(self.wires))}

    @property
    def batch(self) -> tuple[int, ...]:
        leader = self.theta if self.theta.ndim > 1 or self.initial is None else self.initial
        return tuple(leader.shape[:-1])

    def followed_by(self, gates: tuple[Structure, ...]) -> "Circuit":
        """By gates without angles."""
        return replace(self, gates=self.gates + gates)

    def on(self, states: Any, gates: tuple[Structure, ...] = ()) -> "Circuit":
        """One on the same wires that starts from these states, and has no angles."""
        return Circuit(self.wires, gates, numpy.empty(0), states)


def wires_of(tape: Any) -> tuple[Hashable, ...]:
    """No result depends on their order, but `qml.state` needs no transposition in its own."""
    wires = tape.wires.labels
    for measurement in tape.measurements:
        if measurement.obs is None and len(measurement.wires) == len(wires):
            return tuple(measurement.wires)
    return tuple(sorted(wires)) if all(type(wire) is int for wire in wires) else tuple(wires)


def start_of(tape: Any, wires: tuple[Hashable, ...], dtype: Any) -> tuple[Any, list[Any]]:
    """The states that the tape prepares first, or None, and its other operations."""
    operations = tape.operations
    if not operations or not isinstance(operations[0], StatePrepBase):
        return None, operations
    states = operations[0].state_vector(wire_order=[*wires])
    states = states.toarray() if hasattr(states, "toarray") else numpy.asarray(states)
    batch = () if operations[0].batch_size is None else (operations[0].batch_size,)
    return numpy.ascontiguousarray(states, dtype).reshape(*batch, 2 ** len(wires)), operations[1:]


def circuit_of(tape: Any, dtype: Any) -> Circuit:
    wires = wires_of(tape)
    initial, operations = start_of(tape, wires, dtype)
    return Circuit.of(operations, wires, initial)


def batches(jobs: Sequence[tuple[Circuit, Hashable]]) -> Iterator[tuple[Circuit, Any, list[int]]]:
    """Joins the circuits that differ only in their angles, and ask for the same.

    Gives a circuit, what it asks, and the jobs' numbers. For several, its batch has a row for each.
    """
    groups: dict[Hashable, list[int]] = {}
    for at, (circuit, asked) in enumerate(jobs):
        joins = len(jobs) > 1 and circuit.initial is None
        key = (circuit.wires, circuit.gates, circuit.batch, asked) if joins else at
        groups.setdefault(key, []).append(at)
    for group in groups.values():
        first, asked = jobs[group[0]]
        size = max(_MAX_BATCHED // (max(first.batch, default=1) << len(first.wires)), 1)
        for own in (group[at : at + size] for at in range(0, len(group), size)):
            thetas = [jobs[at][0].theta for at in own]
            yield replace(first, theta=numpy.stack(thetas) if own[1:] else thetas[0]), asked, own


class Plans:
    """The compiled circuits that were used last."""

    def __init__(self, placing: Placing) -> None:
        self.placing = placing
        self._kept: dict[Hashable, tuple[Compiled, int]] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.placing,)

    def __len__(self) -> int:
        return len(self._kept)

    def get(self, circuit: Circuit, observables: tuple[Structure, ...] = ()) -> Compiled:
        key = circuit.wires, circuit.gates, observables
        pair = 32 << len(circuit.wires)
        size = (
            min(pair * int(numpy.prod(circuit.batch)), max(pair, 2**28)) if circuit.batch else pair
        )
        with self._lock:
            found = self._kept.pop(key, None)
            compiled, before = found or (self._compile(circuit, observables), 0)
            size = max(size, before)
            while self._kept and (
                len(self._kept) >= _MAX_PLANS
                or size + sum(each for _, each in self._kept.values()) > _MAX_BYTES
            ):
                del self._kept[next(iter(self._kept))]
            self._kept[key] = compiled, size
        return compiled

    def _compile(self, circuit: Circuit, observables: tuple[Structure, ...]) -> Compiled:
        names = (f"number {at}" for at in range(circuit.theta.shape[-1]))
        out, places = Writer(len(circuit.wires), names, None), circuit.places
        write(out, circuit.gates, places, iter(out.parameters.values()))
        return self.placing.compile(out, [observable(each, places) for each in observables])

    def state(self, circuit: Circuit) -> Any:
        if not circuit.gates and circuit.initial is not None:
            return circuit.initial
        return self.get(circuit).state(circuit.theta, circuit.initial)

    def expectation(self, circuit: Circuit, observables: tuple[Structure, ...]) -> Any:
        return self.get(circuit, observables).expectation(circuit.theta, circuit.initial)

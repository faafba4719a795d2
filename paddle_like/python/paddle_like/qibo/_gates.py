"""Qibo's gates, as circuits on its own states: qubit 0 is the highest bit.

A density matrix is a state of twice the qubits, of which the rows are the high half.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy
from qibo import gates

from .._backends import Compiled, Placing
from .._importers.writer import MAX_TARGETS, Writer

_SAME_NAMES = "H X Y Z S SDG T TDG SX SXDG RX RY RZ CY CZ CRX CRY CRZ SWAP RXX RYY RZZ CCZ"
#: These need no matrix from Qibo.
_NAMES = {getattr(gates, name): name.lower() for name in _SAME_NAMES.split()} | {
    gates.U1: "p",
    gates.CU1: "cp",
    gates.CNOT: "cx",
    gates.TOFFOLI: "ccx",
}
_NOTHING = (gates.I, gates.Align, gates.Barrier)
#: These are the sums over their operators that they hold. Thermal relaxation is not.
_CHANNELS = (
    gates.KrausChannel.apply,
    gates.UnitaryChannel.apply,
    gates.DepolarizingChannel.apply,
    gates.ResetChannel.apply,
)


class Gates:
    """For the states, or with `mixed` the density matrices, of one number of qubits."""

    def __init__(self, backend: Any, placing: Placing, qubits: int, mixed: bool) -> None:
        self.backend, self.placing, self.qubits, self.mixed = backend, placing, qubits, mixed

    def places(self, qubits: Iterable[int]) -> list[int]:
        last = self.qubits - 1
        return [last - qubit for qubit in qubits]

    def takes(self, gate: Any) -> bool:
        """Any other has to run its own `apply`."""
        kind = type(gate)
        if kind in _NAMES or kind is gates.U3:
            return not gate.symbolic_parameters
        if kind is gates.M:
            return not gate.collapse
        if kind is gates.FusedGate:
            return not gate.is_controlled_by and all(map(self.takes, gate.gates))
        if isinstance(gate, gates.Channel):
            is_narrow = 2 * len(gate.target_qubits) <= MAX_TARGETS
            return self.mixed and is_narrow and kind.apply in _CHANNELS
        if kind in _NOTHING:
            return True
        is_plain = kind.apply is gates.Gate.apply and not gate.symbolic_parameters
        return is_plain and len(_targets(gate)) <= MAX_TARGETS

    def runs(self, queue: Iterable[Any]) -> Iterator[Any]:
        """The gates that it takes as lists, and each other one on its own."""
        run: list[Any] = []
        for gate in queue:
            if self.takes(gate):
                run.append(gate)
                continue
            if run:
                yield run
            yield gate
            run = []
        if run:
            yield run

    def written(self, run: Iterable[Any]) -> Writer:
        out = Writer(self.qubits * (1 + self.mixed), (), None)
        self._write(out, run)
        return out

    def compile(self, run: Iterable[Any]) -> Compiled:
        return self.placing.compile(self.written(run))

    def _write(self, out: Writer, run: Iterable[Any]) -> None:
        phase = 0.0
        for gate in run:
            kind, is_bare = type(gate), not (self.mixed or gate.is_controlled_by)
            if is_bare and kind in _NAMES:
                out.add(_NAMES[kind], self.places(gate.qubits), *map(_angle, gate.parameters))
            elif is_bare and kind is gates.U3:
                theta, phi, lam = map(_angle, gate.parameters)
                out.add("u", self.places(gate.target_qubits), theta, phi, lam)
                phase = (phase - (phi + lam) / 2) % math.tau
            elif isinstance(gate, gates.M):
                gate.result.backend = self.backend
            elif isinstance(gate, gates.FusedGate):
                self._write(out, gate.gates)
            elif isinstance(gate, gates.Channel):
                columns = self.places(gate.target_qubits)[::-1]
                out.matrix(self._superoperator(gate), columns + self._rows(columns))
            elif kind not in _NOTHING:
                self._write_matrix(out, gate)
        if phase:
            out.add("gphase", [], phase)

    def _rows(self, columns: list[int]) -> list[int]:
        return [self.qubits + place for place in columns]

    def _write_matrix(self, out: Writer, gate: Any) -> None:
        matrix = gate.matrix(self.backend)
        targets = self.places(_targets(gate))[::-1]
        controls = self.places(gate.control_qubits) if gate.is_controlled_by else []
        sides = [(matrix, targets, controls)]
        if self.mixed:
            sides = [(matrix.conj(), targets, controls)]
            sides.append((matrix, self._rows(targets), self._rows(controls)))
        for own, on, under in sides:
            if under:
                with out.controlled(under):
                    out.matrix(own, on)
            else:
                out.matrix(own, on)

    def _superoperator(self, channel: Any) -> Any:
        count = len(channel.target_qubits)
        identity = numpy.eye(2**count, dtype=complex)
        if type(channel) is gates.DepolarizingChannel:
            share = channel.init_kwargs["lam"]
            mixing = numpy.outer(identity, identity) / 2**count
            return (1 - share) * numpy.eye(4**count) + share * mixing
        total = (1 - channel.coefficient_sum) * numpy.eye(4**count, dtype=complex)
        places = {qubit: at for at, qubit in enumerate(channel.target_qubits)}
        for weight, gate in zip(channel.coefficients, channel.gates, strict=True):
            # The gates act on the rows of a matrix, which are the first half of a state's qubits.
            flat = identity.ravel()
            for part in gate.gates if isinstance(gate, gates.FusedGate) else [gate]:
                flat = self.backend.apply_gate(part.on_qubits(places), flat, 2 * count)
            operator = flat.reshape(identity.shape)
            total += weight * numpy.kron(operator, operator.conj())
        return total


def _angle(value: Any) -> float:
    return value if isinstance(value, float) else float(numpy.asarray(value).item())


def _targets(gate: Any) -> tuple[int, ...]:
    qubits: tuple[int, ...] = gate.target_qubits if gate.is_controlled_by else gate.qubits
    return qubits

"""Qibo's circuits, with the meaning that its NumPy back end gives them."""

import copy
from collections.abc import Iterable
from typing import Any

from qibo import gates
from qibo.backends import NumpyBackend
from qibo.measurements import MeasurementSymbol

from . import conditions
from .writer import Writer, require_matrix_width

#: A gate that depends on measured bits is written once for each of their values.
_MAX_SYMBOLS = 10


class _Reader:
    def __init__(self, circuit: Any) -> None:
        self.out = Writer(circuit.nqubits)
        # Our own, since the global one may be in single precision or on a GPU.
        self.backend = NumpyBackend()
        self.backend.set_dtype("complex128")
        #: The first classical bit of each measurement, by the identity of its result.
        self.first_bits: dict[int, int] = {}

    def gates(self, queue: Iterable[Any]) -> None:
        for gate in queue:
            if isinstance(gate, gates.M):
                self.measurement(gate)
            elif isinstance(gate, gates.Channel):
                raise ValueError(f"{type(gate).__name__} is a channel, and noise is not supported")
            elif isinstance(gate, gates.FusedGate):
                with self.out.controlled(gate.control_qubits if gate.is_controlled_by else ()):
                    self.gates(gate.gates)
            elif isinstance(gate, gates.I | gates.Align | gates.CallbackGate):
                pass
            elif type(gate).__name__ == "Barrier" and isinstance(gate, gates.SpecialGate):
                pass
            elif type(gate).apply is not gates.Gate.apply:
                raise ValueError(f"{type(gate).__name__} has an apply() that is not supported")
            elif gate.symbolic_parameters:
                self.feed_forward(gate)
            else:
                self.unitary(gate)

    def measurement(self, gate: Any) -> None:
        if gate.has_bitflip_noise():
            raise ValueError("a measurement with p0 or p1 has noise, which is not supported")
        qubits = sorted(gate.target_qubits) if gate.collapse else gate.target_qubits
        first = self.first_bits[id(gate.result)] = self.out.add_register(len(qubits))
        for at, qubit in enumerate(qubits):
            self.out.measure(qubit, first + at, False)

    def unitary(self, gate: Any) -> None:
        if type(gate).__name__ == "FanOut" and not gate.is_controlled_by:
            for target in gate.target_qubits:
                self.out.add("cx", [*gate.control_qubits, target])
            return
        targets = gate.target_qubits if gate.is_controlled_by else gate.qubits
        require_matrix_width(type(gate).__name__, len(targets))
        with self.out.controlled(gate.control_qubits if gate.is_controlled_by else ()):
            self.out.matrix(gate.matrix(self.backend), targets[::-1])

    def feed_forward(self, gate: Any) -> None:
        formulas = gate.symbolic_parameters
        symbols = sorted({s for each in formulas.values() for s in each.free_symbols}, key=str)
        name = type(gate).__name__
        for symbol in symbols:
            if (
                not isinstance(symbol, MeasurementSymbol)
                or id(symbol.result) not in self.first_bits
            ):
                raise ValueError(f"{name} uses {symbol}, which no earlier measurement gives")
        if len(symbols) > _MAX_SYMBOLS:
            raise ValueError(f"{name} depends on more than {_MAX_SYMBOLS} measured bits")
        bits = [self.first_bits[id(symbol.result)] + symbol.index for symbol in symbols]
        for value in range(2 ** len(bits)):
            given = {symbol: value >> at & 1 for at, symbol in enumerate(symbols)}
            bound = copy.copy(gate)
            bound.init_kwargs, bound.device_gates = dict(gate.init_kwargs), set()
            bound.parameters = tuple(
                float(formulas[at].subs(given)) if at in formulas else each
                for at, each in enumerate(gate.parameters)
            )
            if not bits:
                return self.unitary(bound)
            with self.out.only_if(conditions.equals(bits, value)):
                self.unitary(bound)


def parameter_names(circuit: Any) -> list[str]:
    """Qibo's gates hold their values."""
    return []


def write(circuit: Any) -> Writer:
    reader = _Reader(circuit)
    reader.gates(circuit.queue)
    return reader.out

"""Qibo's circuits, with the meaning that its NumPy back end gives them."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy
from qibo import gates
from qibo.backends import NumpyBackend
from qibo.measurements import MeasurementSymbol

from .. import _core
from . import conditions
from .writer import MAX_TARGETS, Writer, require_matrix_width

#: A gate that depends on measured bits is written once for each of their values.
_MAX_SYMBOLS = 10


class _Reader:
    def __init__(self, circuit: Any, run: _core.Options | None) -> None:
        self.out = Writer(circuit.nqubits, (), run)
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
                self.channel(gate)
            elif isinstance(gate, gates.FusedGate):
                with self.out.controlled(gate.control_qubits if gate.is_controlled_by else ()):
                    self.gates(gate.gates)
            elif isinstance(gate, gates.I):
                for qubit in gate.qubits:
                    self.out.add_errors("id", [qubit])
            elif isinstance(gate, gates.Align | gates.CallbackGate):
                pass
            elif type(gate).__name__ == "Barrier" and isinstance(gate, gates.SpecialGate):
                pass
            elif type(gate).apply is not gates.Gate.apply:
                raise ValueError(f"{type(gate).__name__} has an apply() that is not supported")
            elif gate.symbolic_parameters:
                self.feed_forward(gate)
                self.add_errors(gate)
            else:
                self.unitary(gate)
                self.add_errors(gate)

    def add_errors(self, gate: Any) -> None:
        if self.out.has_model() and not gate.is_controlled_by:
            self.out.add_errors(gate.name, gate.qubits)

    def channel(self, channel: Any) -> None:
        name, qubits, given = type(channel).__name__, channel.target_qubits, channel.init_kwargs
        # Qibo does not apply the Kraus operators that this one holds.
        if isinstance(channel, gates.ThermalRelaxationChannel):
            qubit, t1, t2, time = channel.init_args
            return self.out.add_relaxation(qubit, t1, t2, time, given["excited_population"])
        if len(qubits) > MAX_TARGETS:
            return self.out.channel(name, (), qubits)
        places = {qubit: at for at, qubit in enumerate(qubits)}
        operators = []
        for share, gate in zip(channel.coefficients, channel.gates, strict=True):
            whole = gates.FusedGate(*range(len(qubits)))
            for part in gate.gates if isinstance(gate, gates.FusedGate) else [gate]:
                whole.append(part.on_qubits(places))
            matrix = whole.matrix(self.backend)
            operators.append(
                share**0.5 * (matrix.toarray() if hasattr(matrix, "toarray") else matrix)
            )
        if isinstance(channel, gates.UnitaryChannel):
            rest = max(1 - sum(channel.coefficients), 0)
            operators.append(rest**0.5 * numpy.eye(2 ** len(qubits)))
        return self.out.channel(name, operators, qubits[::-1])

    def measurement(self, gate: Any) -> None:
        qubits = sorted(gate.target_qubits) if gate.collapse else gate.target_qubits
        first = self.first_bits[id(gate.result)] = self.out.add_register(len(qubits))
        for at, qubit in enumerate(qubits):
            self.out.measure(qubit, first + at, False, "measure")
            up, down = (each.get(qubit, 0) for each in gate.bitflip_map)
            if up or down:
                self.out.misread([first + at], [1 - up, up, down, 1 - down])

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
        symbols = symbols_of(gate)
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
            bound = with_bits(gate, {symbol: value >> at & 1 for at, symbol in enumerate(symbols)})
            if not bits:
                return self.unitary(bound)
            with self.out.only_if(conditions.equals(bits, value)):
                self.unitary(bound)


def symbols_of(gate: Any) -> list[Any]:
    formulas = gate.symbolic_parameters.values()
    return sorted({symbol for each in formulas for symbol in each.free_symbols}, key=str)


def with_bits(gate: Any, given: dict[Any, int]) -> Any:
    """A copy whose angles have these values for their symbols."""
    formulas = gate.symbolic_parameters
    bound = copy.copy(gate)
    bound.init_kwargs, bound.device_gates = dict(gate.init_kwargs), set()
    bound.symbolic_parameters = {}
    bound.parameters = tuple(
        float(formulas[at].subs(given)) if at in formulas else each
        for at, each in enumerate(gate.parameters)
    )
    return bound


def parameter_names(circuit: Any) -> list[str]:
    """Qibo's gates hold their values."""
    return []


def write(circuit: Any, run: _core.Options | None = None) -> Writer:
    reader = _Reader(circuit, run)
    reader.gates(circuit.queue)
    return reader.out

"""Cirq's circuits, with the meaning that its Simulator gives them."""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cirq
import numpy
import sympy

from .. import _core
from .._core import Op
from . import conditions
from .conditions import Condition
from .writer import MAX_TARGETS, Angle, Writer, real, require_matrix_width

_FOLDS: dict[type, Callable[[Any, Any], Any]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.Pow: operator.pow,
}
_FUNCTIONS = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "Abs": "abs"} | {
    name: name for name in ("sin", "cos", "tan", "exp", "log", "sign")
}
_COMPARISONS = {
    sympy.Eq: "EQUAL",
    sympy.Ne: "NOT_EQUAL",
    sympy.Lt: "LESS",
    sympy.Le: "LESS_EQUAL",
    sympy.Gt: "GREATER",
    sympy.Ge: "GREATER_EQUAL",
}
_CONNECTIVES = {sympy.And: Op.LOGIC_AND, sympy.Or: Op.LOGIC_OR, sympy.Xor: Op.BIT_XOR}
#: Any other condition is tried on each value of its bits, if it has no more than this many.
_MAX_TABLE_BITS = 12

_CONTAINERS = (cirq.CircuitOperation, cirq.ClassicallyControlledOperation)
#: The names by which a noise model knows Cirq's gates, which are Qiskit's.
_NOISE_NAMES_OF_TYPES = {cirq.Rx: "rx", cirq.Ry: "ry", cirq.Rz: "rz", cirq.ResetChannel: "reset"}
_NOISE_NAMES = {
    "id": cirq.I,
    "x": cirq.X,
    "y": cirq.Y,
    "z": cirq.Z,
    "h": cirq.H,
    "s": cirq.S,
    "sdg": cirq.S**-1,
    "t": cirq.T,
    "tdg": cirq.T**-1,
    "sx": cirq.X**0.5,
    "sxdg": cirq.X**-0.5,
    "cx": cirq.CX,
    "cz": cirq.CZ,
    "swap": cirq.SWAP,
    "iswap": cirq.ISWAP,
    "ccx": cirq.CCX,
    "ccz": cirq.CCZ,
    "cswap": cirq.CSWAP,
}

#: The classical bits of each measurement under a key, with the first qubit's first.
_Records = dict[Any, list[list[int]]]


class _Reader:
    def __init__(self, circuit: Any, run: _core.Options | None) -> None:
        self.places = qubit_places(circuit)
        for qubit in self.places:
            if qubit.dimension != 2:
                raise ValueError(f"{qubit} is a qudit, and only qubits are supported")
        self.out = Writer(len(self.places), parameter_names(circuit), run)
        self.records: _Records = {}
        #: Whether the operations are as the user wrote them, and so get the model's errors.
        self.attaches = self.out.has_model()

    def operations(self, operations: Iterable[Any]) -> None:
        for operation in operations:
            op = operation.untagged
            if not self.attaches or isinstance(op, _CONTAINERS):
                self.operation(op)
                continue
            self.attaches = False
            self.operation(op)
            self.attaches = True
            tags = (tag for tag in operation.tags if isinstance(tag, str))
            name = next(filter(self.out.has_errors_for, tags), None) or _noise_name(op.gate)
            self.out.add_errors(name, [self.places[qubit] for qubit in op.qubits])

    def operation(self, op: Any) -> None:
        out, gate = self.out, op.gate
        qubits = [self.places[qubit] for qubit in op.qubits]
        if isinstance(op, cirq.ClassicallyControlledOperation):
            tests = [_condition(each, self.records) for each in op.classical_controls]
            both = functools.partial(conditions.combine, Op.LOGIC_AND)
            with out.only_if(functools.reduce(both, tests, conditions.number(1))):
                self.operations([op.without_classical_controls()])
        elif isinstance(op, cirq.CircuitOperation):
            if op.repeat_until is not None:
                raise ValueError("a CircuitOperation with repeat_until is not supported")
            self.operations(op.mapped_circuit().all_operations())
        elif type(op) is cirq.ControlledOperation:
            controls = qubits[: len(op.controls)]
            for values in op.control_values.expand():
                with out.controlled(controls, sum(int(v) << j for j, v in enumerate(values))):
                    self.operations([op.sub_operation])
        elif isinstance(gate, cirq.MeasurementGate):
            self.measurement(gate, qubits)
        elif isinstance(gate, cirq.ResetChannel):
            out.reset(qubits[0])
        elif isinstance(gate, cirq.StatePreparationChannel):
            out.initialize(gate.state, qubits[::-1])
        elif isinstance(gate, cirq.IdentityGate):
            pass
        elif isinstance(gate, cirq.WaitGate):
            picos = math.nan if cirq.is_parameterized(gate) else gate.duration.total_picos()
            for qubit in qubits:
                out.delay(qubit, 1e-12 * picos, 0)
        elif type(gate) is cirq.QubitPermutationGate or not self.whole(op, qubits[::-1]):
            self.parts(op, qubits[::-1])

    def measurement(self, gate: Any, qubits: list[int]) -> None:
        first = self.out.add_register(len(qubits))
        self.records.setdefault(gate.mkey, []).append([*range(first, first + len(qubits))])
        inverted = [bool(each) for each in gate.full_invert_mask()]
        for at, qubit in enumerate(qubits):
            self.out.measure(qubit, first + at, inverted[at], "measure")
        confused = [at for indices in gate.confusion_map for at in indices]
        if len(set(confused)) < len(confused):
            raise ValueError(f"the measurement {gate.key} has two confusion matrices for one qubit")
        for indices, matrix in gate.confusion_map.items():
            # Cirq confuses the bits before it inverts them, and has the first one highest.
            flips = sum(inverted[at] << j for j, at in enumerate(indices[::-1]))
            order = numpy.arange(len(matrix)) ^ flips
            rows = numpy.asarray(matrix, float)[order][:, order]
            self.out.misread([first + at for at in indices[::-1]], rows.ravel().tolist())

    def whole(self, op: Any, qubits: list[int]) -> bool:
        """Writes a narrow gate as it is, and returns whether that was possible."""
        gate = op.gate
        if len(qubits) > MAX_TARGETS:
            return False
        if not cirq.is_parameterized(op):
            matrix = cirq.unitary(op, None)
            if matrix is not None:
                self.out.matrix(matrix, qubits)
            return matrix is not None
        if isinstance(gate, cirq.GlobalPhaseGate):
            turn = sympy.expand_log(sympy.log(gate.coefficient), force=True) / sympy.I
            self.out.add("gphase", [], self.angle(sympy.expand(turn)))
            return True
        if isinstance(gate, cirq.EigenGate) and not cirq.is_parameterized(gate._with_exponent(1)):
            # Resolving is what Cirq's simulator does, and it drops some gates' global_shift.
            shift = _at_some_values(gate).global_shift
            hermitian = sum((turns + shift) * part for turns, part in gate._eigen_components())
            self.out.spectrum(hermitian, qubits, self.angle(gate.exponent) * -math.pi)
            return True
        return False

    def parts(self, op: Any, qubits: list[int]) -> None:
        parts = None if isinstance(op.gate, cirq.MatrixGate) else _decomposed(op)
        if parts is not None:
            return self.operations(parts)
        name = type(op.gate or op).__name__
        if cirq.is_parameterized(op):
            raise ValueError(f"{name} needs values for its symbols, as simulate() can give them")
        if not cirq.has_unitary(op):
            if cirq.is_measurement(op) or not cirq.has_kraus(op):
                kind = "records which operator it took" if cirq.has_kraus(op) else "has no matrix"
                raise ValueError(f"{name} {kind}, and is not supported")
            return self.out.channel(
                name, cirq.kraus(op) if len(qubits) <= MAX_TARGETS else (), qubits
            )
        require_matrix_width(name, len(qubits))
        self.out.matrix(cirq.unitary(op), qubits)

    def angle(self, value: Any) -> Angle:
        if not isinstance(value, sympy.Basic) or not value.free_symbols:
            return real(value, "an angle")
        if isinstance(value, sympy.Symbol):
            return self.out.parameter(value.name)
        operands = [self.angle(each) for each in value.args]
        name = type(value).__name__
        result: Angle
        if type(value) in _FOLDS:
            result = functools.reduce(_FOLDS[type(value)], operands)
        elif name in _FUNCTIONS:
            result = getattr(_core.Angle, _FUNCTIONS[name])(*operands)
        else:
            raise ValueError(f"the angle {value} uses {name}, which is not supported")
        return result


def _noise_name(gate: Any) -> str:
    named = (name for name, known in _NOISE_NAMES.items() if gate == known)
    return next(named, _NOISE_NAMES_OF_TYPES.get(type(gate), type(gate).__name__))


def _at_some_values(symbolic: Any, names: Iterable[str] | None = None) -> Any:
    names = sorted(cirq.parameter_names(symbolic) if names is None else names)
    return cirq.resolve_parameters(symbolic, {x: 0.37 / (1 + at) for at, x in enumerate(names)})


def _decomposed(op: Any) -> list[Any] | None:
    """The operation's parts, or None if it has none that equal it on its own qubits."""
    if op.gate is None or len(op.qubits) > MAX_TARGETS or not cirq.is_parameterized(op):
        parts: list[Any] | None = cirq.decompose_once(op, None)
        # A decomposition may ask for further qubits.
        return None if any(set(part.qubits) - set(op.qubits) for part in parts or ()) else parts
    # Some gates have wrong parts on qubits that are not neighbours, or lose their phase.
    line = cirq.LineQubit.range(len(op.qubits))
    gate = op.gate
    if type(gate) is cirq.PhasedISwapPowGate:
        shift = _at_some_values(gate).global_shift
        gate = type(gate)(
            phase_exponent=gate.phase_exponent, exponent=gate.exponent, global_shift=shift
        )
    parts = cirq.decompose_once(gate.on(*line), None)
    if parts is None or any(set(part.qubits) - set(line) for part in parts):
        return None
    names = set(_symbols([op]))
    whole = cirq.unitary(_at_some_values(op, names), None)
    if whole is not None:
        product = _at_some_values(cirq.Circuit(parts), names).unitary(line, line)
        if not numpy.allclose(whole, product, rtol=0, atol=1e-9):
            return None
    return [part.transform_qubits(dict(zip(line, op.qubits, strict=True))) for part in parts]


def _recorded(records: _Records, key: Any, index: int = -1) -> list[int]:
    if not -len(records.get(key, ())) <= index < len(records.get(key, ())):
        raise ValueError(f"a condition reads the key {key} before it is measured")
    return records[key][index]


def _condition(condition: Any, records: _Records) -> Condition:
    """Cirq reads a measurement's first qubit as the highest bit."""
    if type(condition) is cirq.KeyCondition:
        return conditions.integer(_recorded(records, condition.key, condition.index))
    if type(condition) is cirq.BitMaskKeyCondition:
        value = conditions.integer(_recorded(records, condition.key, condition.index)[::-1])
        if condition.bitmask is not None:
            value = conditions.combine(Op.BIT_AND, value, conditions.number(condition.bitmask))
        name = "EQUAL" if condition.equal_target else "NOT_EQUAL"
        return conditions.compare(name, value, conditions.number(condition.target_value))
    if type(condition) is not cirq.SympyCondition:
        raise ValueError(f"the condition {type(condition).__name__} is not supported")
    try:
        return _formula(condition.expr, records)
    except NotImplementedError:
        return _table(condition, records)


def _formula(node: Any, records: _Records) -> Condition:
    if isinstance(node, sympy.Symbol):
        key = cirq.MeasurementKey.parse_serialized(node.name)
        return conditions.integer(_recorded(records, key)[::-1])
    if isinstance(node, sympy.Indexed):
        bits = _recorded(records, cirq.MeasurementKey.parse_serialized(node.base.name))
        return conditions.integer([bits[int(node.indices[0])]])
    if isinstance(node, sympy.Integer) and node >= 0:
        return conditions.number(int(node))
    if type(node) in _COMPARISONS:
        left, right = (_formula(side, records) for side in node.args)
        return conditions.compare(_COMPARISONS[type(node)], left, right)
    if type(node) in _CONNECTIVES:
        join = functools.partial(conditions.combine, _CONNECTIVES[type(node)])
        return functools.reduce(join, [conditions.truth(_formula(a, records)) for a in node.args])
    if type(node) is sympy.Not:
        return conditions.combine(Op.LOGIC_NOT, _formula(node.args[0], records))
    raise NotImplementedError


def _table(condition: Any, records: _Records) -> Condition:
    read = {key: _recorded(records, key) for key in condition.keys}
    bits = [bit for listed in read.values() for bit in listed]
    if len(bits) > _MAX_TABLE_BITS:
        raise ValueError(
            f"the condition {condition} reads {len(bits)} bits, but one with arithmetic may read "
            f"at most {_MAX_TABLE_BITS}"
        )
    table = 0
    for value in range(2 ** len(bits)):
        store = cirq.ClassicalDataDictionaryStore()
        for key, listed in read.items():
            digits = [value >> bits.index(bit) & 1 for bit in listed]
            store.record_measurement(key, digits, cirq.LineQubit.range(len(listed)))
        table |= bool(condition.resolve(store)) << value
    return conditions.bit_of(conditions.number(table), conditions.integer(bits))


def qubit_places(circuit: Any) -> dict[Any, int]:
    return {qubit: at for at, qubit in enumerate(sorted(circuit.all_qubits()))}


def _symbols(operations: Iterable[Any]) -> Iterator[str]:
    for op in filter(cirq.is_parameterized, operations):
        yield from cirq.parameter_names(op)
        # Some gates, such as PhasedFSimGate, name their symbols only in their parts.
        if not isinstance(op.gate, cirq.EigenGate):
            yield from _symbols(cirq.decompose_once(op, ()))


def parameter_names(circuit: Any) -> list[str]:
    return sorted(set(_symbols(circuit.all_operations())))


def bind(circuit: Any, values: dict[str, float]) -> Any:
    return cirq.resolve_parameters(circuit, values)


def write(circuit: Any, run: _core.Options | None = None) -> Writer:
    reader = _Reader(circuit, run)
    reader.operations(circuit.all_operations())
    return reader.out

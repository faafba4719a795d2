"""Qiskit's circuits, with the meaning that its Statevector gives them."""

import contextlib
import functools
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy
from qiskit import circuit as qc
from qiskit.circuit import library
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import Clifford, Operator

from .. import _core, _paulis
from .evolution import evolve
from .qiskit_classical import Classical
from .writer import MAX_TARGETS, Angle, Writer, as_json, real, require_matrix_width

_SAME_NAMES = """id x y z h s sdg t tdg sx sxdg p r rx ry rz u u1 u2 u3 cx cy cz ch cs csdg csx cp
    crx cry crz cu cu1 cu3 swap iswap dcx ecr rxx ryy rzz rzx xx_plus_yy xx_minus_yy ccx ccz cswap
    rccx"""
#: Our name for each gate that Qiskit, by its type, counts as standard.
NAMES = {name: name for name in _SAME_NAMES.split()} | {
    "c3sx": "c3sqrtx",
    "rcccx": "rc3x",
    "global_phase": "gphase",
}

_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "ADD": operator.add,
    "SUB": operator.sub,
    "MUL": operator.mul,
    "DIV": operator.truediv,
    "POW": operator.pow,
}
_UNARY = {"ASIN": "arcsin", "ACOS": "arccos", "ATAN": "arctan"} | {
    name: name.lower() for name in ("SIN", "COS", "TAN", "EXP", "LOG", "ABS", "SIGN")
}
_MAX_PROJECTORS = 16
_SECONDS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "ps": 1e-12}


def _is_symbolic(operation: Any) -> bool:
    values = getattr(operation, "params", ())
    return any(isinstance(v, qc.ParameterExpression) and v.parameters for v in values)


def _register_sizes(circuit: Any) -> Iterator[int]:
    """Of the runs of classical bits that have the same first register, or none."""
    owners = {bit: at for at, bits in reversed([*enumerate(circuit.cregs)]) for bit in bits}
    start = 0
    for at, bit in enumerate(circuit.clbits, 1):
        if at == circuit.num_clbits or owners.get(circuit.clbits[at]) != owners.get(bit):
            yield at - start
            start = at


class Reader:
    def __init__(self, circuit: Any, run: _core.Options | None) -> None:
        for variable in (*circuit.iter_input_vars(), *circuit.iter_captured_vars()):
            raise ValueError(f"the circuit's input variable {variable.name} has no value")
        self.out = Writer(circuit.num_qubits, parameter_names(circuit), run)
        for size in _register_sizes(circuit):
            self.out.add_register(size)
        self.classical = Classical(self.out)
        #: Whether the instructions are as the user wrote them, and so get the model's errors.
        self.attaches = self.out.has_model()
        #: The qubit and the classical bit of each measurement, in order.
        self.measured: list[tuple[int, int]] = []
        #: Whether there is control flow or a store.
        self.computes = False

    def circuit(self, circuit: Any, qubits: Sequence[int], clbits: Sequence[int]) -> None:
        if circuit.global_phase != 0:
            self.out.add("gphase", [], self.angle(circuit.global_phase))
        self.part(circuit, circuit.data, qubits, clbits)

    def part(
        self, circuit: Any, data: Iterable[Any], qubits: Sequence[int], clbits: Sequence[int]
    ) -> None:
        """`data` has some of the circuit's instructions."""
        places = dict(zip(circuit.qubits, qubits, strict=True))
        bits = dict(zip(circuit.clbits, clbits, strict=False))
        if self.attaches:
            for each in data:
                self.with_errors(each, [places[qubit] for qubit in each.qubits], bits)
            return
        # Hashing the qubits would take half the time, and most know their place in a sole register.
        in_order = all(getattr(each, "_index", None) == at for at, each in enumerate(places))
        table: dict[Any, int] | list[int] = list(qubits) if in_order else places
        rest = iter(data)
        while (other := self.out.add_qiskit_gates(rest, NAMES, table)) is not None:
            self.instruction(other, [places[qubit] for qubit in other.qubits], bits)

    def with_errors(self, each: Any, on: list[int], bits: dict[Any, int]) -> None:
        """Aer knows an instruction by its label, or without one by its name."""
        name = each.label if each.label and self.out.has_errors_for(each.label) else each.name
        is_standard = each.is_standard_gate()
        # A labelled gate has no errors but its label's.
        if each.label and (is_standard or each.name == "unitary"):
            name = each.label
        op = None if is_standard else each.operation
        if not self.out.has_errors_for(name) and not each.label:
            name = re.sub(r"_o\d+$", "", name)  # Open controls have the gate's own errors.
        if isinstance(op, qc.Measure):
            return self.measure(on[0], bits[each.clbits[0]], name)
        is_composite = type(op) in (qc.Gate, qc.Instruction) and not self.out.has_errors_for(name)
        self.attaches = is_composite or each.is_control_flow()
        self.instruction(each, on, bits)
        if not self.attaches and not isinstance(op, qc.Delay | qc.Barrier):
            self.out.add_errors(name, on)
        self.attaches = True
        return None

    def instruction(self, each: Any, on: list[int], bits: dict[Any, int]) -> None:
        if each.name in NAMES and each.is_standard_gate():
            return self.out.add(NAMES[each.name], on, *map(self.angle, each.params))
        op, clbits = each.operation, [bits[bit] for bit in each.clbits]
        self.computes |= each.is_control_flow() or isinstance(op, qc.Store)
        if each.is_control_flow():
            self.classical.control_flow(op, bits, lambda block: self.circuit(block, on, clbits))
        elif isinstance(op, qc.BreakLoopOp | qc.ContinueLoopOp):
            self.classical.leave(op.name)
        elif isinstance(op, qc.Store):
            self.classical.store(op.lvalue, op.rvalue, bits)
        else:
            self.operation(op, on, clbits)
        return None

    def measure(self, qubit: int, clbit: int, name: str) -> None:
        self.measured.append((qubit, clbit))
        self.out.measure(qubit, clbit, False, name)

    def delay(self, op: Any, qubit: int) -> None:
        is_known = op.unit in (*_SECONDS, "dt") and not _is_symbolic(op)
        length = float(op.duration) if is_known else math.nan
        self.out.delay(qubit, length * _SECONDS.get(op.unit, 0), length * (op.unit == "dt"))

    def noise(self, op: Any, qubits: list[int], clbits: Sequence[int]) -> None:
        if op.name == "quantum_channel":
            self.out.add_aer_error(as_json(op._quantum_error.to_dict()), qubits)
        elif op.name == "kraus":
            self.out.channel(op.name, op.params, qubits)
        else:
            self.out.misread(clbits, numpy.ravel(op.params).tolist())

    def angle(self, value: Any) -> Angle:
        if isinstance(value, qc.Parameter):
            return self.out.parameter(value.name)
        if not isinstance(value, qc.ParameterExpression):
            return real(value, "an angle")
        if not value.parameters:
            return real(value.numeric(), "an angle")
        # The public forms are text, which rounds, and SymPy's, which Qiskit does not install.
        stack: list[Any] = []
        for step in value._qpy_replay:
            name = str(step.op).rpartition(".")[2]
            stack += [self.angle(each) for each in (step.lhs, step.rhs) if each is not None]
            if name.removeprefix("R") in _BINARY:
                last, first = stack.pop(), stack.pop()
                pair = (last, first) if name.startswith("R") else (first, last)
                stack.append(_BINARY[name.removeprefix("R")](*pair))
            elif name in _UNARY:
                stack.append(getattr(_core.Angle, _UNARY[name])(stack.pop()))
            elif name != "CONJ":
                raise ValueError(f"the angle {value} uses {name}, which is not supported")
        result: Angle = stack.pop()
        return result

    def operation(self, op: Any, qubits: list[int], clbits: Sequence[int] = ()) -> None:
        out, kind = self.out, getattr(op, "base_class", type(op))
        if isinstance(op, qc.Measure):
            self.measure(qubits[0], clbits[0], "measure")
        elif isinstance(op, qc.Reset):
            out.reset(qubits[0])
        elif isinstance(op, qc.Barrier):
            pass
        elif isinstance(op, qc.Delay):
            self.delay(op, qubits[0])
        elif op.name in ("kraus", "quantum_channel", "roerror") and not isinstance(op, qc.Gate):
            self.noise(op, qubits, clbits)
        elif isinstance(op, library.Initialize):
            self.initialize(op, qubits)
        elif op.name == "set_statevector" and not isinstance(op, qc.Gate):
            out.initialize(op.params[0], qubits)
        elif isinstance(op, qc.AnnotatedOperation):
            self.annotated(op.base_op, op.modifiers, qubits)
        elif isinstance(op, Clifford):
            self.operation(op.to_instruction(), qubits)
        elif kind is library.PauliEvolutionGate:
            self.evolution(op, qubits)
        elif kind in (library.MCXGate, library.MCPhaseGate):
            with out.controlled(qubits[:-1], op.ctrl_state):
                out.add("p" if op.params else "x", qubits[-1:], *map(self.angle, op.params))
        elif kind is library.PermutationGate:
            self.permutation(op.pattern, qubits)
        else:
            self.other(op, qubits, clbits)

    def other(self, op: Any, qubits: list[int], clbits: Sequence[int]) -> None:
        # The definition of a gate that is given as a matrix is a synthesis, which is not exact.
        is_matrix = isinstance(op, library.UnitaryGate | library.HamiltonianGate)
        is_whole = len(qubits) <= MAX_TARGETS or is_matrix or not hasattr(op, "definition")
        if (is_whole or op.definition is None) and not _is_symbolic(op):
            if hasattr(op, "__array__"):
                require_matrix_width(op.name, len(qubits))
            with contextlib.suppress(QiskitError):
                if hasattr(op, "to_matrix"):
                    return self.out.matrix(op.to_matrix(), qubits)
        if isinstance(op, library.HamiltonianGate):
            require_matrix_width(op.name, len(qubits))
            return self.out.spectrum(op.params[0], qubits, self.angle(op.params[1]))
        if op.name in NAMES and qc.CircuitInstruction(op).is_standard_gate():
            return self.out.add(NAMES[op.name], qubits, *map(self.angle, op.params))
        definition = getattr(op, "definition", None)
        if definition is None:
            raise ValueError(
                f"the instruction {op.name} is not supported: it has no matrix and no definition"
            )
        self.circuit(definition, qubits, clbits)

    def initialize(self, op: Any, qubits: list[int]) -> None:
        if len(op.params) == 1 and not isinstance(op.params[0], str):
            labels = f"{int(numpy.real(op.params[0])):0{len(qubits)}b}"
        elif isinstance(op.params[0], str):
            labels = "".join(op.params)
        else:
            return self.out.initialize(op.params, qubits)
        for qubit, label in zip(qubits, reversed(labels), strict=True):
            self.out.reset(qubit)
            for name in {"0": "", "1": "x", "+": "h", "-": "xh", "r": "hs", "l": "xhs"}[label]:
                self.out.add(name, [qubit])

    def permutation(self, pattern: Sequence[int], qubits: list[int]) -> None:
        held = list(range(len(qubits)))
        for place, wanted in enumerate(pattern):
            if (at := held.index(wanted)) != place:
                self.out.add("swap", [qubits[place], qubits[at]])
                held[place], held[at] = held[at], held[place]

    def annotated(self, base: Any, modifiers: Sequence[Any], qubits: list[int]) -> None:
        if not modifiers:
            return self.operation(base, qubits)
        *inner, last = modifiers
        if isinstance(last, qc.ControlModifier):
            with self.out.controlled(qubits[: last.num_ctrl_qubits], last.ctrl_state):
                return self.annotated(base, inner, qubits[last.num_ctrl_qubits :])
        power = -1.0 if isinstance(last, qc.InverseModifier) else float(last.power)
        symbolic = _is_symbolic(base)
        if power.is_integer() and (power == -1 or symbolic or len(qubits) > MAX_TARGETS):
            with self.out.raised(int(power)):
                return self.annotated(base, inner, qubits)
        if symbolic:
            raise ValueError(f"the power {power} of {base.name} needs values for its parameters")
        require_matrix_width(f"the power {power} of {base.name}", len(qubits))
        self.out.matrix(Operator(qc.AnnotatedOperation(base, list(modifiers))).data, qubits)

    def evolution(self, op: Any, qubits: list[int]) -> None:
        parts = op.operator if isinstance(op.operator, list) else [op.operator]
        terms = [
            ({qubits[at]: letter for at, letter in string}, weight)
            for part in parts
            for string, weight in _paulis.qiskit_terms(part)
        ]
        if not terms:
            return
        # Qiskit writes the gate's controls as projectors in every term.
        shared = functools.reduce(operator.and_, [letters.items() for letters, _ in terms])
        controls = {qubit: int(letter) for qubit, letter in sorted(shared) if letter in "01"}
        paulis: list[_paulis.Term] = []
        for letters, weight in terms:
            string = tuple(sorted(item for item in letters.items() if item[0] not in controls))
            if _paulis.count_projectors(string) > _MAX_PROJECTORS:
                raise ValueError(f"a term of {op.name} has more than {_MAX_PROJECTORS} projectors")
            paulis += _paulis.without_projectors(string, weight)
        value = sum(bit << at for at, bit in enumerate(controls.values()))
        with self.out.controlled(list(controls), value):
            evolve(self.out, _paulis.hermitian_sum(paulis, op.name), self.angle(op.time))


def parameter_names(circuit: Any) -> list[str]:
    return [parameter.name for parameter in circuit.parameters]


def bind(circuit: Any, values: dict[str, float]) -> Any:
    return circuit.assign_parameters({each: values[each.name] for each in circuit.parameters})


def write(circuit: Any, run: _core.Options | None = None) -> Writer:
    reader = Reader(circuit, run)
    reader.circuit(circuit, range(circuit.num_qubits), range(circuit.num_clbits))
    return reader.out

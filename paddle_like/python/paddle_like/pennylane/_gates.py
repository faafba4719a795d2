"""PennyLane's operations as structures, which leave out the angles, and those as our gates.

A structure is a tuple that starts with its kind. A plan is written from structures alone, so
circuits whose structures are equal can share one.
"""

import copy
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy
import pennylane as qml
from pennylane import ops

from .._importers.evolution import evolve
from .._importers.writer import MAX_MATRIX_QUBITS, MAX_TARGETS, Angle, Writer
from .._paulis import hermitian_sum

Structure = tuple[Any, ...]
#: Our qubit for each wire.
Places = Mapping[Hashable, int]

_NAMES = {
    qml.X: "x",
    qml.Y: "y",
    qml.Z: "z",
    qml.Hadamard: "h",
    qml.S: "s",
    qml.T: "t",
    qml.SX: "sx",
    qml.RX: "rx",
    qml.RY: "ry",
    qml.RZ: "rz",
    qml.PhaseShift: "p",
    qml.U1: "p",
    qml.U2: "u2",
    qml.U3: "u",
    qml.CNOT: "cx",
    qml.CY: "cy",
    qml.CZ: "cz",
    qml.CH: "ch",
    qml.CRX: "crx",
    qml.CRY: "cry",
    qml.CRZ: "crz",
    qml.ControlledPhaseShift: "cp",
    qml.SWAP: "swap",
    qml.ISWAP: "iswap",
    qml.IsingXX: "rxx",
    qml.IsingYY: "ryy",
    qml.IsingZZ: "rzz",
    qml.Toffoli: "ccx",
    qml.CCZ: "ccz",
    qml.CSWAP: "cswap",
}
#: Each turns the basis state 0..01..1 towards 1..10..0, and gives the others a phase of this sign.
_EXCITATIONS = {
    qml.SingleExcitation: 0,
    qml.SingleExcitationPlus: 1,
    qml.SingleExcitationMinus: -1,
    qml.DoubleExcitation: 0,
    qml.DoubleExcitationPlus: 1,
    qml.DoubleExcitationMinus: -1,
}
_NOTHING = (qml.Identity, qml.Barrier, qml.WireCut, qml.Snapshot)
#: Their wires and their angles are all there is to them.
PLAIN = frozenset(
    (*_NAMES, *_EXCITATIONS, *_NOTHING)
    + (qml.Rot, qml.CRot, qml.MultiRZ, qml.GlobalPhase, qml.IsingXY, qml.PSWAP)
)
_WITH_CONTROLS = frozenset(kind for kind in PLAIN if issubclass(kind, ops.Controlled))
_CONTROLLED = (ops.Controlled, ops.ControlledOp, qml.MultiControlledX, qml.ControlledQubitUnitary)
_GIVEN_AS_MATRIX = (qml.QubitUnitary, qml.BlockEncode, qml.SpecialUnitary)


class _Evolution(qml.operation.Operation):
    """For `qml.evolve`, whose time PennyLane cannot replace if its generator has weights."""

    num_params = 1
    ndim_params = (0,)

    def __init__(self, time: Any, wires: Any, terms: Any, id: Any = None) -> None:
        super().__init__(time, wires=wires, id=id)
        # By the wires' places, so that mapping the wires changes nothing here.
        self.hyperparameters["terms"] = terms


def _base_of(op: Any) -> Any:
    """Of an operation that only controls, inverts or repeats another."""
    is_whole_power = isinstance(op, ops.Pow) and isinstance(op.z, int)
    return (
        op.base
        if type(op) in _CONTROLLED or isinstance(op, ops.Adjoint) or is_whole_power
        else None
    )


def _is_evolution(op: Any) -> bool:
    """Its weights are part of its structure, so they must be plain numbers."""
    if not isinstance(op, ops.Evolution) or op.base.pauli_rep is None:
        return False
    return not any(qml.math.is_abstract(x) or qml.math.requires_grad(x) for x in op.base.data)


def _has_angles(op: Any) -> bool:
    return type(op) in PLAIN or type(op) in (qml.PauliRot, _Evolution) or _is_evolution(op)


def with_own_evolution(op: Any) -> Any:
    """The operation itself, unless it is or modifies an evolution."""
    if _is_evolution(op):
        terms = tuple(
            (tuple((op.wires.index(wire), letter) for wire, letter in word.items()), weight)
            for word, weight in terms_of(op.base.pauli_rep)
        )
        with qml.QueuingManager.stop_recording():
            return _Evolution(op.data[0], op.wires, terms)
    base = op.base if isinstance(op, ops.Conditional) else _base_of(op)
    if base is None or (own := with_own_evolution(base)) is base:
        return op
    op = copy.copy(op)
    op.hyperparameters["base"] = own
    return op


def is_matrix(op: Any) -> bool:
    """Whether its parameters are part of its structure, and so have no derivative and no batch."""
    base = None if type(op) in PLAIN else _base_of(op)
    return not _has_angles(op) if base is None else is_matrix(base)


def is_gate(op: Any) -> bool:
    """Whether it has a structure. Others are decomposed, which keeps their angles apart."""
    if _has_angles(op):
        return True
    if (base := _base_of(op)) is not None:
        return is_gate(base)
    if isinstance(op, ops.Conditional) or len(op.wires) > MAX_MATRIX_QUBITS:
        return False
    if not op.has_matrix:
        return type(op) is qml.QubitUnitary  # which is sparse
    return bool(
        isinstance(op, _GIVEN_AS_MATRIX)
        or (type(op) is qml.DiagonalQubitUnitary and len(op.wires) <= MAX_TARGETS)
        or (not op.data and len(op.wires) <= 2)
        or not op.has_decomposition
    )


def terms_of(sentence: Any) -> tuple[tuple[Any, complex], ...]:
    return tuple((word, complex(weight)) for word, weight in sentence.items())


def fixed(op: Any) -> Structure:
    """A structure that holds the operation's parameters too."""
    if type(op) in PLAIN and not op.data:
        return type(op), op.wires.labels
    matrix = op.matrix() if op.has_matrix else op.sparse_matrix().toarray()
    return "matrix", op.wires.labels, numpy.asarray(matrix, complex).tobytes()


def structure(op: Any, angles: list[Any]) -> Structure:
    """Appends the operation's parameters to `angles`, unless it is a matrix."""
    kind = type(op)
    if kind in PLAIN:
        angles += op.data
        if kind in _WITH_CONTROLS:  # whose `wires` takes ten times as long
            return kind, op.control_wires.labels + op.base.wires.labels
        return kind, op.wires.labels
    if _has_angles(op):
        angles += op.data
        if kind is qml.PauliRot:
            return "rotation", op.wires.labels, op.hyperparameters["pauli_word"]
        return "evolution", op.wires.labels, with_own_evolution(op).hyperparameters["terms"]
    if (base := _base_of(op)) is None:
        if not is_gate(op):
            raise qml.exceptions.DeviceError(f"{op.name} must be decomposed; QNodes do that")
        return fixed(op)
    if kind in _CONTROLLED:
        value = sum(bool(bit) << at for at, bit in enumerate(op.control_values))
        return "controlled", op.control_wires.labels, value, structure(base, angles)
    return "power", (), op.z if isinstance(op, ops.Pow) else -1, structure(base, angles)


def write(out: Writer, gates: Iterable[Structure], places: Places, angles: Iterator[Angle]) -> None:
    for kind, wires, *rest in gates:
        on = [places[wire] for wire in wires]
        if kind in _NAMES:
            out.add(_NAMES[kind], on, *(next(angles) for _ in range(kind.num_params)))
        elif kind == "matrix":
            out.matrix(numpy.frombuffer(rest[0], complex), on[::-1])
        elif kind == "controlled":
            with out.controlled(on, rest[0]):
                write(out, rest[1:], places, angles)
        elif kind == "power":
            with out.raised(rest[0]):
                write(out, rest[1:], places, angles)
        elif kind == "rotation" or kind is qml.MultiRZ:
            _rotate(out, rest[0] if rest else "Z" * len(on), on, next(angles))
        elif kind == "evolution":
            terms = ((tuple(sorted((on[at], x) for at, x in word)), w) for word, w in rest[0])
            evolve(out, hermitian_sum(terms, "an evolution's generator"), next(angles))
        elif kind in _EXCITATIONS:
            _excite(out, on, next(angles), _EXCITATIONS[kind])
        elif kind not in _NOTHING:
            _write_other(out, kind, on, angles)


def _rotate(out: Writer, letters: str, on: list[int], angle: Angle) -> None:
    kept = [at for at, letter in enumerate(letters) if letter != "I"]
    if kept:
        out.add_pauli_rotation("".join(letters[at] for at in kept), [on[at] for at in kept], angle)
    else:
        out.add("gphase", [], -0.5 * angle)


def _excite(out: Writer, on: list[int], angle: Angle, sign: int) -> None:
    """The CX make the two states differ in the first qubit alone."""
    first, *others = on
    for qubit in others:
        out.add_uncontrolled("cx", [first, qubit])
    if sign:
        out.add("gphase", [], 0.5 * sign * angle)
    with out.controlled(others, -1 << len(on) // 2 - 1):
        out.add("ry", [first], angle)
        if sign:
            out.add("gphase", [], -0.5 * sign * angle)
    for qubit in others:
        out.add_uncontrolled("cx", [first, qubit])


def _write_other(out: Writer, kind: Any, on: list[int], angles: Iterator[Angle]) -> None:
    if kind in (qml.Rot, qml.CRot):
        for name in ("rz", "ry", "rz"):
            out.add("c" * (kind is qml.CRot) + name, on, next(angles))
        return
    angle = next(angles)
    if kind is qml.GlobalPhase:
        out.add("gphase", [], -angle)
    elif kind is qml.IsingXY:
        out.add("rxx", on, -0.5 * angle)
        out.add("ryy", on, -0.5 * angle)
    else:  # PSWAP
        out.add("swap", on)
        out.add("rzz", on, angle)
        out.add("gphase", [], 0.5 * angle)

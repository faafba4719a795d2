"""What the importers share: controls, matrices of any width, branches and given states."""

import importlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy

from .. import _core
from .conditions import Condition

#: A number, or an expression in the circuit's parameters.
Angle = float | _core.Angle

#: The most targets of one of our matrix gates.
MAX_TARGETS = 6
#: The most qubits of a matrix that is cut into such gates.
MAX_MATRIX_QUBITS = 12


def real(value: Any, what: str) -> float:
    number = complex(value)
    if number.imag != 0:
        raise ValueError(f"{what} is {value}, but must be real")
    return number.real


def as_json(value: Any) -> str:
    """As Aer writes its noise: an array as lists, and a complex number as a pair."""

    def plain(item: Any) -> Any:
        if isinstance(item, complex):
            return [item.real, item.imag]
        if isinstance(item, numpy.ndarray | numpy.generic):
            return item.tolist()
        raise TypeError(f"a noise model cannot hold a {type(item).__name__}")

    return json.dumps(value, default=plain, allow_nan=False)


def require_matrix_width(name: str, qubits: int) -> None:
    if qubits > MAX_MATRIX_QUBITS:
        raise ValueError(
            f"{name} is known only by its matrix, and has {qubits} qubits; "
            f"the limit for that is {MAX_MATRIX_QUBITS}"
        )


class Writer(_core.Builder):
    """The first of a list of qubits is the low bit of a matrix's or a vector's index."""

    def __init__(self, qubits: int, parameters: Iterable[str], run: _core.Options | None) -> None:
        super().__init__(qubits, run)
        self.parameters = {name: self.add_parameter(name) for name in parameters}
        self._controls: list[int] = []

    def parameter(self, name: str) -> _core.Angle:
        if name not in self.parameters:
            raise ValueError(f"a gate uses the parameter {name}, which its circuit does not list")
        return self.parameters[name]

    @contextmanager
    def _only_controls(self, controls: list[int]) -> Iterator[None]:
        outer, self._controls = self._controls, controls
        self.set_controls(controls)
        yield
        self._controls = outer
        self.set_controls(outer)

    def add_uncontrolled(self, name: str, qubits: Sequence[int]) -> None:
        """For a gate that a later one undoes, so that the controls make no difference."""
        with self._only_controls([]):
            self.add(name, qubits)

    @contextmanager
    def controlled(self, qubits: Sequence[int], value: int = -1) -> Iterator[None]:
        """The gates inside act only where qubit j is bit j of `value`."""
        zeros = [qubit for j, qubit in enumerate(qubits) if not value >> j & 1]
        for qubit in zeros:
            self.add_uncontrolled("x", [qubit])
        with self._only_controls([*self._controls, *qubits]):
            yield
        for qubit in zeros:
            self.add_uncontrolled("x", [qubit])

    @contextmanager
    def raised(self, power: int) -> Iterator[None]:
        """The gates inside are repeated, and for a negative power inverted."""
        mark = self.mark()
        yield
        self.raise_from(mark, power)

    @contextmanager
    def only_if(self, condition: Condition) -> Iterator[None]:
        jump = self.jump_unless(condition)
        yield
        self.land(jump)

    def channel(self, name: str, operators: Any, qubits: Sequence[int]) -> None:
        """From its Kraus operators."""
        if len(qubits) > MAX_TARGETS:
            raise ValueError(
                f"{name} has {len(qubits)} qubits, but a channel may have {MAX_TARGETS}"
            )
        self.add_kraus(numpy.ascontiguousarray(operators, complex), qubits)

    def matrix(self, matrix: Any, qubits: Sequence[int]) -> None:
        matrix = numpy.ascontiguousarray(matrix, complex)
        side = 2 ** len(qubits)
        if matrix.size != side * side:
            raise ValueError(f"a gate on {len(qubits)} qubits has a matrix of {matrix.shape}")
        if 0 < len(qubits) <= MAX_TARGETS:
            return self.add_matrix(matrix, qubits)
        matrix = matrix.reshape(side, side)
        if not abs(matrix @ matrix.conj().T - numpy.eye(side)).max() < 1e-12:
            raise ValueError(f"a matrix on {len(qubits)} qubits must be unitary to 1e-12")
        self._cut(matrix, qubits)

    def _cut(self, unitary: Any, qubits: Sequence[int]) -> None:
        """By the cosine-sine decomposition, which, unlike a synthesis, rounds no angle away."""
        if not qubits:
            return self.add("gphase", [], float(numpy.angle(unitary.item())))
        if len(qubits) <= MAX_TARGETS:
            return self.matrix(unitary, qubits)
        *low, high = qubits
        half = len(unitary) // 2

        def halves(blocks: Sequence[Any]) -> None:
            for value, block in enumerate(blocks):
                with self.controlled([high], value):
                    self._cut(block, low)

        if not unitary[:half, half:].any() and not unitary[half:, :half].any():
            return halves([unitary[:half, :half], unitary[half:, half:]])
        cossin = importlib.import_module("scipy.linalg").cossin
        after, angles, before = cossin(unitary, half, half, separate=True)
        halves(before)
        for value, angle in enumerate(angles):
            with self.controlled(low, value):
                self.add("ry", [high], 2 * float(angle))
        halves(after)

    def spectrum(self, hermitian: Any, qubits: Sequence[int], time: Angle) -> None:
        """exp(-i time H), for a matrix H."""
        values, vectors = numpy.linalg.eigh(hermitian)
        if not isinstance(time, _core.Angle):
            phases = numpy.exp(-1j * time * values)
            return self.matrix(vectors * phases @ vectors.conj().T, qubits)
        self.matrix(vectors.conj().T, qubits)
        for index, value in enumerate(values):
            if value != 0:
                with self.controlled(qubits, index):
                    self.add("gphase", [], time * -float(value))
        self.matrix(vectors, qubits)

    def initialize(self, amplitudes: Any, qubits: Sequence[int]) -> None:
        """Resets the qubits, and gives them this state."""
        amplitudes = numpy.ascontiguousarray(amplitudes, complex)
        if len(qubits) > MAX_TARGETS and self.start_with(amplitudes, qubits):
            return
        for qubit in qubits:
            self.reset(qubit)
        self._prepare(amplitudes, qubits)

    def _prepare(self, amplitudes: Any, qubits: Sequence[int]) -> None:
        # Only a matrix's first column meets qubits that are 0.
        if len(qubits) <= MAX_TARGETS:
            matrix = numpy.zeros((len(amplitudes),) * 2, complex)
            matrix[:, 0] = amplitudes
            return self.matrix(matrix, qubits)
        rows = amplitudes.reshape(-1, 2**MAX_TARGETS)
        norms = numpy.linalg.norm(rows, axis=1)
        self._prepare(norms, qubits[MAX_TARGETS:])
        for index in numpy.flatnonzero(norms):
            with self.controlled(qubits[MAX_TARGETS:], int(index)):
                self._prepare(rows[index] / norms[index], qubits[:MAX_TARGETS])

"""The values of Aer's instructions that save something of the state, in Aer's types."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from qiskit.quantum_info import DensityMatrix, Statevector, partial_trace
from qiskit.result import ProbDistribution

from .._backends import probabilities
from .._function import call
from .._observables import Observable, from_strings
from .._paulis import PAULIS

#: These need one state, and the others are averages over the shots.
_OF_A_VECTOR = ("save_statevector", "save_statevector_dict", "save_amplitudes")
_VALUES = ("save_expval", "save_expval_var")
_PROBABILITIES = ("save_probabilities", "save_probabilities_dict")
SAVES = (
    *_OF_A_VECTOR,
    *_VALUES,
    *_PROBABILITIES,
    "save_amplitudes_sq",
    "save_density_matrix",
    "save_state",
    "save_unitary",
)
#: Aer's dictionaries leave out what is smaller.
_ZERO = 1e-10
#: The most Pauli strings from whose values probabilities or a density matrix are found.
_MAX_STRINGS = 256


@dataclass
class Save:
    name: str
    label: str
    qubits: list[int]
    params: Sequence[Any]
    per_shot: bool
    conditional: bool

    @classmethod
    def of(cls, circuit: Any, instruction: Any, method: str) -> "Save":
        op = instruction.operation
        name, label, kind = op.name, op.label, op._subtype
        if name not in SAVES:
            raise ValueError(f"the instruction {name} is not supported")
        if kind.endswith("accum"):
            raise ValueError(f"the option unnormalized of {name} is not supported")
        if name == "save_state":
            form = method if method in ("density_matrix", "unitary") else "statevector"
            name, label = f"save_{form}", form if label == "_method_" else label
        qubits = [circuit.find_bit(qubit).index for qubit in instruction.qubits]
        if name == "save_unitary" and len(qubits) != circuit.num_qubits:
            raise ValueError(f"{name} must act on all {circuit.num_qubits} qubits")
        return cls(name, label, qubits, op.params, kind.endswith("list"), kind.startswith("c_"))

    @property
    def needs_vector(self) -> bool:
        return self.name in _OF_A_VECTOR

    @property
    def is_expectation(self) -> bool:
        return self.name in _VALUES

    def _string(self, letters: Iterable[str]) -> str:
        """The last letter is the first qubit's."""
        pairs = zip(letters, reversed(self.qubits), strict=True)
        return " ".join(f"{letter}{qubit}" for letter, qubit in pairs if letter != "I")

    def _words(self) -> list[tuple[str, ...]]:
        letters = "IZ" if self.name in _PROBABILITIES else "IXYZ"
        return [*itertools.product(letters, repeat=len(self.qubits))]

    @functools.cached_property
    def observables(self) -> list[Observable]:
        """Those that settle the value, if there are few such."""
        if self.is_expectation:
            return [
                from_strings((self._string(label), weights[at]) for label, weights in self.params)
                for at in range(1 + (self.name == "save_expval_var"))
            ]
        base = 2 if self.name in _PROBABILITIES else 4 if self.name == "save_density_matrix" else 0
        if not base or base ** len(self.qubits) > _MAX_STRINGS:
            return []
        return [from_strings([(self._string(word), 1)]) for word in self._words()]

    def from_expectations(self, values: Any) -> Any:
        """The plain numbers, which may be averaged."""
        if self.is_expectation:
            return numpy.asarray(values)
        tables = PAULIS
        if self.name in _PROBABILITIES:
            tables = {letter: matrix.diagonal() for letter, matrix in PAULIS.items()}
        terms = (functools.reduce(numpy.kron, map(tables.get, word)) for word in self._words())
        total = sum(x * term for x, term in zip(values, terms, strict=True)) / 2 ** len(self.qubits)
        return numpy.maximum(total, 0) if self.name in _PROBABILITIES else total

    def from_state(self, state: Any) -> Any:
        """The same, from a vector, or for an average that is no expectation also from a matrix."""
        if self.is_expectation:
            return call("Expectation", state, observables=self.observables)
        if self.name == "save_density_matrix":
            if state.ndim == 1:
                return call("ReducedDensity", state, qubits=self.qubits)
            others = set(range(len(state).bit_length() - 1)) - set(self.qubits)
            matrix = partial_trace(DensityMatrix(state), [*others]).data
            axes = len(self.qubits) - 1 - numpy.argsort(numpy.argsort(self.qubits))[::-1]
            tensor = matrix.reshape([2] * 2 * len(axes))
            return tensor.transpose(*axes, *(axes + len(axes))).reshape(matrix.shape)
        if state.ndim == 2:
            state = numpy.sqrt(abs(state.diagonal())).astype(complex)
        if self.name in _PROBABILITIES:
            return probabilities(state, self.qubits)
        if self.name == "save_amplitudes_sq":
            return probabilities(state, self.qubits)[self.params]
        state = self._own_vector(state)
        return state[self.params] if self.name == "save_amplitudes" else state

    def _own_vector(self, state: Any) -> Any:
        """The transpiler may have moved the instruction's qubits, and added others that stay 0."""
        count = len(state).bit_length() - 1
        if self.qubits == [*range(count)]:
            return state
        axes = [count - 1 - qubit for qubit in reversed(self.qubits)]
        tensor = numpy.moveaxis(state.reshape([2] * count), axes, range(-len(axes), 0))
        rows = tensor.reshape(-1, 2 ** len(axes))
        if numpy.linalg.norm(rows[1:]) > 1000 * numpy.finfo(state.dtype).eps:
            raise ValueError(f"{self.name} leaves out qubits that are not 0")
        return rows[0].copy()

    def own_unitary(self, matrix: Any, layout: Any) -> Any:
        """The transpiler's `layout` tells where the instruction's qubits started."""
        count = len(self.qubits)
        starts = range(count) if layout is None else layout.initial_index_layout()
        rows = [count - 1 - qubit for qubit in reversed(self.qubits)]
        columns = [2 * count - 1 - qubit for qubit in reversed(starts)]
        return matrix.reshape([2] * 2 * count).transpose(*rows, *columns).reshape(matrix.shape)

    def typed(self, value: Any) -> Any:
        if self.name == "save_expval":
            return float(value[0])
        if self.name == "save_expval_var":
            return numpy.array([value[0], value[1] - value[0] ** 2])
        if self.name.endswith("_dict"):
            places = numpy.flatnonzero(abs(value) > _ZERO)
            entries = dict(zip(places.tolist(), value[places].tolist(), strict=True))
            if self.name == "save_probabilities_dict":
                return ProbDistribution(entries)
            return {hex(place): amplitude for place, amplitude in entries.items()}
        if self.name == "save_statevector":
            return Statevector(value)
        return DensityMatrix(value) if self.name == "save_density_matrix" else value


class Gathering:
    """What one save has found in the shots so far. Only `pershot` keeps a value for each."""

    def __init__(self, save: Save) -> None:
        self.save = save
        self._values: dict[str, list[Any]] = {}
        self._shots: Counter[str] = Counter()

    def add(self, bits: str, value: Any) -> None:
        """A shot's classical bits and plain numbers."""
        key = bits if self.save.conditional else ""
        values = self._values.setdefault(key, [])
        self._shots[key] += 1
        if self.save.per_shot or not values:
            values.append(value)
        else:
            values[0] = value if self.save.needs_vector else values[0] + value

    def _result_of(self, key: str) -> Any:
        save, values = self.save, self._values[key]
        if save.per_shot:
            return [save.typed(value) for value in values]
        return save.typed(values[0] if save.needs_vector else values[0] / self._shots[key])

    def result(self) -> Any:
        results = {key: self._result_of(key) for key in sorted(self._values)}
        return results if self.save.conditional else results[""]

"""Any kind of observable, as text for the simulator and what must be found from the state."""

import importlib
import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy

from . import _core, _paulis
from ._circuits import importer_of, kinds_of
from ._paulis import String, Term
from ._sparse import SparseOperand

#: A term with more projectors is found from the state, since each doubles the Pauli strings.
_MAX_EXPANDED = 6
#: The most entries of such a term, where it must become a matrix.
_MAX_ENTRIES = 2**28
_BARE_STRING = re.compile(r"(\s*([XYZ]\d+|I\d*))*\s*", re.IGNORECASE)


@dataclass
class Observable:
    """The sum of all its parts."""

    #: Sums in the simulator's text, each with a weight.
    texts: list[tuple[str, float]] = field(default_factory=list)
    projections: dict[String, float] = field(default_factory=dict)
    matrix: Any = None
    #: The number of qubits, if the observable states one.
    qubits: int | None = None

    @property
    def needs_state(self) -> bool:
        return bool(self.projections) or self.matrix is not None

    def check_qubits(self, qubits: int) -> None:
        if self.qubits not in (None, qubits):
            raise ValueError(
                f"an observable is for {self.qubits} qubits, but the circuit has {qubits}"
            )

    def text(self) -> str:
        """Its sums as one."""
        if len(self.texts) == 1 and self.texts[0][1] == 1:
            return self.texts[0][0] or " "
        return _core.weighted_sum(self.texts)

    def value(self, state: Any, kept: Sequence[int]) -> float:
        """Of the parts that are not text. The state has the qubits `kept`, and the others are 0."""
        total = sum(w * _project(dict(s), state, kept) for s, w in self.projections.items())
        if self.matrix is not None and state.ndim == 2:
            total += self.matrix.multiply(state.T).sum().real
        elif self.matrix is not None:
            wide = numpy.asarray(state, complex)
            total += numpy.vdot(wide, self.matrix @ wide).real
        return float(total)


def _project(letters: dict[int, str], state: Any, kept: Sequence[int]) -> float:
    factor = 1.0
    for qubit in letters.keys() - set(kept):
        terms = _paulis.without_projectors(((qubit, letters[qubit]),), 1)
        factor *= sum(w.real for string, w in terms if string in ((), ((qubit, "Z"),)))
    if state.ndim == 2:
        # Each qubit in turn is traced out, from the highest.
        for qubit in reversed(kept):
            blocks = state.reshape(2, len(state) // 2, 2, -1)
            state = numpy.einsum("ji,iajb->ab", _paulis.matrix_of(letters.get(qubit, "I")), blocks)
        return factor * float(state.real.item())
    left = right = numpy.asarray(state, complex)
    # From the highest qubit, so that the lower ones keep their places as projectors remove it.
    for at, qubit in reversed([*enumerate(kept)]):
        letter = letters.get(qubit)
        if letter in _paulis.PROJECTORS:
            bra = _paulis.eigenvector(letter).conj()
            left, right = (bra @ side.reshape(-1, 2, 2**at) for side in (left, right))
        elif letter is not None:
            right = _paulis.PAULIS[letter] @ right.reshape(-1, 2, 2**at)
    return factor * float(numpy.vdot(left, right).real)


def _projection_matrix(string: String, qubits: int) -> Any:
    sparse = importlib.import_module("scipy.sparse")
    factors = [_paulis.matrix_of(dict(string).get(qubit, "I")) for qubit in range(qubits)]
    entries = math.prod(int(numpy.count_nonzero(factor)) for factor in factors)
    if entries > _MAX_ENTRIES or qubits > 30:
        raise ValueError(
            f"a term with {_paulis.count_projectors(string)} projectors must become a matrix of "
            f"{qubits} qubits and {entries} entries, but the limits are 30 and {_MAX_ENTRIES}"
        )
    matrix = sparse.coo_array([[1 + 0j]])
    for factor in factors:
        matrix = sparse.kron(sparse.coo_array(factor), matrix, format="coo")
    return matrix.tocsr()


def list_of(sums: Iterable[Observable]) -> _core.ObservableList:
    """For the functions that take matrices too."""
    result = _core.ObservableList()
    for each in sums:
        parts = [w * _projection_matrix(s, each.qubits or 0) for s, w in each.projections.items()]
        if each.matrix is not None:
            parts.append((each.matrix + each.matrix.conj().T).tocsr() / 2)
        if parts:
            matrix = sum(parts[1:], parts[0])
            result.add_matrix(SparseOperand(matrix).export(False, None), each.text())
        else:
            result.add(each.text())
    return result


def _text(terms: Iterable[tuple[str, float]]) -> str:
    return " ".join(f"{weight:+} {string}" for string, weight in terms) or "0"


def from_strings(terms: Iterable[tuple[str, float]]) -> Observable:
    """Each Pauli string is text such as "X0 Z2"."""
    return Observable([(_text(terms), 1)])


def _from_terms(terms: Iterable[Term], qubits: int | None = None) -> Observable:
    expanded: list[Term] = []
    for string, weight in terms:
        is_few = 0 < _paulis.count_projectors(string) <= _MAX_EXPANDED
        expanded += _paulis.without_projectors(string, weight) if is_few else [(string, weight)]
    sums = _paulis.hermitian_sum(expanded, "an observable")
    projections = {s: sums.pop(s) for s in [*sums] if _paulis.count_projectors(s) > 0}
    spelt = ((" ".join(f"{letter}{qubit}" for qubit, letter in s), w) for s, w in sums.items())
    return Observable([(_text(spelt), 1)], projections, qubits=qubits)


def _from_mapping(weights: Mapping[Any, Any]) -> Observable:
    bare: list[tuple[str, float]] = []
    sums: list[tuple[str, float]] = []
    for text, given in weights.items():
        if not isinstance(text, str):
            raise TypeError(f"an observable's keys must be text such as 'Z0 Z1', not {text!r}")
        if "," in text:
            raise ValueError(f"the key {text!r} has a comma, but a dictionary is one observable")
        weight = _paulis.hermitian_sum([((), complex(given))], f"the term {text!r}")[()]
        (bare if _BARE_STRING.fullmatch(text) else sums).append((text, weight))
    return Observable([(_text(bare), 1), *sums])


def _from_matrix(matrix: Any) -> Observable:
    side = matrix.shape[0]
    if matrix.shape != (side, side) or side.bit_count() != 1:
        raise ValueError(f"an observable's matrix must be 2^n by 2^n, but is {matrix.shape}")
    rounding = 1e-6 if matrix.dtype in (numpy.float32, numpy.complex64) else 1e-12
    matrix = matrix.tocsr(copy=True).astype(complex, copy=False)
    if not abs(matrix - matrix.conj().T).max() <= rounding * abs(matrix).max():
        raise ValueError("an observable's matrix is not Hermitian")
    return Observable(matrix=matrix, qubits=side.bit_length() - 1)


def _numbered(pairs: Iterable[tuple[Any, str]]) -> String:
    string = []
    for wire, letter in pairs:
        if not isinstance(wire, numbers.Integral) or isinstance(wire, bool) or int(wire) < 0:
            raise ValueError(f"an observable's wire is {wire!r}, but must be a qubit's number")
        if letter != "I":
            string.append((int(wire), letter))
    return tuple(sorted(string))


def _cirq_terms(given: Any, circuit: Any) -> Iterator[Term]:
    places = importer_of(circuit).qubit_places(circuit) if "cirq" in kinds_of(circuit) else {}
    for string in [given] if hasattr(given, "coefficient") else given:
        for qubit in string.qubits:
            if qubit not in places:
                raise ValueError(f"an observable's qubit {qubit} is not in the circuit")
        pairs = ((places[qubit], str(pauli)) for qubit, pauli in string.items())
        yield _numbered(pairs), complex(string.coefficient)


def _one(given: Any, circuit: Any) -> Observable | None:
    if isinstance(given, Observable):
        return given
    kinds = kinds_of(given)
    if "qiskit.Pauli" in kinds:
        letters = given.to_label().lstrip("-i")
        term = _numbered(enumerate(reversed(letters))), (1, -1j, -1, 1j)[given.phase]
        return _from_terms([term], given.num_qubits)
    if kinds & {"qiskit.SparsePauliOp", "qiskit.SparseObservable"}:
        return _from_terms(_paulis.qiskit_terms(given), given.num_qubits)
    if kinds & {"cirq.PauliString", "cirq.PauliSum"}:
        return _from_terms(_cirq_terms(given, circuit))
    if "openfermion.QubitOperator" in kinds:
        return _from_terms((_numbered(pairs), complex(w)) for pairs, w in given.terms.items())
    if "pennylane" in kinds:
        if getattr(given, "pauli_rep", None) is None:
            raise ValueError(f"the observable {given} has no Pauli form")
        return _from_terms((_numbered(s.items()), complex(w)) for s, w in given.pauli_rep.items())
    if "scipy" in kinds and hasattr(given, "tocsr"):
        return _from_matrix(given)
    return _from_mapping(given) if isinstance(given, Mapping) else None


def observables_of(given: Any, circuit: Any, in_list: bool = False) -> list[Observable]:
    """Reads one observable or a list of them."""
    if isinstance(given, str):
        return [Observable([(text, 1)]) for text in given.split(",") if given or in_list]
    if (one := _one(given, circuit)) is not None:
        return [one]
    if in_list or not (isinstance(given, Iterable) or "qiskit" in kinds_of(given)):
        raise TypeError(f"a {type(given).__name__} is not an observable")
    return [one for each in given for one in observables_of(each, circuit, True)]

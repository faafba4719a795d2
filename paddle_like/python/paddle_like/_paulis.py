"""Weighted sums of Pauli strings, in which Qiskit also allows projectors."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy

#: Pairs of a qubit and a letter, in the order of the qubits.
String = tuple[tuple[int, str], ...]
Term = tuple[String, complex]

PAULIS = {
    "I": numpy.eye(2),
    "X": numpy.array([[0, 1], [1, 0]]),
    "Y": numpy.array([[0, -1j], [1j, 0]]),
    "Z": numpy.diag([1, -1]),
}
#: Each projects on the eigenvector of a Pauli with this eigenvalue.
PROJECTORS = {
    "0": ("Z", 1),
    "1": ("Z", -1),
    "+": ("X", 1),
    "-": ("X", -1),
    "r": ("Y", 1),
    "l": ("Y", -1),
}


def eigenvector(letter: str) -> Any:
    pauli, sign = PROJECTORS[letter]
    vector = (PAULIS["I"] + sign * PAULIS[pauli])[:, int(letter == "1")]
    return vector / numpy.linalg.norm(vector)


def matrix_of(letter: str) -> Any:
    if letter not in PROJECTORS:
        return PAULIS[letter]
    pauli, sign = PROJECTORS[letter]
    return (PAULIS["I"] + sign * PAULIS[pauli]) / 2


def count_projectors(string: String) -> int:
    return sum(letter in PROJECTORS for _, letter in string)


def without_projectors(string: String, weight: complex) -> Iterator[Term]:
    """Each projector doubles the number of terms."""
    choices = [
        [(qubit, "I", 0.5), (qubit, PROJECTORS[letter][0], 0.5 * PROJECTORS[letter][1])]
        if letter in PROJECTORS
        else [(qubit, letter, 1.0)]
        for qubit, letter in string
    ]
    for chosen in itertools.product(*choices):
        paulis = tuple((qubit, letter) for qubit, letter, _ in chosen if letter != "I")
        yield paulis, weight * math.prod(factor for _, _, factor in chosen)


def hermitian_sum(terms: Iterable[Term], what: str) -> dict[String, float]:
    """Adds equal strings up, and refuses imaginary parts that are more than rounding."""
    sums: dict[String, complex] = {}
    largest = 0.0
    for string, weight in terms:
        if not math.isfinite(abs(weight)):
            raise ValueError(f"{what} has the weight {weight}, which is not finite")
        largest = max(largest, abs(weight))
        sums[string] = sums.get(string, 0) + weight
    for string, weight in sums.items():
        if abs(weight.imag) > 1e-12 * largest:
            text = " ".join(f"{letter}{qubit}" for qubit, letter in string) or "the identity"
            raise ValueError(f"{what} is not Hermitian: the weight of {text} is {weight}")
    return {string: weight.real for string, weight in sums.items()}


def qiskit_terms(operator: Any) -> Iterator[Term]:
    """Of a SparsePauliOp or a SparseObservable."""
    for letters, qubits, weight in operator.to_sparse_list():
        yield tuple(sorted(zip(qubits, letters, strict=True))), complex(weight)

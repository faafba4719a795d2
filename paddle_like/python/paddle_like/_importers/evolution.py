"""The exact exponential of a sum of Pauli strings."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy

from .._paulis import PAULIS, String
from .writer import MAX_TARGETS, Angle, Writer


def _groups(strings: Sequence[String]) -> Iterator[list[String]]:
    """The smallest groups such that strings of different groups commute."""
    qubits = {qubit for string in strings for qubit, _ in string}
    columns = {qubit: at for at, qubit in enumerate(qubits)}
    # Floats, since NumPy multiplies those fastest.
    bits = numpy.zeros((len(strings), 2, len(qubits)), numpy.float32)
    for row, string in enumerate(strings):
        for qubit, letter in string:
            bits[row, :, columns[qubit]] = letter != "Z", letter != "X"
    flat = bits.reshape(len(strings), 2 * len(qubits))
    free = numpy.ones(len(strings), bool)
    for first in range(len(strings)):
        if not free[first]:
            continue
        free[first] = False
        group = [first]
        for member in group:
            if free.any():
                clashes = free & ((flat @ bits[member, ::-1].ravel()).astype(int) & 1 == 1)
                free &= ~clashes
                group += numpy.flatnonzero(clashes).tolist()
        yield [strings[member] for member in group]


def _matrix(string: String, qubits: Sequence[int]) -> Any:
    letters = dict(string)
    return functools.reduce(numpy.kron, [PAULIS[letters.get(q, "I")] for q in reversed(qubits)])


def _mask(string: String, qubits: Sequence[int], letters: str) -> int:
    return sum(1 << qubits.index(qubit) for qubit, letter in string if letter in letters)


def evolve(out: Writer, terms: dict[String, float], time: Angle) -> None:
    """Writes exp(-i time H), where H has these strings and weights."""
    for group in _groups([string for string, weight in terms.items() if weight != 0]):
        qubits = sorted({qubit for string in group for qubit, _ in string})
        if len(group) == 1:
            letters = "".join(letter for _, letter in group[0])
            out.add_pauli_rotation(letters, [q for q, _ in group[0]], 2 * time * terms[group[0]])
        elif len(qubits) <= MAX_TARGETS:
            out.spectrum(sum(terms[s] * _matrix(s, qubits) for s in group), qubits, time)
        elif len(qubits) > 62:
            raise ValueError(f"an evolution acts on {len(qubits)} qubits, but the limit is 62")
        else:
            masks = [(terms[s], _mask(s, qubits, "XY"), _mask(s, qubits, "YZ")) for s in group]
            out.add_evolution(masks, qubits, time)

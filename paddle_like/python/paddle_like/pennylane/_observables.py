"""Measurements that follow from the expectation values of a few observables.

Like gates, observables have structures, by which plans are found and from which they are written.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
import pennylane as qml
import scipy.linalg
import scipy.sparse
from pennylane import ops
from pennylane.measurements import ExpectationMP, ProbabilityMP, VarianceMP
from pennylane.pauli import PauliSentence, PauliWord

from .._observables import Observable, from_strings
from .._paulis import PAULIS
from ._gates import Places, Structure, terms_of

#: A matrix on more wires stays a sparse matrix, and is not expanded into Pauli strings.
_MAX_EXPANDED = 4
#: The probabilities of more wires are no reading, since each takes an observable.
MAX_PROBABILITY_WIRES = 6


def _matrix(matrix: Any, wires: Any, weight: complex) -> Structure:
    matrix = scipy.sparse.csr_matrix(matrix, dtype=complex)
    arrays = matrix.data * weight, matrix.indices.astype(int), matrix.indptr.astype(int)
    return "matrix", wires.labels, *(each.tobytes() for each in arrays)


def _parts(obs: Any, weight: complex = 1) -> Iterator[Structure]:
    if (sentence := obs.pauli_rep) is not None:
        yield "paulis", terms_of(sentence), weight
    elif isinstance(obs, ops.Sum):
        for each in obs.operands:
            yield from _parts(each, weight)
    elif isinstance(obs, ops.SProd):
        yield from _parts(obs.base, weight * complex(obs.scalar))
    elif obs.has_sparse_matrix and (len(obs.wires) > _MAX_EXPANDED or not obs.has_matrix):
        yield _matrix(obs.sparse_matrix(wire_order=obs.wires), obs.wires, weight)
    else:
        yield _matrix(qml.matrix(obs), obs.wires, weight)


def _expanded(matrix: Any, wires: Sequence[Any]) -> dict[Any, complex]:
    """Each step takes the traces with the four Paulis on the first wire that is left."""
    paulis = numpy.array([*PAULIS.values()]) / 2
    weights = matrix[None]
    for _ in wires:
        side = weights.shape[-1] // 2
        blocks = weights.reshape(-1, 2, side, 2, side)
        weights = numpy.einsum("pji,siajb->spab", paulis, blocks).reshape(-1, side, side)
    words = itertools.product(PAULIS, repeat=len(wires))
    pairs = zip(words, weights.ravel().tolist(), strict=True)
    return {PauliWord(dict(zip(wires, word, strict=True))): x for word, x in pairs if x}


def observable(structure: Structure, places: Places) -> Observable:
    """As in PennyLane, a value is the real part of what an observable gives."""
    is_squared, *parts = structure
    order = sorted(places, key=places.__getitem__, reverse=True)
    sentence, matrices = PauliSentence(), []
    for kind, first, *rest in parts:
        if kind == "paulis":
            sentence += PauliSentence({word: rest[0] * weight for word, weight in first})
            continue
        arrays = tuple(map(numpy.frombuffer, rest, (complex, int, int)))
        own = scipy.sparse.csr_matrix(arrays, (2 ** len(first),) * 2, copy=True)
        if len(first) <= _MAX_EXPANDED:
            sentence += PauliSentence(_expanded(own.toarray(), first))
        else:
            matrices.append(qml.math.expand_matrix(own, [*first], order))
    matrix = functools.reduce(lambda x, y: x + y, matrices) if matrices else None
    if is_squared and matrix is not None:
        matrix = matrix + sentence.to_mat(order, format="csr") if sentence else matrix
        sentence, matrix = PauliSentence(), matrix @ matrix
    elif is_squared:
        sentence = sentence @ sentence
    result = from_strings(
        (" ".join(f"{letter}{places[wire]}" for wire, letter in word.items()), complex(x).real)
        for word, x in sentence.items()
    )
    result.matrix = matrix
    return result


@functools.cache
def _walsh(size: int) -> Any:
    return scipy.linalg.hadamard(size) / size


@functools.lru_cache(256)
def _parities(wires: tuple[Any, ...]) -> tuple[Structure, ...]:
    words = itertools.product("IZ", repeat=len(wires))
    terms = (((PauliWord(dict(zip(wires, word, strict=True))), 1),) for word in words)
    return tuple((False, ("paulis", each, 1)) for each in terms)


@dataclass
class Reading:
    """A measurement as a function of its observables' values, which are a last dimension."""

    kind: type
    observables: tuple[Structure, ...]

    @classmethod
    def of(cls, measurement: Any) -> "Reading | None":
        kind, obs, wires = type(measurement), measurement.obs, measurement.wires
        is_few = 0 < len(wires) <= MAX_PROBABILITY_WIRES
        if kind is ProbabilityMP:
            return cls(kind, _parities(wires.labels)) if obs is None and is_few else None
        if kind not in (ExpectationMP, VarianceMP):
            return None
        if obs is None:
            parts = [_matrix(scipy.sparse.diags(1.0 * measurement.eigvals()), wires, 1)]
        else:
            parts = [*_parts(obs)]
        return cls(kind, ((False, *parts), (True, *parts))[: 1 + (kind is VarianceMP)])

    def value(self, found: Any) -> Any:
        if self.kind is ProbabilityMP:
            return numpy.maximum(found @ _walsh(found.shape[-1]), 0)
        mean = found[..., 0][()]
        return mean if self.kind is ExpectationMP else found[..., 1] - mean**2

    def derivatives(self, found: Any, gradients: Any) -> Any:
        """From the observables' gradients (..., O, P), the value's with P as the first axis."""
        slopes = numpy.moveaxis(gradients, -1, 0)
        if self.kind is ProbabilityMP:
            return slopes @ _walsh(slopes.shape[-1])
        mean = slopes[..., 0]
        return mean if self.kind is ExpectationMP else slopes[..., 1] - 2 * found[..., 0] * mean

    def cotangent(self, found: Any, own: Any) -> Any:
        """That of the observables, from that of the value. Only a variance needs `found`."""
        if self.kind is ProbabilityMP:
            size = len(self.observables)
            return (own + numpy.zeros(size)) @ _walsh(size)
        if self.kind is ExpectationMP:
            return own[..., None]
        return numpy.stack(numpy.broadcast_arrays(-2 * found[..., 0] * own, own), -1)


def are_weights(obs: Any) -> list[bool]:
    """For each of an observable's parameters, whether the observable is linear in it."""
    if isinstance(obs, ops.SProd):
        return [True, *are_weights(obs.base)]
    if isinstance(obs, ops.Sum | ops.Prod):
        return [flag for each in obs.operands for flag in are_weights(each)]
    return [False] * len(obs.data)


def slopes(obs: Any) -> Iterator[Any]:
    """For each parameter, what gives the structure of the derivative by it, if it is a weight."""

    def slope(term: Any, at: int) -> Structure:
        with qml.QueuingManager.stop_recording():
            one, zero = (
                ops.functions.bind_new_parameters(term, [*term.data[:at], x, *term.data[at + 1 :]])
                for x in (1.0, 0.0)
            )
        return False, *_parts(one), *_parts(zero, -1)

    for term in obs.operands if isinstance(obs, ops.Sum) else [obs]:
        for at, is_weight in enumerate(are_weights(term)):
            yield functools.partial(slope, term, at) if is_weight else None

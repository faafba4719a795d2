"""Results from shots. Measurements that agree on their wires' bases share their samples."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy
import pennylane as qml
from pennylane import ops
from pennylane.measurements import ClassicalShadowMP, ExpectationMP, ShadowExpvalMP
from pennylane.wires import Wires

from .._progress import Watch
from ._exact import basis_of, packed
from ._gates import Structure
from ._plans import Circuit, Plans, batches, circuit_of

#: These draw their own bases from the state.
SHADOWS = (ClassicalShadowMP, ShadowExpvalMP)
#: The gates that PennyLane diagonalises a Pauli with.
_TURNS = {"X": (qml.Hadamard,), "Y": (qml.Z, qml.S, qml.Hadamard), "Z": ()}
#: Gives a result, from each basis's samples (..., shots) of basis states.
Estimate = Callable[[Sequence[Any]], Any]


class Bases:
    """Finds each measurement the first basis that suits it."""

    def __init__(self, circuit: Circuit) -> None:
        self._places = circuit.places
        #: For each basis, the gates on each wire, and all its gates.
        self._by_wire: list[dict[Hashable, tuple[Structure, ...]]] = []
        self.gates: list[tuple[Structure, ...]] = []

    def _join(self, wires: Sequence[Hashable], gates: tuple[Structure, ...]) -> int:
        wanted = {wire: tuple(gate for gate in gates if wire in gate[1]) for wire in wires}
        for at, basis in enumerate(self._by_wire):
            if all(basis.get(wire, own) == own for wire, own in wanted.items()):
                self.gates[at] += tuple(gate for gate in gates if gate[1][0] not in basis)
                basis |= wanted
                return at
        self._by_wire.append(wanted)
        self.gates.append(gates)
        return len(self.gates) - 1

    def estimate(self, measurement: Any) -> Estimate:
        if type(measurement) is ExpectationMP and measurement.obs is not None:
            terms = [*self._terms(measurement.obs, 1)]
            return lambda samples: sum(weight * term(samples) for weight, term in terms)
        return self._processed(measurement)

    def _processed(self, measurement: Any) -> Estimate:
        wires = measurement.wires or Wires([*self._places][::-1])
        basis = self._join(wires.labels, basis_of(measurement))
        shifts = numpy.array([self._places[wire] for wire in wires], int)
        return lambda x: measurement.process_samples(x[basis][..., None] >> shifts & 1, wires)

    def _terms(self, obs: Any, weight: float) -> Iterator[tuple[float, Estimate]]:
        if obs.pauli_rep is not None and not isinstance(obs, qml.Hadamard):
            for word, own in obs.pauli_rep.items() or [({}, 0)]:
                gates = tuple((kind, (wire,)) for wire, x in word.items() for kind in _TURNS[x])
                mask = sum(1 << self._places[wire] for wire in word)
                parity = functools.partial(_mean_parity, self._join([*word], gates), mask)
                yield weight * complex(own).real, parity
        elif isinstance(obs, ops.Sum):
            for each in obs.operands:
                yield from self._terms(each, weight)
        else:
            with qml.QueuingManager.stop_recording():
                term = ExpectationMP(obs)
            yield weight, self._processed(term)


def _mean_parity(basis: int, mask: int, samples: Sequence[Any]) -> Any:
    ones = (numpy.bitwise_count(samples[basis] & mask) & 1).sum(-1)
    return 1 - 2 * ones / samples[basis].shape[-1]


def by_bins(shots: Any, results: Callable[[slice], Sequence[Any]]) -> Any:
    """A shot vector has a result for each of its entries."""
    found = tuple(packed(results(slice(*own))) for own in shots.bins())
    return found if shots.has_partitioned_shots else found[0]


def execute(plans: Plans, tapes: Sequence[Any], watch: Watch, rng: Any) -> list[Any]:
    jobs, estimates = [], []
    for tape in tapes:
        circuit = circuit_of(tape, plans.placing.dtype)
        bases = Bases(circuit)
        own = [None if isinstance(x, SHADOWS) else bases.estimate(x) for x in tape.measurements]
        estimates.append(own)
        jobs.append((circuit, (tuple(bases.gates), tape.shots.total_shots, None in own)))
    results: list[Any] = [None] * len(tapes)
    for circuit, (turns, shots, has_shadows), numbers in batches(jobs):
        # Only for one basis is it quicker to leave the state where it is.
        if has_shadows or len(turns) > 1:
            circuit = circuit.on(plans.state(circuit))
        turned = map(circuit.followed_by, turns)
        samples = [plans.get(each).sample(each.theta, each.initial, shots, rng) for each in turned]
        for row, at in enumerate(numbers):
            own = [each[row] for each in samples] if numbers[1:] else samples
            state = circuit.initial[row] if has_shadows and numbers[1:] else circuit.initial
            results[at] = _result(tapes[at], estimates[at], own, circuit.on(state), rng)
        watch.advance(len(numbers))
    return results


def _result(tape: Any, estimates: list[Any], samples: list[Any], final: Circuit, rng: Any) -> Any:
    def shadow(measurement: Any, shots: int) -> Any:
        # It takes wires to be the numbers of the state's axes.
        axes = {wire: at for at, wire in enumerate(final.wires)}
        state = final.initial.reshape([2] * len(axes))
        with qml.QueuingManager.stop_recording():
            measurement = _on_axes(measurement, axes)
        return measurement.process_state_with_shots(state, Wires(range(len(axes))), shots, rng=rng)

    def results(part: slice) -> list[Any]:
        own = [each[..., part] for each in samples]
        return [
            shadow(measurement, part.stop - part.start) if estimate is None else estimate(own)
            for measurement, estimate in zip(tape.measurements, estimates, strict=True)
        ]

    return by_bins(tape.shots, results)


def _on_axes(measurement: Any, axes: dict[Hashable, int]) -> Any:
    if not isinstance(measurement, ShadowExpvalMP):
        return measurement.map_wires(axes)
    given = measurement.H
    mapped = [x.map_wires(axes) for x in given] if isinstance(given, list | tuple) else None
    return ShadowExpvalMP(mapped or given.map_wires(axes), seed=measurement.seed, k=measurement.k)

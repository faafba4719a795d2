"""Results without shots."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy
import pennylane as qml
from pennylane.measurements import ProbabilityMP
from pennylane.wires import Wires

from .._backends import probabilities
from .._progress import Watch
from ._gates import Structure, fixed
from ._observables import Reading
from ._plans import Circuit, Plans, batches, circuit_of

#: With more, probabilities come from observables where they can, so no state leaves the GPU.
_MAX_COPIED_WIRES = 20


def packed(values: Sequence[Any]) -> Any:
    """PennyLane puts several results in a tuple, and leaves one bare."""
    return values[0] if len(values) == 1 else tuple(values)


def observables_of(readings: Sequence[Reading]) -> tuple[Structure, ...]:
    return tuple(each for reading in readings for each in reading.observables)


def spans(readings: Sequence[Reading]) -> Iterator[tuple[Reading, slice]]:
    """Each with the place of its observables among those of all."""
    start = 0
    for reading in readings:
        yield reading, slice(start, start := start + len(reading.observables))


def basis_of(measurement: Any) -> tuple[Structure, ...]:
    """The gates after which its observable is diagonal."""
    with qml.QueuingManager.stop_recording():
        return tuple(map(fixed, measurement.diagonalizing_gates()))


def of_states(plans: Plans, circuit: Circuit, states: Any, measurement: Any) -> Any:
    """`states` has at most one batch dimension."""
    if type(measurement) is not ProbabilityMP and (reading := Reading.of(measurement)):
        return reading.value(plans.expectation(circuit.on(states), reading.observables))
    states = plans.state(circuit.on(states, basis_of(measurement)))
    if type(measurement) is ProbabilityMP:
        places = circuit.places
        return probabilities(states, [places[wire] for wire in measurement.wires][::-1])
    # The entropies take their wires for positions, whatever order they are told.
    positions = {wire: at for at, wire in enumerate(circuit.wires)}
    return measurement.map_wires(positions).process_state(states, Wires(range(len(positions))))


def execute(plans: Plans, tapes: Sequence[Any], watch: Watch) -> list[Any]:
    jobs, readings = [], []
    for tape in tapes:
        circuit = circuit_of(tape, plans.placing.dtype)
        is_wide = len(circuit.wires) > _MAX_COPIED_WIRES
        own = [
            reading
            for each in tape.measurements
            if (is_wide or type(each) is not ProbabilityMP) and (reading := Reading.of(each))
        ]
        readings.append(own)
        jobs.append((circuit, observables_of(own) if len(own) == len(tape.measurements) else ()))
    results: list[Any] = [None] * len(tapes)
    for circuit, observables, numbers in batches(jobs):
        found = plans.expectation(circuit, observables) if observables else plans.state(circuit)
        for at, row in zip(numbers, found if numbers[1:] else [found], strict=True):
            if observables:
                values = [reading.value(row[..., span]) for reading, span in spans(readings[at])]
            else:
                row = row if circuit.gates else numpy.array(row)
                values = [of_states(plans, circuit, row, each) for each in tapes[at].measurements]
            results[at] = packed(values)
        watch.advance(len(numbers))
    return results

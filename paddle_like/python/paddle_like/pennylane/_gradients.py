"""Jacobians and vector-Jacobian products, by the adjoint method."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy
from pennylane.exceptions import DeviceError
from pennylane.math import Interface
from pennylane.measurements import ExpectationMP, VarianceMP

from .._progress import Watch
from ._exact import observables_of, packed, spans
from ._gates import is_matrix
from ._observables import Reading, slopes
from ._plans import Plans, batches, circuit_of


class _Tape:
    """One that is differentiated."""

    def __init__(self, plans: Plans, tape: Any) -> None:
        self.plans, self.tape = plans, tape
        self.circuit = circuit_of(tape, plans.placing.dtype)
        self.readings: list[Reading] = []
        for measurement in tape.measurements:
            if tape.shots or (reading := Reading.of(measurement)) is None:
                shots = " with shots" * bool(tape.shots)
                raise DeviceError(f"the adjoint method does not support {measurement}{shots}")
            self.readings.append(reading)
        self.observables = observables_of(self.readings)
        # The parameters of gates come first, and then those of observables.
        owners = [op for op in tape.operations for _ in op.data]
        trainable = tape.trainable_params
        self.of_gates = self.columns = [at for at in trainable if at < len(owners)]
        self.weights = [at - len(owners) for at in trainable[len(self.of_gates) :]]
        if len(owners) > self.circuit.theta.shape[-1]:
            are_angles = [not is_matrix(op) for op in owners]
            for op in (owners[at] for at in self.of_gates if not are_angles[at]):
                raise DeviceError(f"the adjoint method cannot differentiate by {op.name}'s array")
            self.columns = (numpy.cumsum(are_angles) - 1)[self.of_gates].tolist()

    def by_weights(self) -> Iterator[tuple[int, Any]]:
        """For each trainable parameter of an observable, its measurement and that one's slope."""
        if not self.weights:
            return
        every = [
            (at, each.obs, slope if type(each) is ExpectationMP else None)
            for at, each in enumerate(self.tape.measurements)
            if each.obs is not None
            for slope in slopes(each.obs)
        ]
        chosen = [every[at] for at in self.weights]
        for name in {obs.name for _, obs, slope in chosen if slope is None}:
            text = f"the adjoint method gives 0 as the derivative by the parameters of {name}"
            warnings.warn(text, stacklevel=2)
        observables = tuple((False,) if slope is None else slope() for _, _, slope in chosen)
        found = self.plans.expectation(self.circuit, observables)
        yield from ((at, found[..., column]) for column, (at, _, _) in enumerate(chosen))

    def results(self, found: Any, gradients: Any) -> tuple[Any, Any]:
        values, jacobians = [], []
        gradients, weighted = gradients[..., self.columns], [*self.by_weights()]
        for at, (reading, span) in enumerate(spans(self.readings)):
            values.append(reading.value(found[..., span]))
            rows = [*reading.derivatives(found[..., span], gradients[..., span, :])]
            rows += [slope if own == at else 0 * values[-1] for own, slope in weighted]
            jacobians.append(packed([*map(numpy.asarray, rows)]))
        return packed(values), packed(jacobians)

    def cotangent(self, given: Sequence[Any]) -> Any:
        """That of the observables."""
        found = numpy.empty(len(self.observables))
        if any(reading.kind is VarianceMP for reading in self.readings):
            found = self.plans.expectation(self.circuit, self.observables)
        pairs = zip(spans(self.readings), given, strict=True)
        parts = [reading.cotangent(found[..., span], own) for (reading, span), own in pairs]
        batch = numpy.broadcast_shapes(self.circuit.batch, *(each.shape[:-1] for each in parts))
        whole = numpy.empty((*batch, len(self.observables)))
        for (_, span), part in zip(spans(self.readings), parts, strict=True):
            whole[..., span] = part
        return whole

    def product(self, given: Sequence[Any], gradients: Any, sums: bool) -> tuple[Any, ...]:
        rows = [*numpy.moveaxis(gradients[..., self.columns], -1, 0)]
        rows += [given[at] * slope for at, slope in self.by_weights()]
        if not (sums and self.circuit.batch):
            return tuple(rows)
        # A parameter without a batch of its own takes part in every item.
        pairs = zip(rows, self.tape.get_parameters(), strict=True)
        return tuple(row if numpy.ndim(value) == 1 else row.sum(-1) for row, value in pairs)


def values_and_jacobians(plans: Plans, tapes: Sequence[Any]) -> list[tuple[Any, Any]]:
    read = [_Tape(plans, tape) for tape in tapes]
    jobs = [(each.circuit, (each.observables, bool(each.columns))) for each in read]
    results: list[Any] = [None] * len(tapes)
    with Watch(len(tapes)) as watch:
        for circuit, (observables, has_angles), numbers in batches(jobs):
            compiled = plans.get(circuit, observables)
            if has_angles:
                found, gradients = compiled.value_and_grad(circuit.theta, circuit.initial)
            else:
                found = compiled.expectation(circuit.theta, circuit.initial)
                gradients = numpy.empty((*found.shape, 0))
            rows = zip(found, gradients, strict=True) if numbers[1:] else [(found, gradients)]
            for at, row in zip(numbers, rows, strict=True):
                results[at] = read[at].results(*row)
            watch.advance(len(numbers))
    return results


def products(
    plans: Plans, tapes: Sequence[Any], cotangents: Sequence[Any], config: Any
) -> list[Any]:
    """Each takes one sweep, however many measurements it has."""
    # PennyLane hands PyTorch only products of one shape, and that sums over a batch by itself.
    sums = config is None or config.interface != Interface.TORCH
    read = [_Tape(plans, tape) for tape in tapes]
    given = [
        [numpy.asarray(x, float) for x in (own if len(each.readings) > 1 else [own])]
        for each, own in zip(read, cotangents, strict=True)
    ]
    whole = [each.cotangent(own) for each, own in zip(read, given, strict=True)]
    # Several cotangents for one tape would not line up with a batch of tapes.
    jobs = [
        (each.circuit, (each.observables, whole[at].shape[:-1] == each.circuit.batch or -1 - at))
        for at, each in enumerate(read)
    ]
    results: list[Any] = [None] * len(tapes)
    with Watch(len(tapes)) as watch:
        for circuit, (observables, _), numbers in batches(jobs):
            stacked = numpy.stack([whole[at] for at in numbers])
            compiled = plans.get(circuit, observables)
            gradients = compiled.backward(circuit.theta, circuit.initial, stacked)
            for at, row in zip(numbers, gradients, strict=True):
                results[at] = read[at].product(given[at], row, sums)
            watch.advance(len(numbers))
    return results

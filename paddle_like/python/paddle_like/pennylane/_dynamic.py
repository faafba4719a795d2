"""Tapes that measure or postselect in mid-circuit. Each history of results has one state."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy
import pennylane as qml
from pennylane import ops
from pennylane.exceptions import DeviceError
from pennylane.measurements import DensityMatrixMP, ProbabilityMP, SampleMP, VarianceMP
from pennylane.ops.qubit import BasisStateProjector
from pennylane.transforms.dynamic_one_shot import fill_in_value, gather_mcm

from .._backends import probabilities
from .._histories import Histories, Step, walk
from ._exact import of_states, packed
from ._observables import Reading
from ._plans import Circuit, Plans, start_of, wires_of
from ._shots import SHADOWS, Bases, by_bins

#: Deferring a measurement leaves a projector for its postselection.
DYNAMIC = (ops.MidMeasure, ops.Conditional, BasisStateProjector)
#: Applies gates to the histories, or to some rows of them.
Apply = Callable[..., Histories]


class Dynamic:
    def __init__(self, plans: Plans, tape: Any, postselect_mode: Any, rng: Any) -> None:
        self.plans, self.tape, self.mode = plans, tape, postselect_mode
        self.rng = rng
        self.shots: int = tape.shots.total_shots or 0
        wires = wires_of(tape)
        initial, operations = start_of(tape, wires, plans.placing.dtype)
        self.empty = Circuit.of([], wires, initial)
        #: The number of each measurement's draw.
        self.draws: dict[Any, int] = {}
        self.count = 0
        self.steps = [*self._steps(operations)]

    def _steps(self, operations: list[Any]) -> Iterator[Step]:
        for is_dynamic, run in itertools.groupby(operations, lambda op: isinstance(op, DYNAMIC)):
            if not is_dynamic:
                yield self._applier(run)
                continue
            for op in run:
                if isinstance(op, ops.Conditional):
                    yield functools.partial(self._only_if, op.meas_val, self._applier([op.base]))
                elif isinstance(op, ops.MidMeasure):
                    self.draws[op] = self.count
                    yield self._measurer(op.wires[0], op.postselect, op.reset)
                else:
                    for wire, bit in zip(op.wires, op.data[0], strict=True):
                        yield self._measurer(wire, int(bit), False)

    def _applier(self, operations: Any) -> Apply:
        circuit = Circuit.of(operations, self.empty.wires, None)
        apply = functools.partial(self.plans.get(circuit).state, circuit.theta)
        return lambda now, rows=None: now.applied(apply, rows)

    def _only_if(self, value: Any, apply: Apply, now: Histories) -> Histories:
        return apply(now, self._values(value, now).astype(bool))

    def _values(self, value: Any, now: Histories) -> Any:
        """A formula in measurements, for each history."""
        found = numpy.empty(len(now.states))
        for bits, rows in now.cases([self.draws[each] for each in value.measurements]):
            found[rows] = value.processing_fn(*bits)
        return found

    def _uniforms(self) -> Any:
        return self.rng.random(self.shots) if self.shots else None

    def _measurer(self, wire: Any, wanted: int | None, resets: bool) -> Step:
        qubit, uniforms = self.empty.places[wire], self._uniforms()
        flip = self._applier([_quietly(qml.X, wire)]) if resets else None
        self.count += 1

        def measure(now: Histories) -> Histories:
            chances = probabilities(now.states, [qubit])
            if wanted is not None and self.shots and self.mode == "fill-shots":
                if not (chances[:, wanted] > 1e-15).all():
                    raise DeviceError(f"wire {wire} is never {wanted}, so no shot can be filled")
                chances[:, 1 - wanted] = 0
            now, chance = now.split(chances, uniforms)
            now.project(qubit, now.outcomes[:, -1])
            now.states /= numpy.sqrt(chance)[:, None]
            if wanted is not None:
                now = now.where(now.outcomes[:, -1] == wanted)
            return flip(now, now.outcomes[:, -1] == 1) if flip and len(now.states) else now

        return measure

    def _histories(self) -> Iterator[Histories]:
        state = numpy.array(self.plans.state(self.empty))
        return walk(Histories.start(state, self.shots), self.steps)

    def _reads_draws(self, measurement: Any) -> bool:
        """Deferring leaves formulas in wires that are measured in the end."""
        return measurement.mv is not None and bool(self.draws)

    def run(self) -> Any:
        return self._sampled() if self.shots else self._exact()

    def _sampled(self) -> Any:
        measurements, bases = self.tape.measurements, Bases(self.empty)
        for each in (each for each in measurements if isinstance(each, SHADOWS)):
            raise DeviceError(f"{each} is not supported after a measurement in mid-circuit")
        estimates = [None if self._reads_draws(x) else bases.estimate(x) for x in measurements]
        uniforms = [self._uniforms() for _ in bases.gates]
        samples = numpy.zeros((len(bases.gates), self.shots), int)
        outcomes = numpy.zeros((self.shots, self.count), int)
        valid = numpy.zeros(self.shots, bool)
        for now in self._histories():
            valid[now.shots], outcomes[now.shots] = True, now.outcomes[now.owners]
            for own, gates, draws in zip(samples, bases.gates, uniforms, strict=True):
                states = self.plans.state(self.empty.on(now.states, gates))
                own[now.shots] = now.pick(
                    probabilities(states, range(len(self.empty.wires))), draws
                )

        def result(measurement: Any, estimate: Any, part: slice) -> Any:
            kept = valid[part]
            pads = isinstance(measurement, SampleMP) and self.mode == "pad-invalid-samples"
            if not (pads or kept.any()):
                return _undefined(measurement)
            if estimate is None:
                bits = {op: outcomes[part, at : at + 1] for op, at in self.draws.items()}
                return gather_mcm(measurement, bits, kept, self.mode)
            found = estimate(samples[:, part] if pads else samples[:, part][:, kept])
            return numpy.where(kept, found.T, fill_in_value).T if pads else found

        pairs = [*zip(measurements, estimates, strict=True)]
        return by_bins(self.tape.shots, lambda part: [result(*pair, part) for pair in pairs])

    def _exact(self) -> Any:
        measurements = self.tape.measurements
        readings = [
            None if type(each) is ProbabilityMP or self._reads_draws(each) else Reading.of(each)
            for each in measurements
        ]
        sums: list[Any] = [0] * len(measurements)
        total, count = 0.0, 0
        for now in self._histories():
            total, count = total + now.weights.sum(), count + len(now.states)
            for at, (each, reading) in enumerate(zip(measurements, readings, strict=True)):
                if self._reads_draws(each):
                    found = self._of_draws(each, now)
                elif reading is not None:
                    found = self.plans.expectation(self.empty.on(now.states), reading.observables)
                elif count == 1 or isinstance(each, ProbabilityMP | DensityMatrixMP):
                    found = [of_states(self.plans, self.empty, x, each) for x in now.states]
                else:
                    raise DeviceError(f"{each} needs one state; mcm_method='deferred' has that")
                sums[at] = sums[at] + numpy.tensordot(now.weights, found, 1)
        values = []
        for each, reading, found in zip(measurements, readings, sums, strict=True):
            if self._reads_draws(each) and type(each) is not ProbabilityMP:
                reading = Reading(type(each), ())
            if count == 0:
                values.append(_undefined(each))
            else:
                values.append(found / total if reading is None else reading.value(found / total))
        return packed(values)

    def _of_draws(self, measurement: Any, now: Histories) -> Any:
        given = measurement.mv
        values = [self._values(x, now) for x in (given if isinstance(given, list) else [given])]
        if type(measurement) is ProbabilityMP:
            index = functools.reduce(lambda high, low: 2 * high + low, values)
            return index[:, None] == numpy.arange(2 ** len(values))
        return values[0][:, None] ** numpy.arange(1, 2 + (type(measurement) is VarianceMP))


def _quietly(kind: Any, *arguments: Any) -> Any:
    with qml.QueuingManager.stop_recording():
        return kind(*arguments)


def _undefined(measurement: Any) -> Any:
    """When postselection leaves nothing."""
    if isinstance(measurement, ProbabilityMP):
        return numpy.full(2 ** len(measurement.wires), numpy.nan)
    return numpy.float64("nan")

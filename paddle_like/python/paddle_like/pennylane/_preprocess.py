"""Transforms that leave a tape with only what the device runs."""

import operator
from typing import Any

import pennylane as qml
from pennylane import ops
from pennylane.allocation import Allocate, Deallocate
from pennylane.devices import preprocess
from pennylane.devices.default_qubit import (
    ALL_DQ_GATES_PLUS_MCM,
    accepted_analytic_measurement,
    accepted_sample_measurement,
)
from pennylane.exceptions import DeviceError
from pennylane.measurements import ExpectationMP, ProbabilityMP, VarianceMP
from pennylane.operation import StatePrepBase

from ._dynamic import DYNAMIC
from ._gates import PLAIN, is_gate, is_matrix, with_own_evolution
from ._observables import MAX_PROBABILITY_WIRES
from ._shots import SHADOWS

NAME = "paddle_like.qubit"
#: A tape and whether it defers its measurements, with what `differentiable` gave for those.
Checked = tuple[tuple[Any, bool], Any]


def is_trainable(op: Any) -> bool:
    return any(qml.math.requires_grad(each) for each in op.data)


def _runs(op: Any) -> bool:
    if type(op) in PLAIN:
        return True
    if isinstance(op, ops.Conditional):
        return is_gate(op.base)
    return isinstance(op, (*DYNAMIC, Allocate, Deallocate)) or is_gate(op)


def _has_derivatives(op: Any) -> bool:
    if type(op) in PLAIN:
        return True
    base = op.base if isinstance(op, ops.Conditional) else op
    return _runs(op) and not (is_matrix(base) and is_trainable(base))


def _decomposed(tape: Any, wires: Any, adjoint: bool) -> Any:
    stops = _has_derivatives if adjoint else _runs
    if all(map(stops, tape.operations)):
        return tape
    first = tape.operations[0]
    # A basis state is a few X gates, which need no vector.
    starts = isinstance(first, StatePrepBase) and not isinstance(first, qml.BasisState)
    (tape,), _ = preprocess.decompose(
        tape,
        stops,
        skip_initial_state_prep=starts and not (adjoint and is_trainable(first)),
        device_wires=wires,
        target_gates=ALL_DQ_GATES_PLUS_MCM,
        name=NAME,
    )
    return tape


def _deferred(tape: Any) -> Any:
    """It numbers the wires that it adds, which need not be the device's."""
    (tape,), _ = qml.map_wires(tape, {wire: at for at, wire in enumerate(tape.wires)})
    (tape,), _ = qml.defer_measurements(tape, allow_postselect=True)
    return tape


def _with_wires(tape: Any, wires: Any) -> Any:
    """Refuses wires that the device lacks, and names those of a measurement of all of them."""
    of_all = any(each.obs is None and not each.wires for each in tape.measurements)
    if of_all and not wires:
        tape = tape.map_to_standard_wires()
        wires = qml.wires.Wires(range(len(tape.wires)))
    if of_all or (wires and not wires.toset() >= tape.wires.toset()):
        (tape,), _ = preprocess.validate_device_wires(tape, wires, name=NAME)
    return tape


def _has_reading(measurement: Any) -> bool:
    if type(measurement) is ProbabilityMP:
        return measurement.obs is None and 0 < len(measurement.wires) <= MAX_PROBABILITY_WIRES
    return type(measurement) in (ExpectationMP, VarianceMP)


def differentiable(tape: Any, wires: Any, defers: bool) -> Any:
    """The tape as the adjoint method takes it. Raises DeviceError if that cannot."""
    if tape.shots:
        raise DeviceError(f"Finite shots are not supported with adjoint + {NAME}")
    tape = _runnable(tape, wires, defers, adjoint=True)
    for each in tape.measurements:
        if not _has_reading(each):
            raise DeviceError(f"Measurement {each} is not supported with adjoint + {NAME}")
    for op in (op for op in tape.operations if type(op) not in PLAIN and isinstance(op, DYNAMIC)):
        raise DeviceError(f"Operator {op} is not supported with adjoint + {NAME}")
    return tape


def _runnable(tape: Any, wires: Any, defers: bool, adjoint: bool) -> Any:
    tape = _decomposed(tape, wires, adjoint)
    kinds = {*map(type, tape.operations)}
    if Allocate in kinds:
        (tape,), _ = preprocess.device_resolve_dynamic_wires(tape, wires, allow_resets=not defers)
    tape = _with_wires(tape, wires)
    if defers and any(issubclass(kind, ops.MidMeasure) for kind in kinds):
        tape = _decomposed(_deferred(tape), None, adjoint)
    if not kinds <= PLAIN:
        own = [op if type(op) in PLAIN else with_own_evolution(op) for op in tape.operations]
        if any(map(operator.is_not, own, tape.operations)):
            tape = tape.copy(operations=own, trainable_params=tape.trainable_params)
    accepts = accepted_sample_measurement if tape.shots else accepted_analytic_measurement
    for each in tape.measurements:
        is_value = type(each) is ExpectationMP and getattr(each.obs, "pauli_rep", None) is not None
        if not (is_value or accepts(each)):
            how = "with finite shots" if tape.shots else "for analytic simulation"
            raise DeviceError(f"Measurement {each} not accepted {how} on {NAME}")
    return tape


def _takes_batch(tape: Any, needs_jacobian: bool) -> bool:
    """Whether a broadcast tape can run whole. PennyLane has no Jacobian by a batch of angles."""
    for at, op in enumerate(tape.operations):
        if isinstance(op, DYNAMIC):
            return False
        if op.batch_size is None or (at == 0 and isinstance(op, StatePrepBase)):
            continue
        if is_matrix(op) or (needs_jacobian and is_trainable(op)):
            return False
    return not any(isinstance(each, SHADOWS) for each in tape.measurements)


@qml.transform
def prepare(
    tape: Any,
    wires: Any,
    defers: bool,
    adjoint: bool,
    needs_jacobian: bool,
    checked: Checked | None,
) -> Any:
    """One transform, since each costs as much as a small circuit takes to run."""
    if not adjoint:
        tape = _runnable(tape, wires, defers, adjoint)
    elif checked is not None and checked[0][0] is tape and checked[0][1] == defers:
        tape = checked[1]
    else:
        tape = differentiable(tape, wires, defers)
    if tape.batch_size is not None and not _takes_batch(tape, needs_jacobian):
        return qml.transforms.broadcast_expand(tape)
    return (tape,), preprocess.null_postprocessing

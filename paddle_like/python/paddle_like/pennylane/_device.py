"""The device's interface."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy
import pennylane as qml
from pennylane.devices import ExecutionConfig
from pennylane.devices.default_qubit import no_counts
from pennylane.devices.modifiers import simulator_tracking, single_tape_support
from pennylane.exceptions import DecompositionUndefinedError, DeviceError, WireError
from pennylane.measurements import (
    ExpectationMP,
    MutualInfoMP,
    ProbabilityMP,
    PurityMP,
    VarianceMP,
    VnEntropyMP,
)

from .._backends import Placing
from .._progress import Watch
from . import _exact, _gradients, _shots
from ._dynamic import DYNAMIC, Dynamic
from ._gates import PLAIN
from ._observables import are_weights
from ._plans import Plans
from ._preprocess import NAME, Checked, differentiable, prepare

_ADJOINT = ("adjoint", "best", "device")
_NOT_LINEAR = (VarianceMP, PurityMP, VnEntropyMP, MutualInfoMP)
#: For values that are not linear in the density matrix, for which parameter shifts can be wrong.
#: Validation would take the derivative by a gate outside a measurement's light cone to be 0.
_DIFFERENCES = {"h": 1e-3, "approx_order": 4, "strategy": "center", "validate_params": False}


@simulator_tracking
@single_tape_support
class Device(qml.devices.Device):
    """A state-vector simulator with the arguments of `lightning.qubit`.

    `device` is "cpu", "gpu", or "auto", which takes a GPU for a circuit that gains from it.
    """

    def __init__(
        self,
        wires: Any = None,
        shots: Any = None,
        *,
        seed: Any = "global",
        c_dtype: Any = numpy.complex128,
        device: str = "auto",
    ) -> None:
        super().__init__(wires=wires, shots=shots)
        if numpy.dtype(c_dtype) not in (numpy.complex64, numpy.complex128):
            raise TypeError(f"c_dtype must be complex64 or complex128, but is {c_dtype}")
        self._plans = Plans(Placing(device, numpy.dtype(c_dtype) == numpy.complex64))
        #: What `supports_derivatives` has made of a tape, for the preprocessing that follows it.
        self._checked: Checked | None = None
        is_global = isinstance(seed, str) and seed == "global"
        self._rng = numpy.random.default_rng(numpy.random.randint(2**31) if is_global else seed)

    @property
    def name(self) -> str:
        return NAME

    @property
    def c_dtype(self) -> Any:
        return self._plans.placing.dtype

    def setup_execution_config(self, config: Any = None, circuit: Any = None) -> Any:
        config = config or ExecutionConfig()
        for option in config.device_options:
            raise DeviceError(f"device option {option} not present on {self}")
        if self._takes_differences(config, circuit):
            config = replace(
                config,
                gradient_method=qml.gradients.finite_diff,
                gradient_keyword_arguments=_DIFFERENCES | {**config.gradient_keyword_arguments},
            )
        adjoint = config.gradient_method in _ADJOINT
        changes: dict[str, Any] = {"gradient_method": "adjoint"} if adjoint else {}
        for name in ("use_device_gradient", "use_device_jacobian_product", "grad_on_execution"):
            if getattr(config, name) is None:
                changes[name] = adjoint
        mcm = config.mcm_config
        if mcm.mcm_method is None:
            fills = mcm.postselect_mode == "fill-shots"
            method = "one-shot" if getattr(circuit, "shots", None) and not fills else "deferred"
            changes["mcm_config"] = replace(mcm, mcm_method=method)
        elif mcm.postselect_mode == "fill-shots" and mcm.mcm_method != "deferred":
            raise DeviceError("postselect_mode='fill-shots' needs mcm_method='deferred'")
        changes = {name: x for name, x in changes.items() if x != getattr(config, name)}
        return replace(config, **changes) if changes else config

    def preprocess_transforms(self, execution_config: Any = None) -> Any:
        config = execution_config or ExecutionConfig()
        adjoint = config.gradient_method in _ADJOINT
        checked, self._checked = self._checked, None
        pipeline = qml.CompilePipeline()
        # Under jit, PennyLane asks for Jacobians whatever device_vjp says.
        if is_jitted := config.interface == qml.math.Interface.JAX_JIT:
            pipeline.add_transform(no_counts)
        pipeline.add_transform(
            prepare,
            wires=self.wires,
            defers=config.mcm_config.mcm_method == "deferred",
            adjoint=adjoint,
            needs_jacobian=adjoint and (is_jitted or not config.use_device_jacobian_product),
            checked=checked,
        )
        return pipeline

    def execute(self, circuits: Sequence[Any], execution_config: Any = None) -> tuple[Any, ...]:
        results: dict[int, Any] = {}
        exact: list[int] = []
        sampled: list[int] = []
        with Watch(len(circuits)) as watch:
            for at, tape in enumerate(circuits):
                if any(issubclass(kind, DYNAMIC) for kind in {*map(type, tape.operations)}):
                    mode = execution_config and execution_config.mcm_config.postselect_mode
                    results[at] = Dynamic(self._plans, tape, mode, self._rng).run()
                    watch.advance()
                else:
                    (sampled if tape.shots else exact).append(at)
            found = _exact.execute(self._plans, [circuits[at] for at in exact], watch)
            found += _shots.execute(self._plans, [circuits[at] for at in sampled], watch, self._rng)
        results |= zip(exact + sampled, found, strict=True)
        return tuple(results[at] for at in range(len(circuits)))

    def supports_derivatives(self, execution_config: Any = None, circuit: Any = None) -> bool:
        config = execution_config or ExecutionConfig(gradient_method="adjoint")
        return self._takes_differences(config, circuit) or self._takes_adjoint(config, circuit)

    def _takes_differences(self, config: Any, circuit: Any) -> bool:
        if config.gradient_method != "best" or circuit is None or circuit.shots:
            return False
        is_linear = not any(isinstance(each, _NOT_LINEAR) for each in circuit.measurements)
        return _postselects(circuit) or not (is_linear or self._takes_adjoint(config, circuit))

    def _takes_adjoint(self, config: Any, circuit: Any) -> bool:
        is_best = config.gradient_method == "best"
        if config.gradient_method not in _ADJOINT or (is_best and config.derivative_order > 1):
            return False
        if circuit is None:
            return True
        if is_best and not all(_suits_adjoint(each, circuit) for each in circuit.measurements):
            return False
        defers = config.mcm_config.mcm_method in (None, "deferred")
        try:
            self._checked = (circuit, defers), differentiable(circuit, self.wires, defers)
        except (DeviceError, DecompositionUndefinedError, WireError):
            return False
        return True

    def supports_vjp(self, execution_config: Any = None, circuit: Any = None) -> bool:
        return self.supports_derivatives(execution_config, circuit)

    def compute_derivatives(self, circuits: Sequence[Any], execution_config: Any = None) -> Any:
        return tuple(each for _, each in _gradients.values_and_jacobians(self._plans, circuits))

    def execute_and_compute_derivatives(
        self, circuits: Sequence[Any], execution_config: Any = None
    ) -> Any:
        both = _gradients.values_and_jacobians(self._plans, circuits)
        return tuple(each for each, _ in both), tuple(each for _, each in both)

    def compute_vjp(
        self, circuits: Sequence[Any], cotangents: Sequence[Any], execution_config: Any = None
    ) -> Any:
        return tuple(_gradients.products(self._plans, circuits, cotangents, execution_config))

    def execute_and_compute_vjp(
        self, circuits: Sequence[Any], cotangents: Sequence[Any], execution_config: Any = None
    ) -> Any:
        with Watch(len(circuits)) as watch:
            values = _exact.execute(self._plans, circuits, watch)
        products = _gradients.products(self._plans, circuits, cotangents, execution_config)
        return tuple(values), tuple(products)


def _postselects(tape: Any) -> bool:
    own = (op for op in tape.operations if type(op) not in PLAIN and isinstance(op, DYNAMIC))
    return any(
        isinstance(op, qml.Projector) or getattr(op, "postselect", None) is not None for op in own
    )


def _suits_adjoint(measurement: Any, tape: Any) -> bool:
    """Whether it is worth its sweeps, and is linear in all of its observable that is trainable."""
    obs = measurement.obs
    if type(measurement) is ProbabilityMP:
        # Parameter shifts are cheaper, but refuse a batch.
        return tape.batch_size is not None
    if type(measurement) is VarianceMP:
        return obs is not None and not any(map(qml.math.requires_grad, obs.data))
    if type(measurement) is not ExpectationMP or obs is None:
        return type(measurement) is ExpectationMP
    trainable = [*map(qml.math.requires_grad, obs.data)]
    return not any(trainable) or all(itertools.compress(are_weights(obs), trainable))

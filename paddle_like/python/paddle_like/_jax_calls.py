"""A compiled circuit inside JAX's jit, grad and vmap. XLA calls back with its own buffers."""

import importlib
import math
from typing import Any

import numpy

from ._arrays import HOST, Library, Standard
from ._compiled import Calls
from ._core import Method
from ._engine import Engine

jax: Any = importlib.import_module("jax")
jnp: Any = importlib.import_module("jax.numpy")
buffer_callback: Any = importlib.import_module("jax.experimental.buffer_callback").buffer_callback


def _fill(
    engine: Engine, method: Method, context: Any, outputs: list[Any], inputs: Any, seed: int | None
) -> None:
    def readable(buffer: Any) -> Any:
        is_empty = buffer is not None and math.prod(buffer.shape) == 0
        return numpy.empty(buffer.shape, buffer.dtype) if is_empty else buffer

    gpu = Standard().gpu(outputs[0])
    engine.fill(
        method,
        tuple(map(readable, inputs)),
        [*map(readable, outputs)],
        seed,
        (gpu, 0 if gpu == HOST else context.stream),
        inputs[2] is not None and numpy.dtype(inputs[2].dtype).kind == "c",
    )


def _run(
    engine: Engine, method: Method, shots: int, count: int, inputs: Any, seed: int | None
) -> Any:
    specs = [
        jax.ShapeDtypeStruct(shape, jax.dtypes.canonicalize_dtype(dtype))
        for shape, dtype in engine.specs(method, inputs, shots)[:count]
    ]
    # Under vmap each input gains a first dimension, which must line up with the others'.
    rank = max(x.ndim for x in inputs if x is not None)
    inputs = tuple(x if x is None else x[(None,) * (rank - x.ndim)] for x in inputs)

    def callback(context: Any, outputs: list[Any], *buffers: Any) -> None:
        _fill(engine, method, context, outputs, buffers, seed)

    draws_anew = method is Method.SAMPLE and seed is None
    return buffer_callback(callback, specs, vmap_method="expand_dims", has_side_effect=draws_anew)(
        *inputs
    )


def _summed(gradient: Any, given: Any) -> Any:
    """Undoes the broadcasting of `given`."""
    shape = (1,) * (gradient.ndim - given.ndim) + given.shape
    axes = tuple(axis for axis, extent in enumerate(shape) if extent == 1)
    return gradient.sum(axes).reshape(given.shape).astype(given.dtype)


def _differentiable(engine: Engine, method: Method) -> Any:
    def evaluate(theta: Any, initial: Any) -> Any:
        return _run(engine, method, 0, 1, (theta, initial, None), None)

    def forward(theta: Any, initial: Any) -> Any:
        values = theta.value, None if initial is None else initial.value
        # What is saved is a tree of arrays, so its shape must tell whether `initial` varies.
        return evaluate(*values), (*values, [None] * (initial is not None and initial.perturbed))

    def backward(saved: Any, cotangents: Any) -> Any:
        theta, initial, varies = saved
        if isinstance(cotangents[0], jax.custom_derivatives.SymbolicZero):
            return None, None
        # JAX's cotangents are the conjugates of ours.
        inputs = theta, initial, jnp.conj(cotangents[0])
        found = _run(engine, Method.BACKWARD, 0, 1 + len(varies), inputs, None)
        return _summed(found[0], theta), jnp.conj(_summed(found[1], initial)) if varies else None

    function = jax.custom_vjp(evaluate)
    function.defvjp(forward, backward, symbolic_zeros=True)
    return jax.jit(function)


class JaxCalls(Calls):
    def __init__(self, engine: Engine, library: Library) -> None:
        super().__init__(engine, library)
        self._jitted = {m: _differentiable(engine, m) for m in (Method.STATE, Method.EXPECTATION)}
        for method in (Method.VALUE_AND_GRAD, Method.UNITARY):
            self._jitted[method] = jax.jit(
                lambda *inputs, own=method: _run(engine, own, 0, 2, (*inputs, None), None)
            )

    def readable(self, given: Any, is_state: bool, like: Any) -> Any:
        wanted = self.engine.state_type if is_state else "float64"
        return jnp.asarray(given, jax.dtypes.canonicalize_dtype(wanted))

    def stack(self, columns: list[Any]) -> Any:
        return jnp.stack(
            jnp.broadcast_arrays(*(self.readable(x, False, None) for x in columns)), -1
        )

    def call(self, method: Method, theta: Any, initial: Any, shots: int, seed: int | None) -> Any:
        if method is not Method.SAMPLE:
            return self._jitted[method](theta, initial)
        if self.engine.qubits > 31 and not jax.config.jax_enable_x64:
            raise ValueError(
                f"samples of {self.engine.qubits} qubits need 64 bits; turn on jax_enable_x64"
            )
        inputs = theta, initial, None
        if any(isinstance(each, jax.core.Tracer) for each in inputs):
            return _run(self.engine, method, shots, 1, jax.lax.stop_gradient(inputs), seed)
        # Outside jit, a new seed should not cost a compilation.
        ((shape, dtype),) = self.engine.specs(method, inputs, shots)
        gpu = self.library.gpu(theta)
        spec = shape, jax.dtypes.canonicalize_dtype(dtype).name
        samples = [self.library.allocator(*spec, gpu, False)()]
        exported = tuple(x if x is None else self.library.export(x, False) for x in inputs)
        self.engine.fill(method, exported, samples, seed, (gpu, 0))
        return self.library.finish(theta, samples)

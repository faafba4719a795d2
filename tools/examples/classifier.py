"""Trains a JAX model with a circuit inside it to tell a disc from the ring around it."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import paddle_like as pl

QUBITS = 3
LAYERS = 3

text = 'OPENQASM 3; include "stdgates.inc";'
text += "".join(f"input float a{k};" for k in range(QUBITS * LAYERS)) + f"qubit[{QUBITS}] q;"
for layer in range(LAYERS):
    text += "".join(f"ry(a{layer * QUBITS + i}) q[{i}];" for i in range(QUBITS))
    text += "".join(f"cz q[{i}], q[{i + 1}];" for i in range(QUBITS - 1))
circuit = pl.compile(text, [f"Z{i}" for i in range(QUBITS)])


def scores(weights: dict[str, Any], points: Any) -> Any:
    """A linear layer makes the angles, and another reads the qubits. A batch is one call."""
    angles = points @ weights["in"] + weights["offsets"]
    return circuit.expectation(angles) @ weights["out"] + weights["bias"]


def descend(weights: dict[str, Any], points: Any, signs: Any) -> Any:
    gradient = jax.grad(lambda w: jnp.logaddexp(0, -signs * scores(w, points)).mean())(weights)
    return jax.tree.map(lambda weight, slope: weight - slope, weights, gradient)


step = jax.jit(descend)
random = np.random.default_rng(0)
train, test = random.uniform(-1, 1, (2, 256, 2))
train_signs, test_signs = (np.sign(0.6 - (each**2).sum(1)) for each in (train, test))
shapes = {"in": (2, QUBITS * LAYERS), "offsets": QUBITS * LAYERS, "out": QUBITS, "bias": ()}
model = {name: jnp.asarray(random.normal(size=shape) / 2) for name, shape in shapes.items()}
for _ in range(400):
    model = step(model, train, train_signs)
print(f"accuracy on new points: {(np.sign(scores(model, test)) == test_signs).mean():.2f}")

"""Times an energy and its gradient from Python, beside PennyLane Lightning where it is installed.

Usage: gradients.py cpu|gpu QUBITS...

The circuit is six layers of RY, RZ and a chain of CX, and the energy is that of an Ising ring. Both
sides get NumPy arrays and the same threads, take turns, and must agree.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import paddle_like as pl

LAYERS = 6


def ours(theta: Any, device: Any) -> Callable[[], Any]:
    qubits = theta.shape[1]
    text = 'OPENQASM 3; include "stdgates.inc";'
    text += "".join(f"input float p{i};" for i in range(theta.size)) + f"qubit[{qubits}] q;"
    for layer in np.arange(theta.size).reshape(theta.shape):
        text += "".join(f"ry(p{y}) q[{q}]; rz(p{z}) q[{q}];" for q, (y, z) in enumerate(layer))
        text += "".join(f"cx q[{q}], q[{q + 1}];" for q in range(qubits - 1))
    energy = " + ".join(f"Z{q} Z{(q + 1) % qubits} + 0.5 X{q}" for q in range(qubits))
    program = pl.compile(text, energy, device)
    flat = theta.ravel()
    return lambda: program.value_and_grad(flat)[1][0]


def lightning(theta: Any, device: str) -> Callable[[], Any] | None:
    qubits = theta.shape[1]
    name = "gpu" if device == "gpu" else "qubit"
    try:
        qml = importlib.import_module("pennylane")
        importlib.import_module(f"pennylane_lightning.lightning_{name}")
    except ImportError:
        return None
    gates = []
    for layer in theta:
        gates += [gate for q, (y, z) in enumerate(layer) for gate in (qml.RY(y, q), qml.RZ(z, q))]
        gates += [qml.CNOT([q, q + 1]) for q in range(qubits - 1)]
    terms = [qml.Z(q) @ qml.Z((q + 1) % qubits) for q in range(qubits)]
    energy = qml.Hamiltonian([1] * qubits + [0.5] * qubits, terms + [*map(qml.X, range(qubits))])
    tape = qml.tape.QuantumScript(gates, [qml.expval(energy)], trainable_params=range(theta.size))
    peer = qml.device(f"lightning.{name}", wires=qubits)
    config = qml.devices.ExecutionConfig(gradient_method="adjoint")
    return lambda: np.ravel(peer.execute_and_compute_derivatives(tape, config)[1])


def milliseconds(call: Callable[[], Any]) -> float:
    """The quickest of as many calls as fit in 50 ms."""
    times: list[float] = []
    while sum(times) < 0.05:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def main(device: str, *sizes: str) -> None:
    print("qubits,ours_ms,lightning_ms")
    for qubits in map(int, sizes):
        theta = np.random.default_rng(0).uniform(0, 6, (LAYERS, qubits, 2))
        calls = [call for call in (ours(theta, device), lightning(theta, device)) if call]
        gradients = [call() for call in calls]
        np.testing.assert_allclose(gradients[0], gradients[-1], atol=1e-10)
        rounds = [[milliseconds(call) for call in calls] for _ in range(5)]
        medians = [f"{statistics.median(own):.4g}" for own in zip(*rounds, strict=True)]
        print(qubits, *medians, sep=",", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

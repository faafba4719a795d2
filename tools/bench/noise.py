"""Times noise and feed-forward from Qiskit's circuits to counts, beside Qiskit Aer.

Usage: noise.py cpu|gpu [PATTERN]

The circuits are those of the benchmark's rows noise/* and dynamic/*, of which PATTERN selects some.
Both sides have the same threads, and take turns. Aer runs on the CPU, with and without its
branching of shots, and the faster counts.
"""

import random
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import circuits
from qiskit import QuantumCircuit, qasm2
from qiskit_aer import AerSimulator, noise

import paddle_like as pl


def dynamic(qubits: int) -> Any:
    circuit, draws = QuantumCircuit(qubits, 20), random.Random(1)
    for layer in range(10):
        for qubit in range(qubits):
            circuit.ry(draws.uniform(0, 6), qubit)
        for qubit in range(layer % 2, qubits - 1, 2):
            circuit.cz(qubit, qubit + 1)
        first, second = draws.sample(range(qubits), 2)
        circuit.measure(first, 2 * layer)
        with circuit.if_test((2 * layer, 1)):
            circuit.x((first + 1) % qubits)
        circuit.measure(second, 2 * layer + 1)
        circuit.reset(second)
    return circuit


def rows() -> Iterator[tuple[str, Any, Any, int]]:
    damping = noise.amplitude_damping_error
    errors = {
        "depolarising": (noise.depolarizing_error(1e-3, 1), noise.depolarizing_error(1e-2, 2)),
        "damping": (damping(1e-3), damping(5e-3).tensor(damping(5e-3))),
    }
    for kind, (one, two) in errors.items():
        model = noise.NoiseModel()
        model.add_all_qubit_quantum_error(one, "u3")
        model.add_all_qubit_quantum_error(two, "cz")
        for qubits, shots in ((10, 1000), (15, 1000), (20, 100)):
            text = circuits.to_qasm(qubits, circuits.FAMILIES["grid"](qubits, random.Random(1)))
            circuit = qasm2.loads(text)
            circuit.measure_all()
            yield f"noise/{kind}/{qubits}x{shots}", circuit, model, shots
    for qubits in (8, 14, 18):
        yield f"dynamic/{qubits}x1000", dynamic(qubits), None, 1000


def aer(circuit: Any, model: Any, shots: int, branches: bool) -> Any:
    simulator = AerSimulator(
        method="statevector", noise_model=model, shot_branching_enable=branches
    )
    return simulator.run(circuit, shots=shots).result().get_counts()


def milliseconds(call: Callable[[], Any]) -> float:
    """The quickest of as many calls as start within a second."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def main(device: Any, pattern: str = "") -> None:
    print("row,ours_ms,aer_ms")
    for name, circuit, model, shots in rows():
        if re.search(pattern, name):
            ours = milliseconds(
                partial(pl.simulate, circuit, noise=model, shots=shots, device=device)
            )
            theirs = min(
                milliseconds(partial(aer, circuit, model, shots, x)) for x in (False, True)
            )
            print(f"{name},{ours:.4g},{theirs:.4g}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

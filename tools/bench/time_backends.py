"""Times each back end through its framework's own interface, beside that framework's simulator.

Usage: time_backends.py cpu|gpu qiskit|pennylane|qibo QUBITS... [--cases=PATTERN] [--clock=cpu]

The peers are Aer, Lightning and qibojit, where they are installed. Both sides get the same calls
and threads, take turns, and must agree. A time is that of a whole warm call, as its user sees it.
"""

import argparse
import contextlib
import importlib
import random
import re
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from circuits import FAMILIES

SHOTS = 1000
LAYERS = 6
BATCH = 16
#: A case's name, a call for each side, and how far the numbers that they return may differ.
Case = tuple[str, list[Callable[[], Any]], float]
#: Five standard deviations, for the difference between two means of shots.
SAMPLED = 5 * (0.5 / SHOTS) ** 0.5


def ones(counts: dict[str, int]) -> Any:
    """The share of the shots in which the last bit is 1."""
    return sum(count for bits, count in counts.items() if bits[-1] == "1") / SHOTS


def qiskit_cases(device: str, qubits: int) -> Iterator[Case]:
    qiskit = importlib.import_module("qiskit")
    ours = importlib.import_module("paddle_like.qiskit")
    sides = [(ours.Backend, ours.Sampler, ours.Estimator)]
    with contextlib.suppress(ImportError):
        aer = importlib.import_module("qiskit_aer")
        primitives = importlib.import_module("qiskit_aer.primitives")
        if device.upper() in aer.AerSimulator().available_devices():
            sides.append((aer.AerSimulator, primitives.SamplerV2, primitives.EstimatorV2))
    settings = {"device": device.upper(), "method": "statevector"}
    options = {"backend_options": settings}

    def count(backend: Any, circuit: Any) -> Any:
        return ones(backend.run(circuit, shots=SHOTS).result().get_counts())

    for family, make in FAMILIES.items():
        circuit = qiskit.QuantumCircuit(qubits)
        for name, angles, on in make(qubits, random.Random(1)):
            getattr(circuit, {"cu1": "cp", "u3": "u"}.get(name, name))(*angles, *on)
        circuit.measure_all()
        yield family, [partial(count, side[0](**settings), circuit) for side in sides], SAMPLED

    ansatz = importlib.import_module("qiskit.circuit.library").efficient_su2(qubits, reps=LAYERS)
    terms = [("ZZ", [q, (q + 1) % qubits], 1.0) for q in range(qubits)]
    terms += [("X", [q], 0.5) for q in range(qubits)]
    energy = qiskit.quantum_info.SparsePauliOp.from_sparse_list(terms, qubits)
    measured = ansatz.measure_all(inplace=False)
    values = np.random.default_rng(0).uniform(0, 6, (BATCH, ansatz.num_parameters))

    def estimate(estimator: Any, theta: Any) -> Any:
        return estimator.run([(ansatz, energy, theta)]).result()[0].data.evs

    def sample(sampler: Any, theta: Any) -> Any:
        bits = sampler.run([(measured, theta)], shots=SHOTS).result()[0].data.meas
        return (bits.array[..., -1] & 1).mean(-1)

    for size, theta in (("", values[0]), (f"_x{BATCH}", values)):
        yield (
            f"sampler{size}",
            [partial(sample, x[1](options=options), theta) for x in sides],
            SAMPLED,
        )
        yield (
            f"estimator{size}",
            [partial(estimate, x[2](options=options), theta) for x in sides],
            1e-9,
        )


def pennylane_cases(device: str, qubits: int) -> Iterator[Case]:
    qml = importlib.import_module("pennylane")
    devices = [importlib.import_module("paddle_like.pennylane").Device(qubits, device=device)]
    with contextlib.suppress(ImportError, qml.exceptions.DeviceError):
        devices.append(qml.device(f"lightning.{'gpu' if device == 'gpu' else 'qubit'}", qubits))
    terms = [qml.Z(q) @ qml.Z((q + 1) % qubits) for q in range(qubits)]
    energy = qml.Hamiltonian([1] * qubits + [0.5] * qubits, terms + [*map(qml.X, range(qubits))])
    theta = np.random.default_rng(0).uniform(0, 6, (LAYERS, qubits, 2))
    inputs = np.random.default_rng(1).uniform(0, 6, (BATCH, qubits))

    def circuit(angles: Any, measure: Callable[[], Any], data: Any = None) -> Any:
        if data is not None:
            qml.AngleEmbedding(data, range(qubits))
        for layer in angles:
            for q in range(qubits):
                qml.RY(layer[q, 0], q)
                qml.RZ(layer[q, 1], q)
            for q in range(qubits - 1):
                qml.CNOT([q, q + 1])
        return measure()

    def feed_forward(angles: Any) -> Any:
        circuit(angles[:1], lambda: qml.cond(qml.measure(0, reset=True), qml.X)(1))
        return circuit(angles[1:2], lambda: qml.probs(1))

    def nodes(function: Any = circuit, **options: Any) -> list[Any]:
        return [qml.QNode(function, each, **options) for each in devices]

    def train(node: Any, *more: Any) -> Any:
        return qml.grad(lambda x: qml.math.sum(node(x, *more)), 0)(theta)

    def sample(node: Any) -> Any:
        return node(theta, qml.sample)[:, 0].mean()

    value = partial(qml.expval, energy)
    yield "energy", [partial(node, theta, value) for node in nodes()], 1e-9
    yield "state", [partial(node, theta, qml.state) for node in nodes()], 1e-9
    yield "samples", [partial(sample, node) for node in nodes(shots=SHOTS)], SAMPLED
    adjoint = nodes(diff_method="adjoint")
    yield "training", [partial(train, node, value) for node in adjoint], 1e-9
    yield f"training_x{BATCH}", [partial(train, node, value, inputs) for node in adjoint], 1e-8
    yield "mid_circuit", [partial(x, theta) for x in nodes(feed_forward, shots=SHOTS)], SAMPLED


def qibo_cases(device: str, qubits: int) -> Iterator[Case]:
    qibo = importlib.import_module("qibo")
    gates, construct = qibo.gates, qibo.backends.construct_backend
    backends = [construct("paddle_like", platform=device)]
    with contextlib.suppress(ImportError, qibo.backends.MissingBackend):
        backends.append(construct("qibojit", platform="cupy" if device == "gpu" else "numba"))
        backends[1].set_threads(backends[0].nthreads)

    def circuit_of(family: str, noisy: bool = False, measured: bool = True) -> Any:
        circuit = qibo.Circuit(qubits)
        for name, angles, on in FAMILIES[family](qubits, random.Random(1)):
            circuit.add(getattr(gates, "CNOT" if name == "cx" else name.upper())(*on, *angles))
            if noisy and len(on) == 2:
                circuit.add(gates.DepolarizingChannel(on, 0.01))
        if measured:
            circuit.add(gates.M(*range(qubits)))
        return circuit

    def count(backend: Any, circuit: Any) -> Any:
        circuit.measurements[0].result.reset()
        return ones(backend.execute_circuit(circuit, nshots=SHOTS).frequencies())

    def amplitudes(backend: Any, circuit: Any) -> Any:
        return backend.to_numpy(backend.execute_circuit(circuit).state())[:8]

    def energy_on(backend: Any) -> Callable[[], Any]:
        x, z = (partial(each, backend=backend) for each in (qibo.symbols.X, qibo.symbols.Z))
        ring = sum(z(q) * z((q + 1) % qubits) + 0.5 * x(q) for q in range(qubits))
        hamiltonian = qibo.hamiltonians.SymbolicHamiltonian(ring, qubits, backend=backend)
        circuit = circuit_of("variational", measured=False)
        angles = circuit.get_parameters()

        def energy() -> float:
            circuit.set_parameters(angles)
            return float(hamiltonian.expectation(circuit))

        return energy

    unmeasured = circuit_of("variational", measured=False)
    yield "state", [partial(amplitudes, each, unmeasured) for each in backends], 1e-9
    yield "energy", [*map(energy_on, backends)], 1e-9
    for family in FAMILIES:
        yield family, [partial(count, each, circuit_of(family)) for each in backends], SAMPLED
    yield "noisy", [partial(count, x, circuit_of("variational", True)) for x in backends], SAMPLED


def milliseconds(call: Callable[[], Any], clock: Callable[[], float]) -> float:
    """The quickest of as many calls as fit in 20 ms."""
    times: list[float] = []
    while sum(times) < 0.02:
        start = clock()
        call()
        times.append(clock() - start)
    return 1e3 * min(times)


def main() -> None:
    frameworks = {"qiskit": qiskit_cases, "pennylane": pennylane_cases, "qibo": qibo_cases}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("framework", choices=frameworks)
    parser.add_argument("qubits", type=int, nargs="+")
    parser.add_argument("--cases", default="", help="a regular expression for their names")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    parser.add_argument("--rounds", type=int, default=3, help="of which the median counts")
    args = parser.parse_args()
    clock = time.process_time if args.clock == "cpu" else time.perf_counter
    print("framework,case,qubits,ours_ms,peer_ms")
    for qubits in args.qubits:
        for name, calls, tolerance in frameworks[args.framework](args.device, qubits):
            if not re.search(args.cases, name):
                continue
            first = [call() for call in calls]
            np.testing.assert_allclose(first[0], first[-1], atol=tolerance, err_msg=name)
            rounds = [[milliseconds(call, clock) for call in calls] for _ in range(args.rounds)]
            medians = [f"{statistics.median(own):.4g}" for own in zip(*rounds, strict=True)]
            print(args.framework, name, qubits, *[*medians, ""][:2], sep=",", flush=True)


if __name__ == "__main__":
    main()

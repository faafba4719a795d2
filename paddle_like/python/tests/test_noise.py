"""Noise, against Qiskit's DensityMatrix, Aer, Cirq and Qibo."""

import json
import os

import numpy as np
import pytest

import paddle_like as pl

qiskit = pytest.importorskip("qiskit")
from qiskit import QuantumCircuit  # noqa: E402
from qiskit import quantum_info as qi  # noqa: E402

DEVICE = os.environ.get("PADDLE_LIKE_DEVICE", "cpu")


@pytest.fixture
def aer():
    return pytest.importorskip("qiskit_aer")


def simulate(circuit, **options):
    return pl.simulate(circuit, device=DEVICE, seed=1, **options)


def assert_shares(counts, shares):
    shots = sum(counts.values())
    for bits in {*counts, *shares}:
        p = shares.get(bits, 0)
        assert abs(counts.get(bits, 0) - shots * p) <= 5 * (shots * p * (1 - p)) ** 0.5 + 2, bits


@pytest.mark.parametrize("seed", range(6))
def test_random_circuits_with_channels_against_the_density_matrix(seed):
    from qiskit.circuit.random import random_circuit

    random = np.random.default_rng(seed)
    circuit = QuantumCircuit(5)
    for layer in range(4):
        circuit.compose(random_circuit(5, 2, seed=10 * seed + layer), inplace=True)
        qubits = random.permutation(5)[: 1 + layer % 3].tolist()
        channel = qi.random_quantum_channel(2 ** len(qubits), rank=3, seed=layer + seed)
        circuit.append(qi.Kraus(channel), qubits)
    if seed % 2:
        circuit.reset(2)
    expected = qi.DensityMatrix(circuit)
    pauli = qi.SparsePauliOp(["XYZII", "IIYIZ"], [1, 2])
    observables = [pauli, pauli.to_matrix(sparse=True)]
    exact = simulate(circuit, state=True, observables=observables)
    np.testing.assert_allclose(exact.state, expected.data, atol=1e-10)
    value = expected.expectation_value(pauli).real
    np.testing.assert_allclose(exact.expectations, [value, value], atol=1e-10)
    assert (exact.method, exact.errors) == ("density", [0, 0])
    sampled = simulate(circuit, method="trajectories", shots=4000, observables=pauli)
    assert abs(sampled.expectations[0] - value) < 5 * sampled.errors[0] < 0.3
    assert_shares(sampled.counts, expected.probabilities_dict())


def test_projectors_and_a_state_file_of_a_density_matrix(tmp_path):
    circuit = QuantumCircuit(7)
    circuit.ry(1, range(7))
    circuit.s(3)
    circuit.append(qi.Kraus(qi.random_quantum_channel(2, seed=1)), [3])
    projector = qi.SparseObservable("0+1r0-+")
    result = simulate(circuit, observables=projector, state=tmp_path / "rho.npy")
    expected = qi.DensityMatrix(circuit)
    np.testing.assert_allclose(result.state, expected.data, atol=1e-12)
    matrix = qi.SparsePauliOp.from_sparse_observable(projector)
    assert result.expectations[0] == pytest.approx(
        expected.expectation_value(matrix).real, abs=1e-12
    )


def rich_model(noise):
    model = noise.NoiseModel()
    relaxation = noise.thermal_relaxation_error(1, 0.8, 0.1, 0.2)
    both = relaxation.expand(noise.thermal_relaxation_error(1, 1.5, 0.2))
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 2).compose(both), "cx")
    model.add_quantum_error(noise.pauli_error([("XZ", 0.2), ("II", 0.8)]), "cx", [2, 0])
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.1), ["h", "measure"])
    turn = qi.random_unitary(2, seed=1).data
    model.add_all_qubit_quantum_error(
        noise.mixed_unitary_error([(turn, 0.3), (np.eye(2), 0.7)]), "mine"
    )
    model.add_all_qubit_quantum_error(noise.reset_error(0.1, 0.2), ["reset", "id", "barrier"])
    model.add_all_qubit_readout_error([[0.9, 0.1], [0.2, 0.8]])
    model.add_readout_error([[1, 0], [0.5, 0.5]], [1])
    return model


def rich_circuit():
    circuit = QuantumCircuit(3, 3)
    circuit.h([0, 2])
    circuit.append(qiskit.circuit.library.HGate(label="mine"), [1])
    circuit.append(qiskit.circuit.library.HGate(label="unnamed"), [1])
    circuit.cx([0, 2], [1, 0])
    circuit.swap(1, 2)
    circuit.cx(1, 2, ctrl_state=0)
    circuit.barrier(0)
    circuit.reset(1)
    circuit.id(2)
    return circuit


@pytest.mark.filterwarnings("ignore")
def test_a_model_in_each_form_gives_aers_density_matrix(aer, tmp_path):
    model, circuit = rich_model(aer.noise), rich_circuit()
    saved = circuit.copy()
    saved.save_density_matrix()
    result = aer.AerSimulator(method="density_matrix", noise_model=model).run(saved).result()
    pl.save_noise(model, tmp_path / "ours.json")
    (tmp_path / "aer.json").write_text(json.dumps(model.to_dict(serializable=True)))
    for form in (model, model.to_dict(), model.to_dict(True), *tmp_path.glob("*.json")):
        state = simulate(circuit, noise=form, state=True).state
        np.testing.assert_allclose(state, result.data()["density_matrix"], atol=1e-10)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", ["trajectories", "density"])
def test_counts_with_feed_forward_agree_with_aers(aer, method):
    model, circuit = rich_model(aer.noise), rich_circuit()
    circuit.measure(0, 0)
    with circuit.if_test((0, 1)):
        circuit.h(1)
        circuit.cx(1, 2)
    circuit.append(aer.noise.amplitude_damping_error(0.4), [2])
    circuit.measure([1, 2], [1, 2])
    theirs = aer.AerSimulator(noise_model=model).run(circuit, shots=20000, seed_simulator=1)
    shares = {bits: count / 20000 for bits, count in theirs.result().get_counts().items()}
    assert_shares(simulate(circuit, noise=model, method=method, shots=4000).counts, shares)


def test_a_scheduled_circuit_runs_under_its_devices_model(aer, tmp_path):
    from qiskit.providers.fake_provider import GenericBackendV2

    line = qiskit.transpiler.CouplingMap.from_line(127)
    backend = GenericBackendV2(127, coupling_map=line, noise_info=True, seed=1)
    model = aer.noise.NoiseModel.from_backend(backend)
    circuit = QuantumCircuit(2, 2)
    circuit.x(0)
    circuit.delay(100, 0, "us")
    circuit.cx(0, 1)
    circuit.measure([0, 1], [0, 1])
    scheduled = qiskit.transpile(
        circuit, backend, initial_layout=[100, 101], scheduling_method="alap"
    )
    assert scheduled.count_ops()["delay"] > 120
    counts = simulate(scheduled, noise=model, shots=4000).counts
    stays = np.exp(-100e-6 / backend.target.qubit_properties[100].t1)
    assert counts["11"] / 4000 == pytest.approx(stays, abs=0.04) and stays < 0.7
    pl.save_noise(model, tmp_path / "device.json")
    assert simulate(scheduled, noise=tmp_path / "device.json", shots=4000).counts == counts
    with pytest.raises(pl.Error, match="save_noise"):
        simulate(scheduled, noise=model.to_dict(serializable=True))


def error(**changes):
    flip = [[{"name": "x", "qubits": [0]}]]
    plain = {"type": "qerror", "operations": ["h"], "instructions": flip, "probabilities": [1]}
    return {"errors": [plain | changes]}


@pytest.mark.parametrize(
    "noise, message",
    [
        (error(operations=["cz"]), "matches nothing.*cz"),
        (error(probabilities=[0.9]), "does not preserve the trace"),
        (error(instructions=[[{"name": "fog", "qubits": [0]}]]), "fog"),
        (error(instructions=[[{"name": "cx", "qubits": [0, 1]}]]), "acts on 2 qubits"),
        (error(type="roerror", probabilities=np.eye(4).tolist()), "several qubits"),
        ({"format": 2, "errors": []}, "format 2"),
        ({}, "errors"),
        ("absent.json", "absent.json"),
    ],
)
def test_a_model_that_would_mislead_is_refused(noise, message):
    with pytest.raises(pl.Error, match=message):
        simulate("qubit q; h q;", noise=noise, shots=1)


def test_errors_attach_inside_the_users_own_gates_but_not_inside_a_librarys():
    inner = QuantumCircuit(1)
    inner.h(0)
    circuit = QuantumCircuit(2)
    circuit.append(inner.to_gate(), [0])
    circuit.append(qiskit.circuit.library.QFTGate(1), [1])
    noise = error(instructions=[[{"name": "z", "qubits": [0]}]])
    assert simulate(circuit, noise=noise, observables="X0,X1").expectations == pytest.approx(
        [-1, 1]
    )
    with pytest.raises(pl.Error, match="noise"):
        circuit.append(qi.Kraus(qi.random_quantum_channel(2, seed=1)), [0])
        pl.compile(circuit, "Z1")


def reversed_qubits(matrix):
    qubits = len(matrix).bit_length() - 1
    order = np.arange(len(matrix)).reshape([2] * qubits).T.ravel()
    return np.asarray(matrix)[order][:, order]


def test_cirqs_channels():
    cirq = pytest.importorskip("cirq")
    a, b, c = cirq.LineQubit.range(3)
    circuit = cirq.testing.random_circuit([a, b, c], 4, 1, random_state=1)
    circuit.append(
        [
            cirq.generalized_amplitude_damp(0.7, 0.2)(b),
            cirq.asymmetric_depolarize(error_probabilities={"XZ": 0.2, "II": 0.8})(c, a),
            cirq.CNOT(c, b).with_probability(0.3),
            cirq.phase_damp(0.2)(a),
            cirq.KrausChannel(qi.Kraus(qi.random_quantum_channel(4, seed=1)).data)(a, b),
        ]
    )
    rho = cirq.DensityMatrixSimulator(dtype=np.complex128).simulate(circuit).final_density_matrix
    np.testing.assert_allclose(
        simulate(circuit, state=True).state, reversed_qubits(rho), atol=1e-10
    )
    noise = error(instructions=[[{"name": "z", "qubits": [0]}]])
    named = cirq.Circuit(cirq.H(a), cirq.Y(b) ** 0.5, (cirq.Y(c) ** 0.5).with_tags("h"))
    found = simulate(named, noise=noise, observables="X0,X1,X2").expectations
    assert found == pytest.approx([-1, 1, -1])


def test_cirq_confuses_before_it_inverts():
    cirq = pytest.importorskip("cirq")
    a, b, c = cirq.LineQubit.range(3)
    confusion = {(2, 0): np.random.default_rng(1).dirichlet([0.3] * 4, 4)}
    measurement = cirq.measure(a, b, c, key="m", invert_mask=(1,), confusion_map=confusion)
    # Without the last gate, Cirq would take a shortcut that departs from its documented order.
    circuit = cirq.Circuit(cirq.X(c), measurement, cirq.X(c))
    theirs = cirq.Simulator(seed=1).run(circuit, repetitions=1500).histogram(key="m")
    shares = {f"{value:03b}"[::-1]: count / 1500 for value, count in theirs.items()}
    assert_shares(simulate(circuit, shots=500).counts, shares)


def test_qibos_channels_and_bit_flips():
    qibo = pytest.importorskip("qibo")
    gates = qibo.gates
    turn = qi.random_unitary(4, seed=1).data
    channels = [
        gates.PauliNoiseChannel((2, 0), [("XZ", 0.2), ("YI", 0.1)]),
        gates.DepolarizingChannel((1, 0), 0.2),
        gates.UnitaryChannel([(2, 1), (0,)], [(0.2, turn), (0.1, np.diag([1, 1j]))]),
        gates.KrausChannel(
            [(2, 0)] * 2, qi.Kraus(qi.random_quantum_channel(4, rank=2, seed=1)).data
        ),
        gates.AmplitudeDampingChannel(1, 0.2),
        gates.PhaseDampingChannel(1, 0.2),
        gates.ResetChannel(2, [0.1, 0.2]),
        gates.ThermalRelaxationChannel(0, [1, 0.7, 0.3, 0.2]),
        gates.ThermalRelaxationChannel(1, [1, 1.5, 0.3, 0.2]),
        gates.ReadoutErrorChannel(2, [[0.9, 0.1], [0.3, 0.7]]),
    ]
    for channel in channels:
        circuit = qibo.Circuit(3, density_matrix=True)
        circuit.add([gates.Unitary(turn, 0, 1), gates.Unitary(turn, 1, 2), channel])
        expected = reversed_qubits(qibo.backends.NumpyBackend().execute_circuit(circuit).state())
        np.testing.assert_allclose(
            simulate(circuit, state=True).state, expected, atol=1e-10, err_msg=channel.name
        )
    circuit = qibo.Circuit(2)
    circuit.add([gates.X(1), gates.M(0, 1, p0=[0.1, 0], p1=[0, 0.5])])
    assert_shares(
        simulate(circuit, shots=4000).counts, {"00": 0.45, "10": 0.45, "01": 0.05, "11": 0.05}
    )

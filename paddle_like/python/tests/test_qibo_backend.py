"""The Qibo back end, against Qibo's NumPy back end, whose samples it repeats for a seed."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import paddle_like as pl

qibo = pytest.importorskip("qibo")
gates = qibo.gates


@pytest.fixture(scope="module")
def backends():
    return [qibo.backends.construct_backend(name) for name in ("paddle_like", "numpy")]


def both(backends, make, *arguments):
    """Each back end's result, and the circuit that it ran."""
    for backend in backends:
        backend.set_seed(3)
        circuit = make()
        yield backend.execute_circuit(circuit, *arguments), circuit


def scrambled(qubits=4, mixed=False):
    circuit = qibo.Circuit(qubits, density_matrix=mixed)
    circuit.add(gates.U3(qubit, 1 + qubit, 0.3, 0.7) for qubit in range(qubits))
    circuit.add(gates.CNOT(qubit, qubit + 1) for qubit in range(qubits - 1))
    return circuit


def test_the_package_imports_no_framework():
    code = "import sys, paddle_like; print({'qibo', 'qiskit', 'pennylane'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_whole_circuit_is_one_call(monkeypatch):
    monkeypatch.setattr(qibo.backends._Global, "_backend", None)
    qibo.set_backend("paddle_like")
    assert qibo.get_backend().name == "paddle_like"
    assert qibo.backends.CliffordBackend().platform == "numpy"
    pl.profile()
    try:
        qibo.models.QFT(5)()
        assert [(row.function, row.calls) for row in pl.profile_rows()] == [("ApplyCircuit-CPU", 1)]
    finally:
        pl.profile(False)


@pytest.mark.parametrize("mixed", [False, True])
def test_gates_give_numpys_state_from_a_given_one(backends, random, mixed):
    def make():
        circuit = scrambled(4, mixed)
        for name in "H X Y Z S SDG T TDG SX SXDG I".split():
            circuit.add([getattr(gates, name)(1), gates.CRY(1, 3, 0.4)])
        circuit.add(getattr(gates, name)(2, 0.5) for name in "RX RY RZ U1 GPI2".split())
        circuit.add(getattr(gates, name)(3, 0) for name in "CY CZ SWAP ECR".split())
        for name in "CRX CRY CRZ CU1 RXX RYY RZZ RZX".split():
            circuit.add([getattr(gates, name)(2, 1, 0.6), gates.H(2)])
        circuit.add(
            [gates.TOFFOLI(3, 0, 1), gates.CCZ(1, 3, 2), gates.RY(0, 1).controlled_by(3, 1)]
        )
        circuit.add(gates.Unitary(np.arange(16).reshape(4, 4) / 10, 3, 1, check_unitary=False))
        return circuit

    start = random.normal(size=(16,) * (1 + mixed))
    before = start.copy()
    for maker in (make, lambda: make().fuse()):
        (ours, _), (theirs, _) = both(backends, maker, start)
        np.testing.assert_allclose(ours.state(), theirs.state(), atol=1e-11, strict=True)
        np.testing.assert_allclose(ours.probabilities([3, 0]), theirs.probabilities([3, 0]))
    assert (start == before).all()


def test_channels_and_callbacks_act_on_a_density_matrix(backends):
    def make():
        circuit = scrambled(4, True)
        circuit.add(gates.DepolarizingChannel((3, 0), 0.2))
        circuit.add(gates.PauliNoiseChannel((2, 1), [("XY", 0.1), ("ZI", 0.3)]))
        circuit.add(gates.CallbackGate(qibo.callbacks.EntanglementEntropy([0])))
        circuit.add([gates.AmplitudeDampingChannel(1, 0.3), gates.ResetChannel(2, [0.1, 0.2])])
        circuit.add([gates.ThermalRelaxationChannel(3, [1, 1.5, 0.2]), gates.H(3)])
        circuit.add(gates.DepolarizingChannel((0, 1, 2, 3), 0.1))
        return circuit

    (ours, first), (theirs, second) = both(backends, make)
    np.testing.assert_allclose(ours.state(), theirs.state(), atol=1e-13)
    assert first.queue[9].callback[:] == pytest.approx(second.queue[9].callback[:])


@pytest.mark.parametrize("qubits", [4, 14])
def test_a_seed_gives_numpys_samples(backends, qubits):
    def make():
        circuit = scrambled(qubits)
        circuit.add([gates.M(*range(qubits - 1, 1, -1)), gates.M(0, basis=gates.X)])
        return circuit

    for ask in (lambda x: x.samples().tolist(), lambda x: [*x.frequencies().items()]):
        ours, theirs = (ask(result) for result, _ in both(backends, make))
        assert ours == theirs


@pytest.mark.parametrize("mixed", [False, True])
def test_repeated_shots_are_numpys(backends, mixed):
    def make():
        circuit = scrambled(4, mixed)
        circuit.add(gates.PauliNoiseChannel((2, 0), [("XY", 0.1), ("ZI", 0.3)]))
        bits = circuit.add(gates.M(3, 1, collapse=True))
        circuit.add(gates.RX(0, theta=bits.symbols[0] + 2 * bits.symbols[1]))
        circuit.add([gates.H(1), gates.DepolarizingChannel(1, 0.3)])
        circuit.add([gates.M(2, 0, p0=0.1, p1=0.3), gates.M(1)])
        return circuit

    (ours, first), (theirs, second) = both(backends, make, None, 60)
    assert type(ours) is type(theirs) and ours.frequencies() == theirs.frequencies()
    np.testing.assert_array_equal(ours.samples(), theirs.samples())
    collapsed = [each.queue[8].result.samples(backend=backends[1]) for each in (first, second)]
    np.testing.assert_array_equal(*collapsed)
    if mixed:
        np.testing.assert_allclose(ours.state(), theirs.state(), atol=1e-13)


def test_symbolic_hamiltonians_and_single_gates_on_large_states(backends):
    values = []
    for backend in backends:
        x, y, z = (getattr(qibo.symbols, name) for name in "XYZ")
        form = 2 * x(0, backend=backend) * y(12, backend=backend) + z(3, backend=backend) + 1
        hamiltonian = qibo.hamiltonians.SymbolicHamiltonian(form, nqubits=13, backend=backend)
        circuit = scrambled(13)
        value = hamiltonian.expectation(circuit)
        values.append(
            [value, *backend.apply_gate(gates.CRX(9, 2, 1), circuit.final_state.state(), 13)]
        )
    np.testing.assert_allclose(*values, atol=1e-13)


def test_a_gpu_gives_expectation_values_without_copying_the_state(backends, monkeypatch):
    # Without a GPU, the same path runs on the CPU.
    monkeypatch.setattr(pl._core, "gpu_count", lambda: 1)
    values, states = [], []
    for backend in backends:
        x, y, z = (getattr(qibo.symbols, name) for name in "XYZ")
        circuit = scrambled(18)
        forms = [2 * x(0, backend=backend) * y(17, backend=backend) + 1, z(3, backend=backend)]
        sums = [qibo.hamiltonians.SymbolicHamiltonian(f, 18, backend=backend) for f in forms]
        values.append([each.expectation(circuit) for each in sums])
        result = circuit.final_state
        assert getattr(result, "is_made", None) is (False if backend is backends[0] else None)
        circuit.set_parameters([(0, 0, 0)] * 18)
        states.append(pickle.loads(pickle.dumps(result)).state())
        assert result.to_dict()["dtype"] == "QuantumState"
    np.testing.assert_allclose(*values, atol=1e-13)
    np.testing.assert_allclose(*states, atol=1e-13)


def test_settings_are_honoured_or_refused():
    backend = pickle.loads(pickle.dumps(pl.MetaBackend.load(dtype="complex64")))
    backend.set_threads(2)
    assert backend.execute_circuit(scrambled()).state().dtype == np.complex64
    with pytest.raises(ValueError, match="/GPU:9"):
        backend.set_device("/GPU:9")
    with pytest.raises(ValueError, match="numba"):
        pl.MetaBackend.load(platform="numba")


def test_the_gpu_gives_numpys_state(gpu, backends):
    on_gpu = pl.MetaBackend.load(platform="gpu")
    (ours, _), (theirs, _) = both([on_gpu, backends[1]], lambda: scrambled(12))
    np.testing.assert_allclose(ours.state(), theirs.state(), atol=1e-13)

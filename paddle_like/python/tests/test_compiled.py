import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import paddle_like as pl

HEAD = 'OPENQASM 3; include "stdgates.inc"; '
BELL = HEAD + "input float b; input float a; qubit[2] q; ry(a) q[0]; cx q[0], q[1]; p(b) q[1];"
SUMS = "Z1, X0 X1"


def values_of(b, a):
    return np.stack(np.broadcast_arrays(np.cos(a), np.sin(a) * np.cos(b)), -1)


def close(actual, expected, tolerance=1e-12):
    assert actual.shape == np.shape(expected)
    np.testing.assert_allclose(actual, expected, atol=tolerance, rtol=0)


def differences(function, theta):
    steps = 1e-5 * np.eye(len(theta))
    return ((function(theta + steps) - function(theta - steps)) / 2e-5).T


def test_every_method_answers_in_the_library_of_theta(library, random):
    program = pl.compile(BELL, SUMS)
    assert program.parameters == ["b", "a"]
    theta = random.normal(size=(3, 1, 2))
    b, a = theta[..., 0], theta[..., 1]
    given = library.array(theta)
    values, gradients = program.value_and_grad(given)
    samples = program.sample(given, shots=4000, seed=3)
    for result in (values, gradients, samples, program.state(given), program.unitary(given)):
        assert type(result) is type(given) and result.device == given.device
    close(library.host(values), values_of(b, a))
    close(library.host(program.expectation(given)), values_of(b, a))
    close(library.host(gradients)[..., 1, 0], -np.sin(a) * np.sin(b))
    states = library.host(program.state(given))
    close(states[..., 3], np.sin(a / 2) * np.exp(1j * b))
    close(library.host(program.unitary(given))[..., 0], states)
    samples = library.host(samples)
    assert samples.dtype == np.int64 and set(samples.flat) == {0, 3}
    close(samples.mean(-1) / 3, np.sin(a / 2) ** 2, 0.04)
    assert (samples == program.sample(theta, shots=4000, seed=3)).all()
    assert (samples != library.host(program.sample(given, shots=4000))).any()


@pytest.mark.parametrize("precision", ["double", "single"])
def test_initial_states_broadcast_and_are_kept(library, random, precision):
    program = pl.compile(BELL, SUMS, precision=precision)
    theta = random.normal(size=(3, 1, 2)).astype("float32")
    initial = random.normal(size=(2, 4))
    given = library.array(initial)
    states = library.host(program.state(library.array(theta), given))
    assert states.dtype == {"double": complex, "single": np.complex64}[precision]
    close(states, np.einsum("bij,kj->bki", program.unitary(theta[:, 0]), initial), 1e-5)
    values = library.host(program.expectation(theta, initial=given))
    assert values.dtype == float
    close(values, pl.call("Expectation", states, observables=SUMS), 1e-5)
    close(library.host(given), initial, 0)


def test_a_dictionary_takes_numbers_batches_and_arrays(library):
    program = pl.compile(BELL, SUMS)
    close(program.expectation({"a": 1, "b": 2.0}), values_of(2, 1))
    batch = np.array([0.1, 0.2, 0.3])
    close(
        library.host(program.expectation({"a": library.array(batch), "b": 2})), values_of(2, batch)
    )


def test_without_parameters_theta_is_left_out(library):
    program = pl.compile(HEAD + "qubit q; x q;", "Z0")
    close(program.state(), [0, 1])
    close(program.unitary(), [[0, 1], [1, 0]])
    values, gradients = program.value_and_grad(initial=library.array(np.eye(2)))
    close(library.host(values), [[-1], [1]])
    assert tuple(gradients.shape) == (2, 1, 0)


def test_host_arrays_can_run_on_the_gpu(gpu):
    program = pl.compile(BELL, SUMS, device="gpu")
    close(program.value_and_grad([2, 1])[0], values_of(2, 1))
    close(program.state([0, np.pi]), [0, 0, 0, 1])


@pytest.mark.parametrize(
    ("theta", "message"),
    [
        (None, "parameter b has no value"),
        ([1], "parameter a has no value"),
        ([1, 2, 3], r"must be \(..., 2\)"),
        ({"b": 1}, "parameter a has no value"),
        ({"a": 1, "b": 2, "c": 3}, "no parameter c"),
        ({"a": 1, "b": 2, "c": [3, 4]}, "no parameter c$"),
        ([[1, 2], [3, np.inf]], "parameter a is inf"),
        ({"a": 1, "b": np.nan}, "parameter b is nan"),
        ([1j, 2], "real numbers"),
    ],
)
def test_bad_parameters_are_named(theta, message):
    with pytest.raises((ValueError, pl.Error), match=message):
        pl.compile(BELL, SUMS).value_and_grad(theta)


def test_other_refusals():
    with pytest.raises(pl.Error, match="qubit 1 has a measurement in mid-circuit"):
        pl.compile(BELL + "bit c; c = measure q[1]; h q[1];")
    with pytest.raises(pl.Error, match="qubit 2"):
        pl.compile(BELL, "Z2")
    with pytest.raises(pl.Error, match="no observables"):
        pl.compile(BELL).expectation([1, 2])
    with pytest.raises(ValueError, match="do not broadcast"):
        pl.compile(BELL).state(np.ones((3, 2)), np.ones((2, 4)))
    with pytest.raises(pl.Error, match=r"with a=1\.5 an angle is"):
        pl.compile(BELL + "rx(arccos(a)) q[0];").sample([[0, 0], [0, 1.5]])
    for qubits in (40, 60):
        with pytest.raises(pl.Error, match="out of memory"):
            pl.compile(HEAD + f"input float a; qubit[{qubits}] q; rx(a) q;", "Z0").value_and_grad(
                [1]
            )
    with pytest.raises(pl.Error, match="resets or initialises"):
        pl.compile(HEAD + "qubit q; reset q; h q;").unitary()


def test_threads_share_a_program_and_it_pickles(random):
    weights = {"Z1 + 1e-1": 2, "I": -0.2}
    program = pl.compile(BELL, iter([weights, "X0 X1"]))
    weights.clear()
    program = pickle.loads(pickle.dumps(program))
    theta = random.normal(size=(200, 2))
    with ThreadPoolExecutor(4) as pool:
        close(np.array([*pool.map(program.expectation, theta)]), values_of(*theta.T) * [2, 1])


def test_qiskit_keeps_its_order_its_vectors_and_its_observables(random):
    qiskit = pytest.importorskip("qiskit")
    from qiskit.circuit.library import PauliEvolutionGate, efficient_su2
    from qiskit.quantum_info import SparseObservable, SparsePauliOp, Statevector

    circuit = qiskit.QuantumCircuit(8)
    circuit.initialize(np.array([1, 2j, 2, 4]) / 5, [6, 7])
    circuit.compose(efficient_su2(8, reps=1), inplace=True)
    time = qiskit.circuit.Parameter("t")
    circuit.append(PauliEvolutionGate(SparsePauliOp(["XZ", "ZZ"], [0.3, 1]), time.sin()), [0, 5])
    circuit.append(
        qiskit.circuit.library.UGate(time, 2 * time, 1).control(2, annotated=True), [1, 2, 5]
    )
    energy = SparsePauliOp.from_sparse_list([("XY", [0, 5], 0.5), ("Z", [7], 2)], 8)
    observables = [energy, energy.to_matrix(sparse=True), SparseObservable("0+0r100X")]
    program = pl.compile(circuit, observables)
    assert program.parameters == [each.name for each in circuit.parameters]
    theta = random.normal(size=len(program.parameters))
    values, gradients = program.value_and_grad({time: theta[0], "θ": theta[1:]})
    parameters = dict(zip(program.parameters, theta, strict=True))
    close(values, pl.simulate(circuit, observables=observables, parameters=parameters).expectations)
    close(values[0], Statevector(program.state(theta)).expectation_value(energy).real)
    close(gradients, differences(program.expectation, theta), 1e-8)


def test_idle_qubits_cost_nothing_until_a_state_is_wanted():
    qiskit = pytest.importorskip("qiskit")
    for width in (4, 127):
        circuit = qiskit.QuantumCircuit(width)
        circuit.ry(qiskit.circuit.Parameter("a"), width - 2)
        program = pl.compile(circuit, f"Z{width - 2} Z0 + X1")
        close(program.value_and_grad([1])[1], [[-np.sin(1)]])
        if width == 4:
            assert program.sample([np.pi], shots=1) == 4
    with pytest.raises(pl.Error, match="127 qubits"):
        program.state([1])


def test_cirq_sorts_its_symbols():
    cirq = pytest.importorskip("cirq")
    import sympy

    a, b = cirq.LineQubit.range(2)
    y, x = sympy.symbols("y x")
    circuit = cirq.Circuit(cirq.X(a) ** y, cirq.CX(a, b) ** (2 * x), cirq.FSimGate(x, y)(a, b))
    program = pl.compile(circuit, cirq.Z(b) + cirq.Y(a))
    assert program.parameters == ["x", "y"]
    theta = np.array([0.3, 0.4])
    close(
        program.value_and_grad({x: 0.3, y: 0.4})[1], differences(program.expectation, theta), 1e-8
    )


def test_random_circuits_agree_with_pennylane(random):
    qml = pytest.importorskip("pennylane")
    gates = {
        "rx": qml.RX, "ry": qml.RY, "rz": qml.RZ, "p": qml.PhaseShift, "u3": qml.U3,
        "crx": qml.CRX, "cry": qml.CRY, "crz": qml.CRZ, "cp": qml.ControlledPhaseShift,
        "rxx": qml.IsingXX, "ryy": qml.IsingYY, "rzz": qml.IsingZZ,
        "h": qml.Hadamard, "cx": qml.CNOT, "ccx": qml.Toffoli, "swap": qml.SWAP, "t": qml.T,
    }  # fmt: skip
    for qubits in (3, 6, 10):
        chosen = [
            (name, random.permutation(qubits)[: gates[name].num_wires].tolist(),
             random.integers(6, size=(gates[name].num_params, 2)))
            for name in random.choice([*gates], 80)
        ]  # fmt: skip
        text = HEAD + "".join(f"input float x{i};" for i in range(6)) + f"qubit[{qubits}] q;"
        for name, wires, pairs in chosen:
            angles = ",".join(f"x{i} * cos(x{j})" for i, j in pairs)
            text += f"{name}({angles}) " + ",".join(f"q[{wire}]" for wire in wires) + ";"
        energy = qml.X(0) @ qml.Z(2) + 0.5 * qml.Y(1) - qml.Z(qubits - 1)

        @qml.qnode(qml.device("default.qubit", wires=qubits))
        def theirs(x, chosen=chosen, energy=energy):
            for name, wires, pairs in chosen:
                gates[name](*(x[i] * qml.numpy.cos(x[j]) for i, j in pairs), wires=wires)
            return qml.expval(energy)

        theta = qml.numpy.array(random.normal(size=6))
        values, gradients = pl.compile(text, energy).value_and_grad(theta)
        close(values[0], theirs(theta), 1e-10)
        close(gradients[0], qml.grad(theirs)(theta), 1e-10)


def test_the_functions_take_any_observables():
    sparse = pytest.importorskip("scipy.sparse")
    z1 = sparse.csr_array(np.diag([1.0, 1, -1, -1]))
    function = pl.Function("CircuitGradient", circuit=BELL, observables=[z1, {"X0 X1": 1}])
    close(pickle.loads(pickle.dumps(function))([2, 1])[0], values_of(2, 1))


@pytest.mark.parametrize("precision", ["double", "single"])
def test_the_cross_check_accepts_derivatives_that_vanish(precision, tmp_path):
    program = pl.compile(BELL + "h q; h q; rx(1000 * a) q;", SUMS, precision=precision)
    pl.cross_check(folder=tmp_path)
    try:
        for theta in ([0, 0], [np.pi, np.pi / 2], [0.3, 0.4]):
            program.value_and_grad(theta)
            program.expectation(theta, [0, 30, 40, 0])
        summary = pl.cross_check_summary()
    finally:
        pl.cross_check(0)
    assert (summary.checked, summary.mismatches) == (6, 0)


def test_entropy_is_in_bits(library, random):
    states = np.zeros((2, 8), complex)
    states[0, [0, 5]] = 3, 3j
    states[1, 2] = 1
    for qubits, bits in [(0, 1), ([1], 0), ([2, 1], 1), ([0, 2], 0), ([], 0), (range(3), 0)]:
        close(library.host(pl.entropy(library.array(states), qubits)), [bits, 0])
    state = random.normal(size=32) + 1j * random.normal(size=32)
    weights = np.linalg.svd(state.reshape(8, 4) / np.linalg.norm(state))[1] ** 2
    close(library.host(pl.entropy(library.array(state), [2, 3, 4])), -weights @ np.log2(weights))
    with pytest.raises(pl.Error, match="qubit 5 is out of range"):
        pl.entropy(library.array(state), [0, 1, 2, 5])

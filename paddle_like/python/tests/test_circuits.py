import multiprocessing
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle_like as pl

HEAD = 'OPENQASM 2.0; include "qelib1.inc";'
BELL = HEAD + "qreg q[2]; creg c[2]; h q[0]; cx q[0], q[1]; measure q -> c;"


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_the_commands_flags(request, tmp_path, device):
    if device == "gpu":
        request.getfixturevalue("gpu")
    path = tmp_path / "bëll.qasm"
    path.write_text(BELL)
    result = pl.simulate(
        path, device=device, shots=100, seed=3, top=2, observables=["Z0 Z1", "X0"], state=True
    )
    assert (result.qubits, result.device, result.seed) == (2, device, 3)
    assert result.counts.keys() == {"00", "11"} and sum(result.counts.values()) == 100
    assert result.top == pytest.approx({"00": 0.5, "11": 0.5})
    assert result.expectations == pytest.approx([1, 0])
    assert_allclose(result.state, np.array([1, 0, 0, 1]) / 2**0.5)
    assert pl.simulate(BELL, shots=100, seed=3).counts == result.counts
    saved = pl.simulate(str(path), device=device, precision="single", state=tmp_path / "state.npy")
    assert np.load(tmp_path / "state.npy").dtype == saved.state.dtype == np.complex64
    assert "2 qubits" in pl.simulate(BELL, plan_only=True).plan
    assert "1 exchanges" in pl.simulate(HEAD + "qreg q[40]; h q;", plan_only=True, ranks=8).plan


@pytest.mark.parametrize(
    ("error", "words", "circuit", "flags"),
    [
        (pl.Error, "missing.qasm", "missing.qasm", {}),
        (pl.Error, "1:47.*not defined", HEAD + "qreg q[1]; hh q;", {}),
        (pl.Error, "no parameter", BELL, {"parameters": {"x": 1}}),
        (ValueError, "device must be", BELL, {"device": "cuda"}),
        (ValueError, "shots must be", BELL, {"shots": -1}),
        (TypeError, "this is a int", 7, {}),
    ],
)
def test_mistakes_are_exceptions(error, words, circuit, flags):
    with pytest.raises(error, match=words):
        pl.simulate(circuit, **flags)


def test_a_state_is_refused_before_gates_are_expanded(tmp_path):
    text = "qreg q[60]; gate g(x) a { U(1/x,0,0) a; } g(0) q;"
    path = tmp_path / "large.qasm"
    path.write_text(text)
    for circuit in (text, path):
        with pytest.raises(pl.Error, match="60 qubits in complex128 need"):
            pl.simulate(circuit)
        with pytest.raises(pl.Error, match="division by zero"):
            pl.simulate(circuit, plan_only=True)


def test_freed_memory_counts_as_room_under_a_ulimit():
    script = """
import re, resource, paddle_like as pl
pl.simulate("qreg q[20]; U(1,0,0) q;", device="cpu", top=1)
used = int(re.search("VmData:(.*)kB", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (used + (300 << 20),) * 2)
blocks = [bytes(60000) for _ in range(4500)]
del blocks[:-1]  # The last keeps the heap from shrinking.
print(pl.simulate("qreg q[23];", device="cpu", top=1).top)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == str({"0" * 23: 1.0}) + "\n", done.stderr


def test_qiskit():
    qiskit = pytest.importorskip("qiskit")
    info = pytest.importorskip("qiskit.quantum_info")
    angles = qiskit.circuit.ParameterVector("θ", 11)
    circuit = qiskit.QuantumCircuit(3, global_phase=0.3)
    for i, angle in reversed(list(enumerate(angles))):
        circuit.ry(angle, i % 3)
        circuit.rzz(angle / 2, i % 3, (i + 1) % 3)
    circuit.ccx(0, 2, 1)
    values = np.linspace(0.1, 2, 11)
    expected = info.Statevector(circuit.assign_parameters(values)).data
    given = dict(zip(angles, values, strict=True))
    assert_allclose(pl.simulate(circuit, parameters=given, state=True).state, expected, atol=1e-13)
    with pytest.raises(ValueError, match=r"θ\[0\] has no value"):
        pl.simulate(circuit)

    apply = pl.Function("ApplyCircuit", circuit=circuit)
    for _ in range(2):
        state = np.eye(8, dtype=complex)[0]
        assert_allclose(apply(values, out=state), expected, atol=1e-13)


def test_cirq():
    cirq = pytest.importorskip("cirq")
    sympy = pytest.importorskip("sympy")
    a, b, c = cirq.LineQubit.range(3)
    circuit = cirq.Circuit(cirq.rx(sympy.Symbol("t"))(a), cirq.CNOT(a, c), cirq.Y(b) ** 0.3)
    bound = cirq.resolve_parameters(circuit, {"t": 1})
    expected = bound.final_state_vector(qubit_order=[c, b, a], dtype=np.complex128)
    state = pl.simulate(circuit, parameters={"t": 1}, state=True).state
    assert abs(np.vdot(state, expected)) == pytest.approx(1, abs=1e-13)
    measured = cirq.Circuit(cirq.X(a), cirq.measure(a, b, key="m"))
    assert pl.simulate(measured, shots=5).counts == {"01": 5}


def test_qibo():
    qibo = pytest.importorskip("qibo")
    gates = qibo.gates
    circuit = qibo.Circuit(3)
    circuit.add([gates.H(0), gates.RY(2, 1.0), gates.CU3(0, 1, 1, 1.5, 1.5), gates.I(0, 1)])
    circuit.add([gates.fSim(2, 0, 0.3, 0.4), gates.H(0).controlled_by(1, 2), gates.CNOT(2, 1)])
    expected = circuit().state().reshape(2, 2, 2).T.ravel()
    assert_allclose(pl.simulate(circuit, state=True).state, expected, atol=1e-14)
    state = np.eye(8, dtype=complex)[0]
    assert_allclose(pl.call("ApplyCircuit", out=state, circuit=circuit), expected, atol=1e-14)
    measured = qibo.Circuit(3)
    measured.add([gates.X(2), gates.M(2, 1), gates.M(0)])
    assert pl.simulate(measured, shots=5).counts == {"0 01": 5}


def test_qiskits_library_gates_layouts_and_branches():
    qiskit = pytest.importorskip("qiskit")
    info = pytest.importorskip("qiskit.quantum_info")
    library = pytest.importorskip("qiskit.circuit.library")
    circuit = qiskit.QuantumCircuit(4)
    circuit.prepare_state(info.random_statevector(4, seed=1), [2, 0])
    circuit.append(library.UnitaryGate(info.random_unitary(4, seed=2)).control(), [0, 3, 1])
    circuit.append(library.DiagonalGate([1j, -1]), [3])
    circuit.ryy(0.3, 1, 2)
    expected = info.Statevector(circuit).data
    assert_allclose(pl.simulate(circuit, state=True).state, expected, atol=1e-9)

    small = qiskit.QuantumCircuit(2)
    small.x(0)
    placed = qiskit.transpile(small, coupling_map=[[0, 1], [1, 2]], initial_layout=[0, 1])
    assert pl.simulate(placed, top=1).top == pytest.approx({"001": 1})

    branching = qiskit.QuantumCircuit(2, 2)
    branching.h(0)
    branching.measure(0, 0)
    with branching.if_test((branching.clbits[0], 1)):
        branching.x(1)
    branching.measure(1, 1)
    assert pl.simulate(branching, seed=1).counts.keys() == {"00", "11"}


def count_qubits(text):
    return pl.simulate(text, device="cpu").qubits


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_threads_of_its_own():
    text = HEAD + "qreg q[20]; h q;"
    count_qubits(text)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_qubits, [text]).get(60) == 20


@pytest.mark.parametrize("through", ["simulate", "call"])
def test_an_interrupt_stops_a_long_circuit(request, tmp_path, through):
    # A shell starts its background jobs with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    # It ends where it began, in minutes.
    gates = 2000 * [f"h q[{i}]; cx q[{i}], q[{(7 * i + 1) % 24}];" for i in range(24)]
    back = [";".join(pair.split(";")[1::-1]) + ";" for pair in reversed(gates)]
    text = HEAD + "qreg q[24];" + "".join(gates + back)
    state = np.zeros(2**24, np.complex64)
    state[0] = 1
    apply = pl.Function("ApplyCircuit", qasm=text)
    # The timer's thread can run only if the call has released the GIL.
    threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        if through == "simulate":
            pl.simulate(text, device="cpu", state=tmp_path / "end.npy")
        else:
            apply(out=state)
    assert not list(tmp_path.iterdir())
    assert through == "simulate" or abs(state[0] - 1) > 0.1

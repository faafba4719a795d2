import signal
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
    circuit = qibo.Circuit(3)
    circuit.add([qibo.gates.X(0), qibo.gates.RY(1, 1.0), qibo.gates.CNOT(1, 2)])
    expected = {"001": np.cos(0.5) ** 2, "111": np.sin(0.5) ** 2}
    assert pl.simulate(circuit, top=2).top == pytest.approx(expected)


@pytest.mark.parametrize("through", ["simulate", "call"])
def test_an_interrupt_stops_a_long_circuit(through):
    layer = "".join(f"rx(1) q[{i}]; cx q[{i}], q[{(7 * i + 1) % 24}];" for i in range(24))
    text = HEAD + "qreg q[24];" + 3000 * layer
    state = np.zeros(2**24, np.complex64)
    apply = pl.Function("ApplyCircuit", qasm=text)
    # The timer's thread can run only if the call has released the GIL.
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt) as caught:
        pl.simulate(text, device="cpu") if through == "simulate" else apply(out=state)
    assert "paddle_like" in str(caught.traceback[-1].path)

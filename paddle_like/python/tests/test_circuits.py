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


def test_an_include_is_found_beside_the_file_and_never_replaced(tmp_path, monkeypatch):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/mine.inc").write_text("gate g a { U(pi, 0, pi) a; }")
    (tmp_path / "job/c.qasm").write_text('OPENQASM 2.0; include "mine.inc"; qreg q[1]; g q[0];')
    (tmp_path / "mine.inc").write_text("gate g a { U(0, 0, 0) a; }")
    monkeypatch.chdir(tmp_path)
    state = pl.call("ApplyCircuit", circuit="job/c.qasm", out=np.array([1, 0], complex))
    assert_allclose(abs(state), [0, 1], atol=1e-15)
    for source in ("job/c.qasm", "job/../job/mine.inc"):
        with pytest.raises(pl.Error, match="that is the circuit's file"):
            pl.simulate("job/c.qasm", state=source)


def test_a_reset_cannot_be_applied_to_any_state():
    with pytest.raises(pl.Error, match="a reset"):
        pl.Function("ApplyCircuit", qasm=HEAD + "qreg q[1]; reset q; h q;")


def peak_kilobytes(script):
    script = f"import numpy as np, paddle_like as pl\n{script}\n"
    script += "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return int(subprocess.check_output([sys.executable, "-c", script]))


def test_memory_does_not_grow_with_measurements():
    rounds = "h q[1]; z q[0]; cx q[1], q[2]; measure q[0] -> c[0];"
    script = f"pl.simulate('{HEAD} qreg q[16]; creg c[1];' + {{}} * '{rounds}' + 'x q;', shots=1)"
    assert peak_kilobytes(script.format(600)) < peak_kilobytes(script.format(50)) + 50_000


def test_memory_does_not_grow_as_batch_times_angles():
    text = "'OPENQASM 3; input float t; qubit q;' + 1000 * 'U(t, t, t) q;'"
    script = (
        f"pl.call('ApplyCircuit', np.ones(({{0}}, 1)), qasm={text}, out=np.ones(({{0}}, 2), 'D'))"
    )
    assert peak_kilobytes(script.format(3000)) < peak_kilobytes(script.format(1)) + 50_000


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
    assert through == "simulate" or np.isnan(state).all() or state[0] == 1


def test_a_call_reads_its_includes_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = 'OPENQASM 2.0; include "m.inc"; qreg q[1]; g q[0];'
    for angle, expected in [("pi", [0, 1]), ("0", [1, 0])]:
        (tmp_path / "m.inc").write_text(f"gate g a {{ U({angle}, 0, 0) a; }}")
        state = pl.call("ApplyCircuit", qasm=text, out=np.array([1, 0j]))
        assert np.allclose(state, expected)

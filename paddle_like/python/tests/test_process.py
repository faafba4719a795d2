"""The package in a process that has threads, signals, children and an end."""

import os
import subprocess
import sys
import textwrap

import pytest

import paddle_like as pl

PRELUDE = """
import atexit, os, signal, sys, threading, time
import numpy as np

def qasm(qubits, layers):
    layer = "".join(f"ry(0.9) q[{k}]; cz q[{k}], q[{(k + 7) % qubits}];" for k in range(qubits))
    return f'OPENQASM 2.0; include "qelib1.inc"; qreg q[{qubits}];' + layer * layers

def zero_state(qubits):
    return np.eye(1, 2**qubits, dtype=complex)[0]

def keep_calling(action):
    started = threading.Event()
    def work():
        started.set()
        while True:
            action()
    threading.Thread(target=work, daemon=True).start()
    started.wait()

def in_a_child(action):
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        os._exit(0 if action() else 1)
    assert os.waitpid(child, 0)[1] == 0
"""


def python(source, first="", status=0):
    script = f"{PRELUDE}{first}\nimport paddle_like as pl\n{textwrap.dedent(source)}"
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"OMP_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == status, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "action",
    [
        "pl.matmul(a[:2, :2], a[:2, :2])",
        "pl.call('MulOp', a, a, add_to=True)",
        "pl.qr(a)",
        "pl.call('ApplyCircuit', qasm=qasm(18, 300), out=zero_state(18))",
        "pl.simulate(qasm(18, 300), device='cpu')",
        # This one would take days.
        "pl.call('Contract-REF', a, a, a, expr='ab,cd,ef->')",
    ],
)
def test_exit_while_daemon_threads_compute(action):
    source = f"""
        a = np.ones((200, 200))
        for _ in range(2):
            keep_calling(lambda: {action})
        time.sleep(0.2)
        print("done")
        sys.exit(3)
    """
    assert python(source, status=3) == "done\n"


def test_an_exit_function_may_wait_for_a_thread_that_calls():
    source = """
        go = threading.Event()
        thread = threading.Thread(target=lambda: go.wait() and print(pl.matmul([2.0], [3.0])))
        thread.daemon = True
        thread.start()
    """
    assert python(source, first="atexit.register(lambda: (go.set(), thread.join()))") == "6.0\n"


def test_a_fork_while_another_thread_is_in_the_same_function():
    source = """
        a = np.ones((300, 300))
        multiply = pl.Function("MulOp")
        apply = pl.Function("ApplyCircuit", qasm=qasm(16, 20))
        want = apply(out=zero_state(16))
        multiply(a, a)  # so that this thread has a team of OpenMP's
        keep_calling(lambda: multiply(a, a))
        keep_calling(lambda: apply(out=zero_state(16)))
        for _ in range(5):
            in_a_child(lambda: (multiply(a, a) == 300).all())
            in_a_child(lambda: (apply(out=zero_state(16)) == want).all())
    """
    python(source)


def test_a_signal_handler_calls_the_function_that_it_interrupts():
    source = """
        states = np.tile(zero_state(18), (2, 1))
        long, nested = qasm(18, 500), []

        def handle(number, frame):
            if np.count_nonzero(states[0]) > 1 and not nested:
                nested.append(pl.call("ApplyCircuit", qasm=qasm(2, 0), out=zero_state(2)))
                in_a_child(lambda: pl.matmul([2.0], [3.0]) == 6)

        pl.call("ApplyCircuit", qasm=long, out=states[1])
        signal.signal(signal.SIGALRM, handle)
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        pl.call("ApplyCircuit", qasm=long, out=states[0])
        signal.setitimer(signal.ITIMER_REAL, 0)
        assert (nested[0] == zero_state(2)).all() and (states[0] == states[1]).all()
    """
    python(source)


def test_a_call_within_a_call_keeps_its_keys_to_itself():
    class Nesting:
        def __array__(self, dtype=None, copy=None):
            return pl.einsum("ij->ij", [[1.0, 2], [3, 4]])

    assert pl.einsum("ij->ji", Nesting()).tolist() == [[1, 3], [2, 4]]


def test_the_module_needs_no_more_than_openmp_4_5():
    with open(pl._core.__file__, "rb") as module:
        assert b"OMP_5." not in module.read()


def test_a_child_simulates_on_the_cpu_after_its_parent_used_a_gpu():
    if not pl.gpu_count():
        pytest.skip("no GPU")
    source = """
        pl.simulate(qasm(18, 10), shots=1, device="gpu")
        assert pl.simulate(qasm(18, 10), shots=1).device == "gpu"
        in_a_child(lambda: pl.simulate(qasm(18, 10), shots=1).device == "cpu")
    """
    python(source)


def test_after_pytorch_and_its_openmp():
    pytest.importorskip("torch")
    source = """
        a = np.ones((300, 300))
        assert (pl.matmul(a, a) == 300).all()
        in_a_child(lambda: (pl.matmul(a, a) == 300).all() and pl.einsum("ij->", a) == 90000)
    """
    python(source, first="import torch")

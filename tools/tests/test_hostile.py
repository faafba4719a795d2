"""Small files that claim huge sizes are refused, with the command held to 1 GB of memory."""

import os
import subprocess

import numpy as np
import pytest

MTX = "%%MatrixMarket matrix "
QASM = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2];'
INPUT = 'OPENQASM 3; include "stdgates.inc"; input float w; qubit[20] q;'
LONG_ANGLE = "+".join("w" * 500)


def npy(shape):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    return "\x93NUMPY\x01\x00\x76\x00" + header


def doubling(levels, body):
    gates = "".join(f"gate g{i + 1} a {{ g{i} a; g{i} a; }}" for i in range(levels))
    return f"{QASM} gate g0 a {{ {body} }} {gates} g{levels} q;"


def with_angle(levels, body, angle):
    gates = "".join(f"gate g{i + 1}(x) a {{ g{i}(x) a; g{i}(x) a; }}" for i in range(levels))
    return f"{INPUT} gate g0(x) a {{ {body} }} {gates} g{levels}({angle}) q[0];"


def with_many_angles(levels, angle):
    names = ",".join(f"x{i}" for i in range(1000))
    gates = "".join(
        f"gate g{i + 1}({names}) a {{ g{i}({names}) a; g{i}({names}) a; }}" for i in range(levels)
    )
    first = f"gate g0({names}) a {{ }}"
    return f"{INPUT} {first} {gates} g{levels}({','.join([angle] * 1000)}) q[0];"


FILES = {
    "shape.npy": (npy((10**6, 10**6)), "truncated"),
    "overflow.npy": (npy((2**40, 2**40)), "limit is 2^63"),
    "header.npy": ("\x93NUMPY\x02\x00\xff\xff\xff\xff", "limit is 1048576"),
    "entries.mtx": (MTX + "coordinate real general\n9 9 2000000000\n1 1 1\n", "truncated"),
    "rows.mtx": (MTX + "coordinate real general\n2000000000 2000000000 0\n", "out of memory"),
    "dense.mtx": (MTX + "array real symmetric\n40000 40000\n1\n", "truncated"),
    "qubits.qasm": ("qreg q[4000000000];", "limit of 100000 qubits"),
    "state.qasm": ("qreg q[40]; U(1,2,3) q;", "40 qubits in complex128 need"),
    "bits.qasm": ("qreg q[1]; creg c[4000000000];", "limit of 16777216 bits"),
    "doubling.qasm": (doubling(100, "x a;"), "more than 20000000 operations"),
    "empty.qasm": (doubling(100, ""), "more than 20000000 operations"),
    "gates.qasm": (doubling(21, "h a;"), "out of memory on the host"),
    "angle.qasm": (with_angle(17, "p(x) a;", LONG_ANGLE), "more than 100000000 operations"),
    "passed.qasm": (with_angle(22, "", LONG_ANGLE), "more than 100000000 operations"),
    "state_first.qasm": (with_angle(22, "", LONG_ANGLE) + "qubit[40] r;", "60 qubits in"),
    "many.qasm": (with_many_angles(22, "1"), "more than 20000000 operations"),
    "many_long.qasm": (with_many_angles(12, LONG_ANGLE), "more than 100000000 operations"),
    "nested.qasm": (QASM + "rx(" + "(" * 100000 + "1) q;", "nests more than 256"),
    "itself.qasm": ('include "itself.qasm";', "include itself"),
}
EXPRESSIONS = {
    "limit is 2^63": "a,b,c,d,e,f,g->abcdefg",
    "out of memory": "a,b,c,d->abcd",
    "32 operands": "i," * 50000 + "i",
}


def assert_refused(folder, cause, *words):
    np.save(folder / "a.npy", np.ones(1000))
    capped = ["sh", "-c", 'ulimit -d 1000000; exec "$@"', "sh", os.environ["PADDLE_LIKE_COMMAND"]]
    threads = {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run(
        [*capped, *words], cwd=folder, env=os.environ | threads, capture_output=True, timeout=120
    )
    assert done.returncode == 2 and done.stderr.startswith(b"paddle_like: "), done.stderr
    assert cause.encode() in done.stderr


@pytest.mark.parametrize("name", FILES)
def test_files(tmp_path, name):
    text, cause = FILES[name]
    (tmp_path / name).write_text(text, encoding="latin-1")
    if name.endswith(".qasm"):
        assert_refused(tmp_path, cause, "simulate", name)
    else:
        assert_refused(tmp_path, cause, "run", "MulOp-CPU", f"--in={name},a.npy", "--out=c.npy")


@pytest.mark.parametrize("cause", EXPRESSIONS)
def test_expressions(tmp_path, cause):
    expr = EXPRESSIONS[cause]
    inputs = ",".join(["a.npy"] * min(expr.count(",") + 1, 7))
    words = ["run", "Contract-CPU", f"--in={inputs}", "--out=c.npy", f"expr={expr}"]
    assert_refused(tmp_path, cause, *words)


@pytest.mark.parametrize(
    ("qubits", "flag", "cause"),
    [
        (40, "--device=cpu", "available"),
        (10, "--device=gpu", "no GPU"),
        (10, "--shots=130000000", "division by zero"),
    ],
)
def test_only_a_hopeless_state_is_refused_unexpanded(tmp_path, monkeypatch, qubits, flag, cause):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    (tmp_path / "a.qasm").write_text(f"qreg q[{qubits}]; gate g(x) a {{ U(1/x,0,0) a; }} g(0) q;")
    assert_refused(tmp_path, cause, "simulate", "a.qasm", flag)


def test_no_ulimit_hangs_the_start():
    errors = []
    for kibibytes in range(100_000, 700_000, 40_000):
        capped = ["sh", "-c", f'ulimit -d {kibibytes}; OMP_NUM_THREADS=2 exec "$0" --version']
        done = subprocess.run(
            [*capped, os.environ["PADDLE_LIKE_COMMAND"]], capture_output=True, timeout=60
        )
        errors.append(done.stderr)
    assert any(b"lower OMP_NUM_THREADS" in error for error in errors) and done.returncode == 0


def test_a_register_does_not_multiply_a_calls_angles(tmp_path):
    gate = f"gate g({','.join(f'x{i}' for i in range(1000))}) a {{ h a; }}"
    calls = f"g({','.join('1' * 1000)}) r;" * 500
    (tmp_path / "a.qasm").write_text(f"{QASM} qreg r[60]; {gate} {calls}")
    assert_refused(tmp_path, "62 qubits in complex128 need", "simulate", "a.qasm")

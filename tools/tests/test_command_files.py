"""Files as other programs write them, and files that the command must not lose."""

import gzip
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

COMMAND = os.path.abspath(os.environ["PADDLE_LIKE_COMMAND"])
MTX = "%%MatrixMarket matrix "


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.qasm").write_text('OPENQASM 2.0; include "g.inc"; qreg q[1]; g q[0];')
    Path("g.inc").write_text("gate g a { U(pi, 0, pi) a; }")
    Path("s.mtx").write_text(MTX + "coordinate real general\n2 2 1\n2 1 5\n")
    Path("d.mtx").write_text(MTX + "array real general\n2 1\n3\n4\n")
    np.save("a.npy", np.array([[1.0, 2], [3, 4]]))
    np.save("x.npy", np.array([1.0, 10]))
    np.save("z.npy", np.array([1, 0j]))


def shell(line):
    """`pl` is the command."""
    script = ["sh", "-c", f'pl() {{ "$0" "$@"; }}; {line}', COMMAND]
    return subprocess.run(script, capture_output=True, text=True, timeout=300)


def succeeds(line):
    done = shell(line)
    assert done.returncode == 0, done.stderr


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(line, cause):
    before = contents()
    done = shell(line)
    assert done.returncode == 2 and cause in done.stderr and not done.stdout, done.stderr
    assert contents() == before


@pytest.mark.parametrize(
    ("setup", "line"),
    [
        ("", "simulate c.qasm --state=c.qasm"),
        ("mkdir d", "simulate ./c.qasm --state=$PWD/d/../c.qasm"),
        ("ln -s c.qasm l.npy", "simulate c.qasm --state=l.npy"),
        ("ln c.qasm l.npy", "simulate c.qasm --state=l.npy"),
        ("", "simulate c.qasm --state=g.inc"),
        ("", "simulate - --state=c.qasm < c.qasm"),
        ("ln -s s.mtx l.npy", "run MulOp-CPU --in=s.mtx,x.npy --out=l.npy"),
        ("ln -s x.npy l.mtx", "run MulOp-CPU --in=a.npy,x.npy --out=l.mtx"),
        ("ln -s d.mtx l.npy", "run MulOp-CPU --in=a.npy,d.mtx --init=d.mtx --out=l.npy"),
        ("ln -s d.mtx l.mtx.gz", "run MulOp-CPU --in=a.npy,d.mtx --out=l.mtx.gz"),
        ("", "run MulOp-CPU --in=s.mtx,x.npy --out=s.mtx"),
        ("", "run Sample-CPU --in=z.npy --out=z.npy shots=3"),
        ("", "run MulOp-CPU --in=a.npy,x.npy --out=a.npy"),
        ("ln -s g.inc l.npy", 'run ApplyCircuit-CPU --init=z.npy --out=l.npy qasm="$(cat c.qasm)"'),
    ],
)
def test_an_input_is_not_replaced_by_another_kind(setup, line):
    succeeds(setup)
    assert_refused("pl " + line, "would replace the")


def test_a_saved_call_is_not_replaced():
    succeeds(
        """mkdir call; echo '{"format": 1, "function": "ApplyX-CPU", "inputs": [],
        "config": {"targets": {"list": true, "integers": [0]}},
        "blocks": [{"misalignment": 0, "staysOnHost": false}],
        "outputs": [{"type": "complex128", "shape": [2], "sparse": null, "argType": "ASSIGN_TO",
          "transposed": false, "parts": [
            {"type": "complex128", "shape": [2], "strides": [1], "block": 0, "offset": 0}]}]
        }' > call/call.json; ln -s call/call.json l.npy"""
    )
    np.save("call/block0.npy", np.load("z.npy").view(np.uint8))
    for target in ("call/block0.npy", "l.npy"):
        assert_refused(f"pl run --replay=call --out={target}", "would replace the input call/")
    succeeds("pl run --replay=call --out=call/result.npy")
    assert np.load("call/result.npy").tolist() == [0, 1]


@pytest.mark.parametrize("second", ["q.npy", "./q.npy", "here/q.npy", "ahead.npy"])
def test_outputs_are_separate_files(second):
    succeeds("ln -s . here; ln -s q.npy ahead.npy")
    assert_refused(f"pl run QR-CPU --in=absent.npy --out=q.npy,{second},d.npy", "are one file")


def test_the_state_does_not_replace_the_printed_results():
    Path("log").write_text("earlier results")
    assert_refused("pl simulate c.qasm --state=log >> log", "what the command prints")


def test_arrays_are_updated_in_place():
    succeeds("pl run MulOp-CPU --in=a.npy,x.npy --out=x.npy")
    assert np.load("x.npy").tolist() == [21, 43]
    succeeds("pl run MulOp-CPU --in=a.npy,a.npy --init=s.mtx --out=s.mtx")
    assert Path("s.mtx").read_text().endswith("2 1 15\n")


def test_a_name_never_belies_the_contents():
    succeeds("pl run MulOp-CPU --in=a.npy,x.npy --out=y.mtx.gz")
    assert gzip.decompress(Path("y.mtx.gz").read_bytes()).endswith(b"2 1\n21\n43\n")
    assert_refused("pl run MulOp-CPU --in=a.npy,x.npy --out=y.npy.gz", "cannot tell the format")
    for name in ("y.mtx", "y.mtx.gz"):
        assert_refused(f"pl simulate c.qasm --state={name}", "plain .npy file")


@pytest.mark.parametrize("dtype", ["i1", "u1", "u4", "i8", "u8", "f4", "f8", "c8", "c16"])
def test_matrix_market_as_scipy_writes_it(dtype):
    io, sparse = pytest.importorskip("scipy.io"), pytest.importorskip("scipy.sparse")
    for values in ([[1, 2], [0, 3]], [[0, 2], [2, 3]]):
        matrix = np.array(values, dtype)
        for stored in (matrix, sparse.coo_array(matrix)):
            with gzip.open("m.mtx.gz", "wb") as file:
                io.mmwrite(file, stored, comment="two\nlines")
            succeeds("pl run MulOp-CPU --in=m.mtx.gz,x.npy --out=y.npy")
            np.testing.assert_array_equal(np.load("y.npy"), matrix @ [1, 10])


def test_an_input_of_integers_takes_matrix_market():
    np.save("bytes.npy", np.array([[1, 2]], np.uint8))
    np.save("sums.npy", np.zeros((1, 1), np.int32))
    line = "pl run QuantizedMulOp-CPU --in=bytes.npy,d.mtx --init=sums.npy --out=y.npy"
    succeeds(line)
    assert np.load("y.npy").tolist() == [[11]]
    for value in ("256", "-129", "0.5", "nan"):
        Path("d.mtx").write_text(MTX + f"array real general\n2 1\n3\n{value}\n")
        assert_refused(line, "the input B cannot hold")


def test_signed_weights_with_a_scale_for_each_column():
    np.save("row.npy", np.array([[1, -2]], np.int8))
    Path("w.mtx").write_text(MTX + "array integer general\n2 2\n3\n-4\n5\n6\n")
    keys = "bTrans=true bScale=0.5,2 bZeroPoint=0,1"
    succeeds(f"pl run QuantizedMulOp-CPU --in=row.npy,w.mtx --out=y.npy {keys}")
    np.testing.assert_array_equal(np.load("y.npy"), np.int8([[-3, -30]]), strict=True)


def test_bfloat16_as_ml_dtypes_saves_it():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    np.save("row.npy", np.array([[2.0**40, 2.0**33]], bfloat16))
    Path("w.mtx").write_text(MTX + "array real general\n2 1\n1\n2\n")
    succeeds("pl run MulOp-CPU --in=row.npy,w.mtx --out=y.npy")
    assert np.load("y.npy").view(bfloat16).tolist() == [[2.0**40 + 2.0**34]]


def test_narrowing_drops_no_value():
    np.save("large.npy", np.full(2, 1e30, np.float32))
    Path("tiny.mtx").write_text(MTX + "coordinate real general\n2 2 1\n1 1 1e-50\n")
    assert_refused("pl run MulOp-CPU --in=tiny.mtx,large.npy --out=y.npy", "too small for float32")


@pytest.mark.parametrize(
    ("closed", "status"), [("2>&-", 0), ("<&- 2>&-", 0), (">&-", 2), ("<&- >&- 2>&-", 2)]
)
def test_closed_descriptors_leave_a_file_clean(closed, status):
    succeeds("pl simulate c.qasm --state=expected.npy")
    assert shell(f"pl simulate c.qasm --state=found.npy --v=1 {closed}").returncode == status
    assert Path("found.npy").read_bytes() == Path("expected.npy").read_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_file(number):
    Path("long.qasm").write_text("qreg q[22];" + "U(1,2,3) q; CX q[0],q[21];" * 2000)
    before = contents()
    words = [COMMAND, "simulate", "long.qasm", "--device=cpu", "--state=z.npy", "--v=1"]
    restore = ["env", "--default-signal=INT"]
    with subprocess.Popen(restore + words, stderr=subprocess.PIPE, text=True) as process:
        # The state's file is opened before the circuit starts.
        assert any("ApplyCircuit" in line for line in process.stderr)
        process.send_signal(number)
    assert process.returncode == -number
    assert contents() == before

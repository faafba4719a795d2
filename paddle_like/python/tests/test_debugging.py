"""The NaN trap, the profile, labels and saved calls."""

import numpy as np
import pytest

import paddle_like as pl


@pytest.fixture
def saved(tmp_path):
    """Opens the one call that has been saved."""
    pl.cross_check(0, folder=tmp_path)
    yield lambda: pl.load(*tmp_path.iterdir())
    pl.cross_check(0, folder="paddle_like_mismatches")
    pl.nan_trap(False)
    pl.profile(False)


def again(call):
    name = call.name.replace("-GPU", "-CPU")
    return pl.call(name, *call.inputs, out=call.outputs, add_to=call.add_to, **call.keys)


def test_the_trap_names_the_label_and_saves_the_call(library, saved):
    a = library.array(np.float32([[1, 1e30]]))
    pl.nan_trap()
    with pytest.raises(pl.Error, match="is inf.*label outer/inner;"):
        with pl.label("outer"), pl.label("inner"):
            pl.call("MulOp", a, a, aTrans=True, scaleAB=0.5)
    call = saved()
    assert call.name == ("MulOp-GPU" if library.gpu else "MulOp-CPU")
    assert call.keys == {"aTrans": True, "scaleAB": 0.5} and call.keys["aTrans"] is True
    assert np.shares_memory(*call.inputs) and call.inputs[0][0, 1] == np.float32(1e30)
    replayed = call.replay(repeat=2)
    assert replayed.agrees and "is inf" in replayed.report and len(replayed.seconds) == 2


def test_a_saved_call_runs_again_from_its_parts(saved, random):
    sparse = pytest.importorskip("scipy.sparse")
    a = sparse.csc_array(np.triu(random.random((4, 4))))
    b, c = random.random((6, 4))[::-2].T, random.random((4, 3))
    pl.save_call("MulOp", 2)
    for _ in range(2):
        pl.call("MulOp", a, b, out=c, add_to=True)
    call = saved()
    assert call.inputs[0].format == "csc" and call.inputs[1].strides == b.strides
    np.testing.assert_array_equal(again(call), c)


def test_a_saved_call_in_bfloat16_runs_again(saved):
    a = np.array([[1, 2], [3, 2.0**40]], pytest.importorskip("ml_dtypes").bfloat16)
    a.flags.writeable = False
    pl.save_call("MulOp")
    product = pl.matmul(a, a[::-1])
    call = saved()
    np.testing.assert_array_equal(call.inputs[1], a[::-1], strict=True)
    np.testing.assert_array_equal(again(call), product, strict=True)
    assert call.replay().agrees


def test_a_saved_circuit_runs_again(saved):
    qiskit = pytest.importorskip("qiskit")
    circuit = qiskit.QuantumCircuit(2)
    circuit.ry(0.3, 1)
    pl.save_call("ApplyCircuit")
    state = pl.call("ApplyCircuit", out=np.array([1, 0, 0, 0j]), circuit=circuit)
    np.testing.assert_array_equal(again(saved()), state)


def test_the_profile_has_rows(library, saved):
    a = library.array(np.ones((8, 8)))
    pl.profile()
    with pl.label("square"):
        for _ in range(3):
            pl.matmul(a, a)
    (row,) = pl.profile_rows()
    assert (row.label, row.calls) == ("square", 3) and row.seconds > row.first_seconds > 0
    assert row.operations_per_second / row.bytes_per_second == pytest.approx(1024 / 1536)
    assert f"square: {row.function}" in pl.profile_text()


def test_the_sweep_runs_from_python():
    result = pl.sweep("BatchMatrixDet")
    assert result and (result.skipped == 0) == (pl.gpu_count() > 0)
    with pytest.raises(pl.Error, match="did you mean MulOp"):
        pl.sweep("mulop")

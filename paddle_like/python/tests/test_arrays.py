import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import paddle_like as pl


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
def test_a_product_is_of_the_inputs_kind(library, random, dtype):
    a, b = (random.integers(-3, 4, shape).astype(dtype) for shape in [(2, 3, 4), (4, 5)])
    left = library.array(a)
    product = pl.matmul(left, library.array(b))
    assert type(product) is type(left) and product.dtype == left.dtype
    assert_array_equal(library.host(product), a @ b)


def test_einsum_and_qr(library, random):
    a = random.normal(size=(3, 6, 4))
    total = pl.einsum("nij,nij", library.array(a), library.array(a))
    assert_allclose(library.host(total), (a * a).sum())
    q, r, logdet = map(library.host, pl.qr(library.array(a)))
    assert_allclose(q @ r, a, atol=1e-14)
    assert_allclose(logdet, np.log(np.linalg.det(r)))


def test_views_are_read_and_written_in_place(library, random):
    a = random.normal(size=(6, 8))
    whole, out = library.array(a), library.array(np.ones((6, 6)))
    view = out[::2, 1:4]
    if library.name == "jax":
        with pytest.raises(ValueError, match="read-only"):
            pl.matmul(whole[::2], whole[1::2].T, out=view)
        return
    assert pl.call("MulOp", whole[::2], whole[1::2].T, out=view, add_to=True) is view
    expected = np.ones((6, 6))
    expected[::2, 1:4] += a[::2] @ a[1::2].T
    assert_allclose(library.host(out), expected)
    if library.name != "torch":
        assert_allclose(library.host(pl.einsum("ij->ij", whole[::-1, ::-2])), a[::-1, ::-2])


def test_empty_arrays(library):
    a = library.array(np.zeros((3, 0)))
    assert_array_equal(library.host(pl.matmul(a, a.T)), np.zeros((3, 3)))
    assert tuple(pl.matmul(a.T, a).shape) == (0, 0)


def test_an_output_that_is_read_starts_as_zeros(library):
    a = library.array(np.eye(40))
    for _ in range(3):
        for result in (
            pl.call("MulOp", a, a, scaleT=2),
            pl.call("MulOp", a, a, add_to=True),
            pl.einsum("C_i_j += A_i_j", a),
        ):
            assert_array_equal(library.host(result), np.eye(40))


def test_a_gate_from_the_host_changes_a_state(library):
    if library.name != "jax":
        state = library.array(np.array([1, 0, 0, 0], complex))
        pl.call("ApplyGate", np.array([[0, 1], [1j, 0]]), out=state, targets=np.array([1]))
        assert_array_equal(library.host(state), [0, 0, 1j, 0])
    else:
        state = library.array(np.array([0, 0, 1j, 0]))
    assert_array_equal(library.host(pl.call("Sample", state, shots=2, seed=2**64 - 1)), [2, 2])


def test_names_and_keys():
    assert {"MulOp-CPU", "QR-GPU", "Contract-REF"} <= set(pl.functions())
    a = np.array([[1.0, 2], [3, 4]])
    assert_array_equal(pl.call("MulOp-REF", a, a, aTrans=np.True_, scaleAB=2), 2 * a.T @ a)
    assert_array_equal(pl.matmul(a, [1.0, 0]), [1, 3])
    assert len(pl.call("QR", a, mode="q")) == 2
    assert len(pl.qr(a)) == 3
    targets, state = [0], np.array([1, 0, 0, 0], complex)
    pl.call("ApplyX", out=state, targets=targets)
    targets[0] = 1
    pl.call("ApplyX", out=state, targets=targets)
    assert state[3] == 1


def test_a_read_only_array_is_an_input_only():
    fixed = np.broadcast_to(1.0, (2, 2))
    assert_array_equal(pl.matmul(fixed, fixed), np.full((2, 2), 2))
    out = np.zeros((2, 2))
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        pl.matmul(fixed, fixed, out=out)
    assert not out.any()


A = np.ones((2, 3))


@pytest.mark.parametrize(
    ("error", "words", "action"),
    [
        (pl.Error, "MulOp-CPU.*inner extents", lambda: pl.matmul(A, A)),
        (pl.Error, "did you mean MulOp", lambda: pl.call("Mulop", A, A)),
        (pl.Error, "did you mean aTrans", lambda: pl.call("MulOp", A, A, transA=True)),
        (pl.Error, "key scaleT is", lambda: pl.call("MulOp", A, A.T, scaleT={})),
        (pl.Error, "needs out=", lambda: pl.call("ApplyX", targets=0)),
        (pl.Error, "takes 2 inputs", lambda: pl.call("MulOp")),
        (pl.Error, "GPU", lambda: pl.call("MulOp-GPU", A, A.T)),
        (pl.Error, "overlaps", lambda: pl.matmul(A[:, :2], A, out=A)),
        (TypeError, "of float128", lambda: pl.matmul(A.astype(np.longdouble), A.T)),
        (TypeError, "byte order", lambda: pl.matmul(A, A.T, out=np.zeros((2, 2), ">f8"))),
        (TypeError, "mask", lambda: pl.matmul(np.ma.masked_equal(A, 1), A.T)),
        (TypeError, "of object", lambda: pl.matmul(None, A)),
    ],
)
def test_mistakes_are_exceptions(error, words, action):
    with pytest.raises(error, match=words):
        action()


def test_threads_may_share_a_function(random):
    function = pl.Function("Contract", expr="ij,jk,kl->il")
    matrices = random.normal(size=(4, 50, 50))
    results = {}

    def work(i):
        results[i] = [function(*[matrices[i]] * 3) for _ in range(50)]

    threads = [threading.Thread(target=work, args=(i,)) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for i, a in enumerate(matrices):
        assert_allclose(results[i], [a @ a @ a] * 50, atol=1e-10)


def test_the_cross_check_counts(library, tmp_path):
    a = library.array(np.eye(3))
    pl.cross_check(2, throws=True, folder=tmp_path)
    try:
        for _ in range(4):
            pl.matmul(a, a)
        assert pl.cross_check_summary() == (2, 0, 0, 0)
    finally:
        pl.cross_check(0)

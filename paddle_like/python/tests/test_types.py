"""Mixed types, and results that a library would narrow."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import paddle_like as pl

FLOATS = ["float16", "float32", "float64", "complex64", "complex128"]
INTEGERS = ["bool", "int8", "uint8", "int16", "int32", "int64", "uint16", "uint32", "uint64"]
A = np.array([[1.0, 2], [3, 5]])


def small_numbers(random, shape, dtype):
    real, imaginary = random.integers(0, 4, (2, *shape))
    return (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)


def test_products_promote_as_in_numpy(library, random):
    for first, second in itertools.product(FLOATS + INTEGERS, FLOATS[1:]):
        a, b = small_numbers(random, (3, 3), first), small_numbers(random, (3, 3), second)
        left, right = library.array(a), library.array(b)
        for got, want in [
            (pl.matmul(left, right), a @ b),
            (pl.call("MulOp", right, left, scaleAB=2), 2 * b @ a),
            (pl.einsum("ij,jk,ik->i", left, right, left), np.einsum("ij,jk,ik->i", a, b, a)),
        ]:
            assert type(got) is type(left)
            assert_array_equal(library.host(got), want, strict=True)
        assert_array_equal(library.host(left), a, strict=True)


def test_promotion_keeps_every_digit(library):
    big = library.array(np.array([2**24 + 1], np.int32))
    assert library.host(pl.matmul(big, library.array(np.ones(1, np.float32)))) == 2**24 + 1


def test_a_wider_out_sets_the_type_and_a_narrower_one_is_refused(library):
    if library.name == "jax":
        pytest.skip("JAX has no outputs")
    single = np.float32([[1 + 2**-20]])
    a, out = library.array(single), library.array(np.ones((1, 1), complex))
    assert pl.call("MulOp", a, a, out=out, add_to=True) is out
    assert library.host(out) == 1 + (1 + 2**-20) ** 2
    for wide, narrow in [("f8", "f4"), ("c8", "f8"), ("i4", "f4"), ("c16", "c8"), ("f4", "i8")]:
        out = library.array(np.full((1, 1), 7, narrow))
        with pytest.raises(pl.Error, match="never narrowed"):
            pl.matmul(a, library.array(single.astype(wide)), out=out)
        assert library.host(out) == 7


def as_bfloat16(library, values):
    if library.name == "torch":
        return library.array(np.float32(values)).bfloat16()
    return library.array(np.array(values, pytest.importorskip("ml_dtypes").bfloat16))


def test_bfloat16_stays_unless_it_meets_another_type(library):
    # The sums need more range than float16 has, and 257 more digits than bfloat16.
    a, ones = as_bfloat16(library, [[2.0**40, 2.0**41], [256, 1]]), as_bfloat16(library, [1, 1])
    product = pl.matmul(a, ones)
    assert type(product) is type(a) and product.dtype == a.dtype
    assert [float(x) for x in product] == [3 * 2.0**40, 256]
    assert [float(x) for x in pl.matmul(a.T, ones)] == [2.0**40, 2.0**41]
    expected = np.float32([3 * 2.0**40, 257])
    for dtype in ("bool", "int8", "int16", "float16", "float32"):
        mixed = pl.matmul(a, library.array(np.ones(2, dtype)))
        assert_array_equal(library.host(mixed), expected, strict=True)
    assert_array_equal(library.host(pl.einsum("ij,j", a, ones)), expected, strict=True)
    if library.name == "jax":
        return
    out = library.array(np.zeros(2, np.float32))
    assert_array_equal(library.host(pl.matmul(a, ones, out=out)), expected)
    assert pl.call("MulOp", a, ones, out=product, add_to=True) is product
    assert [float(x) for x in product] == [6 * 2.0**40, 512]
    with pytest.raises(pl.Error, match="out is bfloat16.*never narrowed"):
        pl.matmul(a, out, out=product)


def test_bfloat16_beside_a_sparse_matrix():
    a = A.astype(pytest.importorskip("ml_dtypes").bfloat16)
    swap = pytest.importorskip("scipy.sparse").csr_array(np.int8([[0, 1], [1, 0]]))
    assert_array_equal(pl.matmul(swap, a), np.float32(A[::-1]), strict=True)


def test_a_quantized_layer(library, random):
    x = random.integers(0, 256, (5, 32), dtype=np.uint8)
    weights = random.integers(-128, 128, (16, 32), dtype=np.int8)
    zeros = random.integers(-9, 9, 16)
    scales = np.linspace(0.5, 16, 16, dtype=np.float32)
    sums = (x - np.int32(100)) @ (weights - zeros[:, None]).T
    keys = {"aZeroPoint": 100, "bZeroPoint": zeros, "bScale": scales, "bTrans": True}
    layer = pl.Function("QuantizedMulOp", cScale=4096, cZeroPoint=128, **keys)
    result = library.host(layer(library.array(x), library.array(weights)))
    assert result.dtype == "uint8"
    assert_allclose(result, np.clip(sums * scales / 4096 + 128, 0, 255), atol=0.51)


def test_a_gate_takes_the_type_of_its_state():
    state = np.array([1, 0], complex)
    pl.call("ApplyGate", [[0, 1], [1, 0]], out=state, targets=[0])
    pl.call("ApplyZPow", np.complex64(1j), out=state, targets=[0])
    assert_array_equal(state, [0, 1j])
    with pytest.raises(pl.Error, match="never narrowed"):
        pl.call("ApplyGate", np.eye(2), out=state.astype("complex64"), targets=[0])
    with pytest.raises(pl.Error, match="output state is float64"):
        pl.call("ApplyGate", np.eye(2), out=np.zeros(2), targets=[0])


def test_a_type_that_the_function_lacks_widens():
    q, r, _ = pl.qr(A.astype("int8"))
    assert q.dtype == "float64"
    assert_allclose(q @ r, A)
    assert_array_equal(pl.call("Sample", np.float32([0, 1]), shots=2), [1, 1])
    assert_array_equal(pl.einsum("ii", A.astype("float16")), np.float32(6), strict=True)
    qasm = 'OPENQASM 3; include "stdgates.inc"; input float a; qubit q; p(a) q;'
    state = pl.call("ApplyCircuit", [1], out=np.complex64([0, 1]), qasm=qasm)
    assert_allclose(state, [0, np.exp(1j)], rtol=1e-6)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_a_product_of_integers_is_refused(dtype):
    with pytest.raises(pl.Error, match=f"would be {dtype}"):
        pl.matmul(A.astype(dtype), A > 0)


def test_indices_and_bytes_are_not_promoted():
    out = np.zeros(2)
    pl.call("FlatIndexedScatter", np.float32([4, 5]), np.int32([1, 0]), out=out)
    assert_array_equal(out, [5, 4])
    with pytest.raises(pl.Error, match="positions is float64"):
        pl.call("FlatIndexedScatter", np.float32([4, 5]), [1.0, 0], out=out)
    a = A.astype("uint8")
    assert_array_equal(pl.call("QuantizedMulOp", a, a, np.int32([1, 1])), a @ a + 1, strict=True)
    with pytest.raises(pl.Error, match="input B is float64"):
        pl.call("QuantizedMulOp", a, A)


def test_layouts_that_dlpack_lacks_are_copied():
    records = np.zeros((2, 2), [("flag", "u1"), ("value", "f8")])
    records["value"] = A
    assert_array_equal(pl.matmul(records["value"], A.astype(">f4")), A @ A, strict=True)


def test_an_array_that_has_only_dlpack():
    class Bare:
        def __init__(self, array):
            self.__dlpack_device__ = array.__dlpack_device__
            self.array = array

        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options)

    assert_array_equal(pl.matmul(Bare(A.astype("int16")), Bare(A)), A @ A, strict=True)


def test_jax_does_not_narrow_results(library):
    if library.name != "jax":
        pytest.skip("only JAX narrows")
    pytest.importorskip("jax").config.update("jax_enable_x64", False)
    state = library.array(np.complex64([0, 0, 1 + 2**-20, 0]))
    assert_array_equal(pl.call("Sample", state, shots=2), np.int64([2, 2]), strict=True)
    probabilities = pl.call("Probabilities", state, qubits=[1])
    assert type(probabilities) is np.ndarray and probabilities.dtype == "float64"
    assert_allclose(probabilities, [0, (1 + 2**-20) ** 2], rtol=1e-6)
    big, one = library.array(np.int32([2**24 + 1])), library.array(np.float32([1]))
    assert pl.matmul(big, one).item() == 2**24 + 1
    same = pl.matmul(one.astype("bfloat16"), one)
    assert type(same) is type(one) and same.dtype == "float32" and same == 1

"""solve, inv and slogdet against numpy.linalg."""

import itertools

import numpy as np
import pytest

import paddle_like as pl


def matrices(random, shape, dtype="complex128"):
    values = random.normal(size=shape) + 1j * random.normal(size=shape)
    return (values if np.dtype(dtype).kind == "c" else 9 * values.real).astype(dtype)


def assert_like(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    room = 1e4 * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=1)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=room)


@pytest.mark.parametrize("n", [5, 40])
def test_every_library_gets_numpys_results(library, random, n):
    a, b = matrices(random, (3, n, n)), matrices(random, (3, n, 2), "int32")
    own = library.array(a)
    x = pl.solve(own, library.array(b))
    assert type(x) is type(own)
    assert_like(library.host(x), np.linalg.solve(a, b))
    assert_like(library.host(pl.inv(own)), np.linalg.inv(a))
    for ours, theirs in zip(pl.slogdet(own), np.linalg.slogdet(a), strict=True):
        assert_like(library.host(ours), theirs)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((3, 3), (3, 3)),
        ((2, 1, 3, 3), (4, 3, 2)),
        ((3, 3), (5, 3, 1)),
        ((0, 3, 3), (3, 2)),
        ((2, 0, 0), (2, 0, 4)),
        ((2, 3, 3), (2, 3, 0)),
    ],
)
def test_batches_broadcast(random, a, b):
    a, b = matrices(random, a), matrices(random, b)
    whole = b if b.ndim >= a.ndim else b[None]  # which NumPy 1 would read as vectors
    assert_like(pl.solve(a, b), np.linalg.solve(a, whole))
    assert_like(pl.inv(a), np.linalg.inv(a))
    assert_like(pl.slogdet(a).logabsdet, np.linalg.slogdet(a)[1])


def test_one_vector_serves_every_matrix(random):
    a, b = matrices(random, (3, 3, 3)), matrices(random, (3,))
    assert_like(pl.solve(a, b), np.linalg.solve(a, b[None, :, None])[..., 0])


def test_types_are_numpys(random):
    types = ["int8", "int64", "float32", "float64", "complex64", "complex128"]
    for first, second in itertools.product(types, repeat=2):
        a, b = matrices(random, (3, 3), first), matrices(random, (3,), second)
        assert_like(pl.solve(a, b), np.linalg.solve(a, b))
        assert_like(pl.inv(a), np.linalg.inv(a))
        assert [*map(type, pl.slogdet(a))] == [*map(type, np.linalg.slogdet(a))]


def test_a_singular_matrix_raises_nothing():
    a = [[[1, 2], [2, 4]], [[0, 2], [1, 0]]]
    sign, logabsdet = pl.slogdet(a)
    assert (sign.tolist(), logabsdet.tolist()) == ([0, -1], [-np.inf, np.log(2)])
    np.testing.assert_array_equal(pl.solve(a, [4, 1]), [[np.nan, np.nan], [1, 2]])


def test_a_repeated_row_gives_a_pivot_of_exactly_zero(random):
    a = matrices(random, (50, 9, 9))
    a[:, 7] = a[:, 2]
    assert not pl.slogdet(a).sign.any()


def test_factors_are_scipys_but_for_counting_from_one(random):
    linalg = pytest.importorskip("scipy.linalg")
    a, b = matrices(random, (20, 20)), matrices(random, (20, 3))
    packed, pivots = pl.call("Getrf", a)
    assert_like(linalg.lu_solve((packed, pivots - 1), b), np.linalg.solve(a, b))
    packed, pivots = linalg.lu_factor(a)
    assert_like(pl.call("Getrs", packed, pivots + 1, b), np.linalg.solve(a, b))


def test_an_inverse_may_replace_its_matrix(random):
    a = matrices(random, (4, 6, 6))
    expected = np.linalg.inv(a)
    assert pl.inv(a, out=a) is a
    assert_like(a, expected)


def test_bad_shapes_are_named():
    with pytest.raises(pl.Error, match=r"\(2, 3\), but must be square"):
        pl.inv(np.ones((2, 3)))
    with pytest.raises(pl.Error, match=r"input B is float64 \(4\)"):
        pl.solve(np.eye(3), np.ones(4))

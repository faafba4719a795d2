import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle_like as pl


@pytest.mark.parametrize(
    "lists",
    [
        ([0, 1, 2], [2, 3, 1], [3, 0]),
        ([30, 1, 2], [2, 3, 1]),
        ([..., 1], [1, ...], [...]),
        ([5, ..., 1], [1, ..., 0]),
        (np.array([0, 0, 1]), (1, 2, np.int64(2)), []),
    ],
)
def test_lists_of_indices(random, lists):
    a, b = random.normal(size=(2, 3, 3, 3))
    arguments = a, lists[0], b, *lists[1:]
    assert_allclose(pl.einsum(*arguments, optimize=True), np.einsum(*arguments), strict=True)


def test_more_indices_than_numpy_has_letters(random):
    arrays = random.normal(size=(3, 2, *[1] * 19))
    arguments = [x for k in range(3) for x in (arrays[k], range(1000 - 20 * k, 1020 - 20 * k))]
    want = np.einsum("i,j,k->kji", *arrays.reshape(3, 2))
    assert_allclose(pl.einsum(*arguments).squeeze(), want)


def test_bad_lists_are_refused():
    with pytest.raises(ValueError, match="negative"):
        pl.einsum(np.eye(2), [0, -1])
    with pytest.raises(TypeError, match="list of its indices"):
        pl.einsum(np.eye(2))
    with pytest.raises(TypeError, match="integer"):
        pl.einsum(np.eye(2), [0, 0.5])
    with pytest.raises(ValueError, match="do not match"):
        pl.tensordot(np.ones(1), np.ones(3), 1)
    with pytest.raises(ValueError, match="different axes"):
        pl.tensordot(np.eye(2), np.eye(2), ([0, -2], [0, 1]))


@pytest.mark.parametrize("axes", [0, 1, 2, (0, -1), ([2, 0], [0, 1]), ((), ())])
def test_tensordot(random, axes):
    a, b = random.normal(size=(2, 3, 3, 3))
    assert_allclose(pl.tensordot(a, b, axes), np.tensordot(a, b, axes), strict=True)


@pytest.mark.parametrize("expr", ["Àb,bÁc,cd->dÁÀ", "nij,njk,k->in", "ij,ij,ij", "i,j,k->kij"])
def test_as_a_back_end_of_opt_einsum(library, random, expr):
    contract = pytest.importorskip("opt_einsum").contract
    arrays = [random.normal(size=[3] * len(term)) for term in expr.split("->")[0].split(",")]
    got = contract(expr, *map(library.array, arrays), backend="paddle_like")
    assert_allclose(library.host(got), contract(expr, *arrays))

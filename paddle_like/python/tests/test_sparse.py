import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle_like as pl

DENSE = np.array([[0, 1.0, 2], [0, 0, 0], [3, 0, 4], [5, 0, 0]])


def sparse_of(library, form, index_type):
    if library.name == "torch":
        torch = pytest.importorskip("torch")
        matrix = getattr(library.array(DENSE), f"to_sparse_{form}")()
        parts = ("crow", "col") if form == "csr" else ("ccol", "row")
        indices = [getattr(matrix, f"{p}_indices")().to(getattr(torch, index_type)) for p in parts]
        values = matrix.values()
        matrix = getattr(torch, f"sparse_{form}_tensor")(*indices, values, DENSE.shape)
        return matrix, matrix.values()
    module = pytest.importorskip("cupyx.scipy.sparse" if library.gpu else "scipy.sparse")
    dense = pytest.importorskip("cupy").array(DENSE) if library.gpu else DENSE
    matrix = getattr(module, f"{form}_matrix")(dense)
    matrix.indices = matrix.indices.astype(index_type)
    matrix.indptr = matrix.indptr.astype(index_type)
    return matrix, matrix.data


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("index_type", ["int32", "int64"])
def test_sparse_factors_and_outputs(library, random, form, index_type):
    matrix, values = sparse_of(library, form, index_type)
    b, c = random.normal(size=(3, 5)), random.normal(size=(5, 4))
    right, left = library.array(b), library.array(c)
    assert type(pl.matmul(matrix, right)) is type(right)
    assert_allclose(library.host(pl.matmul(left, matrix)), c @ DENSE)

    kept = pl.SparseMatrix(matrix)
    assert_allclose(library.host(pl.matmul(kept, right)), DENSE @ b)
    values *= 2
    assert_allclose(library.host(pl.matmul(kept, right)), 2 * DENSE @ b)

    assert pl.matmul(left.T, right.T, out=matrix) is matrix
    assert_allclose(library.host(pl.matmul(kept, right)), (c.T @ b.T * (DENSE != 0)) @ b)


def test_bad_matrices_are_refused():
    sparse = pytest.importorskip("scipy.sparse")
    with pytest.raises(TypeError, match="CSR or CSC, but this is coo"):
        pl.matmul(sparse.coo_array(DENSE), DENSE.T)
    matrix = sparse.csr_array(DENSE)
    matrix.data.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        pl.matmul(DENSE, np.eye(3), out=matrix)
    matrix.indices = matrix.indices.astype("int64") + 2**32
    with pytest.raises(pl.Error, match="does not fit 32 bits"):
        pl.matmul(matrix, DENSE.T)


def test_a_kept_matrix_follows_scipys_own_changes():
    sparse = pytest.importorskip("scipy.sparse")
    matrix = sparse.csc_array(([1.0, 2, 3], [1, 0, 1], [0, 2, 3]), shape=(2, 2))
    kept = pl.SparseMatrix(matrix)
    for _ in range(2):
        assert_allclose(pl.matmul(kept, np.eye(2)), matrix.toarray())
        matrix.max()
        assert_allclose(pl.matmul(kept, np.eye(2)), matrix.toarray())
        matrix.data = matrix.data * 2

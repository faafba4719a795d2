import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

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


def jumbled(library, values, indices=(2, 0, 2, 1)):
    """Two rows of three columns, whose first has unsorted entries, and by default a repeat."""
    if library.name == "torch":
        torch = pytest.importorskip("torch")
        pattern = library.array([0, 3, 4]), library.array(indices)
        matrix = torch.sparse_csr_tensor(*pattern, values, (2, 3), check_invariants=False)
        return matrix, matrix.col_indices()
    if library.name == "jax":
        pytest.skip("JAX has no such matrices")
    module = pytest.importorskip("cupyx.scipy.sparse" if library.gpu else "scipy.sparse")
    matrix = module.csr_matrix((2, 3))
    matrix.indptr, matrix.indices = (library.array(np.int32(x)) for x in ([0, 3, 4], indices))
    matrix.data = values
    return matrix, matrix.indices


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float32", "float64", "complex64"])
@pytest.mark.parametrize("step", [1, 2])
def test_an_input_is_promoted_and_never_changed(library, dtype, step):
    numbers = np.array([1, 2, 3, 4]).astype(dtype)
    values = library.array(numbers.repeat(step))[::step]
    matrix, indices = jumbled(library, values)
    kept = pl.SparseMatrix(matrix)
    for other in ("float32", "complex128"):
        v = numbers.astype(np.result_type(dtype, other))
        want = np.array([[v[1], 0, v[0] + v[2]], [0, v[3], 0]], v.dtype)
        for each in (matrix, kept, kept):
            got = pl.matmul(each, library.array(np.eye(3, dtype=other)))
            assert_array_equal(library.host(got), want, strict=True)
    assert_array_equal(library.host(values), numbers)
    assert_array_equal(library.host(indices), [2, 0, 2, 1])


@pytest.mark.parametrize(("step", "other"), [(1, "float64"), (2, "float64"), (1, "complex128")])
def test_a_kept_matrix_follows_changes_in_place(library, step, other):
    values = library.array(np.repeat([1.0, 2, 3, 4], step))[::step]
    matrix, indices = jumbled(library, values)
    kept, eye = pl.SparseMatrix(matrix), library.array(np.eye(3, dtype=other))
    assert_array_equal(library.host(pl.matmul(kept, eye)), [[2, 0, 4], [0, 4, 0]])
    values *= 2
    assert_array_equal(library.host(pl.matmul(kept, eye)), [[4, 0, 8], [0, 8, 0]])
    indices[0] = 1
    assert_array_equal(library.host(pl.matmul(kept, eye)), [[4, 2, 6], [0, 8, 0]])
    indices[0] = 3
    with pytest.raises(pl.Error, match="out of range"):
        pl.matmul(kept, eye)


@pytest.mark.filterwarnings("ignore:Changing the sparsity structure")
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_a_kept_matrix_follows_a_new_structure(form):
    sparse = pytest.importorskip("scipy.sparse")
    matrix = getattr(sparse, f"{form}_array")(([1.0, 0, 3, 4], [1, 0, 1, 1], [0, 2, 4]), (2, 2))
    kept = pl.SparseMatrix(matrix)
    for change in [
        matrix.sort_indices,
        matrix.sum_duplicates,
        lambda: matrix.resize((2, 3)),
        lambda: matrix.resize((4, 3)),
        matrix.eliminate_zeros,
        lambda: matrix.setdiag(5),
        lambda: matrix.resize((2, 2)),
    ]:
        change()
        height, width = matrix.shape
        for each in (kept, pickle.loads(pickle.dumps(kept))):
            assert_array_equal(pl.matmul(each, np.eye(width)), matrix.toarray())
            assert_array_equal(pl.matmul(np.eye(height), each), matrix.toarray())


@pytest.mark.parametrize("step", [1, 2])
@pytest.mark.parametrize("keep", [lambda matrix: matrix, pl.SparseMatrix])
def test_outputs_with_unsorted_or_repeated_positions(library, step, keep):
    a, b = library.array(np.float32([[1], [10]])), library.array(np.array([[1.0, 2, 3]]))
    whole = library.array(np.ones(4 * step))
    out = keep(jumbled(library, whole[::step], (2, 0, 1, 1))[0])
    for _ in range(2):
        pl.call("MulOp", a, b, out=out, add_to=True)
    want = np.ones(4 * step)
    want[::step] = [7, 3, 5, 41]
    assert_array_equal(library.host(whole), want)
    with pytest.raises(ValueError, match="a position twice"):
        pl.matmul(a, b, out=keep(jumbled(library, whole[::step])[0]))
    assert_array_equal(library.host(whole), want)


@pytest.mark.parametrize("form", ["coo", "bsr", "dia", "dok", "lil"])
def test_other_formats_are_refused_untouched(form):
    matrix = pytest.importorskip("scipy.sparse").coo_array(([1.0, 2], ([1, 1], [0, 0])))
    matrix = matrix.asformat(form)
    before = pickle.dumps(matrix)
    for action in (pl.SparseMatrix, lambda each: pl.matmul(each, [1.0])):
        with pytest.raises(TypeError, match=f"this is {form}"):
            action(matrix)
    assert pickle.dumps(matrix) == before


def test_a_function_that_is_dense_only():
    matrix = pytest.importorskip("scipy.sparse").csr_array(np.eye(2, dtype="uint8"))
    with pytest.raises(pl.Error, match="must be dense"):
        pl.call("QuantizedMulOp", matrix, matrix.toarray())

"""Sparse matrices of SciPy, CuPy and PyTorch as arguments."""

from typing import Any

from . import _core
from ._arrays import HOST, library_of


def _parts(matrix: Any) -> tuple[bool, Any, Any, Any]:
    """Whether it is stored by rows, and its offsets, indices and values."""
    form = str(getattr(matrix, "format", None) or getattr(matrix, "layout", type(matrix).__name__))
    if form in ("csr", "csc"):
        return form == "csr", matrix.indptr, matrix.indices, matrix.data
    if form == "torch.sparse_csr":
        return True, matrix.crow_indices(), matrix.col_indices(), matrix.values()
    if form == "torch.sparse_csc":
        return False, matrix.ccol_indices(), matrix.row_indices(), matrix.values()
    raise TypeError(f"a sparse matrix must be CSR or CSC, but this is {form}")


class SparseView:
    """A matrix's arrays as they are now."""

    def __init__(self, matrix: Any) -> None:
        by_row, *self.parts = _parts(matrix)
        self.values = self.parts[2]
        if len(matrix.shape) != 2 or self.values.ndim != 1:
            raise ValueError(f"a sparse matrix must have rank 2, not {tuple(matrix.shape)}")
        library = library_of(type(self.values))
        gpu = library.gpu(self.values)
        offsets, indices, values = (library.export(part, False, None) for part in self.parts)
        stream = 0 if gpu == HOST else library.stream(gpu)
        shape = matrix.shape[0], matrix.shape[1]
        self._argument = _core.sparse(shape, by_row, offsets, indices, values, gpu, stream)

    def export(self, writable: bool, stream: int | None) -> _core.Sparse:
        # Exporting the values makes the stream wait for them.
        values = library_of(type(self.values)).export(self.values, writable, stream)
        if writable:
            _core.check_writable(values)
        return self._argument


class SparseMatrix:
    """A CSR or CSC matrix whose pattern is checked and analysed once, and not at every call.

    It shares the matrix's values, so new ones count at once. A pattern that is changed in place
    needs a new object.
    """

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix
        self._view = self._new_view()

    def _new_view(self) -> SparseView:
        # SciPy would otherwise sort the entries at any later read, such as max().
        if not getattr(self.matrix, "has_canonical_format", True):
            self.matrix.sum_duplicates()
        return SparseView(self.matrix)


def view_of(matrix: Any) -> SparseView:
    if not isinstance(matrix, SparseMatrix):
        return SparseView(matrix)
    if hasattr(matrix.matrix, "indptr"):
        arrays = zip(_parts(matrix.matrix)[1:], matrix._view.parts, strict=True)
        if any(now is not then for now, then in arrays):
            matrix._view = matrix._new_view()
    return matrix._view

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


class SparseMatrix:
    """A CSR or CSC matrix whose pattern is checked and analysed once, and not at every call.

    It shares the matrix's values, so new ones count at once. A new pattern needs a new object.
    """

    def __init__(self, matrix: Any) -> None:
        by_row, offsets, indices, self.values = _parts(matrix)
        if len(matrix.shape) != 2 or self.values.ndim != 1:
            raise ValueError(f"a sparse matrix must have rank 2, not {tuple(matrix.shape)}")
        self.shape: tuple[int, int] = (matrix.shape[0], matrix.shape[1])
        library = library_of(type(self.values))
        gpu = library.gpu(self.values)
        self._argument = _core.sparse(
            self.shape,
            by_row,
            library.export(offsets, False, None),
            library.export(indices, False, None),
            library.export(self.values, False, None),
            gpu,
            0 if gpu == HOST else library.stream(gpu),
        )

    def export(self, writable: bool, stream: int | None) -> _core.Sparse:
        """For the package's own use. Exporting the values makes the stream wait for them."""
        values = library_of(type(self.values)).export(self.values, writable, stream)
        if writable:
            _core.check_writable(values)
        return self._argument

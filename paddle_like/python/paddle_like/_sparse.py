"""Sparse matrices of SciPy, CuPy and PyTorch as arguments."""

from typing import Any, NamedTuple

import numpy

from . import _core
from ._arrays import HOST, DType, library_of

_FLOATS = "float16", "float32", "float64", "complex64", "complex128"
_INTEGERS = "bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"
_READABLE = {numpy.dtype(name) for name in _FLOATS + _INTEGERS}


class _Parts(NamedTuple):
    """A matrix as it is now."""

    shape: tuple[int, int]
    by_row: bool
    offsets: Any
    indices: Any
    values: Any


def _parts(matrix: Any) -> _Parts:
    form = str(getattr(matrix, "format", None) or getattr(matrix, "layout", type(matrix).__name__))
    if form in ("csr", "csc"):
        offsets, indices, values = matrix.indptr, matrix.indices, matrix.data
    elif form == "torch.sparse_csr":
        offsets, indices, values = matrix.crow_indices(), matrix.col_indices(), matrix.values()
    elif form == "torch.sparse_csc":
        offsets, indices, values = matrix.ccol_indices(), matrix.row_indices(), matrix.values()
    else:
        raise TypeError(f"a sparse matrix must be CSR or CSC, but this is {form}")
    if len(matrix.shape) != 2 or values.ndim != 1:
        raise ValueError(f"a sparse matrix must have rank 2, not {tuple(matrix.shape)}")
    shape = matrix.shape[0], matrix.shape[1]
    return _Parts(shape, form.endswith("csr"), offsets, indices, values)


class _Pattern:
    """Where a matrix has entries, and the arguments made from that, which hold its analysis."""

    def __init__(self, parts: _Parts, own_copy: bool) -> None:
        self.library = library = library_of(type(parts.values))
        self.gpu = library.gpu(parts.values)
        self._form = parts.shape, parts.by_row
        self._vectors = [
            library.copy(vector, library.dtype(vector)) if own_copy else vector
            for vector in (parts.offsets, parts.indices)
        ]
        self._shared: tuple[object, _core.Sparse] | None = None
        self._copied: dict[object, tuple[Any, _core.Sparse]] = {}

    def stream(self) -> int:
        return 0 if self.gpu == HOST else self.library.stream(self.gpu)

    def describes(self, parts: _Parts) -> bool:
        library = library_of(type(parts.values))
        if (library, library.gpu(parts.values)) != (self.library, self.gpu):
            return False
        if self._form != (parts.shape, parts.by_row):
            return False
        # Nothing can be read while a graph is captured.
        if self.gpu != HOST and _core.is_capturing(self.gpu, self.stream()):
            return True
        return all(map(library.equal, self._vectors, (parts.offsets, parts.indices)))

    def _argument(self, values: Any) -> _core.Sparse:
        offsets, indices, values = (
            self.library.export(vector, False) for vector in (*self._vectors, values)
        )
        return _core.sparse(*self._form, offsets, indices, values, self.gpu, self.stream())

    def with_values(self, values: Any, dtype: DType) -> tuple[Any, _core.Sparse]:
        """An argument of that type, and the vector that it reads: `values` if it can, or a copy."""
        memory = self.library.memory_key(values)
        if memory is not None and self.library.dtype(values) == dtype:
            key, shared = (memory, dtype, len(values)), self._shared
            if shared is None or shared[0] != key:
                shared = self._shared = key, self._argument(values)
            return values, shared[1]
        copied = self._copied.get((dtype, len(values)))
        if copied is None:
            copy = self.library.copy(values, dtype)
            copied = self._copied[dtype, len(values)] = copy, self._argument(copy)
        else:
            self.library.assign(copied[0], values)
        return copied


class SparseMatrix:
    """A CSR or CSC matrix whose pattern is checked and analysed once, and not at every call.

    It follows the matrix, which it never changes: each call takes the values as they are, and
    compares the pattern with a copy of the one that was analysed.
    """

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix
        self._pattern = _Pattern(_parts(matrix), own_copy=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.matrix,)

    def _pattern_of(self, parts: _Parts) -> _Pattern:
        pattern = self._pattern
        if not pattern.describes(parts):
            pattern = self._pattern = _Pattern(parts, own_copy=True)
        return pattern


class SparseOperand:
    """A matrix, or a SparseMatrix, in one call."""

    def __init__(self, matrix: Any) -> None:
        kept = isinstance(matrix, SparseMatrix)
        parts = _parts(matrix.matrix if kept else matrix)
        self._pattern = matrix._pattern_of(parts) if kept else _Pattern(parts, own_copy=False)
        self.values = self._written = parts.values

    def export(self, writable: bool, dtype: DType | None) -> Any:
        """The argument in that type, or else in its own."""
        pattern, library = self._pattern, self._pattern.library
        exported = library.export(self.values, writable)
        if writable:
            _core.check_writable(exported)
        if dtype is None:
            dtype = library.dtype(self.values)
            if dtype not in _READABLE:
                return exported  # which the call cannot read either, and promotes or refuses
        self._written, argument = pattern.with_values(self.values, dtype)
        if writable and argument.has_repeats(pattern.gpu, pattern.stream()):
            raise ValueError(
                "a sparse output stores a position twice, which would multiply the result there; "
                "call its sum_duplicates() first"
            )
        return argument

    def write_back(self) -> None:
        """For an output, after the call."""
        if self._written is not self.values:
            self._pattern.library.assign(self.values, self._written)

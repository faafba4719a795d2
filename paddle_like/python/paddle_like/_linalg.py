"""Linear systems, inverses and determinants, with the shapes and types of numpy.linalg."""

from typing import Any, NamedTuple

import numpy

from ._arrays import library_of
from ._function import call


class SlogdetResult(NamedTuple):
    """The determinant is `sign * exp(logabsdet)`."""

    sign: Any
    logabsdet: Any


def _without_integers(array: Any) -> Any:
    """To numpy.linalg even a byte is a float64, where other functions let it join a float32."""
    library = library_of(type(array))
    if library.is_sparse(array) or library.dtype(array).kind not in "biu":
        return array
    return library.converted(array, numpy.dtype("float64"))


def solve(a: Any, b: Any, *, out: Any = None) -> Any:
    """The x of a @ x = b, for a (..., n, n) and b (..., n, k) or (n,). The batches broadcast.

    A singular matrix raises nothing, and gives NaN.
    """
    return call("Solve", _without_integers(a), _without_integers(b), out=out)


def inv(a: Any, *, out: Any = None) -> Any:
    """The inverse of each matrix. A singular one raises nothing, and gives NaN."""
    return call("Inverse", a, out=out)


def slogdet(a: Any) -> SlogdetResult:
    """The sign and log |det| of each matrix, which for a singular one are 0 and -inf."""
    parts = call("Slogdet", a)
    # NumPy gives numbers for one matrix.
    return SlogdetResult(*(part[()] if type(part) is numpy.ndarray else part for part in parts))

"""Products, contractions, QR and quantum circuits, on the CPU and the GPU."""

import os

from . import _core
from ._check import CrossCheckSummary, cross_check, cross_check_summary
from ._core import Error, functions, gpu_count, version
from ._function import Function, call, einsum, matmul, qr, release_memory
from ._simulate import Result, simulate
from ._sparse import SparseMatrix

# A forked child would wait for OpenMP's threads, which it does not inherit.
os.register_at_fork(before=_core.end_threads)

__version__ = version
__all__ = [
    "CrossCheckSummary",
    "Error",
    "Function",
    "Result",
    "SparseMatrix",
    "call",
    "cross_check",
    "cross_check_summary",
    "einsum",
    "functions",
    "gpu_count",
    "matmul",
    "qr",
    "release_memory",
    "simulate",
]

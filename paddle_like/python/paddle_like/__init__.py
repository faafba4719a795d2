"""Products, contractions, QR and quantum circuits, on the CPU and the GPU."""

from ._check import CrossCheckSummary, cross_check, cross_check_summary
from ._core import Error, functions, gpu_count, version
from ._einsum import einsum, tensordot, transpose
from ._function import Function, call, matmul, qr, release_memory
from ._simulate import Result, simulate
from ._sparse import SparseMatrix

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
    "tensordot",
    "transpose",
]

"""Products, contractions, QR and quantum circuits, on the CPU and the GPU."""

from ._check import CrossCheckSummary, cross_check, cross_check_summary
from ._compiled import CompiledCircuit, compile
from ._core import Error, functions, gpu_count, version
from ._debug import ProfileRow, label, nan_trap, profile, profile_rows, profile_text, save_call
from ._einsum import einsum, tensordot, transpose
from ._entropy import entropy
from ._evaluate import evaluate
from ._function import Function, call, matmul, qr, release_memory
from ._installed import cmake_dir
from ._linalg import inv, slogdet, solve
from ._noise import save_noise
from ._plugins import SweepResult, load_plugin, sweep
from ._saved import Replayed, SavedCall, load
from ._simulate import Result, simulate
from ._sparse import SparseMatrix

__version__ = version
__all__ = [
    "CompiledCircuit",
    "CrossCheckSummary",
    "Error",
    "Function",
    "ProfileRow",
    "Replayed",
    "Result",
    "SavedCall",
    "SparseMatrix",
    "SweepResult",
    "call",
    "cmake_dir",
    "compile",
    "cross_check",
    "cross_check_summary",
    "einsum",
    "entropy",
    "evaluate",
    "functions",
    "gpu_count",
    "inv",
    "label",
    "load",
    "load_plugin",
    "matmul",
    "nan_trap",
    "profile",
    "profile_rows",
    "profile_text",
    "qr",
    "release_memory",
    "save_call",
    "save_noise",
    "simulate",
    "slogdet",
    "solve",
    "sweep",
    "tensordot",
    "transpose",
]


def __getattr__(name: str) -> object:
    # Qibo asks for it by this name. It is imported only then, since it imports Qibo.
    if name == "MetaBackend":
        from .qibo import MetaBackend

        return MetaBackend
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

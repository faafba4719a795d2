"""Adds to the rows `circuit*` the times of cuStateVec's SVUpdater, which fuses gates by itself:

python3 tools/bench/time_updater.py gpu.json

It needs a GPU, CuPy and the package custatevec-cu13, from version 1.16 on. Its time includes its
planning, on a dense state, at the best of three fusion widths. The package paddle_like must get
the same state.
"""

import ctypes
import time
from importlib import metadata
from typing import Any

import circuits
import cupy
import numpy
from peer_timing import add_times

import paddle_like

LIBRARY = ctypes.CDLL(
    str(metadata.distribution("custatevec-cu13").locate_file("cuquantum/lib/libcustatevec.so.1"))
)
CUDA_TYPES = {"complex64": 4, "complex128": 5}
DENSE, DIAGONAL, ROW_MAJOR, DENSE_FUSION_SIZE = 1, 2, 1, 1


def call(name: str, *arguments: object) -> None:
    if status := getattr(LIBRARY, f"custatevecEx{name}")(*arguments):
        raise SystemExit(f"custatevecEx{name} failed with status {status}")


def create(name: str, *arguments: object) -> ctypes.c_void_p:
    handle = ctypes.c_void_p()
    call(name, ctypes.byref(handle), *arguments)
    return handle


def listed(qubits: tuple[int, ...]) -> Any:
    return (ctypes.c_int32 * len(qubits))(*qubits)


class State:
    def __init__(self, qubits: int, dtype: str) -> None:
        self.qubits, self.dtype = qubits, dtype
        config = create("ConfigureStateVectorSingleDevice", CUDA_TYPES[dtype], qubits, qubits, 0, 0)
        self.handle = create("StateVectorCreateSingleProcess", config, None, 0, None)

    def amplitudes(self) -> Any:
        """A view, with the qubits in their own order."""
        call("StateVectorExposeResources", self.handle, 0)
        device, data, stream, handle = ctypes.c_int32(), *(ctypes.c_void_p() for _ in range(3))
        results = map(ctypes.byref, (device, data, stream, handle))
        call("StateVectorGetResourcesFromDeviceSubSV", self.handle, 0, *results)
        size = numpy.dtype(self.dtype).itemsize << self.qubits
        memory = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(data.value, size, self), 0)
        return cupy.ndarray(2**self.qubits, self.dtype, memory)

    def time_gates(self, gates: list[circuits.Gate], width: int | None) -> float:
        # A setting is 48 bytes: its name, and its value from byte 16 on.
        setting = (ctypes.c_int32 * 12)(DENSE_FUSION_SIZE, 0, 0, 0, width or 0)
        settings = (setting, 1) if width else (None, 0)
        config = create("ConfigureSVUpdater", CUDA_TYPES[self.dtype], *settings)
        updater = create("SVUpdaterCreate", config, None)
        for gate in gates:
            matrix, targets, controls = circuits.action_of(gate)
            entries = numpy.array(matrix, complex)
            is_diagonal = numpy.count_nonzero(entries) == numpy.count_nonzero(entries.diagonal())
            entries = entries.diagonal().copy() if is_diagonal else entries
            kind = DIAGONAL if is_diagonal else DENSE
            what = (ctypes.c_void_p(entries.ctypes.data), CUDA_TYPES["complex128"], kind, ROW_MAJOR)
            where = (listed(targets), len(targets), listed(controls), None, len(controls))
            call("SVUpdaterEnqueueMatrix", updater, *what, 0, *where)
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        call("SVUpdaterApply", updater, self.handle, None, 0)
        call("StateVectorSynchronize", self.handle)
        milliseconds = 1e3 * (time.perf_counter() - start)
        call("SVUpdaterDestroy", updater)
        return milliseconds


def time_circuit(family: str, qubits: int, dtype: str) -> float:
    gates = circuits.gates_of(family, qubits)
    ours = cupy.random.standard_normal(2 << qubits, numpy.finfo(dtype).dtype).view(dtype)
    state = State(qubits, dtype)
    state.amplitudes()[:] = ours
    times = [state.time_gates(gates, None)]
    paddle_like.Function("ApplyCircuit-GPU", qasm=circuits.to_qasm(qubits, gates))(out=ours)
    error = float(abs(ours[::257] - state.amplitudes()[::257]).max())
    if not error < 1e4 * numpy.finfo(dtype).eps:
        raise SystemExit(f"the states of {family} in {dtype} differ by {error}")
    if times[0] < 5000:
        times += [state.time_gates(gates, width) for width in (4, 5)]
    call("StateVectorDestroy", state.handle)
    return min(times)


def time_row(words: list[str]) -> float | None:
    match words:
        case ["circuit", family, qubits]:
            return time_circuit(family, int(qubits), "complex64")
        case ["circuit_c128", family, qubits]:
            return time_circuit(family, int(qubits), "complex128")
    return None


if __name__ == "__main__":
    add_times("cuStateVec 1.16", time_row)

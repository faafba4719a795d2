"""Adds cuStateVec's times to the rows on quantum states, apart from those of time_updater.py:

python3 tools/bench/time_custatevec.py gpu.json

It needs a GPU, PyTorch, NumPy and the package custatevec-cu13.
"""

import ctypes
import itertools
import random
from collections.abc import Sequence
from importlib import metadata
from typing import Any

import circuits
import numpy
import torch
from fusion import fuse
from peer_timing import add_times, median_ms

LIBRARY = ctypes.CDLL(
    str(metadata.distribution("custatevec-cu13").locate_file("cuquantum/lib/libcustatevec.so.1"))
)
CUDA_TYPES = {torch.complex64: 4, torch.complex128: 5}
ROW_MAJOR, INDEXED, PAULI_X, PAULI_Z = 1, 1, 1, 3
PHASE = 0.6 + 0.8j
# The benchmark's gates: a matrix, choices of targets, and controls.
GATES: dict[str, tuple[Any, list[list[int]], list[int]]] = {
    "cx": ([[0, 1], [1, 0]], [[11]], [10]),
    "z": ([[1, 0], [0, -1]], [[10], [11]], []),
    "swap": (numpy.eye(4)[[0, 2, 1, 3]], [[10, 11]], []),
    "czpow": ([[1, 0], [0, PHASE]], [[11]], [10]),
    "fsim": (
        [[1, 0, 0, 0], [0, 0.6, -0.8j, 0], [0, -0.8j, 0.6, 0], [0, 0, 0, PHASE]],
        [[10, 11]],
        [],
    ),
}


def ints(values: Sequence[int]) -> Any:
    return (ctypes.c_int32 * len(values))(*values)


def address(tensor: torch.Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def call(name: str, *arguments: object) -> None:
    if status := getattr(LIBRARY, f"custatevec{name}")(*arguments):
        raise SystemExit(f"custatevec{name} failed with status {status}")


def unitary(width: int) -> torch.Tensor:
    return torch.linalg.qr(torch.randn(2**width, 2**width, dtype=torch.complex128)).Q


class State:
    def __init__(
        self, handle: ctypes.c_void_p, qubits: int, dtype: torch.dtype, count: int = 1
    ) -> None:
        self.handle, self.qubits, self.count = handle, qubits, count
        self.values = torch.randn(count << qubits, dtype=dtype, device="cuda").mul_(
            2 ** (-qubits / 2)
        )
        self.head = (handle, address(self.values), CUDA_TYPES[dtype], qubits)
        self.scratch = torch.empty(2**28, dtype=torch.uint8, device="cuda")
        self.room = (address(self.scratch), ctypes.c_size_t(len(self.scratch)))

    def time(self, name: str, *arguments: object) -> float:
        return median_ms(lambda: call(name, *self.head, *arguments), torch.cuda.synchronize)

    def time_gate(self, entries: Any, targets: list[int], controls: list[int]) -> float:
        """By the fastest of the calls that can apply it."""
        matrix = torch.tensor(entries, dtype=self.values.dtype)
        kind = CUDA_TYPES[matrix.dtype]
        where = (0, ints(targets), len(targets), ints(controls), None, len(controls))
        times = [self.time("ApplyMatrix", address(matrix), kind, ROW_MAJOR, *where, 0, *self.room)]
        if matrix.count_nonzero() == len(matrix):
            order, factors = matrix.abs().argmax(1), matrix.sum(1)
            moves = None if order.equal(torch.arange(len(order))) else address(order)
            scales = address(factors) if (factors != 1).any() else None
            name = "ApplyGeneralizedPermutationMatrix"
            times.append(self.time(name, moves, scales, kind, *where, *self.room))
        if entries is GATES["swap"][0]:
            times.append(self.time("SwapIndexBits", ints(targets), 1, None, None, 0))
        return min(times)

    def time_slowest(self, name: str) -> float:
        entries, choices, controls = GATES.get(name) or self.dense(name)
        return max(self.time_gate(entries, targets, controls) for targets in choices)

    def dense(self, name: str) -> tuple[Any, list[list[int]], list[int]]:
        width = 1 if name == "h" else int(name.removeprefix("dense")[0])
        top = self.qubits - 1
        wide = [range(width), range(top, top - width, -1), range(1, 4 * width, 4)]
        choices = wide if width > 2 else itertools.combinations([0, 1, 3, 5, 15, top], width)
        return unitary(width).tolist(), [list(targets) for targets in choices], []

    def time_blocks(self, blocks: list[list[int]]) -> float:
        """A dense block's time does not depend on its numbers, so they are random."""
        kind, count = CUDA_TYPES[self.values.dtype], self.count
        home = self.values.device if count > 1 else "cpu"
        matrices = [
            unitary(len(b)).to(home, self.values.dtype).repeat(count, 1, 1).contiguous()
            for b in blocks
        ]
        batch = (count, ctypes.c_int64(2**self.qubits), INDEXED, ints(range(count)))
        calls: list[tuple[Any, ...]] = []
        for matrix, block in zip(matrices, blocks, strict=True):
            what = (address(matrix), kind, ROW_MAJOR, 0)
            where = (ints(block), len(block), None, None, 0, 0, *self.room)
            alone = ("ApplyMatrix", *self.head, *what, *where)
            together = ("ApplyMatrixBatched", *self.head, *batch, *what, count, *where)
            calls.append(together if count > 1 else alone)

        def apply() -> None:
            for arguments in calls:
                call(*arguments)

        return median_ms(apply, torch.cuda.synchronize)

    def time_circuit(self, family: str, widths: range) -> float:
        """At its best width, and without the time of fusing."""
        gates = [on for _, _, on in circuits.FAMILIES[family](self.qubits, random.Random(1))]
        return min(self.time_blocks(list(fuse(gates, width))) for width in widths)

    def time_probabilities(self) -> float:
        return self.time("Abs2SumArray", (ctypes.c_double * 4)(), ints([3, 29]), 2, None, None, 0)

    def time_ising(self) -> float:
        pairs = [ints([qubit, (qubit + 1) % self.qubits]) for qubit in range(self.qubits)]
        paulis = [ints([PAULI_Z] * 2)] * self.qubits + [ints([PAULI_X])] * self.qubits
        table = ctypes.POINTER(ctypes.c_int32) * len(paulis)
        return self.time(
            "ComputeExpectationsOnPauliBasis",
            (ctypes.c_double * len(paulis))(),
            table(*paulis),
            len(paulis),
            table(*pairs, *pairs),
            ints([len(term) for term in paulis]),
        )

    def time_sample(self, shots: int) -> float:
        """With its pass over the state, and without drawing the random numbers."""
        sampler, needed = ctypes.c_void_p(), ctypes.c_size_t()
        call("SamplerCreate", *self.head, ctypes.byref(sampler), shots, ctypes.byref(needed))
        scratch = torch.empty(needed.value, dtype=torch.uint8, device="cuda")
        draws = torch.rand(shots, dtype=torch.float64)
        results = torch.empty(shots, dtype=torch.int64)
        bits = (ints(range(self.qubits)), self.qubits)

        def sample() -> None:
            head = (self.handle, sampler)
            call("SamplerPreprocess", *head, address(scratch), needed)
            call("SamplerSample", *head, address(results), *bits, address(draws), shots, 0)

        return median_ms(sample, torch.cuda.synchronize)


def main() -> None:
    handle = ctypes.c_void_p()
    call("Create", ctypes.byref(handle))

    def time_row(words: list[str]) -> float | None:
        match words:
            case ["gate", name, qubits]:
                dtype = torch.complex128 if name.endswith("_c128") else torch.complex64
                return State(handle, int(qubits), dtype).time_slowest(name)
            case ["sweep", shape]:
                count, size = map(int, shape.split("x"))
                state = State(handle, size, torch.complex64, count)
                return state.time_circuit("variational", range(2, 7))
            case ["sample", "1000000x30"]:
                return State(handle, 30, torch.complex64).time_sample(10**6)
            case ["probabilities", "30"]:
                return State(handle, 30, torch.complex64).time_probabilities()
            case ["expectation", "ising", "30"]:
                return State(handle, 30, torch.complex64).time_ising()
        return None

    add_times("cuStateVec", time_row)


if __name__ == "__main__":
    main()

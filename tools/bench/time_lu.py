"""Adds the peers' times to the LU rows of a benchmark's output:

python3 tools/bench/time_lu.py lu.json

The CPU's peer is numpy.linalg. The GPU's is PyTorch, and for inverses CuPy where it is faster.
"""

import importlib

import numpy
from peer_timing import add_times, median_ms

FUNCTIONS = {"slogdet": "slogdet", "inverse": "inv", "solve": "solve"}


def operands_of(words: list[str]) -> tuple[str, list[list[int]], str] | None:
    """The peer's function, and the shapes and the type of its arguments."""
    name, _, variant = words[0].partition("_")
    if name not in FUNCTIONS:
        return None
    count, n, *k = map(int, words[1].split("x"))
    shapes = [[count, n, columns] for columns in (n, *k)]
    return FUNCTIONS[name], shapes, "float64" if variant == "float64" else "complex128"


def time_on_cpu(words: list[str]) -> float | None:
    if words[0] != "cpu" or not (row := operands_of(words[1:])):
        return None
    name, shapes, dtype = row
    parts = 2 if dtype == "complex128" else 1
    random = numpy.random.default_rng(1)
    arrays = [random.uniform(-1, 1, (*shape[:2], parts * shape[2])).view(dtype) for shape in shapes]
    return median_ms(lambda: getattr(numpy.linalg, name)(*arrays))


def time_on_gpu(words: list[str]) -> float | None:
    if not (row := operands_of(words)):
        return None
    name, shapes, dtype = row
    torch, cupy = map(importlib.import_module, ("torch", "cupy"))
    tensors = [torch.randn(shape, dtype=getattr(torch, dtype), device="cuda") for shape in shapes]
    arrays = [*map(cupy.from_dlpack, tensors)]
    # These forms do not wait to see whether a matrix was singular.
    in_torch = getattr(torch.linalg, name if name == "slogdet" else name + "_ex")
    times = [median_ms(lambda: in_torch(*tensors), torch.cuda.synchronize)]
    if name == "inv":
        times.append(median_ms(lambda: cupy.linalg.inv(*arrays), torch.cuda.synchronize))
    return min(times)


if __name__ == "__main__":
    add_times("numpy.linalg", time_on_cpu)
    add_times("PyTorch or CuPy", time_on_gpu)

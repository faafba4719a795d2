"""Adds PyTorch's times to the rows `contract_other/*` and `qr_between/*` of a benchmark's output:

tools/time_torch.py gpu.json

It needs a GPU, PyTorch and NumPy.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch

CASES = Path(__file__).parents[1] / "function/contract/cases/others.json"
# PyTorch forms Q one matrix at a time, so a larger batch would take minutes.
MAX_BATCH = 10_000


def median_ms(action: Callable[[], object]) -> float:
    """Of nine calls after a first one, or of three if they are slow."""
    times: list[float] = []
    while len(times) < 10 and (len(times) < 4 or sum(times) < 0.5):
        start = time.perf_counter()
        action()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:])


def time_contraction(case: dict[str, Any]) -> float:
    """In the best order, and with a contiguous result."""
    left, _, output = case["expr"].partition("->")
    terms = left.split(",")
    shapes = [[case["extents"][index] for index in term] for term in terms]
    tensors = {
        name: torch.rand(shape, dtype=torch.float64, device="cuda")
        for name, shape in zip(case["operands"], shapes, strict=True)
    }
    blanks = [numpy.broadcast_to(0.0, shape) for shape in shapes]
    path = numpy.einsum_path(case["expr"], *blanks, optimize=("optimal", 2**40))[0][1:]

    def contract() -> None:
        pending = [
            (term, tensors[name]) for term, name in zip(terms, case["operands"], strict=True)
        ]
        for step in path:
            labels, values = zip(*(pending.pop(at) for at in sorted(step)[::-1]), strict=True)
            needed = output + "".join(term for term, _ in pending)
            kept = "".join(index for index in dict.fromkeys(needed) if index in "".join(labels))
            pending.append((kept, torch.einsum(f"{','.join(labels)}->{kept}", *values)))
        pending[0][1].contiguous()

    return median_ms(contract)


def time_qr(shape: list[int]) -> float:
    matrices = torch.randn(shape, dtype=torch.complex128, device="cuda")
    return median_ms(lambda: torch.linalg.qr(matrices))


def main() -> None:
    path = Path(sys.argv[1])
    report = json.loads(path.read_text())
    cases = {case["name"]: case for case in json.loads(CASES.read_text())["cases"]}
    for row in report["benchmarks"]:
        family, name, *_ = row["name"].split("/")
        if family == "contract_other":
            row["torch_ms"] = time_contraction(cases[name])
        elif family == "qr_between":
            shape = [int(extent) for extent in name.split("x")]
            if shape[0] <= MAX_BATCH:
                row["torch_ms"] = time_qr(shape)
    path.write_text(json.dumps(report))


if __name__ == "__main__":
    main()

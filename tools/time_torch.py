"""Adds PyTorch's times to the rows `contract_other/*` and `qr_between/*` of a benchmark's output:

tools/time_torch.py gpu.json

It needs a GPU, PyTorch and NumPy.
"""

import json
from pathlib import Path
from typing import Any

import numpy
import torch
from peer_timing import add_times, median_ms

CASES = Path(__file__).parents[1] / "function/contract/cases/others.json"
# PyTorch forms Q one matrix at a time, so a larger batch would take minutes.
MAX_BATCH = 10_000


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


def time_row(words: list[str]) -> float | None:
    family, name, *_ = words
    if family == "contract_other":
        cases = json.loads(CASES.read_text())["cases"]
        return time_contraction(next(case for case in cases if case["name"] == name))
    if family == "qr_between":
        shape = [int(extent) for extent in name.split("x")]
        return time_qr(shape) if shape[0] <= MAX_BATCH else None
    return None


if __name__ == "__main__":
    add_times(time_row)

"""Adds PyTorch's times to the GPU's contraction and QR rows of a benchmark's output:

python3 tools/bench/time_torch.py gpu.json

It needs a GPU, PyTorch and NumPy.
"""

import torch
from peer_timing import Contraction, add_times, median_ms


def time_contraction(case: Contraction) -> float:
    """In the best order, and with a contiguous result."""
    output = case.expr.partition("->")[2]
    tensors = case.operands(lambda shape: torch.rand(shape, dtype=torch.float64, device="cuda"))

    def contract() -> None:
        pending = list(zip(case.terms, tensors, strict=True))
        for step in case.path[1:]:
            labels, values = zip(*(pending.pop(at) for at in sorted(step)[::-1]), strict=True)
            needed = output + "".join(term for term, _ in pending)
            kept = "".join(index for index in dict.fromkeys(needed) if index in "".join(labels))
            pending.append((kept, torch.einsum(f"{','.join(labels)}->{kept}", *values)))
        pending[0][1].contiguous()

    return median_ms(contract, torch.cuda.synchronize)


def time_qr(shape: list[int]) -> float:
    matrices = torch.randn(shape, dtype=torch.complex128, device="cuda")
    # A large batch is timed only once, so the libraries load here.
    torch.linalg.qr(matrices[:100])
    torch.cuda.synchronize()
    return median_ms(lambda: torch.linalg.qr(matrices), torch.cuda.synchronize)


def time_row(words: list[str]) -> float | None:
    match words:
        case ["contract" | "contract_other" as family, name]:
            return time_contraction(Contraction(family, name))
        case ["qr" | "qr_between", shape]:
            return time_qr([int(extent) for extent in shape.split("x")])
    return None


if __name__ == "__main__":
    add_times("PyTorch", time_row)

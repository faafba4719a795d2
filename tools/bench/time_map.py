"""Adds the peers' times to the rows `map/*`, `random/*` and `cg/*`, and to those of the CPU:

python3 tools/bench/time_map.py results.json

On the GPU the peer is PyTorch. On the CPU it is the faster of NumPy, on the same statements, and
numexpr; both are printed. OMP_NUM_THREADS sets numexpr's threads.
"""

from collections.abc import Callable
from typing import Any

import numpy
from peer_timing import add_times, median_ms

Action = Callable[[], object]


def on_cpu(name: str) -> tuple[Action, Action]:
    """The statements in NumPy and in numexpr."""
    from numexpr import evaluate

    random = numpy.random.default_rng(1)
    if name == "update":
        x, p, r, q = (random.uniform(-1, 1, 1 << 23) for _ in range(4))
        names = {"x": x, "p": p, "r": r, "q": q, "a": 1e-3}
        return (
            lambda: (numpy.add(x, 1e-3 * p, x), numpy.subtract(r, 1e-3 * q, r), numpy.sum(r * r)),
            lambda: [
                evaluate(text, names, out=out)
                for text, out in [("x + a * p", x), ("r - a * q", r), ("sum(r * r)", None)]
            ],
        )
    if name == "field":
        w, f = random.uniform(-1, 1, (512, 512, 64)).view(complex), random.random((512, 512, 1))
        return (
            lambda: numpy.multiply(w, numpy.exp(0.1j * f), w),
            lambda: evaluate("w * exp(0.1j * f)", {"w": w, "f": f}, out=w),
        )
    m, axis = random.random((2048, 8192), "float32"), int(name[-1])
    return lambda: numpy.sum(m * m, axis), lambda: evaluate(f"sum(m * m, axis={axis})", {"m": m})


def on_gpu(torch: Any, name: str) -> Action:
    def randn(*shape: int, dtype: Any = torch.float64) -> Any:
        return torch.randn(shape, device="cuda", dtype=dtype)

    if name == "update":
        (x, p, r, q), a = (randn(1 << 26) for _ in range(4)), randn()
        return lambda: (x.addcmul_(p, a), r.addcmul_(q, a, value=-1), r @ r)
    if name == "field":
        w, f = randn(4096, 512, 32, dtype=torch.complex128), randn(4096, 512, 1)
        return lambda: w.mul_(torch.exp(0.1j * f))
    if name.startswith("normal"):
        out = randn(1 << 28, dtype=getattr(torch, "float" + name[-2:]))
        return lambda: out.normal_()
    m = randn(16384, 8192, dtype=torch.float32)
    return lambda: torch.linalg.vector_norm(m, dim=int(name[-1]))


def ten_iterations(torch: Any, side: int) -> Action:
    """Of conjugate gradients on the seven-point Laplacian, in a CUDA graph."""
    rows = torch.arange(side**3, device="cuda")[:, None]
    steps = torch.tensor([-(side**2), -side, -1, 0, 1, side, side**2], device="cuda")
    moved = rows // steps.abs().clamp(min=1) % side + steps.sign()
    inside = (moved >= 0) & (moved < side)
    offsets = torch.nn.functional.pad(inside.sum(1).cumsum(0), (1, 0))
    values = torch.where(steps == 0, 6, -1).double().expand(inside.shape)[inside]
    a = torch.sparse_csr_tensor(offsets.int(), (rows + steps)[inside].int(), values)
    r = torch.rand(side**3, device="cuda", dtype=torch.float64)
    x, p, rr = torch.zeros_like(r), r.clone(), r @ r

    def iterate() -> None:
        for _ in range(10):
            q = a @ p
            alpha = rr / (p @ q)
            x.addcmul_(p, alpha)
            r.addcmul_(q, alpha, value=-1)
            new = r @ r
            torch.addcmul(r, p, new / rr, out=p)
            rr.copy_(new)

    iterate()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        iterate()
    # The graph's arrays live as long as `iterate`.
    return lambda: (graph.replay(), iterate)


def time_row(words: list[str]) -> float | None:
    match words:
        case ["cpu", "map", name]:
            times = [median_ms(action) for action in on_cpu(name)]
            print(f"{name}: NumPy {times[0]:.3f} ms, numexpr {times[1]:.3f} ms")
            return min(times)
        case ["cpu", "random", name]:
            out, random = numpy.empty(1 << 24, "float" + name[-2:]), numpy.random.default_rng(1)
            return median_ms(lambda: random.standard_normal(dtype=out.dtype, out=out))
        case ["map" | "random" | "cg" as family, name]:
            import torch

            if family == "cg":
                return median_ms(ten_iterations(torch, int(name)), torch.cuda.synchronize) / 10
            return median_ms(on_gpu(torch, name), torch.cuda.synchronize)
    return None


if __name__ == "__main__":
    add_times("PyTorch, or on the CPU NumPy or numexpr", time_row)

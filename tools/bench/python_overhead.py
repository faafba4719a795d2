"""Times what the Python package adds to a warm call, on tiny arrays.

The overhead is a whole call's time less that of `calc` in C++ on the same arguments. It includes
allocating the outputs. On a GPU the times are the host's, on a stream that is not the default.
"""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import paddle_like as pl
from paddle_like import _core
from paddle_like._arrays import HOST, library_of

CALLS = 50


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    for _ in range(CALLS):
        action()
    return (time.perf_counter() - start) / CALLS


def microseconds(timers: list[Callable[[], float]], wait: Callable[[], object]) -> list[float]:
    samples: list[list[float]] = [[] for _ in timers]
    for _ in range(101):
        for timer, own in zip(timers, samples, strict=True):
            wait()
            own.append(1e6 * timer())
    return [statistics.median(own) for own in samples]


def calc_seconds(
    native: _core.Function, config: dict[str, str], inputs: list[Any], outputs: list[Any]
) -> float:
    library = library_of(type(inputs[0]))
    gpu = library.gpu(inputs[0])
    return native.time_calc(
        config,
        [library.export(array, False) for array in inputs],
        [library.export(array, True) for array in outputs],
        CALLS,
        gpu,
        0 if gpu == HOST else library.stream(gpu),
    )


def report(module: Any, a: Any, wait: Callable[[], object]) -> None:
    gpu = library_of(type(a)).gpu(a)
    expr = "ij,jk->ik"
    rows: list[tuple[str, dict[str, str], int, Any, Any]] = [
        ("MulOp", {}, 2, partial(pl.matmul, a, a), partial(module.matmul, a, a)),
        (
            "Contract",
            {"expr": expr},
            2,
            partial(pl.einsum, expr, a, a),
            partial(module.einsum, expr, a, a),
        ),
        ("QR", {}, 1, partial(pl.qr, a), partial(module.linalg.qr, a)),
    ]
    for name, config, count, ours, peer in rows:
        native = _core.Function(name + ("-CPU" if gpu == HOST else "-GPU"))
        calc = partial(
            calc_seconds, native, config, [a] * count, ours() if name == "QR" else [ours()]
        )
        timers = [partial(seconds, ours), calc, partial(seconds, peer)]
        whole, inner, other = microseconds(list(timers), wait)
        print(
            f"{module.__name__:6} {name:9} call {whole:6.1f} us, of which overhead "
            f"{whole - inner:5.1f}; {module.__name__}'s own {other:6.1f}"
        )


def main() -> None:
    a = np.random.default_rng(1).normal(size=(8, 8)).astype("float32")
    report(np, a, lambda: None)
    if pl.gpu_count() > 0 and importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        with torch.cuda.stream(torch.cuda.Stream()):
            report(torch, torch.tensor(a, device="cuda"), torch.cuda.synchronize)
    if pl.gpu_count() > 0 and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        with cupy.cuda.Stream(non_blocking=True) as stream:
            report(cupy, cupy.array(a), stream.synchronize)


if __name__ == "__main__":
    main()

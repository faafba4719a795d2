"""The walk of tools/examples/Afqmc.cpp in NumPy or PyTorch, timed beside that program:

python3 tools/bench/afqmc.py build/bin/example_afqmc [--cpu] [WALKERS [BLOCKS]]

With --cpu the peer is NumPy, and without it PyTorch on the GPU.
"""

import argparse
import importlib
import subprocess
import time
from collections.abc import Iterator
from typing import Any

import numpy

U, TIME_STEP, STEPS_IN_BLOCK, SETTLING_BLOCKS, BINS = 4, 0.02, 10, 10, 10


def energies(count: int, on_cpu: bool) -> Iterator[float]:
    """One for each block of steps."""
    xp: Any = numpy if on_cpu else importlib.import_module("torch")
    random = numpy.random.default_rng(1)
    if not on_cpu:
        xp.set_default_device("cuda")
        xp.set_default_dtype(xp.float64)
        xp.manual_seed(1)

    ring = numpy.roll(numpy.eye(4), 1, 0) + numpy.roll(numpy.eye(4), -1, 0)
    levels, waves = numpy.linalg.eigh(
        -numpy.kron(ring, numpy.eye(4)) - numpy.kron(numpy.eye(4), ring)
    )
    whole_step, half_step_back = (
        xp.asarray(waves * numpy.exp(-span * levels) @ waves.T)
        for span in (TIME_STEP, -TIME_STEP / 2)
    )
    trial = xp.asarray(waves[:, :5].T.copy())
    coupling = xp.asarray(numpy.array([[1], [-1]]) * (TIME_STEP * U) ** 0.5)

    def times(walkers: Any, matrix: Any) -> Any:
        return (walkers.reshape(-1, 16) @ matrix).reshape(count, 2, 5, -1)

    def compare_with_trial(walkers: Any) -> tuple[Any, Any, Any]:
        overlaps = times(walkers, trial.T)
        signs, logs = xp.linalg.slogdet(overlaps)
        # In both libraries, this is faster than solve.
        inverses = xp.linalg.inv(overlaps) if on_cpu else xp.linalg.inv_ex(overlaps)[0]
        return signs.prod(1), logs.sum(1), (trial * (inverses @ walkers)).sum(2)

    def orthonormal(walkers: Any) -> Any:
        if on_cpu:
            return xp.linalg.qr(walkers.swapaxes(2, 3))[0].swapaxes(2, 3)
        # PyTorch's QR takes one matrix at a time, and would be nearly all of the walk.
        lower = xp.linalg.cholesky_ex(walkers @ walkers.mT)[0]
        return xp.linalg.solve_triangular(lower, walkers, upper=False)

    walkers = xp.broadcast_to(trial, (count, 2, 5, 16))
    while True:
        shape = (STEPS_IN_BLOCK, count, 16)
        noises = random.standard_normal(shape) if on_cpu else xp.randn(shape)
        walkers, weights = orthonormal(walkers), xp.ones(count)
        first_sign, overlap, density = compare_with_trial(walkers)
        for noise in noises:
            shift = (coupling * density).sum(1).clip(-1, 1)
            weights *= xp.exp(-(shift * (noise + shift / 2)).sum(1))
            factors = xp.exp(coupling * (noise + shift)[:, None])
            walkers = times(walkers * factors[:, :, None], whole_step)
            sign, new, density = compare_with_trial(walkers)
            weights, overlap = xp.where(sign == first_sign, weights * xp.exp(new - overlap), 0), new
        density = compare_with_trial(times(walkers, half_step_back))[2]
        pairs = weights @ (density[:, 0] * density[:, 1]).sum(1) / weights.sum()
        ends = weights.cumsum(0)
        teeth = (xp.arange(count) + random.random()) * ends[-1] / count
        walkers = walkers[xp.searchsorted(ends, teeth).clip(0, count - 1)]
        yield 2 * levels[:5].sum() + U * float(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the AFQMC example beside a peer.")
    parser.add_argument("program", help="the built example_afqmc")
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("walkers", type=int, nargs="?", default=1000)
    parser.add_argument("blocks", type=int, nargs="?", default=100)
    args = parser.parse_intermixed_args()
    sizes = [str(args.walkers), str(args.blocks)]
    print("paddle_like:", flush=True)
    subprocess.run([args.program, *["--cpu"] * args.cpu, *sizes], check=True)

    walk = energies(args.walkers, args.cpu)
    for _ in range(SETTLING_BLOCKS):
        next(walk)
    start = time.perf_counter()
    found = [next(walk) for _ in range(args.blocks)]
    rate = args.walkers * args.blocks * STEPS_IN_BLOCK / (time.perf_counter() - start)
    bins = numpy.array([part.mean() for part in numpy.array_split(found, BINS)])
    print("NumPy:" if args.cpu else "PyTorch:")
    print(f"energy {bins.mean():.4f} +- {bins.std(ddof=1) / BINS**0.5:.4f}")
    print(f"{rate:.3g} walker-steps a second on the {'CPU' if args.cpu else 'GPU'}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times the benchmark's contractions on the CPU, in paddle_like, numpy.einsum and opt_einsum.

Needs the packages numpy and opt_einsum. A batch is cut to a tenth. The peers get their order of
contraction beforehand, and may return a transposed view. OMP_NUM_THREADS sets everyone's threads.
"""

import argparse
import json
import math
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import opt_einsum

ROOT = Path(__file__).parent.parent
FILES = {"contract": "contractions.json", "contract_other": "others.json"}


def time_ours(bench: Path, name: str) -> float:
    command = [str(bench), f"--benchmark_filter=^cpu/{name}/", "--benchmark_format=json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return float(report["benchmarks"][0]["real_time"])


def median_ms(action: Callable[[], object]) -> float:
    """Of five calls after a first one, or of three if they take seconds."""
    times: list[float] = []
    while len(times) < 6 and (len(times) < 4 or sum(times) < 4):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:])


def time_peers(case: dict[str, Any]) -> tuple[float, float]:
    expr = case["expr"]
    extents = {
        index: extent // 10 if extent >= 50000 else extent
        for index, extent in case["extents"].items()
    }
    random = numpy.random.default_rng(1)
    terms = dict(zip(case["operands"], expr.split("->")[0].split(","), strict=False))
    arrays = {
        name: random.uniform(-1, 1, [extents[index] for index in term])
        for name, term in terms.items()
    }
    operands = [arrays[name] for name in case["operands"]]
    compiled = opt_einsum.contract_expression(
        expr, *(operand.shape for operand in operands), optimize="dp"
    )
    # Without a memory limit: under its default one, NumPy's order is thousands of times slower.
    path = numpy.einsum_path(expr, *operands, optimize=("optimal", 2**40))[0]
    return median_ms(lambda: numpy.einsum(expr, *operands, optimize=path)), median_ms(
        lambda: compiled(*operands)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", type=Path, default=ROOT / "build/bin/paddle_like_bench")
    parser.add_argument("--family", choices=FILES, default="contract")
    parser.add_argument("--only", default="", help="the start of the cases' names")
    args = parser.parse_args()

    ratios = []
    for case in json.loads((ROOT / "function/contract/cases" / FILES[args.family]).read_text())[
        "cases"
    ]:
        if not case["name"].startswith(args.only):
            continue
        ours = time_ours(args.bench, f"{args.family}/{case['name']}")
        in_numpy, in_opt_einsum = time_peers(case)
        ratios.append(min(in_numpy, in_opt_einsum) / ours)
        print(
            f"{case['name']:25} {ours:8.1f} ms   numpy {in_numpy:8.1f}"
            f"   opt_einsum {in_opt_einsum:8.1f}   {ratios[-1]:5.2f}x",
            flush=True,
        )
    print(f"geometric mean {math.prod(ratios) ** (1 / len(ratios)):.2f}x, least {min(ratios):.2f}x")


if __name__ == "__main__":
    main()

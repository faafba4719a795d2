"""Adds the faster of NumPy's and opt_einsum's times to the rows `cpu/contract*`:

python3 tools/bench/time_einsum.py cpu.json

The peers get their order of contraction beforehand, and may return a transposed view, except of a
lone operand. They allocate their results, as in users' code. OMP_NUM_THREADS sets their threads.
"""

import math
from functools import partial

import numpy
import opt_einsum
from peer_timing import Contraction, add_times, median_ms

warm_ms = partial(median_ms, long_s=math.inf)


def time_contraction(case: Contraction) -> float:
    random = numpy.random.default_rng(1)
    operands = case.operands(lambda shape: random.uniform(-1, 1, shape))
    if len(operands) == 1:
        return warm_ms(lambda: numpy.ascontiguousarray(numpy.einsum(case.expr, *operands)))
    compiled = opt_einsum.contract_expression(case.expr, *case.shapes, optimize="dp")
    return min(
        warm_ms(lambda: numpy.einsum(case.expr, *operands, optimize=case.path)),
        warm_ms(lambda: compiled(*operands)),
    )


def time_row(words: list[str]) -> float | None:
    match words:
        case ["cpu", "contract" | "contract_other" as family, name]:
            return time_contraction(Contraction(family, name, on_cpu=True))
    return None


if __name__ == "__main__":
    add_times("NumPy or opt_einsum", time_row)

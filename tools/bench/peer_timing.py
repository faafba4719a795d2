"""What the scripts share that add a peer's times to the benchmark's output."""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

CASES = Path(__file__).parents[2] / "function/contract/cases"
CASE_FILES = {"contract": "contractions.json", "contract_other": "others.json"}


def median_ms(
    action: Callable[[], object], wait: Callable[[], object] = lambda: None, long_s: float = 5
) -> float:
    """Of nine calls after a first one, or of three if they are slow.

    A first call of more than `long_s` seconds counts alone. `wait` lets a device finish.
    """
    times: list[float] = []
    while len(times) < 10 and (len(times) < 4 or sum(times) < 0.5):
        start = time.perf_counter()
        action()
        wait()
        times.append(time.perf_counter() - start)
        if times[0] > long_s:
            return 1e3 * times[0]
    return 1e3 * statistics.median(times[1:])


class Contraction:
    """A case of the benchmark. On the CPU, a batch is cut to a tenth."""

    def __init__(self, family: str, name: str, on_cpu: bool = False) -> None:
        cases = json.loads((CASES / CASE_FILES[family]).read_text())["cases"]
        case = next(case for case in cases if case["name"] == name)
        extents = {i: n // 10 if on_cpu and n >= 50000 else n for i, n in case["extents"].items()}
        self.expr: str = case["expr"]
        self.names: list[str] = case["operands"]
        self.terms = self.expr.partition("->")[0].split(",")
        self.shapes = [[extents[index] for index in term] for term in self.terms]
        blanks = [numpy.broadcast_to(0.0, shape) for shape in self.shapes]
        # Under its default limit of memory, NumPy's order is thousands of times slower.
        self.path = numpy.einsum_path(self.expr, *blanks, optimize=("optimal", 2**40))[0]

    def operands(self, make: Callable[[list[int]], Any]) -> list[Any]:
        """Those of one name are one array."""
        shapes = dict(zip(self.names, self.shapes, strict=True))
        made = {name: make(shape) for name, shape in shapes.items()}
        return [made[name] for name in self.names]


def add_times(peer: str, time_row: Callable[[list[str]], float | None]) -> None:
    """Edits the file that the command line names. `time_row` gets the parts of each row's name."""
    parser = argparse.ArgumentParser(description=f"Adds the times of {peer} to a benchmark's rows.")
    parser.add_argument("file", type=Path, help="what --benchmark_out wrote; it is edited in place")
    path = parser.parse_args().file
    report = json.loads(path.read_text())
    for row in report["benchmarks"]:
        name = row["name"].partition("/iterations")[0]
        if milliseconds := time_row(name.split("/")):
            row.update(apart_ms=milliseconds, apart_peer=peer)
            print(f"{name:45} {row['real_time']:9.3f} ms, peer {milliseconds:9.3f}", flush=True)
    path.write_text(json.dumps(report))

"""What the scripts share that time a peer on the GPU from Python."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch


def median_ms(action: Callable[[], object]) -> float:
    """Of nine calls after a first one, or of three if they are slow."""
    times: list[float] = []
    while len(times) < 10 and (len(times) < 4 or sum(times) < 0.5):
        start = time.perf_counter()
        action()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:])


def add_times(time_row: Callable[[list[str]], float | None]) -> None:
    """Edits the file that the command line names. `time_row` gets the parts of each row's name."""
    if len(sys.argv) != 2:
        raise SystemExit(f"usage: {sys.argv[0]} BENCHMARK.json")
    path = Path(sys.argv[1])
    report = json.loads(path.read_text())
    for row in report["benchmarks"]:
        if milliseconds := time_row(row["name"].partition("/iterations")[0].split("/")):
            row["apart_ms"] = milliseconds
    path.write_text(json.dumps(report))

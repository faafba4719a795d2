"""Reads the benchmark's output, and keeps the runs that the manual shows.

The folder runs/ has a file for each part of a run: the GPU's whole jobs, its solver steps, its
other functions, or the CPU's rows on some number of threads. It keeps only the figures that the
manual needs, one row to a line.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("runs")
MILLISECONDS = {"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3}
#: How the names of a part's rows start. The part "gpu" has the GPU's other rows.
GPU_PARTS = {
    "jobs": ("circuit", "simulate", "sweep/", "gradient/", "noise/", "dynamic/"),
    "solvers": ("map/", "random/", "cg/", "slogdet", "inverse", "solve", "spmv_"),
    "gpu": ("",),
}
COUNTERS = ("peer_ms", "apart_ms", "ratio", "passes", "first_call_ms")

# A row's time as "ms", its floor as "floor_ms", the COUNTERS that it has, and "apart_peer".
Figures = dict[str, Any]


class Refusal(Exception):
    """The input cannot be reported, for the reason given."""


@dataclass
class Run:
    machine: str
    rows: dict[str, Figures] = field(default_factory=dict)


def figures_of(entry: dict[str, Any]) -> Figures:
    found = {"ms": entry["real_time"] * MILLISECONDS[entry["time_unit"]]}
    if floor := max(entry.get("floor_ms", 0), entry.get("roofline_ms", 0)):
        found["floor_ms"] = floor
    if "peer_ns" in entry:
        found["peer_ms"] = entry["peer_ns"] * MILLISECONDS["ns"]
    if "f32_ms" in entry:
        found["peer_ms"] = entry["f32_ms"]
    found |= {key: entry[key] for key in COUNTERS if key in entry}
    figures: Figures = {key: float(f"{value:.4g}") for key, value in found.items()}
    if "apart_peer" in entry:
        figures["apart_peer"] = entry["apart_peer"]
    return figures


def read_output(path: Path) -> tuple[dict[str, Any], dict[str, Figures]]:
    """The context and the rows of what --benchmark_out wrote. Of repetitions, the median counts."""
    try:
        output = json.loads(path.read_text())
        context, entries = output["context"], output["benchmarks"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Refusal(f"cannot read {path} as the benchmark's JSON: {error}") from error
    repeats: dict[str, list[Figures]] = {}
    for entry in entries:
        name = entry["name"].partition("/iterations")[0]
        if entry.get("error_occurred"):
            if not entry["error_message"].startswith("skipped"):
                raise Refusal(f"{path}: {name} failed: {entry['error_message']}")
        elif entry["run_type"] == "iteration":
            repeats.setdefault(name, []).append(figures_of(entry))
    if not repeats:
        raise Refusal(f"{path} has no row that ran")
    return context, {
        name: sorted(found, key=lambda figures: figures["ms"])[len(found) // 2]
        for name, found in repeats.items()
    }


def part_of(name: str, context: dict[str, Any]) -> tuple[str, str]:
    """The file of runs/ that a row belongs in, and its machine in words."""
    if not name.startswith("cpu/"):
        if "H100" not in context["gpu"]:
            raise Refusal(
                f"the recorded peers and the targets are an H100's, not {context['gpu']}'s"
            )
        part = next(part for part, starts in GPU_PARTS.items() if name.startswith(starts))
        return part, context["gpu"]
    threads = context["threads"]
    if not (FOLDER / f"cpu{threads}.json").exists():
        raise Refusal(f"the manual shows no run on {threads} threads; set OMP_NUM_THREADS")
    # OpenBLAS describes itself as its version, its options in capitals, and its core.
    blas = " ".join(word for word in context["blas"].split() if not word.isupper())
    return f"cpu{threads}", f"{threads} threads with {context['vector_instructions']}, and {blas}"


def read_parts(paths: list[Path]) -> dict[str, Run]:
    """A later file replaces the rows that it has."""
    parts: dict[str, Run] = {}
    for path in paths:
        context, rows = read_output(path)
        for name, figures in rows.items():
            part, machine = part_of(name, context)
            parts.setdefault(part, Run(machine)).rows[name] = figures
    return parts


def load() -> dict[str, Run]:
    return {path.stem: Run(**json.loads(path.read_text())) for path in FOLDER.glob("*.json")}


def save(part: str, run: Run) -> None:
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in run.rows.items())
    text = f'{{"machine": {json.dumps(run.machine)}, "rows": {{\n{lines}\n}}}}\n'
    (FOLDER / f"{part}.json").write_text(text)

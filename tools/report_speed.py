"""Rewrites the tables and the chart of docs/performance.md from the benchmark's output:

paddle_like_bench --benchmark_filter=-^cpu/ --benchmark_out=gpu.json
python3 tools/time_torch.py gpu.json
python3 tools/time_custatevec.py gpu.json
python3 tools/report_speed.py gpu.json

A table stays as it is unless the files have all of its rows and their peers, and so does the chart.
To drop a row, delete its line from the page first. It needs matplotlib.
"""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from matplotlib import pyplot

DOCS = Path(__file__).parents[1] / "docs"
DOUBLE_OVER_SINGLE = 2.5
Row = dict[str, Any]
with Path(__file__).with_name("targets.csv").open() as file:
    RECORDED = {row.pop("case"): row for row in csv.DictReader(file)}


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}" if value < 1000 else f"{value:.0f}"


def read_rows(paths: list[str]) -> dict[str, Row]:
    """A later file replaces a row. A peer of the same rounds goes first, and else the faster."""
    rows: dict[str, Row] = {}
    for path in paths:
        for run in json.loads(Path(path).read_text())["benchmarks"]:
            if run.get("error_occurred"):
                raise SystemExit(f"{run['name']}: {run['error_message']}")
            name = run["name"].partition("/iterations")[0]
            known = {key: float(value) for key, value in RECORDED.get(name, {}).items() if value}
            if "apart_ms" in run:
                known["peer_ms"] = min(run["apart_ms"], known.get("peer_ms", math.inf))
            row = known | run | {"apart": "peer_ms" in known and "peer_ms" not in run}
            if "roofline_ms" in run and "floor_ms" not in known:
                row["floor_ms"] = max(run["roofline_ms"], run.get("floor_ms", 0))
            rows[name] = row
    for name, row in rows.items():
        if name.startswith("circuit_c128/"):
            if (single := name.replace("_c128", "")) not in rows:
                raise SystemExit(f"the target of {name} needs the row {single}")
            row["target_ms"] = DOUBLE_OVER_SINGLE * rows[single]["real_time"]
    return rows


def covers(rows: dict[str, Row], names: Iterable[str], what: str) -> bool:
    if absent := [name for name in names if "peer_ms" not in rows.get(name, {})]:
        print(f"{what} is left as it is, since the files lack {absent[0]} or its peer")
    return not absent


def table(rows: dict[str, Row], pattern: str, old: str) -> str:
    if not covers(rows, re.findall("`(.*)`", old), "a table"):
        return old
    lines = ["| Row | Time | Peer | Floor | Target |", "|---|---|---|---|---|"]
    for name, row in rows.items():
        if re.match(pattern, name):
            missed = row["real_time"] > row.get("target_ms", row["real_time"])
            peer = number(row.get("peer_ms")) + "†" * row["apart"]
            target = number(row.get("target_ms")) + ", **missed**" * missed
            cells = [
                f"`{name}`",
                number(row["real_time"]),
                peer,
                number(row.get("floor_ms")),
                target,
            ]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def draw(rows: dict[str, Row]) -> None:
    shown = {name: row for name, row in rows.items() if "target_ms" in row and "peer_ms" in row}
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed", "font.size": 8})
    figure, halves = pyplot.subplots(1, 2, figsize=(10, 5.2), layout="constrained")
    families = list(dict.fromkeys(name.partition("/")[0] for name in shown))
    middle = (len(shown) + 1) // 2
    for axes, names in zip(halves, (list(shown)[:middle], list(shown)[middle:]), strict=True):
        gains = [shown[name]["peer_ms"] / shown[name]["real_time"] for name in names]
        colours = [f"C{families.index(name.partition('/')[0])}" for name in names]
        bars = axes.barh(names, [gain - 0.5 for gain in gains], left=0.5, color=colours)
        axes.bar_label(
            bars, [f"{gain:.1f}" if gain < 10 else f"{gain:.0f}" for gain in gains], padding=2
        )
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(xscale="log", xlim=(0.5, 1500), ylim=(middle - 0.4, -0.6))
        axes.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1000"])
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle("The rows with a target: times faster than the peer, on the H100", fontsize=11)
    figure.supxlabel("For qasymm8 the peer is cuBLAS on the same row-major inputs.", fontsize=8)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


def main() -> None:
    rows = read_rows(sys.argv[1:])
    page = DOCS / "performance.md"
    pattern = r"(<!-- rows: (\S+) -->\n)(.*?)(\n<!-- end -->)"
    text = re.sub(
        pattern, lambda m: m[1] + table(rows, m[2], m[3]) + m[4], page.read_text(), flags=re.S
    )
    page.write_text(text)
    doubles = [name.replace("/", "_c128/", 1) for name in RECORDED if name.startswith("circuit/")]
    if covers(rows, [*RECORDED, *doubles], "the chart"):
        draw(rows)


if __name__ == "__main__":
    main()

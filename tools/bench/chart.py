"""Draws the speed-ups of the GPU's rows that have a target, and those of the back ends."""

from pathlib import Path
from typing import Any

from backends import FRAMEWORKS, Timing
from rows import Row

CHART = Path(__file__).parents[2] / "docs/speed.svg"
BACKENDS_CHART = CHART.with_name("backends.svg")
PARTS = ("jobs", "solvers", "gpu")
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "fixed", "font.size": 8}


def speedups(rows: list[Row]) -> dict[str, float]:
    return {row.name: row.speedup for row in rows if row.target and row.speedup}


def label(speedup: float) -> str:
    return f"{speedup:.1f}" if speedup < 10 else f"{speedup:.0f}"


def draw_bars(axes: Any, ratios: dict[str, float], colours: list[str], left: float) -> None:
    lengths = [ratio - left for ratio in ratios.values()]
    bars = axes.barh(list(ratios), lengths, left=left, color=colours)
    axes.bar_label(bars, [*map(label, ratios.values())], padding=2)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1000"])
    axes.spines[["top", "right"]].set_visible(False)


def draw(rows: list[Row]) -> None:
    # Nothing else in the report needs matplotlib.
    from matplotlib import pyplot

    shown = speedups(rows)
    left, right = min(0.5, 0.7 * min(shown.values())), max(1500, 1.5 * max(shown.values()))
    pyplot.rcParams.update(STYLE)
    figure, halves = pyplot.subplots(1, 2, figsize=(10, 1 + len(shown) / 12), layout="constrained")
    families = list(dict.fromkeys(name.partition("/")[0] for name in shown))
    middle = (len(shown) + 1) // 2
    for axes, names in zip(halves, (list(shown)[:middle], list(shown)[middle:]), strict=True):
        colours = [f"C{families.index(name.partition('/')[0])}" for name in names]
        draw_bars(axes, {name: shown[name] for name in names}, colours, left)
        axes.set(xlim=(left, right), ylim=(middle - 0.4, -0.6))
    figure.suptitle("The rows with a target: times faster than the peer, on the H100", fontsize=11)
    figure.supxlabel("For qasymm8 the peer is cuBLAS on the same row-major inputs.", fontsize=8)
    figure.savefig(CHART, metadata={"Date": None})


def largest(timings: list[Timing]) -> list[Timing]:
    """Each case at the most qubits on which its peer was timed."""
    ordered = sorted((each for each in timings if each.peer), key=lambda each: each.qubits)
    last = {each.work: each for each in ordered}
    return [each for each in timings if last.get(each.work) is each]


def draw_backends(timings: list[Timing]) -> None:
    from matplotlib import pyplot

    shown = largest(timings)
    ratios = [each.speedup for each in shown]
    pyplot.rcParams.update(STYLE)
    figure, axes = pyplot.subplots(figsize=(8, 0.8 + len(shown) / 5), layout="constrained")
    names = [f"{FRAMEWORKS[each.framework]}: {each.case}, {each.qubits} qubits" for each in shown]
    colours = [f"C{list(FRAMEWORKS).index(each.framework)}" for each in shown]
    left = min(0.7, 0.7 * min(ratios))
    draw_bars(axes, dict(zip(names, ratios, strict=True)), colours, left)
    axes.set(xlim=(left, 1.5 * max(ratios)), ylim=(len(shown) - 0.4, -0.6))
    figure.suptitle("Times faster than each framework's own GPU simulator, on an H100", fontsize=11)
    figure.savefig(BACKENDS_CHART, metadata={"Date": None})

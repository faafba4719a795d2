"""A result as HTML, which a notebook shows."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

#: A longer histogram keeps its largest rows.
_MAX_ROWS = 32


def _table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{each}</th>" for each in heads)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><caption>{title}</caption><tr>{head}</tr>{body}</table>"


def _histogram(title: str, unit: str, weights: Mapping[str, float], total: float) -> str:
    shown = heapq.nlargest(_MAX_ROWS, weights.items(), key=lambda row: row[1])
    scale = 200 / (shown[0][1] or 1)

    def cells(label: str, weight: float, width: float) -> list[str]:
        bar = f'<div style="background:#4c78a8;height:1em;width:{width:.0f}px"></div>'
        number = f"{weight}" if isinstance(weight, int) else f"{weight:.6g}"
        return [label, number, f"{weight / total:.1%}", bar]

    rows = [cells(f"<code>{escape(bits)}</code>", weight, scale * weight) for bits, weight in shown]
    if hidden := len(weights) - len(shown):
        rest = max(sum(weights.values()) - sum(weight for _, weight in shown), 0)
        rows.append(cells(f"{hidden} more", rest, 0))
    return _table(title, ["bits", unit, "share", ""], rows)


def html_of(result: Any) -> str:
    if result.plan is not None:
        return f"<pre>{escape(result.plan)}</pre>"
    parts = [
        f"<p>{result.qubits} qubits on the {escape(result.device.upper())}, "
        f"method {escape(result.method)}, seed {result.seed}, {result.seconds:.3f} s</p>"
    ]
    if result.counts:
        parts.append(_histogram("Counts", "shots", result.counts, sum(result.counts.values())))
    if result.top:
        parts.append(_histogram("Most probable states", "probability", result.top, 1))
    if result.expectations:
        pairs = enumerate(zip(result.expectations, result.errors, strict=True))
        rows = ([f"{at}", f"{value:.10g}", f"{error:.2g}"] for at, (value, error) in pairs)
        parts.append(_table("Expectation values", ["observable", "value", "standard error"], rows))
    if result.state is not None:
        parts.append(f"<p><code>state</code> is {result.state.dtype} {result.state.shape}.</p>")
    return "".join(parts)

"""Fills the generated blocks of docs/performance.md, timings.md and frameworks.md.

A block runs from a line `<!-- KIND WORDS... -->` to a line `<!-- end -->`. Its kind is a method of
`Blocks`, which gets the words. A word PART names a file of runs/.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean

import backends
import tomllib
from rows import Row, read_csv, rows_of
from runs import Run

DOCS = Path(__file__).parents[2] / "docs"
# In this order, since the second page takes the rows that the first leaves.
PAGES = ("performance.md", "timings.md", "frameworks.md")
BLOCK = re.compile(r"^(<!-- (\w+) ([^\n]*) -->\n).*?^<!-- end -->", re.M | re.S)
RECORDED = tomllib.loads(Path(__file__).with_name("recorded.toml").read_text())
COLUMNS = {"passes": "Passes", "first_call_ms": "First call"}
# A peer counts as faster from this ratio of times on.
TIE = 1.05


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}" if value < 999.5 else f"{value:.0f}"


def table(head: list[str], lines: Iterable[list[str]]) -> str:
    first, *rest = (f"| {' | '.join(cells)} |" for cells in (head, *lines))
    return "\n".join([first, "|---" * len(head) + "|", *rest])


def names(rows: Iterable[Row]) -> str:
    return ", ".join(f"`{row.name}`" for row in rows) or "none"


def spread(ratios: list[float]) -> list[str]:
    return [number(value) for value in (min(ratios), geometric_mean(ratios), max(ratios))]


def group_target(group: dict[str, str], rows: list[Row], ratios: list[float]) -> str:
    """Either the group has a target for its speed-ups, or its rows have their own."""
    found = {"least": min(ratios), "mean": geometric_mean(ratios)}
    wanted = [
        f"{key} {group[key]}: {'met' if value >= float(group[key]) else '**missed**'}"
        for key, value in found.items()
        if group[key]
    ]
    met = [not row.missed for row in rows if row.target]
    return "; ".join(wanted) or (f"{sum(met)} of {len(met)} met" if met else "")


class Blocks:
    def __init__(self, runs: dict[str, Run]) -> None:
        self.runs = runs
        self.shown: set[tuple[str, str]] = set()

    def matching(self, part: str, pattern: str) -> list[Row]:
        return [row for row in rows_of(part, self.runs[part]) if re.match(pattern, row.name)]

    def summary(self, part: str) -> str:
        """A line for each group of groups.csv whose rows have peers, then the rows that lag."""
        lines, behind = [], []
        for group in read_csv("groups.csv"):
            rows = [row for row in self.matching(part, group["rows"]) if row.peer]
            if ratios := [row.speedup for row in rows if row.speedup]:
                peer = group["peer"] + "†" * any(row.apart for row in rows)
                target = group_target(group, rows, ratios)
                lines.append([group["work"], str(len(rows)), peer, *spread(ratios), target])
                behind += [row for row in rows if row.peer and row.time > TIE * row.peer]
        missed = [row for row in self.matching(part, "") if row.missed]
        return (
            f"Measured on: {self.runs[part].machine}.\n\n"
            + table(["Work", "Rows", "Peer", "Least", "Mean", "Most", "Targets"], lines)
            + f"\n\n- Rows that miss a target of their own: {names(missed)}."
            + f"\n- Of the rows above, those that take over {TIE - 1:.0%} longer than their peer: "
            + f"{names(behind)}."
        )

    def rows(self, part: str, pattern: str, *options: str) -> str:
        """The matching rows that no earlier table has. An option is `ns`, or a key of COLUMNS."""
        rows = [row for row in self.matching(part, pattern) if (part, row.name) not in self.shown]
        self.shown |= {(part, row.name) for row in rows}
        if not rows:
            return "This run has no further rows."
        scale = 1e6 if "ns" in options else 1

        def time(value: float | None) -> str:
            return number(value and scale * value)

        columns = {
            "Row": [f"`{row.name}`" for row in rows],
            "Time": [time(row.time) for row in rows],
            "Peer": [time(row.peer) + (row.apart and f"† {row.apart}") for row in rows],
            "Speed-up": [number(row.speedup) for row in rows],
            "Floor": [time(row.floor) for row in rows],
            "Target": [time(row.target) + ", **missed**" * row.missed for row in rows],
        }
        for key, title in COLUMNS.items():
            if key in options:
                columns[title] = [number(row.figures.get(key)) for row in rows]
        filled = {title: cells for title, cells in columns.items() if any(cells)}
        return table(list(filled), map(list, zip(*filled.values(), strict=True)))

    def backends(self, *sizes: str) -> str:
        """Our time and the peer's, with a column for each of these numbers of qubits."""
        cells: dict[tuple[str, str], dict[str, str]] = {}
        for each in backends.load():
            both = f"{number(each.ours)} / {number(each.peer or None)}".rstrip(" /")
            cells.setdefault(each.work, {})[str(each.qubits)] = both
        return table(
            ["Framework and peer", "Case", *(f"{size} qubits" for size in sizes)],
            (
                [backends.FRAMEWORKS[framework], f"`{case}`", *(own.get(n, "") for n in sizes)]
                for (framework, case), own in cells.items()
            ),
        )

    def recorded(self, key: str) -> str:
        return table(RECORDED[key]["head"], RECORDED[key]["lines"])


def generate(runs: dict[str, Run]) -> dict[Path, str]:
    """Each page's text, with its blocks made anew."""
    blocks = Blocks(runs)

    def fill(match: re.Match[str]) -> str:
        return f"{match[1]}{getattr(blocks, match[2])(*match[3].split())}\n\n<!-- end -->"

    return {DOCS / page: BLOCK.sub(fill, (DOCS / page).read_text()) for page in PAGES}

"""Joins a run with its targets (targets.csv) and with the peers of other runs (peers.csv).

A line of targets.csv allows `target_ms`, plus `factor` times the time that `of` names: the row's
peer, or another row. Its `floor_ms` replaces the floor that the benchmark computes.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from runs import Figures, Run


def read_csv(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open() as file:
        return list(csv.DictReader(file))


TARGETS = {(line["run"], line["row"]): line for line in read_csv("targets.csv")}
PEERS = {(line["run"], line["row"]): line for line in read_csv("peers.csv")}


@dataclass
class Row:
    """A row as the manual shows it. Times are in milliseconds."""

    name: str
    figures: Figures
    time: float
    floor: float | None
    peer: float | None
    # The peer's name, if it was not timed in the same rounds.
    apart: str = ""
    target: float | None = None
    missed: bool = False

    @property
    def speedup(self) -> float | None:
        return self.peer / self.time if self.peer else None


def join(part: str, run: Run, name: str) -> Row:
    figures = run.rows[name]
    row = Row(name, figures, figures["ms"], figures.get("floor_ms"), figures.get("peer_ms"))
    others = []
    if "apart_ms" in figures:
        others.append((figures["apart_ms"], figures["apart_peer"]))
    if recorded := PEERS.get((part, name)):
        others.append((float(recorded["peer_ms"]), recorded["peer"]))
    if row.peer is None and others:
        row.peer, row.apart = min(others)
    if line := TARGETS.get((part, name)):
        row.floor = float(line["floor_ms"]) if line["floor_ms"] else row.floor
        target = float(line["target_ms"] or 0)
        if line["of"]:
            other = figures["peer_ms"] if line["of"] == "peer" else run.rows[line["of"]]["ms"]
            target += float(line["factor"]) * other
        row.target, row.missed = target, row.time > target
        # A gate's worst ratio need not be at its slowest choice of qubits.
        if line["of"] == "peer" and "ratio" in figures:
            row.missed = figures["ratio"] > float(line["factor"])
    return row


def rows_of(part: str, run: Run) -> list[Row]:
    """In the run's order, but with the rows of one family together."""
    families = [name.partition("/")[0] for name in run.rows]
    names = sorted(run.rows, key=lambda name: families.index(name.partition("/")[0]))
    return [join(part, run, name) for name in names]

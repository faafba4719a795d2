"""Reads backends.csv, which has what `time_backends.py gpu` printed on an H100."""

from dataclasses import dataclass

from rows import read_csv

#: Each with its peer.
FRAMEWORKS = {
    "qiskit": "Qiskit, Aer",
    "pennylane": "PennyLane, Lightning",
    "qibo": "Qibo, qibojit",
}


@dataclass
class Timing:
    """Times are in milliseconds. A peer that was not timed has 0."""

    framework: str
    case: str
    qubits: int
    ours: float
    peer: float

    @property
    def work(self) -> tuple[str, str]:
        return self.framework, self.case

    @property
    def speedup(self) -> float:
        return self.peer / self.ours


def load() -> list[Timing]:
    return [
        Timing(
            line["framework"],
            line["case"],
            int(line["qubits"]),
            float(line["ours_ms"]),
            float(line["peer_ms"] or 0),
        )
        for line in read_csv("backends.csv")
    ]

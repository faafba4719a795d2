"""Groups a circuit's gates into dense blocks, for a peer that applies one matrix at a time."""

from collections.abc import Iterator

Qubits = frozenset[int]


def within(gates: list[Qubits], qubits: Qubits) -> list[int]:
    """The places of the gates that can run first, on these qubits alone."""
    places, free = [], qubits
    for place, gate in enumerate(gates):
        if gate <= free:
            places.append(place)
        elif not (free := free - gate):
            break
    return places


def grown(gates: list[Qubits], block: Qubits, width: int) -> Qubits:
    """Adds the qubits that bring the most gates each, again and again."""
    while choices := sorted(
        {g | block for g in gates if len(block) < len(g | block) <= width}, key=sorted
    ):
        taken = len(within(gates, block))
        gains = [(len(within(gates, more)) - taken) / len(more - block) for more in choices]
        if max(gains) == 0:
            break
        block = choices[gains.index(max(gains))]
    return block


def fuse(circuit: list[tuple[int, ...]], width: int) -> Iterator[list[int]]:
    """Each block's qubits, given each gate's. A gate on one qubit rides with a wider one."""
    gates: list[Qubits] = []
    last: dict[int, int] = {}
    for qubits in circuit:
        before = {last.get(qubit) for qubit in qubits}
        if len(qubits) > 1 and (len(before) > 1 or None in before):
            last |= dict.fromkeys(qubits, len(gates))
            gates.append(frozenset(qubits))
    while gates:
        ready = [gate for place, gate in enumerate(gates) if place in within(gates, gate)]
        blocks = [grown(gates, gate, width) for gate in ready]
        block = max(blocks, key=lambda block: len(within(gates, block)))
        done = within(gates, block)
        gates = [gate for place, gate in enumerate(gates) if place not in done]
        yield sorted(block)

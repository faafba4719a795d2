"""The pages on gates and on the planner show what the C++ tests pin.

Run this file to print the tables of docs/gates.md.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
CIRCUIT = ROOT / "function/circuit"


def as_text(code):
    for old, new in [
        (r"\s+", " "),
        (r'same\("(\w+)"\)', r"\1"),
        (r"\bco\b", "C"),
        (r"\bsi\b", "S"),
        (r"\.0\b", ""),
        (r" \* ", " "),
        (r"\{ ?\{(.*?)\}\}", lambda rows: "[" + rows[1].replace("}, {", "; ") + "]"),
    ]:
        code = re.sub(old, new, code)
    return code


def matrix_text(code):
    if found := re.fullmatch(r"controlled\((\d),\s*(.*)\)", code, re.S):
        where = "the first qubit is" if found[1] == "1" else f"the first {found[1]} qubits are"
        return f"`{as_text(found[2])}` where {where} 1"
    if found := re.fullmatch(r"chosenBy\((\d), \{\{(.*)\}\}\)", code, re.S):
        choices = [choice.split(", ", 1) for choice in re.split(r"\}, \{(?=\d, [s{])", found[2])]
        listed = ", and ".join(f"`{as_text(rows)}` where they are {n}" for n, rows in choices)
        return f"the first {found[1]} qubits, read as a number, choose {listed}"
    return f"`{as_text(code)}`"


def gate_tables():
    text = ""
    source = (CIRCUIT / "StandardGatesTest.cpp").read_text()
    for title, name, angles, code in re.findall(
        r'// (## [^\n]*)|define\("(\w+)", (\d),\s*(.*?)\);\n', source, re.S
    ):
        if title:
            text += f"\n{title}\n\n| Gate | Matrix |\n|---|---|\n"
        else:
            arguments = f"({', '.join('abcd'[: int(angles)])})" if angles != "0" else ""
            text += f"| `{name}{arguments}` | {matrix_text(code)} |\n"
    return text


def test_the_page_on_gates_ends_in_the_pinned_matrices():
    assert gate_tables().count("\n| `") > 50
    assert (ROOT / "docs/gates.md").read_text().endswith(gate_tables())


def test_the_planners_guide_shows_pinned_output():
    pinned = re.findall(r'R"\(\n(.*?)\)"', (CIRCUIT / "plan/PlannerTest.cpp").read_text(), re.S)
    shown = re.findall(r"^```plan\n(.*?)^```", (ROOT / "docs/planner.md").read_text(), re.M | re.S)
    assert shown == pinned != []


if __name__ == "__main__":
    print(gate_tables(), end="")

"""Runs each OpenQASM file on 1, 2 and 4 ranks, and fails if counts or expectations differ."""

import argparse
import json
import math
import subprocess
from pathlib import Path
from typing import Any


def simulate(command: list[str], ranks: int) -> Any:
    """The result, or else the refusal."""
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet", "-n", str(ranks)]
    done = subprocess.run(
        launcher * (ranks > 1) + command, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr


def agree(first: Any, other: Any) -> bool:
    if isinstance(first, str) or isinstance(other, str):
        return bool(first == other)
    numbers = [
        [*one.get("top", {}).values(), *one.get("expectations", [])] for one in (first, other)
    ]
    return first.get("counts") == other.get("counts") and all(
        math.isclose(x, y, abs_tol=1e-10) for x, y in zip(*numbers, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--command", default=str(Path(__file__).parents[1] / "build/bin/paddle_like")
    )
    parser.add_argument("--device", default="cpu")
    parser.add_argument("files", nargs="+")
    args = parser.parse_args()
    failures = 0
    for file in args.files:
        command = [args.command, "simulate", file, "--json", "--seed=3", f"--device={args.device}"]
        alone = simulate(command, 1)
        if not isinstance(alone, str):
            paulis = ",".join(f"X{q},Y{q},Z{q}" for q in range(alone["qubits"]))
            more = [*command, "--top=5", f"--observables={paulis}"]
            # A circuit that depends on a measurement refuses these.
            if not isinstance(fuller := simulate(more, 1), str):
                command, alone = more, fuller
        same = all(agree(alone, simulate(command, ranks)) for ranks in (2, 4))
        size = "refused" if isinstance(alone, str) else f"{alone['qubits']} qubits"
        print(f"{'same' if same else 'DIFFERENT':9} {file}, {size}", flush=True)
        failures += not same
    raise SystemExit(failures > 0)


if __name__ == "__main__":
    main()

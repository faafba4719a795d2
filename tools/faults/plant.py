"""Plants each fault of faults.toml in turn, and fails unless the sweep catches it.

`build` compiles each faulty file into a library in build/faults, and needs no GPU. `run FOLDER`
loads one at a time over the shared library. Both end in the device whose faults are meant, `cpu` or
`gpu`. The sources are never changed.
"""

import argparse
import json
import os
import shlex
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import tomllib

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_DIR", ROOT / "build"))
FAULTS = list(tomllib.loads(Path(__file__).with_name("faults.toml").read_text()).items())
# A fault can cause these. Any other signal comes from outside, as when memory runs out.
CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL)


def device_of(fault: dict[str, Any]) -> str:
    return "gpu" if "gpu" in fault.get("source", fault["file"]).lower() else "cpu"


def build(number: int, device: str) -> None:
    name, fault = FAULTS[number]
    source = fault.get("source", fault["file"])
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    found = [entry["command"] for entry in commands if entry["file"] == str(ROOT / source)]
    text = (ROOT / fault["file"]).read_text()
    if fault["old"] not in text:
        raise SystemExit(f"{name}: its text is no longer in {fault['file']}")
    if not found or device_of(fault) != device:
        return
    with tempfile.TemporaryDirectory() as folder:
        # Vector code includes its own file again, so the faulty copy goes first on the path.
        faulty = Path(folder, "paddle", fault["file"])
        faulty.parent.mkdir(parents=True)
        faulty.write_text(text.replace(fault["old"], fault["new"], 1))
        compiler, *flags = shlex.split(found[0].partition(" -c ")[0].partition(" -o ")[0])
        unit = faulty if source == fault["file"] else ROOT / source
        made = f"{folder}/faulty.o"
        subprocess.run([compiler, f"-I{folder}", *flags, "-w", "-c", unit, "-o", made], check=True)
        subprocess.run(
            ["c++", "-shared", "-s", made, "-o", BUILD / f"faults/{number}.so"], check=True
        )


def sweep(folder: Path, fault: dict[str, Any], library: Path | None) -> tuple[bool, str]:
    """Whether the fault's cases pass, and what the first failure says."""
    suite, device = ("GpuVsCpu", "GPU") if device_of(fault) == "gpu" else ("CpuVsRef", "CPU")
    filters = [f"{name}/{suite}.*" for name in fault["functions"]]
    program = [f"{folder}/paddle_like_shared_test", "--gtest_brief=1", "--gtest_fail_fast"]
    for tests in (":".join(filters), f"Far.*/{device}"):
        done = subprocess.run(
            [*program, "--require_gpu", f"--gtest_filter={tests}"],
            env={**os.environ, "LD_PRELOAD": str(library or ""), "PADDLE_LIKE_CACHE": ""},
            capture_output=True,
            text=True,
        )
        if "--require_gpu is set" in done.stdout:
            return True, "no GPU"
        if done.returncode != 0:
            failed = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
            if not failed and -done.returncode not in CRASHES:
                raise SystemExit(f"no verdict: status {done.returncode} in {tests}: {done.stderr}")
            return False, failed[0] if failed else f"signal {-done.returncode} in {tests}"
    return True, ""


def run(folder: Path, device: str) -> int:
    """Counts the faults that are missed, or that cannot be tried."""
    missed = 0
    controls = set()
    for number, (name, fault) in enumerate(FAULTS):
        if device_of(fault) != device:
            continue
        if (control := tuple(fault["functions"])) not in controls:
            controls.add(control)
            passes, why = sweep(folder, fault, None)
            if not passes:
                raise SystemExit(f"without any fault: {why}")
        library = folder / f"{number}.so"
        passes, why = sweep(folder, fault, library) if library.exists() else (True, "not built")
        missed += passes
        verdict = "MISSED" if passes else "caught"
        print(f"{verdict:8} {name}: {why}", flush=True)
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    building = commands.add_parser("build", help="compile each fault into a library")
    running = commands.add_parser("run", help="run the sweep with each fault")
    running.add_argument("folder", type=Path, help="build/faults, or a copy of it")
    for command in (building, running):
        command.add_argument("device", choices=("cpu", "gpu"))
    args = parser.parse_args()
    if args.command == "run":
        raise SystemExit(run(args.folder.resolve(), args.device) > 0)
    subprocess.run(["cmake", "--build", BUILD, "--target", "paddle_like_shared_test"], check=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda number: build(number, args.device), range(len(FAULTS))))


if __name__ == "__main__":
    main()

"""The command under a real mpirun. PADDLE_LIKE_COMMAND names the program."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

TOOLS = Path(__file__).parent.parent
sys.path.insert(0, str(TOOLS / "bench"))
import circuits  # noqa: E402

COMMAND = os.environ["PADDLE_LIKE_COMMAND"]
DEVICE = "--device=" + os.environ.get("PADDLE_LIKE_DEVICE", "cpu")
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet"]


def run(words, text="", **variables):
    words, variables = list(map(str, words)), os.environ | variables
    return subprocess.run(
        words, input=text, env=variables, capture_output=True, text=True, timeout=300
    )


def simulate(ranks, *words, text=""):
    launcher = [*MPIRUN, "-n", ranks] if ranks else []
    return run([*launcher, COMMAND, "simulate", DEVICE, *words], text)


def result(ranks, *words, text=""):
    done = simulate(ranks, "--json", "--seed=5", *words, text=text)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def family(name, qubits):
    return circuits.to_qasm(qubits, circuits.FAMILIES[name](qubits, random.Random(1)))


@pytest.fixture(scope="module")
def mpi():
    if not shutil.which("mpirun") or "MPI: no" in run([COMMAND, "info"]).stdout:
        (pytest.fail if os.environ.get("PADDLE_LIKE_NEEDS_MPI") else pytest.skip)("no MPI")


@pytest.mark.parametrize("name", circuits.FAMILIES)
def test_ranks_give_the_same_results(mpi, tmp_path, name):
    path = tmp_path / "circuit.qasm"
    path.write_text(family(name, 21 if name == "qft" else 12))
    flags = [path, "--shots=500", "--top=4", "--observables=Z0 Z11,X10 Y11 - 2 X0"]
    expected = result(1, *flags, f"--state={tmp_path / '1.npy'}")
    for ranks in (2, 4):
        found = result(ranks, *flags, f"--state={tmp_path / 'n.npy'}")
        assert found["counts"] == expected["counts"]
        assert list(found["top"].values()) == pytest.approx(list(expected["top"].values()))
        assert found["expectations"] == pytest.approx(expected["expectations"], abs=1e-12)
        states = np.load(tmp_path / "n.npy"), np.load(tmp_path / "1.npy")
        np.testing.assert_allclose(*states, rtol=0, atol=1e-13)


@pytest.mark.parametrize("more", ["", "qreg extra[7]; h extra; cx extra[6], q[2]; reset extra[6];"])
def test_teleportation_from_standard_input(mpi, more):
    text = (TOOLS / "examples/teleport.qasm").read_text() + more
    counts = [result(ranks, "-", text=text)["counts"] for ranks in (0, 1, 2, 4)]
    assert counts == [counts[0]] * 4


@pytest.mark.parametrize("turn, ranks", [("1", 3), ("float(c[0])", 3)])
def test_noise_gives_the_same_results_on_ranks(mpi, tmp_path, turn, ranks):
    """Any number of ranks divide the shots, whether the histories run side by side or in turn."""
    reset = [[{"name": name, "qubits": [0]}] for name in ("reset", "id")]
    error = {"type": "qerror", "operations": ["h"], "instructions": reset}
    (tmp_path / "noise.json").write_text(
        json.dumps({"errors": [error | {"probabilities": [0.1, 0.9]}]})
    )
    text = f"qubit[8] q; bit[8] c; h q; c[0] = measure q[7]; rx({turn}) q; h q[7]; c = measure q;"
    flags = [
        "-",
        f"--noise={tmp_path / 'noise.json'}",
        "--shots=40",
        "--memory",
        "--observables=Y6",
    ]
    alone, shared = (result(count, *flags, text=text) for count in (0, ranks))
    assert alone["method"] == "trajectories" and len(alone["memory"]) == 40
    assert (shared["counts"], shared["memory"]) == (alone["counts"], alone["memory"])
    for key in ("expectations", "errors"):
        assert shared[key] == pytest.approx(alone[key], abs=1e-9)


def assert_one_message(done, words):
    assert done.returncode == 2 and done.stdout == ""
    assert done.stderr.count("paddle_like:") == 1 and words in done.stderr, done.stderr


def test_a_failure_gives_one_message(mpi, tmp_path):
    path = tmp_path / "circuit.qasm"
    assert_one_message(simulate(4, path), "cannot read")
    assert_one_message(simulate(2, path, "--shot=1"), "no flag --shot")
    path.write_text("qreg q[9]; oops q;")
    assert_one_message(simulate(2, path), "circuit.qasm:1:")
    path.write_text("qreg q[28];")
    assert_one_message(simulate(3, path), "a power of two, but is 3")
    own = [COMMAND, "simulate", "--device=cpu", path]
    # OpenBLAS waits forever unless it gets a buffer for each thread.
    limited = ["sh", "-c", 'ulimit -d 1500000; OMP_NUM_THREADS=2 exec "$@"', "sh", *own]
    beside_one = [*MPIRUN, "-n", 1, *own, ":", "-n", 1]
    assert_one_message(run([*beside_one, *limited]), "rank 1: out of memory")
    assert_one_message(run([*beside_one, *own[:-1], tmp_path / "absent"]), "rank 1: cannot read")


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.qasm").write_text("qreg q[9]; U(1,2,3) q;")
    return [COMMAND, "simulate", tmp_path / "small.qasm"]


@pytest.mark.parametrize("flag", ["--plan_only", "--help", "--seed=1", "--device=gpu"])
def test_ranks_must_have_the_same_flags(mpi, small, flag):
    for first, second in ((small, [*small, flag]), ([*small, flag], small)):
        done = run([*MPIRUN, "-n", 1, *first, ":", "-n", 1, *second])
        assert_one_message(done, f"rank 1: {flag.split('=')[0]} is ")


def test_all_ranks_take_standard_input_or_none(mpi, small):
    done = run([*MPIRUN, "-n", 1, *small[:2], "-", ":", "-n", 1, *small], "qreg q[9];")
    assert_one_message(done, "is a file here, but standard input on rank 0")


def test_ranks_keep_the_circuit(mpi, small):
    assert_one_message(simulate(2, small[2], f"--state={small[2]}"), "would replace the input")
    assert small[2].read_text().startswith("qreg")


def test_tasks_that_cannot_meet_do_not_run_alone(mpi, small):
    job = {"SLURM_NTASKS": "4", "SLURM_PROCID": "0"}
    for task in "03":
        step = job | {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": task}
        assert_one_message(run(small, **step), "srun --mpi=pmix")
    # A batch script, one task, and an interactive shell.
    for more in (
        {},
        {"SLURM_STEP_NUM_TASKS": "1"},
        {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1"},
    ):
        assert "9 qubits" in run(small, **job, **more).stdout
    assert "9 qubits" in run([*MPIRUN, "-n", 2, "env", "SLURM_STEP_NUM_TASKS=4", *small]).stdout
    assert_one_message(run(small, PMI_RANK="0", PMI_SIZE="2"), "does not belong to this build's")


@pytest.mark.parametrize(
    ("version", "told", "route"),
    [
        ("Open MPI v4.1.6, package", [], "through pinned memory"),
        ("Open MPI v4.1.6, package", ["PADDLE_LIKE_MPI_CUDA=1"], "straight to MPI"),
        ("Open MPI v5.0.7, package", [], "straight to MPI"),
        ("MPICH Version: 4.1", ["PADDLE_LIKE_MPI_CUDA=0"], "through pinned memory"),
    ],
)
def test_being_built_with_cuda_is_not_enough(mpi, small, tmp_path, version, told, route):
    source = f"""int MPIX_Query_cuda_support() {{ return 1; }}
        int MPI_Get_library_version(char* text, int* n) {{
          __builtin_strcpy(text, "{version}"); *n = {len(version)}; return 0; }}"""
    library = tmp_path / "claims.so"
    assert run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], source).returncode == 0
    preload = [f"LD_PRELOAD={library}", "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"]
    done = run([*MPIRUN, "-n", 1, "env", *preload, *told, *small, "--v=1"])
    assert done.returncode == 0 and route in done.stderr, done.stderr


def test_a_state_is_refused_before_gates_are_expanded(mpi):
    gates = "gate g(x) a { U(1/x,0,0) a; } g(0) q;"
    for flags in ([], ["--ranks=2"]):
        done = simulate(2, "-", *flags, text="qreg q[60];" + gates)
        assert_one_message(done, "60 qubits in complex128 need")
    assert_one_message(simulate(2, "-", text="qreg q[10];" + gates), "division by zero")


@pytest.mark.parametrize(
    ("name", "most"), [("qft", 2), ("variational", 2), ("qaoa", 2), ("grid", 3), ("volume", 10)]
)
def test_plans_for_36_qubits_have_few_exchanges(name, most):
    plan = simulate(0, "-", "--plan_only", "--ranks=8", text=family(name, 36)).stdout
    assert "128.1 GiB" in plan or "128.0 GiB" in plan
    assert 1 <= int(re.search(r"the gates: \d+ passes, (\d+) exchanges", plan)[1]) <= most

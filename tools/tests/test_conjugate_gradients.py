"""Runs the C++ example, on the GPU if there is one."""

import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["PADDLE_LIKE_COMMAND"]).with_name("example_conjugate_gradients")
HEADER = "%%MatrixMarket matrix coordinate real symmetric\n"


def run(folder, *words, every=1):
    checks = {"PADDLE_LIKE_CHECK": str(every), "PADDLE_LIKE_CHECK_SUMMARY": "1"}
    return subprocess.run(
        [PROGRAM, *words], cwd=folder, env=os.environ | checks, capture_output=True, text=True
    )


def assert_solved(done, most_iterations):
    assert done.returncode == 0, done.stderr
    assert int(re.search(r"(\d+) iterations", done.stdout)[1]) <= most_iterations
    assert float(re.search(r"largest error: (.*)", done.stdout)[1]) < 1e-8
    assert int(re.search(r"(\d+) calls checked, with 0 mismatches", done.stderr)[1]) > 10


def test_finite_elements(tmp_path):
    assert_solved(run(tmp_path, every=3), 200)


# With one unknown, the residual is exactly 0 before the first ten iterations end.
@pytest.mark.parametrize("n", [1, 60])
def test_a_file_takes_no_more_iterations_than_unknowns(tmp_path, n):
    entries = [f"{i} {i} {2 * i * i}\n" for i in range(1, n + 1)]
    entries += [f"{i + 1} {i} {-i * (i + 1)}\n" for i in range(1, n)]
    (tmp_path / "a.mtx").write_text(f"{HEADER}{n} {n} {len(entries)}\n{''.join(entries)}")
    assert_solved(run(tmp_path, "a.mtx"), n + 10)


def test_a_matrix_that_is_not_positive_is_refused(tmp_path):
    (tmp_path / "a.mtx").write_text(f"{HEADER}2 2 1\n2 1 5\n")
    done = run(tmp_path, "--cpu", "a.mtx")
    assert done.returncode == 1 and "a.mtx is not positive definite" in done.stderr

"""The AFQMC example, on the CPU and on a GPU if there is one."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["PADDLE_LIKE_COMMAND"]).with_name("example_afqmc")
EXACT = -19.58094


def energies_in(output):
    return [tuple(map(float, pair)) for pair in re.findall(r"energy (\S+) \+- ([\d.]+)", output)]


def test_it_and_its_peer_find_the_exact_energy():
    script = Path(__file__).parents[1] / "bench/afqmc.py"
    words = [sys.executable, script, PROGRAM, "--cpu", "200", "40"]
    output = subprocess.check_output(words, text=True)
    assert output.count("walker-steps a second") == len(energies_in(output)) == 2
    for energy, error in energies_in(output):
        assert 0 < error < 0.02
        assert energy == pytest.approx(EXACT, abs=2 * error - 0.002 * EXACT)


def test_it_is_clean_under_the_cross_check():
    watched = os.environ | {"PADDLE_LIKE_CHECK": "1", "PADDLE_LIKE_CHECK_SUMMARY": "1"}
    done = subprocess.run([PROGRAM, "20", "10"], env=watched, capture_output=True, text=True)
    assert re.search(
        r"\d{4} calls checked, with 0 mismatches; 0 too large.*; 0 skipped", done.stderr
    )
    assert len(energies_in(done.stdout)) == 1


def test_it_refuses_what_is_no_count():
    done = subprocess.run([PROGRAM, "many"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "many is not a number" in done.stderr

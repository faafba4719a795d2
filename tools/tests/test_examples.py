import math
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def numbers_printed_by(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(EXAMPLES / name))
    return [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]


def test_vqe_reaches_the_exact_ground_energy(monkeypatch, capsys):
    pytest.importorskip("scipy")
    found, exact = numbers_printed_by("vqe.py", monkeypatch, capsys)
    assert found == pytest.approx(exact, abs=1e-9)


def test_the_classifier_learns(monkeypatch, capsys):
    pytest.importorskip("jax")
    assert numbers_printed_by("classifier.py", monkeypatch, capsys)[0] >= 0.93


def test_the_repetition_code_fails_as_often_as_a_majority_flips(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["repetition_code.py"])
    example = runpy.run_path(str(EXAMPLES / "repetition_code.py"))
    for d, row in example["errors"].items():
        for p, found in zip(example["RATES"], row, strict=True):
            once = sum(
                math.comb(d, k) * p**k * (1 - p) ** (d - k) for k in range(d // 2 + 1, d + 1)
            )
            expected = (1 - (1 - 2 * once) ** 3) / 2
            assert found == pytest.approx(expected, abs=5 * (expected / 20000) ** 0.5 + 1e-4)

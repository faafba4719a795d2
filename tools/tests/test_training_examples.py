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

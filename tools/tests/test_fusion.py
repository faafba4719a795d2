"""The blocks that the peer of the circuit benchmarks is given."""

import runpy
from pathlib import Path

import pytest

fuse = runpy.run_path(Path(__file__).parents[1] / "bench/fusion.py")["fuse"]


@pytest.mark.parametrize(
    "gates, width, blocks",
    [
        ([(0,), (0, 1), (1,), (1, 0)], 2, [[0, 1]]),
        ([(0, 1), (1, 2), (0, 1)], 2, [[0, 1], [1, 2], [0, 1]]),
        ([(0, 1), (1, 2), (0, 1)], 3, [[0, 1, 2]]),
        ([(0, 1), (3, 4), (1, 2), (2, 3)], 3, [[0, 1, 2], [2, 3, 4]]),
    ],
)
def test_blocks(gates, width, blocks):
    assert list(fuse(gates, width)) == blocks

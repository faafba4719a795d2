"""Includes point one way, as docs/architecture.md says."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
MAY_INCLUDE = {
    "math": {"math"},
    "function": {"math", "function"},
    "testing": {"math", "function", "testing"},
    "paddle_like": {"math", "function", "paddle_like"},
}


def test_includes_point_one_way():
    seen = 0
    for room, allowed in MAY_INCLUDE.items():
        for path in (ROOT / room).rglob("*"):
            is_test = re.search(r"(Test|Bench)\.(cpp|h)$|/compat/", str(path))
            if path.suffix in (".h", ".hpp", ".cpp", ".cu", ".cuh") and not is_test:
                pattern = r'#include "(?:paddle/)?(math|function|testing|tools|paddle_like)/'
                assert set(re.findall(pattern, path.read_text())) <= allowed, path
                seen += 1
    assert seen > 100

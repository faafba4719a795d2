"""Includes point one way, as docs/architecture.md says."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]
# A room may include only those before it. A folder that is not listed counts as the room around it.
ROOMS = """
    math/base math math/io math/gpu
    function function/check function/kernel
    function/product/blas function/product/plan function/product/cpu function/product/gpu
    function/*
    function/circuit function/circuit/writer function/circuit/qasm function/circuit/plan
    function/circuit/run function/circuit/cpu function/circuit/gpu function/circuit/ops
    function/circuit/shots
    testing testing/bench
    paddle_like/simulator/states paddle_like/simulator/stretches paddle_like/simulator
    paddle_like/ranks paddle_like/acro
    paddle_like paddle_like/python paddle_like/compat tools
""".split()
# It assembles the registry, so it alone looks downwards.
ASSEMBLER = Path("function/Builtins.cpp")


def includes():
    """Pairs of a source file and a file of ours that it includes. Tests may include anything."""
    for top in ("math", "function", "testing", "paddle_like", "tools"):
        for path in (ROOT / top).rglob("*"):
            if re.search(r"(?<!Test)(?<!Bench)\.(h|hpp|cpp|cu|cuh)$", path.name):
                pattern = r'#include "(?:paddle/|(?=paddle_like/))(\w+/[^"]+)"'
                for name in re.findall(pattern, path.read_text()):
                    if (ROOT / name).exists() and path != ROOT / ASSEMBLER:
                        yield path.relative_to(ROOT), Path(name)


def rank(path):
    for folder in path.parents:
        if str(folder) in ROOMS:
            return ROOMS.index(str(folder))
        if str(folder.parent) == "function":
            return ROOMS.index("function/*")
    raise AssertionError(f"{path} is in no room")


def test_includes_point_up_the_list_of_rooms():
    pairs = list(includes())
    assert len(pairs) > 500
    assert [(str(a), str(b)) for a, b in pairs if rank(a) < rank(b)] == []


def test_no_folders_include_each_other():
    graph = defaultdict(set)
    for source, included in includes():
        if source.parent != included.parent:
            graph[str(source.parent)].add(str(included.parent))
    assert "function/product/gpu" in graph
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError, which lists the folders

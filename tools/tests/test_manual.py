"""Runs the manual's examples, and holds its pages against the schemas and each other.

Without a GPU, an example's GPU becomes the CPU.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = Path(os.environ["PADDLE_LIKE_COMMAND"])
BUILD = COMMAND.parents[1]
PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
INFO = subprocess.check_output([COMMAND, "info"], text=True)
# These install, run these tests, or stand for the reader's own files.
NOT_RUN = r"tools/(example|test|install-packages)\.sh|pip install|FOLDER/|my_program|a1B2c3"


def for_this_machine(code):
    if "GPU: none" not in INFO:
        return code
    return code.replace("-GPU", "-CPU").replace("Place::gpu()", "Place::cpu()")


def blocks(language):
    for name, text in sorted(PAGES.items()):
        code = "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S))
        code = for_this_machine(code)
        if code:
            yield pytest.param(code, id=name)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tools").symlink_to(ROOT / "tools")
    (tmp_path / "build").symlink_to(BUILD)
    for name in "abc":
        np.save(tmp_path / f"{name}.npy", np.ones((3, 3), "float32"))
    np.save(tmp_path / "h.npy", np.eye(2, dtype=complex))
    np.save(tmp_path / "state.npy", np.ones(16, complex))
    for name in ("a.mtx", "pattern.mtx"):
        (tmp_path / name).write_text(
            "%%MatrixMarket matrix coordinate real general\n3 3 1\n2 1 5\n"
        )
    start = 'OPENQASM 3; include "stdgates.inc"; qubit[10] q; h q;'
    (tmp_path / "big.qasm").write_text(start)
    (tmp_path / "ansatz.qasm").write_text(start + "input float theta; ry(theta) q;")
    return tmp_path


def succeeds(words, folder, **more):
    more["PATH"] = f"{COMMAND.parent}:{os.environ['PATH']}"
    done = subprocess.run(words, cwd=folder, env=os.environ | more, capture_output=True, text=True)
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("code", list(blocks("sh")))
def test_commands(folder, code):
    for line in code.replace("/tmp/", f"{folder}/").splitlines():
        if not re.search(NOT_RUN, line) and not ("mpirun" in line and "MPI: no" in INFO):
            line = line.replace("mpirun", "mpirun --allow-run-as-root --oversubscribe")
            succeeds(["bash", "-c", line], folder)


@pytest.mark.parametrize("code", list(blocks("python")))
def test_python(folder, code):
    succeeds([sys.executable, "-c", code], folder)


# What the pages leave to the reader.
GIVEN = """
#include "paddle_like/paddle_like.h"
using namespace paddle;
double* pointer = new double[128 * 30]();
Place here = Place::cpu();
Array basis, u, out, host, result;
CUstream_st* myCudaStream;
std::unique_ptr<FunctionBase> function;
BufferArgs inputs, outputs;
"""


def test_cpp(folder):
    includes, functions, calls = set(), "", ""
    examples = [
        code for text in PAGES.values() for code in re.findall(r"```cpp\n(.*?)```", text, re.S)
    ]
    for number, code in enumerate(examples):
        if "mpiRanks" in code and "MPI: no" in INFO:
            continue
        code = for_this_machine(code)
        includes.update(re.findall(r"#include .*\n", code))
        functions += f"void example{number}() {{\n{re.sub('#include .*', '', code)}}}\n"
        # These two need a second GPU and a launcher, so they are only compiled.
        calls += "" if re.search("GpuScope|mpiRanks", code) else f"example{number}();\n"
    start = """if (gpuCount() > 0) here = Place::gpu();
      basis = Random(1).array(VALUE_TYPE_FLOAT, {2, 2}).to(here);
      u = Random(1).array(VALUE_TYPE_FLOAT, {5, 2, 2, 2}).to(here);
      out = u.to(here);"""
    source = f"{''.join(includes)}{GIVEN}{functions}int main() {{\n{start}\n{calls}}}\n"
    (folder / "examples.cpp").write_text(source)
    compiler = "c++" if "MPI: no" in INFO or not shutil.which("mpicxx") else "mpicxx"
    flags = ["-std=c++17", "-Ibuild/include", "-ffunction-sections", "-Wl,--gc-sections"]
    succeeds([compiler, *flags, "examples.cpp", "-Lbuild", "-lpaddle_like", "-lglog"], folder)
    succeeds(["./a.out"], folder, LD_LIBRARY_PATH=str(BUILD))


def test_each_section_of_the_reference_has_its_functions_keys_defaults_and_types():
    names = subprocess.check_output([COMMAND, "list"], text=True)
    reference = PAGES["functions.md"] + PAGES["circuits.md"] + PAGES["contractions.md"]
    sections = {text: set() for text in reference.split("\n## ")[1:]}
    for function in re.findall(r"^(\w+)-CPU", names, re.M):
        # A function heads its section, or has a row in a table there.
        (section,) = (
            text
            for text in sections
            if re.search(rf"\A{function}\n|^\| [\w, ]*\b{function}\b[\w, ]* \|", text, re.M)
        )
        listing = subprocess.check_output([COMMAND, "list", function], text=True)
        keys = re.findall(r"^  (\w+)", listing.partition("Keys:")[2].partition("\n\n")[0], re.M)
        for key in keys:
            assert re.search(rf'[`"]{key}[`"=]', section), f"{function} has the key {key}"
        # A default of one word must be the page's, in a table's column or in brackets.
        for key, default in re.findall(r"^  (\w+) .*\n.*; default: (\w+)$", listing, re.M):
            stated = re.search(rf"^\| [`\w, ]*`{key}`[`\w, ]* \| ([^|]*) \|", section, re.M)
            stated = stated or re.search(rf"`{key}` \((\w+)\)", section)
            assert stated[1] == default if stated else default == "none", f"{function}: {key}"
        for kind in re.findall(r"\b(?:float|complex|u?int)\d+", listing):
            assert kind in section, f"{function} takes {kind}"
        sections[section].update(keys)
    for section, known in sections.items():
        for table in re.findall(r"^\| (?:Function \| )?Keys? \|.*?\n\n", section, re.M | re.S):
            column = 2 if table.startswith("| Function") else 1
            cells = "".join(row.split("|")[column] for row in table.strip().splitlines())
            assert set(re.findall(r"`([a-z]\w*)`", cells)) <= known


def test_every_link_leads_somewhere():
    for name, text in PAGES.items():
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
            path = ROOT / ("" if name == "README.md" else "docs") / (target or name)
            assert path.exists(), f"{name}: {target}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(path.name, ""), re.M)
            anchors = {re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in headings}
            assert not anchor or anchor in anchors, f"{name}: {target}#{anchor}"

"""Runs the manual's examples, and holds its pages against the schemas and each other.

What happens to a fenced block depends on the words after its opening fence:

- `sh`: each line is a command that must succeed.
- `console`: the same for each line after `$ `, and the lines below it are what it must print.
- `python`, `cpp`: the code must run. A `text` block right after it is what it must print.
- `LANGUAGE file=NAME`: the page's examples find the block in a file of that name.
- `LANGUAGE source=PATH`: the block is the whole text of that file of the repository.

In an output, `...` stands for any text. Without a GPU, an example's GPU becomes the CPU.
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
HAS_MPI = "MPI: no" not in INFO
# These are comments, install, run these tests, or stand for the reader's own files.
NOT_RUN = r"^#|tools/(example|test|install-packages)\.sh|pip install|FOLDER/"
# Ends one example's output, where several share a process.
END = "-- end of the example --"


def for_this_machine(code):
    if "GPU: none" not in INFO:
        return code
    return code.replace("-GPU", "-CPU").replace("Place::gpu()", "Place::cpu()")


def examples(page, language):
    """Each block's code, with the output that the page shows for it or None."""
    block = r"((?:(?!```).*\n)*)```\n"
    for found in re.finditer(rf"^```{language}\n{block}(?:\n```text\n{block})?", PAGES[page], re.M):
        yield for_this_machine(found[1]), found[2]


def commands(page):
    """Each command, with the output that the page shows for it or None."""
    for language, text in re.findall(r"^```(sh|console)\n(.*?)^```", PAGES[page], re.M | re.S):
        if language == "sh":
            yield from ((line, None) for line in text.splitlines() if line)
        else:
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)


def pages_with(*languages):
    return [page for page in sorted(PAGES) if any(f"```{x}\n" in PAGES[page] for x in languages)]


def steady(output):
    """Leaves out what differs between right runs: spacing, seconds and a double's last digits."""
    output = re.sub(r'\d+\.\d+ s\b|"seconds": [\d.]+', "SECONDS", output)
    output = re.sub(r"\d\.\d{11,}", lambda number: f"{float(number[0]):.10g}", output)
    return " ".join(output.split())


def assert_shown(shown, printed):
    if shown is not None:
        pattern = ".*".join(re.escape(part.strip()) for part in steady(shown).split("..."))
        assert re.fullmatch(pattern, steady(printed)), f"shown:\n{shown}\nprinted:\n{printed}"


@pytest.fixture
def folder(tmp_path, page, scratch):
    """Holds the page's own files, and those that the pages leave to the reader."""
    (tmp_path / "tools").symlink_to(ROOT / "tools")
    (tmp_path / "build").symlink_to(BUILD)
    for name in "abc":
        np.save(tmp_path / f"{name}.npy", np.ones((3, 3), "float32"))
    np.save(tmp_path / "h.npy", np.eye(2, dtype=complex))
    np.save(tmp_path / "state.npy", np.ones(16, complex))
    (tmp_path / "pattern.mtx").write_text(
        "%%MatrixMarket matrix coordinate real general\n3 3 1\n2 1 5\n"
    )
    for name, text in re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", PAGES[page], re.M | re.S):
        (tmp_path / name).write_text(text.replace("/tmp/", f"{scratch}/"))
    return tmp_path


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """Stands for /tmp. The pages share it, so that the tutorial is built once."""
    return tmp_path_factory.mktemp("scratch")


def output_of(words, folder, stderr=subprocess.PIPE, **more):
    more["PATH"] = f"{COMMAND.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        words, cwd=folder, env=os.environ | more, stdout=subprocess.PIPE, stderr=stderr, text=True
    )
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr or ''}"
    return done.stdout


@pytest.mark.parametrize("page", pages_with("sh", "console"))
def test_commands(page, folder, scratch):
    runnable = [(line, shown) for line, shown in commands(page) if not re.search(NOT_RUN, line)]
    if not runnable:
        pytest.skip("each of the page's commands installs something or runs these tests")
    for line, shown in runnable:
        launched = "mpirun" in line
        if launched and not HAS_MPI:
            continue
        line = for_this_machine(line).replace("/tmp/", f"{scratch}/")
        line = line.replace("mpirun", "mpirun --allow-run-as-root --oversubscribe")
        # A terminal shows both streams, but a launcher's warnings depend on the machine.
        stderr = subprocess.PIPE if launched else subprocess.STDOUT
        assert_shown(shown, output_of(["bash", "-c", line], folder, stderr))


@pytest.mark.parametrize("page", pages_with("python"))
def test_python(page, folder, scratch):
    codes, outputs = zip(*examples(page, "python"), strict=True)
    program = f"print({END!r})\n".join(codes)
    if "/tmp/" in program:  # It uses what the page's commands build.
        for line, shown in commands(page):
            if shown is None:
                output_of(["bash", "-c", line.replace("/tmp/", f"{scratch}/")], folder)
    printed = output_of([sys.executable, "-c", program.replace("/tmp/", f"{scratch}/")], folder)
    for shown, part in zip(outputs, printed.split(END), strict=True):
        assert_shown(shown, part)


# What the pages leave to the reader.
GIVEN = """
#include <iostream>
#include "paddle_like/paddle_like.h"
using namespace paddle;
Array host, result;
CUstream_st* myCudaStream;
std::unique_ptr<FunctionBase> function;
BufferArgs inputs, outputs;
"""
# These need a second GPU or a launcher, so they are only compiled.
ONLY_COMPILED = "GpuScope|mpiRanks"


@pytest.fixture(scope="module")
def cpp_examples(tmp_path_factory):
    """One program for all pages, since compiling is slow. It runs the page that it is given."""
    includes, functions, calls = set(), "", ""
    every = [(page, code) for page in pages_with("cpp") for code, _ in examples(page, "cpp")]
    for number, (page, code) in enumerate(every):
        if "mpiRanks" in code and not HAS_MPI:
            continue
        includes.update(re.findall(r"#include .*\n", code))
        body = re.sub(r"#include .*|int main\(\)", "", code)
        functions += f"void example{number}() {{\n{body}}}\n"
        if not re.search(ONLY_COMPILED, code):
            calls += f'if (page == "{page}") example{number}(), std::cout << "{END}";\n'
    main = f"int main(int, char** argv) {{\nconst std::string page = argv[1];\n{calls}}}\n"
    folder = tmp_path_factory.mktemp("cpp")
    (folder / "examples.cpp").write_text("".join(sorted(includes)) + GIVEN + functions + main)
    compiler = "mpicxx" if HAS_MPI and shutil.which("mpicxx") else "c++"
    flags = ["-std=c++17", "-ffunction-sections", "-Wl,--gc-sections"]
    # The second folder is paddle_like::compat's, for Paddle's bare includes.
    paths = [f"-I{BUILD}/include", f"-iquote{BUILD}/include/paddle/function", f"-L{BUILD}"]
    output_of([compiler, *flags, *paths, "examples.cpp", "-lpaddle_like", "-lglog"], folder)
    return folder / "a.out"


@pytest.mark.parametrize("page", pages_with("cpp"))
def test_cpp(page, folder, cpp_examples):
    outputs = [shown for code, shown in examples(page, "cpp") if not re.search(ONLY_COMPILED, code)]
    if not outputs:
        pytest.skip("the page's C++ needs a second GPU or a launcher, so it is not run")
    printed = output_of([cpp_examples, page], folder, LD_LIBRARY_PATH=str(BUILD))
    for shown, part in zip(outputs, printed.split(END)[:-1], strict=True):
        assert_shown(shown, part)


def test_each_section_of_the_reference_has_its_functions_keys_defaults_and_types():
    names = subprocess.check_output([COMMAND, "list"], text=True)
    reference = "".join(
        PAGES[f"{x}.md"]
        for x in (
            "functions",
            "circuits",
            "training",
            "noise",
            "contractions",
            "linear-systems",
            "solvers",
        )
    )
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


def test_quoted_sources_are_the_files_and_row_dot_is_short():
    quoted = re.findall(r"^```\S+ source=(\S+)\n(.*?)^```", PAGES["extending.md"], re.M | re.S)
    assert len(quoted) == 3
    for path, text in quoted:
        assert (ROOT / path).read_text() == text
    assert sum(text.count("\n") for _, text in quoted) <= 40


def test_every_link_leads_somewhere():
    for name, text in PAGES.items():
        prose = re.sub(r"`[^`\n]+`", "code", text)
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose):
            path = ROOT / ("" if name == "README.md" else "docs") / (target or name)
            assert path.exists(), f"{name}: {target}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(path.name, ""), re.M)
            anchors = {re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in headings}
            assert not anchor or anchor in anchors, f"{name}: {target}#{anchor}"

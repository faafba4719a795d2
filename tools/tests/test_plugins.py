"""A host's functions as a shared library, in the command and in Python."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import paddle_like as pl

COMMAND = Path(os.environ["PADDLE_LIKE_COMMAND"]).absolute()
BUILD = COMMAND.parents[1]

FUNCTIONS = """
#include <cmath>
#include "paddle/function/kernel/Kernel.h"
using namespace paddle;

FunctionSchema schema() { return schemaOf<float>("Roots.", "x: (..., n) -> root: (..., n)"); }
template <bool kSkips>
void roots(const KernelCall& call, const float* x, float* root) {
  const size_t n = call.size("n");
  for (size_t i = 0; i < call.batch() * n; ++i) root[i] = kSkips && i % n >= 40 ? 0 : sqrtf(x[i]);
}
REGISTER_KERNELS("Root-CPU", schema, roots<true>);
REGISTER_KERNELS("Root-REF", schema, roots<false>);

struct Counter : FunctionBase {
  void calc(const BufferArgs&, const BufferArgs& outputs) override {
    outputs[0].data<double>()[0] = ++calls;
  }
  int calls = 0;
};
REGISTER_FUNC("Counter", Counter);
"""
TAKEN = """
#include "paddle/function/Register.h"
REGISTER_FUNC("Fresh-CPU", paddle::FunctionBase);
REGISTER_FUNC("MulOp-CPU", paddle::FunctionBase);
"""
# It ends the process if it is ever loaded.
OLD = "#include <cstdlib>\nstatic int exits = (std::_Exit(9), 0);"


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug ins")

    def build(name, source, *flags):
        words = ["c++", "-std=c++17", "-shared", "-fPIC", f"-I{BUILD}/include", "-xc++", "-"]
        words += ["-xnone", "-o", name, "-Wl,--no-as-needed", *flags]
        subprocess.run(words, input=source, text=True, cwd=folder, check=True)

    library = BUILD / "libpaddle_like.so"
    build("functions.so", FUNCTIONS, library)
    build("taken.so", TAKEN, library)
    build("empty.so", "", library)
    build("libpaddle_like.so.0.1", "", "-Wl,-soname,libpaddle_like.so.0.1")
    build("old.so", OLD, "libpaddle_like.so.0.1", "-Wl,-rpath,$ORIGIN")
    (folder / "text.so").write_text("no library")
    return folder


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shell(line, **environment):
    environment["PATH"] = f"{COMMAND.parent}:{os.environ['PATH']}"
    return subprocess.run(
        line, shell=True, env=os.environ | environment, capture_output=True, text=True
    )


def python(code, **environment):
    words = [sys.executable, "-c", "import numpy as np, paddle_like as pl\n" + code]
    return subprocess.run(words, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("old.so", "built for paddle_like 0.1"),
        ("empty.so", "registers no function"),
        ("text.so", "no shared library"),
        ("taken.so", "registers MulOp-CPU"),
        ("missing.so", "No such file"),
    ],
)
def test_a_bad_plugin_is_refused_by_name(plugins, name, reason):
    done = shell(f"paddle_like list --plugin='{plugins / name}'")
    assert done.returncode == 2 and name in done.stderr and reason in done.stderr
    for _ in range(2):
        with pytest.raises(pl.Error, match=reason):
            pl.load_plugin(plugins / name)
    assert "Fresh-CPU" not in pl.functions()


def test_a_failure_of_the_sweep_gives_the_line_that_repeats_it(plugins):
    done = shell(f"paddle_like --plugin '{plugins}/functions.so' check --seed=5")
    assert done.returncode == 1 and "MulOp" not in done.stdout
    assert "in output root" in done.stderr and "with n = 4" in done.stderr
    again = shell(re.search("to run it again: (.*)", done.stderr)[1])
    assert again.returncode == 1 and done.stderr.startswith(again.stderr)


@pytest.mark.parametrize(
    ("switch", "value", "status", "printed"),
    [("PADDLE_LIKE_CHECK", 4, 1, "the last 10 elements"), ("PADDLE_LIKE_NAN", -1, 1, "not finite")],
)
def test_what_python_catches_replays_in_the_command(plugins, switch, value, status, printed):
    code = f"pl.load_plugin({str(plugins / 'functions.so')!r})\n"
    done = python(code + f"pl.call('Root', np.full(50, {value}, 'f'))", **{switch: "1"})
    again = shell(re.search("to repeat it: (.*)", done.stderr)[1] + " --repeat=3")
    assert again.returncode == status and printed in again.stdout and "3 calls" in again.stdout


def test_python_calls_sweeps_and_replays(plugins):
    done = python(f"""
import glob
names = pl.load_plugin({str(plugins / "functions.so")!r})
assert names == pl.load_plugin({str(plugins / "functions.so")!r})
assert names == ["Counter", "Root-CPU", "Root-REF"]
assert pl.call("Root", np.float32([[4, 9], [16, 25]]).T).tolist() == [[2, 4], [3, 5]]
result = pl.sweep("Root")
assert not result and result.passed > 0 and "smallest case" in result.failures[0]
pl.save_call("Counter")
assert pl.Function("Counter")(out=np.zeros(1)) == 1
replayed = pl.load(*glob.glob("paddle_like_mismatches/*")).replay(repeat=2)
assert replayed.agrees is None and replayed.changed == 2
pl.call("Counter")
""")
    assert "Counter has no schema, so the call needs out=" in done.stderr.splitlines()[-1]


def test_a_plugin_that_was_built_again_is_refused(plugins):
    done = python(f"""
import os, shutil
pl.load_plugin(shutil.copy({str(plugins / "functions.so")!r}, "own.so"))
os.utime("own.so", (0, 0))
pl.load_plugin("own.so")
""")
    assert "own.so has changed since it was loaded" in done.stderr


def test_the_environment_turns_on_the_profile_and_saving():
    np.save("a.npy", np.ones((2, 3)))
    line = "paddle_like run MulOp-CPU --in=a.npy,a.npy --out=c.npy bTrans=true"
    done = shell(line, PADDLE_LIKE_PROFILE="1", PADDLE_LIKE_SAVE="MulOp:1,QR:2")
    assert done.returncode == 0 and done.stdout == ""
    assert re.search(r"\n +1 .*% .* MulOp-CPU \[float64 \(2, 3\)", done.stderr)
    assert "call 2 of QR is not saved: there were only 0" in done.stderr
    assert pl.load(*Path("paddle_like_mismatches").iterdir()).keys == {"bTrans": True}
    for value in ("MulOp", "MulOp:0", "MulOp:x", ":1"):
        done = shell(line, PADDLE_LIKE_SAVE=value)
        assert done.returncode == 2 and "PADDLE_LIKE_SAVE" in done.stderr
    assert shell(line).stderr == ""

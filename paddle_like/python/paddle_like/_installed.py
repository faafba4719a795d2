"""What a wheel holds beside the module: the command, and the CMake package."""

import os
import signal
import sys
from pathlib import Path

_ROOT = Path(__file__).parent


def cmake_dir() -> str:
    """The folder to give CMake as `paddle_like_DIR`, to build a plugin or a program."""
    return str(_ROOT / "cmake")


def run_command() -> None:
    """Becomes the command `paddle_like`."""
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(_ROOT / "bin/paddle_like", sys.argv)

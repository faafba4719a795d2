"""A host needs only the headers of cmake/PublicHeaders.cmake, and none of our private libraries."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PUBLIC = re.findall(r"^ +([^#\s]+)$", (ROOT / "cmake/PublicHeaders.cmake").read_text(), re.M)
# What the installed targets bring, and to which headers. Anything else, such as fmt, CUDA, Highway,
# OpenMP or nlohmann, a host need not have.
LIBRARIES = {
    "glog/logging.h": "",
    "gflags/gflags.h": "paddle_like/compat/",
    "gtest/gtest.h": ("testing/", "paddle_like/compat/"),
    "mpi.h": "paddle_like/ranks/Mpi.h",
}


def includes(path):
    """The project's own headers, from its root, and then all others."""
    text = (ROOT / path).read_text()
    own = re.findall(r'^\s*#\s*include "(?:paddle/)?(.*)"', text, re.M)
    return own, re.findall(r"^\s*#\s*include <(.*)>", text, re.M)


def test_public_headers_include_no_internal_one():
    assert "paddle_like/paddle_like.h" in PUBLIC
    for header in PUBLIC:
        assert set(includes(header)[0]) <= set(PUBLIC), header


def test_public_headers_include_no_private_library():
    for header in PUBLIC:
        for name in includes(header)[1]:
            is_standard = re.fullmatch(r"[a-z_]+", name)
            assert is_standard or name in LIBRARIES, f"{header} includes {name}"
            assert is_standard or header.startswith(LIBRARIES[name]), f"{header} includes {name}"


def test_each_public_header_opens_with_its_purpose():
    for header in PUBLIC:
        assert (ROOT / header).read_text().startswith("//"), header


def test_the_examples_and_the_tutorial_include_only_public_headers():
    sources = [
        path
        for folder in ("examples", "tutorial")
        for path in (ROOT / "tools" / folder).rglob("*")
        if path.suffix in (".h", ".cpp", ".cu")
    ]
    assert sources
    for path in sources:
        for name in includes(path)[0]:
            assert name in (*PUBLIC, "AcroTensor.hpp") or (path.parent / name).exists(), path

"""Each test that takes `library` runs on every library and device that is here."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

import paddle_like as pl

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def pytest_addoption(parser):
    parser.addoption("--require_gpu", action="store_true", help="a test without its GPU fails")


@pytest.fixture
def gpu(request):
    if pl.gpu_count() == 0:
        (pytest.fail if request.config.getoption("require_gpu") else pytest.skip)("no GPU")


@dataclass
class Library:
    name: str
    array: Any
    host: Any = np.asarray
    gpu: bool = False


@pytest.fixture(params=["numpy", "jax", "jax-gpu", "torch", "torch-gpu", "cupy-gpu"])
def library(request):
    name, _, device = request.param.partition("-")
    if device:
        request.getfixturevalue("gpu")
    module = pytest.importorskip(name)
    if name == "torch":
        place = "cuda" if device else "cpu"
        return Library(
            name, lambda a: module.tensor(a, device=place), lambda t: t.cpu().numpy(), bool(device)
        )
    if name == "jax":
        module.config.update("jax_enable_x64", True)
        if device and module.default_backend() != "gpu":
            pytest.skip("JAX has no GPU")
        place = module.devices(device or "cpu")[0]
        return Library(name, lambda a: module.device_put(a, place), gpu=bool(device))
    return Library(name, module.array, module.asnumpy if device else np.asarray, bool(device))


@pytest.fixture
def random():
    return np.random.default_rng(1)

"""Runs most tests in each library on each device. Those that cannot run here are skipped, and show so."""

import os

import hypothesis
import pytest
from support import PLACES, Place

# JAX would otherwise take most of a GPU's memory, and narrow results of 64 bits.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_ENABLE_X64", "1")

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=20
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", params=PLACES)
def place(request):
    return Place.open(request.param)


@pytest.fixture(scope="session", params=["torch-cpu", "torch-gpu"])
def torch_device(request):
    return Place.open(request.param).torch_device

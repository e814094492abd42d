import os

import pytest

from arrays import Place, open_place

# JAX would take most of a GPU's memory, which the other libraries and processes need too.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def _places(*names: str) -> list[object]:
    return [pytest.param(name, marks=[pytest.mark.cuda] * ("cuda" in name)) for name in names]


@pytest.fixture(
    params=_places("numpy", "torch-cpu", "jax-cpu", "torch-cuda", "cupy-cuda", "jax-cuda")
)
def place(request: pytest.FixtureRequest) -> Place:
    """Each library on each device."""
    return open_place(request.param)


@pytest.fixture(params=_places("numpy", "torch-cpu", "torch-cuda", "cupy-cuda"))
def mutable_place(request: pytest.FixtureRequest) -> Place:
    """Those whose arrays have strides, and can be written to."""
    return open_place(request.param)


@pytest.fixture(params=_places("torch-cpu", "torch-cuda"))
def torch_place(request: pytest.FixtureRequest) -> Place:
    return open_place(request.param)

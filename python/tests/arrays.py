"""Arrays of each library for the tests, and how results are judged."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import crossfft

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRIGONOMETRIC = ["dct", "idct", "dst", "idst"]
FROM_REAL = ["rfft", "ihfft"]


def lacks(what: str, why: str) -> None:
    """Skip a test, or fail it if `CROSSFFT_REQUIRE` names what it lacks."""
    if what in os.environ.get("CROSSFFT_REQUIRE", "").split(","):
        pytest.fail(f"{what} is required, but {why}")
    pytest.skip(why)


def need_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        lacks(name, f"{name} is not installed")


def need_device(backend: str) -> str:
    if f"{backend}:0" not in crossfft.devices():
        lacks(backend, f"there is no {backend} device")
    return f"{backend}:0"


@dataclass(frozen=True)
class Place:
    """A library and a device."""

    name: str
    put: Callable[[NDArray[Any]], Any]
    get: Callable[[Any], NDArray[Any]]

    def check(self, actual: Any, like: Any, expected: NDArray[Any]) -> None:
        """Check that a result is beside `like`, and has these values."""
        assert type(actual) is type(like)
        assert actual.device == like.device
        assert_close(self.get(actual), expected)


def open_place(name: str) -> Place:
    library, _, device = name.partition("-")
    if device == "cuda":
        need_device("cuda")
    module = need_module(library)
    if library == "torch":
        if device == "cuda" and not module.cuda.is_available():
            lacks("cuda", "this PyTorch has no CUDA")
        return Place(name, lambda x: module.tensor(x, device=device), lambda x: x.numpy(force=True))
    if library == "jax":
        module.config.update("jax_enable_x64", True)
        return Place(name, lambda x: module.device_put(x, module.devices(device)[0]), np.asarray)
    return Place(name, module.array, module.asnumpy if library == "cupy" else np.asarray)


def noise(shape: int | tuple[int, ...], dtype: Any = np.float64, seed: int = 0) -> NDArray[Any]:
    generator = np.random.default_rng(seed)
    values: NDArray[Any] = generator.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    return values.astype(dtype)


def input_for(name: str, shape: int | tuple[int, ...], real: Any = np.float64) -> NDArray[Any]:
    """Return noise of the domain that a transform usually takes."""
    is_real = name.rstrip("2n") in FROM_REAL + TRIGONOMETRIC
    return noise(shape, real if is_real else np.result_type(real, np.complex64))


def assert_close(actual: NDArray[Any], expected: NDArray[Any], epsilons: float = 20) -> None:
    """Check the dtype, the shape, and the relative L2 error."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    bound = epsilons * np.finfo(expected.dtype).eps * np.linalg.norm(expected.ravel())
    assert np.linalg.norm((actual - expected).ravel()) <= bound

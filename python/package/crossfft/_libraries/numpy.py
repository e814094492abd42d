"""NumPy's arrays, and whatever converts to one. They are read through the buffer protocol."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossfft._libraries.base import USUAL_DTYPES, Library, Shortcut, usual_types
from crossfft._native import NumPyShortcut, run_on_host
from crossfft._types import Array, DType, Job


def is_long_double(dtype: np.dtype[Any]) -> bool:
    """Return whether a dtype is a real or complex one of more than double precision."""
    return dtype.char in "gG" and np.finfo(dtype).bits > np.finfo(np.float64).bits


def floating_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the dtype that SciPy converts an input to."""
    if is_long_double(dtype):
        raise TypeError(
            f"crossfft has no long double: convert the {dtype} array to double precision"
        )
    if dtype.kind == "c":
        return np.dtype(np.complex64 if dtype.char == "F" else np.complex128)
    return np.dtype(np.float32 if dtype.char in "ef" else np.float64)


class _NumPy(Library):
    xp = np
    types = usual_types(np, np.dtype)

    def shortcuts(self) -> dict[type, Shortcut]:
        dtypes = {name: np.dtype(name) for name in USUAL_DTYPES}
        return {np.ndarray: NumPyShortcut(dtypes, np.empty).run}

    def floating(self, x: Array) -> Array:
        x = np.asarray(x)
        return x if x.dtype in self.types else x.astype(floating_dtype(x.dtype))

    def empty(self, like: Array, shape: Sequence[int], dtype: DType) -> Array:
        return np.empty(shape, dtype)

    def from_numpy(self, like: Array, values: NDArray[Any]) -> Array:
        return values

    def run(
        self,
        job: Job,
        inputs: tuple[Array, ...],
        result: Array,
        threads: int,
        device: str | None,
        overwrite: bool,
    ) -> Array | None:
        return result if run_on_host(job, (*inputs, result), threads, device, overwrite) else None


LIBRARY = _NumPy()

"""CuPy's arrays. Work is queued on its current stream, in memory from its allocator."""

from collections.abc import Sequence
from typing import Any

import cupy
import numpy as np
from numpy.typing import NDArray

from crossfft._libraries.base import Library, Types, check_own_device, usual_types
from crossfft._libraries.numpy import floating_dtype
from crossfft._native import run_on_cuda
from crossfft._types import Array, DType, Job

#: DLPack's stream for a consumer that sees to the order itself, as one on the current stream has.
_NO_SYNCHRONIZATION = -1

_SINGLE = Types(False, np.dtype(np.float32), np.dtype(np.complex64), np.dtype(np.float32))


def _has_whole_strides(x: Array) -> bool:
    """Return whether the strides are whole elements. For DLPack, CuPy would round any others."""
    return x.flags.c_contiguous or not any(stride % x.itemsize for stride in x.strides)


def _export(x: Array) -> object:
    return x.__dlpack__(stream=_NO_SYNCHRONIZATION)


def _allocate(size: int) -> object:
    return _export(cupy.empty(size, np.uint8))


class _CuPy(Library):
    xp = cupy
    types = usual_types(np, np.dtype) | {np.dtype(np.float16): _SINGLE}

    def floating(self, x: Array) -> Array:
        if x.dtype in self.types:
            return x
        if x.dtype.name == "bfloat16":
            # CuPy has this dtype only if another package provides it.
            self.types[x.dtype] = _SINGLE
            return x
        return self.copy(x, floating_dtype(x.dtype))

    def empty(self, like: Array, shape: Sequence[int], dtype: DType) -> Array:
        with like.device:
            return cupy.empty(shape, dtype)

    def from_numpy(self, like: Array, values: NDArray[Any]) -> Array:
        with like.device:
            return cupy.asarray(values)

    def copy(self, x: Array, dtype: DType) -> Array:
        with x.device:
            return super().copy(x, dtype)

    def run(
        self,
        job: Job,
        inputs: tuple[Array, ...],
        result: Array,
        threads: int,
        device: str | None,
        overwrite: bool,
    ) -> Array | None:
        arrays, gpu = (*inputs, result), inputs[0].device
        if device is not None:
            check_own_device(device, gpu.id)
        if not all(map(_has_whole_strides, arrays)):
            return None
        with gpu:
            stream = cupy.cuda.get_current_stream()
            capsules = tuple(map(_export, arrays))
            is_queued = run_on_cuda(job, capsules, gpu.id, stream.ptr, stream, _allocate)
        return result if is_queued else None


LIBRARY = _CuPy()

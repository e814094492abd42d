"""JAX's arrays, outside its transformations.

JAX has no current stream, so the work is queued on crossfft's own, which DLPack orders with JAX's:

1. JAX allocates the result and the workspace. It exports them and the inputs to our stream, which
   then waits until they are ready.
2. It imports the result again, as an array that is ready once our work is done.
3. JAX would reuse an array's memory as soon as it is let go, so a thread holds all until then.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from crossfft._libraries.base import Library, Types, check_own_device, usual_types
from crossfft._native import Event, Stream, run_on_cuda, run_on_host
from crossfft._types import Array, DType, Job

_SINGLE = Types(False, np.dtype(np.float32), np.dtype(np.complex64), np.dtype(np.float32))

_own_stream = cache(Stream)
_keeper = ThreadPoolExecutor(1, thread_name_prefix="crossfft")


def _keep_until(event: Event, capsules: list[object]) -> None:
    event.wait()
    capsules.clear()


class _Result:
    """A DLPack producer of an array that a stream of ours is writing."""

    def __init__(self, array: Array, stream: Stream) -> None:
        self._array, self._stream = array, stream

    def __dlpack_device__(self) -> object:
        return self._array.__dlpack_device__()

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> object:
        if stream is None:
            self._stream.record().wait()
        else:
            self._stream.precede(stream)
        return self._array.__dlpack__(stream=stream, **options)


def _is_on_host(x: Array) -> bool:
    return all(device.platform == "cpu" for device in x.devices())


@contextmanager
def _memory_errors() -> Iterator[None]:
    """Raise JAX's lack of memory as Python's. It may show only when the array is first used."""
    try:
        yield
    except jax.errors.JaxRuntimeError as error:
        if "RESOURCE_EXHAUSTED" in str(error):
            raise MemoryError(str(error)) from error
        raise


@_memory_errors()
def _allocate(like: Array, shape: Sequence[int], dtype: DType) -> Array:
    return jnp.empty(shape, dtype, device=like.sharding)


@_memory_errors()
def _run_on_gpu(job: Job, arrays: tuple[Array, ...], device: str | None) -> Array | None:
    ordinal = arrays[0].__dlpack_device__()[1]
    if device is not None:
        check_own_device(device, ordinal)
    stream = _own_stream(ordinal)
    capsules = [x.__dlpack__(stream=stream.handle) for x in arrays]

    def allocate(size: int) -> object:
        capsules.append(_allocate(arrays[0], (size,), np.uint8).__dlpack__(stream=stream.handle))
        return capsules[-1]

    try:
        is_queued = run_on_cuda(job, tuple(capsules), ordinal, stream.handle, stream, allocate)
    finally:
        event = stream.record()
        try:
            _keeper.submit(_keep_until, event, capsules)
        except RuntimeError:  # The interpreter is shutting down, and has stopped the thread.
            event.wait()
    return jnp.from_dlpack(_Result(arrays[-1], stream)) if is_queued else None


class _Jax(Library):
    xp = jnp
    types = usual_types(np, np.dtype) | dict.fromkeys(
        (np.dtype(jnp.float16), np.dtype(jnp.bfloat16)), _SINGLE
    )

    def floating(self, x: Array) -> Array:
        if isinstance(x, jax.core.Tracer):
            raise TypeError("crossfft takes JAX's arrays only outside jit, grad and vmap")
        return x if x.dtype in self.types else x.astype(float)

    def empty(self, like: Array, shape: Sequence[int], dtype: DType) -> Array:
        return np.empty(shape, dtype) if _is_on_host(like) else _allocate(like, shape, dtype)

    def from_numpy(self, like: Array, values: NDArray[Any]) -> Array:
        return jax.device_put(values, like.sharding)

    def copy(self, x: Array, dtype: DType) -> Array:
        return jnp.array(x, dtype, copy=True)

    def packed(self, x: Array, dtype: DType) -> Array:
        return x.astype(dtype)

    def check_out(self, out: Array) -> None:
        raise TypeError("JAX's arrays cannot be written to, so there can be no out")

    def can_hold_result(self, x: Array, shape: tuple[int, ...], dtype: DType) -> bool:
        return False

    def run(
        self,
        job: Job,
        inputs: tuple[Array, ...],
        result: Array,
        threads: int,
        device: str | None,
        overwrite: bool,
    ) -> Array | None:
        if not _is_on_host(inputs[0]):
            return _run_on_gpu(job, (*inputs, result), device)
        capsules = (x.__dlpack__() for x in inputs)
        is_done = run_on_host(job, (*capsules, result), threads, device, False)
        return self.from_numpy(inputs[0], result) if is_done else None


LIBRARY = _Jax()

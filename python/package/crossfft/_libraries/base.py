"""What crossfft needs of an array library, and the way of a call that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from crossfft._native import Transform
from crossfft._types import Array, DType, Job

#: Makes the usual call, from a transform, an array and a count of threads, or else returns None.
Shortcut: TypeAlias = Callable[[Transform, Array, int], Array | None]

USUAL_DTYPES = "float32", "complex64", "float64", "complex128"


class Types(NamedTuple):
    """The dtypes that go with that of an input."""

    is_complex: bool
    #: That of a real result.
    real: DType
    #: That of a complex result.
    complex: DType
    #: The input's own in the precision of the arithmetic, which is at least single.
    wide: DType


def usual_types(xp: Any, dtype: Any = lambda dtype: dtype) -> dict[DType, Types]:
    """Return the types of single and double precision, given a library's module and dtype class."""
    types = {}
    for scalars in (xp.float32, xp.complex64), (xp.float64, xp.complex128):
        real, complex_ = map(dtype, scalars)
        types[real] = Types(False, real, complex_, real)
        types[complex_] = Types(True, real, complex_, complex_)
    return types


class Library(ABC):
    """An adapter for the arrays of one library."""

    #: Its module, for the functions that all the libraries spell alike.
    xp: ModuleType
    #: Each dtype that is transformed as it is.
    types: dict[DType, Types]

    def shortcuts(self) -> dict[type, Shortcut]:
        """Return the extension's shortcut for each class of arrays that has one."""
        return {}

    @abstractmethod
    def floating(self, x: Array) -> Array:
        """Return `x` as an array of one of `types`, with no copy if it is one already."""

    @abstractmethod
    def empty(self, like: Array, shape: Sequence[int], dtype: DType) -> Array:
        """Allocate a packed array for `run` to write, on the device of `like`."""

    @abstractmethod
    def from_numpy(self, like: Array, values: NDArray[Any]) -> Array:
        """Return `values` as an array on the device of `like`."""

    @abstractmethod
    def run(
        self,
        job: Job,
        inputs: tuple[Array, ...],
        result: Array,
        threads: int,
        device: str | None,
        overwrite: bool,
    ) -> Array | None:
        """Run a job and return its result, or None if it cannot use the arrays where they lie."""

    def copy(self, x: Array, dtype: DType) -> Array:
        """Return a packed and aligned copy of `x` in this dtype."""
        return x.astype(dtype, order="C")

    def packed(self, x: Array, dtype: DType) -> Array:
        """Return `x` packed in row-major order and in this dtype, with no copy if it is so."""
        return x.astype(dtype, order="C", copy=False)

    def assign(self, out: Array, values: Array) -> None:
        """Copy `values` to `out`."""
        self.xp.copyto(out, values, casting="same_kind")

    def check_out(self, out: Array) -> None:
        """Raise unless `out` is an array that a result can be written to."""
        if not isinstance(out, self.xp.ndarray):
            raise TypeError(f"out must be an array of {self.xp.__name__}, not {type(out)}")

    def is_differentiated(self, x: Array) -> bool:
        """Return whether the library records what is done to `x`, to find derivatives."""
        return False

    def zeros(self, like: Array, shape: Sequence[int]) -> Array:
        """Return zeros with the dtype and the device of `like`."""
        return self.xp.zeros_like(like, shape=shape)

    def resize(self, x: Array, axis: int, length: int, before: int = 0) -> Array:
        """Return `x` after `before` zeros along an axis, cropped or zero-padded to `length`."""
        axis %= x.ndim
        kept = min(x.shape[axis], length - before)
        x = x[(slice(None),) * axis + (slice(kept),)]
        if kept == length:
            return x
        first, last = (
            self.zeros(x, (*x.shape[:axis], count, *x.shape[axis + 1 :]))
            for count in (before, length - before - kept)
        )
        return self.xp.concatenate([first, x, last], axis=axis)

    def transform(
        self,
        transform: Transform,
        x: Array,
        threads: int,
        device: str | None,
        overwrite: bool = False,
    ) -> Array:
        """Return the transform, along at least one axis, of an array that `floating` gave."""
        x, dtype = self.typed(transform, x)
        shape = transform.result_shape
        if overwrite and self.can_hold_result(x, shape, dtype):
            result = self.run(transform, (x,), x, threads, device, True)
            if result is not None:
                return result
        return self.compute(transform, (x,), shape, dtype, threads, device, overwrite)

    def transform_into(
        self, transform: Transform, x: Array, threads: int, device: str | None, out: Array
    ) -> None:
        """Write the transform of an array that `floating` gave to `out`."""
        self.check_out(out)
        shape = transform.result_shape
        if tuple(out.shape) != shape:
            raise ValueError(f"out has the wrong shape, {tuple(out.shape)} and not {shape}")
        if transform.is_identity:
            self.assign(out, x)
            return
        x, dtype = self.typed(transform, x)
        if out.dtype != dtype or self.run(transform, (x,), out, threads, device, False) is None:
            self.assign(out, self.compute(transform, (x,), shape, dtype, threads, device))

    def can_hold_result(self, x: Array, shape: tuple[int, ...], dtype: DType) -> bool:
        """Return whether an input that may be overwritten should be transformed in place."""
        return bool(x.dtype == dtype and x.shape == shape and x.flags.c_contiguous)

    def typed(self, transform: Transform, x: Array) -> tuple[Array, DType]:
        """Return `x` as a transform reads it, and the dtype of the result."""
        is_complex, real, complex_, _ = self.types[x.dtype]
        reads_complex, writes_complex = transform.domains(is_complex)
        if reads_complex and not is_complex:
            x = self.copy(x, complex_)
        return x, complex_ if writes_complex else real

    def compute(
        self,
        job: Job,
        inputs: tuple[Array, ...],
        shape: Sequence[int],
        dtype: DType,
        threads: int,
        device: str | None,
        overwrite: bool = False,
    ) -> Array:
        """Return the result of a job in a new array."""
        blank = self.empty(inputs[0], shape, dtype)
        result = self.run(job, inputs, blank, threads, device, overwrite)
        return self._on_copies(job, inputs, blank, threads, device) if result is None else result

    def _on_copies(
        self, job: Job, inputs: tuple[Array, ...], blank: Array, threads: int, device: str | None
    ) -> Array:
        """Run a job on arrays that every plan takes: packed, aligned, and not of half precision."""
        copies = tuple(self.copy(x, self.types[x.dtype].wide) for x in inputs)
        dtype, wide = blank.dtype, self.types[blank.dtype].wide
        if wide != dtype:
            blank = self.empty(inputs[0], blank.shape, wide)
        result = self.run(job, copies, blank, threads, device, True)
        if result is None:
            raise TypeError(f"the elements of this {type(inputs[0]).__name__} are not in memory")
        return result if wide == dtype else self.copy(result, dtype)


def check_own_device(device: str, ordinal: int) -> None:
    """Raise unless `device` names the GPU that an array is on."""
    if device not in ("cuda", f"cuda:{ordinal}"):
        raise ValueError(f"an array on cuda:{ordinal} is transformed there, not on {device}")

"""``scipy.signal.fftconvolve``."""

from typing import Literal

import numpy as np

from crossfft import _native
from crossfft._complex import fftn, ifftn
from crossfft._helpers import next_fast_len
from crossfft._libraries import NUMPY, Library, library_of
from crossfft._real import irfftn, rfftn
from crossfft._types import Array, Integers
from crossfft._workers import count_threads


def fftconvolve(
    in1: Array,
    in2: Array,
    mode: Literal["full", "same", "valid"] = "full",
    axes: Integers | None = None,
    *,
    workers: int | None = None,
    device: str | None = None,
) -> Array:
    """Convolve two arrays, as ``scipy.signal.fftconvolve`` does.

    Parameters
    ----------
    in1, in2 : array_like
        Arrays with the same number of dimensions. If only one is an array of PyTorch, CuPy or JAX,
        the other is copied to its device.
    mode : {"full", "same", "valid"}, optional
        Which part of the result is kept: all of it, the middle with the shape of `in1`, or the part
        that no padding reaches.
    axes : int or sequence of int, optional
        The axes to convolve along, by default all. Along the others the arrays broadcast.
    workers, device : optional
        As for `fft`.

    Returns
    -------
    array
        Of at least single precision, and complex if either input is.
    """
    if mode not in ("full", "same", "valid"):
        raise ValueError(f"acceptable mode flags are 'valid', 'same', or 'full', not {mode!r}")
    library, signal, taps = _operands(in1, in2)
    if signal.ndim != taps.ndim:
        raise ValueError("in1 and in2 should have the same dimensionality")
    if 0 in signal.shape or 0 in taps.shape:
        return library.zeros(signal, (0,))

    convolved = _convolved_axes(signal.shape, taps.shape, axes)
    if mode == "same":
        # Where `in1` is broadcast, SciPy keeps only the middle of the result.
        is_cropped = [n == 1 and axis not in convolved for axis, n in enumerate(signal.shape)]
        kept = [1 if crop else m for crop, m in zip(is_cropped, taps.shape, strict=True)]
        taps = _middle(taps, kept)
    if not convolved:
        return signal * taps
    shape = _result_shape(signal.shape, taps.shape, convolved, mode)
    if library.is_differentiated(signal) or library.is_differentiated(taps):
        return _middle(_by_transforms(library, signal, taps, convolved, workers, device), shape)

    if mode != "same" and np.prod(taps.shape) > np.prod(signal.shape):
        signal, taps = taps, signal
    job = _native.Convolution(signal.shape, taps.shape, convolved, mode)
    return library.compute(job, (signal, taps), shape, signal.dtype, count_threads(workers), device)


def _operands(in1: Array, in2: Array) -> tuple[Library, Array, Array]:
    """Return the two as packed arrays of one library and one dtype."""
    first, second = library_of(in1), library_of(in2)
    in1, in2 = first.floating(in1), second.floating(in2)
    library = second if first is NUMPY else first
    if first is not library:
        in1 = library.from_numpy(in2, in1)
    elif second is NUMPY:
        in2 = library.from_numpy(in1, in2)
    elif second is not library:
        raise TypeError(f"in1 and in2 are of two libraries: {type(in1)} and {type(in2)}")
    dtype = library.xp.promote_types(library.types[in1.dtype].wide, library.types[in2.dtype].wide)
    return library, library.packed(in1, dtype), library.packed(in2, dtype)


def _convolved_axes(
    first: tuple[int, ...], second: tuple[int, ...], axes: Integers | None
) -> list[int]:
    """Return those of `axes` along which the convolution is more than a broadcast product."""
    listed = _native.over_axes("fft", first, None, axes, None).axes
    if axes is not None and not listed:
        raise ValueError("when provided, axes cannot be empty")
    long = [axis for axis in range(len(first)) if first[axis] > 1 and second[axis] > 1]
    if any(first[axis] != second[axis] for axis in long if axis not in listed):
        raise ValueError(f"incompatible shapes for in1 and in2: {first} and {second}")
    return [axis for axis in long if axis in listed]


def _result_shape(
    first: tuple[int, ...], second: tuple[int, ...], axes: list[int], mode: str
) -> list[int]:
    excess = [first[axis] - second[axis] for axis in axes]
    if mode == "valid" and min(excess) < 0 < max(excess):
        message = "For 'valid' mode, one must be at least as large as the other in every dimension"
        raise ValueError(message)
    shape = list(map(max, first, second))
    for axis in axes:
        n, m = first[axis], second[axis]
        shape[axis] = {"full": n + m - 1, "same": n, "valid": abs(n - m) + 1}[mode]
    return shape


def _middle(x: Array, shape: list[int]) -> Array:
    starts = ((length - kept) // 2 for length, kept in zip(x.shape, shape, strict=True))
    return x[tuple(slice(start, start + kept) for start, kept in zip(starts, shape, strict=True))]


def _by_transforms(
    library: Library,
    signal: Array,
    taps: Array,
    axes: list[int],
    workers: int | None,
    device: str | None,
) -> Array:
    """Return the full convolution, by operations that each have a derivative."""
    forward, inverse = (fftn, ifftn) if library.types[signal.dtype].is_complex else (rfftn, irfftn)
    lengths = [signal.shape[axis] + taps.shape[axis] - 1 for axis in axes]
    padded = [next_fast_len(length, real=True) for length in lengths]
    first, second = (
        forward(x, padded, axes, workers=workers, device=device) for x in (signal, taps)
    )
    result = inverse(first * second, padded, axes, workers=workers, device=device)
    for axis, length in zip(axes, lengths, strict=True):
        result = library.resize(result, axis, length)
    return result

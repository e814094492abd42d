"""Frequencies, shifts and fast lengths."""

import operator
import sys
from functools import lru_cache
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from crossfft._libraries import NUMPY, library_of
from crossfft._types import Array, Integers

#: SciPy's odd factors of a fast length, for complex and for real data.
_ODD_PRIMES = {False: (3, 5, 7, 11), True: (3, 5)}


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """Return the frequency of each bin of `fft`.

    Parameters
    ----------
    n : int
        The length of the transform.
    d : float, optional
        The distance between samples.
    xp : module, optional
        The library of the result, such as ``torch``. By default it is NumPy.
    device : optional
        The device of the result, in that library's terms.
    """
    return (xp or np).fft.fftfreq(n, d, **({} if device is None else {"device": device}))


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """Return the frequency of each bin of `rfft`. The parameters are those of `fftfreq`."""
    return (xp or np).fft.rfftfreq(n, d, **({} if device is None else {"device": device}))


def fftshift(x: Array, axes: Integers | None = None) -> Array:
    """Move the frequency zero to the middle of each of `axes`, which by default are all."""
    return _shift(x, axes, 1)


def ifftshift(x: Array, axes: Integers | None = None) -> Array:
    """Undo `fftshift`."""
    return _shift(x, axes, -1)


def _shift(x: Array, axes: Any, sign: int) -> Array:
    library = library_of(x)
    if library is NUMPY:
        x = np.asarray(x)
    axes = normalize_axis_tuple(range(x.ndim) if axes is None else axes, x.ndim, None, True)
    if not axes:
        return library.copy(x, x.dtype)
    return library.xp.roll(x, tuple(sign * (x.shape[axis] // 2) for axis in axes), axes)


@lru_cache(typed=True)
def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Return the smallest length of at least `target` that transforms quickly.

    As in SciPy, it has no prime factor above 11, or above 5 if the data is `real`.
    """
    target = _checked(target)
    # Each odd part, times the smallest power of two that reaches the target.
    odd_parts = _odd_parts(2 * target, real)
    return min((odd << ((target - 1) // odd).bit_length() for odd in odd_parts), default=0)


@lru_cache(typed=True)
def prev_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """Return the largest length of at most `target` that is fast, as for `next_fast_len`."""
    target = _checked(target)
    odd_parts = _odd_parts(target, real)
    return max((odd << (target // odd).bit_length() - 1 for odd in odd_parts), default=0)


def _checked(target: SupportsIndex) -> int:
    target = operator.index(target)
    if target < 0:
        raise ValueError(f"Target length must be positive, not {target}")
    if target > 2 * sys.maxsize // max(_ODD_PRIMES[False]):
        raise ValueError(f"Target length is too large to perform an FFT: {target}")
    return target


def _odd_parts(limit: int, real: bool) -> list[int]:
    """Return the odd fast lengths up to `limit`."""
    parts = [1] if limit else []
    for prime in _ODD_PRIMES[bool(real)]:
        multiples = parts
        while multiples := [part * prime for part in multiples if part * prime <= limit]:
            parts = parts + multiples
    return parts

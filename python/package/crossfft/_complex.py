"""The Fourier transforms of complex signals."""

from typing import SupportsIndex

from crossfft._call import along_axis, over_axes, with_parameters
from crossfft._types import Array, Integers, Norm


@with_parameters
def fft(
    x: Array,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the discrete Fourier transform along an axis."""
    return along_axis("fft", x, n, axis, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def fft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute `fftn`, by default over the last two axes."""
    return over_axes("fft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def fftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the discrete Fourier transform over several axes."""
    return over_axes("fft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def ifft(
    x: Array,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the inverse discrete Fourier transform along an axis."""
    return along_axis("ifft", x, n, axis, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def ifft2(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute `ifftn`, by default over the last two axes."""
    return over_axes("ifft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def ifftn(
    x: Array,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the inverse discrete Fourier transform over several axes."""
    return over_axes("ifft", x, s, axes, norm, overwrite_x, workers, plan, out, device)

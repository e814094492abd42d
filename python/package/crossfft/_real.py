"""The Fourier transforms of real signals, and of Hermitian ones, whose spectra are real."""

from typing import SupportsIndex

from crossfft._call import along_axis, over_axes, with_parameters
from crossfft._types import Array, Integers, Norm


@with_parameters
def rfft(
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
    """Compute the Fourier transform of a real signal along an axis.

    The result has the ``n // 2 + 1`` bins of the frequencies that are not negative.
    """
    return along_axis("rfft", x, n, axis, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def rfft2(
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
    """Compute `rfftn`, by default over the last two axes."""
    return over_axes("rfft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def rfftn(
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
    """Compute the Fourier transform of a real signal over several axes.

    Along the last axis listed, the result has ``n // 2 + 1`` bins for a length of ``n``.
    """
    return over_axes("rfft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def irfft(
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
    """Compute the real signal that has a spectrum along an axis.

    The input holds the ``n // 2 + 1`` points of one half, and the result is real. For an input of
    ``m`` points `n` is ``2 * (m - 1)`` by default, so an odd length has to be given.
    """
    return along_axis("irfft", x, n, axis, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def irfft2(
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
    """Compute `irfftn`, by default over the last two axes."""
    return over_axes("irfft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def irfftn(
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
    """Compute the real signal that has a spectrum over several axes.

    The input holds one half along the last axis listed, and the result is real. For ``m`` points
    there the length is ``2 * (m - 1)`` by default, so an odd one has to be given in `s`.
    """
    return over_axes("irfft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def hfft(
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
    """Compute the Fourier transform of a Hermitian signal along an axis.

    The input holds the ``n // 2 + 1`` points of one half, and the result is real. For an input of
    ``m`` points `n` is ``2 * (m - 1)`` by default, so an odd length has to be given.
    """
    return along_axis("hfft", x, n, axis, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def hfft2(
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
    """Compute `hfftn`, by default over the last two axes."""
    return over_axes("hfft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def hfftn(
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
    """Compute the Fourier transform of a Hermitian signal over several axes.

    The input holds one half along the last axis listed, and the result is real. For ``m`` points
    there the length is ``2 * (m - 1)`` by default, so an odd one has to be given in `s`.
    """
    return over_axes("hfft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def ihfft(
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
    """Compute the inverse Fourier transform of a real spectrum along an axis.

    The result has the ``n // 2 + 1`` points of one half of the Hermitian signal.
    """
    return along_axis("ihfft", x, n, axis, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def ihfft2(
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
    """Compute `ihfftn`, by default over the last two axes."""
    return over_axes("ihfft", x, s, axes, norm, overwrite_x, workers, plan, out, device)


@with_parameters
def ihfftn(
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
    """Compute the inverse Fourier transform of a real spectrum over several axes.

    Along the last axis listed, the result has ``n // 2 + 1`` points for a length of ``n``.
    """
    return over_axes("ihfft", x, s, axes, norm, overwrite_x, workers, plan, out, device)

"""The discrete cosine and sine transforms. Those of complex data transform each part."""

from typing import SupportsIndex

from crossfft._call import along_axis, over_axes, with_parameters
from crossfft._types import Array, Integers, Norm


@with_parameters
def dct(
    x: Array,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the discrete cosine transform along an axis."""
    return along_axis(
        "dct", x, n, axis, norm, overwrite_x, workers, None, out, device, type, orthogonalize
    )


@with_parameters
def dctn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    orthogonalize: bool | None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the discrete cosine transform over several axes."""
    return over_axes(
        "dct", x, s, axes, norm, overwrite_x, workers, None, out, device, type, orthogonalize
    )


@with_parameters
def idct(
    x: Array,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the inverse of the discrete cosine transform of a type along an axis."""
    return along_axis(
        "idct", x, n, axis, norm, overwrite_x, workers, None, out, device, type, orthogonalize
    )


@with_parameters
def idctn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the inverse of the discrete cosine transform of a type over several axes."""
    return over_axes(
        "idct", x, s, axes, norm, overwrite_x, workers, None, out, device, type, orthogonalize
    )


@with_parameters
def dst(
    x: Array,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the discrete sine transform along an axis."""
    return along_axis(
        "dst", x, n, axis, norm, overwrite_x, workers, None, out, device, type, orthogonalize
    )


@with_parameters
def dstn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the discrete sine transform over several axes."""
    return over_axes(
        "dst", x, s, axes, norm, overwrite_x, workers, None, out, device, type, orthogonalize
    )


@with_parameters
def idst(
    x: Array,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the inverse of the discrete sine transform of a type along an axis."""
    return along_axis(
        "idst", x, n, axis, norm, overwrite_x, workers, None, out, device, type, orthogonalize
    )


@with_parameters
def idstn(
    x: Array,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """Compute the inverse of the discrete sine transform of a type over several axes."""
    return over_axes(
        "idst", x, s, axes, norm, overwrite_x, workers, None, out, device, type, orthogonalize
    )

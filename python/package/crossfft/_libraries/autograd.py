"""The derivatives of the transforms, for PyTorch.

A transform ``T`` is linear, so its forward derivative is ``T`` and its gradient its adjoint. With
``T'`` for the transform of the other sign or the inverse type, scaled as ``T`` is, and ``W`` for a
product that doubles some points of an axis:

==============================  ==============  ==========================================
``T``                           Adjoint         ``W`` doubles
==============================  ==============  ==========================================
Complex, or orthogonalized      ``T'``
From real data                  ``T' W⁻¹``      the bins that stand for a mirror image too
To real data                    ``W T'``        the same
DCT-I                           ``W⁻¹ T' W``    both ends
Type II                         ``T' W``        the first point, or the last of a DST
Type III                        ``W⁻¹ T'``      the same
DST-I and type IV               ``T'``
==============================  ==============  ==========================================

The adjoint of padding is cropping, and the reverse. All of it is done by differentiable operations,
so there are derivatives of every order.
"""

from typing import Any, NamedTuple

import torch

from crossfft._libraries.base import Library
from crossfft._native import Transform, over_axes
from crossfft._types import Array

_PAIRS = {"fft": "ifft", "rfft": "irfft", "ihfft": "hfft", "dct": "idct", "dst": "idst"}
_COUNTERPART = _PAIRS | {second: first for first, second in _PAIRS.items()}
_SWAPPED_NORM = {"backward": "forward", "ortho": "ortho", "forward": "backward"}

_FIRST, _LAST = slice(0, 1), slice(-1, None)


class _Weights(NamedTuple):
    """A product that scales some points of an axis."""

    axis: int
    points: slice
    factor: float


def _weights(transform: Transform) -> tuple[list[_Weights], list[_Weights]]:
    """Return the products that the adjoint has before its transform, and those after it."""
    name, axes = transform.name, transform.axes
    paired = slice(1, (transform.lengths[-1] + 1) // 2)
    if name in ("rfft", "ihfft"):
        return [_Weights(axes[-1], paired, 0.5)], []
    if name in ("irfft", "hfft"):
        return [], [_Weights(axes[-1], paired, 2.0)]
    if name in ("fft", "ifft") or transform.orthogonalize:
        return [], []

    is_cosine, kind = name.endswith("dct"), transform.type
    if name.startswith("i") and kind in (2, 3):
        kind = 5 - kind
    if kind == 4 or (kind == 1 and not is_cosine):
        return [], []
    ends = [_FIRST, _LAST] if kind == 1 else [_FIRST if is_cosine else _LAST]
    doubled, halved = (
        [_Weights(axis, end, factor) for axis in axes for end in ends] for factor in (2.0, 0.5)
    )
    return [] if kind == 3 else doubled, [] if kind == 2 else halved


def _weighted(x: Array, products: list[_Weights]) -> Array:
    if products:
        x = x.clone()
    for axis, points, factor in products:
        x[(slice(None),) * axis + (points,)].mul_(factor)
    return x


class Linear(torch.autograd.Function):  # type: ignore[misc]
    """Any transform, as an operation that PyTorch can differentiate and map over a batch."""

    @staticmethod
    def forward(
        x: Array, library: Library, transform: Transform, threads: int, device: str | None
    ) -> Array:
        """Transform a tensor whose derivatives are not being recorded."""
        x, dtype = library.typed(transform, x)
        return library.compute(transform, (x,), transform.result_shape, dtype, threads, device)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Array) -> None:
        """Keep all that the derivatives need, which is no tensor."""
        x, ctx.library, ctx.transform, ctx.threads, ctx.device = inputs
        ctx.shape, ctx.dtype = x.shape, x.dtype

    @staticmethod
    def jvp(ctx: Any, tangent: Array, *_: None) -> Array:
        """Apply the transform."""
        tangent = ctx.library.floating(tangent)
        return ctx.library.transform(ctx.transform, tangent, ctx.threads, ctx.device)

    @staticmethod
    def backward(ctx: Any, gradient: Array) -> tuple[Array, None, None, None, None]:
        """Apply the adjoint."""
        library, transform = ctx.library, ctx.transform
        counterpart = over_axes(
            _COUNTERPART[transform.name],
            gradient.shape,
            transform.lengths,
            transform.axes,
            _SWAPPED_NORM[transform.norm],
            transform.type,
            transform.orthogonalize,
        )
        before, after = _weights(transform)
        x = _weighted(library.floating(gradient).to(library.types[gradient.dtype].wide), before)
        x = _weighted(library.transform(counterpart, x, ctx.threads, ctx.device), after)
        for axis in transform.axes:
            x = library.resize(x, axis, ctx.shape[axis])
        return (x if ctx.dtype.is_complex else x.real).to(ctx.dtype), None, None, None, None

    @staticmethod
    def vmap(
        info: Any,
        in_dims: tuple[Any, ...],
        x: Array,
        library: Library,
        transform: Transform,
        threads: int,
        device: str | None,
    ) -> tuple[Array, int]:
        """Transform a batch, as one more dimension in front."""
        x = library.floating(x).movedim(in_dims[0], 0)
        batched = over_axes(
            transform.name,
            x.shape,
            transform.lengths,
            [axis + 1 for axis in transform.axes],
            transform.norm,
            transform.type,
            transform.orthogonalize,
        )
        return library.transform(batched, x, threads, device), 0

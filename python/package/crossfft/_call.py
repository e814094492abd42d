"""What all the transforms do with their arguments, and what their docstrings share."""

from collections.abc import Callable
from inspect import cleandoc, signature
from typing import Any, SupportsIndex, TypeVar

from crossfft import _native
from crossfft._libraries import library_of, shortcuts
from crossfft._types import Array, Integers
from crossfft._workers import count_threads

_Function = TypeVar("_Function", bound=Callable[..., Any])


def along_axis(
    name: str,
    x: Array,
    n: SupportsIndex | None,
    axis: SupportsIndex,
    norm: str | None,
    overwrite_x: bool,
    workers: int | None,
    plan: None,
    out: Array | None,
    device: str | None,
    type: int = 2,
    orthogonalize: bool | None = None,
) -> Array:
    """Return the transform with this name along one axis."""
    if x.__class__ not in shortcuts:
        x = library_of(x).floating(x)
    transform = _native.along_axis(name, x.shape, n, axis, norm, type, orthogonalize)
    return _apply(transform, x, overwrite_x, workers, plan, out, device)


def over_axes(
    name: str,
    x: Array,
    s: Integers | None,
    axes: Integers | None,
    norm: str | None,
    overwrite_x: bool,
    workers: int | None,
    plan: None,
    out: Array | None,
    device: str | None,
    type: int = 2,
    orthogonalize: bool | None = None,
) -> Array:
    """Return the transform with this name over several axes."""
    if x.__class__ not in shortcuts:
        x = library_of(x).floating(x)
    transform = _native.over_axes(name, x.shape, s, axes, norm, type, orthogonalize)
    return _apply(transform, x, overwrite_x, workers, plan, out, device)


def _apply(
    transform: _native.Transform,
    x: Array,
    overwrite_x: bool,
    workers: int | None,
    plan: None,
    out: Array | None,
    device: str | None,
) -> Array:
    if plan is not None:
        raise NotImplementedError("crossfft takes no precomputed plan: it makes and caches its own")
    threads, shortcut = count_threads(workers), shortcuts.get(x.__class__)
    if shortcut and out is None and device is None and not overwrite_x:
        result = shortcut(transform, x, threads)
        if result is not None:
            return result

    library = library_of(x)
    x = library.floating(x)
    if out is not None:
        library.transform_into(transform, x, threads, device, out)
        return out
    if transform.is_identity:
        return x
    return library.transform(transform, x, threads, device, bool(overwrite_x))


_PARAMETERS = {
    "x": """x : array_like
    An array of NumPy, PyTorch, CuPy or JAX, or anything that NumPy converts to one.""",
    "type": """type : {1, 2, 3, 4}, optional
    The type of the transform.""",
    "n": """n : int, optional
    The length of the transform. The input is cropped or padded with zeros to suit it.""",
    "s": """s : sequence of int, optional
    The length along each axis, or -1 for the input's. The input is cropped or padded to suit.""",
    "axis": """axis : int, optional
    The axis to transform.""",
    "axes": """axes : sequence of int, optional
    The axes to transform. None stands for the last ``len(s)``, or with no `s` for all.""",
    "norm": """norm : {"backward", "ortho", "forward"}, optional
    Which direction is divided by the number of points; "ortho" divides both by its root.""",
    "overwrite_x": """overwrite_x : bool, optional
    Whether the contents of `x` may be destroyed, which can save memory and time.""",
    "workers": """workers : int, optional
    The most threads to use on the CPU; see `set_workers`. By default, one for each core.""",
    "plan": """plan : None
    It is there for SciPy's signature. Plans are made as they are needed, and cached.""",
    "orthogonalize": """orthogonalize : bool, optional
    Whether the end points are weighted so that the matrix is orthogonal, but for its scale.
    By default they are if `norm` is "ortho".""",
    "out": """out : array, optional
    An array of the same library and of the result's shape, to write it to. It may overlap `x`.""",
    "device": """device : str, optional
    One of `devices`, such as "cuda:0", to copy an array on the host to and transform it on.""",
}

_RETURNS = """Returns
-------
array
    An array of the library of `x`, on its device."""


def with_parameters(function: _Function) -> _Function:
    """Add the descriptions of a transform's parameters and its result to its docstring."""
    if function.__doc__:
        parameters = "\n".join(_PARAMETERS[name] for name in signature(function).parameters)
        sections = cleandoc(function.__doc__), f"Parameters\n----------\n{parameters}", _RETURNS
        function.__doc__ = "\n\n".join(sections)
    return function

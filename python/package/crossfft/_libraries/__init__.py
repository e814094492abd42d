"""Finds the adapter for an array's library. No library is imported that the caller has not."""

import sys
from importlib import import_module

from crossfft._libraries.base import Library, Shortcut
from crossfft._libraries.numpy import LIBRARY as NUMPY
from crossfft._types import Array

__all__ = ["NUMPY", "Library", "library_of", "shortcuts"]

#: The name of each library's module, which its adapter has too, and that of its class of arrays.
_ARRAY_CLASSES = {"torch": "Tensor", "cupy": "ndarray", "jax": "Array"}

_by_class: dict[type, Library] = {}

#: The shortcuts of the libraries that have been met.
shortcuts: dict[type, Shortcut] = NUMPY.shortcuts()


def library_of(x: Array) -> Library:
    """Return the adapter for `x`, which is NumPy's unless `x` is another library's array."""
    try:
        return _by_class[type(x)]
    except KeyError:
        return _by_class.setdefault(type(x), _find(x))


def _find(x: Array) -> Library:
    for name, array_class in _ARRAY_CLASSES.items():
        if isinstance(x, getattr(sys.modules.get(name), array_class, ())):
            library: Library = import_module(f"{__name__}.{name}").LIBRARY
            shortcuts.update(library.shortcuts())
            return library
    return NUMPY

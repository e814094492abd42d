"""The types of the package's arguments."""

from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex, TypeAlias

from crossfft import _native

#: An array of NumPy, PyTorch, CuPy or JAX, or anything that ``numpy.asarray`` takes.
Array: TypeAlias = Any
#: A dtype of one of those libraries.
DType: TypeAlias = Any
#: One integer, or one for each axis.
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
Norm: TypeAlias = Literal["backward", "ortho", "forward"]
#: What the extension module plans and runs.
Job: TypeAlias = _native.Transform | _native.Convolution | _native.ShortTime

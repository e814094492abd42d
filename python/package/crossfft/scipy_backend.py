"""A backend for ``scipy.fft``, and so for ``scipy.signal`` and scikit-image.

>>> with scipy.fft.set_backend(crossfft.scipy_backend):  # for a block
...     blurred = scipy.signal.fftconvolve(image, kernel)
>>> scipy.fft.register_backend(crossfft.scipy_backend)  # or for good

Long double and the Hankel transforms are left to SciPy. The default of `workers` is SciPy's, which
is one unless ``scipy.fft.set_workers`` says otherwise.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

import crossfft
from crossfft._libraries import NUMPY, library_of
from crossfft._libraries.numpy import is_long_double

__ua_domain__ = "numpy.scipy.fft"

#: SciPy rounds alike whatever an array's strides, and its tests count on that. Our plans depend on
#: the strides, so an array is packed first if it is small enough for that to cost next to nothing.
_PACKED_BYTES = 32 << 10


def __ua_function__(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    from scipy.fft import get_workers

    function = getattr(crossfft, method.__name__, None)
    if function is None:
        return NotImplemented
    x, args = (args[0], args[1:]) if args else (kwargs["x"], args)
    if library_of(x) is NUMPY:
        x = np.asarray(x)
        if is_long_double(x.dtype):
            return NotImplemented
        if x.nbytes <= _PACKED_BYTES:
            x = np.asarray(x, order="C")
    with crossfft.set_workers(get_workers()):
        return function(x, *args, **{name: kwargs[name] for name in kwargs if name != "x"})

"""The transforms of ``scipy.fft`` for NumPy, PyTorch, CuPy and JAX arrays, on the CPU and on GPUs.

>>> import crossfft
>>> crossfft.rfft([1.0, 2.0, 3.0, 4.0])
array([10.+0.j, -2.+2.j, -2.+0.j])

Each function has SciPy's signature and results, and returns an array of its input's library, on its
input's device. PyTorch can differentiate all of them.
"""

import os

from crossfft import _devices, _native, scipy_backend
from crossfft._cache import cache_info, clear_cache, set_cache_budget
from crossfft._complex import fft, fft2, fftn, ifft, ifft2, ifftn
from crossfft._convolve import fftconvolve
from crossfft._devices import devices
from crossfft._helpers import fftfreq, fftshift, ifftshift, next_fast_len, prev_fast_len, rfftfreq
from crossfft._real import (
    hfft,
    hfft2,
    hfftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from crossfft._short_time import istft, stft
from crossfft._trigonometric import dct, dctn, dst, dstn, idct, idctn, idst, idstn
from crossfft._workers import get_workers, set_workers

__all__ = [
    "cache_info",
    "clear_cache",
    "dct",
    "dctn",
    "devices",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "get_workers",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "next_fast_len",
    "prev_fast_len",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "scipy_backend",
    "set_cache_budget",
    "set_workers",
    "stft",
]
__version__: str = _native.VERSION

_devices.add_nvidia_folders()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.forget_cache)

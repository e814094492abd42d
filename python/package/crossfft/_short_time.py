"""``scipy.signal.stft`` and ``istft``: their arguments, and the ends of the signal."""

import warnings
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crossfft import _native
from crossfft._frames import Frames
from crossfft._libraries import NUMPY, Library, library_of
from crossfft._types import Array

#: A name, a name and its parameter, or the weights.
Window: TypeAlias = str | tuple[str, float] | Array
Scaling: TypeAlias = Literal["spectrum", "psd"]
Boundary: TypeAlias = Literal["zeros", "even", "odd", "constant"]
Detrend: TypeAlias = Literal["constant", "linear", False] | Callable[[Array], Array]

_DEFAULT_NPERSEG = 256


def stft(
    x: Array,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = False,
    return_onesided: bool = True,
    boundary: Boundary | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: Scaling = "spectrum",
    *,
    workers: int | None = None,
    device: str | None = None,
) -> tuple[NDArray[Any], NDArray[Any], Array]:
    """Compute the short-time Fourier transform, as ``scipy.signal.stft`` does.

    Parameters
    ----------
    x : array_like
        The signal.
    fs : float, optional
        Its sampling frequency.
    window : str or tuple or array_like, optional
        "hann", "hamming", "blackman", "blackmanharris", "flattop", "boxcar", ``("kaiser", beta)``,
        ``("tukey", alpha)``, or the weights. It is periodic unless its name ends in "_symmetric".
    nperseg, noverlap : int, optional
        The samples in a frame, and those that it shares with the next: by default, half.
    nfft : int, optional
        The length to which each frame is padded with zeros.
    detrend : {False, "constant", "linear"} or callable, optional
        What is taken out of each frame first.
    return_onesided : bool, optional
        Whether a real signal's negative frequencies are left out.
    boundary : {"zeros", "even", "odd", "constant", None}, optional
        How the signal is extended by half a frame at each end.
    padded : bool, optional
        Whether zeros are appended to fill the last frame.
    axis : int, optional
        The axis of time.
    scaling : {"spectrum", "psd"}, optional
        Whether a bin's magnitude is an amplitude, or the root of a spectral density.
    workers, device : optional
        As for `fft`.

    Returns
    -------
    f, t : numpy.ndarray
        The frequency of each bin, and the time of each frame.
    Zxx : array
        The spectra, in the library of `x`. Frequency takes the place of `axis`, and time is last.
    """
    library = library_of(x)
    x = _signal(library, x)
    if 0 in x.shape:
        return np.empty(x.shape), np.empty(x.shape), x
    axis = np.lib.array_utils.normalize_axis_index(axis, x.ndim)
    x = library.xp.moveaxis(x, axis, -1)
    if return_onesided and library.types[x.dtype].is_complex:
        warnings.warn("Input data is complex, switching to return_onesided=False", stacklevel=2)
        return_onesided = False

    weights = _weights(library, window, _frame_length(window, nperseg, x.shape[-1]))
    length = len(weights)
    if length > x.shape[-1]:
        raise ValueError("window is longer than input signal")
    hop, nfft = _hop(length, noverlap), _transform_length(length, nfft)
    scale = _scale(weights, fs, scaling)
    frames = Frames(library, weights, hop, nfft, scale, return_onesided, workers, device)

    margin = 0 if boundary is None else length // 2
    samples = x.shape[-1] + 2 * margin
    samples += -(samples - length) % hop % length if padded else 0
    x = _extended(library, x, boundary, margin, samples)
    spectra = frames.spectra(x, _detrender(library, detrend, axis))

    frequencies = (np.fft.rfftfreq if return_onesided else np.fft.fftfreq)(nfft, 1 / fs)
    times = (hop * np.arange(spectra.shape[-2]) + (length / 2 if boundary is None else 0)) / fs
    return frequencies, times, library.xp.moveaxis(spectra, -1, axis)


def istft(
    Zxx: Array,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: Scaling = "spectrum",
    *,
    workers: int | None = None,
    device: str | None = None,
) -> tuple[NDArray[Any], Array]:
    """Compute the inverse of `stft`, as ``scipy.signal.istft`` does.

    Parameters
    ----------
    Zxx : array_like
        The spectra.
    fs, window, nperseg, noverlap, nfft, scaling : optional
        As they were for `stft`. By default the lengths are found from the number of bins.
    input_onesided : bool, optional
        Whether the spectra are the halves of a real signal's.
    boundary : bool, optional
        Whether the signal was extended at its ends.
    time_axis, freq_axis : int, optional
        The axes of the frames and of the bins.
    workers, device : optional
        As for `fft`.

    Returns
    -------
    t : numpy.ndarray
        The time of each sample.
    x : array
        The signal, in the library of `Zxx`.
    """
    library = library_of(Zxx)
    spectra = library.floating(Zxx)
    if spectra.ndim < 2:
        raise ValueError("Input stft must be at least 2d!")
    axes = np.lib.array_utils.normalize_axis_tuple((time_axis, freq_axis), spectra.ndim)
    spectra = library.xp.moveaxis(spectra, axes, (-2, -1))
    spectra = library.packed(spectra, library.types[library.types[spectra.dtype].wide].complex)

    implied = 2 * (spectra.shape[-1] - 1) if input_onesided else spectra.shape[-1]
    weights = _weights(library, window, implied if nperseg is None else int(nperseg))
    length = len(weights)
    if nfft is None:
        nfft = length if input_onesided and length == implied + 1 else implied
    hop, nfft = _hop(length, noverlap), _transform_length(length, nfft)
    scale = _scale(weights, fs, scaling)
    x = Frames(library, weights, hop, nfft, scale, input_onesided, workers, device).signal(spectra)
    if boundary:
        x = x[..., length // 2 : x.shape[-1] - length // 2]
    times = np.arange(x.shape[-1]) / fs
    return times, library.xp.moveaxis(x, -1, axes[0] - (axes[1] < axes[0]))


def _signal(library: Library, x: Array) -> Array:
    """Return `x` in the precision of its transform. As in SciPy, that of 16-bit sound is single."""
    if isinstance(x, np.ndarray) and x.dtype.kind in "biu":
        x = x.astype(np.result_type(x, np.float32))
    x = library.floating(x)
    wide = library.types[x.dtype].wide
    return x if x.dtype == wide else library.copy(x, wide)


def _frame_length(window: Window, nperseg: int | None, samples: int) -> int:
    if not isinstance(window, str | tuple):
        return len(window) if nperseg is None else int(nperseg)
    length = _DEFAULT_NPERSEG if nperseg is None else int(nperseg)
    if length > samples:
        message = f"nperseg = {length} is greater than input length = {samples}, which is used"
        warnings.warn(message, stacklevel=3)
    return min(length, samples)


def _weights(library: Library, window: Window, length: int) -> Array:
    """Return a window as NumPy's doubles, unless it is an array of the signal's own library."""
    if length < 1:
        raise ValueError(f"nperseg must be a positive integer, not {length}")
    if isinstance(window, str | tuple):
        name, *parameters = (window,) if isinstance(window, str) else window
        plain = str(name).removesuffix("_periodic").removesuffix("_symmetric")
        text = ":".join([plain, *map(str, parameters)])
        return np.frombuffer(_native.window(text, length, str(name).endswith("_symmetric")))
    owner = library if library_of(window) is library else NUMPY
    weights = owner.floating(window)
    if owner.types[weights.dtype].is_complex:
        raise TypeError("the window must be real")
    if tuple(weights.shape) != (length,):
        raise ValueError(
            f"window must be 1-D with a length of {length}, not {tuple(weights.shape)}"
        )
    return owner.packed(weights, np.float64 if owner is NUMPY else owner.types[weights.dtype].wide)


def _hop(length: int, noverlap: int | None) -> int:
    hop = length - (length // 2 if noverlap is None else int(noverlap))
    if hop < 1:
        raise ValueError("noverlap must be less than nperseg.")
    return hop


def _transform_length(length: int, nfft: int | None) -> int:
    if nfft is not None and nfft < length:
        raise ValueError("nfft must be greater than or equal to nperseg.")
    return length if nfft is None else int(nfft)


def _scale(weights: Array, fs: float, scaling: Scaling) -> Array:
    if scaling == "spectrum":
        return 1 / abs(weights.sum())
    if scaling == "psd":
        return (fs * (weights * weights).sum()) ** -0.5
    raise ValueError(f"Parameter scaling={scaling!r} not in ['spectrum', 'psd']!")


def _extended(
    library: Library, x: Array, boundary: Boundary | None, margin: int, samples: int
) -> Array:
    """Return `x` extended by `margin` at each end, and then padded with zeros to `samples`."""
    if boundary in ("zeros", None):
        return library.resize(x, -1, samples, before=margin)
    xp, first, last = library.xp, x[..., :1], x[..., -1:]
    before, after = xp.flip(x[..., 1 : margin + 1], (-1,)), xp.flip(x[..., -margin - 1 : -1], (-1,))
    if boundary == "odd":
        before, after = 2 * first - before, 2 * last - after
    elif boundary == "constant":
        before, after = xp.broadcast_to(first, before.shape), xp.broadcast_to(last, after.shape)
    elif boundary != "even":
        raise ValueError(
            f"Unknown boundary option {boundary!r}: it is zeros, even, odd or constant"
        )
    padding = library.zeros(x, (*x.shape[:-1], samples - x.shape[-1] - 2 * margin))
    return xp.concatenate([before, x, after, padding], axis=-1)


def _detrender(library: Library, detrend: Detrend, axis: int) -> Callable[[Array], Array] | None:
    """Return the function that detrends frames along their last axis."""
    moveaxis = library.xp.moveaxis

    def by_function(frames: Array) -> Array:
        # The caller's function finds each frame along the axis that was the signal's time.
        place = -1 if axis == frames.ndim - 2 else axis
        assert callable(detrend)
        return moveaxis(detrend(moveaxis(frames, -1, place)), place, -1)

    def by_fit(frames: Array) -> Array:
        length = frames.shape[-1]
        frames = frames - frames.mean(-1)[..., None]
        if detrend == "constant" or length == 1:
            return frames
        ramp = np.arange(length) - (length - 1) / 2
        ramp = library.from_numpy(frames, ramp / np.linalg.norm(ramp))
        ramp = library.packed(ramp, library.types[frames.dtype].real)
        return frames - (frames * ramp).sum(-1)[..., None] * ramp

    if callable(detrend):
        return by_function
    if detrend and detrend not in ("constant", "linear"):
        raise ValueError(f"Trend type must be 'linear' or 'constant', not {detrend!r}")
    return by_fit if detrend else None

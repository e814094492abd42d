"""The transforms of a signal's frames and their inverse, with time last and frames before bins.

Each has two forms. The library's plan weights and transforms the frames where they lie. The other
form is made of the array library's operations and of plain transforms, and serves where that plan
cannot: for derivatives, for detrending, and for a window that is on a GPU or cannot be inverted.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crossfft import _native
from crossfft._complex import fft, ifft
from crossfft._libraries import Library
from crossfft._real import irfft, rfft
from crossfft._types import Array
from crossfft._workers import count_threads

#: SciPy takes a sample whose squared weights sum to no more than this for one that none weighs.
_LEAST_ENVELOPE = 1e-10


@dataclass(frozen=True)
class Frames:
    """How a signal is cut into frames, and where they are transformed."""

    library: Library
    #: NumPy's doubles, or an array of `library`.
    window: Array
    hop: int
    #: The length of the transform, to which a frame is padded.
    nfft: int
    #: What each spectrum is multiplied by.
    scale: Array
    is_onesided: bool
    workers: int | None
    device: str | None

    def spectra(self, x: Array, detrend: Callable[[Array], Array] | None) -> Array:
        """Return the spectrum of each frame that lies within `x`."""
        library, length = self.library, len(self.window)
        count = (x.shape[-1] - length) // self.hop + 1
        if detrend or not self._suits_plan(x):
            places = self.hop * np.arange(count)[:, None] + np.arange(length)
            frames = x[..., library.from_numpy(x, places)]
            frames = (detrend(frames) if detrend else frames) * self._beside(
                x, self.window * self.scale
            )
            forward = rfft if self.is_onesided else fft
            return forward(frames, self.nfft, workers=self.workers, device=self.device)

        types = library.types[x.dtype]
        x = library.resize(x, -1, x.shape[-1] + self.nfft - length)
        x = library.packed(x, x.dtype if self.is_onesided else types.complex)
        shape = (*x.shape[:-1], count, self._bins)
        return self._run(x, x.shape, shape, types.complex, is_inverse=False)

    def signal(self, spectra: Array) -> Array:
        """Return the signal whose frames are nearest to complex `spectra`, in least squares."""
        library, length = self.library, len(self.window)
        samples = (spectra.shape[-2] - 1) * self.hop + length
        spectra = library.resize(spectra, -1, self._bins)
        if self._suits_plan(spectra) and self._is_invertible():
            types = library.types[spectra.dtype]
            shape = (*spectra.shape[:-2], samples + self.nfft - length)
            dtype = types.real if self.is_onesided else types.complex
            packed = library.packed(spectra, spectra.dtype)
            return self._run(packed, shape, shape, dtype, is_inverse=True)[..., :samples]

        inverse = irfft if self.is_onesided else ifft
        frames = inverse(spectra, self.nfft, workers=self.workers, device=self.device)[..., :length]
        squares = self._beside(frames, self.window**2)
        envelope = self._overlap_add(library.xp.broadcast_to(squares, frames.shape[-2:]))
        total = self._overlap_add(frames * self._beside(frames, self.window / self.scale))
        return (total / library.xp.where(envelope > _LEAST_ENVELOPE, envelope, 1.0))[..., :samples]

    @property
    def _bins(self) -> int:
        return self.nfft // 2 + 1 if self.is_onesided else self.nfft

    def _suits_plan(self, x: Array) -> bool:
        return isinstance(self.window, np.ndarray) and not self.library.is_differentiated(x)

    def _is_invertible(self) -> bool:
        """Return whether the frames weigh each sample away from the ends, and warn if not."""
        squares = np.pad(self.window**2, (0, -len(self.window) % self.hop))
        if squares.reshape(-1, self.hop).sum(axis=0).min() > _LEAST_ENVELOPE:
            return True
        warnings.warn("NOLA condition failed, STFT may not be invertible.", stacklevel=4)
        return False

    def _run(
        self,
        x: Array,
        signal_shape: tuple[int, ...],
        result_shape: tuple[int, ...],
        dtype: object,
        is_inverse: bool,
    ) -> Array:
        # The scale goes into the window, where it costs nothing in either direction.
        window = np.zeros(self.nfft)
        window[: len(self.window)] = self.window * self.scale
        job = _native.ShortTime(signal_shape, window.tobytes(), self.hop, is_inverse)
        threads = count_threads(self.workers)
        return self.library.compute(job, (x,), result_shape, dtype, threads, self.device)

    def _beside(self, x: Array, weights: Array) -> Array:
        """Return real `weights` on the device of `x`, and in its precision."""
        if isinstance(weights, np.ndarray):
            weights = self.library.from_numpy(x, weights)
        return self.library.packed(weights, self.library.types[x.dtype].real)

    def _overlap_add(self, frames: Array) -> Array:
        """Return the sum of frames that start a hop apart, padded to a whole number of hops."""
        library, hop = self.library, self.hop
        *batch, count, length = frames.shape
        pieces = -(-length // hop)
        frames = library.resize(frames, -1, pieces * hop)
        total: Array = sum(
            library.resize(frames[..., i * hop : (i + 1) * hop], -2, count + pieces - 1, before=i)
            for i in range(pieces)
        )
        return total.reshape((*batch, (count + pieces - 1) * hop))

"""`fftconvolve`, `stft` and `istft`, beside those of `scipy.signal`."""

from typing import Any

import numpy as np
import pytest
import scipy.signal

import crossfft
from arrays import Place, assert_close, noise

pytestmark = pytest.mark.filterwarnings("ignore:NOLA", "ignore:Input data is complex")


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "axes"),
    [
        ((50,), (7,), None),
        ((6,), (31,), None),
        ((20_000,), (40,), None),
        ((12, 9), (3, 4), None),
        ((12, 9), (12, 4), -1),
        ((1, 9), (4, 4), 1),
        ((5, 1, 8), (1, 6, 3), None),
        ((9, 8, 3), (4, 2, 1), (1, 0)),
        ((4,), (1,), None),
        ((), (), None),
    ],
)
def test_convolutions(first: Any, second: Any, axes: Any, mode: Any) -> None:
    for one, other in ("f", "f"), ("d", "d"), ("F", "F"), ("d", "D"):
        a, b = noise(first, one), noise(second, other, seed=1)
        expected = np.asarray(scipy.signal.fftconvolve(a, b, mode, axes))
        assert_close(np.asarray(crossfft.fftconvolve(a, b, mode, axes)), expected)


def test_convolutions_of_lists_views_and_nothing() -> None:
    assert_close(crossfft.fftconvolve([1, 2, 3], [1, 1]), np.array([1.0, 3, 5, 3]))
    x = noise((8, 9))
    assert_close(crossfft.fftconvolve(x.T, x[::-2]), scipy.signal.fftconvolve(x.T, x[::-2]))
    assert crossfft.fftconvolve([], [1]).shape == (0,)


@pytest.mark.parametrize(
    ("first", "second", "options", "message"),
    [
        ((3,), (3, 3), {}, "dimensionality"),
        ((3,), (3,), {"mode": "circular"}, "acceptable mode"),
        ((3,), (3,), {"axes": ()}, "cannot be empty"),
        ((3,), (3,), {"axes": 1}, "exceeds"),
        ((3, 4), (2, 4), {"axes": 1}, "incompatible"),
        ((3, 4), (4, 3), {"mode": "valid"}, "at least as large"),
    ],
)
def test_wrong_convolutions(first: Any, second: Any, options: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        crossfft.fftconvolve(noise(first), noise(second), **options)


def test_convolutions_in_each_library(place: Place) -> None:
    image, kernel = noise((20, 30), np.float32), noise((3, 5), np.float32)
    x = place.put(image)
    for taps in kernel, 2 * kernel:
        expected = scipy.signal.fftconvolve(image, taps, "same")
        place.check(crossfft.fftconvolve(x, place.put(taps), "same"), x, expected)
    place.check(crossfft.fftconvolve(kernel, x), x, scipy.signal.fftconvolve(kernel, image))


FRAMINGS: list[dict[str, Any]] = [
    {},
    {"nperseg": 33, "noverlap": 22, "fs": 8000.0, "scaling": "psd"},
    {"nperseg": 32, "nfft": 45, "window": ("kaiser", 6.0)},
    {"nperseg": 20, "noverlap": 0, "window": "boxcar"},
    {"nperseg": 20, "window": "hamming_symmetric"},
    {"nperseg": 16, "window": np.arange(1, 17)},
    {"nperseg": 16, "noverlap": 0},
    {"nperseg": 16, "noverlap": -3},
]
ENDS: list[dict[str, Any]] = [
    {},
    {"boundary": "even", "padded": False},
    {"boundary": "odd", "detrend": "linear"},
    {"boundary": "constant", "detrend": "constant"},
    {"boundary": None, "return_onesided": False},
    {"detrend": lambda frames: frames - frames[..., :1]},
]


@pytest.mark.parametrize("dtype", "fdD")
@pytest.mark.parametrize("framing", FRAMINGS)
def test_stft(framing: dict[str, Any], dtype: str) -> None:
    x = noise((2, 700), dtype)
    for ends in ENDS:
        ours, theirs = crossfft.stft(x, **framing, **ends), scipy.signal.stft(x, **framing, **ends)
        for actual, expected in zip(ours, theirs, strict=True):
            assert_close(actual, expected, epsilons=50)


@pytest.mark.parametrize("onesided", [True, False])
@pytest.mark.parametrize("boundary", [True, False])
@pytest.mark.parametrize("framing", FRAMINGS)
def test_istft(framing: dict[str, Any], boundary: bool, onesided: bool) -> None:
    x = noise(700, float if onesided else complex)
    spectra = scipy.signal.stft(x, **framing, return_onesided=onesided)[2]
    options = framing | {"boundary": boundary, "input_onesided": onesided}
    (times, signal), expected = (m.istft(spectra, **options) for m in (crossfft, scipy.signal))
    assert_close(times, expected[0])
    # Beside an end that no window weighs, rounding errors are divided by small weights.
    assert_close(signal, expected[1], epsilons=50 if boundary else 5000)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_any_axis_of_time(axis: int) -> None:
    x = noise((40, 48, 56))
    spectra = crossfft.stft(x, nperseg=16, axis=axis)[2]
    assert_close(spectra, scipy.signal.stft(x, nperseg=16, axis=axis)[2])
    assert_close(crossfft.istft(spectra, freq_axis=axis % 3)[1], np.moveaxis(x, axis, -1))
    moved = np.moveaxis(spectra, -1, 0)
    options: dict[str, Any] = {"time_axis": 0, "freq_axis": axis % 3 + 1}
    assert_close(crossfft.istft(moved, **options)[1], scipy.signal.istft(moved, **options)[1])


def test_sound_of_16_bits_and_a_short_signal() -> None:
    sound = (1000 * noise(100)).astype(np.int16)
    with pytest.warns(UserWarning, match="greater than input length"):
        spectra = crossfft.stft(sound)[2]
    assert_close(spectra, scipy.signal.stft(sound, nperseg=100)[2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nperseg": 0}, "positive"),
        ({"noverlap": 256}, "less than nperseg"),
        ({"nfft": 100}, "nfft"),
        ({"window": "triangle"}, "hamming"),
        ({"window": np.ones(7)}, "length of 256"),
        ({"window": np.ones(400), "nperseg": None}, "longer than"),
        ({"boundary": "wrap"}, "boundary"),
        ({"detrend": "cubic"}, "Trend"),
        ({"scaling": "density"}, "scaling"),
    ],
)
def test_wrong_stfts(options: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        crossfft.stft(noise(300), **options)


@pytest.mark.parametrize("variant", ["planned", "reflected", "detrended", "own-window"])
def test_short_time_transforms_in_each_library(place: Place, variant: str) -> None:
    values, window = noise((2, 256), np.float32), np.hamming(32)
    options: Any = {"reflected": {"boundary": "even"}, "detrended": {"detrend": "linear"}}
    options = options.get(variant, {})
    x, ours = place.put(values), place.put(window) if variant == "own-window" else window
    spectra = crossfft.stft(x, window=ours, nperseg=32, **options)[2]
    expected = scipy.signal.stft(values, window=window, nperseg=32, **options)[2]
    place.check(spectra, x, expected)
    signal = scipy.signal.istft(expected, window=window)[1]
    place.check(crossfft.istft(spectra, window=ours)[1], x, signal)

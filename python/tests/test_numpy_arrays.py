"""Awkward NumPy arrays, and other devices for them."""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from numpy.lib.stride_tricks import as_strided, sliding_window_view

import crossfft
from arrays import FOURIER, assert_close, input_for, need_device, noise

NAMES = [name + "n" for name in [*FOURIER, "dct", "idst"]]


def unaligned(x: Any) -> Any:
    copy = np.empty(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    copy[...] = x
    return copy


def field_of_records(x: Any) -> Any:
    """Return a view that is aligned, but whose strides may be no multiple of its elements."""
    records = np.zeros(x.shape, [("value", x.dtype), ("other", x.real.dtype)])
    records["value"] = x
    return records["value"]


def read_only(x: Any) -> Any:
    return as_strided(x, writeable=False)


VIEWS: dict[str, Callable[[Any], Any]] = {
    "transposed": lambda x: x.T,
    "reversed": lambda x: x[::-1, ::-1],
    "sliced": lambda x: x[1::2, ::-3],
    "broadcast": lambda x: np.broadcast_to(x[0], (4, x.shape[1])),
    "windows": lambda x: sliding_window_view(x[0], 5),
    "read-only": read_only,
}
COPIED: dict[str, Callable[[Any], Any]] = {
    "unaligned": unaligned,
    "field": field_of_records,
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "list": lambda x: x.tolist(),
    "masked": np.ma.array,
}


@pytest.mark.parametrize("overwrite_x", [False, True])
@pytest.mark.parametrize("form", [*VIEWS, *COPIED])
def test_any_input(form: str, overwrite_x: bool) -> None:
    for name in NAMES:
        for base in input_for(name, (9, 14)), noise((9, 14)):
            x = (VIEWS | COPIED)[form](base)
            before, original = np.array(x), base.copy()
            expected = getattr(scipy.fft, name)(before)
            assert_close(getattr(crossfft, name)(x, overwrite_x=overwrite_x), expected)
            if not overwrite_x or form in ("broadcast", "windows", "read-only"):
                assert np.array_equal(base, original)


@pytest.mark.parametrize("form", VIEWS)
def test_views_are_not_copied(form: str) -> None:
    x = VIEWS[form](noise((64, 4096), complex))
    tracemalloc.start()
    result = crossfft.fft(x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.2 * result.nbytes


@pytest.mark.parametrize("form", ["transposed", "reversed", "unaligned", "field", "swapped"])
def test_any_out(form: str) -> None:
    for name in NAMES:
        for x in input_for(name, (6, 6)), noise((6, 6)):
            expected = getattr(scipy.fft, name)(x)
            shape = expected.shape[::-1] if form == "transposed" else expected.shape
            out = (VIEWS | COPIED)[form](np.zeros(shape, expected.dtype))
            assert getattr(crossfft, name)(x, out=out) is out
            assert_close(out.astype(expected.dtype), expected)


def test_out_is_cast_as_in_numpy() -> None:
    x = noise(8, complex)
    assert_close(crossfft.fft(x, out=np.empty(8, np.complex64)), np.fft.fft(x).astype(np.complex64))
    with pytest.raises(TypeError, match="cast"):
        crossfft.fft(x, out=np.empty(8))
    with pytest.raises(ValueError, match="read-only"):
        crossfft.fft(x, out=read_only(np.empty_like(x)))


def test_a_real_input_within_its_out() -> None:
    spectrum = np.zeros((4, 9), complex)
    signal = spectrum.view(float)[:, :16]
    signal[...] = original = noise((4, 16))
    assert_close(crossfft.rfft2(signal, out=spectrum), scipy.fft.rfft2(original))
    assert_close(crossfft.irfft2(spectrum, out=signal), original)


def test_overwriting_needs_no_second_array() -> None:
    x = noise((4, 30), complex)
    expected = scipy.fft.fft2(x)
    assert crossfft.fft2(x, overwrite_x=True) is x
    assert_close(x, expected)


@pytest.mark.parametrize(
    "backend", ["opencl", "wgpu", pytest.param("cuda", marks=pytest.mark.cuda)]
)
def test_another_device(backend: str) -> None:
    device, x = need_device(backend), noise((6, 8), np.float32)
    spectrum = scipy.fft.rfft2(x)
    assert_close(crossfft.rfft2(x, device=device), spectrum)
    assert_close(crossfft.rfft2(np.repeat(x, 2, 1)[:, ::2], device=device), spectrum)
    assert_close(crossfft.ifft(x[::-1], device=device), scipy.fft.ifft(x[::-1]))
    expected = scipy.fft.fft(spectrum)
    assert_close(crossfft.fft(spectrum, out=spectrum, device=device), expected)
    assert_close(crossfft.fftconvolve(x[0], x[1], device=device), np.convolve(x[0], x[1]))


def test_a_device_that_is_absent_is_an_error() -> None:
    assert "cpu" in crossfft.devices()
    assert_close(crossfft.fft([1, 2], device="cpu"), np.array([3, -1], complex))
    for name in "cuda:99", "abacus":
        with pytest.raises(RuntimeError, match=r"(?i)cuda"):
            crossfft.fft([1, 2], device=name)


@pytest.mark.parametrize("length", [0, 3, 1000, 9000, 20_000, 3_000_000])
def test_a_large_result_is_aligned_and_owns_its_data(length):
    x = np.random.default_rng(0).random(8192) + 0j
    result = crossfft.fft(x)
    expected = result.copy()
    assert result.ctypes.data % 64 == 0
    assert result.flags.owndata

    result.resize(length, refcheck=False)
    assert result.ctypes.data % 64 == 0
    np.testing.assert_array_equal(result[:8192], expected[:length])
    assert not result[8192:].any()


def test_numpys_allocator_is_left_as_it_was():
    crossfft.fft(np.ones(8192, complex))
    with pytest.raises(MemoryError):
        crossfft.fft(np.ones(8, complex), 1 << 55)
    assert np._core.multiarray.get_handler_name() == "default_allocator"

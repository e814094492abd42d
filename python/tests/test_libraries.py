"""What holds for the arrays of every library, on every device."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.fft

import crossfft
from arrays import FOURIER, Place, assert_close, input_for, need_module, noise

View = Callable[[Any], Any]

#: The error of one rounding to half precision, in epsilons of single precision.
HALF_ROUNDING = float(np.finfo(np.float16).eps / np.finfo(np.float32).eps / 2)


@pytest.mark.parametrize("name", [*FOURIER, "dct", "idst"])
def test_transforms(place: Place, name: str) -> None:
    cases = [
        (name, np.float32, {}),
        (name + "n", np.float64, {"s": (9, 8), "axes": (2, 1), "norm": "ortho"}),
    ]
    for function, real, options in cases:
        values = input_for(name, (3, 10, 7), real)
        x = place.put(values)
        expected = getattr(scipy.fft, function)(values, **options)
        place.check(getattr(crossfft, function)(x, **options), x, expected)
        assert np.array_equal(place.get(x), values)


@pytest.mark.parametrize(
    ("name", "dtype", "options"),
    [
        ("fft2", np.float32, {}),
        ("ifft2", np.float32, {}),
        ("irfft", np.float32, {}),
        ("dct", np.complex64, {"type": 4}),
        ("dct", np.float32, {"type": 1, "orthogonalize": True}),
        ("fft", np.complex64, {"n": 100_003}),
    ],
)
def test_transforms_of_several_steps(
    place: Place, name: str, dtype: Any, options: dict[str, Any]
) -> None:
    values = noise((6, 9), dtype)
    x = place.put(values)
    expected = getattr(scipy.fft, name)(values, **options)
    place.check(getattr(crossfft, name)(x, **options), x, expected)


def test_integers_and_empty_arrays(place: Place) -> None:
    integers = place.put(np.arange(8, dtype=np.int32))
    dtype = np.complex64 if place.name.startswith("torch") else np.complex128
    place.check(crossfft.rfft(integers), integers, np.fft.rfft(np.arange(8)).astype(dtype))
    empty = place.put(np.ones((3, 0), np.float32))
    place.check(crossfft.rfft(empty, 8), empty, np.zeros((3, 5), np.complex64))
    place.check(crossfft.rfft(empty, axis=0), empty, np.zeros((2, 0), np.complex64))


def test_shifts(place: Place) -> None:
    values = noise((4, 5))
    x = place.put(values)
    for axes in None, -1, (0,):
        place.check(crossfft.fftshift(x, axes), x, np.fft.fftshift(values, axes))
        place.check(crossfft.ifftshift(x, axes), x, np.fft.ifftshift(values, axes))


@pytest.mark.parametrize("n", [2**40, 2**62, 2**70])
def test_a_size_that_memory_cannot_hold(place: Place, n: int) -> None:
    x = place.put(np.ones((1, 4), np.complex64))
    with pytest.raises(MemoryError):
        crossfft.fft(x, n)
    place.check(crossfft.fft(x), x, np.array([[4, 0, 0, 0]], np.complex64))


def test_views(mutable_place: Place) -> None:
    values = noise((8, 13), np.complex64)
    x = mutable_place.put(values)
    views: list[View] = [lambda x: x.T, lambda x: x[1::2, 1:], lambda x: x.imag]
    if not mutable_place.name.startswith("torch"):
        views.append(lambda x: x[::-1, ::-2])
    for view in views:
        mutable_place.check(crossfft.fft(view(x)), x, scipy.fft.fft(view(values)))


def test_out(mutable_place: Place) -> None:
    values = noise((6, 6), np.complex64)
    views: list[tuple[View, View]] = [
        (lambda x: x, lambda x: x),
        (lambda x: x, lambda x: x.T),
        (lambda x: x[:-1], lambda x: x[1:]),
        (lambda x: x[:2], lambda x: x[4:]),
    ]
    for source, target in views:
        x, expected = mutable_place.put(values), values.copy()
        target(expected)[...] = scipy.fft.fft(source(values))
        out = target(x)
        assert crossfft.fft(source(x), out=out) is out
        assert_close(mutable_place.get(x), expected)
    with pytest.raises(ValueError, match="wrong shape"):
        crossfft.fft(x, 7, out=x)
    with pytest.raises(TypeError, match="out must be"):
        crossfft.fft(x, out=[0] * 6)


def test_overwrite_x(place: Place) -> None:
    values = noise((6, 5), np.complex64)
    for name in "fft2", "irfft2":
        x = place.put(values)
        result = getattr(crossfft, name)(x, overwrite_x=True)
        place.check(result, x, getattr(scipy.fft, name)(values))


@pytest.mark.parametrize("n", [64, 1009])
def test_half_input(place: Place, n: int) -> None:
    values = noise((3, n), np.float16)
    for name in "rfft", "dct":
        expected = getattr(scipy.fft, name)(values)
        result = getattr(crossfft, name)(place.put(values))
        if not place.name.startswith("torch"):
            assert_close(place.get(result), expected)
            continue
        torch = need_module("torch")
        assert result.dtype == (torch.complex32 if name == "rfft" else torch.float16)
        wide = place.get(result.to(torch.complex64 if name == "rfft" else torch.float32))
        assert_close(wide, expected, HALF_ROUNDING)


def test_views_of_half_arrays(mutable_place: Place) -> None:
    values = noise((9, 21), np.float16)
    x = mutable_place.put(values)[1::2, 1:].T
    for name in "ihfft2", "fft2", "dst":
        result, expected = getattr(crossfft, name)(x), getattr(scipy.fft, name)(values[1::2, 1:].T)
        if mutable_place.name.startswith("torch"):
            result = result.cfloat() if result.is_complex() else result.float()
        assert_close(mutable_place.get(result), expected, HALF_ROUNDING)


def test_jax_refuses_what_it_cannot_do() -> None:
    jax = need_module("jax")
    x = jax.numpy.ones(4)
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(crossfft.fft)(x)
    with pytest.raises(TypeError, match="no out"):
        crossfft.dct(x, out=x)

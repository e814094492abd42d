"""Signatures, results, dtypes and exceptions, beside SciPy's."""

import inspect
import itertools
import pickle
from typing import Any

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import crossfft
from arrays import FOURIER, FROM_REAL, TRIGONOMETRIC, assert_close, input_for, noise

ALONG = FOURIER + TRIGONOMETRIC
OVER = [name + "n" for name in ALONG] + [name + "2" for name in FOURIER]
NORMS = [None, "backward", "ortho", "forward"]


def assert_as_scipy(name: str, x: Any, **options: Any) -> None:
    assert_close(getattr(crossfft, name)(x, **options), getattr(scipy.fft, name)(x, **options))


@pytest.mark.parametrize("name", [*ALONG, *OVER, "fftconvolve", "stft", "istft", "fftfreq"])
def test_signatures_start_as_scipys(name: str) -> None:
    def described(function: Any) -> list[tuple[Any, ...]]:
        parameters = inspect.signature(function).parameters.values()
        return [(p.name, p.kind, p.default if p.name != "window" else None) for p in parameters]

    function = getattr(crossfft, name)
    theirs = described(getattr(scipy.fft, name, None) or getattr(scipy.signal, name))
    assert described(function)[: len(theirs)] == theirs
    assert all(parameter in function.__doc__ for parameter, *_ in described(function))
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize("name", ALONG)
def test_along_an_axis(name: str, real: Any) -> None:
    x = input_for(name, (5, 12, 7), real)
    for n, axis, norm in itertools.product([None, 1, 2, 6, 9, 16, 97], [0, 1, -1], NORMS):
        assert_as_scipy(name, x, n=n, axis=axis, norm=norm)


SHAPES_AND_AXES = [
    (None, None),
    (None, (2, 0)),
    (None, 1),
    ((4, 9), None),
    ((8, 3), (1, 0)),
    ((-1, 10, 1), (0, 2, 1)),
    (np.array([3, 2]), range(2)),
]


@pytest.mark.parametrize("name", OVER)
def test_over_axes(name: str) -> None:
    x = input_for(name, (5, 6, 7))
    assert_as_scipy(name, x)
    for (s, axes), norm in itertools.product(SHAPES_AND_AXES, NORMS):
        assert_as_scipy(name, x, s=s, axes=axes, norm=norm)


@pytest.mark.parametrize("name", [name for name in ALONG if name not in FROM_REAL])
def test_input_of_the_other_domain(name: str) -> None:
    x = noise((5, 6, 7), np.complex128 if name in TRIGONOMETRIC else np.float64)
    for s, axes in SHAPES_AND_AXES:
        assert_as_scipy(name + "n", x, s=s, axes=axes, norm="ortho")
    for n in range(1, 12):
        assert_as_scipy(name, x, n=n, axis=1)


@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("name", TRIGONOMETRIC)
def test_orthogonalize(name: str, type: int) -> None:
    x = noise((4, 9, 6), np.complex128)
    for norm, orthogonalize in itertools.product(NORMS, [None, False, True]):
        options = {"type": type, "s": (7, 8), "norm": norm, "orthogonalize": orthogonalize}
        # SciPy ignores `orthogonalize` for complex input, though its manual does not say so.
        real, imag = (getattr(scipy.fft, name + "n")(part, **options) for part in (x.real, x.imag))
        assert_close(getattr(crossfft, name + "n")(x.real, **options), real)
        assert_close(getattr(crossfft, name + "n")(x, **options), real + 1j * imag)


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLefdFDO", ">f4", ">f8", ">c8", ">c16", ">i2", ">f2"])
def test_dtypes(dtype: str) -> None:
    x = np.arange(10).astype(dtype)
    for name in ["fft", "irfft", "dct"] + ["rfft"] * (x.dtype.kind != "c"):
        native = x.astype(x.dtype.newbyteorder("="))
        assert_close(getattr(crossfft, name)(x), getattr(scipy.fft, name)(native))


@pytest.mark.skipif(np.finfo(np.longdouble).bits == 64, reason="long double is double here")
@pytest.mark.parametrize("dtype", [np.longdouble, np.clongdouble])
def test_long_double_is_refused(dtype: Any) -> None:
    x = np.ones(300, dtype)
    for function in (
        crossfft.fft,
        crossfft.dctn,
        crossfft.stft,
        lambda x: crossfft.fftconvolve(x, x),
    ):
        with pytest.raises(TypeError, match="long double"):
            function(x)


def test_empty_arrays_and_many_dimensions() -> None:
    assert_as_scipy("rfft", np.ones((0, 2, 16)))
    assert_as_scipy("irfftn", np.ones((3, 1), complex))
    for name in ALONG:
        assert_as_scipy(name, np.ones((3, 0)), n=8)
        assert_as_scipy(name, noise((1,) * 40 + (6,)))
    assert_as_scipy("fftn", noise((2,) + (1,) * 40 + (3,), complex))
    assert_as_scipy("fftn", noise(3), axes=())
    assert_as_scipy("dctn", 1.0)


@pytest.mark.parametrize(
    ("name", "x", "options"),
    [
        ("fft", 1.0, {}),
        ("fft", [], {}),
        ("fft", ["a"], {}),
        ("fft", [1, 2], {"n": 0}),
        ("fft", [1, 2], {"n": -3}),
        ("fft", [1, 2], {"n": 2.5}),
        ("fft", [1, 2], {"axis": 1}),
        ("fft", [1, 2], {"axis": -2}),
        ("fft", [1, 2], {"axis": 0.0}),
        ("fft", [1, 2], {"norm": "none"}),
        ("fft", [1, 2], {"norm": 3}),
        ("fft", [1, 2], {"workers": 0}),
        ("fft", [1, 2], {"workers": 1.5}),
        ("fft", [1, 2], {"workers": -10_000}),
        ("fft", [1, 2], {"plan": "plan"}),
        ("rfft", [1j, 2], {}),
        ("ihfftn", [1j, 2], {}),
        ("irfft", [1], {}),
        ("fft2", [1, 2], {}),
        ("fftn", [[1, 2]], {"axes": (0, -2)}),
        ("fftn", [[1, 2]], {"axes": (0.5,)}),
        ("fftn", [[1, 2]], {"axes": 2**80}),
        ("fftn", [[1, 2]], {"s": (1, 2, 3)}),
        ("fftn", [[1, 2]], {"s": (1, 0)}),
        ("fftn", [[1, 2]], {"s": (2, 2), "axes": (0,)}),
        ("rfftn", [[1, 2]], {"axes": ()}),
        ("dct", [1, 2], {"type": 5}),
        ("dst", [1, 2], {"type": 2.0}),
        ("dct", [1], {"type": 1}),
        ("next_fast_len", -1, {}),
        ("next_fast_len", 2.5, {}),
        ("prev_fast_len", 2**62, {}),
    ],
)
def test_exceptions(name: str, x: Any, options: dict[str, Any]) -> None:
    with pytest.raises(Exception) as theirs:  # noqa: PT011 (it is whatever SciPy raises)
        getattr(scipy.fft, name)(x, **options)
    with pytest.raises(theirs.type):
        getattr(crossfft, name)(x, **options)


@pytest.mark.parametrize("real", [False, True])
def test_fast_lengths(real: bool) -> None:
    for target in [*range(1100), 10**6 + 1, 10**12 + 1, np.int32(77)]:
        assert crossfft.next_fast_len(target, real) == scipy.fft.next_fast_len(target, real)
        assert crossfft.prev_fast_len(target, real) == scipy.fft.prev_fast_len(target, real)


def test_frequencies() -> None:
    assert_close(crossfft.fftfreq(9, 0.1), scipy.fft.fftfreq(9, 0.1))
    assert_close(crossfft.rfftfreq(8, d=2), scipy.fft.rfftfreq(8, d=2))


def test_the_backend_serves_scipy_signal() -> None:
    image, kernel = noise((40, 50)), noise((5, 5))
    expected = scipy.signal.fftconvolve(image, kernel)
    crossfft.clear_cache()
    with scipy.fft.set_backend(crossfft.scipy_backend, only=True):
        assert_close(scipy.signal.fftconvolve(image, kernel), expected)
        assert_close(scipy.fft.dct(x=[1, 2]), crossfft.dct([1, 2]))
    assert crossfft.cache_info().plans >= 3
    with scipy.fft.set_backend(crossfft.scipy_backend):
        assert scipy.fft.fft(np.ones(4, np.longdouble)).dtype == np.clongdouble

"""Derivatives, and tensors that are more than their elements."""

from functools import partial
from typing import Any

import numpy as np
import pytest
import scipy.fft

import crossfft
from arrays import (
    FOURIER,
    FROM_REAL,
    TRIGONOMETRIC,
    Place,
    assert_close,
    input_for,
    need_module,
    noise,
)


@pytest.fixture
def torch() -> Any:
    return need_module("torch")


def check_derivatives(place: Place, function: Any, *values: Any) -> None:
    autograd = need_module("torch").autograd
    inputs = [place.put(value).requires_grad_() for value in values]
    assert autograd.gradcheck(function, inputs, check_forward_ad=True)
    assert autograd.gradgradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"s": (5, 2), "norm": "ortho"},
        {"s": (3, 7), "axes": (1, 0), "norm": "forward"},
    ],
    ids=["plain", "cropped", "padded"],
)
@pytest.mark.parametrize("name", FOURIER)
def test_fourier_derivatives(torch_place: Place, name: str, options: dict[str, Any]) -> None:
    function = partial(getattr(crossfft, name + "n"), **options)
    check_derivatives(torch_place, function, input_for(name, (3, 4)))


@pytest.mark.parametrize("name", [name for name in [*FOURIER, "dct"] if name not in FROM_REAL])
def test_derivatives_for_the_other_domain(torch_place: Place, name: str) -> None:
    values = noise((2, 5), complex if name == "dct" else float)
    check_derivatives(torch_place, getattr(crossfft, name), values)


@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("name", TRIGONOMETRIC)
def test_trigonometric_derivatives(torch_place: Place, name: str, type: int) -> None:
    for norm, orthogonalize in (None, False), ("ortho", True), ("ortho", False), (None, True):
        function = getattr(crossfft, name + "n")
        options = {"type": type, "s": (3, 3), "norm": norm, "orthogonalize": orthogonalize}
        check_derivatives(torch_place, partial(function, **options), noise((2, 4)))


@pytest.mark.parametrize("dtype", [float, complex])
def test_derivatives_of_a_convolution(torch_place: Place, dtype: Any) -> None:
    function = partial(crossfft.fftconvolve, mode="same", axes=1)
    check_derivatives(torch_place, function, noise((2, 6), dtype), noise((1, 3)))


def test_derivatives_of_short_time_transforms(torch_place: Place) -> None:
    def forward(x: Any, window: Any = "hann") -> Any:
        return crossfft.stft(x, window=window, nperseg=4)[2]

    check_derivatives(torch_place, forward, noise(9))
    check_derivatives(torch_place, forward, noise(9), 2 + noise(4) / 4)
    check_derivatives(torch_place, lambda z: crossfft.istft(z)[1], noise((3, 4), complex))


def test_function_transformations(torch: Any, torch_place: Place) -> None:
    values = noise((4, 6))
    x = torch_place.put(values)
    batched = torch.vmap(crossfft.rfft, in_dims=1)(x)
    torch_place.check(batched, x, scipy.fft.rfft(values.T))
    matrix = scipy.fft.dct(np.eye(6), axis=0)
    for jacobian in torch.func.jacrev, torch.func.jacfwd:
        torch_place.check(jacobian(crossfft.dct)(x[0]), x, matrix)


def test_within_a_compiled_function(torch: Any, torch_place: Place) -> None:
    values = noise(6)
    x = torch_place.put(values)
    compiled = torch.compile(lambda x: crossfft.dct(2 * x) + 1, backend="eager")
    torch_place.check(compiled(x), x, scipy.fft.dct(2 * values) + 1)


def test_lazy_conjugates_and_negatives(torch_place: Place) -> None:
    values = noise(8, complex)
    x = torch_place.put(values)
    torch_place.check(crossfft.fft(x.conj()), x, scipy.fft.fft(values.conj()))
    torch_place.check(crossfft.rfft(x.conj().imag), x, scipy.fft.rfft(-values.imag))
    out = crossfft.fft(x, out=x.clone().conj())
    torch_place.check(out, x, scipy.fft.fft(values))


def test_autograd_sees_a_write_to_out(torch_place: Place) -> None:
    weights, saved = torch_place.put(noise(4)).requires_grad_(), torch_place.put(noise(4))
    loss = (weights * saved).sum()
    crossfft.dct(saved, out=saved)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with pytest.raises(RuntimeError, match="cannot be differentiated"):
        crossfft.dct(weights, out=saved)


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize("name", [*FOURIER, "dct"])
@pytest.mark.parametrize("half", ["float16", "bfloat16", "complex32"])
def test_half_types_are_rounded_once(torch: Any, torch_place: Place, half: str, name: str) -> None:
    is_complex = half == "complex32" and name not in FROM_REAL
    dtype = getattr(torch, half if is_complex or half != "complex32" else "float16")
    x = torch_place.put(noise((3, 30), np.complex64 if is_complex else np.float32)).to(dtype)
    wide = x.to(torch.complex64 if is_complex else torch.float32)
    result, exact = (getattr(crossfft, name)(input, n=37) for input in (x, wide))
    if dtype == torch.bfloat16:
        assert result.dtype == (torch.complex64 if exact.is_complex() else torch.bfloat16)
    else:
        assert result.dtype == (torch.complex32 if exact.is_complex() else torch.float16)
    epsilons = max(20, torch.finfo(result.dtype).eps / np.finfo(np.float32).eps / 2)
    assert_close(torch_place.get(result.to(exact.dtype)), torch_place.get(exact), epsilons)


def test_the_gradient_of_a_half_tensor(torch: Any, torch_place: Place) -> None:
    x = torch_place.put(noise(30, np.float16)).requires_grad_()
    crossfft.dct(x, norm="ortho")[0].backward()
    assert torch.allclose(x.grad, torch.full_like(x, 30**-0.5))


def test_tensors_with_no_elements_in_memory(torch: Any) -> None:
    for x in torch.ones(4, device="meta"), torch.eye(4).to_sparse():
        with pytest.raises(TypeError, match="dense tensors"):
            crossfft.fft(x)
    whole = torch.ones(4, 8)
    freed = whole[1:]
    whole.untyped_storage().resize_(0)
    with pytest.raises(TypeError, match="not in memory"):
        crossfft.rfft(freed)
    with pytest.raises(TypeError, match="not in memory"):
        crossfft.dct(torch.ones(3, 8), out=freed)


def test_a_gradient_of_zeros_that_are_not_stored(torch: Any, torch_place: Place) -> None:
    x = torch_place.put(noise((2, 8))).requires_grad_()
    torch.cat([x * 1, crossfft.dct(x, norm="ortho")]).sgn().sum().backward()
    assert not x.grad.any()

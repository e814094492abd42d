"""Streams, allocators and libraries on CUDA."""

import gc
import os
import subprocess
import sys
from importlib.util import find_spec
from typing import Any

import numpy as np
import pytest
import scipy.fft

import crossfft
from arrays import assert_close, lacks, need_device, need_module, noise, open_place

pytestmark = pytest.mark.cuda

#: About a second, in which the host gets far ahead of the GPU.
DELAY_CYCLES = 2_000_000_000
#: A prime, whose transform takes several kernels and a workspace.
LENGTH = 100_003
VALUES = noise((4, LENGTH), np.complex64)

SPIN = """extern "C" __global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}"""


def library(name: str) -> Any:
    open_place(f"{name}-cuda")
    return need_module(name)


@pytest.mark.parametrize("is_default", [True, False])
def test_in_order_with_pytorchs_stream(is_default: bool) -> None:
    torch = library("torch")
    stream = torch.cuda.default_stream() if is_default else torch.cuda.Stream()
    with torch.cuda.stream(stream):
        x = torch.tensor(VALUES, device="cuda")
        crossfft.fft(x * 2).mul(3)
        torch.cuda._sleep(DELAY_CYCLES)
        result = crossfft.fft(x * 2).mul(3)
        assert not stream.query(), "the host waited"
        x = x * 5
        torch.cuda._sleep(DELAY_CYCLES // 10)
        later = crossfft.fft(x * 2).mul(3)
        assert_close(result.cpu().numpy(), 6 * scipy.fft.fft(VALUES))
        assert_close(later.cpu().numpy(), 30 * scipy.fft.fft(VALUES))


@pytest.mark.parametrize("kind", ["own", "null", "ptds"])
def test_in_order_with_cupys_stream(kind: str) -> None:
    cupy = library("cupy")
    spin = cupy.RawKernel(SPIN, "spin")
    stream = (
        cupy.cuda.Stream(non_blocking=True) if kind == "own" else getattr(cupy.cuda.Stream, kind)
    )
    with stream:
        x = cupy.asarray(VALUES)
        crossfft.fft(x * 7) * 3
        spin((1,), (1,), (np.int64(DELAY_CYCLES),))
        result = crossfft.fft(x * 2) * 3
        assert not stream.done, "the host waited"
        assert_close(result.get(), 6 * scipy.fft.fft(VALUES))


def test_plans_outlive_cupys_streams() -> None:
    cupy = library("cupy")
    for _ in range(5):
        with cupy.cuda.Stream():
            assert_close(crossfft.fft(cupy.asarray(VALUES)).get(), scipy.fft.fft(VALUES))
        gc.collect()
    crossfft.clear_cache()


def test_in_order_with_jax() -> None:
    jax = library("jax")

    def doubled(x: Any, matrix: Any) -> Any:
        for _ in range(20):
            matrix = matrix @ matrix
        return x * (2 * matrix[0, 0])

    slowly_doubled = jax.jit(doubled)
    x, identity = jax.device_put(VALUES), jax.numpy.eye(8192, dtype=np.float64)
    jax.block_until_ready(crossfft.fft(slowly_doubled(3 * x, identity).astype(x.dtype)) * 3)
    result = crossfft.fft(slowly_doubled(x, identity).astype(x.dtype)) * 3
    assert not result.is_ready(), "the host waited"
    assert_close(np.asarray(result), 6 * scipy.fft.fft(VALUES))


def test_jax_does_not_reuse_memory_that_is_in_use() -> None:
    jax = library("jax")
    x = start = jax.device_put(noise((64, LENGTH), np.complex64))
    for _ in range(20):
        x = crossfft.ifft(crossfft.fft(x * 2) * 2) / 4
        jax.numpy.full_like(x, np.nan)
    assert_close(np.asarray(x), np.asarray(start), epsilons=200)


def test_pytorch_allocates_the_result_and_the_workspace() -> None:
    torch = library("torch")
    x = torch.ones(64, LENGTH, dtype=torch.complex64, device="cuda")
    crossfft.clear_cache()
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    result = crossfft.fft(x)
    assert torch.cuda.memory_allocated() - before == pytest.approx(result.nbytes, rel=0.05)
    assert torch.cuda.max_memory_allocated() - before > 1.05 * result.nbytes
    assert crossfft.cache_info().bytes < result.nbytes / 4


@pytest.mark.parametrize("dtype", ["complex64", "complex32"])
def test_a_view_is_not_copied(dtype: str) -> None:
    torch = library("torch")
    x = torch.ones(4096, 512, dtype=getattr(torch, dtype), device="cuda")[::2, 1:251]
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    result = crossfft.fft(x)
    assert torch.cuda.max_memory_allocated() - before < 1.5 * result.nbytes


def test_cupy_allocates_the_result_and_the_workspace() -> None:
    cupy = library("cupy")
    x, pool = cupy.ones((64, LENGTH), np.complex64), cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        result = crossfft.fft(x)
    assert pool.used_bytes() == pytest.approx(result.nbytes, rel=0.05)
    assert pool.total_bytes() > 1.05 * result.nbytes


def test_captured_in_a_graph() -> None:
    torch = library("torch")
    x, stream = torch.tensor(VALUES, device="cuda"), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        crossfft.fft(x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        result = crossfft.fft(x)
    x *= 2
    graph.replay()
    assert_close(result.cpu().numpy(), 2 * scipy.fft.fft(VALUES))


def test_an_array_stays_on_its_gpu() -> None:
    torch = library("torch")
    x = torch.ones(4, device="cuda")
    assert crossfft.rfft(x, device="cuda:0")[0] == 4
    with pytest.raises(ValueError, match="transformed there"):
        crossfft.rfft(x, device="cpu")
    with pytest.raises(ValueError, match="one device"):
        crossfft.dct(x, out=torch.ones(4))


def test_nvrtc_is_found_in_its_pip_package() -> None:
    need_device("cuda")
    if find_spec("nvidia") is None:
        lacks("nvrtc", "NVIDIA's pip packages are not installed")
    program = """
import crossfft
assert abs(crossfft.dct([1.0] * 24, device="cuda")[0] - 48) < 1e-9
loaded = [line for line in open("/proc/self/maps") if "libnvrtc" in line]
assert loaded and all("/nvidia/" in line and "-packages/" in line for line in loaded), loaded
"""
    # Only the driver may come from the library path, and no kernel from the cache on disk.
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    driver = [folder for folder in folders if os.path.exists(f"{folder}/libcuda.so.1")]
    changes = {"LD_LIBRARY_PATH": os.pathsep.join(driver), "CROSSFFT_CACHE_DIR": ""}
    subprocess.run([sys.executable, "-c", program], env=os.environ | changes, check=True)

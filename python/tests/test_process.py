"""Threads, `fork`, the cache of plans, and what an import costs."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft

import crossfft
from arrays import Place, assert_close, noise


def run_python(program: str) -> None:
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


@pytest.fixture
def empty_cache() -> Iterator[None]:
    budget = crossfft.cache_info().budget
    crossfft.clear_cache()
    yield
    crossfft.set_cache_budget(budget)


def test_calls_from_many_threads(place: Place) -> None:
    def work(seed: int) -> None:
        values = noise((8, 60 + seed % 2), np.complex64, seed)
        x, expected = place.put(values), scipy.fft.fft2(values)
        for turn in range(20):
            place.check(crossfft.fft2(x), x, expected)
            if turn == seed:
                crossfft.clear_cache()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(16)))


def test_the_gil_is_released() -> None:
    x, is_transforming = noise(1 << 20, complex), threading.Event()
    calls = 0

    def work() -> None:
        nonlocal calls
        is_transforming.set()
        while is_transforming.is_set() and calls < 200:
            crossfft.fft(x, workers=1, out=x, norm="ortho")
            calls += 1

    # With no switch forced on it, the worker lets this thread run only by releasing the GIL.
    interval, worker = sys.getswitchinterval(), threading.Thread(target=work)
    sys.setswitchinterval(1000)
    try:
        worker.start()
        is_transforming.wait()
        is_transforming.clear()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert calls < 200


def test_workers() -> None:
    x = noise((256, 512))
    for workers in 1, 2, -1, 10**9:
        assert_close(crossfft.rfft2(x, workers=workers), scipy.fft.rfft2(x))
    default = crossfft.get_workers()
    with crossfft.set_workers(default + 1), ThreadPoolExecutor(1) as pool:
        assert crossfft.get_workers() == default + 1
        assert pool.submit(crossfft.get_workers).result() == default
    assert crossfft.get_workers() == default


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_child_of_fork_while_another_thread_transforms() -> None:
    run_python("""
import os, signal, threading, warnings, numpy as np, crossfft
warnings.simplefilter("ignore", DeprecationWarning)
x = np.random.default_rng(0).random((256, 1024))
expected = np.fft.rfft2(x)
def churn():
    for n in range(100, 10**6):
        crossfft.rfft2(x, workers=2), crossfft.fft(x[0], n % 3000 + 1)
threading.Thread(target=churn, daemon=True).start()
for _ in range(20):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        crossfft.fft(x[0], 1234)
        os._exit(int(not np.allclose(crossfft.rfft2(x, workers=2), expected)))
    assert os.waitpid(child, 0)[1] == 0
""")


def test_no_other_library_is_imported() -> None:
    run_python("""
import sys, crossfft
crossfft.fft([1, 2]), crossfft.stft(range(999)), crossfft.scipy_backend
assert not {"scipy", "torch", "cupy", "jax"} & set(sys.modules)
""")


@pytest.mark.usefixtures("empty_cache")
def test_plans_are_reused_and_cleared() -> None:
    for _ in range(3):
        crossfft.fft(noise(100))
        crossfft.dct(noise(100))
    assert crossfft.cache_info().plans == 2
    crossfft.clear_cache()
    assert crossfft.cache_info() == (0, 0, 256 << 20)


@pytest.mark.usefixtures("empty_cache")
def test_the_cache_stays_within_its_bounds() -> None:
    for n in range(1, 400):
        crossfft.fft([1.0], n)
    assert crossfft.cache_info().plans == 256
    crossfft.set_cache_budget(100_000)
    for n in 10, 5000, 100_003, 20:
        assert_close(crossfft.fft([1j], n), np.full(n, 1j))
        assert 0 < crossfft.cache_info().bytes <= 100_000
    crossfft.set_cache_budget(0)
    assert_close(crossfft.fft([1j], 8), np.full(8, 1j))
    assert crossfft.cache_info() == (0, 0, 0)
    with pytest.raises(ValueError, match="negative"):
        crossfft.set_cache_budget(-1)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_plan_that_memory_cannot_hold() -> None:
    run_python("""
import resource, numpy as np, crossfft
prime, x = 16_777_259, np.ones(4, complex)
out = np.empty(prime, complex)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (64 << 20),) * 2)
try:
    crossfft.fft(x, prime, out=out, workers=1)
except MemoryError:
    assert crossfft.fft(x, workers=1)[0] == 4
else:
    raise SystemExit("there was no error")
""")

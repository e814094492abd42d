"""A pytest plugin that runs SciPy's own tests through crossfft.

    PYTHONPATH=python/tests pytest -p scipy_suite --pyargs scipy.fft.tests

The session fails if any call falls back to SciPy, but for long double and Hankel transforms.
"""

import multiprocessing
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import scipy.fft

import crossfft

ANSWERED, EXCUSED, FELL_BACK = "answered by crossfft", "left to SciPy", "wrongly left to SciPy"

calls: Counter[str] = Counter()
wrongly_left: set[str] = set()


class CountingBackend:
    __ua_domain__ = crossfft.scipy_backend.__ua_domain__

    @staticmethod
    def __ua_function__(
        method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        result = crossfft.scipy_backend.__ua_function__(method, args, kwargs)
        if result is not NotImplemented:
            calls[ANSWERED] += 1
        elif method.__name__ in ("fht", "ifht") or np.asarray(args[0]).dtype.char in "gG":
            calls[EXCUSED] += 1
        else:
            calls[FELL_BACK] += 1
            wrongly_left.add(method.__name__)
        return result


# Unlike `set_backend`, this holds for the threads that the tests start too. Their processes get it
# by importing this module.
scipy.fft.register_backend(CountingBackend)
multiprocessing.set_forkserver_preload([__name__])


def pytest_sessionfinish(session: pytest.Session) -> None:
    if calls[FELL_BACK] or not calls[ANSWERED]:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter: Any) -> None:
    counts = ", ".join(f"{calls[what]} {what}" for what in (ANSWERED, EXCUSED, FELL_BACK))
    terminalreporter.write_line(f"Calls: {counts} {' '.join(sorted(wrongly_left))}")

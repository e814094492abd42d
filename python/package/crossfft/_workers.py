"""How many threads a call on the CPU uses."""

import operator
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from crossfft import _native

_CPUS = os.cpu_count() or 1


class _Default(threading.local):
    workers = _native.default_threads()


_default = _Default()


def _resolve(workers: int) -> int:
    workers = operator.index(workers)
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers < -_CPUS:
        raise ValueError(
            f"workers value out of range; got {workers}, must not be less than {-_CPUS}"
        )
    return workers if workers > 0 else workers + 1 + _CPUS


def count_threads(workers: int | None) -> int:
    """Return the threads for a call's `workers`. More than one to a processor gain nothing."""
    count = _default.workers if workers is None else _resolve(workers)
    return count if count < _CPUS else _CPUS


def get_workers() -> int:
    """Return this thread's default for `workers`: unless it is set, one for each core."""
    return _default.workers


@contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Set this thread's default for `workers`, within a ``with`` block.

    Parameters
    ----------
    workers : int
        The most threads to use. A negative number counts back from ``os.cpu_count()``.
    """
    former, _default.workers = _default.workers, _resolve(workers)
    try:
        yield
    finally:
        _default.workers = former

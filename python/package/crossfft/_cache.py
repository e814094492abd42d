"""The cache of plans."""

import operator
import sys
from typing import NamedTuple

from crossfft import _native


class CacheInfo(NamedTuple):
    """The state of the cache of plans."""

    #: How many plans it has. There are at most 256.
    plans: int
    #: About how much memory they hold, on the host and on devices.
    bytes: int
    #: The most that they may hold.
    budget: int


def cache_info() -> CacheInfo:
    """Return how many plans are cached, the bytes that they hold, and the most that they may."""
    return CacheInfo(*_native.cache_info())


def set_cache_budget(budget: int) -> None:
    """Set the most bytes that cached plans may hold, and drop those unused for longest to fit.

    Parameters
    ----------
    budget : int
        It starts as 256 MiB. With zero, each call makes its plan afresh.
    """
    if operator.index(budget) < 0:
        raise ValueError(f"the budget of the cache cannot be negative, as {budget} is")
    _native.set_cache_budget(min(budget, sys.maxsize))


def clear_cache() -> None:
    """Drop every cached plan."""
    _native.clear_cache()

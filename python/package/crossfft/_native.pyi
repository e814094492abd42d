from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import SupportsIndex, final

__all__ = [
    "VERSION",
    "Convolution",
    "Event",
    "NumPyShortcut",
    "ShortTime",
    "Stream",
    "TorchShortcut",
    "Transform",
    "add_library_folder",
    "along_axis",
    "cache_info",
    "clear_cache",
    "default_threads",
    "devices",
    "forget_cache",
    "over_axes",
    "run_on_cuda",
    "run_on_host",
    "set_cache_budget",
    "window",
]

VERSION: str

@final
class Transform:
    @property
    def name(self) -> str: ...
    @property
    def norm(self) -> str: ...
    @property
    def type(self) -> int: ...
    @property
    def orthogonalize(self) -> bool: ...
    @property
    def axes(self) -> list[int]: ...
    @property
    def lengths(self) -> list[int]: ...
    @property
    def result_shape(self) -> tuple[int, ...]: ...
    @property
    def is_identity(self) -> bool: ...
    def domains(self, is_complex: bool) -> tuple[bool, bool]: ...

@final
class Convolution:
    def __new__(
        cls, signal: Sequence[int], filter: Sequence[int], axes: Sequence[int], mode: str
    ) -> Convolution: ...

@final
class ShortTime:
    def __new__(
        cls, shape: Sequence[int], window: bytes, hop: int, is_inverse: bool
    ) -> ShortTime: ...

@final
class NumPyShortcut:
    def __new__(
        cls, dtypes: Mapping[str, object], empty: Callable[..., object]
    ) -> NumPyShortcut: ...
    def run(self, transform: Transform, x: object, threads: int) -> object | None: ...

@final
class TorchShortcut:
    def __new__(
        cls, dtypes: Mapping[str, object], functions: Mapping[str, object]
    ) -> TorchShortcut: ...
    def run(self, transform: Transform, x: object, threads: int) -> object | None: ...

@final
class Stream:
    def __new__(cls, ordinal: int) -> Stream: ...
    @property
    def handle(self) -> int: ...
    def precede(self, stream: int) -> None: ...
    def record(self) -> Event: ...

@final
class Event:
    def wait(self) -> None: ...

def along_axis(
    name: str,
    shape: tuple[int, ...],
    n: SupportsIndex | None,
    axis: SupportsIndex,
    norm: str | None,
    type: int = 2,
    orthogonalize: bool | None = None,
) -> Transform: ...
def over_axes(
    name: str,
    shape: tuple[int, ...],
    s: SupportsIndex | Iterable[SupportsIndex] | None,
    axes: SupportsIndex | Iterable[SupportsIndex] | None,
    norm: str | None,
    type: int = 2,
    orthogonalize: bool | None = None,
) -> Transform: ...
def run_on_host(
    job: Transform | Convolution | ShortTime,
    arrays: tuple[object, ...],
    threads: int,
    device: str | None,
    may_overwrite: bool,
) -> bool: ...
def run_on_cuda(
    job: Transform | Convolution | ShortTime,
    arrays: tuple[object, ...],
    ordinal: int,
    stream: int,
    stream_owner: object,
    allocate: Callable[[int], object],
) -> bool: ...
def window(name: str, len: int, is_symmetric: bool) -> bytes: ...
def cache_info() -> tuple[int, int, int]: ...
def set_cache_budget(bytes: int) -> None: ...
def clear_cache() -> None: ...
def forget_cache() -> None: ...
def add_library_folder(folder: str | PathLike[str]) -> None: ...
def default_threads() -> int: ...
def devices() -> list[tuple[str, str]]: ...

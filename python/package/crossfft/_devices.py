"""The devices, and NVIDIA's libraries in its pip packages."""

from importlib.util import find_spec
from pathlib import Path

from crossfft import _native

#: Where, within the package ``nvidia``, those for CUDA 12 and for later versions have them.
_FOLDERS = [
    f"{package}/{folder}"
    for package in ("cu[0-9]*", "cuda_nvrtc", "cufft")
    for folder in ("lib", "bin", "bin/x86_64")
]


def devices() -> dict[str, str]:
    """Return the name of each device that `device` can take, and that of its hardware."""
    return dict(_native.devices())


def add_nvidia_folders() -> None:
    """Tell the library where pip has put NVRTC and cuFFT. It loads each on first use."""
    spec = find_spec("nvidia")
    for package in (spec and spec.submodule_search_locations) or ():
        for pattern in _FOLDERS:
            for folder in sorted(Path(package).glob(pattern), reverse=True):
                _native.add_library_folder(folder)

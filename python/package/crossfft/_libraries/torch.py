"""PyTorch's tensors. On CUDA, work is queued on its current stream, in memory from its allocator.

The private names below are those that Triton and PyTorch's own ``autograd.Function`` use.
Their public forms take microseconds, which is as long as a small transform.
"""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch._C import _are_functorch_transforms_active
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from crossfft._libraries.autograd import Linear
from crossfft._libraries.base import (
    USUAL_DTYPES,
    Library,
    Shortcut,
    Types,
    check_own_device,
    usual_types,
)
from crossfft._native import TorchShortcut, Transform, run_on_cuda, run_on_host
from crossfft._types import Array, DType, Job

#: A build for the CPU alone lacks it.
_current_stream: Any = getattr(torch._C, "_cuda_getCurrentRawStream", None)

_HALF_TYPES = {
    torch.float16: Types(False, torch.float16, torch.complex32, torch.float32),
    torch.complex32: Types(True, torch.float16, torch.complex32, torch.complex64),
    torch.bfloat16: Types(False, torch.bfloat16, torch.complex64, torch.float32),
}


class OutOfMemoryError(torch.cuda.OutOfMemoryError, MemoryError):  # type: ignore[misc]
    """A tensor that memory cannot hold, for code that expects either exception."""


def _is_stored(x: Array) -> bool:
    """Return whether `x` has memory, and raise if it has none and a copy would have none either."""
    # The address of a tensor with no memory is its offset from null.
    if x.data_ptr() != x.storage_offset() * x.element_size() or x.numel() == 0:
        return True
    if x._is_zerotensor():
        return False
    raise TypeError(f"the elements of this {type(x).__name__} are not in memory")


class _PyTorch(Library):
    xp = torch
    types = usual_types(torch) | _HALF_TYPES

    def shortcuts(self) -> dict[type, Shortcut]:
        dtypes = {name: getattr(torch, name) for name in USUAL_DTYPES}
        functions = {
            "to_dlpack": to_dlpack,
            "is_conj": torch.Tensor.is_conj,
            "is_neg": torch.Tensor.is_neg,
            "data_ptr": torch.Tensor.data_ptr,
            "storage_offset": torch.Tensor.storage_offset,
            "empty": self.empty,
            "empty_like": torch.empty_like,
            "uint8": torch.uint8,
            "current_stream": _current_stream,
            "are_transforms_active": _are_functorch_transforms_active,
            "forward_ad": forward_ad,
        }
        return {torch.Tensor: TorchShortcut(dtypes, functions).run}

    def floating(self, x: Array) -> Array:
        if x.layout is not torch.strided or not (x.is_cuda or x.is_cpu):
            kind = f"a {x.layout} tensor on {x.device}"
            raise TypeError(f"crossfft takes dense tensors on the CPU or CUDA, not {kind}")
        # DLPack cannot say that a tensor is marked as conjugated or negated.
        if x.is_conj() or x.is_neg():
            x = x.resolve_conj().resolve_neg()
        if x.dtype in self.types:
            return x
        return x.to(torch.complex64 if x.is_complex() else torch.get_default_dtype())

    def empty(self, like: Array, shape: Sequence[int], dtype: DType) -> Array:
        try:
            return like.new_empty(size=shape, dtype=dtype)
        except RuntimeError as error:
            is_full = isinstance(error, torch.cuda.OutOfMemoryError) or "allocate" in str(error)
            if is_full:
                raise OutOfMemoryError(str(error)) from error
            raise

    def zeros(self, like: Array, shape: Sequence[int]) -> Array:
        return like.new_zeros(shape)

    def from_numpy(self, like: Array, values: NDArray[Any]) -> Array:
        return torch.from_numpy(values.copy()).to(like.device, non_blocking=True)

    def copy(self, x: Array, dtype: DType) -> Array:
        return x.to(dtype, copy=True, memory_format=torch.contiguous_format)

    def packed(self, x: Array, dtype: DType) -> Array:
        return x.to(dtype).contiguous()

    def assign(self, out: Array, values: Array) -> None:
        if not torch.can_cast(values.dtype, out.dtype):
            raise TypeError(
                f"a result of {values.dtype} cannot be written to an out of {out.dtype}"
            )
        out.copy_(values)

    def check_out(self, out: Array) -> None:
        if not isinstance(out, torch.Tensor):
            raise TypeError(f"out must be a tensor, not {type(out)}")

    def is_differentiated(self, x: Array) -> bool:
        return bool(
            (x.requires_grad and torch.is_grad_enabled())
            or _are_functorch_transforms_active()
            or (forward_ad._current_level >= 0 and forward_ad.unpack_dual(x).tangent is not None)
        )

    def transform(
        self,
        transform: Transform,
        x: Array,
        threads: int,
        device: str | None,
        overwrite: bool = False,
    ) -> Array:
        # The input is never overwritten, as autograd may have saved it for another operation.
        x, dtype = self.typed(transform, x)
        if self.is_differentiated(x):
            return Linear.apply(x, self, transform, threads, device)
        return self.compute(transform, (x,), transform.result_shape, dtype, threads, device)

    def transform_into(
        self, transform: Transform, x: Array, threads: int, device: str | None, out: Array
    ) -> None:
        self.check_out(out)
        if self.is_differentiated(x) or self.is_differentiated(out):
            raise RuntimeError("a transform with out cannot be differentiated")
        if out.is_conj() or out.is_neg():
            plain = torch.empty_like(out)
            super().transform_into(transform, x, threads, device, plain)
            out.copy_(plain)
        else:
            super().transform_into(transform, x, threads, device, out)
            torch.autograd.graph.increment_version(out)

    def run(
        self,
        job: Job,
        inputs: tuple[Array, ...],
        result: Array,
        threads: int,
        device: str | None,
        overwrite: bool,
    ) -> Array | None:
        if not all(map(_is_stored, (*inputs, result))):
            return None
        capsules, like = (*map(to_dlpack, inputs), to_dlpack(result)), inputs[0]
        if not like.is_cuda:
            return result if run_on_host(job, capsules, threads, device, overwrite) else None
        ordinal = like.get_device()
        if device is not None:
            check_own_device(device, ordinal)

        def allocate(size: int) -> object:
            return to_dlpack(self.empty(like, (size,), torch.uint8))

        # PyTorch never destroys its own streams, and cannot keep an external one alive.
        is_queued = run_on_cuda(job, capsules, ordinal, _current_stream(ordinal), None, allocate)
        return result if is_queued else None


LIBRARY = _PyTorch()

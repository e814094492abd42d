//! Streams and memory that are known only by their handles, as C libraries and DLPack give them.
//!
//! ```no_run
//! use crossfft_core::{Complex32, Fft, ViewMut};
//! use crossfft_cuda::interop::raw;
//!
//! # let (stream, address) = (std::ptr::null_mut(), 0);
//! // SAFETY: the stream outlives the plan, and nothing else uses the 1024 elements meanwhile.
//! let (device, mut signal) = unsafe {
//!     let device = raw::device(0, stream)?;
//!     let signal = ViewMut::<Complex32, _>::from_memory(device.clone(), raw::memory(address), 0, 1024);
//!     (device, signal)
//! };
//! Fft::complex([1024]).plan(&device)?.forward(&mut signal)?;
//! # Ok::<(), crossfft_core::Error>(())
//! ```

use std::ffi::c_void;

use crossfft_core::Result;

use super::cudarc_0_19;
use crate::device::primary_context;
use crate::{Cuda, CudaMemory};

/// A device that queues all its work on a `CUstream` or `cudaStream_t`. Null is the default stream.
///
/// # Errors
/// As for [`Cuda::new`], and [`Error::Unsupported`](crossfft_core::Error::Unsupported) for the
/// per-thread stream.
///
/// # Safety
/// The stream is of the primary context of the GPU numbered `ordinal`. It outlives the device, and
/// the plans and buffers that are made on it.
pub unsafe fn device(ordinal: usize, stream: *mut c_void) -> Result<Cuda> {
    let context = primary_context(ordinal)?;
    // SAFETY: the caller's promise.
    cudarc_0_19::device(&unsafe { context.wrap_borrowed_stream(stream.cast()) })
}

/// The memory from a device address on, which stays its owner's to free. What takes it, such as
/// [`View::from_memory`](crossfft_core::View::from_memory), says what must hold of it.
#[inline]
pub fn memory(address: u64) -> CudaMemory {
    CudaMemory::borrowed(address)
}

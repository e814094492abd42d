//! Transforms on the caller's cudarc stream and slices, in order with the caller's own kernels.
//!
//! ```no_run
//! use crossfft_core::{Complex32, Fft};
//! use crossfft_cuda::interop::cudarc_0_19::{self as interop, cudarc::driver::CudaContext};
//!
//! let stream = CudaContext::new(0)?.default_stream();
//! let mut signal = stream.alloc_zeros::<f32>(2 * 1024)?;
//!
//! let device = interop::device(&stream)?;
//! let mut plan = Fft::complex([1024]).plan(&device)?;
//! plan.forward(&mut interop::view_mut::<Complex32>(&device, &mut signal)?.view_mut())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::sync::Arc;

use crossfft_core::{Element, Error, Result, Storage, View, ViewMut};
pub use cudarc;
use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop,
};

use crate::Cuda;
use crate::device::Queue;
use crate::gpu::Gpu;
use crate::memory::{CudaMemory, address};

/// A device that queues all its work on `stream`. Devices made from one stream can share buffers.
///
/// # Errors
/// [`Error::Unsupported`] for the per-thread stream, which is another stream on every thread.
/// [`Error::Unavailable`] if the driver is for a CUDA before 12.
pub fn device(stream: &Arc<CudaStream>) -> Result<Cuda> {
    if *stream == stream.context().per_thread_stream() {
        let why = "the per-thread stream cannot order the work of a device that threads share";
        return Err(Error::Unsupported(why.into()));
    }
    let gpu = Gpu::shared(stream.context())?;
    Ok(Cuda(Arc::new(Queue { stream: Arc::clone(stream), gpu })))
}

/// The stream that a device queues its work on.
pub fn stream(device: &Cuda) -> &Arc<CudaStream> {
    &device.0.stream
}

/// The address of a view's first element, for a kernel launched on its device's [`stream`].
pub fn device_ptr<E: Storage>(view: &View<'_, E, Cuda>) -> CUdeviceptr {
    address(view.as_raw())
}

mod sealed {
    pub trait Sealed {}
    impl<T> Sealed for super::CudaSlice<T> {}
    impl<T> Sealed for super::CudaView<'_, T> {}
    impl<T> Sealed for super::CudaViewMut<'_, T> {}
}

/// cudarc's `CudaSlice`, `CudaView` and `CudaViewMut`. The trait is sealed, as safe code can
/// implement cudarc's own traits with any address at all.
pub trait Slice: sealed::Sealed {}
impl<S: sealed::Sealed> Slice for S {}

/// The caller's memory, which lends views that cannot outlive it. Dropping it tells cudarc that the
/// work on them is queued, so that the slice's next use on any stream comes after that work.
#[derive(Debug)]
#[must_use]
pub struct Borrowed<'a, V> {
    view: V,
    _record: SyncOnDrop<'a>,
}

impl<E: Element> Borrowed<'_, View<'_, E, Cuda>> {
    /// The elements, for a plan to read.
    pub fn view(&self) -> View<'_, E, Cuda> {
        self.view.view()
    }
}

impl<E: Element> Borrowed<'_, ViewMut<'_, E, Cuda>> {
    /// The elements, for a plan to read.
    pub fn view(&self) -> View<'_, E, Cuda> {
        self.view.view()
    }

    /// The elements, for a plan to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, E, Cuda> {
        self.view.view_mut()
    }
}

/// Presents a `CudaSlice` or a view of one as elements of `E`. Pairs of real numbers make complex
/// ones.
///
/// # Errors
/// [`Error::WrongDevice`] unless the slice is on the device's stream, or on another stream of the
/// same `CudaContext` with cudarc's event tracking on. [`Error::Invalid`] if its numbers do not
/// pair up.
pub fn view<'a, E: Element>(
    device: &'a Cuda,
    slice: &'a (impl Slice + DevicePtr<E::Real>),
) -> Result<Borrowed<'a, View<'a, E, Cuda>>> {
    let (len, is_ours) = (check::<E>(device, slice)?, slice.stream() == stream(device));
    let (start, _record) = slice.device_ptr(stream(device));
    // SAFETY: the slice has `len` elements and is borrowed, and the stream is after its writers.
    let view =
        unsafe { View::from_memory(device.clone(), memory(start, is_ours, &_record), 0, len) };
    Ok(Borrowed { view, _record })
}

/// Like [`view`], for a plan to write.
///
/// # Errors
/// As for [`view`].
pub fn view_mut<'a, E: Element>(
    device: &'a Cuda,
    slice: &'a mut (impl Slice + DevicePtrMut<E::Real>),
) -> Result<Borrowed<'a, ViewMut<'a, E, Cuda>>> {
    let (len, is_ours) = (check::<E>(device, slice)?, slice.stream() == stream(device));
    let (start, _record) = slice.device_ptr_mut(stream(device));
    // SAFETY: the slice has `len` elements and is borrowed exclusively, and the stream is after
    // its readers and writers.
    let view =
        unsafe { ViewMut::from_memory(device.clone(), memory(start, is_ours, &_record), 0, len) };
    Ok(Borrowed { view, _record })
}

/// A slice's memory. One of the device's own stream is freed after our work, whatever becomes of
/// `record`.
///
/// # Safety
/// No work on the result is queued once the borrow of the slice has ended.
unsafe fn memory(start: CUdeviceptr, is_ours: bool, record: &SyncOnDrop<'_>) -> CudaMemory {
    match record {
        SyncOnDrop::Record(Some((event, _))) if !is_ours => {
            // SAFETY: the event is the slice's, so the caller's promise covers it.
            unsafe { CudaMemory::lent(start, event.cu_event()) }
        }
        _ => CudaMemory::borrowed(start),
    }
}

/// The elements in a slice whose use on `device` is ordered, with the device's context bound.
fn check<E: Element>(device: &Cuda, slice: &impl DeviceSlice<E::Real>) -> Result<usize> {
    let (ours, theirs) = (stream(device), slice.stream());
    let tracked = Arc::ptr_eq(ours.context(), theirs.context())
        && ours.context().is_managing_stream_synchronization();
    if ours != theirs && !tracked {
        let name = |s: &CudaStream| {
            format!("stream {:?} of cuda:{}", s.cu_stream(), s.context().ordinal())
        };
        return Err(Error::WrongDevice {
            operand: "slice",
            expected: name(ours),
            actual: name(theirs),
        });
    }
    let (len, parts) = (slice.len(), if E::IS_COMPLEX { 2 } else { 1 });
    if !len.is_multiple_of(parts) {
        return Err(Error::Invalid(format!("{len} real numbers do not pair up as complex ones")));
    }
    device.enter()?;
    Ok(len / parts)
}

//! Device memory and pinned host memory, each released in a way that is safe with work queued.

use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use crossfft_core::backend::RawView;
use crossfft_core::{Error, Result};
use cudarc::driver::sys::{self, CUresult};

use crate::Cuda;
use crate::call::{Failure, attempt, call};
use crate::retired::Item;

/// An untyped allocation on a CUDA device.
#[derive(Debug)]
pub struct CudaMemory {
    address: sys::CUdeviceptr,
    bytes: usize,
    release: Release,
    event: Option<Event>,
}

/// The event that another stream waits for before it uses or frees memory that it has lent.
#[derive(Debug)]
struct Event(sys::CUevent);

// SAFETY: an event may be recorded from any threads that have bound its context.
unsafe impl Send for Event {}
// SAFETY: as above.
unsafe impl Sync for Event {}

#[derive(Debug)]
enum Release {
    /// It is empty, or the caller's.
    Never,
    /// It returns to the pool when the stream gets there, with no wait.
    InOrder(Cuda),
    /// Any stream may be using it, so it is [retired](crate::retired).
    WhenIdle(Cuda),
}

impl CudaMemory {
    /// Memory that someone else frees.
    pub(crate) fn borrowed(address: sys::CUdeviceptr) -> Self {
        Self { address, bytes: 0, release: Release::Never, event: None }
    }

    /// Memory that another stream frees, once it has waited for `event`.
    ///
    /// # Safety
    /// The event is alive for as long as work on the memory is being queued.
    pub(crate) unsafe fn lent(address: sys::CUdeviceptr, event: sys::CUevent) -> Self {
        Self { address, bytes: 0, release: Release::Never, event: Some(Event(event)) }
    }

    /// The address of its first byte.
    pub(crate) fn start(&self) -> sys::CUdeviceptr {
        self.address
    }

    /// Zeros, for use on `device`'s stream.
    pub(crate) fn zeroed(device: &Cuda, bytes: usize) -> Result<Self> {
        if bytes == 0 {
            return Ok(Self::borrowed(0));
        }
        let stream = device.enter_uncaptured("allocate")?;
        let memory = Self::reserve(device, bytes, device.context().has_pools)?;
        // SAFETY: the allocation has `bytes` bytes, from this point of the stream on.
        unsafe { call!(cuMemsetD8Async(memory.address, 0, bytes, stream)) }?;
        Ok(memory)
    }

    /// A copy of `bytes` for every stream to read. It does not wait for `device`'s own stream.
    pub(crate) fn table(device: &Cuda, bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self::borrowed(0));
        }
        device.enter_uncaptured("plan")?;
        Self::uploaded(device, bytes)
    }

    /// Zeros for every stream to use, which may be made while `device`'s own is being captured.
    pub(crate) fn counters(device: &Cuda, bytes: usize) -> Result<Self> {
        device.enter()?;
        // A capture forbids allocation, lest it be expected in the graph, unless this thread says
        // that it knows better. The second exchange puts its former mode back.
        let mut mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the pointer is to a local.
        let mut exchange = || unsafe { call!(cuThreadExchangeStreamCaptureMode(&mut mode)) };
        exchange()?;
        let memory = Self::uploaded(device, &vec![0; bytes]);
        exchange().and(memory)
    }

    /// The context is bound, and `bytes` is not empty.
    fn uploaded(device: &Cuda, bytes: &[u8]) -> Result<Self> {
        let memory = Self::reserve(device, bytes.len(), false)?;
        let mut stream = ptr::null_mut();
        // SAFETY: the allocation is as long as `bytes`, which are borrowed until the copy has
        // ended. The stream is made and destroyed here.
        unsafe {
            call!(cuStreamCreate(&mut stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32))?;
            let from = bytes.as_ptr().cast();
            let copied = call!(cuMemcpyHtoDAsync_v2(memory.address, from, bytes.len(), stream))
                .and(call!(cuStreamSynchronize(stream)));
            copied.and(call!(cuStreamDestroy_v2(stream)))?;
        }
        Ok(memory)
    }

    /// The context is bound, and `bytes` is not zero.
    fn reserve(device: &Cuda, bytes: usize, pooled: bool) -> Result<Self> {
        let (info, stream) = (&device.context().info, device.0.stream.cu_stream());
        let exhausted = || Error::OutOfMemory { bytes: bytes as u128, device: info.id.clone() };
        if bytes as u64 > info.max_allocation_bytes {
            return Err(exhausted());
        }
        let mut address = 0;
        // SAFETY: the stream is alive, and the pointer is to a local.
        let mut allocate = || unsafe {
            if pooled {
                attempt!(cuMemAllocAsync(&mut address, bytes, stream))
            } else {
                attempt!(cuMemAlloc_v2(&mut address, bytes))
            }
        };
        let is_full = |failure: &Failure| failure.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY);
        let mut outcome = allocate();
        if outcome.as_ref().is_err_and(is_full) {
            // What was freed in order leaves the pool only once the stream is seen to have got there.
            // SAFETY: the stream is alive.
            unsafe { call!(cuStreamSynchronize(stream)) }?;
            device.context().retired.release()?;
            outcome = allocate();
        }
        outcome.map_err(
            |failure| if is_full(&failure) { exhausted() } else { failure.into_error() },
        )?;
        let release = match pooled {
            true => Release::InOrder(device.clone()),
            false => Release::WhenIdle(device.clone()),
        };
        Ok(Self { address, bytes, release, event: None })
    }
}

impl Drop for CudaMemory {
    fn drop(&mut self) {
        let (Release::InOrder(device) | Release::WhenIdle(device)) = &self.release else { return };
        let retired = &device.context().retired;
        match (device.enter_uncaptured("free"), &self.release) {
            (Ok(stream), Release::InOrder(_)) => {
                // SAFETY: only this stream uses the memory, and the free follows that work. A
                // failure means that the context is lost, and the memory with it.
                let _ = unsafe { call!(cuMemFreeAsync(self.address, stream)) };
            }
            // A graph cannot free what it did not allocate, and a wait would end its capture.
            (entered, _) => {
                // SAFETY: the memory is the context's, and its owner is gone.
                unsafe { retired.add(Item::Memory(self.address), self.bytes) };
                if entered.is_ok() {
                    retired.release_if_full();
                }
            }
        }
    }
}

impl Cuda {
    /// Follows all work that is left queued on views, and tells the streams that [lent] them. The
    /// guard of a loan does so too, but safe code may leak it.
    ///
    /// [lent]: CudaMemory::lent
    #[inline]
    pub(crate) fn record_uses<'a>(
        &self,
        views: impl IntoIterator<Item = RawView<'a, CudaMemory>>,
    ) -> Result<()> {
        views.into_iter().filter_map(|view| view.memory.event.as_ref()).try_for_each(|event| {
            let stream = self.enter()?;
            // SAFETY: the event is alive while its memory is in use, and is of the bound context.
            unsafe { call!(cuEventRecord(event.0, stream)) }
        })
    }
}

/// The device address of a view.
#[inline]
pub(crate) fn address(view: RawView<'_, CudaMemory>) -> sys::CUdeviceptr {
    view.memory.address.wrapping_add_signed(view.offset as isize as i64)
}

/// Page-locked host memory. Transfers end before their calls return, so none outlives it.
pub(crate) struct Pinned {
    bytes: NonNull<[u8]>,
    device: Cuda,
}

// SAFETY: it owns its bytes, as a `Box<[u8]>` does, and the driver frees them from any thread.
unsafe impl Send for Pinned {}
// SAFETY: as above.
unsafe impl Sync for Pinned {}

impl Pinned {
    /// `bytes` is not zero.
    pub fn zeroed(device: &Cuda, bytes: usize) -> Result<Self> {
        device.enter_to_make("allocate")?;
        let exhausted = || Error::OutOfMemory { bytes: bytes as u128, device: "the host".into() };
        isize::try_from(bytes).map_err(|_| exhausted())?;
        let mut start = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        match unsafe { attempt!(cuMemHostAlloc(&mut start, bytes, sys::CU_MEMHOSTALLOC_PORTABLE)) }
        {
            Err(failure)
                if failure.is(CUresult::CUDA_ERROR_OUT_OF_MEMORY)
                    || failure.is(CUresult::CUDA_ERROR_INVALID_VALUE) =>
            {
                return Err(exhausted());
            }
            outcome => outcome.map_err(Failure::into_error)?,
        }
        let start = NonNull::new(start.cast::<u8>()).ok_or_else(exhausted)?;
        // SAFETY: the allocation has `bytes` bytes.
        unsafe { start.write_bytes(0, bytes) };
        let bytes = NonNull::slice_from_raw_parts(start, bytes);
        Ok(Self { bytes, device: device.clone() })
    }
}

impl Deref for Pinned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are initialised and owned by `self`.
        unsafe { self.bytes.as_ref() }
    }
}

impl DerefMut for Pinned {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised and owned by `self`.
        unsafe { self.bytes.as_mut() }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let start = self.bytes.as_ptr().cast();
        // SAFETY: the memory came from `cuMemHostAlloc`, and nothing refers to it.
        unsafe {
            // Freeing it may wait for the device, which would end a capture.
            if self.device.enter_uncaptured("free").is_ok() {
                let _ = call!(cuMemFreeHost(start));
            } else {
                self.device.context().retired.add(Item::Pinned(start), self.bytes.len());
            }
        }
    }
}

//! Memory, modules and handles that are no longer wanted, but that queued work may still use.
//!
//! They can be released only once the whole context is idle. Waiting for that stalls every stream
//! and ends any capture, so they are gathered and released together.

use std::ffi::c_void;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crossfft_core::Result;
use cudarc::driver::{CudaContext, CudaStream, sys};

use crate::call::call;
use crate::driver;

/// As much as may be kept back.
const MOST_BYTES: usize = 4 << 20;
/// What an item counts for at the least, which bounds their number too.
const LEAST_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub(crate) enum Item {
    Memory(sys::CUdeviceptr),
    Pinned(*mut c_void),
    Module(sys::CUmodule),
    /// With the stream that the handle refers to, as is the next.
    Cufft(cudarc::cufft::sys::cufftHandle, Arc<CudaStream>),
    Cusparse(cudarc::cusparse::sys::cusparseHandle_t, Arc<CudaStream>),
}

// SAFETY: each may be released from any thread that has bound its context.
unsafe impl Send for Item {}

impl Item {
    /// # Safety
    /// Its context is bound, and no queued work uses it.
    unsafe fn release(self) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Memory(address) => call!(cuMemFree_v2(address)),
                Self::Pinned(start) => call!(cuMemFreeHost(start)),
                Self::Module(module) => call!(cuModuleUnload(module)),
                Self::Cufft(handle, _stream) => {
                    use cudarc::cufft::sys;
                    call!(cufftDestroy(handle))
                }
                Self::Cusparse(handle, _stream) => {
                    use cudarc::cusparse::sys;
                    call!(cusparseDestroy(handle))
                }
            }
        }
    }
}

#[derive(Debug)]
pub(crate) struct Retired {
    context: Arc<CudaContext>,
    /// The items, and about how many bytes they hold.
    waiting: Mutex<(Vec<Item>, usize)>,
}

impl Retired {
    pub fn new(context: &Arc<CudaContext>) -> Arc<Self> {
        Arc::new(Self { context: Arc::clone(context), waiting: Mutex::default() })
    }

    /// Takes over an item that holds about this many bytes.
    ///
    /// # Safety
    /// The item is this context's, and no more work that uses it will be queued.
    pub unsafe fn add(&self, item: Item, bytes: usize) {
        let mut waiting = self.lock();
        waiting.0.push(item);
        waiting.1 = waiting.1.saturating_add(bytes.max(LEAST_BYTES));
    }

    /// Calls [`release`](Self::release) once more is kept back than may be.
    pub fn release_if_full(&self) {
        if self.lock().1 > MOST_BYTES {
            // The items are kept for the next time, or the context is lost and they with it.
            let _ = self.release();
        }
    }

    /// Waits for the context and releases every item. If it cannot wait, they are kept.
    pub fn release(&self) -> Result<()> {
        let (items, bytes) = mem::take(&mut *self.lock());
        if items.is_empty() {
            return Ok(());
        }
        // SAFETY: the context is bound.
        let idle = driver::bind(&self.context).and_then(|()| unsafe { call!(cuCtxSynchronize()) });
        if idle.is_err() {
            let mut waiting = self.lock();
            waiting.0.extend(items);
            waiting.1 = waiting.1.saturating_add(bytes);
            return idle;
        }
        let mut outcome = Ok(());
        for item in items {
            // SAFETY: all work that uses the item was queued before the wait.
            outcome = outcome.and(unsafe { item.release() });
        }
        outcome
    }

    fn lock(&self) -> MutexGuard<'_, (Vec<Item>, usize)> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Retired {
    fn drop(&mut self) {
        // A failure here means that the context is lost, and the items with it.
        let _ = self.release();
    }
}

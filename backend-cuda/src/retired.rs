//! Memory and modules that are no longer wanted, but that queued work on any stream may still use.
//!
//! They can be released only once the whole context is idle. Waiting for that stalls every stream
//! and ends any capture, so they are gathered and released together.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crossfft_core::Result;
use cudarc::driver::{CudaContext, sys};

use crate::context;
use crate::libraries::call;

/// As much as may be kept back.
const MOST_BYTES: usize = 4 << 20;
/// What an item counts for at the least, which bounds their number too.
const LEAST_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub(crate) enum Item {
    Memory(sys::CUdeviceptr),
    Module(sys::CUmodule),
}

// SAFETY: a module may be unloaded from any thread that has bound its context.
unsafe impl Send for Item {}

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

    /// Takes over an item, and says whether it is time for [`release`](Self::release).
    ///
    /// # Safety
    /// The item is this context's, and no more work that uses it will be queued.
    pub unsafe fn add(&self, item: Item, bytes: usize) -> bool {
        let mut waiting = self.lock();
        waiting.0.push(item);
        waiting.1 = waiting.1.saturating_add(bytes.max(LEAST_BYTES));
        waiting.1 > MOST_BYTES
    }

    /// Waits for the context and releases every item. If it cannot wait, they are kept.
    pub fn release(&self) -> Result<()> {
        let (items, bytes) = mem::take(&mut *self.lock());
        if items.is_empty() {
            return Ok(());
        }
        // SAFETY: the context is bound.
        let idle = context::bind(&self.context).and_then(|()| unsafe { call!(cuCtxSynchronize()) });
        if idle.is_err() {
            let mut waiting = self.lock();
            waiting.0.extend(items);
            waiting.1 = waiting.1.saturating_add(bytes);
            return idle;
        }
        let mut outcome = Ok(());
        for item in items {
            // SAFETY: all work that uses the item was queued before the wait.
            outcome = outcome.and(unsafe {
                match item {
                    Item::Memory(address) => call!(cuMemFree_v2(address)),
                    Item::Module(module) => call!(cuModuleUnload(module)),
                }
            });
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

//! Scratch memory for plans: their own, or one [`Workspace`] that several share.
//!
//! Sharing is sound because the lock is held while a run is queued, and the queue is in order.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::backend::RawView;
use crate::memory::Growing;
use crate::{FftBackend, Result};

/// Scratch memory that several plans of one device take turns with, so that together they hold
/// only as much as the largest needs. Give it to each with `set_workspace`.
///
/// A clone is another handle to the same memory. Runs that share it do not overlap in time, so
/// plans that should work in parallel on the CPU want one each.
#[derive(Clone)]
pub struct Workspace<B: FftBackend> {
    device: B,
    memory: Arc<Mutex<Growing<B>>>,
}

impl<B: FftBackend> Workspace<B> {
    /// An empty workspace, which grows when a plan first needs it to.
    pub fn new(device: &B) -> Self {
        Self { device: device.clone(), memory: Arc::default() }
    }

    /// A workspace in the caller's own memory. If a plan needs more than `bytes`, the workspace drops
    /// `memory` and grows as any other does.
    ///
    /// # Safety
    /// `memory` is of `device`'s queue, is aligned to 64 bytes and covers `bytes`. Nothing else uses
    /// it while a run with this workspace does.
    pub unsafe fn from_memory(device: &B, memory: B::Memory, bytes: usize) -> Self {
        let memory = Arc::new(Mutex::new(Growing::starting_as(memory, bytes)));
        Self { device: device.clone(), memory }
    }

    /// Grows to at least `bytes` now, so that no later run has to.
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        self.lock().reserve(&self.device, bytes).map(drop)
    }

    /// The memory held now.
    pub fn bytes(&self) -> usize {
        self.lock().bytes()
    }

    /// The device that holds the memory.
    pub fn device(&self) -> &B {
        &self.device
    }

    fn lock(&self) -> MutexGuard<'_, Growing<B>> {
        // The contents are arbitrary, so a panic elsewhere cannot have spoilt them.
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<B: FftBackend> fmt::Debug for Workspace<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").field("device", &self.device.info().id).finish_non_exhaustive()
    }
}

/// Where a plan finds its scratch memory.
pub(crate) enum Scratch<B: FftBackend> {
    Own(Growing<B>),
    Shared(Workspace<B>),
}

impl<B: FftBackend> Default for Scratch<B> {
    fn default() -> Self {
        Self::Own(Growing::default())
    }
}

impl<B: FftBackend> Scratch<B> {
    /// What [`with`](Self::with) would give, if that needs no lock and no allocation.
    #[inline(always)]
    pub(crate) fn ready(&mut self, bytes: usize) -> Option<Option<RawView<'_, B::Memory>>> {
        match self {
            _ if bytes == 0 => Some(None),
            Self::Own(memory) => memory.held(bytes).map(|memory| Some(RawView::new(memory, 0))),
            Self::Shared(_) => None,
        }
    }

    /// Calls `run` with sole use of at least `bytes`, or with `None` if that is zero.
    pub(crate) fn with(
        &mut self,
        device: &B,
        bytes: usize,
        run: impl FnOnce(Option<RawView<'_, B::Memory>>) -> Result<()>,
    ) -> Result<()> {
        let mut guard;
        let memory = match self {
            _ if bytes == 0 => None,
            Self::Own(memory) => Some(memory.reserve(device, bytes)?),
            Self::Shared(workspace) => {
                guard = workspace.lock();
                Some(guard.reserve(device, bytes)?)
            }
        };
        run(memory.map(|memory| RawView::new(memory, 0)))
    }

    /// Frees the memory that the plan alone holds.
    pub(crate) fn release(&mut self) {
        if let Self::Own(memory) = self {
            *memory = Growing::default();
        }
    }

    /// The memory that the plan alone holds.
    pub(crate) fn own_bytes(&self) -> usize {
        match self {
            Self::Own(memory) => memory.bytes(),
            Self::Shared(_) => 0,
        }
    }
}

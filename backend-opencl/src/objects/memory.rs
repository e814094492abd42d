//! What buffers and images share: the queries, and the rule that keeps mapped views sound.
//!
//! A mapped view is a Rust slice, so no command may touch its memory while it lives. Clones and
//! sub-buffers alias, so that is checked at run time, for the allocation as a whole: a command
//! first claims it, and a view waits for every queue that has made a claim.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crossfft_core::{Error, Result};

use super::{Context, MemoryFlags, MemoryType, Queue, cl};

handle!(pub(super) RawMemory, retain_mem_object, release_mem_object, "clRetainMemObject");

/// The untyped memory object behind a [`Buffer`](super::Buffer) or an [`Image`](super::Image).
#[derive(Clone, Debug)]
pub struct Memory {
    raw: RawMemory,
    allocation: Arc<Allocation>,
}

#[derive(Debug)]
struct Allocation {
    /// The object that sub-buffers are cut from, held for drivers that do not hold it themselves.
    _root: RawMemory,
    context: Context,
    /// False if it was made elsewhere, so that commands on it may be unknown here.
    mappable: bool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    mapped: bool,
    claims: usize,
    /// The queues that may have unfinished commands on it.
    queues: Vec<Queue>,
}

/// The right to queue commands on a memory object, or to map it.
#[derive(Debug)]
pub(crate) struct Claim(Arc<Allocation>);

impl Allocation {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // The claim of a view is the only one, so whichever this is, no view is left.
        let mut state = self.0.state();
        state.claims -= 1;
        state.mapped = false;
    }
}

impl Memory {
    pub(super) fn new(raw: RawMemory, context: Context, mappable: bool) -> Self {
        let allocation =
            Allocation { _root: raw.clone(), context, mappable, state: Mutex::default() };
        Self { raw, allocation: Arc::new(allocation) }
    }

    /// A sub-buffer of this object.
    pub(super) fn part(&self, raw: RawMemory) -> Self {
        Self { raw, allocation: Arc::clone(&self.allocation) }
    }

    /// To be held while commands on this object are put in `queue`.
    pub(crate) fn claim(&self, queue: &Queue) -> Result<Claim> {
        let mut state = self.allocation.state();
        if state.mapped {
            return Err(Error::Invalid("the buffer is mapped: drop its view first".into()));
        }
        if !state.queues.contains(queue) {
            queue.context()?.check_same(self.context(), "memory object")?;
            state.queues.extend(self.allocation.mappable.then(|| queue.clone()));
        }
        state.claims += 1;
        Ok(Claim(Arc::clone(&self.allocation)))
    }

    /// Waits for every command on this object, and bars others while the claim lives.
    pub(super) fn claim_alone(&self, queue: &Queue) -> Result<Claim> {
        queue.context()?.check_same(self.context(), "buffer")?;
        let mut state = self.allocation.state();
        let refusal = match *state {
            _ if !self.allocation.mappable => "it was made elsewhere, and may be in use there",
            State { mapped: true, .. } => "it is mapped already",
            State { claims: 1.., .. } => "another thread is using it",
            _ => {
                (state.mapped, state.claims) = (true, 1);
                let queues = state.queues.clone();
                drop(state);
                let claim = Claim(Arc::clone(&self.allocation));
                queues.iter().try_for_each(Queue::finish)?;
                self.allocation.state().queues.clear();
                return Ok(claim);
            }
        };
        Err(Error::Invalid(format!("the buffer cannot be mapped: {refusal}")))
    }

    /// The driver's handle, which is valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.raw.as_raw()
    }

    /// Its context.
    pub fn context(&self) -> &Context {
        &self.allocation.context
    }

    /// Whether it is a part of another memory object.
    pub fn is_sub_buffer(&self) -> Result<bool> {
        let parent = cl::get_mem_object_data(self.as_raw(), cl::CL_MEM_ASSOCIATED_MEMOBJECT);
        Ok(super::query::answer::<usize>("clGetMemObjectInfo", parent)? != 0)
    }

    queries! {
        "clGetMemObjectInfo", |this, key| cl::get_mem_object_data(this.as_raw(), key);
        /// Its sort.
        memory_type: MemoryType = CL_MEM_TYPE,
        /// The flags that it was made with.
        flags: MemoryFlags = CL_MEM_FLAGS,
        /// Its size in bytes.
        size: usize = CL_MEM_SIZE,
        /// Where a sub-buffer starts in its parent, in bytes.
        offset: usize = CL_MEM_OFFSET,
        /// The views that are mapped now.
        map_count: u32 = CL_MEM_MAP_COUNT,
        /// The references to it, for finding leaks.
        reference_count: u32 = CL_MEM_REFERENCE_COUNT,
    }
}

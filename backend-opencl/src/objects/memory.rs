//! What buffers and images share: the queries, and the rule that keeps mapped views sound.
//!
//! A mapped view is a Rust slice, so no command may touch its memory while it lives. Clones and
//! sub-buffers alias, so that is checked at run time, for the allocation as a whole: a command
//! first claims it, and a view waits for every queue that has made a claim.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crossfft_core::{Error, Result};

use super::query::{Decode, answer};
use super::{Context, MemoryFlags, MemoryType, Queue, cl};

handle!(pub(super) RawMemory, retain_mem_object, release_mem_object, "clRetainMemObject");

/// The untyped memory object behind a [`Buffer`](super::Buffer) or an [`Image`](super::Image).
#[derive(Clone, Debug)]
pub struct Memory {
    raw: RawMemory,
    /// The bytes from the start of the allocation.
    start: usize,
    allocation: Arc<Allocation>,
}

#[derive(Debug)]
struct Allocation {
    /// The object that sub-buffers are cut from, held for drivers that do not hold it themselves.
    root: RawMemory,
    /// The address of the caller's memory that it lies in, or zero if the driver placed it.
    host_address: usize,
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

/// Tells one memory object from every other, without keeping it. A driver's handle cannot, as that
/// of a freed object may be given to a new one.
#[derive(Debug)]
pub(super) struct Identity(Weak<super::Reference>);

impl Identity {
    pub(super) fn is_of(&self, memory: &Memory) -> bool {
        self.0.as_ptr() == Arc::as_ptr(&memory.raw.0)
    }
}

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
        let (root, state) = (raw.clone(), Mutex::default());
        let allocation = Allocation { root, host_address: 0, context, mappable, state };
        Self { raw, start: 0, allocation: Arc::new(allocation) }
    }

    /// An object made elsewhere, which may be a sub-buffer and may lie in host memory.
    pub(super) fn adopted(raw: RawMemory) -> Result<Self> {
        fn ask<T: Decode>(memory: &RawMemory, key: u32) -> Result<T> {
            answer("clGetMemObjectInfo", cl::get_mem_object_data(memory.as_raw(), key))
        }
        let parent: Option<RawMemory> = ask(&raw, cl::CL_MEM_ASSOCIATED_MEMOBJECT)?;
        let root = parent.unwrap_or_else(|| raw.clone());
        let in_host =
            ask::<MemoryFlags>(&root, cl::CL_MEM_FLAGS)?.contains(MemoryFlags::USE_HOST_PTR);
        let allocation = Allocation {
            host_address: if in_host { ask(&root, cl::CL_MEM_HOST_PTR)? } else { 0 },
            context: ask(&root, cl::CL_MEM_CONTEXT)?,
            root,
            mappable: false,
            state: Mutex::default(),
        };
        Ok(Self { start: ask(&raw, cl::CL_MEM_OFFSET)?, raw, allocation: Arc::new(allocation) })
    }

    /// Bars mapped views of an object that has no clone yet.
    pub(super) fn forbid_mapping(&mut self) {
        if let Some(allocation) = Arc::get_mut(&mut self.allocation) {
            allocation.mappable = false;
        }
    }

    /// A sub-buffer of this object, from byte `start`.
    pub(super) fn part(&self, raw: RawMemory, start: usize) -> Self {
        Self { raw, start, allocation: Arc::clone(&self.allocation) }
    }

    pub(super) fn identity(&self) -> Identity {
        Identity(Arc::downgrade(&self.raw.0))
    }

    /// The whole buffer that this is or is a part of, and the bytes from its start.
    pub(super) fn root(&self) -> (*mut c_void, usize) {
        (self.allocation.root.as_raw(), self.start)
    }

    /// Whether its address is a multiple of `bytes`, which divides 64.
    pub(crate) fn is_aligned(&self, bytes: usize) -> bool {
        (self.allocation.host_address | self.start).is_multiple_of(bytes)
    }

    /// To be held while commands on this object are put in `queue`.
    pub(crate) fn claim(&self, queue: &Queue) -> Result<Claim> {
        let mut state = self.allocation.state();
        if state.mapped {
            return Err(Error::Invalid("the buffer is mapped: drop its view first".into()));
        }
        if !state.queues.contains(queue) {
            queue.context.check_same(self.context(), "memory object")?;
            state.queues.extend(self.allocation.mappable.then(|| queue.clone()));
        }
        state.claims += 1;
        Ok(Claim(Arc::clone(&self.allocation)))
    }

    /// Waits for every command on this object, and bars others while the claim lives.
    pub(super) fn claim_alone(&self, queue: &Queue) -> Result<Claim> {
        queue.context.check_same(self.context(), "buffer")?;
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
        Ok(answer::<usize>("clGetMemObjectInfo", parent)? != 0)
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
        /// The driver's references to it, for finding leaks. Clones share one.
        reference_count: u32 = CL_MEM_REFERENCE_COUNT,
    }
}

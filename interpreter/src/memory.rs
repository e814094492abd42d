//! The interpreter's device memory, which knows what has been written and what a kernel may reach.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A byte that repeats to a NaN in both precisions.
const ARBITRARY: u8 = 0xff;

/// An allocation of an [`Interpreter`](crate::Interpreter).
pub struct Memory {
    pub(crate) contents: Arc<Mutex<Contents>>,
    /// What a kernel may do with it, if it stands for one operand of a problem.
    pub(crate) grant: Option<Grant>,
    /// The address of its first byte, modulo any alignment that matters.
    pub(crate) skew: usize,
}

/// The part of an allocation that belongs to an operand.
#[derive(Clone)]
pub(crate) struct Grant {
    pub bytes: Range<usize>,
    pub is_writable: bool,
}

pub(crate) struct Contents {
    pub bytes: Vec<u8>,
    /// Whether each byte holds nothing that was written. It is empty until one does.
    unwritten: Vec<bool>,
    /// The last run of a plan that took the whole allocation as its scratch memory.
    last_run: u64,
}

impl Memory {
    /// `None` if the host has no room.
    pub(crate) fn zeroed(len: usize) -> Option<Self> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len).ok()?;
        bytes.resize(len, 0);
        let contents = Contents { bytes, unwritten: Vec::new(), last_run: 0 };
        Some(Self { contents: Arc::new(Mutex::new(contents)), grant: None, skew: 0 })
    }

    /// The same allocation, as one operand.
    pub(crate) fn granted(&self, grant: Grant, skew: usize) -> Self {
        Self { contents: Arc::clone(&self.contents), grant: Some(grant), skew }
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").finish_non_exhaustive()
    }
}

impl Contents {
    pub fn is_written(&self, bytes: Range<usize>) -> bool {
        self.unwritten.is_empty() || !self.unwritten[bytes].contains(&true)
    }

    pub fn write(&mut self, start: usize, bytes: &[u8]) {
        let range = start..start + bytes.len();
        self.bytes[range.clone()].copy_from_slice(bytes);
        if !self.unwritten.is_empty() {
            self.unwritten[range].fill(false);
        }
    }

    /// Makes a range hold anything, as a workspace does.
    pub fn forget(&mut self, bytes: Range<usize>) {
        self.unwritten.resize(self.bytes.len(), false);
        self.unwritten[bytes.clone()].fill(true);
        self.bytes[bytes].fill(ARBITRARY);
    }

    /// Forgets everything, unless that has been done for this run of a plan.
    pub fn forget_once_in(&mut self, run: u64) {
        if std::mem::replace(&mut self.last_run, run) != run {
            self.forget(0..self.bytes.len());
        }
    }
}

//! Telling the caller how far a call on host data has come.

use std::sync::{Arc, Mutex, PoisonError};

/// How far a call on host data has come, in units that mean nothing but their ratio.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The work that is over. It rises with each report, and equals `total` in the last.
    pub done: u64,
    /// All the work of the call.
    pub total: u64,
}

impl Progress {
    /// The share that is over, from 0 to 1.
    pub fn fraction(self) -> f64 {
        self.done as f64 / self.total as f64
    }
}

pub(crate) type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

/// The count of one call. Its lock keeps the reports of several threads in order.
pub(super) struct Meter<'a> {
    callback: Option<&'a Callback>,
    done: Mutex<u64>,
    total: u64,
}

impl<'a> Meter<'a> {
    pub(super) fn new(callback: Option<&'a Callback>, total: usize) -> Self {
        Self { callback, done: Mutex::new(0), total: total as u64 }
    }

    pub(super) fn advance(&self, work: usize) {
        if let Some(callback) = self.callback {
            let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += work as u64;
            callback(Progress { done: *done, total: self.total });
        }
    }
}

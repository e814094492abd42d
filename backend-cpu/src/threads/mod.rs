//! The threads of a device, and how a job is shared between them.

mod float_mode;
mod pool;
mod spawn;
mod sync;
#[cfg(test)]
mod tests;

use std::fmt;

use crossfft_core::per_process::PerProcess;
use crossfft_cpu_simd::bounds;

use self::float_mode::FloatMode;
use self::pool::{Borrow, Pool, Work};

/// The threads of a device. They start when they are first needed, and again in a child of `fork`.
pub(crate) struct Threads {
    /// How many were asked for. Plans are made for this many, however many start, so that their
    /// results never depend on that.
    count: usize,
    /// Hands a task to the threads of another pool, which then stand in for our own.
    borrow: Option<Borrow>,
    pool: PerProcess<Pool>,
}

impl Threads {
    pub fn new(count: usize) -> Self {
        Self { count, borrow: None, pool: PerProcess::new() }
    }

    #[cfg(any(test, feature = "rayon"))]
    pub fn borrowed(count: usize, borrow: Borrow) -> Self {
        Self { count, borrow: Some(borrow), pool: PerProcess::new() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn team(&self) -> Team<'_> {
        Team(self.pool.get_or_init(|| match &self.borrow {
            Some(borrow) => Pool::borrowing(self.count, borrow.clone()),
            None => Pool::start(self.count, spawn::helper),
        }))
    }
}

impl fmt::Debug for Threads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Threads").field("count", &self.count).finish_non_exhaustive()
    }
}

/// The threads that can help with one call.
pub(crate) struct Team<'a>(&'a Pool);

impl Team<'_> {
    /// Calls `work(worker, range)` on ranges that cover `0..units` once. No two calls with the same
    /// worker, which is below `workers`, run at the same time. Each rounds as this thread would.
    pub fn share(&self, workers: usize, units: usize, work: &Work) {
        let (mode, permit) = (FloatMode::current(), bounds::current());
        self.0.share(workers, units, &|worker, range| {
            let _restore = mode.enter();
            bounds::permit(|| permit.clone().unwrap_or_default());
            work(worker, range);
        });
        bounds::permit(|| permit.unwrap_or_default());
    }
}

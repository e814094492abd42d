//! The plans that are kept for reuse, within a bound.
//!
//! A plan leaves the cache while it runs, so threads that want the same job at once each get a plan.
//! The lock is taken only with the GIL held, so a child of `fork` never finds it taken.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crossfft::cpu::Cpu;
use pyo3::prelude::*;

use crate::cuda::CallersContext;
use crate::error::{detached, to_python};
use crate::plan::Plan;
use crate::run::Key;

const DEFAULT_BUDGET_BYTES: usize = 256 << 20;

/// Drivers hold memory for a plan that they do not report, so the count is bounded too.
const MAX_PLANS: usize = 256;

/// About what a plan takes besides the memory that it reports.
const OVERHEAD_BYTES: usize = 4096;

pub struct Entry {
    pub key: Key,
    pub plan: Box<dyn Plan>,
    /// What keeps the plan's CUDA stream alive. It is dropped after the plan.
    stream_owner: Option<Py<PyAny>>,
    /// What it counts for in the bound.
    bytes: usize,
}

impl Entry {
    pub fn new(key: Key, plan: Box<dyn Plan>, stream_owner: Option<Py<PyAny>>) -> Box<Self> {
        Box::new(Self { key, plan, stream_owner, bytes: 0 })
    }

    fn weigh(&mut self) -> usize {
        self.bytes = self.plan.memory_bytes() + OVERHEAD_BYTES;
        self.bytes
    }
}

struct Cache {
    /// The most recently used comes first.
    entries: VecDeque<Box<Entry>>,
    bytes: usize,
    budget: usize,
    /// A pool for each count of threads that has been asked for.
    pools: Vec<Cpu>,
}

impl Cache {
    const fn new(budget: usize) -> Self {
        Self { entries: VecDeque::new(), bytes: 0, budget, pools: Vec::new() }
    }

    /// Takes out the plans unused for longest, until the rest hold at most `budget`.
    fn shrink_to(&mut self, budget: usize) -> VecDeque<Box<Entry>> {
        let mut evicted = VecDeque::new();
        while (self.bytes > budget || self.entries.len() > MAX_PLANS)
            && let Some(entry) = self.entries.pop_back()
        {
            self.bytes -= entry.bytes;
            evicted.push_back(entry);
        }
        evicted
    }
}

fn lock(_: Python<'_>) -> MutexGuard<'static, Cache> {
    static CACHE: Mutex<Cache> = Mutex::new(Cache::new(DEFAULT_BUDGET_BYTES));
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes out the plan for a key, if there is one.
pub fn take(py: Python<'_>, key: &Key) -> Option<Box<Entry>> {
    let mut cache = lock(py);
    let index = cache.entries.iter().position(|entry| entry.key == *key)?;
    cache.entries.remove(index).inspect(|entry| cache.bytes -= entry.bytes)
}

/// Keeps a plan that has run, if it fits.
pub fn put(py: Python<'_>, mut entry: Box<Entry>) -> PyResult<()> {
    let budget = lock(py).budget;
    if entry.weigh() > budget {
        // A workspace is quick to get again; kernels and tables are what is worth keeping.
        if let Ok(plan) = detached(py, || entry.plan.try_clone()) {
            entry.plan = plan;
        }
        if entry.weigh() > budget {
            return release(py, [entry].into());
        }
    }
    let mut cache = lock(py);
    cache.bytes += entry.bytes;
    cache.entries.push_front(entry);
    let budget = cache.budget;
    let evicted = cache.shrink_to(budget);
    drop(cache);
    release(py, evicted)
}

/// Drops plans, which may wait for their device.
fn release(py: Python<'_>, entries: VecDeque<Box<Entry>>) -> PyResult<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let _context = entries.iter().any(|entry| !entry.key.is_for_cpu()).then(CallersContext::keep);
    // The rest holds Python's objects. To drop those without the GIL, PyO3 would take a lock that a
    // child of `fork` could find taken.
    let (plans, _rest): (Vec<_>, Vec<_>) =
        entries.into_iter().map(|entry| (entry.plan, (entry.key, entry.stream_owner))).unzip();
    detached(py, || {
        drop(plans);
        Ok(())
    })
}

/// The CPU with this many threads, which all plans for that count share.
pub fn cpu(py: Python<'_>, threads: usize) -> PyResult<Cpu> {
    let pools = &mut lock(py).pools;
    match pools.iter().find(|pool| pool.threads() == threads) {
        Some(pool) => Ok(pool.clone()),
        None => Ok(pools.push_mut(Cpu::with_threads(threads).map_err(to_python)?).clone()),
    }
}

/// The count of plans, the bytes that they hold, and the most that they may.
#[pyfunction]
pub fn cache_info(py: Python<'_>) -> (usize, usize, usize) {
    let cache = lock(py);
    (cache.entries.len(), cache.bytes, cache.budget)
}

#[pyfunction]
pub fn set_cache_budget(py: Python<'_>, bytes: usize) -> PyResult<()> {
    lock(py).budget = bytes;
    let evicted = lock(py).shrink_to(bytes);
    release(py, evicted)
}

#[pyfunction]
pub fn clear_cache(py: Python<'_>) -> PyResult<()> {
    let evicted = lock(py).shrink_to(0);
    release(py, evicted)
}

/// Starts afresh in a child of `fork`, which has neither the threads nor the GPU contexts that its
/// parent's plans use, and so can neither run nor drop them.
#[pyfunction]
pub fn forget_cache(py: Python<'_>) {
    let mut cache = lock(py);
    let empty = Cache::new(cache.budget);
    mem::forget(mem::replace(&mut *cache, empty));
}

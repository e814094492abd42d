//! Plans kept for reuse, within a budget.
//!
//! A plan leaves the cache while it is in use, so no lock is held during planning or a transform,
//! and threads that want the same transform at once each get a plan.

use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::geometry::{Description, Geometry};
use super::{ComplexPlan, Fft, RealPlan, mode};
use crate::raw::PlanSet;
use crate::{FftBackend, Precision, Real, Result};

/// Drivers hold memory for a plan that they do not report, so the count is bounded too.
const MAX_PLANS: usize = 256;

/// About what a plan takes besides the memory that it reports.
const OVERHEAD_BYTES: usize = 4096;

/// A thread-safe store of plans for one device, for code that meets its shapes as it goes. When
/// they hold more than the budget, those unused for longest are dropped.
pub struct PlanCache<B: FftBackend> {
    device: B,
    state: Mutex<State<B>>,
}

struct State<B: FftBackend> {
    /// The most recently used comes first.
    entries: VecDeque<Entry<B>>,
    bytes: usize,
    budget: usize,
}

struct Entry<B: FftBackend> {
    key: (Description, Precision),
    set: PlanSet<B>,
    geometry: Geometry,
    bytes: usize,
}

macro_rules! with_plan {
    ($(#[$doc:meta])* $name:ident, $mode:ty, $plan:ident) => {
        $(#[$doc])*
        pub fn $name<T: Real, R>(
            &self,
            fft: &Fft<$mode>,
            run: impl FnOnce(&mut $plan<T, B>) -> Result<R>,
        ) -> Result<R> {
            let Entry { key, set, geometry, .. } = self.take(fft, T::PRECISION)?;
            let serial = geometry.serial;
            let mut plan = $plan { set, geometry, precision: PhantomData };
            let result = run(&mut plan);
            // `run` could have put another plan in its place.
            if plan.geometry.serial == serial {
                self.put(Entry { key, set: plan.set, geometry: plan.geometry, bytes: 0 });
            }
            result
        }
    };
}

impl<B: FftBackend> PlanCache<B> {
    /// An empty cache with a budget of 256 MiB.
    pub fn new(device: &B) -> Self {
        let state = State { entries: VecDeque::new(), bytes: 0, budget: 256 << 20 };
        Self { device: device.clone(), state: Mutex::new(state) }
    }

    with_plan!(
        /// Calls `run` with a plan for a complex transform, which is kept for the next time.
        with_complex, mode::Complex, ComplexPlan
    );
    with_plan!(
        /// Calls `run` with a plan for a real transform, which is kept for the next time.
        with_real, mode::Real, RealPlan
    );

    /// The device that the plans run on.
    pub fn device(&self) -> &B {
        &self.device
    }

    /// About how much memory the stored plans hold, on the host and the device.
    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }

    /// Sets the most memory that stored plans may hold. Zero empties the cache and keeps it empty.
    pub fn set_budget(&self, bytes: usize) {
        self.update(|state| state.budget = bytes);
    }

    fn take<M>(&self, fft: &Fft<M>, precision: Precision) -> Result<Entry<B>> {
        let fits = |Entry { key, set, .. }: &Entry<B>| {
            key.1 == precision && key.0 == fft.description && set.options == fft.options
        };
        let mut state = self.lock();
        if let Some(entry) =
            state.entries.iter().position(fits).and_then(|i| state.entries.remove(i))
        {
            state.bytes -= entry.bytes;
            return Ok(entry);
        }
        drop(state);
        Ok(Entry {
            geometry: Geometry::new(&fft.description, precision)?,
            key: (fft.description.clone(), precision),
            set: PlanSet::new(&self.device, &fft.options),
            bytes: 0,
        })
    }

    fn put(&self, mut entry: Entry<B>) {
        let budget = self.lock().budget;
        let size = |entry: &Entry<B>| entry.set.memory_bytes() + OVERHEAD_BYTES;
        if size(&entry) > budget {
            // Scratch memory is quick to get again; kernels and tables are what is worth keeping.
            entry.set.release_scratch();
        }
        entry.bytes = size(&entry);
        if entry.bytes <= budget {
            self.update(|state| {
                state.bytes += entry.bytes;
                state.entries.push_front(entry);
            });
        }
    }

    /// Makes a change, then evicts what no longer fits and drops it outside the lock.
    fn update(&self, change: impl FnOnce(&mut State<B>)) {
        let mut evicted = Vec::new();
        let mut state = self.lock();
        change(&mut state);
        while (state.bytes > state.budget || state.entries.len() > MAX_PLANS)
            && let Some(entry) = state.entries.pop_back()
        {
            state.bytes -= entry.bytes;
            evicted.push(entry);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<B>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<B: FftBackend> fmt::Debug for PlanCache<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.lock();
        f.debug_struct("PlanCache")
            .field("device", &self.device.info().id)
            .field("plans", &state.entries.len())
            .field("bytes", &state.bytes)
            .field("budget", &state.budget)
            .finish()
    }
}

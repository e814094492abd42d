//! Plans kept for reuse, within a budget.
//!
//! A plan leaves the cache while it is in use, so no lock is held during planning or a transform,
//! and threads that want the same transform at once each get a plan. Only a pointer moves, so that a
//! warm call adds tens of nanoseconds to a plan's.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::geometry::{Description, Geometry};
use super::{ComplexPlan, Fft, RealPlan, TrigPlan, mode};
use crate::backend::PlanOptions;
use crate::raw::PlanSet;
use crate::{FftBackend, Real, Result};

/// Drivers hold memory for a plan that they do not report, so the count is bounded too.
const MAX_PLANS: usize = 256;

/// About what a plan takes besides the memory that it reports.
const OVERHEAD_BYTES: usize = 4096;

/// A thread-safe store of plans for one device, for code that meets its shapes as it goes. When
/// they hold more than the budget, those unused for longest are dropped.
pub struct PlanCache<B: FftBackend> {
    device: B,
    state: Mutex<State>,
}

struct State {
    /// The most recently used comes first.
    entries: VecDeque<AnyEntry>,
    bytes: usize,
    budget: usize,
}

type AnyEntry = Box<Entry<dyn Any + Send>>;

struct Entry<P: ?Sized> {
    description: Description,
    options: PlanOptions,
    /// What it counts for in the budget.
    bytes: usize,
    /// Its type tells the precision.
    plan: P,
}

/// A typed plan, as the cache sees it.
trait Cached<B: FftBackend>: Any + Send {
    fn new(device: &B, description: &Description, options: &PlanOptions) -> Result<Self>
    where
        Self: Sized;
    fn parts(&mut self) -> (&mut PlanSet<B>, &Geometry);
}

macro_rules! cached {
    ($($plan:ident),*) => {$(
        impl<T: Real, B: FftBackend> Cached<B> for $plan<T, B> {
            fn new(device: &B, description: &Description, options: &PlanOptions) -> Result<Self> {
                let geometry = Geometry::new(description, T::PRECISION)?;
                Ok(Self { set: PlanSet::new(device, options), geometry, precision: PhantomData })
            }

            #[inline]
            fn parts(&mut self) -> (&mut PlanSet<B>, &Geometry) {
                (&mut self.set, &self.geometry)
            }
        }
    )*};
}
cached!(ComplexPlan, RealPlan, TrigPlan);

impl<B: FftBackend> PlanCache<B> {
    /// An empty cache with a budget of 256 MiB.
    pub fn new(device: &B) -> Self {
        let state = State { entries: VecDeque::new(), bytes: 0, budget: 256 << 20 };
        Self { device: device.clone(), state: Mutex::new(state) }
    }

    /// Calls `run` with a plan for a complex transform, which is kept for the next time.
    pub fn with_complex<T: Real, R>(
        &self,
        fft: &Fft<mode::Complex>,
        run: impl FnOnce(&mut ComplexPlan<T, B>) -> Result<R>,
    ) -> Result<R> {
        self.with(&fft.description, &fft.options, run)
    }

    /// Calls `run` with a plan for a real transform, which is kept for the next time.
    pub fn with_real<T: Real, R>(
        &self,
        fft: &Fft<mode::Real>,
        run: impl FnOnce(&mut RealPlan<T, B>) -> Result<R>,
    ) -> Result<R> {
        self.with(&fft.description, &fft.options, run)
    }

    /// Calls `run` with a plan for a cosine or sine transform, which is kept for the next time.
    pub fn with_trig<T: Real, R>(
        &self,
        fft: &Fft<mode::Trig>,
        run: impl FnOnce(&mut TrigPlan<T, B>) -> Result<R>,
    ) -> Result<R> {
        self.with(&fft.description, &fft.options, run)
    }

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
        let mut state = self.lock();
        state.budget = bytes;
        evict(state);
    }

    #[inline]
    fn with<P: Cached<B>, R>(
        &self,
        description: &Description,
        options: &PlanOptions,
        run: impl FnOnce(&mut P) -> Result<R>,
    ) -> Result<R> {
        let (kept, budget) = self.take::<P>(description, options);
        let mut entry = match kept {
            Some(entry) => entry,
            None => self.make::<P>(description, options)?,
        };
        let plan: &mut P = entry.plan.downcast_mut().expect("the entry was chosen by its type");
        let serial = plan.parts().1.serial;
        let result = run(plan);
        let (set, geometry) = plan.parts();
        // `run` could have put another plan in its place.
        if geometry.serial == serial {
            entry.bytes = set.memory_bytes() + OVERHEAD_BYTES;
            if entry.bytes > budget {
                // Scratch memory is quick to get again; kernels and tables are what is worth keeping.
                set.release_scratch();
                entry.bytes = set.memory_bytes() + OVERHEAD_BYTES;
            }
            self.put(entry);
        }
        result
    }

    /// The entry for a transform, if there is one, and the budget.
    fn take<P: Any>(
        &self,
        description: &Description,
        options: &PlanOptions,
    ) -> (Option<AnyEntry>, usize) {
        let mut state = self.lock();
        let index = state.entries.iter().position(|entry| {
            entry.description == *description && entry.options == *options && entry.plan.is::<P>()
        });
        let entry = match index {
            Some(0) => state.entries.pop_front(),
            other => other.and_then(|index| state.entries.remove(index)),
        };
        state.bytes -= entry.as_ref().map_or(0, |entry| entry.bytes);
        (entry, state.budget)
    }

    #[cold]
    fn make<P: Cached<B>>(
        &self,
        description: &Description,
        options: &PlanOptions,
    ) -> Result<AnyEntry> {
        let plan = P::new(&self.device, description, options)?;
        Ok(Box::new(Entry {
            description: description.clone(),
            options: options.clone(),
            bytes: 0,
            plan,
        }))
    }

    #[inline]
    fn put(&self, entry: AnyEntry) {
        let mut state = self.lock();
        if entry.bytes <= state.budget {
            state.bytes += entry.bytes;
            state.entries.push_front(entry);
        }
        if state.is_over() {
            evict(state);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    #[inline]
    fn is_over(&self) -> bool {
        self.bytes > self.budget || self.entries.len() > MAX_PLANS
    }
}

/// Takes out the plans unused for longest until the rest fit, and drops them outside the lock.
#[cold]
fn evict(mut state: MutexGuard<'_, State>) {
    let mut evicted = Vec::new();
    while state.is_over()
        && let Some(entry) = state.entries.pop_back()
    {
        state.bytes -= entry.bytes;
        evicted.push(entry);
    }
    drop(state);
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

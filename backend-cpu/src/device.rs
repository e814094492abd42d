//! [`Cpu`], and its side of the backend trait. Every call has finished when it returns.

use std::num::NonZero;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use crossfft_core::backend::{Operands, PlanInfo, PlanOptions, RawView};
use crossfft_core::formula::{Formula, FormulaPlan};
use crossfft_core::per_process::PerProcess;
use crossfft_core::problem::Problem;
use crossfft_core::{DeviceInfo, Error, FftBackend, Result};

use crate::isa::InstructionSet;
use crate::memory::CpuMemory;
use crate::plan::{CpuPlan, address};
use crate::threads::Threads;
use crate::{formula, host, planner};

/// More threads than this are taken for a mistake.
const MAX_THREADS: usize = 4096;

/// The host's processor.
///
/// A problem runs on the thread that calls. The handle's other threads, which start when the first
/// problem that is large enough is planned, join in unless they are busy with another call. Where the
/// system has no room for all of them, the problem runs on those that did start.
#[derive(Clone, Debug)]
pub struct Cpu {
    threads: Arc<Threads>,
    /// One that this processor has.
    set: InstructionSet,
}

impl Cpu {
    /// A handle with a thread for each core, or as many as `RAYON_NUM_THREADS`, the usual cap on
    /// a Rust program, says. All such handles share their threads.
    pub fn new() -> Self {
        static SHARED: PerProcess<Arc<Threads>> = PerProcess::new();
        let shared = SHARED.get_or_init(|| {
            let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|n| n.parse().ok());
            let threads = asked.or_else(|| std::thread::available_parallelism().ok());
            Arc::new(Threads::new(threads.map_or(1, NonZero::get).min(MAX_THREADS)))
        });
        Self { threads: shared.clone(), set: InstructionSet::fastest() }
    }

    /// A handle that uses at most `threads` threads. The caller's counts as one.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `threads` is from 1 to 4096.
    pub fn with_threads(threads: usize) -> Result<Self> {
        if !(1..=MAX_THREADS).contains(&threads) {
            let message = format!("the CPU takes 1 to {MAX_THREADS} threads, not {threads}");
            return Err(Error::Invalid(message));
        }
        Ok(Self::on(Threads::new(threads)))
    }

    pub(crate) fn on(threads: Threads) -> Self {
        Self { threads: Arc::new(threads), set: InstructionSet::fastest() }
    }

    /// The same handle with its own kernels on another instruction set than the fastest.
    ///
    /// # Errors
    /// [`Error::Unavailable`] if the set is not [available](InstructionSet::available).
    pub fn with_instruction_set(self, set: InstructionSet) -> Result<Self> {
        if !set.is_available() {
            let reason = format!("the processor lacks {set}");
            return Err(Error::Unavailable { device: "cpu".into(), reason });
        }
        Ok(Self { set, ..self })
    }

    /// The instruction set of the handle's own kernels.
    pub fn instruction_set(&self) -> InstructionSet {
        self.set
    }

    /// The most threads that a plan uses.
    pub fn threads(&self) -> usize {
        self.threads.count()
    }

    pub(crate) fn shared_threads(&self) -> &Arc<Threads> {
        &self.threads
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::new()
    }
}

impl FftBackend for Cpu {
    type Memory = CpuMemory;
    type Plan = CpuPlan;

    fn info(&self) -> &DeviceInfo {
        host::info()
    }

    #[inline]
    fn same_queue(&self, _: &Self) -> bool {
        true
    }

    fn allocate(&self, bytes: usize) -> Result<CpuMemory> {
        CpuMemory::zeroed(bytes)
    }

    unsafe fn upload(&self, from: &[u8], to: RawView<'_, CpuMemory>) -> Result<()> {
        // SAFETY: `to` has room for `from`, and nothing else is using it.
        unsafe { ptr::copy_nonoverlapping(from.as_ptr(), address(to), from.len()) };
        Ok(())
    }

    unsafe fn download(&self, from: RawView<'_, CpuMemory>, to: &mut [u8]) -> Result<()> {
        // SAFETY: `from` covers `to.len()` bytes, and `to` is borrowed exclusively.
        unsafe { ptr::copy_nonoverlapping(address(from), to.as_mut_ptr(), to.len()) };
        Ok(())
    }

    unsafe fn copy(
        &self,
        from: RawView<'_, CpuMemory>,
        to: RawView<'_, CpuMemory>,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: both cover `bytes`, and they do not overlap.
        unsafe { ptr::copy_nonoverlapping(address(from), address(to), bytes) };
        Ok(())
    }

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<CpuPlan> {
        planner::plan(problem, options, self.set, &self.threads)
    }

    fn clone_plan(&self, plan: &CpuPlan) -> Result<CpuPlan> {
        Ok(plan.share())
    }

    #[inline]
    fn plan_info<'p>(&self, plan: &'p CpuPlan) -> &'p PlanInfo {
        plan.info()
    }

    #[inline(always)]
    unsafe fn execute(&self, plan: &mut CpuPlan, operands: &Operands<'_, CpuMemory>) -> Result<()> {
        // SAFETY: running a plan asks just what this method does.
        unsafe { plan.run(operands) };
        Ok(())
    }

    fn plan_formula(&self, formula: &Formula) -> Result<FormulaPlan> {
        Ok(formula::plan(formula, self.set, &self.threads))
    }

    unsafe fn execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[RawView<'_, CpuMemory>],
        scalars: &[f64],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { plan.own::<formula::Plan>()?.run(arrays, scalars) };
        Ok(())
    }

    #[inline]
    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    #[inline]
    unsafe fn borrow_host(&self, start: NonNull<u8>, _: usize) -> Option<CpuMemory> {
        Some(CpuMemory::borrowed(start))
    }
}

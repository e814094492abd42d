//! [`Cpu`], and its side of the backend trait. Every call has finished when it returns.

use std::fmt;
use std::num::NonZero;
use std::ptr::{self, NonNull};
use std::sync::{Arc, OnceLock};

use crossfft_core::backend::{Operands, PlanInfo, PlanOptions, RawView};
use crossfft_core::problem::{Kind, Problem};
use crossfft_core::{DeviceInfo, Error, FftBackend, Result};
use num_complex::Complex64;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::engine::Planner;
use crate::memory::{CpuMemory, LINE};
use crate::step::{Arrays, PerSlot, Place, Slot, Step};
use crate::{InstructionSet, host};

/// More threads than this are taken for a mistake.
const MAX_THREADS: usize = 4096;

/// The host's processor.
///
/// A problem too small to gain from threads runs on the thread that calls. A larger one runs on
/// the handle's rayon pool, which starts when the first such problem is planned.
#[derive(Clone, Debug)]
pub struct Cpu {
    pool: Arc<Pool>,
    set: InstructionSet,
}

#[derive(Debug)]
struct Pool {
    threads: usize,
    started: OnceLock<Result<ThreadPool>>,
}

impl Pool {
    fn new(threads: usize) -> Arc<Self> {
        Arc::new(Self { threads, started: OnceLock::new() })
    }

    fn start(&self) -> Result<&ThreadPool> {
        let start = || {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads);
            builder.thread_name(|index| format!("crossfft-{index}")).build().map_err(|error| {
                let reason = format!("{} threads could not start: {error}", self.threads);
                Error::Unavailable { device: "cpu".into(), reason }
            })
        };
        self.started.get_or_init(start).as_ref().map_err(Error::clone)
    }
}

impl Cpu {
    /// A handle with a thread for each core, or as many as `RAYON_NUM_THREADS` says. All such
    /// handles share one pool.
    pub fn new() -> Self {
        static SHARED: OnceLock<Arc<Pool>> = OnceLock::new();
        let pool = SHARED.get_or_init(|| {
            let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|n| n.parse().ok());
            let threads = asked.or_else(|| std::thread::available_parallelism().ok());
            Pool::new(threads.map_or(1, NonZero::get).min(MAX_THREADS))
        });
        Self { pool: pool.clone(), set: InstructionSet::fastest() }
    }

    /// A handle that uses at most `threads` threads. With one, it starts none and takes no lock.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless `threads` is from 1 to 4096.
    pub fn with_threads(threads: usize) -> Result<Self> {
        if !(1..=MAX_THREADS).contains(&threads) {
            let message = format!("the CPU takes 1 to {MAX_THREADS} threads, not {threads}");
            return Err(Error::Invalid(message));
        }
        Ok(Self { pool: Pool::new(threads), set: InstructionSet::fastest() })
    }

    /// The same handle with its own kernels on another instruction set than the fastest.
    ///
    /// # Errors
    /// [`Error::Unavailable`] if the set is not [available](InstructionSet::available).
    pub fn with_instruction_set(self, set: InstructionSet) -> Result<Self> {
        let set =
            InstructionSet::available().find(|&other| other == set).ok_or_else(|| set.missing())?;
        Ok(Self { set, ..self })
    }

    /// The instruction set of the handle's own kernels.
    pub fn instruction_set(&self) -> InstructionSet {
        self.set
    }

    /// The most threads that a plan uses.
    pub fn threads(&self) -> usize {
        self.pool.threads
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::new()
    }
}

/// A problem prepared for the [`Cpu`].
pub struct CpuPlan(Arc<Prepared>);

struct Prepared {
    step: Step,
    info: PlanInfo,
    /// The size of a real number.
    width: usize,
    takes_alpha: bool,
    pool: Arc<Pool>,
}

impl fmt::Debug for CpuPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CpuPlan").field(&self.0.info).finish()
    }
}

#[inline]
fn address(view: RawView<'_, CpuMemory>) -> *mut u8 {
    view.memory.at(view.offset)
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
        let planner = Planner::new(self.set, problem.precision(), options.engine)?;
        let (step, info) = planner.plan(problem, self.threads())?;
        if step.is_threaded() {
            self.pool.start()?;
        }
        let width = problem.precision().bytes();
        let takes_alpha = matches!(problem.kind(), Kind::Pointwise(_));
        Ok(CpuPlan(Arc::new(Prepared { step, info, width, takes_alpha, pool: self.pool.clone() })))
    }

    fn clone_plan(&self, plan: &CpuPlan) -> Result<CpuPlan> {
        Ok(CpuPlan(plan.0.clone()))
    }

    #[inline]
    fn plan_info<'p>(&self, plan: &'p CpuPlan) -> &'p PlanInfo {
        &plan.0.info
    }

    unsafe fn execute(&self, plan: &mut CpuPlan, operands: &Operands<'_, CpuMemory>) -> Result<()> {
        let Prepared { step, width, takes_alpha, pool, .. } = &*plan.0;
        let place = |re, im: Option<_>| {
            let whole = Place::interleaved(address(re), *width);
            Place { im: im.map_or(whole.im, address), ..whole }
        };
        let alpha = if *takes_alpha { operands.alpha } else { Complex64::ONE };
        let mut arrays = Arrays { places: PerSlot::default(), alpha };
        arrays.places[Slot::Input] = place(operands.input, operands.input_imag);
        arrays.places[Slot::Output] = place(operands.output, operands.output_imag);
        if let Some(factor) = operands.factor {
            arrays.places[Slot::Factor] = place(factor, None);
        }
        let unused = ptr::without_provenance_mut(LINE);
        let scratch = Place::interleaved(operands.workspace.map_or(unused, address), 0);
        // SAFETY: the caller vouches for the operands and the workspace.
        let run = || unsafe { step.run(&arrays, scratch.moved(0).re) };
        if step.is_threaded() {
            pool.start()?.install(run);
        } else {
            run();
        }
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

//! [`Cpu`], and its side of the backend trait. Every call has finished when it returns.

use std::fmt;
use std::num::NonZero;
use std::ptr::{self, NonNull};
use std::sync::{Arc, OnceLock};

use crossfft_core::backend::{Operands, PlanInfo, PlanOptions, RawView};
use crossfft_core::problem::{Kind, Problem};
use crossfft_core::{DeviceInfo, Engine, Error, FftBackend, Precision, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory::{CpuMemory, check_fits};
use crate::step::{Arrays, PerSlot, Place, Slot, Step};
use crate::{engine, host, pointwise};

/// More threads than this are taken for a mistake.
const MAX_THREADS: usize = 4096;

/// The host's processor.
///
/// A problem too small to gain from threads runs on the thread that calls. A larger one runs on
/// the handle's rayon pool, which starts when the first such problem is planned.
#[derive(Clone, Debug)]
pub struct Cpu {
    pool: Arc<Pool>,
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
        Self { pool: pool.clone() }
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
        Ok(Self { pool: Pool::new(threads) })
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

    fn plan(&self, problem: &Problem, _: &PlanOptions) -> Result<CpuPlan> {
        let threads = self.threads();
        let (step, table_bytes) = match (problem.kind(), problem.precision() == Precision::Single) {
            (Kind::Pointwise(op), true) => (pointwise::plan::<f32>(problem, op, threads), 0),
            (Kind::Pointwise(op), false) => (pointwise::plan::<f64>(problem, op, threads), 0),
            (_, true) => engine::plan::<f32>(problem, threads)?,
            (_, false) => engine::plan::<f64>(problem, threads)?,
        };
        check_fits(step.scratch_bytes() as u128)?;
        if step.is_threaded() {
            self.pool.start()?;
        }
        let mut explanation = String::new();
        step.explain(0, &mut explanation);
        let mut info = PlanInfo::new(Engine::Vendor, explanation.trim_end());
        (info.workspace_bytes, info.table_bytes) = (step.scratch_bytes(), table_bytes);
        let width = problem.precision().bytes();
        Ok(CpuPlan(Arc::new(Prepared { step, info, width, pool: self.pool.clone() })))
    }

    fn clone_plan(&self, plan: &CpuPlan) -> Result<CpuPlan> {
        Ok(CpuPlan(plan.0.clone()))
    }

    #[inline]
    fn plan_info<'p>(&self, plan: &'p CpuPlan) -> &'p PlanInfo {
        &plan.0.info
    }

    unsafe fn execute(&self, plan: &mut CpuPlan, operands: &Operands<'_, CpuMemory>) -> Result<()> {
        let Prepared { step, width, pool, .. } = &*plan.0;
        let place = |re, im: Option<_>| {
            let whole = Place::interleaved(address(re), *width);
            Place { im: im.map_or(whole.im, address), ..whole }
        };
        let mut arrays = Arrays { places: PerSlot::default(), alpha: operands.alpha };
        arrays.places[Slot::Input] = place(operands.input, operands.input_imag);
        arrays.places[Slot::Output] = place(operands.output, operands.output_imag);
        if let Some(factor) = operands.factor {
            arrays.places[Slot::Factor] = place(factor, None);
        }
        let unused = ptr::without_provenance_mut(crate::memory::LINE);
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

//! [`FftBackend`] and the generator's driver interface, in terms of the object model.
//!
//! A position in memory is a whole buffer and an offset in bytes, never a sub-buffer, so any
//! element-aligned offset works.

use crossfft_core::backend::{Operands, PinnedMemory, PlanInfo, PlanOptions, RawView};
use crossfft_core::formula::{Formula, FormulaPlan};
use crossfft_core::problem::Problem;
use crossfft_core::{DeviceInfo, Error, FftBackend, Result};
use crossfft_kernels::runtime::{self, Driver, GpuPlan, LoadedKernels, MAX_ARGS, Value};
use crossfft_kernels::vendor::{Call, Library};
use crossfft_kernels::{Kernel, Limits};

use crate::compile::{Compiled, Excess};
use crate::objects::{Arg, Buffer, MapFlags, MemoryFlags, cl, status};
use crate::{OpenCl, Restrictions, vkfft};

type View<'a> = RawView<'a, Buffer<u8>>;

/// A plan on an [`OpenCl`] device.
#[derive(Debug)]
pub struct OpenClPlan {
    plan: GpuPlan<OpenCl>,
    /// The same queue with lower limits, if the plan's kernels did not fit within the device's own.
    lowered: Option<OpenCl>,
    pace: Pace,
}

/// When a plan flushes its queue.
///
/// A driver may hold commands back until a flush, while the device idles. But a flush can take the
/// host longer than a small transform takes a GPU, so it is made only once enough work has been
/// queued to hide it. Every call that waits flushes by itself.
#[derive(Clone, Copy, Debug)]
struct Pace {
    runs_per_flush: usize,
    runs: usize,
}

impl Pace {
    /// The points that are worth a flush: some tens of microseconds on the fastest GPUs.
    const POINTS_PER_FLUSH: usize = 1 << 22;

    fn of(problem: &Problem) -> Self {
        let points = problem.points().saturating_mul(problem.batch_count()).max(1);
        Self { runs_per_flush: Self::POINTS_PER_FLUSH.div_ceil(points), runs: 0 }
    }

    /// Counts a run, and says whether to flush after it.
    fn is_due(&mut self) -> bool {
        self.runs += 1;
        let is_due = self.runs >= self.runs_per_flush;
        if is_due {
            self.runs = 0;
        }
        is_due
    }
}

impl OpenCl {
    /// Runs `allocate` for `bytes`, and reports a lack of memory as that, whichever call saw it.
    pub(crate) fn allocating<T>(
        &self,
        bytes: usize,
        allocate: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let lacking =
            || Error::OutOfMemory { bytes: bytes as u128, device: self.info().id.clone() };
        if bytes as u64 > self.info().max_allocation_bytes {
            return Err(lacking());
        }
        let statuses = [
            cl::CL_MEM_OBJECT_ALLOCATION_FAILURE,
            cl::CL_OUT_OF_HOST_MEMORY,
            cl::CL_OUT_OF_RESOURCES,
            cl::CL_INVALID_BUFFER_SIZE,
            cl::CL_MAP_FAILURE,
        ];
        allocate()
            .map_err(|error| if status::is_one_of(&error, &statuses) { lacking() } else { error })
    }

    /// Repeats `attempt` with lower and lower limits, which are left in `lowered`, for as long as a
    /// kernel turns out too large. Only a built one shows whether its registers and local memory fit.
    #[inline]
    fn fitting<T>(
        &self,
        lowered: &mut Option<Self>,
        mut attempt: impl FnMut(&Self) -> Result<T>,
    ) -> Result<T> {
        loop {
            let driver = lowered.as_ref().unwrap_or(self);
            let error = match attempt(driver) {
                Err(error) => error,
                done => return done,
            };
            let mut limits = driver.0.limits.clone();
            match Excess::of(&error) {
                Some(Excess::WorkItems) if limits.max_threads > 1 => limits.max_threads /= 2,
                Some(Excess::LocalMemory)
                    if 2 * limits.shared_bytes > self.0.limits.shared_bytes =>
                {
                    limits.shared_bytes -= limits.shared_bytes.div_ceil(8);
                }
                _ => return Err(error),
            }
            *lowered = Some(self.derived(None, limits));
        }
    }
}

impl FftBackend for OpenCl {
    type Memory = Buffer<u8>;
    type Plan = OpenClPlan;

    fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    fn same_queue(&self, other: &Self) -> bool {
        self.queue() == other.queue()
    }

    fn allocate(&self, bytes: usize) -> Result<Buffer<u8>> {
        self.allocating(bytes, || {
            // OpenCL has no empty buffer. On the handle's own queue the fill could be cancelled,
            // which would leave what a freed buffer held.
            Buffer::zeroed(&self.0.compiler.uploads, MemoryFlags::READ_WRITE, bytes.max(1))
        })
    }

    unsafe fn upload(&self, from: &[u8], to: View<'_>) -> Result<()> {
        to.memory.write(self.queue(), to.offset, from, &[]).map(drop)
    }

    unsafe fn download(&self, from: View<'_>, to: &mut [u8]) -> Result<()> {
        from.memory.read(self.queue(), from.offset, to, &[]).map(drop)
    }

    unsafe fn copy(&self, from: View<'_>, to: View<'_>, bytes: usize) -> Result<()> {
        let range = from.offset..from.offset + bytes;
        from.memory.copy_to(self.queue(), range, to.memory, to.offset, &[]).map(drop)
    }

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<OpenClPlan> {
        let mut lowered = None;
        let plan = self.fitting(&mut lowered, |driver| GpuPlan::new(driver, problem, options))?;
        Ok(OpenClPlan { plan, lowered, pace: Pace::of(problem) })
    }

    fn clone_plan(&self, plan: &OpenClPlan) -> Result<OpenClPlan> {
        let mut lowered = plan.lowered.as_ref().map(|own| self.derived(None, own.0.limits.clone()));
        let clone = self.fitting(&mut lowered, |driver| plan.plan.clone_for(driver))?;
        Ok(OpenClPlan { plan: clone, lowered, pace: plan.pace })
    }

    fn plan_info<'p>(&self, plan: &'p OpenClPlan) -> &'p PlanInfo {
        plan.plan.info()
    }

    unsafe fn execute(
        &self,
        plan: &mut OpenClPlan,
        operands: &Operands<'_, Buffer<u8>>,
    ) -> Result<()> {
        // Unaligned operands get kernels of their own, all built before the first is launched.
        let OpenClPlan { plan, lowered, pace } = plan;
        // SAFETY: the caller's promise.
        self.fitting(lowered, |driver| unsafe { plan.execute(driver, operands) })?;
        if pace.is_due() { self.queue().flush() } else { Ok(()) }
    }

    fn fuses_maps(&self) -> bool {
        true
    }

    fn plan_formula(&self, formula: &Formula) -> Result<FormulaPlan> {
        self.fitting(&mut None, |driver| runtime::plan_formula(driver, formula))
    }

    unsafe fn execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[View<'_>],
        scalars: &[f64],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { runtime::execute_formula(self, plan, arrays, scalars) }
    }

    fn synchronize(&self) -> Result<()> {
        self.queue().finish()
    }

    fn fork(&self) -> Result<Self> {
        self.restricted(Restrictions::new())
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<Option<PinnedMemory>> {
        if !self.0.limits.is_gpu || bytes == 0 {
            return Ok(None);
        }
        // OpenCL's only pinned memory is a mapped buffer that the driver placed on the host.
        self.allocating(bytes, || {
            let flags = MemoryFlags::READ_WRITE | MemoryFlags::ALLOC_HOST_PTR;
            let buffer = Buffer::<u8>::unfilled(self.context(), flags, bytes)?;
            let view = buffer.map_mut(self.queue(), .., MapFlags::WRITE_INVALIDATE_REGION)?;
            Ok(view.as_ptr().addr().is_multiple_of(16).then(|| Box::new(view) as PinnedMemory))
        })
    }
}

#[doc(hidden)]
impl Driver for OpenCl {
    type Kernel = Compiled;
    type VendorPlan = vkfft::Plan;

    fn limits(&self) -> &Limits {
        &self.0.limits
    }

    fn loaded_kernels(&self) -> &LoadedKernels<Compiled> {
        &self.0.compiler.loaded
    }

    fn compile(&self, kernel: &Kernel) -> Result<Compiled> {
        self.0.compiler.compile(kernel)
    }

    fn table(&self, bytes: &[u8]) -> Result<Buffer<u8>> {
        let (queue, len) = (&self.0.compiler.uploads, bytes.len().max(1));
        self.allocating(len, || Buffer::resident(queue, MemoryFlags::READ_ONLY, len, bytes))
    }

    unsafe fn launch<'a>(
        &self,
        kernel: &Compiled,
        groups: usize,
        args: impl Iterator<Item = Value<'a, Buffer<u8>>>,
    ) -> Result<()> {
        let (mut all, mut count) = ([Arg::scalar(()); 2 * MAX_ARGS], 0);
        let mut push = |arg| {
            all[count] = arg;
            count += 1;
        };
        for value in args {
            match value {
                Value::Pointer(view) => {
                    push(Arg::buffer(view.memory));
                    push(Arg::scalar(view.offset as isize as i64));
                }
                Value::Long(value) => push(Arg::scalar(value)),
                Value::Float(value) => push(Arg::scalar(value)),
                Value::Double(value) => push(Arg::scalar(value)),
            }
        }
        let shape = [groups, kernel.threads];
        // SAFETY: the caller's promise; a pointer is the two parameters that the source declares,
        // and the kernel's handle is given to nobody.
        unsafe { kernel.kernel.launch_groups(self.queue(), shape, &all[..count]) }
    }

    fn vendor(&self) -> Result<Library> {
        vkfft::library()
    }

    fn plan_vendor(&self, call: &Call) -> Result<(vkfft::Plan, usize)> {
        vkfft::Plan::new(self, call)
    }

    unsafe fn run_vendor(
        &self,
        plan: &mut vkfft::Plan,
        input: View<'_>,
        output: View<'_>,
        _: Option<View<'_>>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { plan.run(self, input, output) }
    }

    fn is_aligned(view: View<'_>, bytes: usize) -> bool {
        view.offset.is_multiple_of(bytes) && view.memory.memory().is_aligned(bytes)
    }
}

#[cfg(test)]
mod tests {
    use crossfft_core::{Complex32, Engine, Fft};
    use crossfft_kernels::Dialect;

    use super::*;

    #[test]
    #[ignore = "needs a device with small groups; .ci/oclgrind runs it on one"]
    fn kernels_that_turn_out_too_large_are_planned_again() -> Result<()> {
        let boastful = OpenCl::new(0)?.derived(None, Limits::h100(Dialect::OpenCl));
        let problem = "fft:f32:2/5120/5120:5120/1/1".parse()?;
        let mut options = PlanOptions::default();
        options.engine = Engine::Generated;
        let first_try = GpuPlan::new(&boastful, &problem, &options).unwrap_err();
        assert!(Excess::of(&first_try).is_some(), "{first_try}");

        let fft = Fft::complex([2, 5120]).axes([1]).engine(Engine::Generated);
        let (ones, mut spectra) = (vec![Complex32::ONE; 10240], vec![Complex32::I; 10240]);
        fft.plan(&boastful)?.forward_into(&ones, &mut spectra)?;
        let expected = |bin: usize| if bin.is_multiple_of(5120) { 5120.0 } else { 0.0 };
        assert!(spectra.iter().enumerate().all(|(bin, x)| (x - expected(bin)).norm() < 0.01));
        Ok(())
    }
}

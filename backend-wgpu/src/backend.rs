//! [`FftBackend`], and the generator's driver interface.

use std::convert::Infallible;
use std::sync::Arc;

use crossfft_core::backend::{Operands, Pending, PlanInfo, PlanOptions};
use crossfft_core::formula::{Formula, FormulaPlan};
use crossfft_core::problem::Problem;
use crossfft_core::{DeviceInfo, Error, FftBackend, Result};
use crossfft_kernels::Limits;
use crossfft_kernels::runtime::{Driver, LoadedKernels, Value};
use crossfft_kernels::vendor::{Call, Library};

use crate::copy::Place;
use crate::gpu::Waiting;
use crate::kernel::Kernel;
use crate::memory::View;
use crate::transfer::blocking;
use crate::{Wgpu, WgpuMemory, WgpuPlan, formula};

fn place(view: View<'_>) -> Place<'_> {
    (view.memory, view.offset as u64)
}

impl FftBackend for Wgpu {
    type Memory = WgpuMemory;
    type Plan = WgpuPlan;

    fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    fn same_queue(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn allocate(&self, bytes: usize) -> Result<WgpuMemory> {
        let allocate = || self.gpu().allocate(bytes as u64);
        match allocate() {
            // A buffer that has been dropped is freed only once the work on it is seen to be done.
            Err(Error::OutOfMemory { .. }) if self.synchronize().is_ok() => allocate(),
            outcome => outcome,
        }
    }

    unsafe fn upload(&self, from: &[u8], to: View<'_>) -> Result<()> {
        self.write(from, place(to))
    }

    unsafe fn download(&self, from: View<'_>, to: &mut [u8]) -> Result<()> {
        blocking(self.read(place(from), to, Waiting::Blocking))
    }

    unsafe fn download_async<'a>(&'a self, from: View<'a>, to: &'a mut [u8]) -> Pending<'a> {
        Box::pin(self.read(place(from), to, Waiting::Async))
    }

    unsafe fn copy(&self, from: View<'_>, to: View<'_>, bytes: usize) -> Result<()> {
        self.copy_bytes(place(from), place(to), bytes as u64)
    }

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<WgpuPlan> {
        WgpuPlan::new(self, problem, options)
    }

    fn clone_plan(&self, plan: &WgpuPlan) -> Result<WgpuPlan> {
        plan.clone_for(self)
    }

    fn plan_info<'p>(&self, plan: &'p WgpuPlan) -> &'p PlanInfo {
        &plan.info
    }

    unsafe fn execute(
        &self,
        plan: &mut WgpuPlan,
        operands: &Operands<'_, WgpuMemory>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        self.0.queue.all_or_nothing(|| unsafe { plan.run(self, operands, [0; 3]) })
    }

    fn fuses_maps(&self) -> bool {
        true
    }

    fn plan_formula(&self, formula: &Formula) -> Result<FormulaPlan> {
        formula::plan(self, formula)
    }

    unsafe fn execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[View<'_>],
        scalars: &[f64],
    ) -> Result<()> {
        formula::run(self, plan, arrays, scalars)
    }

    fn synchronize(&self) -> Result<()> {
        blocking(self.0.queue.finish(Waiting::Blocking))
    }

    fn synchronize_async(&self) -> Pending<'_> {
        Box::pin(self.0.queue.finish(Waiting::Async))
    }
}

#[doc(hidden)]
impl Driver for Wgpu {
    type Kernel = Kernel;
    type VendorPlan = Infallible;

    fn limits(&self) -> &Limits {
        &self.0.limits
    }

    fn loaded_kernels(&self) -> &LoadedKernels<Kernel> {
        &self.0.kernels
    }

    fn compile(&self, kernel: &crossfft_kernels::Kernel) -> Result<Kernel> {
        Ok(Kernel::new(Arc::clone(&kernel.program)))
    }

    fn table(&self, bytes: &[u8]) -> Result<WgpuMemory> {
        if bytes.len() as u64 > self.gpu().binding_bytes() {
            return Err(self.gpu().too_large("the table of a plan", bytes.len() as u64));
        }
        let memory = self.filled(bytes)?;
        // Until the next submission, wgpu holds the table and a copy of it.
        self.0.queue.submit(|_| ()).map(|()| memory)
    }

    unsafe fn launch<'a>(
        &self,
        kernel: &Kernel,
        groups: usize,
        args: impl Iterator<Item = Value<'a, WgpuMemory>>,
    ) -> Result<()> {
        self.dispatch(kernel, 0..groups, &Vec::from_iter(args))
    }

    fn vendor(&self) -> Result<Library> {
        Err(no_vendor())
    }

    fn plan_vendor(&self, _: &Call) -> Result<(Infallible, usize)> {
        Err(no_vendor())
    }

    unsafe fn run_vendor(
        &self,
        plan: &mut Infallible,
        _: View<'_>,
        _: View<'_>,
        _: Option<View<'_>>,
    ) -> Result<()> {
        match *plan {}
    }
}

fn no_vendor() -> Error {
    Error::Unsupported("wgpu has no vendor's library; use the engine auto or generated".into())
}

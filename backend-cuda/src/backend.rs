//! [`Cuda`] as a backend, and as the driver under the plans that the GPU backends share.

use crossfft_core::backend::{Operands, PinnedMemory, PlanInfo, PlanOptions, RawView};
use crossfft_core::formula::{Formula, FormulaPlan};
use crossfft_core::problem::Problem;
use crossfft_core::{DeviceInfo, FftBackend, Result};
use crossfft_kernels::runtime::{self, Driver, GpuPlan, LoadedKernels, Value};
use crossfft_kernels::vendor::{Call, Library};
use crossfft_kernels::{Kernel, Limits};
use cudarc::driver::sys;

use crate::call::call;
use crate::cufft::{self, CufftPlan};
use crate::kernel::CudaKernel;
use crate::memory::{CudaMemory, Pinned, address};
use crate::{Cuda, nvrtc};

/// A plan on a [`Cuda`] device.
#[derive(Debug)]
pub struct CudaPlan(GpuPlan<Cuda>);

impl FftBackend for Cuda {
    type Memory = CudaMemory;
    type Plan = CudaPlan;

    fn info(&self) -> &DeviceInfo {
        &self.context().info
    }

    #[inline]
    fn same_queue(&self, other: &Self) -> bool {
        self.0.stream == other.0.stream
    }

    fn allocate(&self, bytes: usize) -> Result<CudaMemory> {
        CudaMemory::zeroed(self, bytes)
    }

    unsafe fn upload(&self, from: &[u8], to: RawView<'_, CudaMemory>) -> Result<()> {
        let stream = self.enter_uncaptured("copy from the host")?;
        // SAFETY: the caller's promise; `from` is borrowed until the copy has ended.
        unsafe {
            call!(cuMemcpyHtoDAsync_v2(address(to), from.as_ptr().cast(), from.len(), stream))?;
            call!(cuStreamSynchronize(stream))
        }
    }

    unsafe fn download(&self, from: RawView<'_, CudaMemory>, to: &mut [u8]) -> Result<()> {
        let stream = self.enter_uncaptured("copy to the host")?;
        // SAFETY: the caller's promise; `to` is borrowed until the copy has ended.
        unsafe {
            call!(cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), address(from), to.len(), stream))?;
            call!(cuStreamSynchronize(stream))
        }
    }

    unsafe fn copy(
        &self,
        from: RawView<'_, CudaMemory>,
        to: RawView<'_, CudaMemory>,
        bytes: usize,
    ) -> Result<()> {
        let stream = self.enter()?;
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemcpyDtoDAsync_v2(address(to), address(from), bytes, stream)) }?;
        self.record_uses([from, to])
    }

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<Self::Plan> {
        self.enter_to_make("plan")?;
        GpuPlan::new(self, problem, options).map(CudaPlan)
    }

    fn clone_plan(&self, plan: &Self::Plan) -> Result<Self::Plan> {
        self.enter_to_make("plan")?;
        plan.0.clone_for(self).map(CudaPlan)
    }

    fn destroy_plan(&self, plan: Self::Plan) -> Result<()> {
        plan.0.destroy(self)
    }

    #[inline]
    fn plan_info<'p>(&self, plan: &'p Self::Plan) -> &'p PlanInfo {
        plan.0.info()
    }

    unsafe fn execute(
        &self,
        plan: &mut Self::Plan,
        operands: &Operands<'_, CudaMemory>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let queued = unsafe { plan.0.execute(self, operands) };
        let Operands { input, input_imag, output, output_imag, factor, workspace, .. } = *operands;
        let others = [input_imag, output_imag, factor, workspace].into_iter().flatten();
        queued.and(self.record_uses([input, output].into_iter().chain(others)))
    }

    fn fuses_maps(&self) -> bool {
        true
    }

    fn plan_formula(&self, formula: &Formula) -> Result<FormulaPlan> {
        self.enter_to_make("plan")?;
        runtime::plan_formula(self, formula)
    }

    unsafe fn execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[RawView<'_, CudaMemory>],
        scalars: &[f64],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let queued = unsafe { runtime::execute_formula(self, plan, arrays, scalars) };
        queued.and(self.record_uses(arrays.iter().copied()))
    }

    fn synchronize(&self) -> Result<()> {
        let stream = self.enter_uncaptured("wait")?;
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamSynchronize(stream)) }
    }

    fn fork(&self) -> Result<Self> {
        Self::on_new_stream(&self.0.gpu)
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<Option<PinnedMemory>> {
        Ok(if bytes == 0 { None } else { Some(Box::new(Pinned::zeroed(self, bytes)?)) })
    }
}

#[doc(hidden)]
impl Driver for Cuda {
    type Kernel = CudaKernel;
    type VendorPlan = CufftPlan;

    fn limits(&self) -> &Limits {
        &self.context().limits
    }

    fn loaded_kernels(&self) -> &LoadedKernels<CudaKernel> {
        &self.0.gpu.kernels
    }

    fn compiler(&self) -> Result<()> {
        nvrtc::check_target(self.context().architecture, self.context().driver_major)
    }

    fn compile(&self, kernel: &Kernel) -> Result<CudaKernel> {
        self.enter_uncaptured("plan")?;
        CudaKernel::new(self.context(), kernel)
    }

    fn table(&self, bytes: &[u8]) -> Result<CudaMemory> {
        CudaMemory::table(self, bytes)
    }

    #[inline]
    fn is_recording(&self) -> Result<bool> {
        self.is_capturing()
    }

    fn counters(&self, bytes: usize) -> Result<CudaMemory> {
        CudaMemory::counters(self, bytes)
    }

    #[inline]
    unsafe fn launch<'a>(
        &self,
        kernel: &CudaKernel,
        groups: usize,
        args: impl Iterator<Item = Value<'a, CudaMemory>>,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the context is bound.
        unsafe { kernel.launch(self.enter()?, groups, args) }
    }

    fn vendor(&self) -> Result<Library> {
        cufft::check_version(self.context().driver_major).map(|()| Library::CUFFT)
    }

    fn plan_vendor(&self, call: &Call) -> Result<(CufftPlan, usize)> {
        self.enter_uncaptured("plan")?;
        CufftPlan::new(self, call)
    }

    fn destroy_vendor(&self, mut plan: CufftPlan) -> Result<()> {
        plan.destroy()
    }

    #[inline]
    unsafe fn run_vendor(
        &self,
        plan: &mut CufftPlan,
        input: RawView<'_, CudaMemory>,
        output: RawView<'_, CudaMemory>,
        workspace: Option<RawView<'_, CudaMemory>>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { plan.run(address(input), address(output), workspace.map_or(0, address)) }
    }

    #[inline]
    fn is_aligned(view: RawView<'_, CudaMemory>, bytes: usize) -> bool {
        address(view) & (bytes as u64 - 1) == 0
    }
}

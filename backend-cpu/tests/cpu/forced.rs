//! The CPU, made to plan one problem by a given candidate, so that the suite can check any of them.

use std::ptr::NonNull;

use crossfft_core::backend::{Operands, PlanInfo, PlanOptions, RawView};
use crossfft_core::problem::Problem;
use crossfft_core::{DeviceInfo, FftBackend, Result};
use crossfft_cpu::internals::Candidate;
use crossfft_cpu::{Cpu, CpuMemory, CpuPlan};

#[derive(Clone, Debug)]
pub struct Forced {
    pub cpu: Cpu,
    pub candidate: Candidate,
}

type View<'a> = RawView<'a, CpuMemory>;

impl FftBackend for Forced {
    type Memory = CpuMemory;
    type Plan = CpuPlan;

    fn plan(&self, problem: &Problem, _: &PlanOptions) -> Result<CpuPlan> {
        assert_eq!(problem, self.candidate.problem(), "the check plans only its own problem");
        self.candidate.plan()
    }

    fn info(&self) -> &DeviceInfo {
        self.cpu.info()
    }

    fn same_queue(&self, _: &Self) -> bool {
        true
    }

    fn allocate(&self, bytes: usize) -> Result<CpuMemory> {
        self.cpu.allocate(bytes)
    }

    unsafe fn upload(&self, from: &[u8], to: View) -> Result<()> {
        // SAFETY: the CPU's method asks just what this one does.
        unsafe { self.cpu.upload(from, to) }
    }

    unsafe fn download(&self, from: View, to: &mut [u8]) -> Result<()> {
        // SAFETY: as for `upload`.
        unsafe { self.cpu.download(from, to) }
    }

    unsafe fn copy(&self, from: View, to: View, bytes: usize) -> Result<()> {
        // SAFETY: as for `upload`.
        unsafe { self.cpu.copy(from, to, bytes) }
    }

    fn clone_plan(&self, plan: &CpuPlan) -> Result<CpuPlan> {
        self.cpu.clone_plan(plan)
    }

    fn plan_info<'p>(&self, plan: &'p CpuPlan) -> &'p PlanInfo {
        self.cpu.plan_info(plan)
    }

    unsafe fn execute(&self, plan: &mut CpuPlan, operands: &Operands<'_, CpuMemory>) -> Result<()> {
        // SAFETY: as for `upload`.
        unsafe { self.cpu.execute(plan, operands) }
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    unsafe fn borrow_host(&self, start: NonNull<u8>, bytes: usize) -> Option<CpuMemory> {
        // SAFETY: as for `upload`.
        unsafe { self.cpu.borrow_host(start, bytes) }
    }
}

//! The least that an outsider's backend can be. It takes only basic problems and has memory of its
//! own, so everything else in the suite goes through composition and staging.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crossfft::backend::{Operands, PlanInfo, PlanOptions, RawView};
use crossfft::cpu::{Cpu, CpuMemory, CpuPlan};
use crossfft::problem::Problem;
use crossfft::{Call, Complex32, DeviceInfo, Error, Fft, FftBackend, Result};
use crossfft_conformance::{Outcome, Suite, Tier, run_all};

use crate::assert_fails;

#[derive(Clone, Debug)]
pub struct Minimal(Cpu, DeviceInfo, Arc<AtomicUsize>);

impl Minimal {
    pub fn new() -> Self {
        let cpu = Cpu::with_threads(1).unwrap();
        Self(cpu.clone(), cpu.info().clone(), Arc::default())
    }

    /// The problems that it and its clones have been asked to plan.
    pub fn planned(&self) -> usize {
        self.2.load(Ordering::Relaxed)
    }
}

type Raw<'a> = RawView<'a, CpuMemory>;

impl FftBackend for Minimal {
    type Memory = CpuMemory;
    type Plan = CpuPlan;

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<CpuPlan> {
        self.2.fetch_add(1, Ordering::Relaxed);
        match problem.is_basic() {
            true => self.0.plan(problem, options),
            false => Err(Error::Unsupported(format!("{problem} is not basic"))),
        }
    }

    fn info(&self) -> &DeviceInfo {
        &self.1
    }

    fn same_queue(&self, _: &Self) -> bool {
        true
    }

    fn allocate(&self, bytes: usize) -> Result<CpuMemory> {
        self.0.allocate(bytes)
    }

    unsafe fn upload(&self, from: &[u8], to: Raw<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.upload(from, to) }
    }

    unsafe fn download(&self, from: Raw<'_>, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.download(from, to) }
    }

    unsafe fn copy(&self, from: Raw<'_>, to: Raw<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.copy(from, to, bytes) }
    }

    fn clone_plan(&self, plan: &CpuPlan) -> Result<CpuPlan> {
        self.0.clone_plan(plan)
    }

    fn plan_info<'p>(&self, plan: &'p CpuPlan) -> &'p PlanInfo {
        self.0.plan_info(plan)
    }

    unsafe fn execute(&self, plan: &mut CpuPlan, operands: &Operands<'_, CpuMemory>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.execute(plan, operands) }
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}

#[test]
fn it_passes_the_suite() {
    let suite = Suite::new(&Minimal::new());
    let mut cases = suite.clone().tier(Tier::Exhaustive).cases();
    let group_matters = |group: &str| ["builder", "drawn", "ops", "sharing"].contains(&group);
    cases.retain(|case| case.tier() == Tier::Smoke || group_matters(case.group()));
    run_all(&cases, 1, |case, report| {
        assert!(!matches!(report.outcome, Outcome::Failed(_)), "{}: {report:?}", case.name());
    });
}

#[test]
fn its_composed_steps_are_explained() -> Result<()> {
    let fft = Fft::complex([8]).prepare([Call::FORWARD_INTO.split_input()]);
    let text = fft.plan::<f32, _>(&Minimal::new())?.explain();
    assert!(text.starts_with("fft:f32::8/1/1:splitin on cpu"), "{text}");
    assert!(text.contains("step 2: fft:f32::8/1/1:inplace from output to output"), "{text}");
    Ok(())
}

#[test]
fn long_rows_are_staged_without_their_gaps() -> Result<()> {
    const ROW: usize = 1 << 14;
    let fft = Fft::complex([3, ROW]).axes([1]).signal_strides([-(ROW as isize) - 1, 1]);
    let mut data = vec![Complex32::ONE; 3 * ROW + 2];
    fft.plan(&Minimal::new())?.forward(&mut data)?;
    for row in data.chunks(ROW + 1) {
        assert_eq!(row[0].re, ROW as f32);
        assert!(row[1..ROW].iter().all(|bin| bin.norm() < 1e-2));
        assert!(row[ROW..].iter().all(|&gap| gap == Complex32::ONE));
    }
    Ok(())
}

#[test]
fn f64_is_refused_without_it() {
    let mut device = Minimal::new();
    (device.1.supports_f64, device.1.name) = (false, "narrow".into());
    assert_fails(Fft::real([8]).plan::<f64, _>(&device), "cpu (narrow) has no f64");
}

//! Shows that the suite can fail: a backend of our own, which is the CPU with one planted fault,
//! must be caught by the smoke tier, for the right reason, and again by replaying what it printed.

use std::f32::consts::TAU;

use crossfft::backend::{Operands, PlanInfo, PlanOptions, RawView};
use crossfft::cpu::{Cpu, CpuMemory, CpuPlan};
use crossfft::problem::{Dim, Kind, Placement, Problem, Scaling};
use crossfft::{Complex64, DeviceInfo, FftBackend, Result};
use crossfft_conformance::{Case, Outcome, Suite, Tier};
use libtest_mimic::{Failed, Trial};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    None,
    WrongSign,
    WrongScale,
    LastItemSkipped,
    InputOverwritten,
    SingleTwiddles,
    WritesPastTheEnd,
    ItemsMixed,
    BitsVary,
}

pub fn trials() -> Vec<Trial> {
    let caught = [
        (Fault::WrongSign, "over the bound"),
        (Fault::WrongScale, "over the bound"),
        (Fault::LastItemSkipped, "NaN"),
        (Fault::InputOverwritten, "the input was written"),
        (Fault::SingleTwiddles, "over the bound"),
        (Fault::WritesPastTheEnd, "guard of the output was written"),
        (Fault::ItemsMixed, "NaN and 1e30 in other items"),
        (Fault::BitsVary, "different bits"),
    ];
    let control = Trial::test("faults/None", || match failure(&suite(Fault::None).cases()) {
        Some(reason) => Err(reason.into()),
        None => Ok(()),
    });
    let trial =
        |(fault, sign)| Trial::test(format!("faults/{fault:?}"), move || is_caught(fault, sign));
    caught.into_iter().map(trial).chain([control]).collect()
}

fn suite(fault: Fault) -> Suite<Faulty> {
    Suite::new(&Faulty { cpu: Cpu::new(), fault }).tier(Tier::Smoke)
}

/// The first failure among the cases that check one problem against the oracle.
fn failure(cases: &[Case]) -> Option<String> {
    cases.iter().filter(|case| ["smoke", "replay"].contains(&case.group())).find_map(|case| {
        match case.run().outcome {
            Outcome::Failed(reason) => Some(reason),
            _ => None,
        }
    })
}

fn is_caught(fault: Fault, sign: &str) -> std::result::Result<(), Failed> {
    let suite = suite(fault);
    let reason = failure(&suite.cases()).ok_or("the suite passed")?;
    let (_, problem) = reason.split_once("replay: ").ok_or("the failure has no replay line")?;
    assert!(reason.contains(sign), "{reason}");
    assert_eq!(failure(&[suite.replay(problem)?]), Some(reason));
    Ok(())
}

#[derive(Clone, Debug)]
struct Faulty {
    cpu: Cpu,
    fault: Fault,
}

struct FaultyPlan {
    inner: CpuPlan,
    problem: Problem,
    runs: u8,
}

type Raw<'a> = RawView<'a, CpuMemory>;

impl Faulty {
    /// The faults that come after a correct run, on packed complex rows out of place.
    ///
    /// # Safety
    /// The operands are the problem's, with the guards that the suite's runner puts round them.
    unsafe fn damage(
        &self,
        problem: &Problem,
        runs: u8,
        input: Raw<'_>,
        output: Raw<'_>,
    ) -> Result<()> {
        let (n, size) = (problem.points(), 2 * problem.precision().bytes());
        let read = |from: Raw<'_>, bytes: &mut [u8]| {
            // SAFETY: each call stays within an operand.
            unsafe { self.cpu.download(from, bytes) }
        };
        let write = |to: Raw<'_>, bytes: &[u8]| {
            // SAFETY: each call stays within an operand and its guard.
            unsafe { self.cpu.upload(bytes, to) }
        };
        let mut first = [0; 4];
        read(output, &mut first)?;
        let end = output.moved(problem.output_reach().end * size as isize);
        match self.fault {
            Fault::InputOverwritten => write(input, &[0; 4]),
            Fault::WritesPastTheEnd => write(end, &[0; 4]),
            Fault::BitsVary => write(output, &[first[0] ^ (runs % 2)]),
            Fault::ItemsMixed if f32::from_ne_bytes(first).is_nan() => {
                write(output.moved((n * size) as isize), &first)
            }
            Fault::SingleTwiddles if size == 16 => {
                let mut row = vec![Complex64::ZERO; n];
                read(input, bytemuck::cast_slice_mut(&mut row))?;
                let twiddle = |power: usize| (-TAU * (power % n) as f32 / n as f32).sin_cos();
                let term = |x: &Complex64, (sin, cos): (f32, f32)| {
                    x * Complex64::new(cos.into(), sin.into())
                };
                let bin = |k| row.iter().enumerate().map(|(j, x)| term(x, twiddle(j * k))).sum();
                write(output, bytemuck::cast_slice(&(0..n).map(bin).collect::<Vec<Complex64>>()))
            }
            _ => Ok(()),
        }
    }
}

impl FftBackend for Faulty {
    type Memory = CpuMemory;
    type Plan = FaultyPlan;

    fn info(&self) -> &DeviceInfo {
        self.cpu.info()
    }

    fn same_queue(&self, other: &Self) -> bool {
        self.cpu.same_queue(&other.cpu)
    }

    fn allocate(&self, bytes: usize) -> Result<CpuMemory> {
        self.cpu.allocate(bytes)
    }

    unsafe fn upload(&self, from: &[u8], to: Raw<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.cpu.upload(from, to) }
    }

    unsafe fn download(&self, from: Raw<'_>, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.cpu.download(from, to) }
    }

    unsafe fn copy(&self, from: Raw<'_>, to: Raw<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.cpu.copy(from, to, bytes) }
    }

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<FaultyPlan> {
        let builder = problem.to_builder();
        let planned = match (self.fault, problem.batch()) {
            (Fault::WrongSign, _) if problem.kind() == Kind::Forward => builder.kind(Kind::Inverse),
            (Fault::WrongScale, _) if problem.scaling() == Scaling::Full => {
                builder.scaling(Scaling::Ortho)
            }
            (Fault::LastItemSkipped, [dim]) => {
                builder.batch([Dim::new(dim.len - 1, dim.input.stride, dim.output.stride)])
            }
            _ => builder,
        };
        let inner = self.cpu.plan(&planned.build()?, options)?;
        Ok(FaultyPlan { inner, problem: problem.clone(), runs: 0 })
    }

    fn clone_plan(&self, plan: &FaultyPlan) -> Result<FaultyPlan> {
        let inner = self.cpu.clone_plan(&plan.inner)?;
        Ok(FaultyPlan { inner, problem: plan.problem.clone(), runs: 0 })
    }

    fn plan_info<'p>(&self, plan: &'p FaultyPlan) -> &'p PlanInfo {
        self.cpu.plan_info(&plan.inner)
    }

    unsafe fn execute(&self, plan: &mut FaultyPlan, on: &Operands<'_, CpuMemory>) -> Result<()> {
        // SAFETY: the caller's promise; the inner problem reaches no further than the outer.
        unsafe { self.cpu.execute(&mut plan.inner, on) }?;
        plan.runs = plan.runs.wrapping_add(1);
        let problem = &plan.problem;
        let rows = matches!((problem.batch(), problem.axes()), ([_], [axis]) if *axis == Dim::new(axis.len, 1, 1));
        if rows && problem.kind() == Kind::Forward && problem.placement() != Placement::InPlace {
            // SAFETY: `failure` runs only the cases that have those guards.
            unsafe { self.damage(problem, plan.runs, on.input, on.output) }?;
        }
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        self.cpu.synchronize()
    }
}

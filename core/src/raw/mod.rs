//! Checked execution of any [`Problem`]: the untyped layer that every typed plan sits on.
//!
//! It is for those who test a backend or build a new operation. Everyone else wants
//! [`Fft`](crate::Fft).

mod family;
mod set;

pub(crate) use set::{PlanSet, option_methods, plan_methods};

use crate::backend::{PlanInfo, PlanOptions};
use crate::problem::Problem;
pub use crate::program::Arguments;
use crate::program::Program;
use crate::{FftBackend, Result};

/// A plan for one [`Problem`]. If the backend declines the problem, the plan composes it from
/// simpler ones, so every backend runs every problem.
#[derive(Debug)]
pub struct RawPlan<B: FftBackend> {
    set: PlanSet<B>,
    problem: Problem,
    info: PlanInfo,
}

impl<B: FftBackend> RawPlan<B> {
    /// Plans a problem.
    pub fn new(device: &B, problem: &Problem, options: &PlanOptions) -> Result<Self> {
        let program = Program::new(device, problem, options)?;
        let (mut set, info) = (PlanSet::new(device, options), program.info.clone());
        set.prepare(0, |_, _| Ok(program))?;
        Ok(Self { set, problem: problem.clone(), info })
    }

    /// Checks the arguments and runs the plan. Results in device memory are queued; results on the
    /// host are complete on return.
    #[inline(always)]
    pub fn execute(&mut self, arguments: Arguments<'_, B>) -> Result<()> {
        self.set.run_inlined(0, arguments)
    }

    /// The problem that was planned.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// What the plan needs and how it works, over all its steps.
    pub fn info(&self) -> &PlanInfo {
        &self.info
    }

    /// A second plan, for another thread, that shares this one's kernels and tables.
    pub fn try_clone(&self) -> Result<Self> {
        let set = self.set.try_clone()?;
        Ok(Self { set, problem: self.problem.clone(), info: self.info.clone() })
    }

    /// Waits for the work queued on the device, then frees the plan, with the error that dropping
    /// it would hide.
    pub fn destroy(self) -> Result<()> {
        self.set.destroy()
    }

    plan_methods!();
}

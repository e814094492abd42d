//! Checked execution of any [`Problem`]: the untyped layer that every typed plan sits on.
//!
//! It is for those who test a backend or build a new operation. Everyone else wants
//! [`Fft`](crate::Fft).

mod family;
mod set;

pub(crate) use set::{PlanSet, option_methods, plan_methods};

use crate::backend::{Operands, PlanInfo, PlanOptions};
use crate::mapped::narrow_program;
use crate::problem::Problem;
pub use crate::program::Arguments;
use crate::program::Program;
use crate::{FftBackend, Result, Storage};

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
        Self::of(device, problem, options, Program::new(device, problem, options)?)
    }

    /// Plans a transform in `f32` whose input holds numbers of `I` and whose output holds numbers of
    /// `O`. They are real types, such as `i16` or `f16`, and pair up on a side that is complex.
    /// Strides count stored elements.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) unless the problem is out of place and not split,
    /// and `O` is a float.
    pub fn with_storage<I: Storage<Computed = f32>, O: Storage<Computed = f32>>(
        device: &B,
        problem: &Problem,
        options: &PlanOptions,
    ) -> Result<Self> {
        let formats = [I::STORAGE_FORMAT, O::STORAGE_FORMAT];
        Self::of(device, problem, options, narrow_program(device, problem, options, formats)?)
    }

    fn of(
        device: &B,
        problem: &Problem,
        options: &PlanOptions,
        program: Program<B>,
    ) -> Result<Self> {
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

    /// Queues one run on bare memory, for a caller that learns the types of its arrays at run time.
    /// The plan's own workspace serves unless `operands` has one.
    ///
    /// # Safety
    /// As for [`FftBackend::execute`], but that the workspace may be absent.
    pub unsafe fn execute_unchecked(&mut self, operands: &Operands<'_, B::Memory>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.set.run_unchecked(0, operands) }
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

//! The plan of the GPU backends.

use std::fmt;

use crossfft_core::backend::{Operands, PlanInfo, RawView};
use crossfft_core::problem::{Domain, Problem};
use crossfft_core::{Engine, Error, Result};

use super::Driver;
use super::bound::Bound;
use super::choice::Choice;
use crate::{Limits, Recipe, unaligned_recipe, vendor};

/// Everything needed to run one problem on one queue of a [`Driver`].
pub struct GpuPlan<D: Driver> {
    bound: Bound<D>,
    problem: Problem,
    info: PlanInfo,
    /// The alignment that `bound` needs of the input, the output and the factor.
    alignment: [usize; 3],
    /// For operands that lack it: a slower plan, with a workspace of its own. It is made
    /// on first use, so that aligned callers do not pay for it.
    unaligned: Option<(Bound<D>, D::Memory)>,
}

impl<D: Driver> GpuPlan<D> {
    /// The plan of a pointwise problem.
    pub(super) fn pointwise(driver: &D, problem: &Problem) -> Result<Self> {
        let info = PlanInfo::new(Engine::Generated, format!("one pointwise kernel: {problem}"));
        Ok(Self::assemble(Bound::pointwise(driver, problem)?, problem, info, [1; 3]))
    }

    /// Adds a line to its explanation.
    pub(super) fn explained(mut self, line: &str) -> Self {
        self.info.explanation += &format!("\n{line}");
        self
    }

    /// A plan that runs one of the problem's [candidates](crate::candidates).
    pub fn with_recipe(driver: &D, problem: &Problem, recipe: Recipe) -> Result<Self> {
        Self::build(driver, problem, Choice::Generated(recipe.into()))
    }

    pub(super) fn build(driver: &D, problem: &Problem, choice: Choice) -> Result<Self> {
        Ok(match choice {
            Choice::Generated(recipe) => {
                let info = PlanInfo::new(Engine::Generated, &recipe.explanation);
                let [input, output] = problem.stride_bytes();
                let factor = problem.factor_domain().map_or(1, Domain::parts);
                let alignment = [input, output, factor * problem.precision().bytes()];
                Self::assemble(Bound::generated(driver, &recipe)?, problem, info, alignment)
            }
            Choice::Vendor(lowering) => {
                let info = PlanInfo::new(Engine::Vendor, lowering.to_string());
                let [input, output] = lowering.alignment();
                Self::assemble(Bound::vendor(driver, lowering)?, problem, info, [input, output, 1])
            }
        })
    }

    fn assemble(
        bound: Bound<D>,
        problem: &Problem,
        mut info: PlanInfo,
        alignment: [usize; 3],
    ) -> Self {
        info.workspace_bytes = bound.workspace_bytes;
        info.table_bytes = bound.table_bytes();
        Self { bound, problem: problem.clone(), info, alignment, unaligned: None }
    }

    /// Implements [`FftBackend::clone_plan`](crossfft_core::FftBackend::clone_plan).
    pub fn clone_for(&self, driver: &D) -> Result<Self> {
        let bound = self.bound.clone_for(driver)?;
        Ok(Self::assemble(bound, &self.problem, self.info.clone(), self.alignment))
    }

    /// Implements [`FftBackend::destroy_plan`](crossfft_core::FftBackend::destroy_plan).
    pub fn destroy(self, driver: &D) -> Result<()> {
        let unaligned = self.unaligned.map_or(Ok(()), |(bound, _)| bound.destroy(driver));
        self.bound.destroy(driver).and(unaligned)
    }

    /// Implements [`FftBackend::plan_info`](crossfft_core::FftBackend::plan_info).
    pub fn info(&self) -> &PlanInfo {
        &self.info
    }

    /// Implements [`FftBackend::execute`](crossfft_core::FftBackend::execute).
    ///
    /// # Safety
    /// As for that method.
    #[inline]
    pub unsafe fn execute(&mut self, driver: &D, operands: &Operands<'_, D::Memory>) -> Result<()> {
        let [input, output, factor] = self.alignment;
        if D::is_aligned(operands.input, input)
            && D::is_aligned(operands.output, output)
            && operands.factor.is_none_or(|view| D::is_aligned(view, factor))
        {
            // SAFETY: the caller's promise, and the alignment just checked.
            unsafe { self.bound.run(driver, operands) }
        } else {
            // SAFETY: the caller's promise.
            unsafe { self.execute_unaligned(driver, operands) }
        }
    }

    #[cold]
    unsafe fn execute_unaligned(
        &mut self,
        driver: &D,
        operands: &Operands<'_, D::Memory>,
    ) -> Result<()> {
        let (bound, workspace) = match &mut self.unaligned {
            Some(made) => made,
            none => {
                let bound = if self.info.engine == Engine::Generated {
                    let load = |limits: &Limits| {
                        Bound::generated(driver, &unaligned_recipe(&self.problem, limits)?)
                    };
                    or_without_clusters(load(driver.limits()), driver.limits(), load)?
                } else {
                    Bound::vendor(driver, vendor::lower(&self.problem, &driver.vendor()?, false)?)?
                };
                let workspace = driver.allocate(bound.workspace_bytes)?;
                none.insert((bound, workspace))
            }
        };
        let mut operands = *operands;
        operands.workspace = Some(RawView::new(workspace, 0));
        // SAFETY: the caller's promise; this program needs no more alignment than a real number has.
        unsafe { bound.run(driver, &operands) }
    }
}

/// Only a loaded kernel shows whether its clusters fit: a partition of a GPU has fewer units in
/// each bank than the whole. `again` repeats the `first` attempt, within other limits.
pub(super) fn or_without_clusters<T>(
    first: Result<T>,
    limits: &Limits,
    again: impl FnOnce(&Limits) -> Result<T>,
) -> Result<T> {
    match first {
        Err(Error::Unsupported(_)) if limits.max_cluster > 1 => {
            again(&Limits { max_cluster: 1, ..limits.clone() })
        }
        first => first,
    }
}

impl<D: Driver> fmt::Debug for GpuPlan<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plan = f.debug_struct("GpuPlan");
        plan.field("problem", &self.problem).field("info", &self.info).finish_non_exhaustive()
    }
}

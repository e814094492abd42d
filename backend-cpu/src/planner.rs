//! From a problem to its plan: choose a recipe, then build it.

use std::sync::Arc;

use crossfft_core::Result;
use crossfft_core::backend::PlanOptions;
use crossfft_core::problem::{Kind, Problem};

use crate::isa::InstructionSet;
use crate::memory::check_fits;
use crate::plan::CpuPlan;
use crate::recipe::Recipe;
use crate::recipe::schedule::{self, Schedule};
use crate::recipe::target::Target;
use crate::threads::Threads;

pub(crate) fn plan(
    problem: &Problem,
    options: &PlanOptions,
    set: InstructionSet,
    threads: &Arc<Threads>,
) -> Result<CpuPlan> {
    if let Kind::Pointwise(formula) = problem.kind() {
        return CpuPlan::pointwise(problem, formula, options.engine, threads);
    }
    let target = Target::new(set, problem.precision());
    let recipe = Recipe::choose(&target, schedule(problem, threads.count())?, options.engine)?;
    CpuPlan::of_recipe(problem, &recipe, threads, "")
}

/// The passes of a transform whose lines memory can hold.
pub(crate) fn schedule(problem: &Problem, threads: usize) -> Result<Schedule> {
    // Every algorithm holds a line somewhere, and this bounds the time that factoring takes.
    for axis in problem.axes() {
        check_fits(axis.len as u128 * problem.precision().bytes() as u128)?;
    }
    schedule::of_problem(problem, threads)
}

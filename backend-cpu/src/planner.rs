//! From a problem to its plan: choose a recipe, then build it.

use std::sync::Arc;

use crossfft_core::backend::PlanOptions;
use crossfft_core::problem::{Kind, OverlapAdd, Problem};
use crossfft_core::{Effort, Engine, Error, Result, platform};

use crate::isa::InstructionSet;
use crate::measure::Contest;
use crate::memory::{check_fits, out_of_memory};
use crate::plan::CpuPlan;
use crate::recipe::Recipe;
use crate::recipe::schedule::{self, Schedule};
use crate::recipe::target::Target;
use crate::threads::Threads;

/// Bluestein's algorithm takes tables and scratch memory of many times a line's size. Their sizes are
/// added up unchecked, which this leaves room for. It binds only where addresses have 32 bits.
const LINES_IN_ADDRESS_SPACE: u128 = 32;

/// The most bytes in a line of complex numbers.
const MAX_LINE_BYTES: u128 = (1 << usize::BITS) / LINES_IN_ADDRESS_SPACE;

pub(crate) fn plan(
    problem: &Problem,
    options: &PlanOptions,
    set: InstructionSet,
    threads: &Arc<Threads>,
) -> Result<CpuPlan> {
    if let Kind::Pointwise(formula) = problem.kind() {
        return CpuPlan::pointwise(problem, formula, options.engine, set, threads);
    }
    if let Some(sizes) = OverlapAdd::of(problem) {
        return crate::overlap_add::plan(problem, sizes, options, set, threads);
    }
    let (engine, target) = (options.engine, Target::new(set, problem.precision()));
    let (contest, schedule) =
        (Contest { problem, engine, target, threads }, schedule(problem, threads.count())?);
    let as_measured = |winner: Recipe| {
        CpuPlan::of_recipe(problem, &winner, threads, &format!("measured to be fastest: {winner}"))
    };
    if let Some(winner) = contest.stored_winner(&schedule) {
        return as_measured(winner);
    }
    let estimated = Recipe::choose(&target, schedule, engine)?;
    if options.effort == Effort::Measure && engine != Engine::Vendor && platform::HAS_CLOCK {
        match contest.measure(&estimated) {
            // The estimate needs no arrays of its own.
            Err(Error::OutOfMemory { .. }) => {}
            winner => return as_measured(winner?),
        }
    }
    CpuPlan::of_recipe(problem, &estimated, threads, "")
}

/// The passes of a transform whose lines memory can hold.
pub(crate) fn schedule(problem: &Problem, threads: usize) -> Result<Schedule> {
    if problem.is_empty() {
        return Err(Error::Invalid("a problem with no elements needs no plan".into()));
    }
    // Every algorithm holds a line somewhere, and this bounds the time that factoring takes.
    for axis in problem.axes() {
        let bytes = axis.len as u128 * problem.precision().bytes() as u128;
        check_fits(bytes)?;
        if 2 * bytes > MAX_LINE_BYTES {
            return Err(out_of_memory(2 * bytes * LINES_IN_ADDRESS_SPACE));
        }
    }
    schedule::of_problem(problem, threads)
}

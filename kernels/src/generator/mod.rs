//! Generates the kernels of a transform.
//!
//! ```text
//! problem → schedule → passes → launches → tiles → kernel trees
//!           `schedule`  `pass`   `fusion`   `tile`   `emit`
//! ```
//!
//! Each arrow is a pure function of what stands before it and the device's limits. `search` makes
//! the choices, by the model in `cost`; no size is special.

mod assemble;
mod bluestein;
mod butterfly;
mod candidate;
mod cost;
mod emit;
pub mod fit;
mod fusion;
mod label;
mod layout;
mod overlap_add;
mod pass;
mod pipeline;
mod schedule;
mod search;
mod tables;
#[cfg(test)]
mod tests;
mod tile;

use candidate::Candidate;
use cost::{FITTED, Model};
use crossfft_core::Result;
use crossfft_core::problem::Problem;
use emit::Alignment;
use overlap_add::Synthesis;
use search::Planner;

use crate::{Limits, Recipe};

/// Measuring tries so many schedules of each grouping, each with so many sets of tiles.
const MEASURED_SCHEDULES: usize = 3;
const MEASURED_TILES: usize = 4;
/// It tries no more than this many, and none expected to take this many times the best's time.
const MOST_MEASURED: usize = 20;
const HOPELESS: f64 = 2.0;

fn planner<'a>(problem: &'a Problem, limits: &'a Limits) -> Result<Planner<'a>> {
    Planner::new(problem, Model { limits, constants: &FITTED })
}

/// The recipe that the cost model expects to be fastest. It needs each operand to be aligned to the
/// size of its elements.
///
/// # Errors
/// [`Unsupported`](crossfft_core::Error::Unsupported) for a problem that has no generated kernels on
/// this device, and [`OutOfMemory`](crossfft_core::Error::OutOfMemory) if the host cannot hold its tables.
pub fn recipe(problem: &Problem, limits: &Limits) -> Result<Recipe> {
    aligned_recipe(problem, limits, Alignment::Element)
}

/// [`recipe`], for complex operands that are aligned only as a real number is.
///
/// # Errors
/// As for [`recipe`].
pub fn unaligned_recipe(problem: &Problem, limits: &Limits) -> Result<Recipe> {
    aligned_recipe(problem, limits, Alignment::Real)
}

fn aligned_recipe(problem: &Problem, limits: &Limits, alignment: Alignment) -> Result<Recipe> {
    if let Some(synthesis) = Synthesis::of(problem, limits)? {
        return synthesis.recipe(alignment);
    }
    let planner = planner(problem, limits)?;
    build(&planner, planner.best()?, alignment)
}

/// The recipes that are worth timing, each with a label that says what it does. The first is
/// [`recipe`]'s.
///
/// # Errors
/// As for [`recipe`].
pub fn candidates(problem: &Problem, limits: &Limits) -> Result<Vec<(String, Recipe)>> {
    if let Some(synthesis) = Synthesis::of(problem, limits)? {
        return synthesis.candidates();
    }
    let planner = planner(problem, limits)?;
    let recipe = |(label, candidate)| Ok((label, build(&planner, candidate, Alignment::Element)?));
    measured(&planner)?.into_iter().map(recipe).collect()
}

/// The labels of [`candidates`], and of those that the cost model keeps from being timed.
///
/// # Errors
/// As for [`recipe`].
pub fn labels(problem: &Problem, limits: &Limits) -> Result<Vec<String>> {
    if let Some(synthesis) = Synthesis::of(problem, limits)? {
        return synthesis.labels();
    }
    let ranked = planner(problem, limits)?.ranked(MEASURED_SCHEDULES, MEASURED_TILES);
    Ok(label::distinct(ranked).into_iter().map(|(label, _)| label).collect())
}

/// The candidate with this label, if there is one.
///
/// # Errors
/// As for [`recipe`].
pub fn candidate(problem: &Problem, limits: &Limits, label: &str) -> Result<Option<Recipe>> {
    if let Some(synthesis) = Synthesis::of(problem, limits)? {
        return synthesis.candidate(label);
    }
    let planner = planner(problem, limits)?;
    label::parse(&planner, label)
        .map(|found| build(&planner, found, Alignment::Element))
        .transpose()
}

fn measured(planner: &Planner) -> Result<Vec<(String, Candidate)>> {
    let best = planner.best()?;
    let hopeless = HOPELESS * planner.estimate(&best).call_cycles;
    let others = planner.ranked(MEASURED_SCHEDULES, MEASURED_TILES).into_iter();
    let hopeful = others.take_while(|other| planner.estimate(other).call_cycles < hopeless);
    let mut all = label::distinct([best].into_iter().chain(hopeful));
    all.truncate(MOST_MEASURED);
    Ok(all)
}

fn build(planner: &Planner, candidate: Candidate, alignment: Alignment) -> Result<Recipe> {
    let copy_cycles = planner.model.copy_cycles(&candidate.launches[0].passes[0].pass);
    let copies = planner.pass_cycles(&candidate) / copy_cycles;
    let label = label::label(&candidate);
    let recipe = assemble::recipe(planner.problem, candidate, alignment, planner.model.limits)?;
    Ok(Recipe { copies, label, ..recipe })
}

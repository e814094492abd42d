//! What a program needs to fit the cost model: candidates to time, and their estimates under any
//! constants.

use crossfft_core::Result;
use crossfft_core::problem::Problem;

use super::candidate::Candidate;
use super::cost::Model;
pub use super::cost::{Constants, Estimate, FITTED};
use super::label;
use super::search::Planner;
use crate::Limits;

/// The labels of the candidates that would be ranked first under `constants`: the best `schedules`
/// of each way to group passes, each with its best tiles.
///
/// # Errors
/// As for [`recipe`](crate::recipe).
pub fn labels(
    problem: &Problem,
    limits: &Limits,
    constants: &Constants,
    schedules: usize,
) -> Result<Vec<String>> {
    let ranked = Planner::new(problem, Model { limits, constants })?.ranked(schedules, 1);
    Ok(label::distinct(ranked).into_iter().map(|(label, _)| label).collect())
}

/// One candidate of one problem on one device.
#[derive(Debug)]
pub struct Specimen {
    problem: Problem,
    limits: Limits,
    candidate: Candidate,
}

impl Specimen {
    /// The candidate with this label, if there is one.
    pub fn new(problem: &Problem, limits: &Limits, label: &str) -> Option<Self> {
        let planner = Planner::new(problem, Model { limits, constants: &FITTED }).ok()?;
        let candidate = label::parse(&planner, label)?;
        Some(Self { problem: problem.clone(), limits: limits.clone(), candidate })
    }

    /// Its time under `constants`.
    pub fn estimate(&self, constants: &Constants) -> Estimate {
        let planner = Planner::new(&self.problem, Model { limits: &self.limits, constants });
        planner.expect("it was planned once already").estimate(&self.candidate)
    }
}
